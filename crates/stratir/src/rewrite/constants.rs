//! Keeping one op for each constant, at the start of its function.

use hashbrown::HashMap;

use super::{InsertPoint, Rewriter};
use crate::traits::flag;
use crate::{Attribute, Ir, Location, Op, OpKind, Region, Type};

pub(super) struct Constants {
    root: Op,
    ops: HashMap<(Region, OpKind, Attribute, Type), Op>,
    /// For each region that was asked about, the one whose entry block holds its constants.
    homes: HashMap<Region, Region>,
}

impl Constants {
    pub(super) fn new(root: Op) -> Self {
        Self { root, ops: HashMap::new(), homes: HashMap::new() }
    }

    /// The nearest region around `region` that constants cannot leave.
    fn home(&mut self, ir: &Ir, region: Region) -> Region {
        let (mut home, mut passed) = (region, Vec::new());
        loop {
            let owner = home.parent_op(ir);
            let is_boundary = owner == self.root || owner.has(ir, flag::ISOLATED | flag::UNREGISTERED);
            let Some(outer) = owner.parent_region(ir).filter(|_| !is_boundary) else { break };
            passed.push(home);
            if let Some(&known) = self.homes.get(&home).filter(|known| known.is_live(ir)) {
                home = known;
                break;
            }
            home = outer;
        }
        passed.into_iter().for_each(|region| _ = self.homes.insert(region, home));
        home
    }

    /// Moves a constant op to the start of its function, or replaces it by an equal one there. Returns whether it
    /// still exists. As in MLIR, an op that moves or stands for several loses its location, which would mislead a
    /// debugger.
    pub(super) fn gather(&mut self, rewriter: &mut Rewriter<'_>, op: Op) -> bool {
        let ir: &Ir = rewriter;
        let (Some(result), Some(block)) = (op.results(ir).get(0), op.block(ir)) else { return true };
        let home = self.home(ir, block.region(ir));
        let (Some(value), Some(entry)) = (result.constant(ir), home.entry(ir)) else { return true };
        // A long chain of folds leaves a dead constant at each step, which would push the table out of the cache.
        if self.ops.len() == self.ops.capacity() {
            self.ops.retain(|_, known| known.is_live(ir));
            self.ops.reserve(self.ops.len() + 8);
        }
        let known = self.ops.entry((home, op.kind(ir), value, result.ty(ir))).or_insert(op);
        if !(known.is_live(ir) && known.block(ir) == Some(entry) && known.words(ir) == op.words(ir)) {
            *known = op;
        }
        let (kept, is_in_place) =
            (*known, block == entry && op.previous(ir).is_none_or(|previous| previous.has(ir, flag::CONSTANT)));
        if kept == op && is_in_place {
            return true;
        }
        if kept == op || block == entry && op.is_before_in_block(ir, kept) {
            rewriter.move_op(kept, InsertPoint::Start(entry));
        }
        if kept.location(rewriter) != Location::UNKNOWN {
            rewriter.set_op_location(kept, Location::UNKNOWN);
        }
        if kept != op {
            rewriter.replace(op, [kept.result_at(rewriter, 0)]);
        }
        kept == op
    }
}
