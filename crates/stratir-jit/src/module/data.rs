//! The bytes and relocations of a constant.

use std::collections::BTreeMap;

use stratir::builtin::{
    ArrayAttr, ComplexType, DenseElementsAttr, DenseResourceElementsAttr, FloatAttr, IntegerAttr, SparseElementsAttr,
    StringAttr, SymbolRefAttr,
};
use stratir::num::Int;
use stratir::prelude::*;
use stratir::with_stack;
use stratir_dialect_llvm::llvm;

use crate::Lowered;
use crate::image::{Image, MAX_SIZE, Relocation, repeat_start};
use crate::spread::{Field, Spreads};
use crate::target::RelocationKind;

/// A number, plus the address of one symbol, minus that of another.
#[derive(Clone)]
pub(crate) struct Term {
    pub(crate) number: Int,
    pub(crate) plus: Option<usize>,
    pub(crate) minus: Option<usize>,
}

impl Term {
    pub(crate) fn is_number(&self) -> bool {
        self.plus.is_none() && self.minus.is_none()
    }

    pub(crate) fn negated(&self) -> Self {
        Self { number: self.number.wrapping_neg(), plus: self.minus, minus: self.plus }
    }

    /// The sum, unless it adds two addresses or subtracts two.
    pub(crate) fn add(&self, other: &Self) -> Option<Self> {
        if self.plus.and(other.plus).or(self.minus.and(other.minus)).is_some() {
            return None;
        }
        let (plus, minus) = (self.plus.or(other.plus), self.minus.or(other.minus));
        let number = self.number.wrapping_add(&other.number);
        // A symbol's address cancels itself.
        Some(if plus == minus { number.into() } else { Self { number, plus, minus } })
    }
}

impl From<Int> for Term {
    fn from(number: Int) -> Self {
        Self { number, plus: None, minus: None }
    }
}

/// Writes one constant. Positions are in bits, since the lanes of a vector are packed.
pub(crate) struct Writer<'w, 'a> {
    ir: &'w Ir,
    image: &'w Image,
    pub(crate) spreads: &'w mut Spreads<'a>,
    /// The global that is written, if any.
    owner: Option<usize>,
    /// Zeros at the end are left out.
    pub(crate) bytes: Vec<u8>,
    pub(crate) relocations: BTreeMap<u64, Relocation>,
    /// The size of what [`Self::whole`] writes.
    whole_size: Option<u64>,
    repeats: u64,
}

/// The bits of an integer or a float, in `width` bits.
pub(crate) fn number(value: Attribute, width: u32, context: &Context) -> Option<Int> {
    match value.cast::<IntegerAttr>(context) {
        Some(integer) => Some(resize(integer.value(context), integer.ty(context), width, context)),
        None => Some(Int::from_u128(width, value.cast::<FloatAttr>(context)?.value(context).bits())),
    }
}

fn resize(bits: &Int, from: Type, width: u32, context: &Context) -> Int {
    if from.is_unsigned(context) || bits.width() == 1 { bits.zext_or_trunc(width) } else { bits.sext_or_trunc(width) }
}

/// Whether an attribute is zero, or may stand for zero.
pub(crate) fn is_all_zeros(value: Attribute, context: &Context) -> bool {
    value.is::<llvm::ZeroAttr>(context) || value.is::<llvm::UndefAttr>(context) || value.is::<llvm::PoisonAttr>(context)
}

/// The type of the scalars in `dense`, and how many make up an element: two, if that is complex.
fn scalars_of(dense: DenseElementsAttr, context: &Context) -> Lowered<(Type, u64)> {
    let element = dense.element_type(context);
    let (scalar, parts) =
        element.cast::<ComplexType>(context).map_or((element, 1), |pair| (pair.element_type(context), 2));
    scalar.scalar_width(context).ok_or("its elements must be integers or floats")?;
    Ok((scalar, parts))
}

/// What stands for the address of a block. Only `indirectbr` reads it, as the index of a jump table.
pub(crate) fn block_number(tag: llvm::BlockTagAttr, context: &Context) -> u64 {
    u64::from(tag.id(context)) + 1
}

