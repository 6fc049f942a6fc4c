//! The numbers by which a file names the values and blocks of one unit.

use crate::ir::unit::{NONE, Unit};
use crate::traits::flag;
use crate::{Context, with_stack};

/// Each table is indexed as the unit's own is.
pub(super) struct Numbering {
    /// A region's values follow those of the regions around it, or start from 0 if it is isolated.
    pub(super) values: Vec<u32>,
    /// The position in its region, and the number of ops.
    pub(super) blocks: Vec<(u32, u32)>,
    /// The numbers of blocks and of values.
    pub(super) regions: Vec<(u32, u32)>,
    /// The position in the file.
    ops: Vec<u32>,
    next_op: u32,
}

impl Numbering {
    /// Numbers what is in `regions`, which are isolated.
    pub(super) fn new(context: &Context, unit: &Unit, regions: &[u32]) -> Self {
        let mut numbering = Self {
            values: vec![NONE; unit.values.len()],
            blocks: vec![(NONE, 0); unit.blocks.len()],
            regions: vec![(0, 0); unit.regions.len()],
            ops: vec![NONE; unit.ops.len()],
            next_op: 0,
        };
        regions.iter().for_each(|&region| numbering.region(context, unit, region, 0));
        numbering
    }

    fn region(&mut self, context: &Context, unit: &Unit, region: u32, first_value: u32) {
        let (mut next_value, mut block_count) = (first_value, 0);
        for block in unit.blocks_of(region) {
            let mut op_count = 0;
            let arguments = unit.blocks[block as usize].arguments.iter().map(|argument| argument.0 as usize);
            let ops = unit.ops_of(block).inspect(|_| op_count += 1);
            arguments.chain(ops.flat_map(|op| unit.ops[op as usize].result_values())).for_each(|value| {
                self.values[value] = next_value;
                next_value += 1;
            });
            self.blocks[block as usize] = (block_count, op_count);
            block_count += 1;
        }
        self.regions[region as usize] = (block_count, next_value - first_value);
        for op in unit.blocks_of(region).flat_map(|block| unit.ops_of(block)) {
            self.ops[op as usize] = self.next_op;
            self.next_op += 1;
            let record = &unit.ops[op as usize];
            if record.region_count > 0 && record.body == NONE {
                let first = if record.kind.info(context).has(flag::ISOLATED) { 0 } else { next_value };
                let regions = unit.words[record.region_words()].iter();
                with_stack(|| regions.for_each(|&region| self.region(context, unit, region, first)));
            }
        }
    }

    /// For each use, from the last in the file to the first, its position in the value's list. There is nothing to
    /// tell if the list has that same order.
    #[inline]
    pub(super) fn use_order(&self, unit: &Unit, value: u32) -> Option<impl ExactSizeIterator<Item = u32> + use<>> {
        let present = |index: u32| (index != NONE).then_some(index);
        let uses = std::iter::successors(present(unit.values[value as usize].first_use), |&at| {
            present(unit.uses[at as usize].next)
        });
        // A detached op may use the value, and is not written.
        let places = uses.filter_map(|at| Some((present(self.ops[unit.uses[at as usize].owner as usize])?, at)));
        if places.clone().is_sorted_by(|earlier, later| earlier > later) {
            return None;
        }
        let mut order: Vec<_> = places.zip(0..).collect();
        order.sort_unstable();
        Some(order.into_iter().rev().map(|(_, position)| position))
    }
}
