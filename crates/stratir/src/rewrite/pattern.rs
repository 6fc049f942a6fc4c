//! Functions that match an op and rewrite it.

use std::sync::Arc;

use hashbrown::HashMap;

use super::Rewriter;
use crate::{Context, Op, OpHandle, OpKind};

/// What a pattern returns: `Ok` if it changed the IR. One that returns `Err` must have changed nothing.
pub type Rewrite = Result<(), NoMatch>;

/// Why a pattern did not apply. A `&'static str` converts to it, so `option.ok_or("not a constant")?` works.
#[doc(alias = "notifyMatchFailure")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoMatch(&'static str);

impl NoMatch {
    /// The result of a pattern that does not apply.
    pub fn because<T>(reason: &'static str) -> Result<T, Self> {
        Err(Self(reason))
    }

    /// `Ok` if `condition` holds, and otherwise no match for this reason.
    pub fn unless(condition: bool, reason: &'static str) -> Rewrite {
        if condition { Ok(()) } else { Err(Self(reason)) }
    }

    /// The reason that the pattern gave.
    pub fn reason(self) -> &'static str {
        self.0
    }
}

impl From<&'static str> for NoMatch {
    fn from(reason: &'static str) -> Self {
        Self(reason)
    }
}

type Apply = dyn Fn(Op, &mut Rewriter<'_>) -> Rewrite + Send + Sync;

#[derive(Clone)]
pub(crate) struct Pattern {
    pub(crate) name: &'static str,
    benefit: u32,
    pub(crate) apply: Arc<Apply>,
}

/// A set of patterns. Those for an op are tried from the highest benefit down, and then in the order they were added.
///
/// ```
/// use stratir::prelude::*;
/// use stratir::rewrite::Greedy;
///
/// #[op("toy.negate", traits(Pure), format = "$x attr-dict")]
/// struct NegateOp { x: Operand<I32>, result: OpResult<I32> }
///
/// fn cancel(outer: NegateOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
///     let inner = outer.x(rewriter).defined_by::<NegateOp>(rewriter).ok_or("the operand is no negation")?;
///     rewriter.replace(outer, [inner.x(rewriter)]);
///     Ok(())
/// }
/// # struct Toy;
/// # impl Dialect for Toy {
/// #     const NAME: &str = "toy";
/// #     fn register(registry: &mut Registry<'_>) { register!(registry, [NegateOp]); }
/// # }
/// # let mut context = Context::new();
/// # context.register::<Toy>().allow_unregistered_dialects(true);
/// # let ir = &mut Ir::new(context);
///
/// let module = ir.parse(r#"%a = "io.read"() : () -> i32  %b = toy.negate %a  %c = toy.negate %b
///                          "io.write"(%c) : (i32) -> ()"#)?;
/// Greedy::new().apply(&mut Rewriter::new(ir), module, Patterns::new().add(cancel));
/// assert_eq!(module.walk_of::<NegateOp>(ir).count(), 0);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "RewritePatternSet")]
#[derive(Clone, Default)]
pub struct Patterns {
    /// Each list includes `for_any_op`.
    by_kind: HashMap<OpKind, Vec<Pattern>>,
    for_any_op: Vec<Pattern>,
}

fn insert_by_benefit(list: &mut Vec<Pattern>, pattern: Pattern) {
    list.insert(list.partition_point(|other| other.benefit >= pattern.benefit), pattern);
}

impl Patterns {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The canonicalization patterns of every registered op.
    pub fn canonical(context: &Context) -> Self {
        let mut patterns = Self::new();
        context.op_kinds().into_iter().for_each(|kind| kind.canonicalization_patterns(context, &mut patterns));
        patterns
    }

    /// Adds a pattern for the ops of type `T`, with benefit 1. When it is called, new ops go before the op.
    pub fn add<T: OpHandle, F>(&mut self, pattern: F) -> &mut Self
    where
        F: Fn(T, &mut Rewriter<'_>) -> Rewrite + Send + Sync + 'static,
    {
        self.add_with_benefit(1, pattern)
    }

    /// Adds a pattern for the ops of type `T`.
    pub fn add_with_benefit<T: OpHandle, F>(&mut self, benefit: u32, pattern: F) -> &mut Self
    where
        F: Fn(T, &mut Rewriter<'_>) -> Rewrite + Send + Sync + 'static,
    {
        let apply = Arc::new(move |op, rewriter: &mut Rewriter<'_>| pattern(T::from_unchecked(op), rewriter));
        self.insert(OpKind::of::<T>(), Pattern { name: std::any::type_name::<F>(), benefit, apply })
    }

    fn insert(&mut self, kind: OpKind, pattern: Pattern) -> &mut Self {
        insert_by_benefit(self.by_kind.entry(kind).or_insert_with(|| self.for_any_op.clone()), pattern);
        self
    }

    /// Adds a pattern that is tried on every op.
    pub fn add_for_any_op<F>(&mut self, benefit: u32, pattern: F) -> &mut Self
    where
        F: Fn(Op, &mut Rewriter<'_>) -> Rewrite + Send + Sync + 'static,
    {
        let pattern = Pattern { name: std::any::type_name::<F>(), benefit, apply: Arc::new(pattern) };
        self.by_kind
            .values_mut()
            .chain([&mut self.for_any_op])
            .for_each(|list| insert_by_benefit(list, pattern.clone()));
        self
    }

    /// The names of the patterns that are tried on ops of this kind, in order.
    pub fn names(&self, kind: OpKind) -> impl Iterator<Item = &'static str> {
        self.for_kind(kind).iter().map(|pattern| pattern.name)
    }

    /// Drops the patterns for whose names `keep` does not hold.
    pub(crate) fn retain(&mut self, keep: impl Fn(&'static str) -> bool) {
        for list in self.by_kind.values_mut().chain([&mut self.for_any_op]) {
            list.retain(|pattern| keep(pattern.name));
        }
    }

    #[inline]
    pub(crate) fn for_kind(&self, kind: OpKind) -> &[Pattern] {
        self.by_kind.get(&kind).unwrap_or(&self.for_any_op)
    }
}

impl std::fmt::Debug for Patterns {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Patterns").finish_non_exhaustive()
    }
}
