//! Where the parts of an aggregate lie. Padding can hold bytes that a copy must keep, so the padding after element `i`
//! of `n` is a part too, with the index `n + i`.

use stratir::analysis::DataLayout;
use stratir::builtin::IntegerType;
use stratir::prelude::*;

use crate::llvm::{ArrayType, GepIndex, GepOp, PointerType, StructType};

/// Each use of a struct takes time in the number of its fields.
const MOST_FIELDS: usize = 1024;
/// An offset must fit in the constant index of an `llvm.getelementptr`.
const LARGEST: u64 = 1 << 28;

#[model(ty, implements(DestructurableType))]
struct StructParts(StructType);

impl DestructurableType for StructParts {
    fn part_count(self, context: &Context) -> Option<u64> {
        Some(self.0.fields(context).len() as u64).filter(|_| !self.0.is_opaque(context))
    }

    fn part_type(self, context: &Context, index: u64) -> Option<Type> {
        self.0.fields(context).get(usize::try_from(index).ok()?).copied()
    }
}

#[model(ty, implements(DestructurableType))]
struct ArrayParts(ArrayType);

impl DestructurableType for ArrayParts {
    fn part_count(self, context: &Context) -> Option<u64> {
        Some(self.0.length(context))
    }

    fn part_type(self, context: &Context, index: u64) -> Option<Type> {
        (index < self.0.length(context)).then(|| self.0.element_type(context))
    }
}

pub(super) fn attach(context: &mut Context) {
    context.attach::<StructParts>().attach::<ArrayParts>();
}

#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) index: u64,
    pub(super) offset: u64,
    pub(super) size: u64,
    pub(super) ty: Type,
}

enum Spacing {
    Fields(Vec<u64>),
    Stride(u64),
}

pub(super) struct Geometry<'a> {
    ir: &'a Ir,
    layout: &'a DataLayout,
    aggregate: AnyDestructurableType,
    spacing: Spacing,
    pub(super) count: u64,
    pub(super) size: u64,
}

impl<'a> Geometry<'a> {
    /// There is none unless the module settles the type's offsets.
    pub(super) fn of(ir: &'a Ir, layout: &'a DataLayout, ty: Type) -> Option<Self> {
        let (aggregate, size) = (
            ty.interface::<AnyDestructurableType>(ir)?,
            layout.settled_size(ir, ty).filter(|size| (1..LARGEST).contains(size))?,
        );
        let spacing = match ty.cast::<StructType>(ir) {
            Some(structure) if structure.fields(ir).len() > MOST_FIELDS => return None,
            Some(structure) => Spacing::Fields(structure.field_offsets(ir, layout)?),
            None => Spacing::Stride(layout.allocation_size(ir, ty.cast::<ArrayType>(ir)?.element_type(ir))?),
        };
        Some(Self { ir, layout, aggregate, spacing, count: aggregate.part_count(ir)?, size })
    }

    fn start(&self, element: u64) -> u64 {
        match &self.spacing {
            Spacing::Fields(offsets) => offsets.get(element as usize).copied().unwrap_or(self.size),
            Spacing::Stride(stride) => element * stride,
        }
    }

    /// The part at this index, unless it has no bytes.
    pub(super) fn part(&self, index: u64) -> Option<Part> {
        let (ir, element) = (self.ir, index % self.count);
        let (offset, ty) = (self.start(element), self.aggregate.part_type(ir, element)?);
        let size = self.layout.size(ir, ty)?;
        if index < self.count {
            return (size > 0).then_some(Part { index, offset, size, ty });
        }
        let gap = self.start(element + 1).checked_sub(offset + size).filter(|&gap| gap > 0)?;
        Some(Part {
            index,
            offset: offset + size,
            size: gap,
            ty: ArrayType::new(ir, IntegerType::signless(ir, 8), gap).into(),
        })
    }

