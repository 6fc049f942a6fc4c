//! Which code each op gets, and the ops that work lane by lane.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Opcode, types};
use smallvec::SmallVec;
use stratir::prelude::*;
use stratir_dialects::llvm::{self, IntPredicate};

use super::{Held, Lanes, Num, Parts, Translator, parts_of};
use crate::Lowered;
use crate::data::block_number;
use crate::shape::{Class, Field};

/// Why the back end has no code for an op.
pub(crate) fn unsupported(ir: &Ir, op: Op) -> String {
    match op.name(ir) {
        "llvm.invoke" | "llvm.landingpad" | "llvm.resume" => "unwinding is not supported",
        "llvm.inline_asm" => "inline assembly is not supported",
        name if name.starts_with("llvm.") => "the back end does not support this op",
        _ => "it must be lowered to the `llvm` dialect first",
    }
    .into()
}

impl Translator<'_, '_> {
    /// The handle for an op whose name is known.
    pub(super) fn typed<T: OpHandle>(&self, op: Op) -> Lowered<T> {
        op.cast(self.ir).ok_or_else(|| unsupported(self.ir, op))
    }

    pub(super) fn op(&mut self, op: Op) -> Lowered<()> {
        let ir = self.ir;
        let name = op.name(ir).strip_prefix("llvm.").filter(|_| op.kind(ir).is_registered(ir));
        match name.ok_or_else(|| unsupported(ir, op))? {
            "load" => self.load_op(self.typed(op)?),
            "store" => self.store_op(self.typed(op)?),
            "getelementptr" => self.element_address(self.typed(op)?),
            "mlir.constant" => self.constant_op(self.typed(op)?),
            "br" | "cond_br" => self.branch(op),
            "call" => self.call_op(self.typed(op)?),
            "alloca" => self.alloca(self.typed(op)?),
            "return" => self.return_op(op),
            "switch" => self.switch_op(self.typed(op)?),
            "indirectbr" => self.indirect_branch(op),
            "unreachable" => {
                self.trap();
                Ok(())
            }
            "mlir.zero" | "mlir.undef" | "mlir.poison" => match self.shape(op.result_at(ir, 0))?.parts[..] {
                [ty] => self.hold(op, Held::Bits(ty, 0)),
                ref types => {
                    let zeros: Parts = types.iter().map(|&ty| self.bits(ty, 0)).collect();
                    self.set_result(op, zeros)
                }
            },
            "mlir.addressof" => self.address_of(op, self.typed::<llvm::AddressOfOp>(op)?.global_name(ir)),
            "dso_local_equivalent" => {
                self.address_of(op, self.typed::<llvm::DsoLocalEquivalentOp>(op)?.function_name(ir))
            }
            "blockaddress" => {
                let tag = self.typed::<llvm::BlockAddressOp>(op)?.block_addr(ir).tag(ir);
                self.hold(op, Held::Bits(types::I64, block_number(tag, ir)))
            }
            "blocktag" => Ok(()),
            "freeze" | "addrspacecast" => self.forward(op),
            "select" => self.select_op(op),
            "bitcast" => self.bitcast(op),
            "extractvalue" => self.extract_value(self.typed(op)?),
            "insertvalue" => self.insert_value(self.typed(op)?),
            "extractelement" => self.extract_element(self.typed(op)?),
            "insertelement" => self.insert_element(self.typed(op)?),
            "shufflevector" => self.shuffle(self.typed(op)?),
            "atomicrmw" => self.read_modify_write(self.typed(op)?),
            "cmpxchg" => self.compare_exchange(self.typed(op)?),
            "fence" => {
                self.cursor.ins().fence();
                Ok(())
            }
            "va_arg" => self.next_variadic_argument(op),
            "call_intrinsic" => self.named_intrinsic(self.typed(op)?),
            "invoke" | "landingpad" | "resume" | "inline_asm" => Err(unsupported(ir, op)),
            name => match name.strip_prefix("intr.") {
                Some(name) => self.intrinsic(op, name),
                None => self.lanewise(op, |this, operands, result| this.arithmetic(op, name, operands, result)),
            },
        }
    }

