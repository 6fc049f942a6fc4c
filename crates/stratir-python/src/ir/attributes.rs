//! `Attribute`, and what its subclasses are built on.

use std::ffi::c_int;

use pyo3::exceptions::{PyBufferError, PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyInt, PyTuple};
use pyo3::{IntoPyObjectExt, ffi};
use stratir::builtin::{self, AffineMapAttr, ArrayAttr, DenseArrayAttr, DenseElementsAttr, DictionaryAttr, FloatAttr};
use stratir::builtin::{IntegerAttr, IntegerType, OpaqueAttr, Signedness, StridedLayoutAttr, StringAttr};
use stratir::builtin::{SymbolRefAttr, TypeAttr, UnitAttr};
use stratir::num::{Float, Int};

use super::attribute_map::NamedAttribute;
use super::classes::{Parameter, element_class};
use super::context::{Context, OptionalContext};
use super::create::dictionary;
use super::guard::{exception, guard};
use super::lists::{out_of_range, pick};
use super::scopes;
use super::types::{Parameters, Type, checked};

element_class! {
    /// A constant piece of data. A builtin one comes as an instance of its subclass. Calling a subclass casts.
    Attribute(stratir::Attribute), "attribute", ATTRIBUTES, {
        /// Reads an attribute, such as `7 : i32`.
        #[staticmethod]
        #[pyo3(signature = (asm, context = None))]
        fn parse<'py>(py: Python<'py>, asm: &str, context: OptionalContext<'py>) -> PyResult<Bound<'py, PyAny>> {
            let context = scopes::context(py, context)?;
            Self::wrap(&context, guard(|| context.get().core.parse_attribute(asm).map_err(exception))?)
        }

        /// Its type, or `none`.
        #[getter]
        #[pyo3(name = "type")]
        fn ty<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
            let core = &self.context.get().core;
            let ty = self.core.ty(core).or_else(|| self.core.cast::<StringAttr>(core)?.explicit_type(core));
            Type::wrap(self.context.bind(py), ty.unwrap_or_else(|| builtin::NoneType::new(core).into()))
        }

        /// It with a name.
        fn get_named(&self, py: Python<'_>, name: &str) -> PyResult<NamedAttribute> {
            let name = StringAttr::new(&self.context.get().core, name);
            NamedAttribute::of(self.context.bind(py), builtin::NamedAttribute::new(name, self.core))
        }

        /// The item of an array or of dense elements, or the entry of a dictionary, at an index that may be negative.
        fn _item<'py>(&self, py: Python<'py>, index: isize) -> PyResult<Bound<'py, PyAny>> {
            let (context, core) = (self.context.bind(py), &*self.context.get().core);
            if let Some(entries) = self.core.cast::<DictionaryAttr>(core).map(|dictionary| dictionary.entries(core)) {
                let entry = pick(entries.iter(), index).ok_or_else(out_of_range)?;
                return NamedAttribute::of(context, *entry)?.into_bound_py_any(py);
            }
            let item = match (self.core.cast::<ArrayAttr>(core), self.core.cast::<DenseElementsAttr>(core)) {
                (Some(array), _) => pick(array.items(core).iter().copied(), index),
                (_, Some(dense)) => pick(0..dense.count(core), index).and_then(|index| dense.element(core, index)),
                _ => None,
            };
            Self::wrap(context, item.ok_or_else(out_of_range)?)
        }

        /// The value of a dictionary's entry.
        fn _entry<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
            let core = &self.context.get().core;
            let value = self.core.cast::<DictionaryAttr>(core).and_then(|dictionary| dictionary.get(core, name));
            Self::wrap_optional(self.context.bind(py), value)
        }
    }
}

/// The base of `DenseElementsAttr`, which gives it the buffer protocol. Python 3.11 cannot, for a class of its own.
#[pyclass(frozen, subclass, extends = Attribute, module = "stratir._ir")]
pub(super) struct BufferAttribute;

