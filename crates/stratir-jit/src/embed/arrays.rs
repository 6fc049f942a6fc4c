//! Whole arrays as arguments and results: the tensors that a function returns, and arrays of any type.

use std::fmt;
use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;
use stratir::builtin::{ComplexType, IndexType};
use stratir::num::FloatFormat;
use stratir::prelude::*;

use super::callable::Returned;
use super::callable::sealed::{self, Expected, Taken};
use super::memref::{Descriptor, MemRefError};
use super::program::Program;
use super::signature::Scalar;
use crate::load::{Free, HUGE_PAGE, prefer_huge_pages};

const CACHE_LINE: usize = 64;

/// The elements of a tensor that a function returned, row after row.
#[derive(Debug)]
pub(super) struct Owned {
    allocated: usize,
    first: *mut u8,
    free: Option<Free>,
    /// It is kept only if it has its own allocator.
    _program: Option<Program>,
}

// SAFETY: nothing else has the buffer's address.
unsafe impl Send for Owned {}
// SAFETY: likewise.
unsafe impl Sync for Owned {}

impl Owned {
    pub(super) fn new(descriptor: &Descriptor, program: &Program) -> Self {
        let kept = &program.0.kept;
        let _program = kept.has_own_allocator.then(|| program.clone());
        Self { allocated: descriptor.allocated, first: descriptor.aligned, free: kept.runtime().free, _program }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        if let Some(free) = self.free {
            // SAFETY: a function gives each tensor that it returns a new buffer.
            unsafe { free(std::ptr::with_exposed_provenance_mut(self.allocated)) };
        }
    }
}

/// A slice of this length, which needs no address if it is empty.
fn slice_at<T>(first: *mut T, length: usize) -> *mut [T] {
    std::ptr::slice_from_raw_parts_mut(if length == 0 { std::ptr::dangling_mut() } else { first }, length)
}

/// A tensor that a function returned. It dereferences to its elements, row after row, and frees them when it is dropped.
#[derive(Debug)]
pub struct Tensor<T, const RANK: usize> {
    elements: Owned,
    sizes: [usize; RANK],
    ty: std::marker::PhantomData<T>,
}

impl<T, const RANK: usize> Tensor<T, RANK> {
    /// The size of each dimension.
    pub fn sizes(&self) -> [usize; RANK] {
        self.sizes
    }
}

impl<T, const RANK: usize> Deref for Tensor<T, RANK> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the buffer is this one's own, and has these elements.
        unsafe { &*slice_at(self.elements.first.cast(), self.sizes.iter().product()) }
    }
}

impl<T, const RANK: usize> DerefMut for Tensor<T, RANK> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: likewise.
        unsafe { &mut *slice_at(self.elements.first.cast(), self.sizes.iter().product()) }
    }
}

impl<T: Scalar, const RANK: usize> sealed::Returned for Tensor<T, RANK> {
    fn is(expected: &Expected) -> bool {
        matches!(expected, Expected::MemRef(declared) if declared.is_tensor && declared.is::<T>(RANK))
    }

    fn take(taken: &mut Taken<'_>) -> Self {
        let descriptor = Descriptor::take(taken, RANK);
        let sizes = std::array::from_fn(|at| descriptor.sizes[at]);
        Self { elements: Owned::new(&descriptor, taken.program), sizes, ty: std::marker::PhantomData }
    }
}

impl<T: Scalar, const RANK: usize> Returned for Tensor<T, RANK> {}

/// The type of the elements of an [`Array`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Element {
    /// A byte that is 0 or 1, for an `i1`.
    Bool,
    /// An integer of this many bits. A signless result is one too.
    Signed(u32),
    /// An integer of this many bits with no sign.
    Unsigned(u32),
    /// A float.
    Float(FloatFormat),
    /// Two floats, the real part first.
    Complex(FloatFormat),
}

impl Element {
    /// That of a type whose values fill their bytes, or of `i1`.
    pub(super) fn of(context: &Context, ty: Type) -> Option<Self> {
        let format = |ty: Type| {
            ty.float_format(context).filter(|format| format.width() >= 8 && format.width().is_power_of_two())
        };
        Some(match ty.int_width(context) {
            Some(1) => Self::Bool,
            Some(width @ (8 | 16 | 32 | 64)) => {
                if ty.is_unsigned(context) {
                    Self::Unsigned(width)
                } else {
                    Self::Signed(width)
                }
            }
            _ if ty.is::<IndexType>(context) => Self::Signed(usize::BITS),
            _ => match ty.cast::<ComplexType>(context) {
                Some(complex) => Self::Complex(format(complex.element_type(context))?),
                None => Self::Float(format(ty)?),
            },
        })
    }

