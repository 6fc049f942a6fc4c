//! The instructions that work lane by lane, and those that only move bits.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use smallvec::SmallVec;
use stratir::num::{Cast, IntComparison, IntOp, ScalarOp};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::SDivOp;

use super::{Held, Lanes, Num, Parts, Translator, unsupported};
use crate::Lowered;
use crate::spread::{Field, chunk_of, container};

impl Translator<'_, '_> {
    /// Zeros also stand for what is undefined or poison.
    pub(super) fn zeros(&mut self, op: Op) -> Lowered<()> {
        match self.spread(op.result_at(self.ir, 0))?.parts[..] {
            [ty] if !ty.is_vector() => self.hold(op, Held::Bits(ty, 0)),
            ref types => {
                let runs = types.chunk_by(|one, other| one == other);
                let zeros: Parts = runs.flat_map(|run| std::iter::repeat_n(self.bits(run[0], 0), run.len())).collect();
                self.set_result(op, zeros)
            }
        }
    }

    pub(super) fn address_of(&mut self, op: Op, name: stratir::builtin::StringAttr) -> Lowered<()> {
        let symbol = self.image.symbol(name)?;
        self.spread(op.result_at(self.ir, 0))?;
        self.hold(op, Held::SymbolAddress(symbol))
    }

    /// The result is the first operand.
    pub(super) fn forward(&mut self, op: Op) -> Lowered<()> {
        let parts = self.parts(op.operand(self.ir, 0))?;
        self.set_result(op, parts)
    }

    /// Calls `each` with one lane of every operand, in order. A scalar beside vectors is in all lanes.
    pub(super) fn for_each_lane(
        &mut self,
        op: Op,
        mut each: impl FnMut(&mut Self, &[Num]) -> Lowered<()>,
    ) -> Lowered<()> {
        let mut operands = SmallVec::<[Lanes; 3]>::new();
        for operand in op.operands(self.ir) {
            operands.push(self.lanes(operand)?);
        }
        (0..operands.iter().map(Lanes::len).max().unwrap_or(0)).try_for_each(|lane| {
            let lanes: SmallVec<[Num; 3]> = operands.iter().map(|all| all[lane % all.len()].clone()).collect();
            each(self, &lanes)
        })
    }

    /// Defines the result from one lane of the operands at a time.
    pub(super) fn lanewise(
        &mut self,
        op: Op,
        mut compute: impl FnMut(&mut Self, &[Num], Field) -> Lowered<Num>,
    ) -> Lowered<()> {
        if op.results(self.ir).len() != 1 || op.operands(self.ir).is_empty() {
            return Err(unsupported(self.ir, op));
        }
        let (result, mut lanes) = (self.result_field(op)?.lane(), Lanes::new());
        self.for_each_lane(op, |this, operands| compute(this, operands, result).map(|lane| lanes.push(lane)))?;
        self.set_lanes(op, &lanes)
    }

    /// One lane of a scalar operation, from operands of one type to a result of another.
    pub(super) fn arithmetic(
        &mut self,
        op: Op,
        operation: ScalarOp,
        operands: &[Num],
        from: Field,
        to: Field,
    ) -> Lowered<Num> {
        let computed = match (operation, operands, from.format()) {
            (ScalarOp::Int(operation), [a, b], None) => self.integer_arithmetic(operation, a, b),
            (ScalarOp::Float(operation), [a, b], Some(format)) => Some(self.float_arithmetic(operation, a, b, format)?),
            (ScalarOp::Negate, [a], Some(_)) => Some(self.negate(a)),
            (ScalarOp::CompareInts(comparison), [a, b], None) => {
                Some(Num::new(1, self.compare(condition(comparison), a, b)))
            }
            (ScalarOp::CompareFloats(comparison), [a, b], Some(format)) => {
                Some(Num::new(1, self.compare_floats(comparison, a, b, format)))
            }
            (ScalarOp::Cast(cast), [a], _) => Some(self.convert(a, from, to, cast == Cast::Signed)?),
            _ => None,
        };
        computed.ok_or_else(|| unsupported(self.ir, op))
    }

    pub(super) fn integer_arithmetic(&mut self, operation: IntOp, a: &Num, b: &Num) -> Option<Num> {
        Some(match operation {
            IntOp::Add => self.add(a, b),
            IntOp::Sub => self.sub(a, b),
            IntOp::Mul => self.mul(a, b),
            IntOp::And => self.bitwise(Opcode::Band, a, b),
            IntOp::Or => self.bitwise(Opcode::Bor, a, b),
            IntOp::Xor => self.bitwise(Opcode::Bxor, a, b),
            IntOp::Shl => self.shift(Opcode::Ishl, a, b.low()),
            IntOp::LShr => self.shift(Opcode::Ushr, a, b.low()),
            IntOp::AShr => self.shift(Opcode::Sshr, a, b.low()),
            IntOp::UDiv => self.divide(Opcode::Udiv, a, b),
            IntOp::SDiv => self.divide(Opcode::Sdiv, a, b),
            IntOp::URem => self.divide(Opcode::Urem, a, b),
            IntOp::SRem => self.divide(Opcode::Srem, a, b),
            _ => {
                let is_first = self.compare(extreme(operation)?.1, a, b);
                self.select(is_first, a, b)
            }
        })
    }

