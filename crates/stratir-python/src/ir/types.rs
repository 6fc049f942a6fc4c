//! `Type`, and what its subclasses are built on.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use stratir::builtin::{
    ComplexType, FloatType, FunctionType, IndexType, IntegerType, MemRefType, NoneType, OpaqueType,
};
use stratir::builtin::{RankedTensorType, Signedness, TupleType, UnrankedMemRefType, UnrankedTensorType, VectorType};
use stratir::num::FloatFormat;

use super::attributes::Attribute;
use super::classes::{Parameter, element_class};
use super::context::{Context, OptionalContext};
use super::guard::{exception, guard};
use super::scopes;
use crate::errors::Error;

/// In the order of the values of `IntegerType.Signedness`.
const SIGNEDNESSES: [Signedness; 3] = [Signedness::Signless, Signedness::Signed, Signedness::Unsigned];

element_class! {
    /// The type of a value. A builtin one comes as an instance of its subclass. Calling a subclass casts.
    Type(stratir::Type), "type", TYPES, {
        /// Reads a type, such as `tensor<4xf32>`.
        #[staticmethod]
        #[pyo3(signature = (asm, context = None))]
        fn parse<'py>(py: Python<'py>, asm: &str, context: OptionalContext<'py>) -> PyResult<Bound<'py, PyAny>> {
            let context = scopes::context(py, context)?;
            Self::wrap(&context, guard(|| context.get().core.parse_type(asm).map_err(exception))?)
        }
    }
}

impl Type {
    fn kind(context: &stratir::Context, ty: stratir::Type) -> &str {
        ty.float_format(context).map_or_else(|| ty.kind_name(context), |format| format.keyword())
    }

    fn parameter<'py>(context: &Bound<'py, Context>, ty: stratir::Type, name: &str) -> Parameter<'py> {
        let (py, core) = (context.py(), &*context.get().core);
        Some(match name {
            "width" => ty.scalar_width(core)?.into_bound_py_any(py),
            "signedness" => {
                let own = ty.cast::<IntegerType>(core)?.signedness(core);
                SIGNEDNESSES.iter().position(|&signedness| signedness == own).into_bound_py_any(py)
            }
            "shape" => ty.ranked_shape(core)?.into_bound_py_any(py),
            "element type" => {
                let part = || Some(ty.cast::<ComplexType>(core)?.element_type(core));
                Self::wrap(context, ty.shaped_element(core).or_else(part)?)
            }
            "scalable" => ty.cast::<VectorType>(core)?.scalable(core).into_bound_py_any(py),
            "encoding" => Attribute::wrap_optional(context, ty.cast::<RankedTensorType>(core)?.encoding(core)),
            "layout" => Attribute::wrap_optional(context, ty.cast::<MemRefType>(core)?.layout(core)),
            "memory space" => {
                let ranked = ty.cast::<MemRefType>(core).map(|memref| memref.memory_space(core));
                let space = ranked.or_else(|| Some(ty.cast::<UnrankedMemRefType>(core)?.memory_space(core)))?;
                Attribute::wrap_optional(context, space)
            }
            "inputs" => Self::wrap_all(context, ty.cast::<FunctionType>(core)?.inputs(core)),
            "results" => Self::wrap_all(context, ty.cast::<FunctionType>(core)?.results(core)),
            "members" => Self::wrap_all(context, ty.cast::<TupleType>(core)?.types(core)),
            "namespace" => ty.cast::<OpaqueType>(core)?.namespace(core).as_str(core).into_bound_py_any(py),
            "body" => ty.cast::<OpaqueType>(core)?.body(core).into_bound_py_any(py),
            _ => return None,
        })
    }
}

/// The arguments from which a type or an attribute is made.
pub(super) struct Parameters<'a, 'py> {
    pub(super) context: Bound<'py, Context>,
    items: &'a Bound<'py, PyTuple>,
}