    fn address_of(&mut self, op: Op, name: stratir::builtin::StringAttr) -> Lowered<()> {
        let symbol = self.image.symbol(name)?;
        self.shape(op.result_at(self.ir, 0))?;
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

    /// One lane of an instruction.
    pub(super) fn arithmetic(&mut self, op: Op, name: &str, operands: &[Num], result: Field) -> Lowered<Num> {
        let (width, ty) = (result.width, result.part_type());
        Ok(match (name, operands) {
            ("icmp", [a, b]) => {
                let condition = condition(self.typed::<llvm::ICmpOp>(op)?.predicate(self.ir));
                Num::new(1, self.compare(condition, a, b))
            }
            ("add", [a, b]) => self.add(a, b),
            ("sub", [a, b]) => self.sub(a, b),
            ("mul", [a, b]) => self.mul(a, b),
            ("and", [a, b]) => self.bitwise(Opcode::Band, a, b),
            ("or", [a, b]) => self.bitwise(Opcode::Bor, a, b),
            ("xor", [a, b]) => self.bitwise(Opcode::Bxor, a, b),
            ("shl", [a, b]) => self.shift(Opcode::Ishl, a, b.low()),
            ("lshr", [a, b]) => self.shift(Opcode::Ushr, a, b.low()),
            ("ashr", [a, b]) => self.shift(Opcode::Sshr, a, b.low()),
            ("udiv", [a, b]) => self.divide(Opcode::Udiv, a, b),
            ("sdiv", [a, b]) => self.divide(Opcode::Sdiv, a, b),
            ("urem", [a, b]) => self.divide(Opcode::Urem, a, b),
            ("srem", [a, b]) => self.divide(Opcode::Srem, a, b),
            ("zext" | "sext" | "trunc" | "ptrtoint" | "inttoptr", [a]) => self.resize(a, width, name == "sext"),
            ("fcmp", [a, b]) => {
                Num::new(1, self.compare_floats(self.typed::<llvm::FCmpOp>(op)?.predicate(self.ir), a, b))
            }
            ("fadd", [a, b]) => Num::new(width, self.cursor.ins().fadd(a.low(), b.low())),
            ("fsub", [a, b]) => Num::new(width, self.cursor.ins().fsub(a.low(), b.low())),
            ("fmul", [a, b]) => Num::new(width, self.cursor.ins().fmul(a.low(), b.low())),
            ("fdiv", [a, b]) => Num::new(width, self.cursor.ins().fdiv(a.low(), b.low())),
            ("frem", [a, b]) => Num::new(width, self.libm("fmod", &[a.low(), b.low()], ty)),
            ("fneg", [a]) => Num::new(width, self.cursor.ins().fneg(a.low())),
            ("fpext", [a]) if a.width < width => Num::new(width, self.cursor.ins().fpromote(ty, a.low())),
            ("fptrunc", [a]) if a.width > width => Num::new(width, self.cursor.ins().fdemote(ty, a.low())),
            ("sitofp" | "uitofp", [a]) => Num::new(width, self.int_to_float(a, ty, name == "sitofp")),
            ("fptosi" | "fptoui", [a]) => self.float_to_int(a, width, name == "fptosi"),
            _ => return Err(unsupported(self.ir, op)),
        })
    }

    fn select_op(&mut self, op: Op) -> Lowered<()> {
        let [conditions, a, b] = [0, 1, 2].map(|index| self.parts(op.operand(self.ir, index)));
        let (conditions, a, b) = (conditions?, a?, b?);
        let parts: Parts = (0..a.len())
            .map(|index| self.cursor.ins().select(conditions[index * conditions.len() / a.len()], a[index], b[index]))
            .collect();
        self.set_result(op, parts)
    }

    fn bitcast(&mut self, op: Op) -> Lowered<()> {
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

fn condition(predicate: IntPredicate) -> IntCC {
    match predicate {
        IntPredicate::Eq => IntCC::Equal,
        IntPredicate::Ne => IntCC::NotEqual,
        IntPredicate::Slt => IntCC::SignedLessThan,
        IntPredicate::Sle => IntCC::SignedLessThanOrEqual,
        IntPredicate::Sgt => IntCC::SignedGreaterThan,
        IntPredicate::Sge => IntCC::SignedGreaterThanOrEqual,
        IntPredicate::Ult => IntCC::UnsignedLessThan,
        IntPredicate::Ule => IntCC::UnsignedLessThanOrEqual,
        IntPredicate::Ugt => IntCC::UnsignedGreaterThan,
        _ => IntCC::UnsignedGreaterThanOrEqual,
    }
}
