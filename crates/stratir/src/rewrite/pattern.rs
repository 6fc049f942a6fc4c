//! Functions that match an op and rewrite it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::{PatternGroup, Rewriter};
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

/// Stands for the reason that the rewriter holds.
const DECLINED: NoMatch = NoMatch("the pattern declined");

impl Rewriter<'_> {
    /// As [`NoMatch::because`], for a reason that is made at run time. The rewriter holds it for the driver.
    #[doc(alias = "notifyMatchFailure")]
    pub fn decline<T>(&mut self, reason: impl Into<String>) -> Result<T, NoMatch> {
        self.reason = Some(reason.into());
        Err(DECLINED)
    }

    /// Why the pattern that has just returned `no_match` did not apply, even if it [declined](Self::decline).
    pub fn reason_for(&self, no_match: NoMatch) -> Cow<'static, str> {
        self.reason.as_ref().filter(|_| no_match == DECLINED).map_or(no_match.0.into(), |reason| reason.clone().into())
    }
}

type Apply = dyn Fn(Op, &mut Rewriter<'_>) -> Rewrite + Send + Sync;

#[derive(Clone)]
pub(crate) enum Action {
    Function(Arc<Apply>),
    Group(Arc<dyn PatternGroup>),
}

/// One pattern, or those members of a group that are tried in succession.
#[derive(Clone)]
pub(crate) struct Pattern {
    type_name: &'static str,
    given_name: Option<Arc<str>>,
    /// From the highest down. Only a group has several.
    benefits: SmallVec<[u32; 2]>,
    pub(crate) action: Action,
}

impl Pattern {
    fn new<T>(benefit: u32, action: Action) -> Self {
        Self { type_name: std::any::type_name::<T>(), given_name: None, benefits: smallvec![benefit], action }
    }

    pub(crate) fn name(&self) -> &str {
        self.given_name.as_deref().unwrap_or(self.type_name)
    }

    pub(crate) fn benefits(&self) -> RangeInclusive<u32> {
        self.benefits[self.benefits.len() - 1]..=self.benefits[0]
    }

    fn with_benefits(&self, benefits: &[u32]) -> Self {
        let (given_name, action) = (self.given_name.clone(), self.action.clone());
        Self { type_name: self.type_name, given_name, benefits: benefits.into(), action }
    }

    fn is_of_same_group(&self, other: &Self) -> bool {
        matches!((&self.action, &other.action), (Action::Group(own), Action::Group(other)) if Arc::ptr_eq(own, other))
    }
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

fn insert_by_benefit(list: &mut Vec<Pattern>, pattern: &Pattern) {
    for &benefit in &pattern.benefits {
        let mut at = list.partition_point(|other| *other.benefits().start() >= benefit);
        // A group with members on both sides of the new pattern is called once before it, and once after.
        if let Some(group) = list.get_mut(at).filter(|other| *other.benefits().end() >= benefit) {
            let cut = group.benefits.partition_point(|&own| own >= benefit);
            let lower = group.with_benefits(&group.benefits[cut..]);
            group.benefits.truncate(cut);
            at += 1;
            list.insert(at, lower);
        }
        match list[..at].last_mut().filter(|previous| previous.is_of_same_group(pattern)) {
            Some(group) => group.benefits.push(benefit),
            None => list.insert(at, pattern.with_benefits(&[benefit])),
        }
    }
}

impl Patterns {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The canonicalization patterns of every registered op, and those that were
    /// [added](Context::add_canonicalization_patterns).
    pub fn canonical(context: &Context) -> Self {
        Self::clone(&context.canonical_patterns())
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
        self.insert(Some(OpKind::of::<T>()), &Pattern::new::<F>(benefit, Action::Function(apply)))
    }

    /// Adds a pattern for a kind of op that is chosen at run time. Traces call it `name`.
    pub fn add_for_kind<F>(&mut self, kind: OpKind, name: &str, benefit: u32, pattern: F) -> &mut Self
    where
        F: Fn(Op, &mut Rewriter<'_>) -> Rewrite + Send + Sync + 'static,
    {
        let unnamed = Pattern::new::<F>(benefit, Action::Function(Arc::new(pattern)));
        self.insert(Some(kind), &Pattern { given_name: Some(name.into()), ..unnamed })
    }

    /// Adds a pattern that is tried on every op.
    pub fn add_for_any_op<F>(&mut self, benefit: u32, pattern: F) -> &mut Self
    where
        F: Fn(Op, &mut Rewriter<'_>) -> Rewrite + Send + Sync + 'static,
    {
        self.insert(None, &Pattern::new::<F>(benefit, Action::Function(Arc::new(pattern))))
    }

    /// Adds the members of a group. Each takes its place among the other patterns by its own benefit.
    pub fn add_group<G: PatternGroup>(&mut self, group: Arc<G>) -> &mut Self {
        let mut members: Vec<_> = group.members().iter().map(|member| (member.root(), member.benefit())).collect();
        // In this order, each member joins the call that the one before it is in.
        members.sort_by_key(|&(_, benefit)| Reverse(benefit));
        members.dedup();
        for (root, benefit) in members {
            self.insert(root, &Pattern::new::<G>(benefit, Action::Group(group.clone())));
        }
        self
    }

    /// Adds all the patterns of another set. They come after those of equal benefit that are here.
    pub fn merge(&mut self, other: &Self) -> &mut Self {
        for &kind in other.by_kind.keys() {
            self.list_for(kind);
        }
        let lists = self.by_kind.iter_mut().map(|(&kind, list)| (list, other.for_kind(kind)));
        for (list, added) in lists.chain([(&mut self.for_any_op, &other.for_any_op[..])]) {
            added.iter().for_each(|pattern| insert_by_benefit(list, pattern));
        }
        self
    }

    fn list_for(&mut self, kind: OpKind) -> &mut Vec<Pattern> {
        self.by_kind.entry(kind).or_insert_with(|| self.for_any_op.clone())
    }

    fn all_lists(&mut self) -> impl Iterator<Item = &mut Vec<Pattern>> {
        self.by_kind.values_mut().chain([&mut self.for_any_op])
    }

    /// With no root, the pattern is for every op.
    fn insert(&mut self, root: Option<OpKind>, pattern: &Pattern) -> &mut Self {
        match root {
            Some(kind) => insert_by_benefit(self.list_for(kind), pattern),
            None => self.all_lists().for_each(|list| insert_by_benefit(list, pattern)),
        }
        self
    }

    /// The Rust names of the functions and groups that are tried on ops of this kind, in order.
    pub fn names(&self, kind: OpKind) -> impl Iterator<Item = &'static str> {
        self.for_kind(kind).iter().map(|pattern| pattern.type_name)
    }

    /// Drops the patterns for whose names `keep` does not hold.
    pub(crate) fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.all_lists().for_each(|list| list.retain(|pattern| keep(pattern.name())));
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
