//! Estimates of time, in simple instructions, for a processor with 16 vector registers.

use hashbrown::HashSet;
use stratir::prelude::*;
use stratir_dialect_std::scf::{ForOp, IfOp};
use stratir_dialect_std::transforms::is_function_kernel;
use stratir_dialect_std::{arith, math};

use super::NARROWEST_BITS;
use super::shapes::{Shape, Shapes, blocks_of, lane_bits};
use crate::analysis::{Body, Linear, Stride};
use crate::counted::{constant, loops_in, statements, trip_count};

const UNKNOWN_TRIPS: f64 = 64.0;
/// Counting, testing and branching.
const LOOP_OVERHEAD: f64 = 2.0;
/// How long a trip waits for a float from the one before.
const FLOAT_LATENCY: f64 = 12.0;
/// Combining the lanes of one register.
const FINAL_REDUCTION: f64 = 6.0;
/// Fetching another line of the cache in each trip.
const JUMP: f64 = 3.0;
const DIVISION: f64 = 8.0;
/// The most that a branch is taken to cost, on average.
const BRANCH: f64 = 16.0;
const MASKED_STORE: f64 = 12.0;
/// A lane is taken out of its register first.
const SCATTERED_STORE: f64 = 4.0;
const HALF_CONVERSION: f64 = 4.0;
const LIBRARY_CALL: f64 = 40.0;
/// A kernel for a function: its call, which interrupts the code around it, and its work on one lane.
const KERNEL_CALL: f64 = 24.0;
const KERNEL_LANE: f64 = 8.0;
/// What is left for loads and carried values, beside constants and intermediate results.
const FREE_REGISTERS: f64 = 12.0;
const ALL_REGISTERS: f64 = 16.0;
/// With more values from outside, some are spilled whatever the lanes.
const MOST_FIXED: usize = 8;
/// Each lane of a scattered access needs a register for its address.
const MOST_SCATTERED_LANES: usize = 8;

pub(super) fn expected_trips(ir: &Ir, op: ForOp) -> f64 {
    trip_count(ir, op).map_or(UNKNOWN_TRIPS, |trips| trips as f64)
}

/// The time of one trip whose ops take `work`.
pub(super) fn trip_time(ir: &Ir, op: ForOp, work: f64) -> f64 {
    let waits = op.carried(ir).types().any(|ty| ty.float_format(ir).is_some());
    (LOOP_OVERHEAD + work).max(if waits { FLOAT_LATENCY } else { 0.0 })
}

pub(super) fn calls_library(ir: &Ir, op: Op) -> bool {
    let is_function = op.name(ir).starts_with("math.") && !is_any!(op, ir, math::SqrtOp, math::RsqrtOp, math::RoundOp);
    is_function && !is_simple_function(ir, op) || op.is::<arith::RemFOp>(ir)
}

/// Estimates for the ops as they are, or as they would be with some lanes.
pub(super) struct Estimate<'a> {
    ir: &'a Ir,
    shapes: Option<&'a Shapes>,
    lanes: usize,
    register_bits: usize,
}

impl<'a> Estimate<'a> {
    pub(super) fn scalar(ir: &'a Ir) -> Self {
        Self { ir, shapes: None, lanes: 1, register_bits: NARROWEST_BITS }
    }

    pub(super) fn vector(ir: &'a Ir, shapes: &'a Shapes, lanes: usize, register_bits: usize) -> Self {
        Self { ir, shapes: Some(shapes), lanes, register_bits }
    }

    /// The time of the ops in one trip.
    pub(super) fn work(&self, op: ForOp) -> f64 {
        self.block(op.body(self.ir), op.counter(self.ir))
    }

    /// The time of one trip.
    pub(super) fn trip(&self, op: ForOp) -> f64 {
        trip_time(self.ir, op, self.work(op))
    }

    /// The time that the loop's reductions take at its end.
    pub(super) fn finish(&self, op: ForOp) -> f64 {
        op.carried(self.ir).map(|value| self.registers(value) + FINAL_REDUCTION).sum()
    }

