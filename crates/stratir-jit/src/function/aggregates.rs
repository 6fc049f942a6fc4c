//! Constants, and the members of aggregates and vectors.

use std::ops::Range;

use cranelift_codegen::ir::condcodes::IntCC;
use stratir::num::Int;
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{self, ArrayType};

use super::{Held, Num, Parts, Translator, parts_of};
use crate::Lowered;
use crate::data::{Writer, number};

impl Translator<'_, '_> {
    pub(super) fn constant_op(&mut self, op: llvm::ConstantOp) -> Lowered<()> {
        let (ir, value, result) = (self.ir, op.value(self.ir), op.res(self.ir));
        let spread = self.spread(result)?;
        if let ([field], &[ty]) = (&spread.fields[..], &spread.parts[..])
            && let Some(bits) = number(value, field.width, ir).and_then(|bits| bits.to_u64())
        {
            return self.hold(op.into(), Held::Bits(ty, bits));
        }
        let size = self.spreads.size(result.ty(ir))?;
        let mut writer = Writer::new(ir, self.image, self.spreads, None);
        writer.attribute(value, result.ty(ir), 0)?;
        let (mut bytes, addresses, mut parts) = (writer.bytes, writer.relocations, Parts::new());
        bytes.resize(size as usize, 0);
        for &field in &spread.fields {
            for lane in 0..u64::from(field.lanes) {
                let start = 8 * field.offset + lane * u64::from(field.width);
                if let Some(address) = addresses.get(&(start / 8)) {
                    parts.push(self.symbol_address(address.symbol));
                    continue;
                }
                let around = &bytes[(start / 8) as usize..(start + u64::from(field.width)).div_ceil(8) as usize];
                let bits = Int::from_le_bytes(8 * around.len() as u32, around).lshr((start % 8) as u32);
                let bits = self.constant(&bits.zext_or_trunc(field.width));
                parts.extend(self.bits_as(bits, field).limbs);
            }
        }
        self.set_result(op.into(), parts)
    }

    /// Which parts of a value of type `ty` make up the member at `position`.
    fn member_parts(&mut self, mut ty: Type, position: &[i64]) -> Lowered<Range<usize>> {
        let mut start = 0;
        for &index in position {
            let (_, member) = self.spreads.member(ty, index as u64)?;
            if ty.is::<ArrayType>(self.ir) {
                start += index as usize * self.spreads.spread(member)?.parts.len();
            } else {
                for earlier in 0..index as u64 {
                    let (_, earlier) = self.spreads.member(ty, earlier)?;
                    start += self.spreads.spread(earlier)?.parts.len();
                }
            }
            ty = member;
        }
        Ok(start..start + self.spreads.spread(ty)?.parts.len())
    }

    pub(super) fn extract_value(&mut self, op: llvm::ExtractValueOp) -> Lowered<()> {
        let (ir, container) = (self.ir, op.container(self.ir));
        let (parts, range) = (self.parts(container)?, self.member_parts(container.ty(ir), &op.position(ir))?);
        self.set_result(op.into(), parts[range].iter().copied())
    }

    pub(super) fn insert_value(&mut self, op: llvm::InsertValueOp) -> Lowered<()> {
        let (ir, container) = (self.ir, op.container(self.ir));
        let (mut parts, range) = (self.parts(container)?, self.member_parts(container.ty(ir), &op.position(ir))?);
        parts[range].copy_from_slice(&self.parts(op.value(ir))?);
        self.set_result(op.into(), parts)
    }

    /// `chosen` if `position` is `lane`, and otherwise `other`.
    fn if_at(&mut self, position: Value, lane: usize, chosen: &Num, other: Num) -> Lowered<Num> {
        if let Some(known) = self.known(position) {
            return Ok(if known == lane as u64 { chosen.clone() } else { other });
        }
        let position = self.num(position)?;
        let position = self.resize(&position, 64, false);
        let is_here = self.compare_with(IntCC::Equal, &position, lane as u64);
        Ok(self.select(is_here, chosen, &other))
    }

    pub(super) fn extract_element(&mut self, op: llvm::ExtractElementOp) -> Lowered<()> {
        let (lanes, position) = (self.lanes(op.vector(self.ir))?, op.position(self.ir));
        let found =
            (1..lanes.len()).try_fold(lanes[0].clone(), |found, at| self.if_at(position, at, &lanes[at], found))?;
        self.set_result(op.into(), found.limbs)
    }

    pub(super) fn insert_element(&mut self, op: llvm::InsertElementOp) -> Lowered<()> {
        let (lanes, new, position) =
            (self.lanes(op.vector(self.ir))?, self.num(op.value(self.ir))?, op.position(self.ir));
        let lanes = lanes.into_iter().enumerate().map(|(at, old)| self.if_at(position, at, &new, old));
        let parts = parts_of(lanes.collect::<Lowered<Vec<_>>>()?);
        self.set_result(op.into(), parts)
    }

    pub(super) fn shuffle(&mut self, op: llvm::ShuffleVectorOp) -> Lowered<()> {
        let mut lanes = self.lanes(op.first(self.ir))?;
        lanes.extend(self.lanes(op.second(self.ir))?);
        // A lane that the mask leaves out is poison, for which any lane will do.
        let parts = parts_of(op.mask(self.ir).iter().map(|&at| lanes.get(at as usize).unwrap_or(&lanes[0]).clone()));
        self.set_result(op.into(), parts)
    }
}