#[pymethods]
impl BufferAttribute {
    #[new]
    #[classmethod]
    fn new(class: &Bound<'_, pyo3::types::PyType>, other: &Attribute) -> PyResult<PyClassInitializer<Self>> {
        Ok(PyClassInitializer::from(Attribute::new(class, other)?).add_subclass(Self))
    }

    /// The buffer is that of the array from `__array__`, which then also releases it.
    #[allow(unsafe_code)]
    unsafe fn __getbuffer__(this: Bound<'_, Self>, view: *mut ffi::Py_buffer, flags: c_int) -> PyResult<()> {
        let array = this.call_method0("__array__")?;
        if array.is_instance_of::<Self>() {
            return Err(PyBufferError::new_err("`__array__` gave no array"));
        }
        // SAFETY: `view` and `flags` are the interpreter's, for just such a call.
        let status = unsafe { ffi::PyObject_GetBuffer(array.as_ptr(), view, flags) };
        if status == 0 { Ok(()) } else { Err(PyErr::fetch(this.py())) }
    }
}

impl Attribute {
    pub(super) fn wrap_optional<'py>(
        context: &Bound<'py, Context>,
        attribute: Option<stratir::Attribute>,
    ) -> PyResult<Bound<'py, PyAny>> {
        attribute.map_or_else(
            || Ok(context.py().None().into_bound(context.py())),
            |attribute| Self::wrap(context, attribute),
        )
    }

    /// The name of its definition or, where MLIR has several classes for that, of the narrower kind.
    fn kind(context: &stratir::Context, attribute: stratir::Attribute) -> &str {
        if let Some(integer) = attribute.cast::<IntegerAttr>(context) {
            return if integer.ty(context).is_signless(context, 1) { "bool" } else { "builtin.integer" };
        } else if attribute.cast::<SymbolRefAttr>(context).is_some_and(|symbol| symbol.nested(context).is_empty()) {
            return "flat_symbol_ref";
        } else if let Some(element) =
            attribute.cast::<DenseElementsAttr>(context).map(|dense| dense.element_type(context))
        {
            let integers = element.int_width(context).map(|_| "dense_integers");
            return integers
                .or(element.float_format(context).map(|_| "dense_floats"))
                .unwrap_or("builtin.dense_elements");
        }
        let array_of = attribute.cast::<DenseArrayAttr>(context).map(|array| array.element_type(context));
        let integers = [(1, "i1"), (8, "i8"), (16, "i16"), (32, "i32"), (64, "i64")];
        let element = array_of.and_then(|element| {
            let integer = integers.into_iter().find(|&(width, _)| element.is_signless(context, width));
            integer.map(|(_, keyword)| keyword).or_else(|| Some(element.float_format(context)?.keyword()))
        });
        element.unwrap_or_else(|| attribute.kind_name(context))
    }

    fn parameter<'py>(context: &Bound<'py, Context>, attribute: stratir::Attribute, name: &str) -> Parameter<'py> {
        let (py, core) = (context.py(), &*context.get().core);
        let map = || attribute.cast::<AffineMapAttr>(core).map(|map| map.value(core));
        Some(match name {
            "integer" => integer_to_python(py, core, attribute.cast(core)?),
            "float" => attribute.cast::<FloatAttr>(core)?.value(core).to_f64().into_bound_py_any(py),
            "string" => PyBytes::new(py, attribute.cast::<StringAttr>(core)?.bytes(core)).into_bound_py_any(py),
            "held type" => Type::wrap(context, attribute.cast::<TypeAttr>(core)?.value(core)),
            "names" => {
                let symbol = attribute.cast::<SymbolRefAttr>(core)?;
                let names = [symbol.root(core)].into_iter().chain(symbol.nested(core).iter().copied());
                names.map(|name| name.as_str(core)).collect::<Vec<_>>().into_bound_py_any(py)
            }
            "items" => Self::wrap_all(context, attribute.cast::<ArrayAttr>(core)?.items(core)),
            "length" => length(core, attribute)?.into_bound_py_any(py),
            "bytes" => {
                let array = attribute.cast::<DenseArrayAttr>(core).map(|array| array.bytes(core));
                let bytes = array.or_else(|| Some(attribute.cast::<DenseElementsAttr>(core)?.bytes(core)))?;
                PyBytes::new(py, bytes).into_bound_py_any(py)
            }
            "is splat" => attribute.cast::<DenseElementsAttr>(core)?.is_splat(core).into_bound_py_any(py),
            "strides" => attribute.cast::<StridedLayoutAttr>(core)?.strides(core).into_bound_py_any(py),
            "offset" => attribute.cast::<StridedLayoutAttr>(core)?.offset(core).into_bound_py_any(py),
            "dimensions" => map()?.dim_count().into_bound_py_any(py),
            "symbols" => map()?.symbol_count().into_bound_py_any(py),
            "results" => map()?.results().iter().map(ToString::to_string).collect::<Vec<_>>().into_bound_py_any(py),
            "is projection" => map()?.is_projected_permutation().into_bound_py_any(py),
            "namespace" => attribute.cast::<OpaqueAttr>(core)?.namespace(core).as_str(core).into_bound_py_any(py),
            "body" => attribute.cast::<OpaqueAttr>(core)?.body(core).into_bound_py_any(py),
            _ => return None,
        })
    }
}

