//! `control-flow-sink`

use hashbrown::{HashMap, HashSet};

use crate::builtin::IndexType;
use crate::interfaces::operand_rules::restricting_ops;
use crate::interfaces::{AnyLoop, AnyRegionBranch, Flow};
use crate::ir::Descendants;
use crate::ir::unit::NONE;
use crate::pass::{Pass, PassContext};
use crate::rewrite::InsertPoint;
use crate::traits::flag;
use crate::{Block, Ir, Op, Region, Result};

/// `control-flow-sink`: moves each op without effects into the innermost region that holds all its users, so that it
/// runs only when it is needed. It never makes an op run more often, and leaves
/// [`Convergent`](crate::traits::Convergent) ops where they are.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ControlFlowSink;

impl ControlFlowSink {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for ControlFlowSink {
    fn name(&self) -> &'static str {
        "control-flow-sink"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        context.for_each_unit(&|context| {
            let ops: Vec<_> = Descendants::in_unit(context, context.op()).collect();
            if !ops.iter().any(|op| op.interface::<AnyRegionBranch>(context).is_some()) {
                return Ok(());
            }
            let tree = Tree::of(context, context.op());
            // An index that left the top of its function would no longer be a symbol for the `affine` ops.
            let keeps_indices = restricting_ops(context, context.op()).next().is_some();
            // The ops that hold something which cannot move.
            let mut anchored = HashSet::new();
            // Users move before what they use, and what is inside an op is judged before that op.
            for op in ops.into_iter().rev() {
                if anchored.contains(&op) || !is_movable(context, op) {
                    anchored.extend(op.parent_op(context));
                } else if keeps_indices && op.results(context).types().any(|ty| ty.is::<IndexType>(context)) {
                    continue;
                } else if let Some(entry) = tree.destination(context, op) {
                    context.move_op(op, InsertPoint::Start(entry));
                    context.count("num-sunk", 1);
                }
            }
            Ok(())
        })
    }
}

/// Whether nothing can tell if and when the op runs, apart from the ops inside it.
fn is_movable(ir: &Ir, op: Op) -> bool {
    let is_sure_to_end =
        || op.has(ir, flag::RECURSIVE_EFFECTS) && ir.op_record(op).1.body == NONE && !op.may_never_end(ir);
    !op.has(ir, flag::CONVERGENT | flag::SYMBOL | flag::PINS_BLOCK | flag::TIED_TO_PARENT)
        && op.own_effects(ir).is_some_and(|effects| effects.is_empty())
        && (op.region_count(ir) == 0 || is_sure_to_end())
}

/// Whether each region of the op runs at most once when the op does, and on its thread.
fn runs_regions_once(ir: &Ir, op: Op) -> bool {
    let Some(branch) = op.interface::<AnyRegionBranch>(ir) else { return false };
    let only_goes_on = |from: usize| {
        let is_later = |target: Flow| !matches!(target, Flow::Region(to) if to <= from);
        branch.all_targets(ir, Flow::Region(from)).into_iter().all(is_later)
    };
    !op.has(ir, flag::ISOLATED) && op.interface::<AnyLoop>(ir).is_none() && (0..op.region_count(ir)).all(only_goes_on)
}

/// The blocks of a region, each with whether it may be in a cycle. A cycle must pass over each of its blocks by a branch
/// that goes backwards.
fn blocks_with_cycles(ir: &Ir, region: Region) -> Vec<(Block, bool)> {
    let mut blocks: Vec<_> = region.blocks(ir).map(|block| (block, false)).collect();
    if blocks.len() > 1 {
        let positions: HashMap<Block, usize> = region.blocks(ir).zip(0..).collect();
        let mut earliest_target = usize::MAX;
        for (position, (block, may_repeat)) in blocks.iter_mut().enumerate().rev() {
            earliest_target = block.successors(ir).map(|next| positions[&next]).fold(earliest_target, usize::min);
            *may_repeat = earliest_target <= position;
        }
    }
    blocks
}

#[derive(Clone, Copy)]
enum Place {
    Region(Region),
    Block(Block),
}

struct Node {
    place: Place,
    parent: usize,
    /// An ancestor, chosen so that any other is reached in a logarithmic number of steps.
    jump: usize,
    depth: usize,
    /// The number of its last descendant.
    last: usize,
    /// How many places from the root down to this one may run more often than their parents.
    repeats: usize,
}