    /// A division with no remainder, as in a difference of pointers, is a shift and a multiplication by the inverse of
    /// the divisor's odd part. Gives whether it has translated the op.
    pub(super) fn divide_exactly(&mut self, op: Op) -> Lowered<bool> {
        let ir = self.ir;
        let Some(division) = op.cast::<SDivOp>(ir).filter(|division| division.is_exact(ir)) else { return Ok(false) };
        let divisor = self.known(division.rhs(ir)).filter(|&divisor| divisor.cast_signed() > 0);
        let Some(divisor) = divisor.filter(|_| division.rhs(ir).ty(ir).int_width(ir) == Some(64)) else {
            return Ok(false);
        };
        let (dividend, odd) = (self.word(division.lhs(ir))?, divisor >> divisor.trailing_zeros());
        // An odd number is its own inverse in the lowest three bits, and each of Newton's steps doubles those.
        let inverse = (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))));
        let shifted = self.with_immediate(Opcode::Sshr, dividend, divisor.trailing_zeros());
        let quotient = self.scale(shifted, inverse);
        self.set_result(op, [quotient]).map(|()| true)
    }

    pub(super) fn select_op(&mut self, op: Op) -> Lowered<()> {
        let [condition, a, b] = [0, 1, 2].map(|index| op.operand(self.ir, index));
        let (conditions, spread) = (self.field(condition)?, self.spread(a)?);
        let conditions = match spread.fields[..] {
            [field] if conditions.is_mask() && field.chunk_lane_width().is_some() => {
                self.mask(condition, field.part_type().lane_bits())?
            }
            _ => self.conditions(condition)?,
        };
        let (a, b) = (self.parts(a)?, self.parts(b)?);
        // A scalar condition chooses all parts, and each lane or chunk of a vector an equal share of them.
        let parts: Parts = (0..a.len())
            .map(|index| self.choose(conditions[index * conditions.len() / a.len()], a[index], b[index]))
            .collect();
        self.set_result(op, parts)
    }

    /// A scalar or a vector as one integer.
    pub(super) fn bits_of(&mut self, value: Value) -> Lowered<Num> {
        let field = self.field(value)?;
        let width = field.width * field.lanes;
        if field.is_mask() {
            return self.mask_bits(value);
        } else if !field.is_plain_simd() {
            let lanes = self.lanes(value)?;
            return Ok(self.join(&lanes));
        }
        let view = chunk_of(container(width));
        let chunks: Parts = self.parts(value)?.into_iter().map(|chunk| self.reinterpret(chunk, view)).collect();
        let limbs = (0..width.div_ceil(64) as usize).map(|at| self.lane_of(chunks[at / 2], at % 2)).collect();
        Ok(self.masked(width, limbs))
    }

    pub(super) fn bitcast(&mut self, op: Op) -> Lowered<()> {
        let operand = op.operand(self.ir, 0);
        let (from, to) = (self.field(operand)?, self.result_field(op)?);
        if from.lanes * from.width != to.lanes * to.width {
            return Err("its operand and its result differ in size".into());
        } else if to.is_plain_simd() {
            let chunks = match from.is_plain_simd() {
                true => self.parts(operand)?,
                false => self.bits_of(operand).map(|bits| self.chunks_of(&bits.limbs))?,
            };
            let chunks: Parts = chunks.into_iter().map(|chunk| self.reinterpret(chunk, to.part_type())).collect();
            return self.set_result(op, chunks);
        }
        let lanes = match from.width == to.width {
            true => self.lanes(operand)?.iter().map(|lane| self.float_bits(lane)).collect(),
            false => self.bits_of(operand).map(|bits| self.split(&bits, to.width))?,
        };
        let lanes: Lanes = lanes.into_iter().map(|lane| self.bits_as(lane, to)).collect();
        self.set_lanes(op, &lanes)
    }
}

/// The instruction for a minimum or a maximum, and the comparison by which it gives its first operand.
pub(super) fn extreme(operation: IntOp) -> Option<(Opcode, IntCC)> {
    Some(match operation {
        IntOp::SMax => (Opcode::Smax, IntCC::SignedGreaterThan),
        IntOp::UMax => (Opcode::Umax, IntCC::UnsignedGreaterThan),
        IntOp::SMin => (Opcode::Smin, IntCC::SignedLessThan),
        IntOp::UMin => (Opcode::Umin, IntCC::UnsignedLessThan),
        _ => return None,
    })
}

pub(super) fn condition(comparison: IntComparison) -> IntCC {
    match comparison {
        IntComparison::Eq => IntCC::Equal,
        IntComparison::Ne => IntCC::NotEqual,
        IntComparison::Slt => IntCC::SignedLessThan,
        IntComparison::Sle => IntCC::SignedLessThanOrEqual,
        IntComparison::Sgt => IntCC::SignedGreaterThan,
        IntComparison::Sge => IntCC::SignedGreaterThanOrEqual,
        IntComparison::Ult => IntCC::UnsignedLessThan,
        IntComparison::Ule => IntCC::UnsignedLessThanOrEqual,
        IntComparison::Ugt => IntCC::UnsignedGreaterThan,
        _ => IntCC::UnsignedGreaterThanOrEqual,
    }
}
