//! How a type is laid out in memory, and the scalars that a value of it consists of.
//!
//! The layout is the host's, so that buffers are copied as bytes.

use std::rc::Rc;

use hashbrown::HashMap;
use stratir::builtin::{MemRefType, VectorType};
use stratir::prelude::*;
use stratir::with_stack;
use stratir_dialects::{gpu, memory};

use crate::number::Kind;

/// The most scalars in one value. Memory has no such limit.
const MAX_LANES: u64 = 1 << 16;

/// The most bytes in one type, so that every position fits the 32 bits of an address.
pub(crate) const MAX_SIZE: u64 = i32::MAX as u64;

#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    /// The size of its largest scalar. Addresses of the type count in these.
    pub(crate) unit: u64,
    pub(crate) lanes: u64,
    pub(crate) holds_addresses: bool,
    pub(crate) holds_indices: bool,
    /// Whether it holds a vector whose elements the host packs bit by bit.
    pub(crate) is_packed: bool,
}

impl Layout {
    const EMPTY: Self = Self {
        size: 0,
        alignment: 1,
        unit: 1,
        lanes: 0,
        holds_addresses: false,
        holds_indices: false,
        is_packed: false,
    };

    fn scalar(kind: Kind) -> Self {
        let size = kind.size();
        Self { size, alignment: size, unit: size, lanes: 1, holds_indices: kind == Kind::Index, ..Self::EMPTY }
    }

    fn repeated(self, count: u64) -> Self {
        Self { size: self.size.saturating_mul(count), lanes: self.lanes.saturating_mul(count), ..self }
    }

    /// The distance between neighbours in an array, in units.
    pub(crate) fn step(self) -> u64 {
        self.size / self.unit
    }
}

/// A field or an element.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) ty: Type,
    pub(crate) offset: u64,
    pub(crate) first_lane: u64,
}

/// A scalar in a type, at an offset in bytes.
pub(crate) type Leaf = (u64, Kind);

pub(crate) struct Layouts<'c> {
    context: &'c Context,
    known: HashMap<Type, Layout>,
    fields: HashMap<Type, Vec<Part>>,
    leaves: HashMap<Type, Rc<[Leaf]>>,
}

pub(crate) fn is_reference(context: &Context, ty: Type) -> bool {
    ty.is::<memory::PointerType>(context) || ty.is::<MemRefType>(context)
}

/// The scalars of a pointer: its selector and its position. A memref starts with them, and goes on with indices.
const POINTER_LANES: u64 = 2;

/// What a pointer or a memref leads to.
pub(crate) fn pointee(context: &Context, ty: Type) -> Type {
    let pointee = ty.cast::<memory::PointerType>(context).map(|pointer| pointer.pointee(context));
    pointee.or_else(|| ty.shaped_element(context)).unwrap_or(ty)
}

/// Whether a pointer or a memref leads to shared memory.
pub(crate) fn is_shared(context: &Context, ty: Type) -> bool {
    if let Some(pointer) = ty.cast::<memory::PointerType>(context) {
        return pointer.address_space(context) == memory::AddressSpace::Shared;
    }
    let space = ty.cast::<MemRefType>(context).and_then(|memref| memref.memory_space(context));
    // Most targets number workgroup memory 3.
    let number = space.and_then(|space| space.cast::<stratir::builtin::IntegerAttr>(context)?.value(context).to_u64());
    let own = space.and_then(|space| Some(space.cast::<memory::AddressSpaceAttr>(context)?.value(context)));
    gpu::AddressSpace::of(ty, context) == Some(gpu::AddressSpace::Workgroup)
        || number == Some(3)
        || own == Some(memory::AddressSpace::Shared)
}

impl<'c> Layouts<'c> {
    pub(crate) fn new(context: &'c Context) -> Self {
        Self { context, known: HashMap::new(), fields: HashMap::new(), leaves: HashMap::new() }
    }

    /// An array of `?` elements has the layout of one with none.
    pub(crate) fn of(&mut self, ty: Type) -> Result<Layout, String> {
        if let Some(&layout) = self.known.get(&ty) {
            return Ok(layout);
        }
        let layout = with_stack(|| self.compute(ty))?;
        if layout.size > MAX_SIZE {
            return Err("a type of over 2 GiB is too large for the device's 32-bit addresses".into());
        }
        self.known.insert(ty, layout);
        Ok(layout)
    }

