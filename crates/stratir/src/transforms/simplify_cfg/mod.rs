//! `simplify-cfg`

mod arguments;

use std::rc::Rc;

use self::arguments::replace_uniform_arguments;
use crate::analysis::{Dominance, DominatorTree};
use crate::interfaces::{AnyBranch, FoldContext};
use crate::pass::{Pass, PassContext};
use crate::rewrite::InsertPoint;
use crate::rewrite::dead_code::{erase_unreachable_blocks, regions_in_unit};
use crate::traits::flag;
use crate::{Block, Ir, Region, Result, Rewriter, Value};

/// A round takes linear time, and what one leaves for the next shrinks quickly. Long chains of branches that decide
/// each other are for `sccp`.
const MOST_ROUNDS: usize = 8;

/// `simplify-cfg`: turns decided branches into jumps, erases unreachable blocks, replaces block arguments that always
/// get one value, leads edges past empty blocks, replaces a short conditional by selects, and merges a block into its only predecessor.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SimplifyCfg;

impl SimplifyCfg {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for SimplifyCfg {
    fn name(&self) -> &'static str {
        "simplify-cfg"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        context.for_each_unit(&|context| {
            context.counting_removals(|context| {
                let root = context.op();
                for _ in 0..MOST_ROUNDS {
                    let before = context.revision();
                    let mut graphs = regions_in_unit(context, root);
                    graphs.retain(|region| region.blocks(context).nth(1).is_some());
                    graphs.iter().for_each(|&region| decide_branches(context, region));
                    if graphs.iter().any(|&region| complete_tree(context, region).is_none()) {
                        erase_unreachable_blocks(context, root);
                    }
                    for region in graphs {
                        // Each block that is still unreachable is pinned, or serves one that is. Such a block is
                        // entered by its address, along edges that the graph may not show.
                        if region.is_live(context)
                            && let Some(tree) = complete_tree(context, region)
                        {
                            simplify(context, &tree);
                        }
                    }
                    if context.revision() == before {
                        return;
                    }
                }
                erase_unreachable_blocks(context, root);
            });
            Ok(())
        })
    }
}

/// The region's dominator tree, unless some block is unreachable. Later passes reuse the last one that is built.
fn complete_tree(context: &mut PassContext<'_>, region: Region) -> Option<Rc<DominatorTree>> {
    Some(context.analysis::<Dominance>().tree(context, region)).filter(|tree| tree.reaches_all())
}

fn simplify(rewriter: &mut Rewriter<'_>, tree: &DominatorTree) {
    replace_uniform_arguments(rewriter, tree);
    let loop_headers: Vec<bool> =
        tree.blocks().map(|block| block.predecessors(rewriter).any(|source| tree.dominates(block, source))).collect();
    tree.blocks().for_each(|block| merge_into_predecessor(rewriter, block));
    // Later blocks first, so that an edge passes a whole chain of empty blocks in one step.
    for block in tree.blocks().rev() {
        if let Some(branch) =
            Some(block).filter(|block| block.is_live(rewriter)).and_then(|block| branch_of(rewriter, block))
        {
            if only_branches(rewriter, branch) && super::if_conversion::convert(rewriter, branch).is_some() {
                erase_dead_tail(rewriter, block);
                continue;
            }
            bypass_empty_successors(rewriter, branch, |block| {
                tree.position(block).is_none_or(|position| loop_headers[position])
            });
            // The block may now be empty in its turn. Otherwise a line of idle tests would lose one in each round.
            if is_choice(rewriter, branch) && has_one_outcome(rewriter, branch) && take_edge(rewriter, branch, 0) {
                erase_dead_tail(rewriter, block);
            }
        }
    }
}

fn branch_of(ir: &Ir, block: Block) -> Option<AnyBranch> {
    block.last_op(ir)?.interface(ir)
}

/// Whether the branch does nothing but choose a successor.
fn only_branches(ir: &Ir, branch: AnyBranch) -> bool {
    branch.results(ir).is_empty() && branch.region_count(ir) == 0 && branch.is_effect_free(ir)
}

/// Whether it always goes to its one successor, and passes all its operands there.
pub(super) fn is_jump(ir: &Ir, branch: AnyBranch) -> bool {
    branch.successors(ir).len() == 1
        && branch.successor(ir, 0).arguments(ir).len() == branch.operands(ir).len()
        && only_branches(ir, branch)
}

fn is_choice(ir: &Ir, branch: AnyBranch) -> bool {
    only_branches(ir, branch) && !is_jump(ir, branch)
}

fn has_one_outcome(ir: &Ir, branch: AnyBranch) -> bool {
    let first = branch.successors(ir).next();
    first.is_some()
        && branch.successors(ir).all(|next| Some(next) == first)
        && branch.successor_values(ir).is_sorted_by(|a, b| a == b)
}

