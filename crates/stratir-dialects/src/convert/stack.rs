//! Keeping the stack from growing on each trip of a loop.
//!
//! A `memref.alloca` lasts until its allocation scope ends, and each trip of an `scf.for` is one. A plain branch is
//! not, and an `llvm.alloca` lasts until its function returns. So before loops or allocas are lowered, an alloca of a
//! fixed size gets one place for all the trips, and a trip with any other restores the stack at its end.

use hashbrown::{HashMap, HashSet};
use stratir::prelude::*;

use super::emit::pointer_type;
use crate::{func, llvm, memref, scf};

/// How many uses of one buffer are followed in the functions that it is passed to, before one is taken to keep it.
const USES_IN_CALLEES: usize = 1024;

/// `is_sequential` says that the trips of parallel loops are about to be put in order, and so can share a place.
pub(super) fn bound(rewriter: &mut Rewriter<'_>, root: Op, is_sequential: bool) {
    let ir: &Ir = rewriter;
    let tops = if root.has_trait::<HoldsSymbols>(ir) { ops_in(ir, root).collect() } else { vec![root] };
    for plan in ir.parallel_map(tops, || (), |(), top| Plan::make(ir, top, is_sequential)) {
        for (alloca, entry) in plan.hoisted {
            rewriter.move_op(alloca, InsertPoint::Start(entry));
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

/// The entry block of the function around an op, unless some op between them may run on several threads.
pub(super) fn own_entry(ir: &Ir, op: Op) -> Option<Block> {
    let is_on_one_thread = |op: Op| {
        is_choice(ir, op) || op.is::<scf::ForOp>(ir) || op.is::<scf::WhileOp>(ir) || op.is::<memref::AllocaScopeOp>(ir)
    };
    let function = op.ancestors(ir).find(|&outer| !is_on_one_thread(outer))?;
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
    /// Whether the op may run again before the scope ends.
    repeats: bool,
}

#[derive(Default)]
struct Plan {
    hoisted: Vec<(Op, Block)>,
    /// The loops whose trips allocate. One may be here many times.
    restoring: Vec<Op>,
    /// Each `scf.while` in which a `memref.alloca` may outlive its trip.
    keeping_buffers: Nest,
    /// Each loop that holds an `llvm.alloca`.
    keeping_pointers: Nest,
}

/// Some of the loops in a nest. Each brings those around it.
#[derive(Default)]
struct Nest {
    marked: HashSet<Op>,
    outer: HashMap<Op, Op>,
}

impl Nest {
    fn mark(&mut self, mut innermost: Option<Op>) {
        while let Some(looping) = innermost.filter(|&looping| self.marked.insert(looping)) {
            innermost = self.outer.get(&looping).copied();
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
                    let cyclic = blocks_in_cycles(ir, region);
                    for block in region.blocks(ir) {
                        let inside = Surroundings { repeats: inside.repeats || cyclic.contains(&block), ..inside };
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
            let entry = around.entry.filter(|_| is_sequential || !is_parallel_loop(ir, op));
            self.keeping_pointers.outer.extend(around.any_loop.map(|outer| (op, outer)));
            Surroundings { entry, trip: Some(op), any_loop: Some(op), ..Surroundings::default() }
        } else if op.is::<memref::AllocaScopeOp>(ir) {
            Surroundings { entry: around.entry, ..Surroundings::default() }
        } else if op.is::<scf::WhileOp>(ir) {
            self.keeping_buffers.outer.extend(around.while_loop.map(|outer| (op, outer)));
            self.keeping_pointers.outer.extend(around.any_loop.map(|outer| (op, outer)));
            Surroundings { while_loop: Some(op), any_loop: Some(op), repeats: true, ..around }
        } else if is_choice(ir, op) {
            around
        } else {
            // Nothing is known of how, or on which threads, it runs its regions.
            Surroundings { entry: None, ..around }
        }
    }

    fn place(&mut self, ir: &Ir, alloca: Op, around: Surroundings) {
        if !around.repeats && around.trip.is_none() {
            return;
        }
        let outlives_next_run = around.repeats && may_be_kept(ir, alloca.result_at(ir, 0));
        if let Some(entry) = around.entry.filter(|_| alloca.operands(ir).is_empty() && !outlives_next_run) {
            return self.hoisted.push((alloca, entry));
        }
        self.restoring.extend(around.trip.into_iter().chain(around.while_loop));
        if outlives_next_run {
            self.keeping_buffers.mark(around.while_loop);
        }
    }

    /// An `llvm.alloca` may be freed with its trip only if nothing can tell.
    fn place_raw(&mut self, ir: &Ir, alloca: Op, around: Surroundings) {
        if around.any_loop.is_some() && may_be_kept(ir, alloca.result_at(ir, 0)) {
            self.keeping_pointers.mark(around.any_loop);
        } else {
            self.restoring.extend(around.any_loop);
        }
    }
}

/// Whether anything but an access or a view is given the buffer, here or in a callee, and so may keep it.
fn may_be_kept(ir: &Ir, buffer: Value) -> bool {
    let (mut pending, mut seen, mut budget) = (vec![(buffer, false)], HashSet::new(), USES_IN_CALLEES);
    while let Some((buffer, is_in_callee)) = pending.pop() {
        for used in buffer.uses(ir) {
            let user = used.op();
            budget -= usize::from(is_in_callee);
            if budget == 0 {
                return true;
            } else if let Some(view) = user.interface::<AnyView>(ir) {
                let views = user.results(ir).filter(|&result| view.view_source(ir, result) == Some(buffer));
                pending.extend(views.filter(|&view| seen.insert(view)).map(|view| (view, is_in_callee)));
            } else if let Some(call) = user.cast::<func::CallOp>(ir) {
                match received(ir, call, used.index()) {
                    Received::As(parameter) => pending.extend(seen.insert(parameter).then_some((parameter, true))),
                    Received::OnLoan => {}
                    Received::Unknown => return true,
                }
            } else if !only_accesses(ir, user, buffer) {
                return true;
            }
        }
    }
    false
}

/// What is known of how a callee takes one argument.
enum Received {
    As(Value),
    /// It promises not to keep it.
    OnLoan,
    Unknown,
}

fn received(ir: &Ir, call: func::CallOp, index: usize) -> Received {
    let callee = call.lookup_symbol(ir, call.callee(ir)).and_then(|callee| callee.interface::<AnyFunction>(ir));
    let Some(callee) = callee else { return Received::Unknown };
    if callee.argument_attributes(ir, index).is_some_and(|attributes| attributes.get(ir, "llvm.nocapture").is_some()) {
        return Received::OnLoan;
    }
    let is_known = callee.can_read_regions(ir) && callee.has_exact_definition(ir);
    let parameter = is_known.then(|| callee.body(ir).entry(ir)?.arguments(ir).get(index)).flatten();
    parameter.map_or(Received::Unknown, Received::As)
}

fn only_accesses(ir: &Ir, user: Op, buffer: Value) -> bool {
    #[cfg(feature = "vector")]
    if user.is::<crate::vector::LoadOp>(ir) || user.is::<crate::vector::StoreOp>(ir) {
        return true;
    }
    match user.interface::<AnyPlainAccess>(ir).and_then(|access| access.plain_access(ir)) {
        Some(access) => access.value() != buffer,
        None => {
            user.is::<memref::AtomicRmwOp>(ir)
                || user.is::<memref::GenericAtomicRmwOp>(ir)
                || user.interface::<AnyBorrowsPointers>(ir).is_some()
        }
    }
}

/// The blocks that are on a cycle, or between two.
fn blocks_in_cycles(ir: &Ir, region: Region) -> HashSet<Block> {
    if region.single_block(ir).is_some() {
        return HashSet::new();
    }
    let edges: Vec<_> = region.blocks(ir).flat_map(|from| from.successors(ir).map(move |to| (from, to))).collect();
    let before_cycles = behind_cycles(edges.iter().map(|&(from, to)| (to, from)));
    &behind_cycles(edges.into_iter()) & &before_cycles
}

/// The blocks that some cycle leads to: those that are left once each that no edge leads to is taken away in turn.
fn behind_cycles(edges: impl Iterator<Item = (Block, Block)>) -> HashSet<Block> {
    let (mut targets, mut incoming) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, usize>::new());
    for (from, to) in edges {
        targets.entry(from).or_default().push(to);
        *incoming.entry(to).or_default() += 1;
    }
    let mut free: Vec<_> = targets.keys().copied().filter(|block| !incoming.contains_key(block)).collect();
    while let Some(block) = free.pop() {
        for target in targets.remove(&block).unwrap_or_default() {
            let count = incoming.entry(target).or_default();
            *count -= 1;
            free.extend((*count == 0).then_some(target));
        }
    }
    incoming.into_iter().filter(|entry| entry.1 > 0).map(|entry| entry.0).collect()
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
