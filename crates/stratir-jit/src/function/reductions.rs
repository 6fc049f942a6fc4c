//! Ops that join all lanes of a vector.

use cranelift_codegen::ir::condcodes::IntCC;
use stratir::num::{IntOp, ScalarOp};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{FastMathFlags, VectorReduceFAddOp, VectorReduceFMulOp};

use super::rules::Rule;
use super::{Lanes, Num, Translator};
use crate::Lowered;
use crate::spread::Field;

/// Whether a reduction need not take its lanes from the first to the last.
pub(super) fn may_reorder(ir: &Ir, op: Op) -> bool {
    let flags = op.cast::<VectorReduceFAddOp>(ir).map(|sum| sum.fastmath_flags(ir));
    let flags = flags.or_else(|| Some(op.cast::<VectorReduceFMulOp>(ir)?.fastmath_flags(ir)));
    flags.is_none_or(|flags| flags.contains(FastMathFlags::REASSOC))
}

/// Joins the upper half of some items to the lower, until one is left. So few steps wait for each other, and the order
/// does not depend on the width of the registers.
pub(super) fn join_halves<T>(mut items: Vec<T>, mut join: impl FnMut(&T, T) -> Option<T>) -> Option<T> {
    while items.len() > 1 {
        for (at, upper) in items.split_off(items.len().div_ceil(2)).into_iter().enumerate() {
            items[at] = join(&items[at], upper)?;
        }
    }
    items.pop()
}

impl Translator<'_, '_> {
    /// The operands are the vector, or a value to start from and the vector.
    pub(super) fn reduce(&mut self, op: Op, operation: ScalarOp) -> Lowered<()> {
        let (mut lanes, field) = (Vec::new(), self.result_field(op)?);
        for operand in op.operands(self.ir) {
            let own = self.field(operand)?;
            if own.lane() != field {
                return Err("its result has the wrong type".into());
            }
            match self.reduce_quickly(op, operand, own, operation)? {
                Some(total) => lanes.push(total),
                None => lanes.extend(self.lanes(operand)?),
            }
        }
        let first = lanes.remove(0);
        let result = lanes
            .into_iter()
            .try_fold(first, |so_far, lane| self.arithmetic(op, operation, &[so_far, lane], field, field))?;
        self.set_result(op, result.limbs)
    }

    /// The total of a vector, if there is a better way than lane after lane.
    fn reduce_quickly(&mut self, op: Op, vector: Value, field: Field, operation: ScalarOp) -> Lowered<Option<Num>> {
        let count = field.part_type().lane_count();
        if let ScalarOp::Int(operation @ (IntOp::Or | IntOp::And)) = operation
            && field.is_mask()
        {
            let bits = self.mask_bits(vector)?;
            let (condition, bits) =
                if operation == IntOp::Or { (IntCC::NotEqual, bits) } else { (IntCC::Equal, self.not(&bits)) };
            return Ok(Some(Num::new(1, self.compare_with(condition, &bits, 0))));
        } else if !may_reorder(self.ir, op)
            || !field.is_plain_simd()
            || field.is_soft()
            || !field.lanes.is_multiple_of(count)
        {
            return Ok(None);
        }
        let (chunks, lane) = (self.parts(vector)?.into_vec(), field.lane());
        let Some(chunk) = join_halves(chunks, |&a, b| self.on_chunks(Rule::Scalar(operation), &[a, b])) else {
            return Ok(None);
        };
        let lanes: Lanes = self.scatter(&[chunk], Field { lanes: count, ..field });
        Ok(join_halves(lanes.into_vec(), |a, b| self.arithmetic(op, operation, &[a.clone(), b], lane, lane).ok()))
    }
}