    /// Whether the innermost loops can do without spills. The code generator starts a trip with all its loads.
    pub(super) fn fits_registers(&self, op: ForOp) -> bool {
        let (ir, body) = (self.ir, op.body(self.ir));
        let inner_loops = loops_in(ir, body);
        if !inner_loops.is_empty() {
            return inner_loops.into_iter().all(|inner| self.fits_registers(inner));
        }
        let accesses = || body.ops(ir).filter(|&op| Body::operands_of(ir, op).is_some());
        // For wide registers, it loads each value where that is needed.
        let loads = accesses().filter(|_| self.register_bits == NARROWEST_BITS);
        let held = loads.flat_map(|access| access.results(ir)).chain(op.carried(ir));
        let held = held.filter(|&value| self.shape(value) == Shape::Vector);
        let held: f64 = held.map(|value| self.registers(value)).sum();
        // Each factor from outside is in all lanes of one register throughout.
        let is_fixed = |value: &Value| value.block(ir) != Some(body) && value.constant(ir).is_none();
        let arithmetic = body.ops(ir).filter(|&inner| Body::operands_of(ir, inner).is_none());
        let on_vectors = arithmetic.filter(|inner| inner.results(ir).any(|result| self.shape(result) == Shape::Vector));
        let fixed: HashSet<_> = on_vectors.flat_map(|inner| inner.operands(ir)).filter(is_fixed).collect();
        held <= FREE_REGISTERS
            && held + fixed.len().min(MOST_FIXED) as f64 <= ALL_REGISTERS
            && (self.lanes <= MOST_SCATTERED_LANES || accesses().all(|access| self.stride(access) != Stride::Other))
    }

    fn shape(&self, value: Value) -> Shape {
        self.shapes.map_or(Shape::Uniform, |shapes| shapes.shape(value))
    }

    fn stride(&self, access: Op) -> Stride {
        let known = self.shapes.zip(Body::operands_of(self.ir, access));
        known.map_or(Stride::Zero, |(shapes, (memref, indices, _))| shapes.stride(self.ir, memref, indices))
    }

    fn bits(&self, value: Value) -> usize {
        lane_bits(self.ir, value.ty(self.ir)).unwrap_or(NARROWEST_BITS)
    }

    fn registers(&self, value: Value) -> f64 {
        (self.lanes * self.bits(value)).div_ceil(self.register_bits) as f64
    }

    /// `counter` is that of the nearest loop.
    fn block(&self, block: Block, counter: Value) -> f64 {
        statements(self.ir, block).into_iter().map(|op| self.op(op, counter)).sum()
    }

    fn op(&self, op: Op, counter: Value) -> f64 {
        let ir = self.ir;
        if let Some(inner) = op.cast::<ForOp>(ir) {
            return expected_trips(ir, inner) * self.trip(inner);
        }
        if let Some(choice) = op.cast::<IfOp>(ir) {
            let blocks = blocks_of(ir, choice);
            let work: f64 = blocks.iter().map(|&block| self.block(block, counter)).sum();
            // Lanes run both blocks always. A scalar loop may hardly ever take a costly one.
            let may_skip = self.shapes.is_none()
                && choice.condition(ir).block(ir) == op.block(ir)
                && blocks.iter().all(|&block| loops_in(ir, block).is_empty());
            let work = if may_skip { work.min(BRANCH) } else { work };
            return 1.0 + work + op.results(ir).map(|result| self.registers(result)).sum::<f64>();
        }
        if let Some((_, indices, stored)) = Body::operands_of(ir, op) {
            return self.access(op, indices, stored, counter);
        }
        let Some(result) = op.results(ir).get(0) else { return 0.0 };
        if self.shape(result) != Shape::Vector {
            // Such sums mostly become part of an address.
            let is_free = Index::accepts(result.ty(ir), ir) && is_any!(op, ir, arith::AddIOp, arith::SubIOp);
            return if is_free { 0.0 } else { self.scalar_time(op) };
        }
        let stepping = op.operands(ir).filter(|&operand| matches!(self.shape(operand), Shape::Stepping(_)));
        let spreading: f64 = stepping.map(|operand| 1.0 + self.registers(operand)).sum();
        if is_function_kernel(ir, op) {
            return spreading + KERNEL_CALL + self.lanes as f64 * KERNEL_LANE;
        }
        let registers = op.operands(ir).chain([result]).map(|value| self.registers(value)).fold(1.0, f64::max);
        let lane_by_lane = || self.lanes as f64 * (self.scalar_time(op) + 1.0 + op.operands(ir).len() as f64);
        spreading + self.register_time(op).map_or_else(lane_by_lane, |time| time * registers)
    }

    fn access(&self, op: Op, indices: Values<'_>, stored: Option<Value>, counter: Value) -> f64 {
        let (ir, lanes) = (self.ir, self.lanes as f64);
        let element = stored.unwrap_or_else(|| op.result_at(ir, 0));
        let jumps = indices.clone().rev().skip(1).any(|index| Linear::of(ir, index).factor(counter) != 0);
        let jump = if jumps { JUMP } else { 0.0 };
        let computed = indices.filter(|&index| self.shape(index) == Shape::Vector).count() as f64;
        let is_masked = op
            .parent_op(ir)
            .and_then(|around| around.cast::<IfOp>(ir))
            .is_some_and(|choice| self.shape(choice.condition(ir)) != Shape::Uniform);
        // Only wide registers have instructions for masks, and only for lanes of a word or more.
        let has_masks = self.register_bits > NARROWEST_BITS && self.bits(element) >= 32;
        match self.stride(op) {
            _ if is_masked && has_masks => self.registers(element) * if stored.is_some() { MASKED_STORE } else { 2.0 },
            _ if is_masked => lanes * 4.0,
            Stride::Zero => 1.0 + jump,
            Stride::One => self.registers(element) + jump,
            Stride::Other => lanes * (if stored.is_some() { SCATTERED_STORE } else { 2.0 } + computed + jump),
        }
    }