impl<'w, 'a> Writer<'w, 'a> {
    pub(crate) fn new(ir: &'w Ir, image: &'w Image, spreads: &'w mut Spreads<'a>, owner: Option<usize>) -> Self {
        Self {
            ir,
            image,
            spreads,
            owner,
            bytes: Vec::new(),
            relocations: BTreeMap::new(),
            whole_size: None,
            repeats: 1,
        }
    }

    pub(crate) fn address(&self, name: StringAttr) -> Lowered<Term> {
        let symbol = self.image.symbol(name)?;
        if self.image.symbols[symbol].is_thread_local {
            return Err("the address of a thread-local variable is no constant".into());
        }
        Ok(Term { number: Int::zero(64), plus: Some(symbol), minus: None })
    }

    pub(crate) fn scalar(&self, value: Attribute, width: u32) -> Lowered<Term> {
        let ir = self.ir;
        match value.cast::<llvm::SymbolAddrAttr>(ir).map(|address| address.symbol(ir)).or(value.cast(ir)) {
            Some(symbol) => self.address(SymbolRefAttr::root(symbol, ir)),
            None => Ok(number(value, width, ir).ok_or("its value does not fit its type")?.into()),
        }
    }

    pub(crate) fn checked_size(&self, ty: Type) -> Lowered<u64> {
        let size = self.spreads.size(ty)?;
        if size > MAX_SIZE { Err(format!("it takes more than {MAX_SIZE} bytes")) } else { Ok(size) }
    }

    fn count(&self, ty: Type) -> Lowered<u64> {
        self.spreads.member_count(ty).map_or_else(|| Ok(self.spreads.field(ty)?.lanes.into()), Ok)
    }

    /// The position and type of a member of a value that starts at `at`.
    pub(crate) fn member(&mut self, ty: Type, index: u64, at: u64) -> Lowered<(u64, Type)> {
        if index >= self.count(ty)? {
            return Err("its value has more elements than its type".into());
        } else if self.spreads.member_count(ty).is_none() {
            return Ok((at + index * u64::from(self.spreads.field(ty)?.width), ty.element_or_self(self.ir)));
        }
        self.spreads.member(ty, index).map(|(offset, member)| (at + 8 * offset, member))
    }

    /// Writes an attribute that is all of the constant. Gives how often the bytes must be repeated: of a splat, only one
    /// member is written.
    pub(crate) fn whole(&mut self, value: Attribute, ty: Type) -> Lowered<u64> {
        self.whole_size = Some(self.checked_size(ty)?);
        self.attribute(value, ty, 0).map(|()| self.repeats)
    }

    /// Writes an attribute as a value of type `ty`, over zeros.
    pub(crate) fn attribute(&mut self, value: Attribute, ty: Type, at: u64) -> Lowered<()> {
        let (ir, size) = (self.ir, self.checked_size(ty)?);
        let items = value.cast::<llvm::AggregateAttr>(ir).map(|all| all.items(ir)).or(value.cast::<ArrayAttr>(ir));
        if size == 0 || is_all_zeros(value, ir) {
            Ok(())
        } else if let Some(items) = items {
            (0..).zip(items.items(ir)).try_for_each(|(index, &item)| {
                let (at, member) = self.member(ty, index, at)?;
                with_stack(|| self.attribute(item, member, at))
            })
        } else if let Some(splat) = value.cast::<llvm::SplatAttr>(ir) {
            self.repeat(ty, at, &mut |this, member, at| this.attribute(splat.element(ir), member, at))
        } else if let Some(dense) = value.cast::<DenseElementsAttr>(ir) {
            let (from, parts) = scalars_of(dense, ir)?;
            if !dense.is_splat(ir) && self.lies_as_stored(from, dense.bytes(ir), ty, size) {
                self.put_whole(dense.bytes(ir), size, at)
            } else if !dense.is_splat(ir) {
                self.elements(&mut dense.bits(ir), from, ty, at)
            } else if dense.bits(ir).all(|bits| bits.is_zero()) {
                Ok(())
            } else {
                self.splat(&mut dense.bits(ir).cycle(), parts, from, ty, at)
            }
        } else if let Some(sparse) = value.cast::<SparseElementsAttr>(ir) {
            let listed = sparse.listed_bits(ir).zip(sparse.ty(ir).element_count(ir));
            let (listed, count) = listed.ok_or("its elements must be integers or floats")?;
            let from = sparse.ty(ir).element_or_self(ir);
            listed.into_iter().try_for_each(|(index, bits)| {
                let (at, width) = self.locate(index, count, ty, at)?;
                self.put(&resize(&bits, from, width, ir).into(), at)
            })
        } else if let Some(resource) = value.cast::<DenseResourceElementsAttr>(ir) {
            let blob = resource.checked_blob(ir)?;
            // Whole bytes with no padding between them lie in memory as they do in the blob.
            let width = resource.ty(ir).element_or_self(ir).scalar_width(ir);
            if width.is_none_or(|width| width.is_multiple_of(8)) && blob.bytes().len() as u64 == size {
                return self.put_whole(blob.bytes(), size, at);
            }
            self.attribute(DenseElementsAttr::resolve(ir, resource)?.into(), ty, at)
        } else if let Some(string) = value.cast::<StringAttr>(ir) {
            self.put_whole(string.bytes(ir), size, at)
        } else {
            let field = self.spreads.field(ty).ok().filter(|field| !field.is_vector);
            let field = field.ok_or_else(|| format!("a `#{}` of this type is not supported", value.kind_name(ir)))?;
            self.put(&self.scalar(value, field.width)?, at)
        }
    }

