//! A ranked memref is `{allocated, aligned, offset, sizes, strides}`, without the last two at rank 0. An unranked one
//! is its rank and the address of such a descriptor.

use stratir::builtin::{DYNAMIC, IntegerAttr, MemRefType, UnrankedMemRefType};
use stratir::convert::Converter;
use stratir::num::Int;
use stratir::prelude::*;

use super::lean::is_lean;
use crate::convert::emit::{Emit, pointer_type, struct_type};
use crate::memref::Strides;
use crate::{llvm, memory};

/// The LLVM address space for a memory space.
pub(super) fn address_space(context: &Context, space: Option<Attribute>) -> Option<u32> {
    // These say which threads share a buffer. On the CPU, all are in the one memory.
    let is_named = |space: Attribute| {
        space.is::<memory::AddressSpaceAttr>(context) || space.kind_name(context) == "gpu.address_space"
    };
    match space {
        Some(space) if !is_named(space) => {
            // LLVM has 24 bits for it.
            space
                .cast::<IntegerAttr>(context)?
                .value(context)
                .to_u64()?
                .try_into()
                .ok()
                .filter(|&space| space < 1 << 24)
        }
        _ => Some(0),
    }
}

/// `index` is the integer type of its numbers. There is no descriptor if one of those is known not to fit.
pub(in crate::convert) fn descriptor_type(context: &Context, memref: MemRefType, index: Type) -> Option<Type> {
    let (layout, width) = (Strides::of(context, memref)?, index.int_width(context)?);
    let fits = |&number: &i64| number == DYNAMIC || Int::from_i64(width, number).to_i64() == Some(number);
    let count = Type::from(memref).element_count(context).map(|count| count.min(i64::MAX as u64) as i64);
    let others = [layout.offset(), count.unwrap_or(DYNAMIC)];
    memref.shape(context).iter().chain(layout.strides()).chain(&others).all(fits).then_some(())?;
    let rank = layout.strides().len();
    let pointer = llvm::PointerType::new(context, address_space(context, memref.memory_space(context))?).into();
    let list = llvm::ArrayType::new(context, index, rank as u64).into();
    let fields = [pointer, pointer, index, list, list];
    Some(struct_type(context, &fields[..if rank == 0 { 3 } else { 5 }]))
}

/// The numbers of a descriptor, where the memref's type has them all.
pub(in crate::convert) struct StaticLayout {
    sizes: Vec<Number>,
    strides: Vec<Number>,
    offset: Number,
}

impl StaticLayout {
    pub(in crate::convert) fn of(context: &Context, memref: MemRefType) -> Option<Self> {
        let known = |&number: &i64| (number != DYNAMIC).then_some(Number::Known(number));
        let layout = Strides::of(context, memref)?;
        Some(Self {
            sizes: memref.shape(context).iter().map(known).collect::<Option<_>>()?,
            strides: layout.strides().iter().map(known).collect::<Option<_>>()?,
            offset: known(&layout.offset())?,
        })
    }

    /// The descriptor, of type `ty`, of the buffer that starts at `pointer`.
    pub(in crate::convert) fn describe(&self, rw: &mut Converter<'_>, ty: Type, pointer: Value) -> Value {
        pack(rw, ty, [pointer; 2], self.offset, [&self.sizes, &self.strides])
    }
}

/// A number that may be known now.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Number {
    Known(i64),
    Value(Value),
}

impl Number {
    /// The numbers of a list in which each `DYNAMIC` stands for the next of `values`.
    pub(super) fn mixed(list: &[i64], values: &mut impl Iterator<Item = Value>) -> Vec<Self> {
        let number =
            |&known: &i64| (known == DYNAMIC).then(|| values.next()).flatten().map_or(Self::Known(known), Self::Value);
        list.iter().map(number).collect()
    }

    pub(super) fn value(self, rw: &mut Converter<'_>) -> Value {
        match self {
            Self::Known(number) => rw.index(number),
            Self::Value(value) => value,
        }
    }