/// The regions and blocks of a function, numbered in pre-order. Node 0 stands above them all.
///
/// It stays as it is when an op with regions sinks. Whatever held that op before still does, so its answers stay right.
struct Tree {
    nodes: Vec<Node>,
    numbers: HashMap<Block, usize>,
}

impl Tree {
    fn of(ir: &Ir, root: Op) -> Self {
        let top =
            Node { place: Place::Region(root.region_at(ir, 0)), parent: 0, jump: 0, depth: 0, last: 0, repeats: 0 };
        let mut tree = Self { nodes: vec![top], numbers: HashMap::new() };
        let mut pending: Vec<_> = root.regions(ir).map(|region| (Place::Region(region), 0, true)).collect();
        while let Some((place, parent, may_repeat)) = pending.pop() {
            let number = tree.add(place, parent, may_repeat);
            match place {
                Place::Region(region) => {
                    let blocks = blocks_with_cycles(ir, region).into_iter();
                    pending.extend(blocks.map(|(block, may_repeat)| (Place::Block(block), number, may_repeat)));
                }
                Place::Block(block) => {
                    tree.numbers.insert(block, number);
                    for op in block.ops(ir).filter(|&op| op.region_count(ir) > 0 && ir.op_record(op).1.body == NONE) {
                        let may_repeat = !runs_regions_once(ir, op);
                        pending.extend(op.regions(ir).map(|region| (Place::Region(region), number, may_repeat)));
                    }
                }
            }
        }
        for number in (1..tree.nodes.len()).rev() {
            let Node { parent, last, .. } = tree.nodes[number];
            tree.nodes[parent].last = tree.nodes[parent].last.max(last);
        }
        tree
    }

    fn add(&mut self, place: Place, parent: usize, may_repeat: bool) -> usize {
        let (above, number) = (&self.nodes[parent], self.nodes.len());
        // Two jumps of one length join into a longer one, as the digits of a skew binary number do.
        let (first, second) = (&self.nodes[above.jump], self.nodes[above.jump].jump);
        let joins = above.depth - first.depth == first.depth - self.nodes[second].depth;
        let jump = if joins { second } else { parent };
        let repeats = above.repeats + usize::from(may_repeat);
        self.nodes.push(Node { place, parent, jump, depth: above.depth + 1, last: number, repeats });
        number
    }

    /// The nearest node at or above `number` for which `holds` does. It must then hold for all above that one.
    fn climb(&self, mut number: usize, holds: impl Fn(&Node) -> bool) -> usize {
        while !holds(&self.nodes[number]) {
            let Node { parent, jump, .. } = self.nodes[number];
            number = if holds(&self.nodes[jump]) { parent } else { jump };
        }
        number
    }

    /// The entry block of the region that `op` should sink to, if there is one.
    fn destination(&self, ir: &Ir, op: Op) -> Option<Block> {
        let block = op.block(ir).filter(|block| block.region(ir).has_ssa_dominance(ir))?;
        let home = *self.numbers.get(&block)?;
        let (mut first, mut last) = (usize::MAX, 0);
        for user in op.results(ir).flat_map(|result| result.users(ir)) {
            let number = *self.numbers.get(&user.block(ir)?)?;
            (first, last) = (first.min(number), last.max(number));
        }
        if first > last || op.has(ir, flag::TERMINATOR) {
            return None;
        }
        let common = self.climb(first, |node| node.last >= last);
        // Within its own block the op runs once for each run of that block, even if that is in a cycle.
        let home_region = self.nodes[home].parent;
        let base = if (home..=self.nodes[home].last).contains(&common) { home } else { home_region };
        let reached = self.climb(common, |node| node.repeats <= self.nodes[base].repeats);
        let target = match self.nodes[reached].place {
            Place::Region(_) => reached,
            Place::Block(_) => self.nodes[reached].parent,
        };
        let is_deeper = target > home_region && target <= self.nodes[home_region].last;
        match self.nodes[target].place {
            // In an unreachable block, an op can be used inside itself.
            Place::Region(region) if is_deeper && !self.is_inside(ir, target, op) => region.entry(ir),
            _ => None,
        }
    }

    fn is_inside(&self, ir: &Ir, number: usize, op: Op) -> bool {
        let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
        blocks
            .map(|block| self.nodes[self.numbers[&block]].parent)
            .any(|region| (region..=self.nodes[region].last).contains(&number))
    }
}
