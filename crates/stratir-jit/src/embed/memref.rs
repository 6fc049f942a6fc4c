//! Rust's slices as memrefs, and the memrefs that a function returns.

use std::fmt;
use std::marker::PhantomData;

use smallvec::SmallVec;
use stratir::builtin::{DYNAMIC, MemRefType, StridedLayoutAttr};
use stratir::prelude::*;

use super::callable::sealed::{self, Expected, Taken, Words};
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
pub struct MemRefError(pub(super) String);

/// A memref that a function returned. Dropping it frees nothing, since it may be a view of an argument or a global.
#[derive(Debug)]
pub struct ReturnedMemRef<T, const RANK: usize> {
    descriptor: Descriptor,
    ty: PhantomData<T>,
}

/// A memref as it is passed and returned. The offset and the strides count elements.
#[derive(Debug)]
pub(super) struct Descriptor {
    pub(super) allocated: usize,
    pub(super) aligned: *mut u8,
    pub(super) offset: usize,
    pub(super) sizes: SmallVec<[usize; 4]>,
    pub(super) strides: SmallVec<[isize; 4]>,
}

impl Descriptor {
    pub(super) fn take(taken: &mut Taken<'_>, rank: usize) -> Self {
        let mut next = || taken.word() as usize;
        let (allocated, aligned, offset) = (next(), std::ptr::with_exposed_provenance_mut(next()), next());
        let sizes = (0..rank).map(|_| next()).collect();
        Self { allocated, aligned, offset, sizes, strides: (0..rank).map(|_| next().cast_signed()).collect() }
    }

    /// The address of the element that has this index, counted row after row.
    pub(super) fn element(&self, index: usize, element_size: usize) -> *mut u8 {
        let (mut rest, mut distance) = (index, self.offset as isize);
        for (&size, stride) in self.sizes.iter().zip(&self.strides).rev() {
            (rest, distance) = (rest / size, distance + (rest % size) as isize * stride);
        }
        self.aligned.wrapping_offset(distance * element_size as isize)
    }
}

/// What the type of a memref or a tensor says of it. Its code takes these for granted, whatever its descriptor says.
#[derive(Debug)]
pub struct Declared {
    /// Absent if Rust has no such scalar.
    element: Option<Kind>,
    sizes: Vec<i64>,
    /// The offset and the strides, unless its rows lie one after the other.
    layout: Option<(i64, Vec<i64>)>,
    /// A function never writes the buffer of a tensor that it is given, and gives away that of one which it returns.
    pub(super) is_tensor: bool,
    /// It is a tensor, or an argument with `llvm.readonly`.
    pub(super) is_read_only: bool,
}

impl Declared {
    pub(super) fn of(context: &Context, ty: Type) -> Option<Self> {
        let strided = |layout: Attribute| {
            layout.cast::<StridedLayoutAttr>(context).map(|each| (each.offset(context), each.strides(context).into()))
        };
        let memref = ty.cast::<MemRefType>(context);
        let layout = memref.and_then(|ty| ty.layout(context)).map_or(Some(None), |layout| strided(layout).map(Some))?;
        let (element, sizes) = (Kind::of(context, ty.element_or_self(context)), ty.ranked_shape(context)?.into());
        Some(Self { element, sizes, layout, is_tensor: memref.is_none(), is_read_only: memref.is_none() })
    }

    pub(super) fn rank(&self) -> usize {
        self.sizes.len()
    }

    /// The scalars of its descriptor.
    pub(super) fn parts(&self) -> impl Iterator<Item = Kind> {
        [Kind::Pointer; 2].into_iter().chain(std::iter::repeat_n(Kind::Unsigned(64), 1 + 2 * self.rank()))
    }

    pub(super) fn is<T: Scalar>(&self, rank: usize) -> bool {
        self.element == Some(T::KIND.signless()) && self.rank() == rank
    }

