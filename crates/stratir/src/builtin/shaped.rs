//! Vectors, tensors and memrefs.

use super::{
    AffineMapAttr, ComplexType, DictionaryAttr, IntegerAttr, OpaqueAttr, OpaqueType, StridedLayoutAttr, StringAttr,
};
use crate::text::{BuiltinSyntax, Printer};
use crate::{Attribute, Context, Type, ty};

/// A size, stride or offset that is known only at run time: `?` in the text.
pub const DYNAMIC: i64 = i64::MIN;

fn require(condition: bool, problem: &str) -> Result<(), String> {
    if condition { Ok(()) } else { Err(problem.into()) }
}

fn is_of_a_dialect(ty: Type, context: &Context) -> bool {
    !ty.entry(context).definition.is_builtin()
}

/// `vector<4x[8]xf32>`, where brackets mark a size that is a multiple of one known only at run time.
#[ty("builtin.vector", format = builtin, verify = check_vector)]
pub struct VectorType {
    /// The size of each dimension.
    shape: Vec<i64>,
    /// For each dimension, whether it is scalable.
    scalable: Vec<bool>,
    /// The type of each element.
    element_type: Type,
}

impl VectorType {
    /// A vector with no scalable dimension.
    #[track_caller]
    pub fn fixed(context: &Context, shape: &[i64], element_type: impl Into<Type>) -> Self {
        Self::new(context, shape.iter().copied(), shape.iter().map(|_| false), element_type)
    }

    /// Whether any dimension is scalable.
    #[track_caller]
    pub fn is_scalable(self, context: &Context) -> bool {
        self.scalable(context).contains(&true)
    }
}

/// Lets a dialect's type be the element of a vector.
#[crate::interface(ty)]
pub trait VectorElement {}

/// Lets a dialect's type be the element of a memref.
#[crate::interface(ty)]
pub trait MemRefElement {}

fn check_vector(vector: VectorType, context: &Context) -> Result<(), String> {
    let (element, shape) = (vector.element_type(context), vector.shape(context));
    require(shape.iter().all(|&size| size > 0), "the sizes of a vector are positive constants")?;
    require(shape.len() == vector.scalable(context).len(), "each dimension of a vector is scalable or is not")?;
    let valid = element.scalar_width(context).is_some() || element.interface::<AnyVectorElement>(context).is_some();
    require(valid, "the elements of a vector are integers, indices, floats, or of a type that allows it")
}

impl BuiltinSyntax for VectorType {
    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        printer.write("vector<");
        for (&size, &scalable) in self.shape(context).iter().zip(self.scalable(context)) {
            printer.write(if scalable { "[" } else { "" });
            printer.signed(size);
            printer.write(if scalable { "]x" } else { "x" });
        }
        printer.list("", ">", [self.element_type(context)], Printer::ty);
    }
}

fn check_sizes(shape: &[i64]) -> Result<(), String> {
    require(shape.iter().all(|&size| size >= 0 || size == DYNAMIC), "a size cannot be negative")
}

fn check_tensor_element(element: Type, context: &Context) -> Result<(), String> {
    let valid = element.scalar_width(context).is_some()
        || element.is::<ComplexType>(context)
        || element.is::<VectorType>(context)
        || element.is::<OpaqueType>(context)
        || is_of_a_dialect(element, context);
    require(valid, "a tensor cannot have elements of this type")
}

/// `tensor<4x?xf32>`
#[ty("builtin.tensor", format = builtin, verify = check_tensor)]
pub struct RankedTensorType {
    /// The size of each dimension, or [`DYNAMIC`].
    shape: Vec<i64>,
    /// The type of each element.
    element_type: Type,
    /// Whatever a dialect adds.
    encoding: Option<Attribute>,
}

fn check_tensor(tensor: RankedTensorType, context: &Context) -> Result<(), String> {
    check_sizes(tensor.shape(context))?;
    check_tensor_element(tensor.element_type(context), context)
}

fn print_shaped(printer: &mut Printer<'_>, opening: &str, shape: Option<&[i64]>, element: Type) {
    printer.write(opening);
    printer.write(if shape.is_none() { "*x" } else { "" });
    for &size in shape.unwrap_or_default() {
        printer.size(size);
        printer.write("x");
    }
    printer.ty(element);
}

impl BuiltinSyntax for RankedTensorType {
    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        print_shaped(printer, "tensor<", Some(self.shape(context)), self.element_type(context));
        if let Some(encoding) = self.encoding(context) {
            printer.write(", ");
            printer.attribute(encoding);
        }
        printer.write(">");
    }
}

/// `tensor<*xf32>`
#[ty("builtin.unranked_tensor", format = builtin, verify = check_unranked_tensor)]
pub struct UnrankedTensorType {
    /// The type of each element.
    element_type: Type,
}

fn check_unranked_tensor(tensor: UnrankedTensorType, context: &Context) -> Result<(), String> {
    check_tensor_element(tensor.element_type(context), context)
}

