//! Pointers, structs and arrays.

use std::fmt;

use stratir::analysis::{Alignments, DataLayout, HasLayout, TypeLayout};
use stratir::builtin::{FunctionType, NoneType};
use stratir::define::Parameter;
use stratir::prelude::*;

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressSpace {
    /// `local`: one for each thread of a kernel, or on a CPU's stack.
    Local,
    /// `shared`: one for each workgroup of a kernel, or one static object on a CPU.
    Shared,
    /// `global<N>`: the launch's buffer argument N, counted from 0, or on a CPU the buffer that the host binds to N.
    Global(u32),
}

impl fmt::Display for AddressSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local => f.write_str("local"),
            Self::Shared => f.write_str("shared"),
            Self::Global(binding) => write!(f, "global<{binding}>"),
        }
    }
}

impl Parameter for AddressSpace {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        if parser.eat("local") {
            Ok(Self::Local)
        } else if parser.eat("shared") {
            Ok(Self::Shared)
        } else if parser.eat("global") {
            parser.expect("<")?;
            let binding = parser.integer()?;
            parser.expect(">").map(|()| Self::Global(binding))
        } else {
            Err(parser.expected("`local`, `shared` or `global<N>`"))
        }
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.display(self);
    }
}

/// `#memory.address_space<global<0>>`: an [`AddressSpace`] as an attribute, such as the memory space of a memref.
#[attribute("memory.address_space")]
pub struct AddressSpaceAttr {
    /// The space.
    value: AddressSpace,
}

/// `!memory.ptr<f32, local>`: the address of one value of a type.
#[ty("memory.ptr", verify = check_pointer, implements(HasLayout))]
pub struct PointerType {
    /// The type of what it points to.
    pointee: Type,
    /// Where that is.
    address_space: AddressSpace,
}

fn check_storable(ty: Type, context: &Context) -> Result<(), String> {
    if ty.is::<NoneType>(context) || ty.is::<FunctionType>(context) {
        return Err(format!("memory cannot hold a value of type {}", ty.display(context)));
    }
    Ok(())
}

fn check_pointer(pointer: PointerType, context: &Context) -> Result<(), String> {
    check_storable(pointer.pointee(context), context)
}

/// A pointer is as large as an `index`.
impl HasLayout for PointerType {
    fn layout(self, _: &Context, layout: &DataLayout) -> Option<TypeLayout> {
        Some(layout.rules().pointer())
    }

    fn index_width(self, context: &Context, layout: &DataLayout) -> Option<u32> {
        layout.index_width(context, stratir::builtin::IndexType::new(context))
    }
}

/// Whether it is anything but an array of `?` elements.
pub(super) fn is_sized(ty: Type, context: &Context) -> bool {
    ty.cast::<ArrayType>(context).is_none_or(|array| array.length(context).is_some())
}

fn check_part(ty: Type, context: &Context) -> Result<(), String> {
    check_storable(ty, context)?;
    if is_sized(ty, context) { Ok(()) } else { Err("an array of `?` elements cannot be part of another type".into()) }
}

/// `!memory.struct<i32, f32>`: fields in order, each at its required alignment, as in C.
#[ty("memory.struct", format = custom, verify = check_struct, implements(HasLayout, DestructurableType))]
pub struct StructType {
    /// The type of each field.
    fields: Vec<Type>,
}

fn check_struct(ty: StructType, context: &Context) -> Result<(), String> {
    ty.fields(context).iter().try_for_each(|&field| check_part(field, context))
}

impl ElementSyntax for StructType {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        let (start, fields) = (parser.position(), parser.list("<", ">", Parser::ty)?);
        Self::try_new(parser.context(), fields).map_err(|problem| parser.error_at(start, problem))
    }

    fn print(self, printer: &mut Printer<'_>) {
        printer.list("<", ">", self.fields(printer.context()).iter().copied(), Printer::ty);
    }
}

impl StructType {
    /// The offset of each field in bytes, unless the struct has no constant size.
    pub fn field_offsets(self, context: &Context, layout: &DataLayout) -> Option<Vec<u64>> {
        let mut offsets = Vec::with_capacity(self.fields(context).len());
        self.place_fields(context, layout, |offset| offsets.push(offset)).map(|_| offsets)
    }

    fn place_fields(self, context: &Context, layout: &DataLayout, mut place: impl FnMut(u64)) -> Option<TypeLayout> {
        let (mut end, mut strictest) = (0u64, 1);
        for &field in self.fields(context) {
            let field = layout.type_layout(context, field)?;
            let offset = end.checked_next_multiple_of(field.alignments().required())?;
            place(offset);
            end = offset.checked_add(field.allocation_size()?)?;
            strictest = strictest.max(field.alignments().required());
        }
        let bits = end.checked_next_multiple_of(strictest)?.checked_mul(8)?;
        Some(TypeLayout::new(bits, Alignments::from_bytes(strictest, strictest)))
    }
}

impl HasLayout for StructType {
    fn layout(self, context: &Context, layout: &DataLayout) -> Option<TypeLayout> {
        self.place_fields(context, layout, |_| {})
    }
}

impl DestructurableType for StructType {
    fn part_count(self, context: &Context) -> Option<u64> {
        self.fields(context).len().try_into().ok()
    }

    fn part_type(self, context: &Context, index: u64) -> Option<Type> {
        self.fields(context).get(usize::try_from(index).ok()?).copied()
    }
}

/// `!memory.array<4 x f32>`: elements of one type, one after another. With `?` as its length, it is as long as the
/// buffer that holds it, and cannot be loaded, stored or copied as a whole.
#[ty("memory.array", format = custom, verify = check_array, implements(HasLayout, DestructurableType))]
pub struct ArrayType {
    /// The type of each element.
    element_type: Type,
    /// The number of elements, unless it is `?`.
    #[opaque]
    length: Option<u64>,
}

fn check_array(array: ArrayType, context: &Context) -> Result<(), String> {
    if array.length(context).is_some_and(|length| i64::try_from(length).is_err()) {
        return Err("the length of an array must fit in an `index`".into());
    }
    check_part(array.element_type(context), context)
}

impl ElementSyntax for ArrayType {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        let start = parser.position();
        parser.expect("<")?;
        let length = if parser.eat("?") { None } else { Some(parser.integer::<u64>()?) };
        parser.expect("x")?;
        let element_type = parser.ty()?;
        parser.expect(">")?;
        Self::try_new(parser.context(), element_type, length).map_err(|problem| parser.error_at(start, problem))
    }

    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        printer.write("<");
        match self.length(context) {
            Some(length) => printer.unsigned(length),
            None => printer.write("?"),
        }
        printer.list(" x ", ">", [self.element_type(context)], Printer::ty);
    }
}

impl HasLayout for ArrayType {
    fn layout(self, context: &Context, layout: &DataLayout) -> Option<TypeLayout> {
        layout.type_layout(context, self.element_type(context))?.repeated(self.length(context)?)
    }
}

impl DestructurableType for ArrayType {
    fn part_count(self, context: &Context) -> Option<u64> {
        self.length(context)
    }

    fn part_type(self, context: &Context, index: u64) -> Option<Type> {
        (index < self.length(context)?).then(|| self.element_type(context))
    }
}