    /// How many bytes one takes.
    pub fn size(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Signed(width) | Self::Unsigned(width) => width.div_ceil(8) as usize,
            Self::Float(format) => format.width().div_ceil(8) as usize,
            Self::Complex(format) => 2 * Self::Float(format).size(),
        }
    }

    /// How many bytes each number in one takes.
    pub fn part_size(self) -> usize {
        if let Self::Complex(format) = self { Self::Float(format).size() } else { self.size() }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("i1"),
            Self::Signed(width) => write!(f, "si{width}"),
            Self::Unsigned(width) => write!(f, "ui{width}"),
            Self::Float(format) => f.write_str(format.keyword()),
            Self::Complex(format) => write!(f, "complex<{}>", format.keyword()),
        }
    }
}

/// An array whose type is known only at run time, for [`Callable::call_on_arrays`](crate::Callable::call_on_arrays).
/// Its elements lie row after row, in the host's byte order. A scalar is an array with no dimensions.
#[derive(Debug)]
pub struct Array<'a> {
    element: Element,
    sizes: SmallVec<[usize; 4]>,
    length: usize,
    storage: Storage<'a>,
}

#[derive(Debug)]
enum Storage<'a> {
    Borrowed(&'a [u8]),
    /// The elements start after this many bytes, with a line of the cache, so that no vector of them straddles two.
    Own(Vec<u8>, usize),
    Returned(Owned),
}

fn length_of(element: Element, sizes: &[usize]) -> Result<usize, MemRefError> {
    let length = sizes.iter().try_fold(element.size(), |length, &size| length.checked_mul(size));
    length.ok_or_else(|| MemRefError(format!("the sizes {sizes:?} are too large")))
}

impl<'a> Array<'a> {
    /// One that lies in these bytes.
    ///
    /// # Errors
    /// Unless they are as many as its elements take, and aligned for them.
    pub fn new(element: Element, sizes: &[usize], bytes: &'a [u8]) -> Result<Self, MemRefError> {
        let length = length_of(element, sizes)?;
        if length != bytes.len() || length > 0 && !bytes.as_ptr().addr().is_multiple_of(element.part_size()) {
            return Err(MemRefError(format!("the sizes {sizes:?} of {element} need {length} aligned bytes")));
        }
        Ok(Self { element, sizes: sizes.into(), length, storage: Storage::Borrowed(bytes) })
    }

    /// One with memory of its own, which `fill` is given with zeros in it.
    ///
    /// # Errors
    /// If its size overflows.
    pub fn filled(element: Element, sizes: &[usize], fill: impl FnOnce(&mut [u8])) -> Result<Self, MemRefError> {
        let length = length_of(element, sizes)?;
        // Pages that are never touched cost nothing.
        let unit = if length >= HUGE_PAGE / 2 { HUGE_PAGE } else { CACHE_LINE };
        let mut bytes = vec![0; length.saturating_add(2 * unit)];
        let start = bytes.as_ptr().addr().wrapping_neg() % unit;
        if unit == HUGE_PAGE {
            prefer_huge_pages(&mut bytes[start..][..length.next_multiple_of(unit)]);
        }
        fill(&mut bytes[start..][..length]);
        Ok(Self { element, sizes: sizes.into(), length, storage: Storage::Own(bytes, start) })
    }

    pub(super) fn returned(element: Element, sizes: &[usize], elements: Owned) -> Self {
        let length = sizes.iter().product::<usize>() * element.size();
        Self { element, sizes: sizes.into(), length, storage: Storage::Returned(elements) }
    }

    /// The type of its elements.
    pub fn element(&self) -> Element {
        self.element
    }

    /// The size of each dimension.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    pub(super) fn first(&self) -> *mut u8 {
        match &self.storage {
            Storage::Borrowed(bytes) => bytes.as_ptr().cast_mut(),
            Storage::Own(bytes, start) => bytes[*start..].as_ptr().cast_mut(),
            Storage::Returned(elements) => elements.first,
        }
    }

    /// Its elements.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: each kind of storage has this many bytes, for as long as it lives.
        unsafe { &*slice_at(self.first(), self.length) }
    }

    /// Its elements, unless they are borrowed.
    pub fn bytes_mut(&mut self) -> Option<&mut [u8]> {
        match &mut self.storage {
            Storage::Borrowed(_) => None,
            Storage::Own(bytes, start) => Some(&mut bytes[*start..][..self.length]),
            // SAFETY: the buffer is this one's own, and has this many bytes.
            Storage::Returned(elements) => Some(unsafe { &mut *slice_at(elements.first, self.length) }),
        }
    }

    /// Its type as the IR would write it, such as `tensor<2x3xf32>`.
    pub fn type_name(&self) -> String {
        let sizes: String = self.sizes.iter().map(|size| format!("{size}x")).collect();
        format!("tensor<{sizes}{}>", self.element)
    }
}
