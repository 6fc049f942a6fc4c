//! The host's memory behind the buffer arguments of a launch: finding it, copying it, and writing changes back.
#![allow(unsafe_code)]

use std::ops::Range;

use super::argument::View;
use super::host_index::Width;
use crate::translate::Parameter;

/// A view that starts further than this into its allocation is copied without what comes before it.
const MAX_UNUSED_PREFIX: i64 = 1 << 16;

/// # Safety
/// `start` must be the address of `count` integers of that width.
pub(super) unsafe fn read_integers(start: *const u8, width: Width, count: usize) -> Vec<i64> {
    // SAFETY: the caller vouches for it.
    width.decode(unsafe { std::slice::from_raw_parts(start, count * width.bytes()) })
}

/// The host's memory behind one buffer argument.
pub(super) struct Extent {
    /// The address that the view's offset counts from.
    pub(super) base: usize,
    pub(super) view: View,
    pub(super) bytes: Range<usize>,
    /// The fewest bytes that a kernel can store.
    grain: usize,
    pub(super) is_written: bool,
}

impl Extent {
    /// # Safety
    /// `operand` must be the address of a pointer or of a memref's descriptor, as `parameter` says.
    pub(super) unsafe fn read(operand: *const u8, parameter: &Parameter, index_width: Width) -> Result<Self, String> {
        let &Parameter::Buffer { element_size, unit, is_pointer, ref sizes, .. } = parameter else {
            return Err("it is no buffer".into());
        };
        let (rank, size) = (sizes.len(), element_size as i64);
        if is_pointer && size == 0 {
            return Err("the size of what it points to is not known".into());
        }
        let pointers = operand.cast::<i64>();
        // SAFETY: a descriptor is two pointers, and then the offset, the sizes and the strides.
        let (base, view) = unsafe {
            if is_pointer {
                (pointers.read(), View::default())
            } else {
                let numbers = read_integers(pointers.add(2).cast(), index_width, 1 + 2 * rank);
                let (sizes, strides) = numbers[1..].split_at(rank);
                (pointers.add(1).read(), View { offset: numbers[0], sizes: sizes.into(), strides: strides.into() })
            }
        };
        let span = view.span()?;
        if !span.is_empty() && base % unit as i64 != 0 {
            return Err("it is not aligned for its elements".into());
        }
        let first = Some(span.start * size).filter(|first| !(0..=MAX_UNUSED_PREFIX).contains(first)).unwrap_or(0);
        let bytes = (base + first) as usize..(base + span.end * size) as usize;
        let grain = if element_size == unit { unit as usize } else { 1 };
        Ok(Self { base: base as usize, view, bytes, grain, is_written: false })
    }

    /// Its place in a buffer that stands for `range`.
    pub(super) fn within(&self, range: &Range<usize>) -> Range<usize> {
        self.bytes.start - range.start..self.bytes.end - range.start
    }

    fn start(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.bytes.start)
    }

    /// Writes only what the kernel changed. Other threads may be using the rest, such as the gaps of a strided view,
    /// and a kernel that may write can still be given constant memory.
    ///
    /// # Safety
    /// Its memory must be valid, and `old` and `new` must be as long.
    pub(super) unsafe fn update(&self, old: &[u8], new: &[u8]) {
        match self.grain {
            // SAFETY: the caller vouches for it.
            8 => unsafe { write_changes::<8>(self.start(), old, new) },
            4 => unsafe { write_changes::<4>(self.start(), old, new) },
            _ => unsafe { write_changes::<1>(self.start(), old, new) },
        }
    }
}

/// # Safety
/// `start` must be valid for as many bytes as `new` has.
unsafe fn write_changes<const GRAIN: usize>(start: *mut u8, old: &[u8], new: &[u8]) {
    for (index, (old, new)) in old.as_chunks::<GRAIN>().0.iter().zip(new.as_chunks().0).enumerate() {
        if old != new {
            // SAFETY: the caller vouches for it.
            unsafe { start.cast::<[u8; GRAIN]>().add(index).write(*new) };
        }
    }
}

/// Ranges of addresses that are apart and cover the extents, and the one that holds each.
pub(super) fn cover(extents: &[Extent]) -> (Vec<Range<usize>>, Vec<usize>) {
    let mut order: Vec<_> = (0..extents.len()).collect();
    order.sort_by_key(|&index| (extents[index].bytes.is_empty(), extents[index].bytes.start));
    let (mut ranges, mut owners) = (Vec::<Range<usize>>::new(), vec![0; extents.len()]);
    for index in order {
        let bytes = &extents[index].bytes;
        match ranges.last_mut().filter(|last| !bytes.is_empty() && bytes.start < last.end) {
            // Each member must stay as aligned as it is on the host.
            Some(last) => *last = last.start / 8 * 8..last.end.max(bytes.end),
            None => ranges.push(bytes.clone()),
        }
        owners[index] = ranges.len() - 1;
    }
    (ranges, owners)
}

/// A copy of the extents that lie in `range`, with zeros between them.
///
/// # Safety
/// The memory of the extents must be valid.
pub(super) unsafe fn snapshot<'a>(range: &Range<usize>, extents: impl Iterator<Item = &'a Extent>) -> Vec<u8> {
    let mut bytes = vec![0; range.len()];
    for extent in extents.filter(|extent| !extent.bytes.is_empty()) {
        let own = &mut bytes[extent.within(range)];
        // SAFETY: the caller vouches for it.
        unsafe { own.as_mut_ptr().copy_from_nonoverlapping(extent.start(), own.len()) };
    }
    bytes
}
