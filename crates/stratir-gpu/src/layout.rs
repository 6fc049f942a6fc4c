//! How a type is laid out in memory, and the scalars that a value of it consists of.
//!
//! The layout is the host's, so that buffers are copied as bytes. Only in shared memory does an `index` take 4.

use std::rc::Rc;

use hashbrown::HashMap;
use stratir::builtin::{MemRefType, VectorType};
use stratir::prelude::*;
use stratir::with_stack;
use stratir_dialects::{gpu, memory};

use crate::number::Kind;

/// The most scalars in one value. Memory has no such limit.
const MAX_LANES: u64 = 1 << 16;

/// The most bytes in one type, so that every position fits a 32-bit `index`.
pub(crate) const MAX_SIZE: u64 = i32::MAX as u64;

#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    /// The size of its largest scalar. Addresses of the type count in these.
    pub(crate) unit: u64,
    pub(crate) lanes: u64,
    pub(crate) holds_addresses: bool,
    /// Whether it holds a vector whose elements the host packs bit by bit.
    pub(crate) is_packed: bool,
}

impl Layout {
    const EMPTY: Self = Self { size: 0, alignment: 1, unit: 1, lanes: 0, holds_addresses: false, is_packed: false };

    fn scalar(size: u64) -> Self {
        Self { size, alignment: size, unit: size, lanes: 1, ..Self::EMPTY }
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

/// A type, and whether it lies in shared memory.
pub(crate) type Placed = (Type, bool);

pub(crate) struct Layouts<'c> {
    context: &'c Context,
    known: HashMap<Placed, Layout>,
    fields: HashMap<Placed, Vec<Part>>,
    leaves: HashMap<Placed, Rc<[Leaf]>>,
}

pub(crate) fn is_reference(context: &Context, ty: Type) -> bool {
    ty.is::<memory::PointerType>(context) || ty.is::<MemRefType>(context)
}

/// What a pointer or a memref leads to.
pub(crate) fn pointee(context: &Context, ty: Type) -> Placed {
    if let Some(pointer) = ty.cast::<memory::PointerType>(context) {
        return (pointer.pointee(context), pointer.address_space(context) == memory::AddressSpace::Shared);
    }
    let space = ty.cast::<MemRefType>(context).and_then(|memref| memref.memory_space(context));
    // Most targets number workgroup memory 3.
    let number = space.and_then(|space| space.cast::<stratir::builtin::IntegerAttr>(context)?.value(context).to_u64());
    let own = space.and_then(|space| Some(space.cast::<memory::AddressSpaceAttr>(context)?.value(context)));
    let is_shared = gpu::AddressSpace::of(ty, context) == Some(gpu::AddressSpace::Workgroup)
        || number == Some(3)
        || own == Some(memory::AddressSpace::Shared);
    (ty.shaped_element(context).unwrap_or(ty), is_shared)
}

impl<'c> Layouts<'c> {
    pub(crate) fn new(context: &'c Context) -> Self {
        Self { context, known: HashMap::new(), fields: HashMap::new(), leaves: HashMap::new() }
    }

    fn kind(&self, (ty, is_shared): Placed) -> Result<Kind, String> {
        Kind::of(self.context, ty).map(|kind| if kind == Kind::Index && is_shared { Kind::Int(32) } else { kind })
    }

    /// An array of `?` elements has the layout of one with none.
    pub(crate) fn of(&mut self, placed: Placed) -> Result<Layout, String> {
        if let Some(&layout) = self.known.get(&placed) {
            return Ok(layout);
        }
        let layout = with_stack(|| self.compute(placed))?;
        if layout.size > MAX_SIZE {
            return Err("a type of over 2 GiB is too large for the device's 32-bit `index`".into());
        }
        self.known.insert(placed, layout);
        Ok(layout)
    }