    /// Adds the words of a view of its rank and element type. The error says what was given.
    pub(super) fn push(&self, view: Descriptor, element_size: usize, words: &mut Words) -> Result<(), String> {
        let Descriptor { allocated, mut aligned, mut offset, sizes, mut strides } = view;
        if self.sizes.iter().zip(&sizes).any(|(&wanted, &size)| wanted != DYNAMIC && wanted != size as i64) {
            return Err(format!("a view with the sizes {sizes:?}"));
        }
        let (wanted_offset, wanted_strides) = match &self.layout {
            Some((offset, strides)) => (*offset, strides.iter().map(|&stride| stride as isize).collect()),
            None => (0, dense_strides(&sizes)),
        };
        let stated = || wanted_strides.iter().enumerate().filter(|&(_, &wanted)| wanted as i64 != DYNAMIC);
        // A stride that is never stepped does not matter.
        if !sizes.contains(&0) && stated().any(|(at, &wanted)| wanted != strides[at] && sizes[at] > 1) {
            return Err(format!("a view with the strides {strides:?}"));
        }
        stated().for_each(|(at, &wanted)| strides[at] = wanted);
        if wanted_offset == 0 {
            (aligned, offset) = (aligned.wrapping_add(offset * element_size), 0);
        } else if wanted_offset != DYNAMIC && wanted_offset != offset as i64 {
            return Err(format!("a view with the offset {offset}"));
        }
        let numbers = [allocated, aligned.expose_provenance(), offset].into_iter().chain(sizes);
        words.extend(numbers.chain(strides.into_iter().map(isize::cast_unsigned)).map(|word| word as u64));
        Ok(())
    }
}

pub(super) fn dense_strides(sizes: &[usize]) -> SmallVec<[isize; 4]> {
    let stride = |at: usize| sizes[at + 1..].iter().fold(1isize, |stride, &size| stride.saturating_mul(size as isize));
    (0..sizes.len()).map(stride).collect()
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
        let strides = dense_strides(&sizes);
        let whole = Self { start, length, offset: 0, sizes, strides: [0; RANK], slice: PhantomData };
        whole.view(0, sizes, std::array::from_fn(|at| strides[at]))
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
        let declared = match expected {
            Expected::MemRef(declared) if declared.is::<T>(RANK) => declared,
            _ => return Err(format!("a memref of `{}` with {RANK} dimensions", std::any::type_name::<T>())),
        };
        let (sizes, strides) = (self.sizes[..].into(), self.strides[..].into());
        let view = Descriptor {
            allocated: self.start.expose_provenance(),
            aligned: self.start.cast(),
            offset: self.offset,
            sizes,
            strides,
        };
        declared.push(view, size_of::<T>(), words)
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
        matches!(expected, Expected::MemRef(declared) if !declared.is_tensor && declared.is::<T>(RANK))
    }

    fn take(taken: &mut Taken<'_>) -> Self {
        Self { descriptor: Descriptor::take(taken, RANK), ty: PhantomData }
    }
}

impl<T: Scalar, const RANK: usize> Returned for ReturnedMemRef<T, RANK> {}

impl<T: Scalar, const RANK: usize> ReturnedMemRef<T, RANK> {
    /// The size of each dimension.
    pub fn sizes(&self) -> [usize; RANK] {
        std::array::from_fn(|at| self.descriptor.sizes[at])
    }

    /// The distance between neighbours in each dimension, in elements.
    pub fn strides(&self) -> [isize; RANK] {
        std::array::from_fn(|at| self.descriptor.strides[at])
    }

    /// The address of its first element.
    pub fn as_ptr(&self) -> *mut T {
        self.descriptor.aligned.cast::<T>().wrapping_add(self.descriptor.offset)
    }

    /// Copies its elements, row after row.
    ///
    /// # Safety
    ///
    /// Its buffer must still exist, and each element must have been written.
    pub unsafe fn to_vec(&self) -> Vec<T> {
        // SAFETY: the caller vouches for the buffer.
        let read = |index| unsafe { self.descriptor.element(index, size_of::<T>()).cast::<T>().read() };
        (0..self.descriptor.sizes.iter().product()).map(read).collect()
    }

    /// Frees its buffer.
    ///
    /// # Safety
    ///
    /// The buffer must come from `memref.alloc`, and nothing may use it again.
    pub unsafe fn free(self) {
        // SAFETY: the caller vouches for the buffer.
        unsafe { libc::free(std::ptr::with_exposed_provenance_mut(self.descriptor.allocated)) };
    }
}

impl fmt::Display for MemRefError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for MemRefError {}
