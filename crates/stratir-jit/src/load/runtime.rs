//! What a loaded module's code calls in the host, and how a failure gets back to its caller.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use stratir::Location;

use super::ThreadLocals;
use super::buffers;
use crate::function::{ASSERTION_HOOK, RUNTIME, THREAD_BLOCK_HOOK, TRACK_HOOK, UNTRACK_HOOK};

/// What the hooks know of one module. Its address is also the module's `__dso_handle`.
#[derive(Default)]
pub(crate) struct Runtime {
    pub(crate) thread_locals: Option<ThreadLocals>,
    /// The address of each assertion's message, and where the assertion is.
    pub(crate) assertions: Vec<(usize, Location)>,
    pub(crate) is_restricted: bool,
    /// What frees the module's buffers. An allocator of the host's may have nothing for that.
    pub(crate) free: Option<buffers::Free>,
}

/// What unwinds the stack to [`catch_failure`].
pub(crate) struct Failure {
    pub(crate) message: String,
    /// An address in the module that the location belongs to.
    pub(crate) address: usize,
    pub(crate) location: Option<Location>,
}

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Whether a failure on this thread has a caller to go back to.
pub(crate) fn is_catching() -> bool {
    cfg!(panic = "unwind") && IS_CATCHING.get()
}

pub(crate) fn catch_failure(call: impl FnOnce()) -> Result<(), Failure> {
    let was_catching = IS_CATCHING.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(call));
    IS_CATCHING.set(was_catching);
    outcome.map_err(|payload| *payload.downcast().unwrap_or_else(|other| resume_unwind(other)))
}

impl Runtime {
    /// The address of a hook, or of the runtime itself.
    pub(crate) fn find(&self, name: &[u8]) -> Option<usize> {
        let hooks = [
            (THREAD_BLOCK_HOOK, thread_block as *const ()),
            (ASSERTION_HOOK, assertion as *const ()),
            (TRACK_HOOK, buffers::track as *const ()),
            (UNTRACK_HOOK, buffers::untrack as *const ()),
            (RUNTIME, (&raw const *self).cast()),
        ];
        hooks.into_iter().find(|hook| hook.0.as_bytes() == name).map(|hook| hook.1.expose_provenance())
    }
}

extern "C" fn thread_block(runtime: &Runtime) -> usize {
    runtime.thread_locals.as_ref().map_or(0, ThreadLocals::block)
}

/// If this returns, the module goes on to print the message and abort.
unsafe extern "C-unwind" fn assertion(runtime: &Runtime, message: *const c_char) {
    let address = message.addr();
    // SAFETY: the lowering ends a message with a zero.
    unsafe {
        if is_catching() {
            let location = runtime.assertions.iter().find(|each| each.0 == address).map(|each| each.1);
            let message = format!("an assertion failed: {}", CStr::from_ptr(message).to_string_lossy());
            resume_unwind(Box::new(Failure { message, address, location }));
        } else if runtime.is_restricted {
            libc::puts(message);
            libc::fflush(std::ptr::null_mut());
            libc::abort();
        }
    }
}
