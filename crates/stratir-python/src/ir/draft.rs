//! Ops as plain data, from which they can be built again in any function of any store.

use hashbrown::{HashMap, HashSet};
use stratir::builtin::UnrealizedConversionCastOp;
use stratir::rewrite::InsertPoint;
use stratir::{Block, Ir, Location, Op, OpKind, OpState, Region, Rewriter, Type, Value};

use super::handle::{Item, Part};

/// Some ops, and all that is inside them. Each comes before those that it holds.
pub(super) struct Draft(Vec<DraftOp>);

struct DraftOp {
    op: Op,
    /// Absent for one of the outermost ops.
    block: Option<Block>,
    state: OpState,
    location: Location,
    operands: Vec<Value>,
    successors: Vec<Block>,
    results: Vec<Value>,
    regions: Vec<(Region, Vec<DraftBlock>)>,
}

struct DraftBlock {
    block: Block,
    arguments: Vec<(Value, Type, Location)>,
}

impl DraftOp {
    fn of(ir: &Ir, op: Op, block: Option<Block>) -> Self {
        let draft_block = |block: Block| DraftBlock {
            block,
            arguments: block.arguments(ir).map(|value| (value, value.ty(ir), value.location(ir))).collect(),
        };
        Self {
            op,
            block,
            state: OpState::of(ir, op).operands([]),
            location: op.location(ir),
            operands: op.operands(ir).collect(),
            successors: op.successors(ir).collect(),
            results: op.results(ir).collect(),
            regions: op.regions(ir).map(|region| (region, region.blocks(ir).map(draft_block).collect())).collect(),
        }
    }

    /// Creates it at the end of `block`, with empty blocks and no operands. Its successors lead to `block` for now.
    fn start(&self, rewriter: &mut Rewriter<'_>, block: Block, copies: &mut HashMap<Item, Item>) {
        let state = self.state.clone().successors(self.successors.iter().map(|_| block));
        let op = rewriter.set_insertion_point(InsertPoint::End(block)).set_location(self.location).create(state);
        copies.insert(self.op.item(), op.item());
        copies.extend(self.results.iter().zip(op.results(rewriter)).map(|(old, new)| (old.item(), new.item())));
        for (index, (old_region, blocks)) in self.regions.iter().enumerate() {
            let region = op.region_at(rewriter, index);
            copies.insert(old_region.item(), region.item());
            for old in blocks {
                let block = rewriter.create_block(region, []);
                copies.insert(old.block.item(), block.item());
                for &(argument, ty, location) in &old.arguments {
                    copies.insert(argument.item(), rewriter.add_argument(block, ty, location).item());
                }
            }
        }
    }
}

impl Draft {
    pub(super) fn of(ir: &Ir, roots: &[Op]) -> Self {
        let draft = |root: Op| root.walk(ir).map(move |op| DraftOp::of(ir, op, op.block(ir).filter(|_| op != root)));
        Self(roots.iter().copied().flat_map(draft).collect())
    }

    /// The values and blocks that it uses and does not define, each once.
    pub(super) fn outside_uses(&self) -> Vec<Item> {
        let mut known = HashSet::new();
        for op in &self.0 {
            known.extend(op.results.iter().map(|value| value.item()));
            for block in op.regions.iter().flat_map(|(_, blocks)| blocks) {
                known.insert(block.block.item());
                known.extend(block.arguments.iter().map(|(value, ..)| value.item()));
            }
        }
        let uses = self.0.iter().flat_map(|op| {
            op.operands.iter().map(|value| value.item()).chain(op.successors.iter().map(|block| block.item()))
        });
        uses.filter(|&used| known.insert(used)).collect()
    }

    /// Builds it, detached, in the function of the value or block `neighbour`; with none, in a new store. `copies` must
    /// say what stands for each of its [outside uses](Self::outside_uses), and gets all that is built.
    pub(super) fn build(&self, rewriter: &mut Rewriter<'_>, neighbour: Option<Item>, copies: &mut HashMap<Item, Item>) {
        let scaffold = scaffold(rewriter, neighbour);
        let outermost = rewriter.create_block(scaffold.region_at(rewriter, 0), []);
        for op in &self.0 {
            op.start(rewriter, op.block.map_or(outermost, |block| copy_of(copies, block)), copies);
        }
        // A use may come before its definition.
        for op in &self.0 {
            let new: Op = copy_of(copies, op.op);
            rewriter.set_operands(new, op.operands.iter().map(|&operand| copy_of(copies, operand)));
            for (index, &successor) in op.successors.iter().enumerate() {
                rewriter.set_successor(new, index, copy_of(copies, successor));
            }
            if op.block.is_none() {
                rewriter.detach(new);
            }
        }
        rewriter.erase(scaffold);
    }
}

pub(super) fn copy_of<T: Part>(copies: &HashMap<Item, Item>, old: T) -> T {
    T::from_item(copies[&old.item()])
}

/// A detached op with an empty region, in the function of `neighbour`. An op is stored with what it uses.
pub(super) fn scaffold(rewriter: &mut Rewriter<'_>, neighbour: Option<Item>) -> Op {
    let state = OpState::new(rewriter, OpKind::of::<UnrealizedConversionCastOp>()).regions(1);
    rewriter.create_detached(match neighbour {
        Some(Item::Value(value)) => state.operands([value]),
        Some(Item::Block(block)) => state.successors([block]),
        _ => state,
    })
}
