//! The `malloc` and `free` of a module of tensors. They keep some large blocks for the next call.
//!
//! The C library gives such blocks back to the system, and a call then spends longer on page faults than on its work.
//! Every block is the C library's own, so its `free` takes them too.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::sync::Mutex;

use super::runtime::fail_if_catching;
use super::{HUGE_PAGE, prefer_huge_pages};

/// The C library reuses smaller blocks well.
const LARGE: usize = 64 << 10;
const MOST_BLOCKS: usize = 128;
const MOST_BYTES: usize = 256 << 20;
/// A block serves a request that leaves at most this part of it unused.
const WASTED_PART: usize = 8;

/// Nobody waits for this lock, so it does no harm if a child of `fork` finds it taken.
static SPARE: Mutex<Spare> = Mutex::new(Spare { blocks: VecDeque::new(), bytes: 0 });

struct Spare {
    /// The address and size of each, the oldest first.
    blocks: VecDeque<(usize, usize)>,
    bytes: usize,
}

impl Spare {
    fn take(&mut self, size: usize) -> Option<*mut c_void> {
        // The newest is the most likely to be in the processor's cache.
        let at = self.blocks.iter().rposition(|&(_, room)| (room - room / WASTED_PART..=room).contains(&size))?;
        self.remove(at)
    }

    fn remove(&mut self, at: usize) -> Option<*mut c_void> {
        let (address, size) = self.blocks.remove(at)?;
        self.bytes -= size;
        Some(std::ptr::with_exposed_provenance_mut(address))
    }

    fn keep(&mut self, block: *mut c_void, size: usize) {
        self.blocks.push_back((block.expose_provenance(), size));
        self.bytes += size;
        while self.blocks.len() > MOST_BLOCKS || self.bytes > MOST_BYTES {
            // SAFETY: it is from `malloc`, and only this list had it.
            self.remove(0).into_iter().for_each(|oldest| unsafe { libc::free(oldest) });
        }
    }
}

/// The address of the function that stands in for the C library's of this name.
pub(crate) fn find_allocator(name: &[u8]) -> Option<usize> {
    match name {
        b"malloc" => Some(allocate as *const ()),
        b"free" => Some(release as *const ()),
        _ => None,
    }
    .map(<*const ()>::expose_provenance)
}

extern "C-unwind" fn allocate(size: usize) -> *mut c_void {
    if size >= LARGE
        && let Some(block) = SPARE.try_lock().ok().and_then(|mut spare| spare.take(size))
    {
        return block;
    }
    // SAFETY: any size may be asked for.
    let block = unsafe { libc::malloc(size) };
    if block.is_null() && size > 0 {
        // Lowered code does not look at the address before it writes there.
        fail_if_catching(|| format!("there is no memory for a buffer of {size} bytes"));
    } else if size >= 2 * HUGE_PAGE {
        let skipped = block.align_offset(HUGE_PAGE);
        prefer_huge_pages(std::ptr::slice_from_raw_parts_mut(block.cast::<u8>().wrapping_add(skipped), size - skipped));
    }
    block
}

unsafe extern "C" fn release(block: *mut c_void) {
    // SAFETY: the module vouches that the block is from `malloc`, and is done with it.
    unsafe {
        let size = size_of_block(block);
        match (LARGE..=MOST_BYTES).contains(&size).then(|| SPARE.try_lock()) {
            Some(Ok(mut spare)) => spare.keep(block, size),
            _ => libc::free(block),
        }
    }
}

#[cfg(target_os = "linux")]
unsafe fn size_of_block(block: *mut c_void) -> usize {
    // SAFETY: the caller vouches for the block.
    unsafe { libc::malloc_usable_size(block) }
}

/// Elsewhere no block is kept.
#[cfg(not(target_os = "linux"))]
unsafe fn size_of_block(_: *mut c_void) -> usize {
    0
}