    fn combine<T: OpHandle>(self, rw: &mut Converter<'_>, other: Self, unit: i64, fold: fn(i64, i64) -> i64) -> Self {
        match (self, other) {
            (Self::Known(lhs), Self::Known(rhs)) => Self::Known(fold(lhs, rhs)),
            (Self::Known(known), rest) | (rest, Self::Known(known)) if known == unit => rest,
            _ => {
                let (lhs, rhs) = (self.value(rw), other.value(rw));
                Self::Value(rw.binary::<T>(lhs, rhs))
            }
        }
    }

    pub(super) fn plus(self, rw: &mut Converter<'_>, other: Self) -> Self {
        self.combine::<llvm::AddOp>(rw, other, 0, i64::wrapping_add)
    }

    pub(super) fn times(self, rw: &mut Converter<'_>, other: Self) -> Self {
        self.combine::<llvm::MulOp>(rw, other, 1, i64::wrapping_mul)
    }

    /// `self` plus the sum of each index times its stride.
    pub(super) fn moved(self, rw: &mut Converter<'_>, indices: impl Iterator<Item = Self>, strides: &[Self]) -> Self {
        indices.zip(strides).fold(self, |sum, (index, &stride)| {
            let term = index.times(rw, stride);
            sum.plus(rw, term)
        })
    }
}

/// Row-major strides whose last is `unit`, and the stride that a further dimension in front would have.
pub(super) fn dense_strides(rw: &mut Converter<'_>, sizes: &[Number], unit: Number) -> (Vec<Number>, Number) {
    let (mut strides, mut running) = (vec![unit; sizes.len()], unit);
    for (stride, &size) in strides.iter_mut().zip(sizes).rev() {
        *stride = running;
        running = running.times(rw, size);
    }
    (strides, running)
}

/// Makes a descriptor of type `ty` from the allocated and aligned pointers, and the layout.
pub(super) fn pack(
    rw: &mut Converter<'_>,
    ty: Type,
    pointers: [Value; 2],
    offset: Number,
    layout: [&[Number]; 2],
) -> Value {
    let offset = offset.value(rw);
    let mut whole = rw.aggregate(ty, &[pointers[0], pointers[1], offset]);
    for (field, numbers) in (3..).zip(layout) {
        for (dim, number) in (0..).zip(numbers) {
            let value = number.value(rw);
            whole = rw.insert(whole, &[field, dim], value);
        }
    }
    whole
}

/// As [`pack`], for the result of `op`. If that is [lean](super::lean), the numbers that its type has are left out.
pub(super) fn pack_result(
    rw: &mut Converter<'_>,
    (op, ty): (Op, Type),
    pointers: [Value; 2],
    offset: Number,
    layout: [&[Number]; 2],
) -> Value {
    let memref = op.result_at(rw, 0).ty_as::<MemRefType>(rw);
    let Some(known) = Strides::of(rw, memref).filter(|_| is_lean(rw, op)) else {
        return pack(rw, ty, pointers, offset, layout);
    };
    let mut open = Vec::from_iter((known.offset() == DYNAMIC).then(|| (vec![2], offset)));
    for ((field, numbers), known) in (3..).zip(layout).zip([memref.shape(rw), known.strides()]) {
        let all = (0..).zip(numbers).zip(known).filter(|(_, known)| **known == DYNAMIC);
        open.extend(all.map(|((dim, &number), _)| (vec![field, dim], number)));
    }
    open.into_iter().fold(rw.aggregate(ty, &pointers), |whole, (position, number)| {
        let value = number.value(rw);
        rw.insert(whole, &position, value)
    })
}

/// A lowered ranked memref. What its type says is not read from it.
pub(in crate::convert) struct Descriptor {
    value: Value,
    pub(super) shape: Vec<i64>,
    pub(super) layout: Strides,
    pub(in crate::convert) element: Type,
}

impl Descriptor {
    pub(in crate::convert) fn new(rw: &Converter<'_>, original: Value, value: Value) -> Result<Self, NoMatch> {
        let ty = original.ty(rw).cast::<MemRefType>(rw).ok_or("its memref has no rank")?;
        let (layout, element) =
            (Strides::of(rw, ty).ok_or("its memref is not strided")?, rw.convert_type(ty.element_type(rw))?);
        Ok(Self { value, shape: ty.shape(rw).to_vec(), layout, element })
    }