fn length(context: &stratir::Context, attribute: stratir::Attribute) -> Option<u64> {
    None.or_else(|| Some(attribute.cast::<ArrayAttr>(context)?.items(context).len() as u64))
        .or_else(|| Some(attribute.cast::<DictionaryAttr>(context)?.entries(context).len() as u64))
        .or_else(|| Some(attribute.cast::<DenseArrayAttr>(context)?.len(context) as u64))
        .or_else(|| Some(attribute.cast::<DenseElementsAttr>(context)?.count(context)))
}

/// It is signed, as in the text, unless its type is unsigned or `i1`.
fn integer_to_python<'py>(
    py: Python<'py>,
    context: &stratir::Context,
    integer: IntegerAttr,
) -> PyResult<Bound<'py, PyAny>> {
    let (ty, value) = (integer.ty(context), integer.value(context));
    let is_signed = !ty.is_unsigned(context) && !ty.is_signless(context, 1);
    if let Some(small) = value.to_i64().filter(|&small| is_signed || small >= 0) {
        return small.into_bound_py_any(py);
    }
    let (mut bytes, width) = (Vec::new(), value.width().next_multiple_of(8));
    if is_signed { value.sext(width) } else { value.zext(width) }.write_le_bytes(&mut bytes);
    let options = [("signed", is_signed)].into_py_dict(py)?;
    py.get_type::<PyInt>().call_method("from_bytes", (PyBytes::new(py, &bytes), "little"), Some(&options))
}

/// A signless type takes the numbers of both the signed and the unsigned one.
fn integer_from_python(context: &stratir::Context, ty: stratir::Type, number: &Bound<'_, PyAny>) -> PyResult<Int> {
    let py = number.py();
    let width = ty
        .int_width(context)
        .ok_or_else(|| PyTypeError::new_err(format!("{} is no integer type", ty.display(context))))?;
    let exact = match number.extract::<i64>() {
        Ok(small) => Int::from_i64(i64::BITS, small),
        Err(error) if error.is_instance_of::<PyOverflowError>(py) => {
            let number = number.call_method0("__index__")?;
            let size = number.call_method0("bit_length")?.extract::<u32>()? / 8 + 1;
            let bytes =
                number.call_method("to_bytes", (size, "little"), Some(&[("signed", true)].into_py_dict(py)?))?;
            Int::from_le_bytes(size * 8, bytes.cast::<PyBytes>()?.as_bytes())
        }
        Err(error) => return Err(error),
    };
    let signedness = ty.cast::<IntegerType>(context).map(|integer| integer.signedness(context));
    let fits_signed = signedness != Some(Signedness::Unsigned) && exact.significant_bits() <= width;
    let fits_unsigned = signedness != Some(Signedness::Signed) && !exact.is_negative() && exact.active_bits() <= width;
    if !fits_signed && !fits_unsigned {
        return Err(PyOverflowError::new_err(format!("the number does not fit {}", ty.display(context))));
    }
    Ok(exact.sext_or_trunc(width))
}

