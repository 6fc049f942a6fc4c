//! Rust's slices as memrefs, and the memrefs that a function returns.

use std::fmt;
use std::marker::PhantomData;

use stratir::builtin::{DYNAMIC, MemRefType, StridedLayoutAttr};
use stratir::prelude::*;

use super::callable::sealed::{self, Expected, Words};
use super::callable::{Argument, Returned};
use super::signature::Scalar;
use super::signature::sealed::Kind;

/// A view of a slice with `RANK` dimensions, to be passed as a memref. All its elements lie within the slice.
///
/// ```
/// use stratir_jit::MemRef;
///
/// let mut data = [0f32; 12];
/// let matrix = MemRef::new_mut(&mut data, [3, 4])?;
/// let transposed = matrix.view(0, [4, 3], [1, 4])?;
/// assert!(transposed.view(1, [12], [1]).is_err());
/// # Ok::<(), stratir_jit::MemRefError>(())
/// ```
#[derive(Debug)]
pub struct MemRef<'a, T, const RANK: usize> {
    start: *mut T,
    length: usize,
    offset: usize,
    sizes: [usize; RANK],
    strides: [isize; RANK],
    slice: PhantomData<&'a [T]>,
}

/// A view that does not fit its slice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemRefError(String);

/// A memref that a function returned. Dropping it frees nothing, since it may be a view of an argument or a global.
#[derive(Debug)]
pub struct ReturnedMemRef<T, const RANK: usize> {
    allocated: usize,
    first: *mut T,
    sizes: [usize; RANK],
    strides: [isize; RANK],
}

/// What the type of a memref says of it. Its code takes these for granted, whatever its descriptor says.
#[derive(Debug)]
pub struct Declared {
    element: Kind,
    sizes: Vec<i64>,
    /// The offset and the strides, unless its rows lie one after the other.
    layout: Option<(i64, Vec<i64>)>,
}

impl Declared {
    pub(super) fn of(context: &Context, ty: MemRefType) -> Option<Self> {
        let strided = |layout: Attribute| {
            layout.cast::<StridedLayoutAttr>(context).map(|each| (each.offset(context), each.strides(context).into()))
        };
        let layout = ty.layout(context).map_or(Some(None), |layout| strided(layout).map(Some))?;
        Some(Self { element: Kind::of(context, ty.element_type(context))?, sizes: ty.shape(context).into(), layout })
    }

    /// The scalars of its descriptor.
    pub(super) fn parts(&self) -> impl Iterator<Item = Kind> {
        [Kind::Pointer; 2].into_iter().chain(std::iter::repeat_n(Kind::Unsigned(64), 1 + 2 * self.sizes.len()))
    }

    fn is<T: Scalar>(&self, rank: usize) -> bool {
        self.element == T::KIND.signless() && self.sizes.len() == rank
    }
}

fn dense_strides<const RANK: usize>(sizes: [usize; RANK]) -> [isize; RANK] {
    std::array::from_fn(|at| sizes[at + 1..].iter().fold(1isize, |stride, &size| stride.saturating_mul(size as isize)))
}

impl<'a, T: Scalar, const RANK: usize> MemRef<'a, T, RANK> {
    /// All of a slice, row after row, for a function that only reads it.
    ///
    /// # Errors
    ///
    /// Unless the product of the sizes is the slice's length.
    pub fn new(slice: &'a [T], sizes: [usize; RANK]) -> Result<Self, MemRefError> {
        Self::whole(slice.as_ptr().cast_mut(), slice.len(), sizes)
    }

    /// As [`new`](Self::new), for a function that may write it.
    ///
    /// # Errors
    ///
    /// Likewise.
    pub fn new_mut(slice: &'a mut [T], sizes: [usize; RANK]) -> Result<Self, MemRefError> {
        Self::whole(slice.as_mut_ptr(), slice.len(), sizes)
    }

    fn whole(start: *mut T, length: usize, sizes: [usize; RANK]) -> Result<Self, MemRefError> {
        if sizes.iter().try_fold(1usize, |count, &size| count.checked_mul(size)) != Some(length) {
            return Err(MemRefError(format!("the sizes {sizes:?} are not those of {length} elements")));
        }
        Self { start, length, offset: 0, sizes, strides: [0; RANK], slice: PhantomData }.view(
            0,
            sizes,
            dense_strides(sizes),
        )
    }

    /// Another view of the same slice. The offset and the strides count elements of the slice.
    ///
    /// # Errors
    ///
    /// If an element would lie outside the slice.
    pub fn view<const NEW: usize>(
        self,
        offset: usize,
        sizes: [usize; NEW],
        strides: [isize; NEW],
    ) -> Result<MemRef<'a, T, NEW>, MemRefError> {
        let reaches = sizes.iter().zip(strides).map(|(&size, stride)| (size as i128 - 1) * stride as i128);
        let start = (offset as i128, offset as i128);
        let (least, greatest) = reaches.fold(start, |(least, greatest), reach| {
            (least.saturating_add(reach.min(0)), greatest.saturating_add(reach.max(0)))
        });
        let is_inside =
            if sizes.contains(&0) { offset <= self.length } else { least >= 0 && greatest < self.length as i128 };
        if !is_inside || sizes.iter().any(|&size| isize::try_from(size).is_err()) {
            return Err(MemRefError(format!(
                "the sizes {sizes:?} and strides {strides:?} from {offset} on reach outside {} elements",
                self.length
            )));
        }
        Ok(MemRef { start: self.start, length: self.length, offset, sizes, strides, slice: PhantomData })
    }
}

