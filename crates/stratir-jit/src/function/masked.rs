//! Loads and stores of a vector's lanes at separate addresses, or of only some.
//!
//! A lane that the mask leaves out goes to or comes from the frame, which needs no branch.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use stratir::prelude::*;

use super::memory::Access;
use super::{Lanes, Num, Parts, Translator};
use crate::Lowered;
use crate::module::data::number;
use crate::spread::Field;

/// Where the lanes lie.
#[derive(Clone, Copy)]
pub(super) enum Spacing {
    /// Each at its own index from one address.
    InOrder,
    /// Those that the mask sets lie side by side.
    Compressed,
    /// Each has an address of its own.
    Scattered,
}

impl Translator<'_, '_> {
    pub(super) fn conditions(&mut self, mask: Value) -> Lowered<Parts> {
        let field = self.field(mask)?;
        if field.lane() != Field::integer(1) {
            return Err("its mask must be of i1".into());
        }
        Ok(self.lanes(mask)?.iter().map(Num::low).collect())
    }

    /// For each lane, whether the mask sets it, and where it is accessed.
    fn lane_addresses(
        &mut self,
        spacing: Spacing,
        address: Value,
        mask: Value,
        field: Field,
    ) -> Lowered<Vec<(cl::Value, Access)>> {
        let (conditions, starts, spare) = (self.conditions(mask)?, self.lanes(address)?, self.scratch()?);
        let is_scattered = matches!(spacing, Spacing::Scattered);
        if conditions.len() != field.lanes as usize || starts.len() != if is_scattered { conditions.len() } else { 1 } {
            return Err("its operands differ in their number of lanes".into());
        } else if field.width > 128 || !is_scattered && !matches!(field.width, 8 | 16 | 32 | 64 | 128) {
            return Err("its lanes must have 8, 16, 32, 64 or 128 bits".into());
        }
        let (size, mut next) = (u64::from(field.width / 8), starts[0].low());
        let addresses = conditions.into_iter().enumerate().map(|(index, is_set)| {
            let address = match spacing {
                Spacing::InOrder => self.offset(next, size * index as u64),
                Spacing::Scattered => starts[index].low(),
                Spacing::Compressed => {
                    let further = self.offset(next, size);
                    let after = self.cursor.ins().select(is_set, further, next);
                    std::mem::replace(&mut next, after)
                }
            };
            (is_set, Access::new(self.cursor.ins().select(is_set, address, spare)))
        });
        Ok(addresses.collect())
    }

    /// The operands are the address, the mask, and perhaps the values of the other lanes.
    pub(super) fn masked_load(&mut self, op: Op, spacing: Spacing) -> Lowered<()> {
        let (ir, field) = (self.ir, self.result_field(op)?);
        let others = op.operands(ir).get(2).filter(|others| others.ty(ir) == op.result_at(ir, 0).ty(ir));
        let others = others.map(|others| self.lanes(others)).transpose()?;
        let lanes = self.lane_addresses(spacing, op.operand(ir, 0), op.operand(ir, 1), field)?.into_iter().enumerate();
        let lanes = lanes.map(|(index, (is_set, from))| {
            let loaded = Num { width: field.width, limbs: self.load(&[field.lane()], from) };
            others.as_ref().map_or(loaded.clone(), |others| self.select(is_set, &loaded, &others[index]))
        });
        let lanes: Lanes = lanes.collect();
        self.set_lanes(op, &lanes)
    }

    /// The operands are the value, the address and the mask.
    pub(super) fn masked_store(&mut self, op: Op, spacing: Spacing) -> Lowered<()> {
        let [value, address, mask] = [0, 1, 2].map(|index| op.operand(self.ir, index));
        let (field, lanes) = (self.field(value)?, self.lanes(value)?);
        for (lane, (_, to)) in lanes.iter().zip(self.lane_addresses(spacing, address, mask, field)?) {
            self.store(&[field.lane()], &lane.limbs, to);
        }
        Ok(())
    }

    pub(super) fn active_lanes(&mut self, op: Op) -> Lowered<()> {
        let (base, end) = (self.num(op.operand(self.ir, 0))?, self.num(op.operand(self.ir, 1))?);
        // The sum must not wrap.
        let width = base.width.max(end.width).max(32) + 1;
        let [base, end] = [base, end].map(|each| self.resize(&each, width, false));
        let lanes = (0..self.result_field(op)?.lanes).map(|index| {
            let index = self.small(width, index.into());
            let sum = self.add(&base, &index);
            Num::new(1, self.compare(IntCC::UnsignedLessThan, &sum, &end))
        });
        let lanes: Lanes = lanes.collect();
        self.set_lanes(op, &lanes)
    }

    /// Loads a matrix, or stores the one that is its first operand. The last two are its address and its stride.
    pub(super) fn move_matrix(&mut self, op: Op) -> Lowered<()> {
        let (ir, stored) = (self.ir, op.operands(self.ir).next().filter(|_| op.results(self.ir).is_empty()));
        let [data, stride] = [0, 1].map(|index| op.operand(ir, index + usize::from(stored.is_some())));
        let property = |name| op.attribute(ir, name).and_then(|value| number(value, 64, ir)?.to_u64()).unwrap_or(0);
        let (matrix, rows) = (stored.unwrap_or_else(|| op.result_at(ir, 0)), property("rows").max(1));
        let (field, size) = (self.field(matrix)?, self.spreads.size(matrix.ty(ir).element_or_self(ir))?);
        let (data, stride, mut lanes) =
            (self.word(data)?, self.num(stride)?, stored.map_or(Ok(Lanes::new()), |matrix| self.lanes(matrix))?);
        let stride = self.widened(&stride);
        for index in 0..u64::from(field.lanes) {
            let column = self.bits(types::I64, index / rows * size);
            let distance = self.cursor.ins().imul(stride, column);
            let start = self.cursor.ins().iadd(data, distance);
            self.access(start, property("isVolatile") != 0, |this, start| {
                match (stored, start.at(index % rows * size)) {
                    (Some(_), to) => this.store(&[field.lane()], &lanes[index as usize].limbs, to),
                    (None, from) => lanes.push(Num { width: field.width, limbs: this.load(&[field.lane()], from) }),
                }
            });
        }
        if stored.is_some() { Ok(()) } else { self.set_lanes(op, &lanes) }
    }
}
