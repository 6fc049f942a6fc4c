//! Keeping the stack from growing on each trip of a loop.
//!
//! A `memref.alloca` lasts until its allocation scope ends, and each trip of an `scf.for` is one. A plain branch is
//! not, and an `llvm.alloca` lasts until its function returns. So before loops or allocas are lowered, an alloca of a
//! fixed size gets one place for all the trips, and a trip with any other restores the stack.

mod graph;
mod keeping;

use std::hash::Hash;

use hashbrown::{HashMap, HashSet};
use stratir::prelude::*;

use self::graph::{Cycles, restore_in_cycles};
use self::keeping::may_be_kept;
use super::emit::pointer_type;
use crate::{llvm, memref, scf};

/// `is_sequential` says that the trips of parallel loops are about to be put in order, and so can share a place.
pub(super) fn bound(rewriter: &mut Rewriter<'_>, root: Op, is_sequential: bool) {
    let ir: &Ir = rewriter;
    let tops = if root.has_trait::<HoldsSymbols>(ir) { ops_in(ir, root).collect() } else { vec![root] };
    for plan in ir.parallel_map(tops, || (), |(), top| Plan::make(ir, top, is_sequential)) {
        for (alloca, entry) in plan.hoisted {
            rewriter.move_op(alloca, InsertPoint::Start(entry));
        }
        for &region in plan.graphs.iter().filter(|region| plan.growing_graphs.marked.contains(*region)) {
            restore_in_cycles(rewriter, region, &plan.keeping_blocks.marked);
        }
        let is_free = |looping: &Op| {
            !plan.keeping_buffers.marked.contains(looping) && !plan.keeping_pointers.marked.contains(looping)
        };
        for looping in plan.restoring.into_iter().filter(is_free) {
            restore_after_each_trip(rewriter, looping);
        }
    }
}

fn ops_in(ir: &Ir, op: Op) -> impl Iterator<Item = Op> {
    op.regions(ir).flat_map(|region| region.ops(ir))
}

/// Whether an op runs its regions on this thread, at most once each.
fn is_choice(ir: &Ir, op: Op) -> bool {
    op.is::<scf::IfOp>(ir) || op.is::<scf::IndexSwitchOp>(ir) || op.is::<scf::ExecuteRegionOp>(ir)
}

fn is_parallel_loop(ir: &Ir, op: Op) -> bool {
    op.is::<scf::ParallelOp>(ir) || op.is::<scf::ForallOp>(ir)
}

/// Whether threads may share the loop even once it is blocks. Each then gets its own bounds, so those are not constant.
fn is_shared_loop(ir: &Ir, op: Op) -> bool {
    let is_marked = |op: scf::ForOp| op.is_independent(ir) && op.lower_bound(ir).constant(ir).is_none();
    op.cast(ir).is_some_and(is_marked)
}

/// The entry block of the function around an op, unless some op between them may run on several threads.
pub(super) fn own_entry(ir: &Ir, op: Op) -> Option<Block> {
    let is_on_one_thread = |op: Op| {
        is_choice(ir, op) || op.is::<scf::ForOp>(ir) || op.is::<scf::WhileOp>(ir) || op.is::<memref::AllocaScopeOp>(ir)
    };
    let function = op.ancestors(ir).find(|&outer| !is_on_one_thread(outer) || is_shared_loop(ir, outer))?;
    function.interface::<AnyFunction>(ir)?.body(ir).entry(ir)
}

/// What lies between an op and the allocation scope around it.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    /// Where an alloca can be hoisted to.
    entry: Option<Block>,
    /// The scope, if it is a loop.
    trip: Option<Op>,
    /// The innermost `scf.while` inside the scope.
    while_loop: Option<Op>,
    /// The innermost loop of any kind inside the function or `memref.alloca_scope`, which end an `llvm.alloca`.
    any_loop: Option<Op>,
    /// The innermost region inside the scope with a cycle through the op.
    graph: Option<Region>,
    /// The innermost block inside the function or `memref.alloca_scope` from which a cycle can be reached.
    before_cycle: Option<Block>,
    /// Whether the op may run again before the scope ends.
    repeats: bool,
}

#[derive(Default)]
struct Plan {
    hoisted: Vec<(Op, Block)>,
    /// The loops whose trips allocate. One may be here many times.
    restoring: Vec<Op>,
    /// Each `scf.while` in which a `memref.alloca` may outlive its trip.
    keeping_buffers: Nest<Op>,
    /// Each loop that holds an `llvm.alloca` which may outlive its trip.
    keeping_pointers: Nest<Op>,
    /// The regions with cycles, outermost first.
    graphs: Vec<Region>,
    /// Those whose cycles allocate.
    growing_graphs: Nest<Region>,
    /// Each block with an alloca that the program may keep.
    keeping_blocks: Nest<Block>,
}

/// Some of the loops, regions or blocks in a nest. Each brings those around it.
struct Nest<T> {
    marked: HashSet<T>,
    outer: HashMap<T, T>,
}

impl<T> Default for Nest<T> {
    fn default() -> Self {
        Self { marked: HashSet::new(), outer: HashMap::new() }
    }
}

impl<T: Copy + Eq + Hash> Nest<T> {
    /// Notes that `inner` is inside `outer`, and returns it as the new innermost.
    fn enter(&mut self, inner: T, outer: Option<T>) -> Option<T> {
        self.outer.extend(outer.map(|outer| (inner, outer)));
        Some(inner)
    }