    /// Whether `bytes`, which hold numbers of type `from`, are already the `size` bytes of nested arrays of type `ty`.
    fn lies_as_stored(&self, from: Type, bytes: &[u8], ty: Type, size: u64) -> bool {
        let ir = self.ir;
        let nested = std::iter::successors(Some(ty), |ty| Some(ty.cast::<llvm::ArrayType>(ir)?.element_type(ir)));
        let has_whole_bytes = from.scalar_width(ir).is_some_and(|width| width.is_multiple_of(8));
        has_whole_bytes && nested.last() == Some(from) && bytes.len() as u64 == size
    }

    fn elements(&mut self, items: &mut dyn Iterator<Item = Int>, from: Type, ty: Type, at: u64) -> Lowered<()> {
        if self.spreads.member_count(ty).is_some() {
            return (0..self.count(ty)?).try_for_each(|index| {
                let (at, member) = self.member(ty, index, at)?;
                with_stack(|| self.elements(items, from, member, at))
            });
        }
        let field = self.spreads.field(ty)?;
        (0..u64::from(field.lanes)).try_for_each(|lane| {
            let bits = items.next().ok_or("its value has fewer elements than its type")?;
            self.put(&resize(&bits, from, field.width, self.ir).into(), at + lane * u64::from(field.width))
        })
    }

    /// As [`Self::elements`], for items that repeat after `period`.
    fn splat(
        &mut self,
        items: &mut dyn Iterator<Item = Int>,
        period: u64,
        from: Type,
        ty: Type,
        at: u64,
    ) -> Lowered<()> {
        let ir = self.ir;
        // The members of the innermost array may be the two halves of a complex number.
        let holds_whole_periods =
            |array: llvm::ArrayType| period == 1 || array.element_type(ir).scalar_width(ir).is_none();
        if !ty.cast(ir).is_some_and(holds_whole_periods) {
            return self.elements(items, from, ty, at);
        }
        self.repeat(ty, at, &mut |this, member, at| this.splat(items, period, from, member, at))
    }

    /// Gives each member of an array or vector the same value with `write`.
    fn repeat(&mut self, ty: Type, at: u64, write: &mut dyn FnMut(&mut Self, Type, u64) -> Lowered<()>) -> Lowered<()> {
        let (count, relocations) = (self.count(ty)?, self.relocations.len());
        for index in 0..count {
            let (start, member) = self.member(ty, index, at)?;
            // Whole bytes that hold no address can be copied from the first member.
            if index == 1 && (start - at).is_multiple_of(8) && self.relocations.len() == relocations {
                self.copy_first(at / 8, (start - at) / 8, count);
                break;
            }
            with_stack(|| write(self, member, start))?;
        }
        Ok(())
    }

