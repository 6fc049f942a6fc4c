//! The `i1`s that say whether an argument or a result owns its buffer.

use hashbrown::HashMap;
use stratir::builtin::IntegerType;
use stratir::prelude::*;

use super::families::Families;
use crate::bufferization::buffers::Truth;
use crate::bufferization::flow::{edges, exits, repeats};

#[derive(Debug, Default)]
pub(super) struct Flags {
    /// That of each buffer that is passed in.
    pub(super) of: HashMap<Value, Value>,
    /// For each exit of a region, how many flags it passes: one for each managed buffer, and then `false`.
    pub(super) counts: HashMap<Op, usize>,
}

/// Adds the arguments and results. The terminators do not pass them yet.
pub(super) fn add(rewriter: &mut Rewriter<'_>, function: AnyFunction, families: &mut Families) -> Result<Flags> {
    let (mut flags, truth) = (Flags::default(), Type::from(IntegerType::signless(rewriter, 1)));
    for op in function.post_order(rewriter) {
        let blocks: Vec<_> = op.regions(rewriter).flat_map(|region| region.blocks(rewriter).skip(1)).collect();
        for block in blocks {
            let buffers = managed(rewriter, block.arguments(rewriter), families);
            flags.add_arguments(rewriter, block, &buffers, buffers.len(), truth);
        }
        if let Some(holder) = op.interface::<AnyRegionBranch>(rewriter) {
            flags.add_to_regions(rewriter, holder, families, truth)?;
        }
    }
    Ok(flags)
}

pub(super) fn managed(ir: &Ir, values: Values<'_>, families: &mut Families) -> Vec<Value> {
    values.filter(|&value| families.is_managed(ir, value)).collect()
}

impl Flags {
    fn add_arguments(
        &mut self,
        rewriter: &mut Rewriter<'_>,
        block: Block,
        buffers: &[Value],
        count: usize,
        truth: Type,
    ) {
        let location = block.parent_op(rewriter).location(rewriter);
        let flags: Vec<_> = (0..count).map(|_| rewriter.add_argument(block, truth, location)).collect();
        self.of.extend(buffers.iter().copied().zip(flags));
    }

    fn add_to_regions(
        &mut self,
        rewriter: &mut Rewriter<'_>,
        op: AnyRegionBranch,
        families: &mut Families,
        truth: Type,
    ) -> Result<()> {
        let ir: &Ir = rewriter;
        let count_managed =
            |receivers: &[Value]| receivers.iter().filter(|&&value| families.is_managed(ir, value)).count();
        let count = edges(ir, op).iter().map(|edge| &edge.receivers[..]).map(count_managed).max().unwrap_or(0);
        if count == 0 {
            return Ok(());
        } else if !op.interface::<AnyCarriesValues>(ir).is_some_and(|carrier| carrier.can_carry(ir)) {
            return Err(
                op.error(ir, "passes on a buffer that is to be freed, but cannot carry a flag for its ownership")
            );
        }
        let (is_loop, results) = (repeats(ir, op), op.results(ir).to_vec());
        for (index, region) in op.regions(ir).enumerate().collect::<Vec<_>>() {
            self.counts.extend(exits(rewriter, region).map(|(exit, _)| (exit, count)));
            if let Some(entry) = region.entry(rewriter).filter(|_| is_loop) {
                let buffers = managed(rewriter, op.inputs(rewriter, Flow::Region(index)), families);
                self.add_arguments(rewriter, entry, &buffers, count, truth);
            }
        }
        if is_loop {
            // A loop only borrows what it starts with.
            let no = Truth::Known(false).value(rewriter.before(op));
            rewriter.append_operands(op, vec![no; count]);
        }
        let is_managed: Vec<_> = results.iter().map(|&result| families.is_managed(rewriter, result)).collect();
        let is_buffer: Vec<_> =
            results.iter().map(|&result| AnyMemRef::accepts(result.ty(rewriter), rewriter)).collect();
        let new = rewriter.add_results(op, vec![truth; count]).results(rewriter).to_vec();
        let mut new_flags = new[results.len()..].iter().copied();
        for index in (0..results.len()).filter(|&index| is_buffer[index]) {
            families.join(results[index], new[index]);
            self.of.extend(is_managed[index].then(|| new_flags.next().map(|flag| (new[index], flag))).flatten());
        }
        Ok(())
    }
}
