//! The verifier's memory of the ops that passed.
//!
//! Most of an op's rules look only at its [fingerprint](Fingerprint), so they hold for all ops with that fingerprint
//! once they hold for one. [`check_op`](super::op::check_op) says which rules are then skipped. Only success is kept, so
//! an error always comes from running the rules. An entry names no op, and interned things never change, so no edit
//! makes it stale: it serves every function and every later run of the verifier in the same context.
//!
//! Each thread has a cache of its own, and so needs no lock. Which ops a thread has seen changes only how long it takes.

use std::cell::Cell;

use crate::Context;
use crate::context::OpInfo;
use crate::ir::unit::{OpRecord, Unit};
use crate::ir::{Fingerprint, FingerprintTable};

#[derive(Default)]
pub(super) struct Cache {
    /// The serial number of the context, since a fingerprint holds indices into that.
    context: u32,
    passed: FingerprintTable<Passes>,
    /// That of the op which was last looked up.
    fingerprint: Fingerprint,
}

/// What the cache knows of an op.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precedent {
    /// It has no fingerprint, or rules that look beyond that.
    NotCacheable,
    /// It is the first with its fingerprint, or the others are forgotten.
    Unseen,
    /// An op with its fingerprint has passed.
    Passed(Passes),
}

/// What ops with one fingerprint give to their successors. The fingerprint does not say what those blocks take.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Passes {
    /// No values, so such an op is right wherever no successor has arguments.
    Nothing,
    /// Some values, or it is no branch.
    Unknown,
}

thread_local! {
    /// Empty while a walker on this thread has the cache. A hook that verifies meanwhile starts a new one.
    static KEPT: Cell<Option<Box<Cache>>> = const { Cell::new(None) };
}

impl Cache {
    /// This thread's cache, or an empty one if that was of another context.
    pub(super) fn borrow(context: &Context) -> Box<Self> {
        let kept = KEPT.take().filter(|kept| kept.context == context.serial);
        kept.unwrap_or_else(|| Box::new(Self { context: context.serial, ..Self::default() }))
    }

    pub(super) fn give_back(self: Box<Self>) {
        KEPT.set(Some(self));
    }

    #[inline]
    pub(super) fn look_up(&mut self, context: &Context, info: &OpInfo, unit: &Unit, op: &OpRecord) -> Precedent {
        // A model that was attached to the op has made no promise about what it looks at.
        let is_cacheable = info.has_plain_rules && !info.interfaces.has_attached_rules && context.is_caching();
        if !is_cacheable || !self.fingerprint.read(unit, op) {
            return Precedent::NotCacheable;
        }
        self.passed.get(&self.fingerprint).map_or(Precedent::Unseen, |&passes| Precedent::Passed(passes))
    }

    /// Notes that the op which was last looked up, and was [unseen](Precedent::Unseen), has passed.
    pub(super) fn note_passed(&mut self, passes: Passes) {
        self.passed.insert(&self.fingerprint, passes);
    }
}