    fn compute(&mut self, ty: Type) -> Result<Layout, String> {
        let context = self.context;
        if let Some(array) = ty.cast::<memory::ArrayType>(context) {
            Ok(self.of(array.element_type(context))?.repeated(array.length(context).unwrap_or(0)))
        } else if let Some(record) = ty.cast::<memory::StructType>(context) {
            let (mut whole, mut parts) = (Layout::EMPTY, Vec::new());
            for &ty in record.fields(context) {
                let field = self.of(ty)?;
                let offset = whole.size.next_multiple_of(field.alignment);
                parts.push(Part { ty, offset, first_lane: whole.lanes });
                whole = Layout {
                    size: offset + field.size,
                    alignment: whole.alignment.max(field.alignment),
                    unit: whole.unit.max(field.unit),
                    lanes: whole.lanes + field.lanes,
                    holds_addresses: whole.holds_addresses || field.holds_addresses,
                    holds_indices: whole.holds_indices || field.holds_indices,
                    is_packed: whole.is_packed || field.is_packed,
                };
            }
            self.fields.insert(ty, parts);
            Ok(Layout { size: whole.size.next_multiple_of(whole.alignment), ..whole })
        } else if let Some(vector) = ty.cast::<VectorType>(context).filter(|vector| !vector.is_scalable(context)) {
            let (kind, count) = (Kind::of(context, vector.element_type(context))?, ty.element_count(context));
            let count = count.filter(|&count| count <= MAX_LANES).ok_or("the vector has too many elements")?;
            let layout = Layout::scalar(kind).repeated(count);
            let is_packed = matches!(kind, Kind::Int(width) if u64::from(width) != 8 * kind.size());
            let size = layout.size.next_power_of_two();
            Ok(Layout { size, alignment: size, is_packed, ..layout })
        } else if is_reference(context, ty) {
            let pointer = Layout { holds_addresses: true, ..Layout::scalar(Kind::Int(32)).repeated(POINTER_LANES) };
            let Some(indices) = ty.ranked_shape(context).map(|shape| 1 + 2 * shape.len() as u64) else {
                return Ok(pointer);
            };
            Ok(Layout { size: pointer.size + indices * Kind::Index.size(), lanes: POINTER_LANES + indices, ..pointer })
        } else {
            Ok(Layout::scalar(Kind::of(context, ty)?))
        }
    }

    /// A field of a struct, or an element of an array.
    pub(crate) fn part(&mut self, ty: Type, index: u64) -> Result<Part, String> {
        self.of(ty)?;
        if let Some(array) = ty.cast::<memory::ArrayType>(self.context) {
            let ty = array.element_type(self.context);
            let before = self.of(ty)?.repeated(index);
            return Ok(Part { ty, offset: before.size, first_lane: before.lanes });
        }
        let part = self.fields.get(&ty).and_then(|fields| fields.get(index as usize));
        part.copied().ok_or_else(|| format!("{} has no parts in a shader", ty.display(self.context)))
    }

    pub(crate) fn leaves(&mut self, ty: Type) -> Result<Rc<[Leaf]>, String> {
        if let Some(leaves) = self.leaves.get(&ty) {
            return Ok(Rc::clone(leaves));
        }
        if self.of(ty)?.lanes > MAX_LANES {
            return Err(format!("one value can hold at most {MAX_LANES} numbers"));
        }
        let mut leaves = Vec::new();
        self.gather(ty, 0, &mut leaves)?;
        Ok(Rc::clone(self.leaves.entry(ty).or_insert(leaves.into())))
    }

    fn gather(&mut self, ty: Type, offset: u64, leaves: &mut Vec<Leaf>) -> Result<(), String> {
        let (context, lanes) = (self.context, self.of(ty)?.lanes);
        if lanes == 0 {
            return Ok(());
        }
        if let Some(count) = part_count(context, ty) {
            return (0..count).try_for_each(|index| {
                let part = self.part(ty, index)?;
                with_stack(|| self.gather(part.ty, offset + part.offset, leaves))
            });
        }
        let element =
            if is_reference(context, ty) { None } else { Some(Kind::of(context, ty.element_or_self(context))?) };
        let mut end = offset;
        for lane in 0..lanes {
            let kind = element.unwrap_or(if lane < POINTER_LANES { Kind::Int(32) } else { Kind::Index });
            leaves.push((end, kind));
            end += kind.size();
        }
        Ok(())
    }
}

/// How many parts a struct or an array of the `memory` dialect has.
pub(crate) fn part_count(context: &Context, ty: Type) -> Option<u64> {
    match ty.cast::<memory::StructType>(context) {
        Some(record) => Some(record.fields(context).len() as u64),
        None => ty.cast::<memory::ArrayType>(context)?.length(context),
    }
}
