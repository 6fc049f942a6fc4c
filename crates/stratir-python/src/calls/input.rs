//! Python's objects as the arrays that compiled code reads.

use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyCapsule, PyComplex, PyFloat, PyInt};
use smallvec::SmallVec;
use stratir::num::{Float, FloatFormat};
use stratir_jit::{Array, Element};

use super::buffer::Buffer;
use super::dlpack;
use super::numpy::{NumPy, describe};

/// A list with an item for each argument.
pub(super) type PerArgument<T> = SmallVec<[T; 4]>;

/// Keeps alive the objects whose memory some arrays lie in.
pub(super) struct Lender<'py> {
    numpy: &'static NumPy,
    objects: PerArgument<Bound<'py, PyAny>>,
    buffers: PerArgument<Buffer<'py>>,
}

impl<'py> Lender<'py> {
    pub(super) fn new(py: Python<'py>) -> PyResult<Self> {
        Ok(Self { numpy: NumPy::get(py)?, objects: SmallVec::new(), buffers: SmallVec::new() })
    }

    /// The elements of any kind of array, or none for a number of Python's own, which has no type yet.
    ///
    /// # Safety
    ///
    /// The result must not be used once the lender is dropped.
    pub(super) unsafe fn lend(&mut self, object: &Bound<'py, PyAny>) -> PyResult<Option<Array<'static>>> {
        let (py, numpy) = (object.py(), self.numpy);
        let mut array = if numpy.is_array(object) {
            object.clone()
        } else if numpy.is_scalar(object) {
            numpy.as_array(object)?
        } else if is_number(object) {
            return Ok(None);
        } else if let Some(buffer) = Buffer::of(object) {
            // SAFETY: the caller vouches for the result.
            if let Some(lent) = unsafe { self.lend_buffer(buffer) } {
                return Ok(Some(lent));
            }
            numpy.as_array(object)?
        } else if object.is_instance_of::<PyCapsule>() || object.hasattr(intern!(py, "__dlpack__"))? {
            dlpack::import(numpy, object)?
        } else if object.hasattr(intern!(py, "__array__"))? {
            numpy.as_array(object)?
        } else {
            let class = object.get_type().name()?;
            return Err(PyTypeError::new_err(format!("an array or a number is needed, not a `{class}`")));
        };
        // SAFETY: the array is kept.
        let lent = unsafe { numpy.view(&mut array)?.to_array() };
        self.objects.push(array);
        lent.map(Some)
    }

    /// The elements of a buffer, if they need no copy.
    ///
    /// # Safety
    ///
    /// Likewise.
    pub(super) unsafe fn lend_buffer(&mut self, buffer: Buffer<'py>) -> Option<Array<'static>> {
        // SAFETY: the buffer is kept.
        let lent = unsafe { buffer.view()?.to_array() }.ok();
        self.buffers.push(buffer);
        lent
    }

    /// As [`lend`](Self::lend), but a number of Python's own gets these elements.
    ///
    /// # Safety
    ///
    /// Likewise.
    pub(super) unsafe fn lend_as(&mut self, object: &Bound<'py, PyAny>, element: Element) -> PyResult<Array<'static>> {
        // SAFETY: the caller vouches for the result.
        unsafe { self.lend(object) }?.map_or_else(|| number_as(object, element), Ok)
    }
}

fn is_number(object: &Bound<'_, PyAny>) -> bool {
    object.is_instance_of::<PyFloat>() || object.is_instance_of::<PyInt>() || object.is_instance_of::<PyComplex>()
}

/// One of Python's numbers as such an element. A float is rounded, and nothing else is lost.
pub(super) fn number_as(number: &Bound<'_, PyAny>, element: Element) -> PyResult<Array<'static>> {
    let is_bool = number.is_instance_of::<PyBool>();
    let bits = match element {
        Element::Bool if is_bool => u128::from(number.is_truthy()?),
        Element::Signed(_) | Element::Unsigned(_) if !is_bool && number.is_instance_of::<PyInt>() => {
            integer_bits(number, element)?
        }
        Element::Float(format) if !is_bool && !number.is_instance_of::<PyComplex>() => {
            float_bits(format, number.extract()?)
        }
        Element::Complex(format) if !is_bool => {
            let part = |name| Ok::<_, PyErr>(float_bits(format, number.getattr(name)?.extract()?));
            part("real")? | part("imag")? << format.width()
        }
        _ => {
            let (wanted, class) = (describe(element, &[]), number.get_type().name()?);
            return Err(PyTypeError::new_err(format!("a `{class}` cannot stand for {wanted}")));
        }
    };
    let fill = |bytes: &mut [u8]| bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
    Ok(Array::filled(element, &[], fill).expect("it has one element"))
}

fn integer_bits(number: &Bound<'_, PyAny>, element: Element) -> PyResult<u128> {
    let count = 1i128 << (8 * element.size());
    let range = if matches!(element, Element::Signed(_)) { -count / 2..count / 2 } else { 0..count };
    let value = number.extract::<i64>().map(i128::from).or_else(|_| number.extract::<u64>().map(i128::from));
    let bits = value.ok().filter(|value| range.contains(value)).map(i128::cast_unsigned);
    bits.ok_or_else(|| PyOverflowError::new_err(format!("the integer does not fit in {element}")))
}

fn float_bits(format: FloatFormat, value: f64) -> u128 {
    match format {
        FloatFormat::F32 => (value as f32).to_bits().into(),
        FloatFormat::F64 => value.to_bits().into(),
        _ => Float::from_f64(format, value).bits(),
    }
}
