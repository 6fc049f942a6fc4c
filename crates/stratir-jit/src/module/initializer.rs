//! The value of a global's initializer. The `llvm` dialect's evaluator computes with numbers; this adds addresses.

use std::rc::Rc;

use hashbrown::HashMap;
use stratir::builtin::{ArrayAttr, VectorType};
use stratir::num::Int;
use stratir::prelude::*;
use stratir::with_stack;
use stratir_dialect_llvm::llvm::{self, ConstantStore, GepIndex};

use super::data::{Term, Writer, block_number, is_all_zeros};
use crate::{Lowered, refusal};

/// An index in [`Initializer::constants`].
pub(crate) type ConstantId = usize;

/// A constant, which is turned into bytes only when it must be. A table is built by as many insertions as it has
/// members, so a copy for each would take quadratic time.
#[derive(Clone)]
enum Form {
    /// Every scalar has this form.
    Scalar(Term),
    /// It also stands for what is undefined or poison.
    Zeros,
    Attribute(Attribute),
    /// What starts at a bit of some bytes. Zeros at their end are left out.
    Bytes {
        bytes: Rc<[u8]>,
        at: u64,
    },
    Insert {
        base: ConstantId,
        position: Vec<u64>,
        member: ConstantId,
    },
}

/// Evaluates one initializer.
pub(crate) struct Initializer<'i, 'w, 'a> {
    ir: &'w Ir,
    /// It stays empty until [`Self::write`], and so also serves to turn a constant into bytes on the way.
    writer: &'i mut Writer<'w, 'a>,
    constants: Vec<(Type, Form)>,
    /// Why a method of [`ConstantStore`] gave nothing.
    problem: Option<String>,
}

const UNKNOWN: &str = "an initializer cannot compute this";

impl<'i, 'w, 'a> Initializer<'i, 'w, 'a> {
    pub(crate) fn new(ir: &'w Ir, writer: &'i mut Writer<'w, 'a>) -> Self {
        Self { ir, writer, constants: Vec::new(), problem: None }
    }

    /// The constant that the block returns.
    pub(crate) fn evaluate(&mut self, block: Block) -> Result<Option<ConstantId>> {
        let (ir, mut values) = (self.ir, HashMap::new());
        for op in block.ops(ir) {
            let Some(result) = op.results(ir).next() else { continue };
            let operands: Option<Vec<_>> = op.operands(ir).map(|operand| values.get(&operand).copied()).collect();
            let operands = operands.ok_or_else(|| refusal(ir, op, "an initializer takes no arguments"))?;
            let constant = self.op(op, &operands, result.ty(ir)).map_err(|reason| refusal(ir, op, reason))?;
            values.insert(result, constant);
        }
        let returned = block.last_op(ir).and_then(|last| last.operands(ir).next());
        Ok(returned.and_then(|value| values.get(&value).copied()))
    }

    fn op(&mut self, op: Op, operands: &[ConstantId], ty: Type) -> Lowered<ConstantId> {
        let ir = self.ir;
        let term = if let Some(constant) = op.cast::<llvm::ConstantOp>(ir) {
            return self.attribute(constant.value(ir), ty);
        } else if op.is::<llvm::ZeroOp>(ir) || op.is::<llvm::UndefOp>(ir) || op.is::<llvm::PoisonOp>(ir) {
            return Ok(self.poison(ty));
        } else if op.is::<llvm::BitcastOp>(ir) && self.constants[operands[0]].0 == ty {
            return Ok(operands[0]);
        } else if op.is::<llvm::BitcastOp>(ir) && op.operands(ir).types().chain([ty]).any(|ty| ty.is::<VectorType>(ir))
        {
            return self.regroup(operands[0], ty);
        } else if let Some(address) = op.cast::<llvm::AddressOfOp>(ir) {
            self.writer.address(address.global_name(ir))?
        } else if let Some(address) = op.cast::<llvm::DsoLocalEquivalentOp>(ir) {
            self.writer.address(address.function_name(ir))?
        } else if let Some(address) = op.cast::<llvm::BlockAddressOp>(ir) {
            Int::from_u64(64, block_number(address.block_addr(ir).tag(ir), ir)).into()
        } else {
            let result = llvm::evaluate_op(ir, op, operands, self);
            return result.ok_or_else(|| self.problem.take().unwrap_or_else(|| UNKNOWN.into()));
        };
        Ok(self.keep(ty, Form::Scalar(term)))
    }

    fn keep(&mut self, ty: Type, form: Form) -> ConstantId {
        self.constants.push((ty, form));
        self.constants.len() - 1
    }

    fn scalar_width(&self, ty: Type) -> Option<u32> {
        self.writer.spreads.field(ty).ok().filter(|field| !field.is_vector).map(|field| field.width)
    }

