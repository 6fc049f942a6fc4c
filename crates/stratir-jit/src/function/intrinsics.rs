//! The `llvm.intr` ops.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, Opcode, types};
use stratir::num::Int;
use stratir::prelude::*;
use stratir_dialects::llvm::{CallIntrinsicOp, IsFpClassOp};

use super::memory::Access;
use super::{Num, Parts, Translator, parts_of, unsupported};
use crate::Lowered;
use crate::shape::Field;

const VA_LIST_SIZE: u64 = 24;

impl Translator<'_, '_> {
    /// `name` is what follows `llvm.intr.`.
    pub(super) fn intrinsic(&mut self, op: Op, name: &str) -> Lowered<()> {
        let ir = self.ir;
        match name {
            "lifetime.start"
            | "lifetime.end"
            | "invariant.end"
            | "assume"
            | "prefetch"
            | "vaend"
            | "var.annotation"
            | "dbg.declare"
            | "dbg.value"
            | "dbg.label"
            | "experimental.noalias.scope.decl" => {}
            "expect"
            | "expect.with.probability"
            | "ssa.copy"
            | "annotation"
            | "ptr.annotation"
            | "invariant.start"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "threadlocal.address" => self.forward(op)?,
            "memcpy" | "memmove" | "memset" | "memcpy.inline" | "memset.inline" => {
                self.block_op(op, name.trim_end_matches(".inline"))?;
            }
            "vastart" => self.start_variadic_arguments(op)?,
            "vacopy" => {
                let (to, from) = (self.word(op.operand(ir, 0))?, self.word(op.operand(ir, 1))?);
                self.copy(Access::new(to), Access::new(from), VA_LIST_SIZE);
            }
            "stacksave" => {
                let mark = self.save_stack();
                self.set_result(op, [mark])?;
            }
            "stackrestore" => {
                let mark = self.word(op.operand(ir, 0))?;
                self.restore_stack(mark);
            }
            "trap" | "ubsantrap" => {
                let rest = self.new_block();
                self.trap();
                self.switch_to(rest);
            }
            "debugtrap" => _ = self.cursor.ins().debugtrap(),
            "is.constant" => {
                let no = self.bits(types::I8, 0);
                self.set_result(op, [no])?;
            }
            "is.fpclass" => {
                let mask = self.typed::<IsFpClassOp>(op)?.bit(ir);
                self.lanewise(op, |this, operands, _| Ok(Num::new(1, this.is_in_classes(&operands[0], mask))))?;
            }
            "stepvector" => {
                let field = self.field(op.result_at(ir, 0))?;
                let parts = parts_of((0..field.lanes).map(|lane| self.small(field.width, lane.into())));
                self.set_result(op, parts)?;
            }
            _ if name == "frexp" || name == "sincos" || name.ends_with(".with.overflow") => self.pair(op, name)?,
            _ => match name.strip_prefix("vector.reduce.") {
                Some(name) => self.reduce(op, name)?,
                None => self.lanewise(op, |this, operands, result| this.combine(op, name, operands, result))?,
            },
        }
        Ok(())
    }

    pub(super) fn named_intrinsic(&mut self, op: CallIntrinsicOp) -> Lowered<()> {
        let (name, operands) = (op.intrin(self.ir).as_str(self.ir), op.args(self.ir).to_vec());
        match operands[..] {
            [table, offset] if name.starts_with("llvm.load.relative.") && op.result(self.ir).is_some() => {
                let (table, offset) = (self.num(table)?, self.num(offset)?);
                let [table, offset] = [table, offset].map(|value| {
                    let bits = self.float_bits(&value);
                    self.resize(&bits, 64, true).low()
                });
                let entry = self.cursor.ins().iadd(table, offset);
                let distance = self.cursor.ins().sload32(super::memory::PLAIN, entry, 0);
                let address = self.cursor.ins().iadd(table, distance);
                self.set_result(op.into(), [address])
            }
            _ => Err(format!("the back end does not support `{name}`")),
        }
    }

    /// An intrinsic that gives a struct of two scalars, or of two vectors.
    fn pair(&mut self, op: Op, name: &str) -> Lowered<()> {
        let (mut firsts, mut seconds) = (Parts::new(), Parts::new());
        self.for_each_lane(op, |this, operands| {
            let ty = this.type_of(operands[0].low());
            match (name, operands) {
                ("sincos", [a]) => {
                    firsts.push(this.libm("sin", &[a.low()], ty));
                    seconds.push(this.libm("cos", &[a.low()], ty));
                }
                ("frexp", [a]) => {
                    let slot = this.slot(4)?;
                    let exponent = this.slot_address(slot);
                    firsts.push(this.libm(name, &[a.low(), exponent], ty));
                    seconds.push(this.load_part(types::I32, Access::new(exponent)));
                }
                (_, [a, b]) => {
                    let (result, overflowed, _) = this.with_overflow(name, a, b);
                    firsts.extend(result.limbs);
                    seconds.push(overflowed);
                }
                _ => return Err(unsupported(this.ir, op)),
            }
            Ok(())
        })?;
        self.set_result(op, firsts.into_iter().chain(seconds))
    }

