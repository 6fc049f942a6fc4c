//! The bytes and relocations of a constant: an attribute, or the result of a global's initializer.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use stratir::builtin::{
    ArrayAttr, DenseElementsAttr, DenseResourceElementsAttr, FloatAttr, IntegerAttr, StringAttr, SymbolRefAttr,
};
use stratir::num::Int;
use stratir::prelude::*;
use stratir::with_stack;
use stratir_dialects::llvm::{self, GepIndex};

use crate::image::{Image, MAX_SIZE, Relocation, RelocationKind};
use crate::shape::Shapes;
use crate::{Lowered, refusal};

/// A number, plus the address of one symbol, minus that of another.
#[derive(Clone)]
pub(crate) struct Term {
    pub(crate) number: Int,
    pub(crate) plus: Option<usize>,
    pub(crate) minus: Option<usize>,
}

impl From<Int> for Term {
    fn from(number: Int) -> Self {
        Self { number, plus: None, minus: None }
    }
}

/// Writes one constant. Positions are in bits, since the lanes of a vector are packed.
pub(crate) struct Writer<'w, 'a> {
    ir: &'a Ir,
    image: &'a Image,
    shapes: &'w mut Shapes<'a>,
    /// The global that is written, if any.
    owner: Option<usize>,
    terms: HashMap<Value, Term>,
    /// Zeros at the end are left out.
    pub(crate) bytes: Vec<u8>,
    pub(crate) relocations: BTreeMap<u64, Relocation>,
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

/// What stands for the address of a block. Only `indirectbr` reads it, as the index of a jump table.
pub(crate) fn block_number(tag: llvm::BlockTagAttr, context: &Context) -> u64 {
    u64::from(tag.id(context)) + 1
}

impl<'w, 'a> Writer<'w, 'a> {
    pub(crate) fn new(ir: &'a Ir, image: &'a Image, shapes: &'w mut Shapes<'a>, owner: Option<usize>) -> Self {
        Self { ir, image, shapes, owner, terms: HashMap::new(), bytes: Vec::new(), relocations: BTreeMap::new() }
    }

    /// Computes the scalars of an initializer, and gives the value that it returns.
    pub(crate) fn evaluate(&mut self, block: Block) -> Result<Option<Value>> {
        let ir = self.ir;
        for op in block.ops(ir) {
            let Some(result) = op.results(ir).next() else { continue };
            if let Some(field) = self.shapes.field(result.ty(ir)).ok().filter(|field| !field.is_vector) {
                let term = self.term(op, field.width).map_err(|reason| refusal(ir, op, reason))?;
                self.terms.insert(result, term);
            }
        }
        Ok(block.last_op(ir).and_then(|last| last.operands(ir).next()))
    }

    pub(crate) fn known(&self, value: Value) -> Lowered<Term> {
        self.terms.get(&value).cloned().ok_or_else(|| "an initializer can compute only with scalars".into())
    }

    fn address(&self, name: StringAttr) -> Lowered<Term> {
        let symbol = self.image.symbol(name)?;
        if self.image.symbols[symbol].is_thread_local {
            return Err("the address of a thread-local variable is no constant".into());
        }
        Ok(Term { number: Int::zero(64), plus: Some(symbol), minus: None })
    }

    fn term(&mut self, op: Op, width: u32) -> Lowered<Term> {
        let ir = self.ir;
        let unknown = || "an initializer cannot compute this".to_owned();
        if let Some(constant) = op.cast::<llvm::ConstantOp>(ir) {
            return self.scalar(constant.value(ir), width);
        } else if let Some(address) = op.cast::<llvm::AddressOfOp>(ir) {
            return self.address(address.global_name(ir));
        } else if let Some(address) = op.cast::<llvm::DsoLocalEquivalentOp>(ir) {
            return self.address(address.function_name(ir));
        } else if let Some(address) = op.cast::<llvm::BlockAddressOp>(ir) {
            return Ok(Int::from_u64(64, block_number(address.block_addr(ir).tag(ir), ir)).into());
        } else if let Some(gep) = op.cast::<llvm::GepOp>(ir) {
            return self.element_address(gep);
        }
        let operands = op.operands(ir).map(|operand| self.known(operand)).collect::<Lowered<Vec<_>>>()?;
        let is_plain = operands.iter().all(|term| term.plus.is_none() && term.minus.is_none());
        let number = match (op.name(ir).trim_start_matches("llvm."), &operands[..]) {
            ("mlir.zero" | "mlir.undef" | "mlir.poison", _) => Int::zero(width),
            ("bitcast" | "addrspacecast" | "ptrtoint" | "inttoptr" | "trunc" | "zext" | "freeze", [a])
                if is_plain || width <= a.number.width() =>
            {
                return Ok(Term { number: a.number.zext_or_trunc(width), ..*a });
            }
            (name @ ("add" | "sub"), [a, b]) => {
                let negated = Term { number: b.number.wrapping_neg(), plus: b.minus, minus: b.plus };
                let b = if name == "sub" { &negated } else { b };
                if a.plus.and(b.plus).or(a.minus.and(b.minus)).is_some() {
                    return Err(unknown());
                }
                let (number, plus, minus) = (a.number.wrapping_add(&b.number), a.plus.or(b.plus), a.minus.or(b.minus));
                return Ok(if plus == minus { number.into() } else { Term { number, plus, minus } });
            }
            _ if !is_plain => return Err(unknown()),
            ("sext", [a]) => a.number.sext_or_trunc(width),
            ("mul", [a, b]) => a.number.wrapping_mul(&b.number),
            ("and", [a, b]) => &a.number & &b.number,
            ("or", [a, b]) => &a.number | &b.number,
            ("xor", [a, b]) => &a.number ^ &b.number,
            _ => return Err(unknown()),
        };
        Ok(number.into())
    }

