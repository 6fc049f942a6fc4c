//! The buffers that a call has allocated and not yet freed, so that they can be freed if it fails.
//!
//! This is only for a module whose buffers the lowering has shown to outlive a call in no way but as its results.

use std::cell::Cell;
use std::ffi::c_void;

use hashbrown::HashSet;

thread_local! {
    static LIVE: Cell<Option<HashSet<usize>>> = const { Cell::new(None) };
}

/// Runs a call, or a closure that one calls. If it `is_tracked` and fails, what it has allocated is freed.
pub(crate) fn freeing_on_failure<E>(is_tracked: bool, call: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
    /// Puts the outer call's buffers back, also when a panic passes.
    struct Outer(Option<HashSet<usize>>);

    impl Drop for Outer {
        fn drop(&mut self) {
            LIVE.set(self.0.take());
        }
    }

    let _outer = Outer(LIVE.replace(is_tracked.then(HashSet::new)));
    call().inspect_err(|_| {
        // SAFETY: each came from the C library, and nothing has its address any more.
        LIVE.take()
            .into_iter()
            .flatten()
            .for_each(|address| unsafe { libc::free(std::ptr::with_exposed_provenance_mut(address)) });
    })
}

fn update(change: impl FnOnce(&mut HashSet<usize>) -> bool) {
    // A destructor of a thread may run the module's code after this variable has gone.
    _ = LIVE.try_with(|live| {
        let mut buffers = live.take();
        buffers.as_mut().map(change);
        live.set(buffers);
    });
}

/// What stands in for one of the C library's functions.
pub(crate) fn tracking(name: &[u8]) -> Option<usize> {
    match name {
        b"malloc" => Some(malloc as *const ()),
        b"free" => Some(free as *const ()),
        _ => None,
    }
    .map(<*const ()>::expose_provenance)
}

extern "C" fn malloc(size: usize) -> *mut c_void {
    // SAFETY: it has no conditions.
    let buffer = unsafe { libc::malloc(size) };
    update(|live| live.insert(buffer.expose_provenance()));
    buffer
}

unsafe extern "C" fn free(buffer: *mut c_void) {
    update(|live| live.remove(&buffer.addr()));
    // SAFETY: the module vouches for the buffer.
    unsafe { libc::free(buffer) }
}
