//! Ops that run a region many times.

use hashbrown::HashSet;

use super::{FoldContext, LoopCounter};
use crate::traits::flag;
use crate::{Ir, Op, Region, interface};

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

    /// Whether it makes a finite number of trips, unless its behaviour is undefined. If not, it is kept even when it has
    /// no effects and its results are unused. At first, it may go on forever.
    fn always_ends(self, ir: &Ir) -> bool {
        let _ = ir;
        false
    }

    /// Its counters with their bounds and steps, outermost first. The body runs once for each combination of their
    /// values. At first there are none, which says nothing of the number of trips.
    fn counters(self, ir: &Ir) -> Vec<LoopCounter> {
        let _ = ir;
        Vec::new()
    }
}

impl Op {
    /// Whether control may stay in the op's own regions forever, even if each op in them ends.
    pub(crate) fn may_never_end(self, ir: &Ir) -> bool {
        // The body of a function runs when that is called, and not where it stands.
        if self.region_count(ir) == 0 || !self.has(ir, flag::RECURSIVE_EFFECTS) {
            return false;
        }
        self.interface::<AnyLoop>(ir).is_some_and(|repeater| !repeater.always_ends(ir))
            || self.regions(ir).any(|region| has_cycle(ir, region))
    }
}

/// Whether a block that the region's entry reaches can reach itself.
fn has_cycle(ir: &Ir, region: Region) -> bool {
    let Some(entry) = region.entry(ir).filter(|entry| entry.next(ir).is_some()) else { return false };
    let (mut seen, mut finished) = (HashSet::new(), HashSet::new());
    seen.insert(entry);
    let mut path = vec![(entry, entry.successors(ir))];
    while let Some((block, successors)) = path.last_mut() {
        match successors.next() {
            Some(next) if seen.insert(next) => path.push((next, next.successors(ir))),
            Some(next) if !finished.contains(&next) => return true,
            Some(_) => {}
            None => {
                finished.insert(*block);
                path.pop();
            }
        }
    }
    false
}