    fn reduce(&mut self, op: Op, name: &str) -> Lowered<()> {
        let (mut lanes, field) = (Vec::new(), self.computable(op.result_at(self.ir, 0))?);
        for operand in op.operands(self.ir) {
            let own = self.field(operand)?;
            if (own.class, own.width) != (field.class, field.width) {
                return Err("its result has the wrong type".into());
            }
            lanes.extend(self.lanes(operand)?);
        }
        let name = match name {
            "fmax" => "maxnum",
            "fmin" => "minnum",
            "fmaximum" | "fminimum" => &name[1..],
            _ => name,
        };
        let first = lanes.remove(0);
        let result =
            lanes.into_iter().try_fold(first, |so_far, lane| self.combine(op, name, &[so_far, lane], field))?;
        self.set_result(op, result.limbs)
    }

    /// One lane of an intrinsic or an instruction.
    pub(super) fn combine(&mut self, op: Op, name: &str, operands: &[Num], result: Field) -> Lowered<Num> {
        let computed = match self.type_of(operands[0].low()).is_float() {
            true => self.float_intrinsic(name, operands, result.width)?,
            false => self.integer_intrinsic(name, operands, result.width),
        };
        match computed {
            Some(lane) => Ok(lane),
            None if matches!(name, "add" | "sub" | "mul" | "and" | "or" | "xor" | "fadd" | "fsub" | "fmul") => {
                self.arithmetic(op, name, operands, result)
            }
            None => Err(unsupported(self.ir, op)),
        }
    }

    fn integer_intrinsic(&mut self, name: &str, operands: &[Num], width: u32) -> Option<Num> {
        let is_signed = name.starts_with('s');
        let less = if is_signed { IntCC::SignedLessThan } else { IntCC::UnsignedLessThan };
        Some(match (name, operands) {
            ("smin" | "umin" | "smax" | "umax", [a, b]) => {
                let is_less = self.compare(less, a, b);
                if name.ends_with("min") { self.select(is_less, a, b) } else { self.select(is_less, b, a) }
            }
            ("scmp" | "ucmp", [a, b]) => {
                let [above, below] = [(b, a), (a, b)].map(|(a, b)| {
                    let holds = self.compare(less, a, b);
                    self.resize(&Num::new(1, holds), width, false)
                });
                self.sub(&above, &below)
            }
            ("abs", [a]) => {
                let is_negative = self.is_negative(a);
                self.negate_if(is_negative, a)
            }
            ("ctlz" | "cttz", [a]) => {
                let count = self.count_zeros(a, name == "ctlz");
                self.resize(&Num::new(64, count), width, false)
            }
            ("ctpop", [a]) => {
                let (limbs, zero) =
                    (self.resize(a, a.width.next_multiple_of(64), false).limbs, self.bits(types::I64, 0));
                let count = limbs.into_iter().fold(zero, |sum, limb| {
                    let ones = self.cursor.ins().popcnt(limb);
                    self.cursor.ins().iadd(sum, ones)
                });
                self.resize(&Num::new(64, count), width, false)
            }
            ("bswap" | "bitreverse", [a]) => {
                let whole = a.width.next_multiple_of(64);
                let limbs = self.resize(a, whole, false).limbs.into_iter().rev().map(|limb| {
                    if name == "bswap" { self.cursor.ins().bswap(limb) } else { self.cursor.ins().bitrev(limb) }
                });
                let reversed = Num { width: whole, limbs: limbs.collect() };
                let lowered = self.shift_by(Opcode::Ushr, &reversed, whole - a.width);
                self.resize(&lowered, width, false)
            }
            ("fshl" | "fshr", [a, b, amount]) => self.funnel_shift(name == "fshl", a, b, amount),
            ("sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat", [a, b]) => {
                let (result, overflowed, exact) = self.with_overflow(name, a, b);
                let is_negative = self.is_negative(&exact);
                self.saturate(&result, overflowed, is_negative, is_signed)
            }
            ("sshl.sat" | "ushl.sat", [a, b]) => {
                let shifted = self.shift(Opcode::Ishl, a, b.low());
                let back = self.shift(if is_signed { Opcode::Sshr } else { Opcode::Ushr }, &shifted, b.low());
                let (overflowed, is_negative) =
                    (self.compare(IntCC::NotEqual, a, &back), self.compare_with(less, a, 0));
                self.saturate(&shifted, overflowed, is_negative, is_signed)
            }
            ("ptrmask", [a, b]) if b.width == 64 => self.bitwise(Opcode::Band, a, b),
            _ => return None,
        })
    }

    /// For a name that starts as `sadd` or `umul` does: the wrapped result, whether it differs from the exact one,
    /// and that one.
    fn with_overflow(&mut self, name: &str, a: &Num, b: &Num) -> (Num, cl::Value, Num) {
        let (is_signed, operation) = (name.starts_with('s'), &name[1..4]);
        let width = if operation == "mul" { 2 * a.width } else { a.width + 2 }.next_multiple_of(64);
        let (x, y) = (self.resize(a, width, is_signed), self.resize(b, width, is_signed));
        let exact = match operation {
            "add" => self.add(&x, &y),
            "sub" => self.sub(&x, &y),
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
        self.select(amount, &both, if is_left { high } else { low })
    }
}