impl<'a, 'py> Parameters<'a, 'py> {
    /// With no context given, it is that of the first type or attribute among `items` or in a list there, or else
    /// the current one.
    pub(super) fn new(context: OptionalContext<'py>, items: &'a Bound<'py, PyTuple>) -> PyResult<Self> {
        let context_of = |item: Bound<'py, PyAny>| {
            let listed = item.cast::<PyList>().ok().and_then(|list| list.iter().next());
            let item = listed.unwrap_or(item);
            let of_type = item.cast::<Type>().ok().map(|ty| &ty.get().context);
            let context = of_type.or_else(|| Some(&item.cast::<Attribute>().ok()?.get().context))?;
            Some(context.bind(items.py()).clone())
        };
        Ok(Self { context: scopes::context(items.py(), context.or_else(|| items.iter().find_map(context_of)))?, items })
    }

    pub(super) fn object(&self, index: usize) -> PyResult<Bound<'py, PyAny>> {
        self.items.get_item(index)
    }

    pub(super) fn plain<T: FromPyObjectOwned<'py>>(&self, index: usize) -> PyResult<T> {
        self.object(index)?.extract().map_err(Into::into)
    }

    pub(super) fn ty(&self, index: usize) -> PyResult<stratir::Type> {
        self.object(index)?.cast::<Type>()?.get().within(&self.context)
    }

    fn types(&self, index: usize) -> PyResult<Vec<stratir::Type>> {
        Type::all_within(&self.context, &self.object(index)?)
    }

    pub(super) fn attribute(&self, index: usize) -> PyResult<stratir::Attribute> {
        self.object(index)?.cast::<Attribute>()?.get().within(&self.context)
    }

    fn optional_attribute(&self, index: usize) -> PyResult<Option<stratir::Attribute>> {
        (!self.object(index)?.is_none()).then(|| self.attribute(index)).transpose()
    }
}

/// What a constructor of the core gave, or its refusal.
pub(super) fn checked<T: Into<U>, U>(made: Result<T, String>) -> PyResult<U> {
    made.map(Into::into).map_err(Error::new_err)
}

/// The builtin type of a kind.
#[pyfunction]
#[pyo3(signature = (kind, context, *parameters))]
pub(super) fn make_type<'py>(
    kind: &str,
    context: OptionalContext<'py>,
    parameters: &Bound<'py, PyTuple>,
) -> PyResult<Bound<'py, PyAny>> {
    let given = Parameters::new(context, parameters)?;
    Type::wrap(&given.context, guard(|| build(kind, &given))?)
}

fn build(kind: &str, given: &Parameters<'_, '_>) -> PyResult<stratir::Type> {
    let core = &*given.context.get().core;
    let shape = || given.plain::<Vec<i64>>(0);
    match kind {
        "integer" => checked(IntegerType::try_new(core, given.plain(0)?, SIGNEDNESSES[given.plain::<usize>(1)?])),
        "index" => Ok(IndexType::new(core).into()),
        "none" => Ok(NoneType::new(core).into()),
        "complex" => checked(ComplexType::try_new(core, given.ty(0)?)),
        "function" => Ok(FunctionType::new(core, given.types(0)?, given.types(1)?).into()),
        "tuple" => Ok(TupleType::new(core, given.types(0)?).into()),
        "vector" => checked(VectorType::try_new(core, shape()?, given.plain::<Vec<bool>>(2)?, given.ty(1)?)),
        "tensor" => checked(RankedTensorType::try_new(core, shape()?, given.ty(1)?, given.optional_attribute(2)?)),
        "unranked_tensor" => checked(UnrankedTensorType::try_new(core, given.ty(0)?)),
        "memref" => {
            let (layout, space) = (given.optional_attribute(2)?, given.optional_attribute(3)?);
            checked(MemRefType::try_new(core, &shape()?, given.ty(1)?, layout, space))
        }
        "unranked_memref" => checked(UnrankedMemRefType::try_new(core, given.ty(0)?, given.optional_attribute(1)?)),
        keyword => match FloatFormat::from_keyword(keyword) {
            Some(format) => Ok(FloatType::new(core, format).into()),
            None => Err(PyValueError::new_err(format!("there is no kind of type `{kind}`"))),
        },
    }
}