    /// The part that holds the byte at `offset`.
    pub(super) fn part_at(&self, offset: u64) -> Option<Part> {
        let element = match &self.spacing {
            _ if offset >= self.size => return None,
            Spacing::Fields(offsets) => offsets.partition_point(|&start| start <= offset) as u64 - 1,
            Spacing::Stride(stride) => offset / stride,
        };
        self.part(element).filter(|part| offset < part.offset + part.size).or_else(|| self.part(self.count + element))
    }

    /// The parts that hold the first `length` bytes, in order.
    pub(super) fn prefix(&self, length: u64) -> impl Iterator<Item = Part> {
        std::iter::successors(self.part_at(0), |part| self.part_at(part.offset + part.size))
            .take_while(move |part| part.offset < length)
    }
}

/// Whether a load and a store of this type copy every one of its bytes. `budget` bounds the search.
pub(super) fn has_no_padding(ir: &Ir, layout: &DataLayout, ty: Type, budget: &mut u32) -> bool {
    *budget = budget.saturating_sub(1);
    let Some(geometry) = Geometry::of(ir, layout, ty).filter(|_| *budget > 0) else {
        return super::bits::plain_width(ir, layout, ty).is_some();
    };
    let distinct = if matches!(geometry.spacing, Spacing::Stride(_)) { 1 } else { geometry.count };
    (0..distinct).all(|index| {
        geometry.part(geometry.count + index).is_none()
            && geometry.part(index).is_none_or(|part| has_no_padding(ir, layout, part.ty, budget))
    })
}

pub(super) fn constant_index(ir: &Ir, index: GepIndex) -> Option<i64> {
    match index {
        GepIndex::Constant(index) => Some(index.into()),
        GepIndex::Value(value) => crate::llvm::instructions::int_constant(&FoldContext::new(ir), value)?.to_i64(),
    }
}

/// How many bytes past its base a scalar `llvm.getelementptr` points, if that is constant and the module settles it.
pub(crate) fn constant_offset(ir: &Ir, layout: &DataLayout, gep: GepOp) -> Option<i64> {
    gep.result(ir).ty(ir).cast::<PointerType>(ir)?;
    let (mut ty, mut offset) = (gep.element_type(ir), 0i64);
    for (position, index) in gep.indices(ir).enumerate() {
        let index = constant_index(ir, index)?;
        let step = if let Some(structure) = ty.cast::<StructType>(ir).filter(|_| position > 0) {
            ty = *structure.fields(ir).get(index as usize).filter(|_| structure.fields(ir).len() <= MOST_FIELDS)?;
            if index == 0 {
                continue;
            }
            layout.settled_size(ir, structure)?;
            i64::try_from(structure.field_offsets(ir, layout)?[index as usize]).ok()?
        } else {
            if position > 0 {
                ty = ty.cast::<ArrayType>(ir)?.element_type(ir);
            }
            if index == 0 { 0 } else { index.checked_mul(layout.settled_allocation_size(ir, ty)?.try_into().ok()?)? }
        };
        offset = offset.checked_add(step)?;
    }
    Some(offset)
}

/// A pointer `offset` bytes past `base`.
pub(super) fn displaced(rewriter: &mut Rewriter<'_>, base: Value, offset: u64) -> Value {
    if offset == 0 {
        return base;
    }
    let byte = IntegerType::signless(rewriter, 8);
    rewriter.create(GepOp::with_indices(rewriter, base, byte, [offset as i32])).result(rewriter)
}

/// The alignment that is left `offset` bytes past an address with `alignment`.
pub(super) fn alignment_at(alignment: u64, offset: u64) -> u64 {
    1 << (alignment.max(1) | offset).trailing_zeros()
}

/// Whether `size` bytes from the pointer are within its bounds, and it keeps the alignment that an access claims once
/// its part starts an allocation.
pub(super) fn is_within(
    ir: &Ir,
    layout: &DataLayout,
    bounds: Confined,
    size: Option<u64>,
    alignment: Option<u64>,
) -> bool {
    let end = size.and_then(|size| size.checked_add(bounds.offset()));
    end.zip(layout.settled_size(ir, bounds.within())).is_some_and(|(end, limit)| end <= limit)
        && alignment.is_some_and(|alignment| bounds.offset().is_multiple_of(alignment))
}