/// Replaces the branch with a jump along one of its edges, and returns whether its dialect has such a jump.
fn take_edge(rewriter: &mut Rewriter<'_>, branch: AnyBranch, taken: usize) -> bool {
    let ir: &Ir = rewriter;
    let operands = branch.operands(ir).slice(branch.successor_operands(ir).swap_remove(taken)).to_vec();
    let jump = branch.dialect(ir).and_then(|dialect| dialect.build_jump(ir, branch.successor(ir, taken), &operands));
    jump.map(|jump| rewriter.replace_with(branch, jump)).is_some()
}

/// Erases the dead ops that stand just before the block's terminator.
fn erase_dead_tail(rewriter: &mut Rewriter<'_>, block: Block) {
    while let Some(op) = block.last_op(rewriter).and_then(|last| last.previous(rewriter))
        && op.region_count(rewriter) == 0
        && op.is_trivially_dead(rewriter)
    {
        rewriter.erase(op);
    }
}

fn decide_branches(rewriter: &mut Rewriter<'_>, region: Region) {
    let ir: &Ir = rewriter;
    let branches = region.blocks(ir).filter_map(|block| branch_of(ir, block)).filter(|&branch| is_choice(ir, branch));
    for branch in branches.collect::<Vec<_>>() {
        let taken = branch.taken_successor(&FoldContext::new(rewriter));
        if let Some(taken) = taken.or_else(|| has_one_outcome(rewriter, branch).then_some(0)) {
            take_edge(rewriter, branch, taken);
        }
    }
}

fn merge_into_predecessor(rewriter: &mut Rewriter<'_>, block: Block) {
    let ir: &Ir = rewriter;
    let jump = block
        .single_use(ir)
        .and_then(|edge| edge.op().interface::<AnyBranch>(ir))
        .filter(|&branch| is_jump(ir, branch));
    let Some((jump, predecessor)) = jump.and_then(|jump| Some((jump, jump.block(ir)?))) else { return };
    if predecessor != block && !block.ops(ir).any(|op| op.has(ir, flag::PINS_BLOCK)) {
        let operands = jump.operands(ir).to_vec();
        rewriter.erase(jump);
        rewriter.inline_block(block, InsertPoint::End(predecessor), &operands);
    }
}

/// Where an edge that passes `values` to `block` goes on to, if the block is only a branch that those values decide.
fn onward(
    ir: &Ir,
    block: Block,
    values: &[Value],
    is_loop_header: impl Fn(Block) -> bool,
) -> Option<(Block, Vec<Value>)> {
    let branch = block.first_op(ir)?.interface::<AnyBranch>(ir).filter(|&branch| only_branches(ir, branch))?;
    let passed = |value: Value| if value.argument_of(ir) == Some(block) { values[value.index(ir)] } else { value };
    let taken = match is_jump(ir, branch) {
        true => 0,
        // Entering a loop in its middle would make it irreducible.
        false if values.is_empty() || branch.successors(ir).len() > 2 || is_loop_header(block) => return None,
        false => branch.taken_successor(&FoldContext::assuming(ir, &|value| passed(value).constant(ir)))?,
    };
    let is_private = block.arguments(ir).all(|argument| argument.users(ir).all(|user| user == *branch));
    let (target, operands) = (branch.successor(ir, taken), branch.successor_operands(ir).swap_remove(taken));
    // An edge that would pass on more values than it brings could, with many like it, multiply the operands.
    let stays_small = operands.len() <= values.len() + 8 || block.single_use(ir).is_some();
    let keeps_meetings = || block.single_use(ir).is_some() || !branch.is_device_code(ir);
    (is_private && stays_small && target != block && keeps_meetings())
        .then(|| (target, branch.operands(ir).slice(operands).map(passed).collect()))
}

fn bypass_empty_successors(
    rewriter: &mut Rewriter<'_>,
    branch: AnyBranch,
    is_loop_header: impl Fn(Block) -> bool + Copy,
) {
    let ir: &Ir = rewriter;
    if !branch.successors(ir).any(|block| block.first_op(ir) == block.last_op(ir)) {
        return;
    }
    let (mut lists, mut redirected) = (branch.successor_values(ir), Vec::new());
    for (index, block) in branch.successors(ir).enumerate() {
        let is_available = |(_, values): &(Block, Vec<Value>)| {
            values.iter().all(|value| value.defining_op(ir) != Some(*branch) && branch.can_pass(ir, value.ty(ir)))
        };
        if let Some((target, values)) = onward(ir, block, &lists[index], is_loop_header).filter(is_available) {
            lists[index] = values;
            redirected.push((index, target));
        }
    }
    if !redirected.is_empty() {
        redirected.into_iter().for_each(|(index, target)| rewriter.set_successor(branch, index, target));
        branch.set_successor_operands(rewriter, lists);
    }
}
