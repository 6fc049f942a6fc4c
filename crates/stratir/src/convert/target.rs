//! Which ops may remain.

use hashbrown::HashMap;

use crate::{Context, Dialect, Ir, Op, OpHandle, OpKind};

pub(super) type Rule = Box<dyn Fn(&Ir, Op) -> bool + Send + Sync>;

/// Says which ops are legal and which are illegal. A rule for an op overrides the one for its dialect, and a later
/// rule replaces an earlier one. An op with no rule is neither: see [`Mode`](super::Mode).
#[doc(alias = "ConversionTarget")]
#[derive(Default)]
pub struct Target {
    ops: HashMap<OpKind, Rule>,
    dialects: HashMap<String, Rule>,
}

impl Target {
    /// Lets ops of type `T` remain.
    pub fn legal<T: OpHandle>(&mut self) -> &mut Self {
        self.legal_if(|_, _: T| true)
    }

    /// Requires ops of type `T` to be converted.
    pub fn illegal<T: OpHandle>(&mut self) -> &mut Self {
        self.legal_if(|_, _: T| false)
    }

    /// Makes an op of type `T` legal if `rule` holds for it, and otherwise illegal.
    #[doc(alias = "addDynamicallyLegalOp")]
    pub fn legal_if<T: OpHandle>(&mut self, rule: impl Fn(&Ir, T) -> bool + Send + Sync + 'static) -> &mut Self {
        self.legal_kind_if(OpKind::of::<T>(), move |ir, op| rule(ir, T::from_unchecked(op)))
    }

    /// As [`Self::legal`], for a kind of op that is chosen at run time.
    pub fn legal_kind(&mut self, kind: OpKind) -> &mut Self {
        self.legal_kind_if(kind, |_, _| true)
    }

    /// As [`Self::illegal`], for a kind of op that is chosen at run time.
    pub fn illegal_kind(&mut self, kind: OpKind) -> &mut Self {
        self.legal_kind_if(kind, |_, _| false)
    }

    /// As [`Self::legal_if`], for a kind of op that is chosen at run time.
    pub fn legal_kind_if(&mut self, kind: OpKind, rule: impl Fn(&Ir, Op) -> bool + Send + Sync + 'static) -> &mut Self {
        self.ops.insert(kind, Box::new(rule));
        self
    }

    /// Lets the ops of a dialect remain.
    pub fn legal_dialect<D: Dialect>(&mut self) -> &mut Self {
        self.legal_dialect_if(D::NAME, |_, _| true)
    }

    /// Requires the ops of a dialect to be converted.
    pub fn illegal_dialect<D: Dialect>(&mut self) -> &mut Self {
        self.legal_dialect_if(D::NAME, |_, _| false)
    }

    /// Makes an op of a dialect legal if `rule` holds for it, and otherwise illegal. It takes a name, so it also serves
    /// for a dialect that is not registered.
    #[doc(alias = "addDynamicallyLegalDialect")]
    pub fn legal_dialect_if(
        &mut self,
        name: &str,
        rule: impl Fn(&Ir, Op) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        self.dialects.insert(name.into(), Box::new(rule));
        self
    }

    /// Whether an op is legal, if there is a rule for it.
    pub fn is_legal(&self, ir: &Ir, op: Op) -> Option<bool> {
        Some(self.rule(ir, op.kind(ir))?(ir, op))
    }

    pub(super) fn rule(&self, context: &Context, kind: OpKind) -> Option<&Rule> {
        self.ops.get(&kind).or_else(|| self.dialects.get(kind.name(context).split_once('.')?.0))
    }
}

impl std::fmt::Debug for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Target").finish_non_exhaustive()
    }
}