    fn element_address(&mut self, gep: llvm::GepOp) -> Lowered<Term> {
        let (mut term, mut ty) = (self.known(gep.base(self.ir))?, gep.element_type(self.ir));
        for (depth, index) in gep.indices(self.ir).enumerate() {
            let index = match index {
                GepIndex::Constant(index) => i64::from(index),
                GepIndex::Value(value) => match self.known(value)? {
                    Term { number, plus: None, minus: None } => number.sext_or_trunc(64).to_i64().unwrap_or(0),
                    _ => return Err("an index in an initializer cannot be an address".into()),
                },
            } as u64;
            let offset;
            (offset, ty) = match depth {
                0 => (self.shapes.size(ty)?.wrapping_mul(index), ty),
                _ => self.shapes.member(ty, index)?,
            };
            term.number = term.number.wrapping_add(&Int::from_u64(64, offset));
        }
        Ok(term)
    }

    fn scalar(&self, value: Attribute, width: u32) -> Lowered<Term> {
        let ir = self.ir;
        match value.cast::<llvm::SymbolAddrAttr>(ir).map(|address| address.symbol(ir)).or(value.cast(ir)) {
            Some(symbol) => self.address(SymbolRefAttr::root(symbol, ir)),
            None => Ok(number(value, width, ir).ok_or("its value does not fit its type")?.into()),
        }
    }

    /// Writes a value of an initializer that has been evaluated.
    pub(crate) fn value(&mut self, mut value: Value, at: u64) -> Lowered<()> {
        let (ir, ty) = (self.ir, value.ty(self.ir));
        if let Some(term) = self.terms.get(&value).cloned() {
            return self.put(&term, at);
        }
        // A table is a chain of insertions as long as itself, which is too long to recurse along.
        let mut insertions = Vec::new();
        let first = loop {
            let op = value.defining_op(ir).ok_or("an initializer takes no arguments")?;
            let position = if let Some(insert) = op.cast::<llvm::InsertValueOp>(ir) {
                insert.position(ir).iter().map(|&index| index as u64).collect()
            } else if let Some(insert) = op.cast::<llvm::InsertElementOp>(ir) {
                vec![self.known(insert.position(ir))?.number.to_u64().unwrap_or(u64::MAX)]
            } else {
                break op;
            };
            insertions.push((position, op.operand(ir, 1)));
            value = op.operand(ir, 0);
        };
        match (first.cast::<llvm::ConstantOp>(ir), first.name(ir)) {
            (Some(constant), _) => self.attribute(constant.value(ir), ty, at)?,
            (_, "llvm.mlir.zero" | "llvm.mlir.undef" | "llvm.mlir.poison") => {}
            (_, name) => return Err(format!("an initializer cannot compute an aggregate with `{name}`")),
        }
        for (position, member) in insertions.into_iter().rev() {
            let (mut at, mut ty) = (at, ty);
            for index in position {
                (at, ty) = self.member(ty, index, at)?;
            }
            if !self.terms.contains_key(&member) {
                self.clear(at / 8, self.shapes.size(ty)?);
            }
            with_stack(|| self.value(member, at))?;
        }
        Ok(())
    }

    fn count(&self, ty: Type) -> Lowered<u64> {
        self.shapes.member_count(ty).map_or_else(|| Ok(self.shapes.field(ty)?.lanes.into()), Ok)
    }

    fn member(&mut self, ty: Type, index: u64, at: u64) -> Lowered<(u64, Type)> {
        if index >= self.count(ty)? {
            return Err("its value has more elements than its type".into());
        } else if self.shapes.member_count(ty).is_none() {
            return Ok((at + index * u64::from(self.shapes.field(ty)?.width), ty.element_or_self(self.ir)));
        }
        self.shapes.member(ty, index).map(|(offset, member)| (at + 8 * offset, member))
    }

