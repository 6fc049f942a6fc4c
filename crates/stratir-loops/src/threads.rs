//! Chooses the loops whose trips several threads share.
//!
//! Independence is shown early, while a nest has only loads and stores of elements, and is kept as an attribute. The
//! choice comes last, when it is known how much work a trip is. Calls then mark the loop, for the lowering to cut it out.

use stratir::analysis::DataLayout;
use stratir::builtin::{IndexType, StringAttr, UnrankedMemRefType, VectorType};
use stratir::prelude::*;
use stratir::{SymbolTable, Walk};
use stratir_dialect_std::func::{CallOp, FuncOp};
use stratir_dialect_std::memref::{AllocOp, Mixed};
use stratir_dialect_std::scf::ForOp;
use stratir_dialect_std::{arith, memref};

use crate::counted::{LOWER_BOUND, UPPER_BOUND, bounds, constant, loops_in, statements, trip_count};
use crate::driver::{INDEX_WIDTH, is_out_of_reach};
use crate::nest::Nest;
use crate::parallel::has_dependent_trips;
use crate::processor::Processor;

/// The functions that mark a shared loop. The first takes its bounds, its step, the work of a trip and the most threads.
/// It and the second give the bounds of the part that the running thread is to do.
pub const THREAD_MARKS: [&str; 3] = ["stratir.threads.first", "stratir.threads.end", "stratir.threads.join"];

/// A loop with less work than this, in about instructions, is not worth the code that shares it.
const LEAST_WORK: i64 = 1 << 15;
/// What a loop with open bounds is taken to have, if another is around it, and otherwise.
const INNER_TRIPS: i64 = 256;
const OUTERMOST_TRIPS: i64 = 1 << 20;
const DEEPEST: usize = 16;
/// How many bits of a vector count as one instruction.
const BITS_PER_INSTRUCTION: u64 = 256;

/// Marks the outermost loops of a nest that are large enough, and whose trips reach no element that another writes.
pub(crate) fn find_independent(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    let holder = nest.block.parent_op(rewriter);
    let has_threads = Processor::of(rewriter, holder).has_threads;
    let mut pending = if has_threads { loops_in(rewriter, nest.block) } else { Vec::new() };
    while let Some(op) = pending.pop() {
        let ir: &Ir = rewriter;
        if op.is_independent(ir) || nest.is_short(op) || !is_large(ir, op) {
            continue;
        }
        if !is_divisible(ir, op) {
            nest.remark(ir, op, format_args!("not run on threads: it carries a value, or has no plain counter"));
        } else if has_dependent_trips(ir, op) {
            nest.remark(ir, op, format_args!("not run on threads: a trip may depend on another"));
        } else {
            nest.changed(ir, op, format_args!("has independent trips, which threads may share"));
            op.set_independent(rewriter, true);
            continue;
        }
        pending.extend(loops_in(rewriter, op.body(rewriter)));
    }
}

fn is_divisible(ir: &Ir, op: ForOp) -> bool {
    op.inits(ir).is_empty()
        && Index::accepts(op.counter(ir).ty(ir), ir)
        && DataLayout::index_width_at(ir, op) == INDEX_WIDTH
        && !op.is_unsigned(ir)
        && constant(ir, op.step(ir)).is_none_or(|step| step > 0)
        && trip_count(ir, op).is_none_or(|trips| trips > 1)
}

fn is_large(ir: &Ir, op: ForOp) -> bool {
    let is_inner = op.ancestors(ir).take(DEEPEST).any(|outer| outer.interface::<AnyLoop>(ir).is_some());
    let trips = trips_or(ir, op, if is_inner { INNER_TRIPS } else { OUTERMOST_TRIPS });
    trips.saturating_mul(work_of(ir, op.body(ir), DEEPEST)) >= LEAST_WORK
}

fn trips_or(ir: &Ir, op: ForOp, guess: i64) -> i64 {
    trip_count(ir, op).map_or(guess, |trips| trips.try_into().unwrap_or(i64::MAX))
}

/// The work of an op, without what is inside it.
fn own_work(ir: &Ir, op: Op) -> i64 {
    let registers = |value: Value| {
        let ty = Some(value.ty(ir)).filter(|ty| ty.is::<VectorType>(ir))?;
        let bits = ty.element_count(ir)?.checked_mul(ty.element_or_self(ir).scalar_width(ir)?.into())?;
        i64::try_from(bits.div_ceil(BITS_PER_INSTRUCTION)).ok()
    };
    op.operands(ir).chain(op.results(ir)).filter_map(registers).max().unwrap_or(1)
}

/// The work of one run of a block.
fn work_of(ir: &Ir, block: Block, depth: usize) -> i64 {
    let of_op = |op: Op| {
        let blocks = op.regions(ir).filter_map(|region| region.entry(ir)).filter(|_| depth > 0);
        let inside = blocks.map(|block| work_of(ir, block, depth - 1)).max().unwrap_or(0);
        let trips = op.cast::<ForOp>(ir).map_or(1, |inner| trips_or(ir, inner, INNER_TRIPS));
        trips.saturating_mul(inside).saturating_add(own_work(ir, op))
    };
    block.ops(ir).map(of_op).fold(0, i64::saturating_add)
}