impl BuiltinSyntax for UnrankedTensorType {
    fn print(self, printer: &mut Printer<'_>) {
        print_shaped(printer, "tensor<", None, self.element_type(printer.context()));
        printer.write(">");
    }
}

/// `memref<4x?xf32, strided<[?, 1]>, 3>`: a reference to a buffer.
#[ty("builtin.memref", format = builtin, verify = check_memref, private_constructor)]
pub struct MemRefType {
    /// The size of each dimension, or [`DYNAMIC`].
    shape: Vec<i64>,
    /// The type of each element.
    element_type: Type,
    /// An [`AffineMapAttr`] or [`StridedLayoutAttr`], unless the layout is the identity.
    layout: Option<Attribute>,
    /// Where the buffer is, unless that is the default.
    memory_space: Option<Attribute>,
}

impl MemRefType {
    /// The memref with these parameters, or why they are not valid. An identity layout, and the memory space 0,
    /// are the same as none.
    #[track_caller]
    pub fn try_new(
        context: &Context,
        shape: &[i64],
        element_type: impl Into<Type>,
        layout: Option<Attribute>,
        memory_space: Option<Attribute>,
    ) -> Result<Self, String> {
        let is_identity = |layout: &Attribute| {
            let map = layout.cast::<AffineMapAttr>(context).map(|map| map.value(context));
            map.is_some_and(|map| map.is_identity() && map.dim_count() as usize == shape.len())
        };
        let (layout, space) = (layout.filter(|layout| !is_identity(layout)), non_default(memory_space, context));
        Self::try_from_parameters(context, shape.iter().copied(), element_type, layout, space)
    }

    /// A memref with the identity layout, in the default memory space.
    #[track_caller]
    pub fn new(context: &Context, shape: &[i64], element_type: impl Into<Type>) -> Self {
        Self::from_parameters(context, shape.iter().copied(), element_type, None, None)
    }
}

fn non_default(memory_space: Option<Attribute>, context: &Context) -> Option<Attribute> {
    memory_space.filter(|space| !space.cast::<IntegerAttr>(context).is_some_and(|space| space.value(context).is_zero()))
}

/// What an unregistered dialect allows cannot be known, so its types and attributes pass. MLIR refuses them.
fn check_buffer(element: Type, memory_space: Option<Attribute>, context: &Context) -> Result<(), String> {
    let valid = element.scalar_width(context).is_some()
        || element.is::<ComplexType>(context)
        || element.is::<VectorType>(context)
        || element.is::<MemRefType>(context)
        || element.is::<UnrankedMemRefType>(context)
        || element.is::<OpaqueType>(context)
        || element.interface::<AnyMemRefElement>(context).is_some();
    require(valid, "a memref cannot have elements of this type")?;
    let is_space = |space: Attribute| {
        space.is::<IntegerAttr>(context)
            || space.is::<StringAttr>(context)
            || space.is::<DictionaryAttr>(context)
            || space.is::<OpaqueAttr>(context)
            || !space.entry(context).definition.is_builtin()
    };
    require(
        memory_space.is_none_or(is_space),
        "a memory space is an integer, a string, a dictionary or a dialect's attribute",
    )
}

fn check_memref(memref: MemRefType, context: &Context) -> Result<(), String> {
    let shape = memref.shape(context);
    check_sizes(shape)?;
    if let Some(layout) = memref.layout(context) {
        let map_rank = layout.cast::<AffineMapAttr>(context).map(|map| map.value(context).dim_count() as usize);
        let rank = map_rank.or_else(|| Some(layout.cast::<StridedLayoutAttr>(context)?.strides(context).len()));
        require(
            rank == Some(shape.len()),
            "the layout of a memref is an affine map or strides, with the memref's rank",
        )?;
    }
    check_buffer(memref.element_type(context), memref.memory_space(context), context)
}

fn print_memref_tail(printer: &mut Printer<'_>, attributes: [Option<Attribute>; 2]) {
    for attribute in attributes.into_iter().flatten() {
        printer.write(", ");
        printer.attribute_eliding_default_type(attribute);
    }
    printer.write(">");
}

impl BuiltinSyntax for MemRefType {
    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        print_shaped(printer, "memref<", Some(self.shape(context)), self.element_type(context));
        print_memref_tail(printer, [self.layout(context), self.memory_space(context)]);
    }
}

/// `memref<*xf32>`
#[ty("builtin.unranked_memref", format = builtin, verify = check_unranked_memref, private_constructor)]
pub struct UnrankedMemRefType {
    /// The type of each element.
    element_type: Type,
    /// Where the buffer is, unless that is the default.
    memory_space: Option<Attribute>,
}

impl UnrankedMemRefType {
    /// The memref with these parameters, or why they are not valid.
    #[track_caller]
    pub fn try_new(
        context: &Context,
        element_type: impl Into<Type>,
        memory_space: Option<Attribute>,
    ) -> Result<Self, String> {
        Self::try_from_parameters(context, element_type, non_default(memory_space, context))
    }
}

