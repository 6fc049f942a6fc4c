//! The instructions that work lane by lane, and those that only move bits.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Opcode, types};
use smallvec::SmallVec;
use stratir::num::{Cast, FloatOp, IntComparison, IntOp, ScalarOp};
use stratir::prelude::*;

use super::{Held, Lanes, Num, Parts, Translator, parts_of, unsupported};
use crate::Lowered;
use crate::spread::{Class, Field};

impl Translator<'_, '_> {
    /// Zeros also stand for what is undefined or poison.
    pub(super) fn zeros(&mut self, op: Op) -> Lowered<()> {
        match self.spread(op.result_at(self.ir, 0))?.parts[..] {
            [ty] => self.hold(op, Held::Bits(ty, 0)),
            ref types => {
                let zeros: Parts = types.iter().map(|&ty| self.bits(ty, 0)).collect();
                self.set_result(op, zeros)
            }
        }
    }

    pub(super) fn address_of(&mut self, op: Op, name: stratir::builtin::StringAttr) -> Lowered<()> {
        let symbol = self.image.symbol(name)?;
        self.spread(op.result_at(self.ir, 0))?;
        if !self.image.symbols[symbol].is_thread_local {
            return self.hold(op, Held::SymbolAddress(symbol));
        }
        let control = self.symbol_address(symbol);
        let address = self.call_helper("__emutls_get_address", &[control], types::I64);
        self.set_result(op, [address])
    }

    /// The result is the first operand.
    pub(super) fn forward(&mut self, op: Op) -> Lowered<()> {
        let parts = self.parts(op.operand(self.ir, 0))?;
        self.set_result(op, parts)
    }

    /// Describes a value that is computed with, and not only moved.
    pub(super) fn computable(&mut self, value: Value) -> Lowered<Field> {
        let field = self.field(value)?;
        if field.class == Class::Foreign {
            let ty = value.ty(self.ir).element_or_self(self.ir);
            return Err(format!("arithmetic on {} is not supported", ty.display(self.ir)));
        }
        Ok(field)
    }

    /// Calls `each` with one lane of every operand, in order. A scalar beside vectors is in all lanes.
    pub(super) fn for_each_lane(
        &mut self,
        op: Op,
        mut each: impl FnMut(&mut Self, &[Num]) -> Lowered<()>,
    ) -> Lowered<()> {
        let mut operands = SmallVec::<[Lanes; 3]>::new();
        for operand in op.operands(self.ir) {
            let field = self.computable(operand)?;
            operands.push(super::lanes_of(&self.parts(operand)?, field));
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
        let (result, mut parts) = (self.computable(op.result_at(self.ir, 0))?, Parts::new());
        self.for_each_lane(op, |this, operands| compute(this, operands, result).map(|lane| parts.extend(lane.limbs)))?;
        self.set_result(op, parts)
    }

    /// One lane of a scalar operation.
    pub(super) fn arithmetic(&mut self, op: Op, operation: ScalarOp, operands: &[Num], result: Field) -> Lowered<Num> {
        let is_float = self.type_of(operands[0].low()).is_float();
        let computed = match (operation, operands) {
            (ScalarOp::Int(operation), [a, b]) if !is_float => self.integer_arithmetic(operation, a, b),
            (ScalarOp::Float(operation), [a, b]) if is_float => self.float_arithmetic(operation, a, b),
            (ScalarOp::Negate, [a]) => Some(Num::new(a.width, self.cursor.ins().fneg(a.low()))),
            (ScalarOp::CompareInts(comparison), [a, b]) => Some(Num::new(1, self.compare(condition(comparison), a, b))),
            (ScalarOp::CompareFloats(comparison), [a, b]) => Some(Num::new(1, self.compare_floats(comparison, a, b))),
            (ScalarOp::Cast(cast), [a]) => self.convert(a, result, cast == Cast::Signed),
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
            IntOp::SMax => self.first_if(IntCC::SignedGreaterThan, a, b),
            IntOp::UMax => self.first_if(IntCC::UnsignedGreaterThan, a, b),
            IntOp::SMin => self.first_if(IntCC::SignedLessThan, a, b),
            IntOp::UMin => self.first_if(IntCC::UnsignedLessThan, a, b),
            _ => return None,
        })
    }

    fn first_if(&mut self, condition: IntCC, a: &Num, b: &Num) -> Num {
        let is_first = self.compare(condition, a, b);
        self.select(is_first, a, b)
    }

    fn float_arithmetic(&mut self, operation: FloatOp, a: &Num, b: &Num) -> Option<Num> {
        let (x, y, ty) = (a.low(), b.low(), self.type_of(a.low()));
        let result = match operation {
            FloatOp::Add => self.cursor.ins().fadd(x, y),
            FloatOp::Sub => self.cursor.ins().fsub(x, y),
            FloatOp::Mul => self.cursor.ins().fmul(x, y),
            FloatOp::Div => self.cursor.ins().fdiv(x, y),
            FloatOp::Rem => self.libm("fmod", &[x, y], ty),
            // Cranelift's minimum and maximum keep a NaN, and the C library's pass over it.
            FloatOp::Minimum => self.cursor.ins().fmin(x, y),
            FloatOp::Maximum => self.cursor.ins().fmax(x, y),
            FloatOp::MinNum => self.libm("fmin", &[x, y], ty),
            FloatOp::MaxNum => self.libm("fmax", &[x, y], ty),
            _ => return None,
        };
        Some(Num::new(a.width, result))
    }

    fn convert(&mut self, a: &Num, to: Field, is_signed: bool) -> Option<Num> {
        let (width, ty) = (to.width, to.part_type());
        Some(match (self.type_of(a.low()).is_float(), ty.is_float()) {
            (false, false) => self.resize(a, width, is_signed),
            (false, true) => Num::new(width, self.int_to_float(a, ty, is_signed)),
            (true, false) => self.float_to_int(a, width, is_signed),
            (true, true) if a.width < width => Num::new(width, self.cursor.ins().fpromote(ty, a.low())),
            (true, true) if a.width > width => Num::new(width, self.cursor.ins().fdemote(ty, a.low())),
            (true, true) => return None,
        })
    }

    pub(super) fn select_op(&mut self, op: Op) -> Lowered<()> {
        let [conditions, a, b] = [0, 1, 2].map(|index| self.parts(op.operand(self.ir, index)));
        let (conditions, a, b) = (conditions?, a?, b?);
        // A scalar condition chooses all parts, and each lane of a vector an equal share of them.
        let parts: Parts = (0..a.len())
            .map(|index| self.cursor.ins().select(conditions[index * conditions.len() / a.len()], a[index], b[index]))
            .collect();
        self.set_result(op, parts)
    }

    pub(super) fn bitcast(&mut self, op: Op) -> Lowered<()> {
        let (lanes, to) = (self.lanes(op.operand(self.ir, 0))?, self.field(op.result_at(self.ir, 0))?);
        if lanes.len() as u32 * lanes[0].width != to.lanes * to.width {
            return Err("its operand and its result differ in size".into());
        }
        let lanes = if lanes[0].width == to.width {
            lanes.iter().map(|lane| self.float_bits(lane)).collect()
        } else {
            let whole = self.join(&lanes);
            self.split(&whole, to.width)
        };
        let parts = parts_of(lanes.into_iter().map(|lane| self.bits_as(lane, to)));
        self.set_result(op, parts)
    }
}

fn condition(comparison: IntComparison) -> IntCC {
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
