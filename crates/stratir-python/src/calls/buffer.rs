//! Python's buffer protocol, which is the quickest way to the memory of a JAX array.
//!
//! PyO3's own wrapper refuses a buffer with no dimensions.

use std::ffi::{CStr, c_char};

use pyo3::ffi;
use pyo3::prelude::*;

use super::numpy::{View, element_of_kind};

/// The record is boxed, since it may point into itself. The token shows that the GIL is held when it is dropped.
pub(super) struct Buffer<'py>(Box<ffi::Py_buffer>, Python<'py>);

impl<'py> Buffer<'py> {
    /// That of an object, if it gives one.
    pub(super) fn of(object: &Bound<'py, PyAny>) -> Option<Self> {
        // SAFETY: the object is alive, and the record is released only if it was filled.
        unsafe {
            // To ask first saves the making of an exception.
            let mut record =
                (ffi::PyObject_CheckBuffer(object.as_ptr()) != 0).then(|| Box::new(ffi::Py_buffer::new()))?;
            if ffi::PyObject_GetBuffer(object.as_ptr(), &raw mut *record, ffi::PyBUF_RECORDS_RO) != 0 {
                ffi::PyErr_Clear();
                return None;
            }
            Some(Self(record, object.py()))
        }
    }

    /// Its elements, if they are numbers that lie aligned, row after row and in the host's byte order.
    pub(super) fn view(&self) -> Option<View<'_>> {
        let record = &*self.0;
        // SAFETY: the record was asked for with its format and its sizes.
        unsafe {
            let format = (!record.format.is_null()).then(|| CStr::from_ptr(record.format))?.to_bytes();
            let kind = match format.strip_prefix(b"=").unwrap_or(format) {
                b"?" => b'b',
                b"b" | b"h" | b"i" | b"l" | b"q" => b'i',
                b"B" | b"H" | b"I" | b"L" | b"Q" => b'u',
                b"e" | b"f" | b"d" => b'f',
                b"Zf" | b"Zd" => b'c',
                _ => return None,
            };
            let (element, data) = (element_of_kind(kind, record.itemsize as usize)?, record.buf.cast::<u8>());
            let is_plain = ffi::PyBuffer_IsContiguous(record, b'C' as c_char) != 0
                && data.addr().is_multiple_of(element.part_size());
            is_plain.then(|| View::new(element, record.ndim, record.shape.cast(), data))
        }
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        // SAFETY: it was filled, and this thread has the GIL.
        unsafe { ffi::PyBuffer_Release(&raw mut *self.0) };
    }
}