impl<T: Scalar, const RANK: usize> sealed::Argument for MemRef<'_, T, RANK> {
    fn push(self, expected: &Expected, words: &mut Words) -> Result<(), String> {
        let Self { mut start, mut offset, sizes, mut strides, .. } = self;
        let declared = match expected {
            Expected::MemRef(declared) if declared.is::<T>(RANK) => declared,
            _ => return Err(format!("a memref of `{}` with {RANK} dimensions", std::any::type_name::<T>())),
        };
        if declared.sizes.iter().zip(sizes).any(|(&wanted, size)| wanted != DYNAMIC && wanted != size as i64) {
            return Err(format!("a view with the sizes {sizes:?}"));
        }
        let (wanted_offset, wanted_strides) = match &declared.layout {
            Some((offset, strides)) => (*offset, std::array::from_fn(|at| strides[at])),
            None => (0, dense_strides(sizes).map(|stride| stride as i64)),
        };
        for (at, wanted) in wanted_strides.into_iter().enumerate().filter(|&(_, wanted)| wanted != DYNAMIC) {
            // A stride that is never stepped does not matter.
            if wanted != strides[at] as i64 && sizes[at] > 1 && !sizes.contains(&0) {
                return Err(format!("a view with the strides {:?}", self.strides));
            }
            strides[at] = wanted as isize;
        }
        if wanted_offset == 0 {
            (start, offset) = (start.wrapping_add(offset), 0);
        } else if wanted_offset != DYNAMIC && wanted_offset != offset as i64 {
            return Err(format!("a view with the offset {offset}"));
        }
        let pointers = [self.start, start].map(|pointer| pointer.expose_provenance());
        words.extend(
            pointers
                .into_iter()
                .chain([offset])
                .chain(sizes)
                .chain(strides.map(isize::cast_unsigned))
                .map(|word| word as u64),
        );
        Ok(())
    }
}

impl<T: Scalar, const RANK: usize> Argument for MemRef<'_, T, RANK> {}

macro_rules! slices {
    ($($ty:ty: $new:ident),*) => {$(
        impl<T: Scalar> sealed::Argument for $ty {
            fn push(self, expected: &Expected, words: &mut Words) -> Result<(), String> {
                let sizes = [self.len()];
                MemRef::$new(self, sizes).map_err(|error| error.0)?.push(expected, words)
            }
        }

        impl<T: Scalar> Argument for $ty {}
    )*};
}

slices!(&[T]: new, &mut [T]: new_mut);

impl<T: Scalar, const RANK: usize> sealed::Returned for ReturnedMemRef<T, RANK> {
    fn is(expected: &Expected) -> bool {
        matches!(expected, Expected::MemRef(declared) if declared.is::<T>(RANK))
    }

    fn take(words: &mut std::slice::Iter<'_, u64>) -> Self {
        let mut next = || words.next().map_or(0, |&word| word as usize);
        let (allocated, first) = (next(), std::ptr::with_exposed_provenance_mut::<T>(next()).wrapping_add(next()));
        let sizes = std::array::from_fn(|_| next());
        Self { allocated, first, sizes, strides: std::array::from_fn(|_| next().cast_signed()) }
    }
}

impl<T: Scalar, const RANK: usize> Returned for ReturnedMemRef<T, RANK> {}

impl<T: Scalar, const RANK: usize> ReturnedMemRef<T, RANK> {
    /// The size of each dimension.
    pub fn sizes(&self) -> [usize; RANK] {
        self.sizes
    }

    /// The distance between neighbours in each dimension, in elements.
    pub fn strides(&self) -> [isize; RANK] {
        self.strides
    }

    /// The address of its first element.
    pub fn as_ptr(&self) -> *mut T {
        self.first
    }

    /// Copies its elements, row after row.
    ///
    /// # Safety
    ///
    /// Its buffer must still exist, and each element must have been written.
    pub unsafe fn to_vec(&self) -> Vec<T> {
        let distance = |index: usize| {
            let dimensions = self.sizes.iter().zip(self.strides).rev();
            dimensions
                .fold((index, 0), |(rest, distance), (&size, stride)| {
                    (rest / size, distance + (rest % size) as isize * stride)
                })
                .1
        };
        // SAFETY: the caller vouches for the buffer.
        (0..self.sizes.iter().product()).map(|index| unsafe { self.first.offset(distance(index)).read() }).collect()
    }

    /// Frees its buffer.
    ///
    /// # Safety
    ///
    /// The buffer must come from `memref.alloc`, and nothing may use it again.
    pub unsafe fn free(self) {
        // SAFETY: the caller vouches for the buffer.
        unsafe { libc::free(std::ptr::with_exposed_provenance_mut(self.allocated)) };
    }
}

impl fmt::Display for MemRefError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for MemRefError {}
