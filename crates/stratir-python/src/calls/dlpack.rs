//! DLPack's tensors as NumPy arrays. `numpy.from_dlpack` would refuse `bfloat16`.

use std::ffi::{CStr, c_void};

use pyo3::exceptions::{PyBufferError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyCapsule};
use stratir::num::FloatFormat;
use stratir_jit::Element;

use super::numpy::{NumPy, dtype_of, element_of_kind};

const MAJOR_VERSION: u32 = 1;
const PLAIN: &CStr = c"dltensor";
const VERSIONED: &CStr = c"dltensor_versioned";
/// The CPU, and its memory that CUDA or ROCm has pinned.
const HOST_DEVICES: [i32; 3] = [1, 3, 11];

/// A `DLTensor`, with which a `DLManagedTensor` starts.
#[repr(C)]
struct Tensor {
    data: *mut u8,
    device_type: i32,
    device_id: i32,
    rank: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    sizes: *const i64,
    /// They count elements, and may be null.
    strides: *const i64,
    byte_offset: u64,
}

/// A `DLManagedTensorVersioned`.
#[repr(C)]
struct Versioned {
    major: u32,
    minor: u32,
    manager: *mut c_void,
    deleter: *mut c_void,
    flags: u64,
    tensor: Tensor,
}

impl Tensor {
    fn element(&self) -> Option<Element> {
        let kind = match (self.code, self.bits, self.lanes) {
            (0, _, 1) => b'i',
            (1, _, 1) => b'u',
            (2, _, 1) => b'f',
            (4, 16, 1) => return Some(Element::Float(FloatFormat::Bf16)),
            (5, _, 1) => b'c',
            (6, _, 1) => b'b',
            _ => return None,
        };
        element_of_kind(kind, usize::from(self.bits / 8))
    }
}

fn check_device(device: i32) -> PyResult<()> {
    if HOST_DEVICES.contains(&device) {
        return Ok(());
    }
    Err(PyBufferError::new_err(format!("the array is not on the CPU, but on a device of DLPack's type {device}")))
}

fn export<'py>(object: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyCapsule>> {
    let py = object.py();
    if let Ok(capsule) = object.cast::<PyCapsule>() {
        return Ok(capsule.clone());
    } else if let Some(device) = object.getattr_opt("__dlpack_device__")? {
        check_device(device.call0()?.get_item(0)?.extract()?)?;
    }
    // Only a versioned tensor can be read-only. An older library does not know the keyword.
    let keywords = [("max_version", (MAJOR_VERSION, 0))].into_py_dict(py)?;
    let capsule = match object.call_method("__dlpack__", (), Some(&keywords)) {
        Err(error) if error.is_instance_of::<PyTypeError>(py) => object.call_method0("__dlpack__"),
        outcome => outcome,
    };
    Ok(capsule?.cast_into()?)
}

/// An array on the memory of a capsule, or of an object that gives one.
pub(super) fn import<'py>(numpy: &NumPy, object: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let capsule = export(object)?;
    // SAFETY: a capsule of such a name holds such a record. It is not marked as used, so it frees that when it goes.
    unsafe {
        let tensor = if capsule.is_valid_checked(Some(VERSIONED)) {
            let versioned = capsule.pointer_checked(Some(VERSIONED))?.cast::<Versioned>().as_ref();
            if versioned.major != MAJOR_VERSION {
                return Err(PyBufferError::new_err(format!("DLPack's version {} is not known", versioned.major)));
            }
            &versioned.tensor
        } else {
            capsule.pointer_checked(Some(PLAIN))?.cast::<Tensor>().as_ref()
        };
        check_device(tensor.device_type)?;
        let element = tensor.element().ok_or_else(|| {
            let Tensor { code, bits, .. } = tensor;
            PyTypeError::new_err(format!("compiled code has no elements of DLPack's type {code} with {bits} bits"))
        })?;
        let numbers = |first: *const i64| (0..tensor.rank as usize).map(move |at| first.add(at).read());
        let sizes: Vec<_> = numbers(tensor.sizes).map(|size| size as usize).collect();
        let in_bytes = |stride: i64| (stride as isize).wrapping_mul(element.size() as isize);
        let strides: Option<Vec<_>> =
            (!tensor.strides.is_null()).then(|| numbers(tensor.strides).map(in_bytes).collect());
        let (dtype, data) = (dtype_of(object.py(), element)?, tensor.data.wrapping_add(tensor.byte_offset as usize));
        numpy.borrow((&numpy.array_type, &dtype), (&sizes, strides.as_deref()), data, capsule.into_any())
    }
}
