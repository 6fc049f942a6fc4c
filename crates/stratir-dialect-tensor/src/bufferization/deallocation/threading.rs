//! Making each block take, as arguments, the buffers that it needs from other blocks of its region.

use hashbrown::HashMap;
use stratir::prelude::*;

use super::families::Families;

pub(super) fn pass_buffers_explicitly(
    rewriter: &mut Rewriter<'_>,
    function: AnyFunction,
    families: &mut Families,
) -> Result<()> {
    let regions = function.walk(rewriter).flat_map(|op| op.regions(rewriter));
    let regions: Vec<_> = regions.filter(|region| region.blocks(rewriter).nth(1).is_some()).collect();
    regions.into_iter().try_for_each(|region| thread_region(rewriter, region, families))
}

/// The block of `region` that an op is in, at any depth.
fn block_around(ir: &Ir, op: Op, region: Region) -> Option<Block> {
    std::iter::once(op).chain(op.ancestors(ir)).filter_map(|op| op.block(ir)).find(|block| block.region(ir) == region)
}

fn thread_region(rewriter: &mut Rewriter<'_>, region: Region, families: &mut Families) -> Result<()> {
    let ir: &Ir = rewriter;
    let blocks: Vec<_> = region.blocks(ir).collect();
    let defined = blocks.iter().flat_map(|&block| {
        block.arguments(ir).chain(block.ops(ir).flat_map(|op| op.results(ir))).map(move |value| (block, value))
    });
    let buffers: Vec<_> = defined.filter(|&(_, value)| families.is_managed(ir, value)).collect();
    let tree = stratir::analysis::DominatorTree::new(ir, region);
    // For each block, the buffers that it is to be passed, in order; and the argument that stands for each there.
    let mut needed: HashMap<Block, Vec<Value>> = HashMap::new();
    let mut arguments: HashMap<(Block, Value), Value> = HashMap::new();
    for (home, buffer) in buffers {
        let ir: &Ir = rewriter;
        let mut pending: Vec<_> = buffer.users(ir).filter_map(|user| block_around(ir, user, region)).collect();
        if families.of(buffer).is_held {
            // Its address may be used wherever it could be.
            pending.extend(blocks.iter().filter(|&&block| tree.dominates(home, block)));
        }
        while let Some(block) = pending.pop() {
            if block != home && !arguments.contains_key(&(block, buffer)) {
                let (ty, location) = (buffer.ty(rewriter), buffer.location(rewriter));
                let argument = rewriter.add_argument(block, ty, location);
                families.join(buffer, argument);
                arguments.insert((block, buffer), argument);
                needed.entry(block).or_default().push(buffer);
                pending.extend(block.predecessors(rewriter));
            }
        }
        for used in buffer.uses(rewriter).collect::<Vec<_>>() {
            if let Some(&argument) =
                block_around(rewriter, used.op(), region).and_then(|block| arguments.get(&(block, buffer)))
            {
                rewriter.set_operand(used.op(), used.index(), argument);
            }
        }
    }
    for block in blocks {
        let own = |buffer: &Value| arguments.get(&(block, *buffer)).copied().unwrap_or(*buffer);
        let extra =
            block.successors(rewriter).map(|next| needed.get(&next).into_iter().flatten().map(own).collect()).collect();
        pass_more(rewriter, block, extra)?;
    }
    Ok(())
}

/// Makes a block's terminator pass some more values to each of its successors.
pub(super) fn pass_more(rewriter: &mut Rewriter<'_>, block: Block, extra: Vec<Vec<Value>>) -> Result<()> {
    let Some(end) = block.last_op(rewriter).filter(|_| extra.iter().any(|values| !values.is_empty())) else {
        return Ok(());
    };
    let branch = end
        .interface::<AnyBranch>(rewriter)
        .filter(|branch| extra.iter().flatten().all(|value| branch.can_pass(rewriter, value.ty(rewriter))));
    let branch = branch.ok_or_else(|| end.error(rewriter, "cannot pass on a buffer that is to be freed"))?;
    let passed =
        branch.successor_values(rewriter).into_iter().zip(extra).map(|(old, new)| [old, new].concat()).collect();
    branch.set_successor_operands(rewriter, passed);
    Ok(())
}
