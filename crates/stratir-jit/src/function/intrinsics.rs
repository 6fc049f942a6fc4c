//! The `llvm.intr` ops.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, Opcode, types};
use stratir::num::{FloatFormat, Int, IntOp};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::IsFpClassOp;

use super::memory::Access;
use super::{Lanes, Num, Translator};
use crate::Lowered;
use crate::spread::Field;

/// An intrinsic on integers that works lane by lane.
#[derive(Clone, Copy)]
pub(super) enum IntIntrinsic {
    /// -1, 0 or 1.
    Order {
        is_signed: bool,
    },
    Magnitude,
    CountZeros {
        is_leading: bool,
    },
    CountOnes,
    ReverseBytes,
    ReverseBits,
    FunnelShift {
        is_left: bool,
    },
    Saturating(Checked),
    SaturatingShift {
        is_signed: bool,
    },
    MaskPointer,
}

/// An addition, subtraction or multiplication whose overflow matters.
#[derive(Clone, Copy)]
pub(super) struct Checked {
    operation: IntOp,
    is_signed: bool,
}

impl Checked {
    pub(super) fn signed(operation: IntOp) -> Self {
        Self { operation, is_signed: true }
    }

    pub(super) fn unsigned(operation: IntOp) -> Self {
        Self { operation, is_signed: false }
    }

    /// The instruction for chunks that saturates a sum or a difference.
    pub(super) fn saturating_opcode(self) -> Opcode {
        match (self.operation, self.is_signed) {
            (IntOp::Add, true) => Opcode::SaddSat,
            (IntOp::Add, false) => Opcode::UaddSat,
            (_, true) => Opcode::SsubSat,
            (_, false) => Opcode::UsubSat,
        }
    }

    /// The instruction for scalars that gives the wrapped result, and whether it overflowed.
    fn overflow_opcode(self) -> Opcode {
        match (self.operation, self.is_signed) {
            (IntOp::Add, true) => Opcode::SaddOverflow,
            (IntOp::Add, false) => Opcode::UaddOverflow,
            (IntOp::Sub, true) => Opcode::SsubOverflow,
            (IntOp::Sub, false) => Opcode::UsubOverflow,
            (_, true) => Opcode::SmulOverflow,
            (_, false) => Opcode::UmulOverflow,
        }
    }
}

fn less(is_signed: bool) -> IntCC {
    if is_signed { IntCC::SignedLessThan } else { IntCC::UnsignedLessThan }
}

impl Translator<'_, '_> {
    /// The format of the first operand.
    pub(super) fn operand_format(&mut self, op: Op) -> Lowered<FloatFormat> {
        self.field(op.operand(self.ir, 0))?.format().ok_or_else(|| "it needs a float".into())
    }

    pub(super) fn class_test(&mut self, op: IsFpClassOp) -> Lowered<()> {
        let (mask, format) = (op.bit(self.ir), self.operand_format(op.into())?);
        self.lanewise(op.into(), |this, operands, _| Ok(Num::new(1, this.is_in_classes(&operands[0], format, mask))))
    }

    pub(super) fn step_vector(&mut self, op: Op) -> Lowered<()> {
        let field = self.result_field(op)?;
        let lanes: Lanes = (0..field.lanes).map(|lane| self.small(field.width, lane.into())).collect();
        self.set_lanes(op, &lanes)
    }

    /// An intrinsic that gives a struct of two scalars, or of two vectors.
    fn pair(&mut self, op: Op, compute: impl Fn(&mut Self, &[Num]) -> Lowered<(Num, Num)>) -> Lowered<()> {
        let mut both = (Lanes::new(), Lanes::new());
        self.for_each_lane(op, |this, operands| compute(this, operands).map(|lanes| both.extend([lanes])))?;
        both.0.append(&mut both.1);
        self.set_lanes(op, &both.0)
    }

    pub(super) fn float_pair(
        &mut self,
        op: Op,
        compute: impl Fn(&mut Self, &Num, FloatFormat) -> Lowered<(Num, Num)>,
    ) -> Lowered<()> {
        let format = self.operand_format(op)?;
        self.pair(op, |this, operands| compute(this, &operands[0], format))
    }

    pub(super) fn sine_and_cosine(&mut self, op: Op) -> Lowered<()> {
        self.float_pair(op, |this, angle, format| {
            let [sine, cosine] = ["sin", "cos"]
                .map(|name| this.libm(name, format, std::slice::from_ref(angle), None, Field::float(format)));
            Ok((sine?, cosine?))
        })
    }

    pub(super) fn fraction_and_exponent(&mut self, op: Op) -> Lowered<()> {
        self.float_pair(op, |this, a, format| {
            let exponent = Num::new(64, this.room(4, 4)?);
            let fraction =
                this.libm("frexp", format, std::slice::from_ref(a), Some(&exponent), Field::float(format))?;
            Ok((fraction, this.load_integer(32, Access::new(exponent.low()))))
        })
    }

    pub(super) fn with_overflow_op(&mut self, op: Op, checked: Checked) -> Lowered<()> {
        self.pair(op, |this, operands| {
            let (a, b) = (&operands[0], &operands[1]);
            if !matches!(a.width, 32 | 64) {
                let (result, overflowed, _) = this.with_overflow(checked, a, b);
                return Ok((result, Num::new(1, overflowed)));
            }
            let ty = this.type_of(a.low());
            let (instruction, dfg) = this.cursor.ins().Binary(checked.overflow_opcode(), ty, a.low(), b.low());
            Ok((Num::new(a.width, dfg.inst_results(instruction)[0]), Num::new(1, dfg.inst_results(instruction)[1])))
        })
    }

