//! The caller's side of a routine: it fills the record, calls, and takes the results out.

use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use cranelift_codegen::isa::CallConv;
use stratir::prelude::*;

use super::super::memory::Access;
use super::super::references::Referent;
use super::super::{Parts, Translator};
use super::opcodes::VECTOR_BYTES;
use super::select::{Input, Plan, Sum};
use crate::{Lowered, refusal};

const CHUNK_BYTES: u64 = crate::spread::CHUNK_BITS as u64 / 8;

impl Translator<'_, '_> {
    /// An error is reported at `op`.
    pub(super) fn call_routine(&mut self, plan: Plan, op: Op) -> Result<()> {
        let ir = self.ir;
        self.plain_ops(plan.before.iter().copied())?;
        self.locate(op.location(ir));
        self.fill_and_call(plan).map_err(|reason| refusal(ir, op, reason))
    }

    fn fill_and_call(&mut self, plan: Plan) -> Lowered<()> {
        let routine = plan.code.assemble();
        let start = self.record(routine.record_size.into(), VECTOR_BYTES.into())?;
        let record = Access::new(start);
        for (offset, input) in plan.inputs {
            let part = match input {
                Input::Sum(sum) => self.compute_sum(&sum, &plan.atoms)?,
                Input::Scalar(value) => self.as_input(value)?,
                Input::Chunk(value, index) => self.some_parts(value, index..index + 1)?[0],
            };
            self.store_part(part, record.at(offset as u64));
        }
        // In the first of these conventions the callee saves no register, so it needs no table to be unwound. Windows
        // has a callee save more than either, which Cranelift then does for the caller.
        let convention = if routine.uses_saved_registers { CallConv::Winch } else { CallConv::SystemV };
        self.call_plainly(Referent::Routine(self.references.routines.len()), convention, &[start], &[]);
        self.references.routines.push(routine);
        plan.outputs.into_iter().try_for_each(|(value, offsets)| {
            let field = self.field(value)?;
            let offset = |at: usize| offsets[at / 2] as u64 + at as u64 % 2 * CHUNK_BYTES;
            let mut parts: Parts =
                (0..field.part_count()).map(|at| self.load_part(field.part_type(), record.at(offset(at)))).collect();
            if field.width == 1 && !field.is_vector {
                parts[0] = self.with_immediate(cl::Opcode::Band, parts[0], 1u32);
            }
            self.define(value, parts)
        })
    }

    /// A routine reads an integer as a whole word, and a truth as all ones.
    fn as_input(&mut self, value: Value) -> Lowered<cl::Value> {
        let scalar = self.num(value)?;
        let is_integer = self.type_of(scalar.low()).is_int();
        Ok(if is_integer { self.resize(&scalar, 64, true) } else { scalar }.low())
    }

    fn compute_sum(&mut self, sum: &Sum, atoms: &[Value]) -> Lowered<cl::Value> {
        let mut total = self.bits(types::I64, 0);
        for (factors, coefficient) in sum.terms() {
            let mut product = self.bits(types::I64, coefficient);
            for atom in factors {
                let factor = self.word(atoms[atom])?;
                product = self.cursor.ins().imul(product, factor);
            }
            total = self.cursor.ins().iadd(total, product);
        }
        Ok(total)
    }
}
