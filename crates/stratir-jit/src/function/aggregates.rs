//! Constants, and the members of aggregates.

use std::ops::Range;

use cranelift_codegen::ir::InstBuilder;
use stratir::num::Int;
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{self, ArrayType};

use super::{Held, Lanes, Num, Parts, Translator};
use crate::Lowered;
use crate::module::data::{Writer, number, splat_bits};
use crate::spread::Field;

impl Translator<'_, '_> {
    pub(super) fn constant_op(&mut self, op: llvm::ConstantOp) -> Lowered<()> {
        let (ir, value, result) = (self.ir, op.value(self.ir), op.res(self.ir));
        let spread = self.spread(result)?;
        if let ([field], &[ty]) = (&spread.fields[..], &spread.parts[..])
            && !ty.is_vector()
            && let Some(bits) = number(value, field.width, ir).and_then(|bits| bits.to_u64())
        {
            return self.hold(op.into(), Held::Bits(ty, bits));
        }
        if let [field] = spread.fields[..]
            && let Some(bits) = splat_bits(value, field, ir)
        {
            let chunk = self.bits(field.part_type(), bits);
            return self.set_result(op.into(), vec![chunk; spread.parts.len()]);
        }
        let size = self.spreads.size(result.ty(ir))?;
        let mut writer = Writer::new(ir, self.image, self.spreads, None);
        writer.attribute(value, result.ty(ir), 0)?;
        let (mut bytes, addresses, mut parts) = (writer.bytes, writer.relocations, Parts::new());
        bytes.resize(size as usize, 0);
        for &field in &spread.fields {
            let has_address = addresses.range(field.offset..).next().is_some();
            if field.is_plain_simd() && !has_address {
                let own = &bytes[field.offset as usize..][..(field.width * field.lanes / 8) as usize];
                parts.extend(own.chunks(16).map(|chunk| self.constant_chunk(chunk, field)));
                continue;
            }
            let lanes = (0..u64::from(field.lanes)).map(|lane| {
                let start = 8 * field.offset + lane * u64::from(field.width);
                if let Some(address) = addresses.get(&(start / 8)) {
                    return Num::new(64, self.symbol_address(address.symbol));
                }
                let around = &bytes[(start / 8) as usize..(start + u64::from(field.width)).div_ceil(8) as usize];
                let bits = Int::from_le_bytes(8 * around.len() as u32, around).lshr((start % 8) as u32);
                let bits = self.constant(&bits.zext_or_trunc(field.width));
                self.bits_as(bits, field)
            });
            let lanes: Lanes = lanes.collect();
            parts.extend(self.gather(&lanes, field));
        }
        self.set_result(op.into(), parts)
    }

    /// A splat stays one, since a shift needs to see that.
    fn constant_chunk(&mut self, bytes: &[u8], field: Field) -> cranelift_codegen::ir::Value {
        let (first, ty) = (&bytes[..field.width as usize / 8], field.part_type());
        if bytes.chunks(first.len()).all(|lane| lane == first) {
            return self.bits(ty, first.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
        }
        let mut whole = bytes.to_vec();
        whole.resize(16, 0);
        let constant = self.cursor.func.dfg.constants.insert(whole.into());
        self.cursor.ins().vconst(ty, constant)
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
        let range = self.member_parts(container.ty(ir), &op.position(ir))?;
        let parts = self.some_parts(container, range)?;
        self.set_result(op.into(), parts)
    }

    pub(super) fn insert_value(&mut self, op: llvm::InsertValueOp) -> Lowered<()> {
        let (ir, container) = (self.ir, op.container(self.ir));
        let (range, member) = (self.member_parts(container.ty(ir), &op.position(ir))?, self.parts(op.value(ir))?);
        let mut parts = self.take_parts(container, op.into())?;
        parts[range].copy_from_slice(&member);
        self.define(op.result_at(ir, 0), parts)
    }
}