    fn compute(&mut self, placed @ (ty, is_shared): Placed) -> Result<Layout, String> {
        let context = self.context;
        if let Some(array) = ty.cast::<memory::ArrayType>(context) {
            Ok(self.of((array.element_type(context), is_shared))?.repeated(array.length(context).unwrap_or(0)))
        } else if let Some(record) = ty.cast::<memory::StructType>(context) {
            let (mut whole, mut parts) = (Layout::EMPTY, Vec::new());
            for &ty in record.fields(context) {
                let field = self.of((ty, is_shared))?;
                let offset = whole.size.next_multiple_of(field.alignment);
                parts.push(Part { ty, offset, first_lane: whole.lanes });
                whole = Layout {
                    size: offset + field.size,
                    alignment: whole.alignment.max(field.alignment),
                    unit: whole.unit.max(field.unit),
                    lanes: whole.lanes + field.lanes,
                    holds_addresses: whole.holds_addresses || field.holds_addresses,
                    is_packed: whole.is_packed || field.is_packed,
                };
            }
            self.fields.insert(placed, parts);
            Ok(Layout { size: whole.size.next_multiple_of(whole.alignment), ..whole })
        } else if let Some(vector) = ty.cast::<VectorType>(context).filter(|vector| !vector.is_scalable(context)) {
            let (kind, count) = (self.kind((vector.element_type(context), is_shared))?, ty.element_count(context));
            let count = count.filter(|&count| count <= MAX_LANES).ok_or("the vector has too many elements")?;
            let layout = Layout::scalar(kind.size()).repeated(count);
            let is_packed = matches!(kind, Kind::Int(width) if u64::from(width) != 8 * kind.size());
            let size = layout.size.next_power_of_two();
            Ok(Layout { size, alignment: size, is_packed, ..layout })
        } else if is_reference(context, ty) {
            let lanes = ty.ranked_shape(context).map_or(2, |shape| 3 + 2 * shape.len() as u64);
            Ok(Layout { holds_addresses: true, ..Layout::scalar(4).repeated(lanes) })
        } else {
            Ok(Layout::scalar(self.kind(placed)?.size()))
        }
    }

    /// A field of a struct, or an element of an array.
    pub(crate) fn part(&mut self, placed @ (ty, is_shared): Placed, index: u64) -> Result<Part, String> {
        self.of(placed)?;
        if let Some(array) = ty.cast::<memory::ArrayType>(self.context) {
            let ty = array.element_type(self.context);
            let before = self.of((ty, is_shared))?.repeated(index);
            return Ok(Part { ty, offset: before.size, first_lane: before.lanes });
        }
        let part = self.fields.get(&placed).and_then(|fields| fields.get(index as usize));
        part.copied().ok_or_else(|| format!("{} has no parts in a shader", ty.display(self.context)))
    }

    pub(crate) fn leaves(&mut self, placed: Placed) -> Result<Rc<[Leaf]>, String> {
        if let Some(leaves) = self.leaves.get(&placed) {
            return Ok(Rc::clone(leaves));
        }
        if self.of(placed)?.lanes > MAX_LANES {
            return Err(format!("one value can hold at most {MAX_LANES} numbers"));
        }
        let mut leaves = Vec::new();
        self.gather(placed, 0, &mut leaves)?;
        Ok(Rc::clone(self.leaves.entry(placed).or_insert(leaves.into())))
    }

    fn gather(&mut self, placed @ (ty, is_shared): Placed, offset: u64, leaves: &mut Vec<Leaf>) -> Result<(), String> {
        let (context, lanes) = (self.context, self.of(placed)?.lanes);
        if lanes == 0 {
            return Ok(());
        }
        if let Some(count) = part_count(context, ty) {
            return (0..count).try_for_each(|index| {
                let part = self.part(placed, index)?;
                with_stack(|| self.gather((part.ty, is_shared), offset + part.offset, leaves))
            });
        }
        let kind = if is_reference(context, ty) {
            Kind::Int(32)
        } else {
            self.kind((ty.element_or_self(context), is_shared))?
        };
        leaves.extend((0..lanes).map(|lane| (offset + lane * kind.size(), kind)));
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