    fn scalar_time(&self, op: Op) -> f64 {
        use arith::*;
        let ir = self.ir;
        if is_any!(op, ir, ExtFOp, TruncFOp) && has_halves(ir, op) {
            2.0 * HALF_CONVERSION
        } else if is_any!(op, ir, DivFOp, math::SqrtOp, math::RsqrtOp) {
            DIVISION
        } else if is_any!(op, ir, DivSIOp, DivUIOp, RemSIOp, RemUIOp, CeilDivSIOp, CeilDivUIOp, FloorDivSIOp) {
            if constant(ir, op.operand(ir, 1)).is_some() { DIVISION / 2.0 } else { 2.0 * DIVISION }
        } else if is_any!(op, ir, MinimumFOp, MaximumFOp, MinNumFOp, MaxNumFOp, math::RoundOp) {
            4.0
        } else if calls_library(ir, op) {
            LIBRARY_CALL
        } else {
            1.0
        }
    }

    /// The time for each register, or `None` if the code generator would do the lanes one by one.
    fn register_time(&self, op: Op) -> Option<f64> {
        use arith::*;
        let ir = self.ir;
        let (from, to) = (self.bits(op.operands(ir).get(0)?), self.bits(op.result_at(ir, 0)));
        let is_wide = self.register_bits > NARROWEST_BITS;
        if has_halves(ir, op) && !is_any!(op, ir, SelectOp, BitcastOp) {
            return (is_wide && is_any!(op, ir, ExtFOp, TruncFOp) && from.max(to) == 32).then_some(HALF_CONVERSION);
        }
        let is_simple = is_any!(op, ir, AddFOp, SubFOp, MulFOp, NegFOp, CmpFOp, SelectOp, BitcastOp, ExtFOp, TruncFOp)
            || is_any!(op, ir, AndIOp, OrIOp, XOrIOp, ExtSIOp, ExtUIOp, TruncIOp, IndexCastOp, IndexCastUIOp)
            || is_simple_function(ir, op);
        if is_simple {
            Some(1.0)
        } else if from == 1 {
            None
        } else if is_any!(op, ir, AddIOp, SubIOp, CmpIOp) {
            Some(1.0)
        } else if is_any!(op, ir, MulIOp, MinSIOp, MinUIOp, MaxSIOp, MaxUIOp) {
            Some(if to == 64 { 4.0 } else { 1.0 })
        } else if is_any!(op, ir, DivFOp, math::SqrtOp, math::RsqrtOp) {
            Some(DIVISION)
        } else if is_any!(op, ir, MinimumFOp, MaximumFOp, MinNumFOp, MaxNumFOp, math::RoundOp) {
            // Against a constant, there are fewer cases of NaN and of zeros to get right.
            Some(if op.operands(ir).any(|operand| operand.constant(ir).is_some()) { 2.0 } else { 6.0 })
        } else if is_any!(op, ir, ShLIOp, ShRSIOp, ShRUIOp) {
            (self.shape(op.operand(ir, 1)) == Shape::Uniform || is_wide && to >= 32).then_some(1.0)
        } else if is_any!(op, ir, DivSIOp, DivUIOp, RemSIOp, RemUIOp) {
            (to <= 32 && constant(ir, op.operand(ir, 1)).is_some_and(|divisor| divisor > 1)).then_some(DIVISION)
        } else if is_any!(op, ir, SIToFPOp, UIToFPOp) {
            (from <= to && from < 64).then_some(2.0).or(is_wide.then_some(DIVISION))
        } else {
            (is_any!(op, ir, FPToSIOp, FPToUIOp) && from == 32 && (8..=32).contains(&to)).then_some(2.0)
        }
    }
}

/// Whether it is a function of `math` that takes about one instruction.
fn is_simple_function(ir: &Ir, op: Op) -> bool {
    use math::*;
    is_any!(op, ir, AbsFOp, AbsIOp, CopySignOp, FmaOp, FloorOp, CeilOp, TruncOp, RoundEvenOp)
}

/// Whether it takes or gives floats of 16 bits, which are converted for all arithmetic.
fn has_halves(ir: &Ir, op: Op) -> bool {
    let mut types = op.operands(ir).types().chain(op.results(ir).types());
    types.any(|ty| ty.float_format(ir).is_some_and(|format| format.width() == 16))
}