    /// Writes an attribute as a value of type `ty`, over zeros.
    pub(crate) fn attribute(&mut self, value: Attribute, ty: Type, at: u64) -> Lowered<()> {
        let (ir, size) = (self.ir, self.shapes.size(ty)?);
        let items = value.cast::<llvm::AggregateAttr>(ir).map(|all| all.items(ir)).or(value.cast::<ArrayAttr>(ir));
        if size > MAX_SIZE {
            Err(format!("it takes more than {MAX_SIZE} bytes"))
        } else if size == 0
            || value.is::<llvm::ZeroAttr>(ir)
            || value.is::<llvm::UndefAttr>(ir)
            || value.is::<llvm::PoisonAttr>(ir)
        {
            Ok(())
        } else if let Some(items) = items {
            (0..).zip(items.items(ir)).try_for_each(|(index, &item)| {
                let (at, member) = self.member(ty, index, at)?;
                with_stack(|| self.attribute(item, member, at))
            })
        } else if let Some(splat) = value.cast::<llvm::SplatAttr>(ir) {
            (0..self.count(ty)?).try_for_each(|index| {
                let (at, member) = self.member(ty, index, at)?;
                with_stack(|| self.attribute(splat.element(ir), member, at))
            })
        } else if let Some(dense) = value.cast::<DenseElementsAttr>(ir) {
            let from = dense.element_type(ir);
            if from.scalar_width(ir).is_none() {
                return Err("its elements must be integers or floats".into());
            } else if dense.is_splat(ir) && dense.bits(ir).take(1).all(|bits| bits.is_zero()) {
                return Ok(());
            }
            self.elements(&mut dense.bits(ir).cycle().take(dense.count(ir) as usize), from, ty, at)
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
            let field = self.shapes.field(ty).ok().filter(|field| !field.is_vector);
            let field = field.ok_or_else(|| format!("a `#{}` of this type is not supported", value.kind_name(ir)))?;
            self.put(&self.scalar(value, field.width)?, at)
        }
    }

    fn elements(&mut self, items: &mut dyn Iterator<Item = Int>, from: Type, ty: Type, at: u64) -> Lowered<()> {
        if self.shapes.member_count(ty).is_some() {
            return (0..self.count(ty)?).try_for_each(|index| {
                let (at, member) = self.member(ty, index, at)?;
                with_stack(|| self.elements(items, from, member, at))
            });
        }
        let field = self.shapes.field(ty)?;
        (0..u64::from(field.lanes)).try_for_each(|lane| {
            let bits = items.next().ok_or("its value has fewer elements than its type")?;
            self.put(&resize(&bits, from, field.width, self.ir).into(), at + lane * u64::from(field.width))
        })
    }

    fn put_whole(&mut self, bytes: &[u8], size: u64, at: u64) -> Lowered<()> {
        if bytes.len() as u64 != size {
            return Err(format!("its value has {} bytes, but its type has {size}", bytes.len()));
        }
        self.window(at / 8, size).copy_from_slice(bytes);
        Ok(())
    }

    fn window(&mut self, offset: u64, size: u64) -> &mut [u8] {
        let end = (offset + size) as usize;
        self.bytes.resize(end.max(self.bytes.len()), 0);
        &mut self.bytes[offset as usize..end]
    }

    fn clear(&mut self, offset: u64, size: u64) {
        self.bytes.iter_mut().skip(offset as usize).take(size as usize).for_each(|byte| *byte = 0);
        self.relocations.extract_if(offset..offset + size, |_, _| true).for_each(drop);
    }

    fn put(&mut self, term: &Term, at: u64) -> Lowered<()> {
        let (offset, width) = (at / 8, term.number.width());
        self.relocations.remove(&offset);
        let addend = term.number.to_i64().unwrap_or(0);
        let (kind, symbol, addend) = match (term.plus, term.minus, width) {
            (None, None, _) if at.is_multiple_of(8) && width.is_multiple_of(8) => {
                let mut bytes = Vec::new();
                term.number.write_le_bytes(&mut bytes);
                return self.put_whole(&bytes, u64::from(width / 8), at);
            }
            (None, None, _) => {
                for (bit, at) in (0..width).zip(at..) {
                    let byte = &mut self.window(at / 8, 1)[0];
                    *byte = *byte & !(1 << (at % 8)) | u8::from(term.number.bit(bit)) << (at % 8);
                }
                return Ok(());
            }
            (Some(symbol), None, 64) => (RelocationKind::Absolute, symbol, addend),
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