    fn mark(&mut self, mut innermost: Option<T>) {
        while let Some(inner) = innermost.filter(|&inner| self.marked.insert(inner)) {
            innermost = self.outer.get(&inner).copied();
        }
    }
}

impl Plan {
    fn make(ir: &Ir, top: Op, is_sequential: bool) -> Self {
        let mut plan = Self::default();
        let is_loop = |op: Op| op.is::<scf::ForOp>(ir) || op.is::<scf::WhileOp>(ir) || is_parallel_loop(ir, op);
        if !top.walk(ir).any(|op| op.is::<memref::AllocaOp>(ir) || is_loop(op)) {
            return plan;
        }
        let mut pending = vec![(top, Surroundings::default())];
        while let Some((op, around)) = pending.pop() {
            if op.is::<memref::AllocaOp>(ir) {
                plan.place(ir, op, around);
            } else if op.is::<llvm::AllocaOp>(ir) {
                plan.place_raw(ir, op, around);
            } else if op.region_count(ir) > 0 {
                let inside = plan.enter(ir, op, around, is_sequential);
                for region in op.regions(ir) {
                    let cycles = Cycles::of(ir, region);
                    if region.entry(ir).is_some_and(|entry| cycles.lead_on_from(entry)) {
                        plan.graphs.push(region);
                    }
                    for block in region.blocks(ir) {
                        let mut inside = inside;
                        if cycles.lead_on_from(block) {
                            inside.before_cycle = plan.keeping_blocks.enter(block, inside.before_cycle);
                        }
                        if cycles.may_repeat(block) {
                            inside.graph = plan.growing_graphs.enter(region, inside.graph);
                            inside.repeats = true;
                        }
                        pending.extend(block.ops(ir).map(|op| (op, inside)));
                    }
                }
            }
        }
        plan
    }

    fn enter(&mut self, ir: &Ir, op: Op, around: Surroundings, is_sequential: bool) -> Surroundings {
        if let Some(function) = op.interface::<AnyFunction>(ir) {
            Surroundings { entry: function.body(ir).entry(ir), ..Surroundings::default() }
        } else if op.is::<scf::ForOp>(ir) || is_parallel_loop(ir, op) {
            let entry =
                around.entry.filter(|_| (is_sequential || !is_parallel_loop(ir, op)) && !is_shared_loop(ir, op));
            let any_loop = self.keeping_pointers.enter(op, around.any_loop);
            Surroundings {
                entry,
                trip: Some(op),
                any_loop,
                before_cycle: around.before_cycle,
                ..Surroundings::default()
            }
        } else if op.is::<memref::AllocaScopeOp>(ir) {
            Surroundings { entry: around.entry, ..Surroundings::default() }
        } else if op.is::<scf::WhileOp>(ir) {
            let while_loop = self.keeping_buffers.enter(op, around.while_loop);
            let any_loop = self.keeping_pointers.enter(op, around.any_loop);
            Surroundings { while_loop, any_loop, repeats: true, ..around }
        } else if is_choice(ir, op) {
            around
        } else {
            // Nothing is known of how, or on which threads, it runs its regions.
            Surroundings { entry: None, ..around }
        }
    }

    fn place(&mut self, ir: &Ir, alloca: Op, around: Surroundings) {
        let is_kept = || may_be_kept(ir, alloca.result_at(ir, 0));
        if !around.repeats && around.trip.is_none() {
            return self.keeping_blocks.mark(around.before_cycle.filter(|_| is_kept()));
        }
        let outlives_next_run = around.repeats && is_kept();
        if let Some(entry) = around.entry.filter(|_| alloca.operands(ir).is_empty() && !outlives_next_run) {
            return self.hoisted.push((alloca, entry));
        }
        self.restoring.extend(around.trip.into_iter().chain(around.while_loop));
        if outlives_next_run {
            self.keeping_buffers.mark(around.while_loop);
            self.keeping_blocks.mark(around.before_cycle.filter(|_| around.trip.is_none()));
        } else {
            self.growing_graphs.mark(around.graph);
        }
    }

    /// An `llvm.alloca` may be freed with its trip only if nothing can tell.
    fn place_raw(&mut self, ir: &Ir, alloca: Op, around: Surroundings) {
        let may_be_freed = around.any_loop.is_some() || around.before_cycle.is_some();
        if may_be_freed && may_be_kept(ir, alloca.result_at(ir, 0)) {
            self.keeping_pointers.mark(around.any_loop);
            self.keeping_blocks.mark(around.before_cycle);
        } else {
            self.restoring.extend(around.any_loop);
        }
    }
}

fn restore_after_each_trip(rewriter: &mut Rewriter<'_>, looping: Op) {
    let bodies: Vec<_> = looping.regions(rewriter).filter_map(|region| region.entry(rewriter)).collect();
    for body in bodies {
        let Some((first, last)) = body.first_op(rewriter).zip(body.last_op(rewriter)) else { continue };
        if restores_stack(rewriter, first, last) {
            continue;
        }
        let pointer = pointer_type(rewriter);
        let mark = rewriter.before(first).create(llvm::StackSaveOp::build(pointer)).result_at(rewriter, 0);
        rewriter.before(last).create(llvm::StackRestoreOp::build(mark));
    }
}

/// Whether a body already restores the stack, as after an earlier lowering of something else.
fn restores_stack(ir: &Ir, first: Op, terminator: Op) -> bool {
    let restore = terminator.previous(ir).filter(|op| op.is::<llvm::StackRestoreOp>(ir));
    first.is::<llvm::StackSaveOp>(ir) && restore.is_some_and(|op| op.operand(ir, 0) == first.result_at(ir, 0))
}