fn check_unranked_memref(memref: UnrankedMemRefType, context: &Context) -> Result<(), String> {
    check_buffer(memref.element_type(context), memref.memory_space(context), context)
}

impl BuiltinSyntax for UnrankedMemRefType {
    fn print(self, printer: &mut Printer<'_>) {
        print_shaped(printer, "memref<", None, self.element_type(printer.context()));
        print_memref_tail(printer, [None, self.memory_space(printer.context())]);
    }
}

impl Type {
    /// The type of its elements, if it is a vector, tensor or memref.
    #[doc(alias = "ShapedType")]
    #[track_caller]
    pub fn shaped_element(self, context: &Context) -> Option<Type> {
        None.or_else(|| Some(self.cast::<VectorType>(context)?.element_type(context)))
            .or_else(|| Some(self.cast::<RankedTensorType>(context)?.element_type(context)))
            .or_else(|| Some(self.cast::<MemRefType>(context)?.element_type(context)))
            .or_else(|| Some(self.cast::<UnrankedTensorType>(context)?.element_type(context)))
            .or_else(|| Some(self.cast::<UnrankedMemRefType>(context)?.element_type(context)))
    }

    /// The type of its elements if it is a vector, tensor or memref, and otherwise itself.
    #[doc(alias = "getElementTypeOrSelf")]
    #[track_caller]
    pub fn element_or_self(self, context: &Context) -> Type {
        self.shaped_element(context).unwrap_or(self)
    }

    /// Its sizes, if it is a vector, or a tensor or memref with a rank.
    #[track_caller]
    pub fn ranked_shape(self, context: &Context) -> Option<&[i64]> {
        None.or_else(|| Some(self.cast::<VectorType>(context)?.shape(context)))
            .or_else(|| Some(self.cast::<RankedTensorType>(context)?.shape(context)))
            .or_else(|| Some(self.cast::<MemRefType>(context)?.shape(context)))
    }

    /// The product of its sizes, if they are all known and it fits.
    #[doc(alias = "getNumElements")]
    #[track_caller]
    pub fn element_count(self, context: &Context) -> Option<u64> {
        self.ranked_shape(context)?.iter().try_fold(1u64, |count, &size| count.checked_mul(size.try_into().ok()?))
    }

    /// Whether it is a vector or a tensor.
    #[inline]
    #[track_caller]
    pub fn is_vector_or_tensor(self, context: &Context) -> bool {
        self.is::<VectorType>(context) || self.is::<RankedTensorType>(context) || self.is::<UnrankedTensorType>(context)
    }

    /// The same vector, tensor or memref with other elements, if it can hold them. For any other type, `element`.
    #[doc(alias = "cloneWith")]
    #[track_caller]
    pub fn with_element(self, context: &Context, element: impl Into<Type>) -> Option<Type> {
        let (element, shape) = (element.into(), self.ranked_shape(context).unwrap_or_default());
        let made = if let Some(vector) = self.cast::<VectorType>(context) {
            VectorType::try_new(context, shape.to_vec(), vector.scalable(context).to_vec(), element).map(Type::from)
        } else if let Some(tensor) = self.cast::<RankedTensorType>(context) {
            RankedTensorType::try_new(context, shape.to_vec(), element, tensor.encoding(context)).map(Type::from)
        } else if let Some(memref) = self.cast::<MemRefType>(context) {
            MemRefType::try_new(context, shape, element, memref.layout(context), memref.memory_space(context))
                .map(Type::from)
        } else if let Some(memref) = self.cast::<UnrankedMemRefType>(context) {
            UnrankedMemRefType::try_new(context, element, memref.memory_space(context)).map(Type::from)
        } else if self.is::<UnrankedTensorType>(context) {
            UnrankedTensorType::try_new(context, element).map(Type::from)
        } else {
            Ok(element)
        };
        made.ok()
    }
}

/// Whether neither type has a shape, or their shapes can turn out equal at run time.
#[doc(alias = "verifyCompatibleShape")]
pub fn have_compatible_shapes(first: Type, second: Type, context: &Context) -> bool {
    let scalable = |ty: Type| {
        ty.cast::<VectorType>(context)
            .filter(|vector| vector.is_scalable(context))
            .map(|vector| vector.scalable(context))
    };
    let sizes_agree = |(a, b): (&[i64], &[i64])| {
        a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
    };
    first.shaped_element(context).is_some() == second.shaped_element(context).is_some()
        && scalable(first) == scalable(second)
        && first.ranked_shape(context).zip(second.ranked_shape(context)).is_none_or(sizes_agree)
}

/// Whether the types are equal, but for which of their sizes are known.
pub fn are_compatible(first: Type, second: Type, context: &Context) -> bool {
    let encoding = |ty: Type| ty.cast::<RankedTensorType>(context).and_then(|tensor| tensor.encoding(context));
    first.element_or_self(context) == second.element_or_self(context)
        && have_compatible_shapes(first, second, context)
        && encoding(first) == encoding(second)
}