    /// The allocated (0) or aligned (1) pointer.
    pub(super) fn pointer(&self, rw: &mut Converter<'_>, field: i64) -> Value {
        rw.extract(self.value, &[field], self.value.ty_as::<llvm::StructType>(rw).fields(rw)[0])
    }

    pub(super) fn pointers(&self, rw: &mut Converter<'_>) -> [Value; 2] {
        [0, 1].map(|field| self.pointer(rw, field))
    }

    fn read(&self, rw: &mut Converter<'_>, known: i64, position: &[i64]) -> Number {
        match known {
            DYNAMIC => Number::Value(rw.extract(self.value, position, rw.index_type())),
            _ => Number::Known(known),
        }
    }

    pub(super) fn offset(&self, rw: &mut Converter<'_>) -> Number {
        self.read(rw, self.layout.offset(), &[2])
    }

    pub(super) fn size(&self, rw: &mut Converter<'_>, dim: usize) -> Number {
        self.read(rw, self.shape[dim], &[3, dim as i64])
    }

    pub(super) fn sizes(&self, rw: &mut Converter<'_>) -> Vec<Number> {
        (0..self.shape.len()).map(|dim| self.size(rw, dim)).collect()
    }

    pub(super) fn strides(&self, rw: &mut Converter<'_>) -> Vec<Number> {
        (0..).zip(self.layout.strides()).map(|(dim, &known)| self.read(rw, known, &[4, dim])).collect()
    }

    /// The stride of the last dimension, unless it is known to be 1.
    #[cfg(feature = "vector")]
    pub(in crate::convert) fn last_stride(&self, rw: &mut Converter<'_>) -> Option<Value> {
        let (dim, &known) = self.layout.strides().iter().enumerate().next_back()?;
        (known != 1).then(|| self.read(rw, known, &[4, dim as i64]).value(rw))
    }

    /// The address that is `steps` after `first`, along the dimensions just before the last.
    #[cfg(feature = "vector")]
    pub(in crate::convert) fn row_address(&self, rw: &mut Converter<'_>, first: Value, steps: &[i64]) -> Value {
        let mut offset = Number::Known(0);
        let dimensions = self.layout.strides().iter().enumerate().rev().skip(1);
        for ((dim, &known), &step) in dimensions.zip(steps.iter().rev()).filter(|(_, step)| **step != 0) {
            let term = self.read(rw, known, &[4, dim as i64]).times(rw, Number::Known(step));
            offset = offset.plus(rw, term);
        }
        match offset {
            Number::Known(0) => first,
            // An index that is written in the op has 29 bits.
            Number::Known(number) if number.unsigned_abs() < 1 << 28 => rw.advance(first, self.element, number as i32),
            _ => {
                let offset = offset.value(rw);
                rw.advance(first, self.element, offset)
            }
        }
    }

    /// The address of an element, or with no indices that of the first.
    pub(in crate::convert) fn address(&self, rw: &mut Converter<'_>, indices: &[Value]) -> Value {
        let (base, offset) = (self.pointer(rw, 1), self.offset(rw));
        let strides = if indices.is_empty() { Vec::new() } else { self.strides(rw) };
        match offset.moved(rw, indices.iter().copied().map(Number::Value), &strides) {
            Number::Known(0) => base,
            position => {
                let position = position.value(rw);
                rw.advance(base, self.element, position)
            }
        }
    }
}

/// The allocated and aligned pointers of a memref that may have no rank.
pub(super) fn any_pointers(rw: &mut Converter<'_>, original: Value, value: Value) -> Result<[Value; 2], NoMatch> {
    let Some(unranked) = original.ty(rw).cast::<UnrankedMemRefType>(rw) else {
        return Ok(Descriptor::new(rw, original, value)?.pointers(rw));
    };
    let space = address_space(rw, unranked.memory_space(rw)).ok_or("its memory space is not a number")?;
    let (pointer, first) = (llvm::PointerType::new(rw, space).into(), rw.extract(value, &[1], pointer_type(rw)));
    let second = rw.advance(first, pointer, 1);
    Ok([first, second].map(|address| rw.emit::<llvm::LoadOp>(&[address], pointer)))
}
