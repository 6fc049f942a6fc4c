//! Atomic accesses. All but some stores and fences are sequentially consistent.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, MemFlagsData, Opcode};
use stratir::num::{FloatOp, IntOp, ScalarOp};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{self, AtomicBinOp, AtomicOrdering};

use super::intrinsics::Checked;
use super::{Num, Translator};
use crate::Lowered;
use crate::spread::{Field, container};

const FLAGS: MemFlagsData = MemFlagsData::new();

impl Translator<'_, '_> {
    fn atomic_field(&mut self, value: Value) -> Lowered<Field> {
        let field =
            Some(self.field(value)?).filter(|field| !field.is_vector && matches!(field.width, 8 | 16 | 32 | 64));
        field.ok_or_else(|| "an atomic access must be to a scalar of 8, 16, 32 or 64 bits".into())
    }

    pub(super) fn atomic_load(&mut self, op: llvm::LoadOp) -> Lowered<()> {
        let (field, address) = (self.atomic_field(op.result(self.ir))?, self.word(op.address(self.ir))?);
        let bits = self.cursor.ins().atomic_load(container(field.width), FLAGS, address);
        let result = self.bits_as(Num::new(field.width, bits), field);
        self.set_result(op.into(), result.limbs)
    }

    pub(super) fn atomic_store(&mut self, op: llvm::StoreOp) -> Lowered<()> {
        self.atomic_field(op.value(self.ir))?;
        let (value, address) = (self.num(op.value(self.ir))?, self.word(op.address(self.ir))?);
        let bits = self.float_bits(&value);
        if self.is_free(op.ordering(self.ir)) {
            self.access(address, true, |this, to| this.store_part(bits.low(), to));
        } else {
            self.cursor.ins().atomic_store(FLAGS, bits.low(), address);
        }
        Ok(())
    }

    /// Whether the processor keeps an ordering by itself, so that only the compiler must be held back.
    fn is_free(&self, ordering: AtomicOrdering) -> bool {
        matches!(ordering, AtomicOrdering::Unordered | AtomicOrdering::Monotonic)
            || self.platform.orders_stores() && ordering != AtomicOrdering::SeqCst
    }

    pub(super) fn fence(&mut self, op: llvm::FenceOp) -> Lowered<()> {
        if self.is_free(op.ordering(self.ir)) {
            self.cursor.ins().sequence_point()
        } else {
            self.cursor.ins().fence()
        };
        Ok(())
    }

    pub(super) fn compare_exchange(&mut self, op: llvm::CmpXchgOp) -> Lowered<()> {
        let ir = self.ir;
        self.atomic_field(op.value(ir))?;
        let (address, expected, new) =
            (self.word(op.address(ir))?, self.word(op.expected(ir))?, self.word(op.value(ir))?);
        let old = self.cursor.ins().atomic_cas(FLAGS, address, expected, new);
        let succeeded = self.cursor.ins().icmp(IntCC::Equal, old, expected);
        self.set_result(op.into(), [old, succeeded])
    }

    pub(super) fn read_modify_write(&mut self, op: llvm::AtomicRmwOp) -> Lowered<()> {
        let ir = self.ir;
        let (field, address, value) =
            (self.atomic_field(op.value(ir))?, self.word(op.address(ir))?, self.num(op.value(ir))?);
        let (ty, operation) = (container(field.width), op.operation(ir));
        let direct = match operation {
            AtomicBinOp::Add => Some(cl::AtomicRmwOp::Add),
            AtomicBinOp::Sub => Some(cl::AtomicRmwOp::Sub),
            AtomicBinOp::Xchg => Some(cl::AtomicRmwOp::Xchg),
            _ => None,
        };
        if let Some(direct) = direct.filter(|_| field.format().is_none()) {
            let old = self.cursor.ins().atomic_rmw(ty, FLAGS, direct, address, value.low());
            return self.set_result(op.into(), [old]);
        }
        // Any other update is computed from the value last seen, and tried until no other thread came in between.
        let first = self.cursor.ins().atomic_load(ty, FLAGS, address);
        let (head, expected) = self.start_loop(&[first]);
        let old = self.bits_as(Num::new(field.width, expected[0]), field);
        let new = self.modified(op.into(), operation, &[old.clone(), value], field)?;
        let new = self.float_bits(&new);
        let found = self.cursor.ins().atomic_cas(FLAGS, address, expected[0], new.low());
        let failed = self.cursor.ins().icmp(IntCC::NotEqual, found, expected[0]);
        self.end_loop(failed, head, &[found]);
        self.set_result(op.into(), old.limbs)
    }

    fn modified(&mut self, op: Op, operation: AtomicBinOp, operands: &[Num; 2], field: Field) -> Lowered<Num> {
        let [old, value] = operands;
        let (zero, one) = (self.small(field.width, 0), self.small(field.width, 1));
        let operation = match operation {
            AtomicBinOp::Xchg => return Ok(value.clone()),
            AtomicBinOp::Nand => {
                let both = self.bitwise(Opcode::Band, old, value);
                return Ok(self.not(&both));
            }
            AtomicBinOp::UincWrap => {
                let (wraps, next) = (self.compare(IntCC::UnsignedGreaterThanOrEqual, old, value), self.add(old, &one));
                return Ok(self.select(wraps, &zero, &next));
            }
            AtomicBinOp::UdecWrap => {
                let next = self.sub(old, &one);
                // Zero wraps to the greatest integer, which like any other above `value` gives `value`.
                return self.arithmetic(op, ScalarOp::Int(IntOp::UMin), &[next, value.clone()], field, field);
            }
            AtomicBinOp::UsubCond => {
                let (fits, less) = (self.compare(IntCC::UnsignedGreaterThanOrEqual, old, value), self.sub(old, value));
                return Ok(self.select(fits, &less, old));
            }
            AtomicBinOp::Sub => ScalarOp::Int(IntOp::Sub),
            AtomicBinOp::And => ScalarOp::Int(IntOp::And),
            AtomicBinOp::Or => ScalarOp::Int(IntOp::Or),
            AtomicBinOp::Xor => ScalarOp::Int(IntOp::Xor),
            AtomicBinOp::Max => ScalarOp::Int(IntOp::SMax),
            AtomicBinOp::Min => ScalarOp::Int(IntOp::SMin),
            AtomicBinOp::Umax => ScalarOp::Int(IntOp::UMax),
            AtomicBinOp::Umin => ScalarOp::Int(IntOp::UMin),
            AtomicBinOp::UsubSat => return Ok(self.saturating(Checked::unsigned(IntOp::Sub), old, value)),
            AtomicBinOp::Fadd => ScalarOp::Float(FloatOp::Add),
            AtomicBinOp::Fsub => ScalarOp::Float(FloatOp::Sub),
            AtomicBinOp::Fmax => ScalarOp::Float(FloatOp::MaxNum),
            AtomicBinOp::Fmin => ScalarOp::Float(FloatOp::MinNum),
            AtomicBinOp::Fmaximum => ScalarOp::Float(FloatOp::Maximum),
            AtomicBinOp::Fminimum => ScalarOp::Float(FloatOp::Minimum),
            _ => return Err(super::unsupported(self.ir, op)),
        };
        self.arithmetic(op, operation, operands, field, field)
    }
}
