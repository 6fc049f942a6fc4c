//! Loads and stores.

use stratir::num::IntOp;
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{AtomicOrdering, GepOp, LoadOp, MaskedScatterOp, MaskedStoreOp, StoreOp};

use super::super::opcodes::{self, VECTOR_BYTES};
use super::super::program::{Address, Node, Source};
use super::scalars::is_word;
use super::{Selector, Vector};
use crate::spread::Field;

const BYTE: Field = Field::integer(8);

/// The bytes that each part of a value has in memory, if one instruction can move each.
fn part_sizes(field: Field) -> Option<impl Fn(usize) -> u32> {
    let size = field.width.max(8) / 8 * field.lanes;
    let is_plain = !field.is_mask() && (size.is_multiple_of(VECTOR_BYTES) || (size % VECTOR_BYTES).is_power_of_two());
    is_plain.then_some(move |at: usize| (size - at as u32 * VECTOR_BYTES).min(VECTOR_BYTES))
}

fn of_part(address: Address, at: usize) -> Address {
    address.at(at as u32 * VECTOR_BYTES)
}

impl Selector<'_, '_, '_> {
    pub(super) fn load(&mut self, op: LoadOp, field: Field) -> Option<Vector> {
        let ir = self.ir;
        if op.is_volatile(ir) || op.ordering(ir) != AtomicOrdering::NotAtomic {
            return None;
        }
        let (sizes, address, width) = (part_sizes(field)?, self.address(op.address(ir))?, field.width.max(8));
        if is_word(field) {
            // Whichever form is not used is pruned.
            let word = self.program.read(opcodes::extend_word(width, false), address);
            self.words.insert(op.result(ir), word);
        }
        let loaded = self.program.build(&Vector::like(field), width, |program, at| {
            program.read(opcodes::load(sizes(at)), of_part(address, at))
        });
        Some(if field.width == 1 { self.program.convert(&loaded, BYTE, field, false) } else { loaded })
    }

    /// Any op that has no result.
    pub(super) fn store(&mut self, op: Op) -> Option<()> {
        let ir = self.ir;
        if op.is::<MaskedStoreOp>(ir) {
            return self.masked_store(op);
        } else if op.is::<MaskedScatterOp>(ir) {
            return self.scatter(op);
        }
        let op =
            op.cast::<StoreOp>(ir).filter(|op| !op.is_volatile(ir) && op.ordering(ir) == AtomicOrdering::NotAtomic)?;
        let field = self.field(op.value(ir))?;
        let (sizes, address, mut vector) =
            (part_sizes(field)?, self.address(op.address(ir))?, self.vector(op.value(ir))?);
        if field.width == 1 {
            vector = self.program.convert(&vector, field, BYTE, false);
        }
        self.program.share = field.is_vector.then_some(0);
        for (at, &part) in vector.parts.iter().enumerate() {
            self.program.store(of_part(address, at), part, sizes(at));
        }
        Some(())
    }

    /// A mask for the lanes of `field`, at their width.
    fn mask_for(&mut self, mask: Value, field: Field) -> Option<Vector> {
        let own = self.field(mask).filter(|own| own.is_mask() && own.lanes == field.lanes && field.width > 1);
        let mask = own.and_then(|_| self.vector(mask))?;
        Some(self.program.resize_mask(&mask, field.width))
    }

    /// Likewise, if the processor can access memory under it. Spare lanes might be set.
    fn access_mask(&mut self, mask: Value, field: Field) -> Option<Vector> {
        let is_whole = field.width >= 32 && (field.width * field.lanes).is_multiple_of(8 * VECTOR_BYTES);
        self.mask_for(mask, field).filter(|_| is_whole)
    }

    /// Fills the lanes that a mask leaves out from the third operand, if there is one.
    fn with_others(&mut self, op: Op, mask: &Vector, loaded: Vector) -> Option<Vector> {
        let ir = self.ir;
        let Some(others) = op.operands(ir).get(2) else { return Some(loaded) };
        let others = self.vector(others).filter(|_| others.ty(ir) == op.result_at(ir, 0).ty(ir))?;
        let width = loaded.width;
        Some(
            self.program.map([&loaded, mask, &others], |program, [yes, mask, no]| program.choose(width, mask, yes, no)),
        )
    }

    pub(super) fn masked_load(&mut self, op: Op, field: Field) -> Option<Vector> {
        let (address, mask) = (self.address(op.operand(self.ir, 0))?, self.access_mask(op.operand(self.ir, 1), field)?);
        let loaded = self.program.build(&Vector::like(field), field.width, |program, at| {
            let sources = [Source::Node(mask.parts[at]), Source::Memory(of_part(address, at))];
            program.add(opcodes::masked_load(field.width), &sources, None)
        });
        self.with_others(op, &mask, loaded)
    }

    fn masked_store(&mut self, op: Op) -> Option<()> {
        let [value, address, mask] = [0, 1, 2].map(|index| op.operand(self.ir, index));
        let field = self.field(value)?;
        let (vector, address, mask) = (self.vector(value)?, self.address(address)?, self.access_mask(mask, field)?);
        self.program.share = Some(0);
        for (at, (&part, &mask)) in vector.parts.iter().zip(&mask.parts).enumerate() {
            let sources = [Source::Memory(of_part(address, at)), Source::Node(part), Source::Node(mask)];
            self.program.add(opcodes::masked_store(field.width), &sources, None);
        }
        Some(())
    }

    /// A `getelementptr` that gives a vector.
    pub(super) fn pointers(&mut self, op: GepOp, field: Field) -> Option<Vector> {
        let (offset, scaled) = self.caller.element_offsets(op).ok()?;
        let (base, offset) = (self.in_all_lanes(op.base(self.ir), field)?, self.constant_vector(field, |_| offset));
        let mut pointers = self.program.on_integers(IntOp::Add, &base, &offset)?;
        for (index, size) in scaled {
            let (index, size) = (self.in_all_lanes(index, field)?, self.constant_vector(field, |_| size));
            let bytes = self.program.on_integers(IntOp::Mul, &index, &size)?;
            pointers = self.program.on_integers(IntOp::Add, &pointers, &bytes)?;
        }
        Some(pointers)
    }

    /// A scalar or a vector, extended to the lanes of `to`.
    fn in_all_lanes(&mut self, value: Value, to: Field) -> Option<Vector> {
        let (from, vector) = (self.field(value)?, self.vector(value)?);
        let extended = self.program.convert(&vector, from, Field { width: to.width, ..from }, true);
        match from.lanes {
            1 => Some(extended.spread_over(to.width, to.lanes)),
            lanes => (lanes == to.lanes).then_some(extended),
        }
    }

    /// The address of each lane. One that the mask leaves out is in the record, which needs no branch.
    fn lane_addresses(&mut self, pointers: Value, mask: Value, field: Field) -> Option<Vec<Address>> {
        let own = self.field(pointers).filter(|own| own.lanes == field.lanes && own.width == 64 && field.width > 1)?;
        let (pointers, mask) = (self.vector(pointers)?, self.mask_for(mask, own)?);
        let program = &mut self.program;
        let spare = Address::in_record(program.reserve(8));
        let spare = program.read(opcodes::ADDRESS, spare);
        let spare = program.broadcast(spare, 64);
        let chosen = program.map([&pointers, &mask], |program, [yes, mask]| program.choose(64, mask, yes, spare));
        let address = |lane: usize| {
            let pointer: Node = program.extract(&chosen, lane);
            Address::of(program.apply(opcodes::VECTOR_TO_WORD, &[pointer]))
        };
        Some((0..field.lanes as usize).map(address).collect())
    }

    /// Loads lane by lane, which is as quick as the instruction for it on many processors.
    pub(super) fn gather(&mut self, op: Op, field: Field) -> Option<Vector> {
        let [pointers, mask] = [0, 1].map(|index| op.operand(self.ir, index));
        let mut vector = self.constant_vector(field, |_| 0);
        for (lane, address) in self.lane_addresses(pointers, mask, field)?.into_iter().enumerate() {
            let loaded = self.program.read(opcodes::load(field.width / 8), address);
            vector = self.program.insert(vector, lane, loaded);
        }
        let mask = self.mask_for(mask, field)?;
        self.with_others(op, &mask, vector)
    }

    fn scatter(&mut self, op: Op) -> Option<()> {
        let [value, pointers, mask] = [0, 1, 2].map(|index| op.operand(self.ir, index));
        let (field, vector) = (self.field(value)?, self.vector(value)?);
        for (lane, address) in self.lane_addresses(pointers, mask, field)?.into_iter().enumerate() {
            let element = self.program.extract(&vector, lane);
            self.program.store(address, element, field.width / 8);
        }
        Some(())
    }
}
