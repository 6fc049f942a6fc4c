//! Ops that run a region many times.

use super::FoldContext;
use crate::{Ir, interface};

/// An op that may run some of its regions many times, one trip after another or all at once.
///
/// What such a region computes from values outside the op alone may be computed once, before the op.
#[interface(op)]
#[doc(alias = "LoopLikeOpInterface")]
pub trait Loop {
    /// Whether the region at this index may run more than once. At first, each may.
    fn repeats(self, ir: &Ir, region: usize) -> bool {
        let _ = (ir, region);
        true
    }

    /// Whether the region at this index is entered each time that the op runs, given the constants that `context`
    /// knows.
    fn runs_at_least_once(self, context: &FoldContext<'_>, region: usize) -> bool;
}