    /// Copies the first of the `count` members of `stride` bytes at `offset` to all the others.
    fn copy_first(&mut self, offset: u64, stride: u64, count: u64) {
        if self.whole_size == Some(stride * count) {
            self.window(0, stride);
            self.repeats = count;
        } else {
            repeat_start(self.window(offset, stride * count), stride as usize);
        }
    }

    /// The position and width of the scalar at `index`, of the `count` that nested arrays and vectors hold.
    fn locate(&mut self, mut index: u64, mut count: u64, mut ty: Type, mut at: u64) -> Lowered<(u64, u32)> {
        const MISFIT: &str = "its value does not fit its type";
        while ty.is::<llvm::ArrayType>(self.ir) {
            let members = self.count(ty)?;
            count = count.checked_div(members).filter(|&each| each > 0 && each * members == count).ok_or(MISFIT)?;
            (at, ty) = self.member(ty, index / count, at)?;
            index %= count;
        }
        let field = self.spreads.field(ty)?;
        if u64::from(field.lanes) != count {
            return Err(MISFIT.into());
        }
        Ok((at + index * u64::from(field.width), field.width))
    }

    pub(crate) fn put_whole(&mut self, bytes: &[u8], size: u64, at: u64) -> Lowered<()> {
        if bytes.len() as u64 != size {
            return Err(format!("its value has {} bytes, but its type has {size}", bytes.len()));
        }
        if self.bytes.len() as u64 == at / 8 {
            // A model's weights come this way, and are not to be written twice.
            self.bytes.extend_from_slice(bytes);
        } else {
            self.window(at / 8, size).copy_from_slice(bytes);
        }
        Ok(())
    }

    fn window(&mut self, offset: u64, size: u64) -> &mut [u8] {
        let end = (offset + size) as usize;
        self.bytes.resize(end.max(self.bytes.len()), 0);
        &mut self.bytes[offset as usize..end]
    }

    pub(crate) fn clear(&mut self, offset: u64, size: u64) {
        self.bytes.iter_mut().skip(offset as usize).take(size as usize).for_each(|byte| *byte = 0);
        self.relocations.extract_if(offset..offset + size, |_, _| true).for_each(drop);
    }

    pub(crate) fn put(&mut self, term: &Term, at: u64) -> Lowered<()> {
        let (offset, width) = (at / 8, term.number.width());
        self.relocations.remove(&offset);
        let addend = term.number.to_i64().unwrap_or(0);
        let (kind, symbol, addend) = match (term.plus, term.minus, width) {
            (None, None, _) if at.is_multiple_of(8) && width.is_multiple_of(8) => {
                let mut bytes = Vec::new();
                term.number.write_le_bytes(&mut bytes);
                return self.put_whole(&bytes, u64::from(width / 8), at);
            }
            // A lane that shares its bytes with others is set bit by bit.
            (None, None, _) => {
                for (bit, at) in (0..width).zip(at..) {
                    let byte = &mut self.window(at / 8, 1)[0];
                    *byte = *byte & !(1 << (at % 8)) | u8::from(term.number.bit(bit)) << (at % 8);
                }
                return Ok(());
            }
            (Some(symbol), None, 64) => (RelocationKind::Absolute, symbol, addend),
            // The linker subtracts the address of the field, which is `offset` more than the global's.
            (Some(symbol), minus @ Some(_), 32) if minus == self.owner => {
                (RelocationKind::Relative, symbol, addend + offset as i64)
            }
            _ => return Err("an address must be stored whole, or as a 32-bit distance from this global".into()),
        };
        self.window(offset, u64::from(width / 8)).fill(0);
        self.relocations.insert(offset, Relocation { offset, kind, symbol, addend });
        Ok(())
    }
}

/// The bits of each lane, if a constant has the same in all and is a vector whose chunks lie as in memory.
pub(crate) fn splat_bits(value: Attribute, field: Field, context: &Context) -> Option<u64> {
    let dense =
        value.cast::<DenseElementsAttr>(context).filter(|dense| field.is_plain_simd() && dense.is_splat(context))?;
    let is_exact = dense.element_type(context).scalar_width(context) == Some(field.width)
        && dense.count(context) == u64::from(field.lanes);
    let first = dense.bytes(context).get(..field.width as usize / 8).filter(|_| is_exact)?;
    Some(first.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
}
