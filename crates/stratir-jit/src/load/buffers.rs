//! The buffers that a call has allocated, and has neither freed nor handed on, so that they can be freed if it fails.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::Runtime;

/// C's `free`, or what a module has in its place.
pub(crate) type Free = unsafe extern "C" fn(*mut std::ffi::c_void);

/// The end of each buffer and what frees it, by its start.
type Buffers = BTreeMap<usize, (usize, Free)>;

thread_local! {
    static OWNED: RefCell<Option<Buffers>> = const { RefCell::new(None) };
}

/// Runs a call, or a closure that one calls. If it `is_tracked` and fails, the buffers that it owns are freed.
pub(crate) fn freeing_on_failure<T, E>(is_tracked: bool, call: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    /// Puts the outer call's buffers back, also when a panic passes.
    struct Outer(Option<Buffers>);

    impl Drop for Outer {
        fn drop(&mut self) {
            OWNED.set(self.0.take());
        }
    }

    let _outer = Outer(OWNED.replace(is_tracked.then(Buffers::new)));
    call().inspect_err(|_| {
        for (start, (_, free)) in OWNED.take().into_iter().flatten() {
            // SAFETY: it came from the allocator of this `free`, and nothing has its address any more.
            unsafe { free(std::ptr::with_exposed_provenance_mut(start)) };
        }
    })
}

/// Frees a buffer that has been returned, if the running call allocated it and has handed it to no one else.
pub(crate) fn free_if_owned(start: usize) {
    if let Some((_, free)) = OWNED.with_borrow_mut(|owned| owned.as_mut()?.remove(&start)) {
        // SAFETY: it came from the allocator of this `free`, and nothing has its address any more.
        unsafe { free(std::ptr::with_exposed_provenance_mut(start)) };
    }
}

fn update(change: impl FnOnce(&mut Buffers)) {
    // A destructor of a thread may run the module's code after this variable has gone.
    _ = OWNED.try_with(|owned| owned.borrow_mut().as_mut().map(change));
}

pub(super) extern "C" fn track(runtime: &Runtime, start: usize, size: usize) {
    update(|owned| owned.extend(runtime.free.map(|free| (start, (start.saturating_add(size), free)))));
}

/// The address may be anywhere in the buffer, or at its end.
pub(super) extern "C" fn untrack(address: usize) {
    update(|owned| {
        if let Some((&start, _)) = owned.range(..=address).next_back().filter(|&(_, &(end, _))| address <= end) {
            owned.remove(&start);
        }
    });
}