/// The work of one trip. For the loops directly inside, it is computed from their bounds where those are known outside.
fn work_of_trip(rewriter: &mut Rewriter<'_>, op: ForOp) -> Mixed {
    let (body, mut total) = (op.body(rewriter), Mixed::Static(0));
    let mut rest = work_of(rewriter, body, DEEPEST);
    for inner in statements(rewriter, body).into_iter().filter_map(|op| op.cast::<ForOp>(rewriter)).collect::<Vec<_>>()
    {
        let (ir, [lower, upper, step]): (&Ir, _) = (rewriter, bounds(rewriter, inner));
        let is_open = trip_count(ir, inner).is_none() && Index::accepts(upper.ty(ir), ir);
        let step = constant(ir, step).filter(|&step| is_open && step > 0);
        let Some(step) = step.filter(|_| [lower, upper].iter().all(|bound| bound.block(ir) != Some(body))) else {
            continue;
        };
        let each = work_of(ir, inner.body(ir), DEEPEST - 1);
        rest = rest.saturating_sub(each.saturating_mul(INNER_TRIPS));
        let end = rewriter.create(arith::MaxSIOp::build(upper, lower)).result(rewriter);
        let span = Mixed::Dynamic(rewriter.create(arith::SubIOp::build(end, lower)).result(rewriter));
        let work = span.times(rewriter, Mixed::Static((each / step).max(1)));
        total = total.plus(rewriter, work);
    }
    total.plus(rewriter, Mixed::Static(rest.max(1)))
}

/// Whether an op gives the same on any thread, and in any order of the trips. That rules out atomic updates and calls.
fn is_fit_for_threads(ir: &Ir, op: Op) -> bool {
    let is_atomic = is_any!(op, ir, memref::AtomicRmwOp, memref::GenericAtomicRmwOp);
    let is_access = [ir.dialect("memref"), ir.dialect("vector")].contains(&op.dialect(ir)) && op.effects(ir).is_some();
    let is_control = op.dialect(ir) == ir.dialect("scf");
    let is_pure = op.region_count(ir) == 0 && op.is_effect_free(ir) && !op.has_trait::<Convergent>(ir);
    // A buffer on the stack is faster on one thread, where all trips can have the same.
    let is_on_stack = is_any!(op, ir, memref::AllocaOp, memref::AllocaScopeOp);
    // The lowering keeps the descriptor of such a memref at the start of the function, which all threads share.
    let is_unranked = op.operands(ir).chain(op.results(ir)).any(|value| value.ty(ir).is::<UnrankedMemRefType>(ir));
    (is_access || is_control || is_pure || op.is::<AllocOp>(ir)) && !is_atomic && !is_on_stack && !is_unranked
}

/// Marks each outermost independent `scf.for` of a module that has enough work, so that the JIT runs it on at most this
/// many threads, or on all for 0. Nothing but the lowering to `llvm` should follow.
pub fn share_loops(rewriter: &mut Rewriter<'_>, module: Op, threads: usize) {
    let Some(table) = SymbolTable::of(rewriter, module).filter(|_| rewriter.dialect("func").is_some()) else { return };
    let (ir, mut chosen): (&Ir, _) = (rewriter, Vec::new());
    module.visit(ir, |op| {
        if is_out_of_reach(ir, op) || op != module && op.has_trait::<HoldsSymbols>(ir) {
            return Walk::Skip;
        }
        let Some(found) = op.cast::<ForOp>(ir).filter(|found| found.is_independent(ir)) else { return Walk::Advance };
        if is_divisible(ir, found) && is_large(ir, found) && op.walk(ir).all(|inner| is_fit_for_threads(ir, inner)) {
            chosen.push(found);
        }
        // Asking again of each loop inside would take quadratic time. One with a single trip is no loop.
        if is_divisible(ir, found) { Walk::Skip } else { Walk::Advance }
    });
    let is_taken = |name: &&str| table.lookup(ir, StringAttr::new(ir, name)).is_some();
    if chosen.is_empty() || THREAD_MARKS.iter().any(is_taken) {
        return;
    }
    let (index, top) = (Type::from(IndexType::new(ir)), module.region_at(ir, 0).entry(ir).expect("it holds a loop"));
    rewriter.set_insertion_point(InsertPoint::Start(top));
    let first = FuncOp::declare(rewriter, THREAD_MARKS[0], &[index; 5], &[index]);
    let end = FuncOp::declare(rewriter, THREAD_MARKS[1], &[], &[index]);
    let join = FuncOp::declare(rewriter, THREAD_MARKS[2], &[], &[]);
    for op in chosen {
        let extras = [work_of_trip(rewriter.before(op), op), Mixed::Static(threads as i64)];
        let arguments = bounds(rewriter, op).into_iter().chain(extras.map(|number| number.value(rewriter)));
        for (bound, call) in
            [(LOWER_BOUND, CallOp::to(rewriter, first, arguments)), (UPPER_BOUND, CallOp::to(rewriter, end, []))]
        {
            let own = rewriter.create(call).result_at(rewriter, 0);
            rewriter.set_operand(op, bound, own);
        }
        let call = CallOp::to(rewriter, join, []);
        rewriter.set_insertion_point(InsertPoint::After(op.into())).create(call);
    }
}