/// The builtin attribute of a kind.
#[pyfunction]
#[pyo3(signature = (kind, context, *parameters))]
pub(super) fn make_attribute<'py>(
    kind: &str,
    context: OptionalContext<'py>,
    parameters: &Bound<'py, PyTuple>,
) -> PyResult<Bound<'py, PyAny>> {
    let given = Parameters::new(context, parameters)?;
    Attribute::wrap(&given.context, guard(|| build(kind, &given))?)
}

fn build(kind: &str, given: &Parameters<'_, '_>) -> PyResult<stratir::Attribute> {
    let core = &*given.context.get().core;
    let bytes = |index| Ok::<_, PyErr>(given.object(index)?.cast::<PyBytes>()?.as_bytes().to_vec());
    let attributes = |index| Attribute::all_within(&given.context, &given.object(index)?);
    Ok(match kind {
        "unit" => UnitAttr::new(core).into(),
        "integer" => {
            IntegerAttr::new(core, given.ty(0)?, integer_from_python(core, given.ty(0)?, &given.object(1)?)?).into()
        }
        "float" => {
            let ty = given.ty(0)?;
            let format = ty
                .float_format(core)
                .ok_or_else(|| PyTypeError::new_err(format!("{} is no float type", ty.display(core))))?;
            FloatAttr::new(core, Float::from_f64(format, given.plain(1)?)).into()
        }
        "string" => StringAttr::new(core, bytes(0)?).into(),
        "typed_string" => StringAttr::with_type(core, bytes(1)?, given.ty(0)?).into(),
        "type" => TypeAttr::new(core, given.ty(0)?).into(),
        "array" => ArrayAttr::new(core, attributes(0)?).into(),
        "dictionary" => dictionary(&given.context, given.object(0)?.cast()?)?.into(),
        "symbol_ref" => {
            let mut names = given.plain::<Vec<String>>(0)?.into_iter().map(|name| StringAttr::new(core, name));
            let root = names.next().ok_or_else(|| PyValueError::new_err("a reference to a symbol needs a name"))?;
            SymbolRefAttr::new(core, root, names).into()
        }
        "strided" => StridedLayoutAttr::new(core, given.plain::<Vec<i64>>(0)?, given.plain(1)?).into(),
        "dense_array" => checked(DenseArrayAttr::try_new(core, given.ty(0)?, bytes(1)?))?,
        "dense_bytes" => checked(DenseElementsAttr::from_bytes(core, given.ty(0)?, bytes(1)?))?,
        "dense_splat" => checked(DenseElementsAttr::splat(core, given.ty(0)?, given.attribute(1)?))?,
        "dense_items" => {
            let ty = given.ty(0)?;
            let bits = attributes(1)?.into_iter().map(|item| bits_of(core, ty.element_or_self(core), item));
            checked(DenseElementsAttr::from_ints(core, ty, bits.collect::<PyResult<Vec<_>>>()?))?
        }
        _ => return Err(PyValueError::new_err(format!("there is no kind of attribute `{kind}`"))),
    })
}

fn bits_of(context: &stratir::Context, element: stratir::Type, item: stratir::Attribute) -> PyResult<Int> {
    let float = item.cast::<FloatAttr>(context).map(|float| float.value(context));
    let bits = float.map(|float| Int::from_u128(float.format().width(), float.bits()));
    let bits = bits.or_else(|| Some(item.cast::<IntegerAttr>(context)?.value(context).clone()));
    bits.filter(|_| item.ty(context) == Some(element)).ok_or_else(|| {
        PyValueError::new_err(format!(
            "{} is no number of the type {}",
            item.display(context),
            element.display(context)
        ))
    })
}
