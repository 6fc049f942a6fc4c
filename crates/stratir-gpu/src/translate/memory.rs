//! The `memory` dialect. A pointer is a selector and a position.

use stratir::prelude::*;
use stratir_dialects::memory::{self, AddressSpace};
use stratir_dialects::ub::PoisonAttr;

use super::access::Address;
use super::survey::{Key, Storage};
use super::{Lowered, Resource, Rules, Translator, Val, one, ops};
use crate::layout::{part_count, pointee};
use crate::shared::SharedVariable;

/// A copy of more numbers than this is a loop.
const MAX_UNROLLED: u64 = 32;

pub(super) fn add<'t>(rules: &mut Rules<'t>) {
    rules.add(ops![memory::DeclareVariableOp], Translator::declare_variable);
    rules.add(ops![memory::LoadOp], |this, op| {
        let (address, ty) = this.target(op, 0)?;
        one(this.load(address, ty)?)
    });
    rules.add(ops![memory::StoreOp], |this, op| {
        let (address, ty) = this.target(op, 1)?;
        this.store(address, ty, this.operand(op, 0)).map(|()| Vec::new())
    });
    rules.add(ops![memory::CopyOp], |this, op| {
        let ends = [this.target(op, 0)?, this.target(op, 1)?];
        this.copy(ends).map(|()| Vec::new())
    });
    rules.add(ops![memory::FieldOp], |this, op| {
        let whole = this.target(op, 0)?;
        let (address, ty) = this.part_of(whole, op.expect_cast::<memory::FieldOp>(this.ir).index(this.ir))?;
        one(this.pointer(address, ty)?)
    });
    rules.add(ops![memory::IndexOp], |this, op| {
        let whole = this.target(op, 0)?;
        let (address, ty) = this.element_of(whole, this.operand(op, 1).lanes[0].low())?;
        one(this.pointer(address, ty)?)
    });
    rules.add(ops![memory::AggregateOp], |this, op| {
        this.layouts.leaves(this.result_type(op))?;
        let parts = op.operands(this.ir).flat_map(|part| this.hold(this.get(part), part.ty(this.ir)));
        one(parts.collect::<Vec<_>>())
    });
    rules.add(ops![memory::ExtractOp], |this, op| {
        let (ir, whole) = (this.ir, op.operand(this.ir, 0));
        let part = this.layouts.part(whole.ty(ir), op.expect_cast::<memory::ExtractOp>(this.ir).index(ir))?;
        let count = this.layouts.of(part.ty)?.lanes as usize;
        let lanes = this.values[&whole].lanes[part.first_lane as usize..][..count].to_vec();
        one(this.release(lanes, part.ty))
    });
}

/// An address, and what is there.
type Target<'t> = (Address<'t>, Type);

impl<'t> Translator<'t> {
    /// Where a pointer leads, or where a memref's base is.
    pub(super) fn base(&mut self, value: &Val<'t>, ty: Type) -> Lowered<Address<'t>> {
        let (node, unit) = (value.node.ok_or("its operand is no address")?, self.layouts.of(ty)?.unit);
        Ok(Address { selector: value.lanes[0], node, units: value.lanes[1], unit, offset: 0 })
    }

    /// The inverse of [`base`](Self::base).
    pub(super) fn pointer(&mut self, address: Address<'t>, ty: Type) -> Lowered<Val<'t>> {
        Ok(Val { lanes: vec![address.selector, address.count(self.layouts.of(ty)?.unit)], node: Some(address.node) })
    }

    fn target(&mut self, op: Op, operand: usize) -> Lowered<Target<'t>> {
        let ty = pointee(self.ir, op.operand(self.ir, operand).ty(self.ir));
        Ok((self.base(&self.operand(op, operand), ty)?, ty))
    }

    fn part_of(&mut self, (address, ty): Target<'t>, index: u64) -> Lowered<Target<'t>> {
        let part = self.layouts.part(ty, index)?;
        Ok((address.after(part.offset), part.ty))
    }

    fn element_of(&mut self, whole: Target<'t>, index: crate::code::Expr<'t>) -> Lowered<Target<'t>> {
        let (first, ty) = self.part_of(whole, 0)?;
        let layout = self.layouts.of(ty)?;
        let units = first.count(layout.unit) + index * layout.step();
        Ok((Address { units, unit: layout.unit, offset: 0, ..first }, ty))
    }

    /// Copies from the first to the second.
    pub(super) fn copy(&mut self, [source, target]: [Target<'t>; 2]) -> Lowered {
        let (ir, code, ty) = (self.ir, self.code, source.1);
        self.steps += 1;
        match part_count(ir, ty) {
            _ if self.steps > super::MAX_STEPS => Err("the type has too many parts".into()),
            Some(count) if self.layouts.of(source.1)?.lanes > MAX_UNROLLED => stratir::with_stack(|| {
                if ty.is::<memory::StructType>(ir) || count == 1 {
                    return (0..count).try_for_each(|index| {
                        let ends = [self.part_of(source, index)?, self.part_of(target, index)?];
                        self.copy(ends)
                    });
                }
                code.count_to(code.word(count), |index| {
                    let ends = [self.element_of(source, index)?, self.element_of(target, index)?];
                    self.nested(true, |this| this.copy(ends))
                })
            }),
            _ => {
                let value = self.load(source.0, source.1)?;
                self.store(target.0, target.1, value)
            }
        }
    }

    fn declare_variable(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ir, variable) = (self.ir, op.expect_cast::<memory::DeclareVariableOp>(self.ir));
        let ty = pointee(ir, self.result_type(op));
        let layout = self.layouts.of(ty)?;
        let node = match variable.address_space(ir) {
            AddressSpace::Global(_) if layout.holds_addresses => return Err("a buffer cannot hold addresses".into()),
            AddressSpace::Global(number) => {
                let node =
                    self.survey.find_or_add(Key::Buffer(number), Some(Storage::Bound(Resource::Argument(number))));
                self.interface.declared.push((number, layout.size));
                let mut address = self.base(&self.start_of(node), ty)?;
                if let Some(&(units, unit)) = self.buffer_starts.get(number as usize) {
                    address = Address { units, unit, ..address };
                }
                return one(self.pointer(address, ty)?);
            }
            AddressSpace::Shared => {
                let shared =
                    SharedVariable::new(op.location(ir), layout.size, layout.alignment.max(variable.alignment(ir)));
                self.survey.find_or_add(Key::Declaration(op), Some(Storage::Shared(shared)))
            }
            _ => self.survey.add(Some(Storage::Local { size: layout.size })),
        };
        let pointer = self.start_of(node);
        if let Some(initializer) = variable.initializer(ir).filter(|value| !value.is::<PoisonAttr>(ir)) {
            let (address, value) = (self.base(&pointer, ty)?, self.constant(initializer, ty)?);
            self.store(address, ty, value.into())?;
        }
        one(pointer)
    }
}
