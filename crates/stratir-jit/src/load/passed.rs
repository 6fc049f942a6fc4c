//! The arrays that a lowered `stablehlo.custom_call` passes to its function.

use std::ffi::{CStr, c_char};

use stratir::num::FloatFormat;

use crate::Element;

/// What comes before a target in the name of its function.
pub(crate) const CUSTOM_CALL_PREFIX: &str = "stratir_custom_call_";

/// The `struct stratir_array` of the manual. Only [`list`](Self::list) gives any, so its pointers are valid.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct PassedArray {
    data: *mut u8,
    name: *const c_char,
    element: *const c_char,
    rank: usize,
    sizes: *const usize,
}

impl PassedArray {
    /// # Safety
    ///
    /// There must be so many at the address, as the lowering writes them, for as long as the result is used.
    pub(crate) unsafe fn list<'a>(first: usize, count: usize) -> &'a [Self] {
        // SAFETY: the caller vouches for it.
        unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(first), count) }
    }

    pub(crate) fn name(&self) -> &str {
        // SAFETY: it ends in a zero.
        unsafe { CStr::from_ptr(self.name) }.to_str().unwrap_or_default()
    }

    /// Text has none.
    pub(crate) fn element(&self) -> Option<Element> {
        // SAFETY: it ends in a zero.
        let spelling = unsafe { CStr::from_ptr(self.element) }.to_str().ok()?;
        Some(match spelling {
            "i1" => Element::Bool,
            "bf16" => Element::Float(FloatFormat::Bf16),
            "f16" => Element::Float(FloatFormat::F16),
            "f32" => Element::Float(FloatFormat::F32),
            "f64" => Element::Float(FloatFormat::F64),
            "complex<f32>" => Element::Complex(FloatFormat::F32),
            "complex<f64>" => Element::Complex(FloatFormat::F64),
            _ if let Some(width) = spelling.strip_prefix("ui") => Element::Unsigned(width.parse().ok()?),
            _ => Element::Signed(spelling.strip_prefix('i')?.parse().ok()?),
        })
    }

    pub(crate) fn sizes(&self) -> &[usize] {
        // SAFETY: it has one for each dimension.
        unsafe { std::slice::from_raw_parts(self.sizes, self.rank) }
    }

    pub(crate) fn elements(&self) -> *mut [u8] {
        /// An empty array may have no buffer, but its slice needs an address that suits any element.
        const NOWHERE: *mut u128 = std::ptr::dangling_mut();
        let length = self.sizes().iter().product::<usize>() * self.element().map_or(1, Element::size);
        std::ptr::slice_from_raw_parts_mut(if length == 0 { NOWHERE.cast() } else { self.data }, length)
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        // SAFETY: the buffer has that length, and all of it was written.
        unsafe { &*self.elements() }
    }

    /// The numbers of a setting that the lowering gives a kernel.
    #[cfg(feature = "kernels")]
    pub(crate) fn words(&self) -> Vec<usize> {
        self.bytes().as_chunks().0.iter().map(|&bytes| usize::from_ne_bytes(bytes)).collect()
    }

    /// Its value, if it is one integer or boolean that fits.
    pub(crate) fn integer(&self) -> Option<i64> {
        let element = self.element().filter(|_| self.rank == 0)?;
        // Each platform has the lowest byte first.
        let bits = self.bytes().iter().rev().fold(0, |high: u64, &byte| high << 8 | u64::from(byte));
        match element {
            Element::Signed(width) => Some((bits as i64) << (i64::BITS - width) >> (i64::BITS - width)),
            Element::Bool | Element::Unsigned(_) => bits.try_into().ok(),
            _ => None,
        }
    }
}