    /// One lane of an intrinsic, or `None` if it has the wrong operands.
    pub(super) fn integer_intrinsic(&mut self, intrinsic: IntIntrinsic, operands: &[Num], width: u32) -> Option<Num> {
        use IntIntrinsic::*;
        Some(match (intrinsic, operands) {
            (Order { is_signed }, [a, b]) => {
                let [above, below] = [(b, a), (a, b)].map(|(a, b)| {
                    let holds = self.compare(less(is_signed), a, b);
                    self.resize(&Num::new(1, holds), width, false)
                });
                self.sub(&above, &below)
            }
            (Magnitude, [a]) => {
                let is_negative = self.is_negative(a);
                self.negate_if(is_negative, a)
            }
            (CountZeros { is_leading }, [a]) => {
                let count = self.count_zeros(a, is_leading);
                self.resize(&Num::new(64, count), width, false)
            }
            (CountOnes, [a]) => {
                let (limbs, zero) =
                    (self.resize(a, a.width.next_multiple_of(64), false).limbs, self.bits(types::I64, 0));
                let count = limbs.into_iter().fold(zero, |sum, limb| {
                    let ones = self.cursor.ins().popcnt(limb);
                    self.cursor.ins().iadd(sum, ones)
                });
                self.resize(&Num::new(64, count), width, false)
            }
            (ReverseBytes, [a]) if matches!(a.width, 16 | 32) => Num::new(a.width, self.cursor.ins().bswap(a.low())),
            (ReverseBytes | ReverseBits, [a]) => {
                // Whole limbs are reversed, which leaves the result at their top.
                let whole = a.width.next_multiple_of(64);
                let limbs = self.resize(a, whole, false).limbs.into_iter().rev().map(|limb| {
                    if matches!(intrinsic, ReverseBytes) {
                        self.cursor.ins().bswap(limb)
                    } else {
                        self.cursor.ins().bitrev(limb)
                    }
                });
                let reversed = Num { width: whole, limbs: limbs.collect() };
                let lowered = self.shift_by(Opcode::Ushr, &reversed, whole - a.width);
                self.resize(&lowered, width, false)
            }
            (FunnelShift { is_left }, [a, b, amount]) => self.funnel_shift(is_left, a, b, amount),
            (Saturating(checked), [a, b]) => self.saturating(checked, a, b),
            (SaturatingShift { is_signed }, [a, b]) => {
                // Bits were lost if shifting back gives another number.
                let shifted = self.shift(Opcode::Ishl, a, b.low());
                let back = self.shift(if is_signed { Opcode::Sshr } else { Opcode::Ushr }, &shifted, b.low());
                let (overflowed, is_negative) =
                    (self.compare(IntCC::NotEqual, a, &back), self.compare_with(less(is_signed), a, 0));
                self.saturate(&shifted, overflowed, is_negative, is_signed)
            }
            (MaskPointer, [a, b]) if b.width == 64 => self.bitwise(Opcode::Band, a, b),
            _ => return None,
        })
    }

    pub(super) fn saturating(&mut self, checked: Checked, a: &Num, b: &Num) -> Num {
        let (result, overflowed, exact) = self.with_overflow(checked, a, b);
        let is_negative = self.is_negative(&exact);
        self.saturate(&result, overflowed, is_negative, checked.is_signed)
    }

    /// The wrapped result, whether it differs from the exact one, and that one.
    fn with_overflow(&mut self, checked: Checked, a: &Num, b: &Num) -> (Num, cl::Value, Num) {
        let Checked { operation, is_signed } = checked;
        // A sum needs a bit for its carry, and one more for a sign even if the operands have none.
        let width = if operation == IntOp::Mul { 2 * a.width } else { a.width + 2 }.next_multiple_of(64);
        let (x, y) = (self.resize(a, width, is_signed), self.resize(b, width, is_signed));
        let exact = match operation {
            IntOp::Add => self.add(&x, &y),
            IntOp::Sub => self.sub(&x, &y),
            _ => self.mul(&x, &y),
        };
        let wrapped = self.resize(&exact, a.width, false);
        let back = self.resize(&wrapped, width, is_signed);
        (wrapped, self.compare(IntCC::NotEqual, &exact, &back), exact)
    }

    fn saturate(&mut self, result: &Num, overflowed: cl::Value, is_negative: cl::Value, is_signed: bool) -> Num {
        let least = self.constant(&if is_signed { Int::signed_min(result.width) } else { Int::zero(result.width) });
        let greatest = self.not(&least);
        let bound = self.select(is_negative, &least, &greatest);
        self.select(overflowed, &bound, result)
    }

    fn funnel_shift(&mut self, is_left: bool, high: &Num, low: &Num, amount: &Num) -> Num {
        let width = high.width;
        if high == low && matches!(width, 8 | 16 | 32 | 64) {
            return Num::new(
                width,
                self.binary(if is_left { Opcode::Rotl } else { Opcode::Rotr }, low.low(), amount.low()),
            );
        }
        let whole = self.small(width, width.into());
        let amount = match width.is_power_of_two() {
            true => self.with_immediate(Opcode::Band, amount.low(), width - 1),
            false => self.divide(Opcode::Urem, amount, &whole).low(),
        };
        let rest = self.cursor.ins().isub(whole.low(), amount);
        let (up, down) = if is_left { (amount, rest) } else { (rest, amount) };
        let (raised, lowered) = (self.shift(Opcode::Ishl, high, up), self.shift(Opcode::Ushr, low, down));
        let both = self.bitwise(Opcode::Bor, &raised, &lowered);
        // By zero, the other half would be shifted by the whole width, which does not clear it.
        self.select(amount, &both, if is_left { high } else { low })
    }
}