    pub(crate) fn term(&self, id: ConstantId) -> Lowered<Term> {
        match &self.constants[id].1 {
            Form::Scalar(term) => Ok(term.clone()),
            _ => Err(UNKNOWN.into()),
        }
    }

    fn attribute(&mut self, value: Attribute, ty: Type) -> Lowered<ConstantId> {
        let form = match self.scalar_width(ty) {
            _ if is_all_zeros(value, self.ir) => return Ok(self.poison(ty)),
            Some(width) => Form::Scalar(self.writer.scalar(value, width)?),
            None => Form::Attribute(value),
        };
        Ok(self.keep(ty, form))
    }

    /// The constant of type `ty` that starts at a bit of `bytes`.
    fn read(&mut self, bytes: Rc<[u8]>, at: u64, ty: Type) -> ConstantId {
        let Some(width) = self.scalar_width(ty) else { return self.keep(ty, Form::Bytes { bytes, at }) };
        let covering = at / 8..(at + u64::from(width)).div_ceil(8);
        let around: Vec<_> = covering.map(|index| bytes.get(index as usize).copied().unwrap_or(0)).collect();
        let bits = Int::from_le_bytes(8 * around.len() as u32, &around).lshr((at % 8) as u32);
        self.number(ty, bits.zext_or_trunc(width))
    }

    fn bytes_of(&mut self, id: ConstantId) -> Lowered<Rc<[u8]>> {
        self.write(id, 0)?;
        if !self.writer.relocations.is_empty() {
            return Err("an initializer cannot take an address apart".into());
        }
        Ok(std::mem::take(&mut self.writer.bytes).into())
    }

    /// A bitcast from or to a vector.
    fn regroup(&mut self, id: ConstantId, ty: Type) -> Lowered<ConstantId> {
        let (from, to) = (self.writer.spreads.field(self.constants[id].0)?, self.writer.spreads.field(ty)?);
        if u64::from(from.lanes) * u64::from(from.width) != u64::from(to.lanes) * u64::from(to.width) {
            return Err("its operand and its result differ in size".into());
        }
        let bytes = self.bytes_of(id)?;
        Ok(self.read(bytes, 0, ty))
    }

    fn member(&mut self, mut aggregate: ConstantId, index: u64) -> Lowered<ConstantId> {
        // Go back to where the whole member was last set, and note the later insertions into it.
        let mut later = Vec::new();
        let mut found = loop {
            match &self.constants[aggregate].1 {
                Form::Insert { position, member, .. } if position[..] == [index] => break *member,
                Form::Insert { base, position, member } => {
                    if position[0] == index {
                        later.push((position[1..].to_vec(), *member));
                    }
                    aggregate = *base;
                }
                _ => break self.original_member(aggregate, index)?,
            }
        };
        for (position, member) in later.into_iter().rev() {
            found = self.keep(self.constants[found].0, Form::Insert { base: found, position, member });
        }
        Ok(found)
    }

    /// A member of an aggregate that is no insertion.
    fn original_member(&mut self, aggregate: ConstantId, index: u64) -> Lowered<ConstantId> {
        let (ir, (whole, form)) = (self.ir, self.constants[aggregate].clone());
        let (offset, ty) = self.writer.member(whole, index, 0)?;
        let value = match form {
            Form::Attribute(value) => value,
            Form::Bytes { bytes, at } => return Ok(self.read(bytes, at + offset, ty)),
            _ => return Ok(self.poison(ty)),
        };
        // Only lists and splats can hold addresses.
        if let Some(items) =
            value.cast::<llvm::AggregateAttr>(ir).map(|all| all.items(ir)).or(value.cast::<ArrayAttr>(ir))
        {
            let item = items.items(ir).get(index as usize).ok_or("its value has fewer elements than its type")?;
            return self.attribute(*item, ty);
        } else if let Some(splat) = value.cast::<llvm::SplatAttr>(ir) {
            return self.attribute(splat.element(ir), ty);
        }
        let bytes = self.bytes_of(aggregate)?;
        self.constants[aggregate].1 = Form::Bytes { bytes: Rc::clone(&bytes), at: 0 };
        Ok(self.read(bytes, offset, ty))
    }

    /// What a linker can compute: an address plus a number, less another address.
    fn with_addresses(&mut self, op: Op, operands: &[ConstantId], ty: Type) -> Lowered<Term> {
        let ir = self.ir;
        let width = self.writer.spreads.field(ty)?.width;
        let terms = operands.iter().map(|&id| self.term(id)).collect::<Lowered<Vec<_>>>()?;
        if let Some(gep) = op.cast::<llvm::GepOp>(ir) {
            return self.element_address(gep, &terms);
        }
        let keeps_low_bits = op.is::<llvm::PtrToIntOp>(ir)
            || op.is::<llvm::IntToPtrOp>(ir)
            || op.is::<llvm::AddrSpaceCastOp>(ir)
            || op.is::<llvm::BitcastOp>(ir)
            || op.is::<llvm::TruncOp>(ir);
        let result = match &terms[..] {
            // No relocation fills the bits above an address with zeros.
            [a] if keeps_low_bits && (a.is_number() || width <= a.number.width()) => {
                Some(Term { number: a.number.zext_or_trunc(width), ..*a })
            }
            [a, b] if op.is::<llvm::AddOp>(ir) => a.add(b),
            [a, b] if op.is::<llvm::SubOp>(ir) => a.add(&b.negated()),
            _ => None,
        };
        result.ok_or_else(|| UNKNOWN.into())
    }

    fn element_address(&mut self, gep: llvm::GepOp, operands: &[Term]) -> Lowered<Term> {
        let (mut term, mut ty) = (operands[0].clone(), gep.element_type(self.ir));
        let mut dynamic = operands[1..].iter();
        for (depth, index) in gep.indices(self.ir).enumerate() {
            let index = match index {
                GepIndex::Constant(index) => i64::from(index) as u64,
                GepIndex::Value(_) => {
                    let index = dynamic.next().filter(|index| index.is_number());
                    let index = index.ok_or("an index in an initializer cannot be an address")?;
                    index.number.sext_or_trunc(64).to_u64().unwrap_or(0)
                }
            };
            // The first index steps over whole values, and each other one goes into a member.
            let offset;
            (offset, ty) = match depth {
                0 => (self.writer.spreads.size(ty)?.wrapping_mul(index), ty),
                _ => self.writer.spreads.member(ty, index)?,
            };
            term.number = term.number.wrapping_add(&Int::from_u64(term.number.width(), offset));
        }
        Ok(term)
    }

    /// Writes a constant over zeros, from the bit `at` on.
    pub(crate) fn write(&mut self, mut id: ConstantId, at: u64) -> Lowered<()> {
        let ty = self.constants[id].0;
        // A table is a chain of insertions as long as itself, which is too long to recurse along.
        let mut insertions = Vec::new();
        loop {
            match &self.constants[id].1 {
                Form::Insert { base, position, member } => {
                    insertions.push((position.clone(), *member));
                    id = *base;
                    continue;
                }
                Form::Scalar(term) => return self.writer.put(term, at),
                Form::Zeros => self.writer.checked_size(ty).map(drop)?,
                Form::Attribute(value) => self.writer.attribute(*value, ty, at)?,
                Form::Bytes { bytes, at: from } => {
                    let rest = bytes.get((from / 8) as usize..).unwrap_or_default();
                    let size = self.writer.checked_size(ty)?.min(rest.len() as u64);
                    self.writer.put_whole(&rest[..size as usize], size, at)?;
                }
            }
            break;
        }
        for (position, member) in insertions.into_iter().rev() {
            let (mut at, mut ty) = (at, ty);
            for index in position {
                (at, ty) = self.writer.member(ty, index, at)?;
            }
            // A scalar sets all its bits, but an aggregate leaves out its zeros.
            if !matches!(self.constants[member].1, Form::Scalar(_)) {
                self.writer.clear(at / 8, self.writer.spreads.size(ty)?);
            }
            with_stack(|| self.write(member, at))?;
        }
        Ok(())
    }

    fn noting_problem<T>(&mut self, result: Lowered<T>) -> Option<T> {
        result.map_err(|problem| self.problem = Some(problem)).ok()
    }
}

impl ConstantStore for Initializer<'_, '_, '_> {
    type Constant = ConstantId;

    fn known_bits(&self, scalar: ConstantId) -> Option<Int> {
        self.term(scalar).ok().filter(Term::is_number).map(|term| term.number)
    }

    fn number(&mut self, ty: Type, bits: Int) -> ConstantId {
        self.keep(ty, Form::Scalar(bits.into()))
    }

    fn poison(&mut self, ty: Type) -> ConstantId {
        match self.scalar_width(ty) {
            Some(width) => self.number(ty, Int::zero(width)),
            None => self.keep(ty, Form::Zeros),
        }
    }

    fn extract(&mut self, aggregate: ConstantId, index: u64) -> Option<ConstantId> {
        let member = self.member(aggregate, index);
        self.noting_problem(member)
    }

    fn insert(&mut self, base: ConstantId, position: &[u64], member: ConstantId) -> Option<ConstantId> {
        Some(self.keep(self.constants[base].0, Form::Insert { base, position: position.to_vec(), member }))
    }

    fn symbolic(&mut self, op: Op, operands: &[ConstantId], ty: Type) -> Option<ConstantId> {
        // No constant here is poison, so there is nothing to freeze.
        if op.is::<llvm::FreezeOp>(self.ir) {
            return Some(operands[0]);
        }
        let term = self.with_addresses(op, operands, ty);
        let term = self.noting_problem(term)?;
        Some(self.keep(ty, Form::Scalar(term)))
    }
}
