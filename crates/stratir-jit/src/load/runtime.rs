//! What a loaded module's code calls in the host, and how a failure gets back to its caller.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use stratir::Location;

use super::ThreadLocals;
use super::buffers;
use crate::function::{ASSERTION_HOOK, RUNTIME, STACK_HOOK, THREAD_BLOCK_HOOK, TRACK_HOOK, TRAP_HOOK, UNTRACK_HOOK};

/// What a call finds on the stack beyond its module's frames, for the functions of the host that it calls.
const HOST_STACK: usize = 128 << 10;
/// A call that has to move to another stack gets this much more, which is what a thread usually has.
const FRESH_STACK: usize = 8 << 20;

/// What the hooks know of one module. Its address is also the module's `__dso_handle`.
#[derive(Default)]
pub(crate) struct Runtime {
    pub(crate) thread_locals: Option<ThreadLocals>,
    /// The address of each assertion's message, and where the assertion is.
    pub(crate) assertions: Vec<(usize, Location)>,
    pub(crate) is_restricted: bool,
    /// What frees the module's buffers. An allocator of the host's may have nothing for that.
    pub(crate) free: Option<buffers::Free>,
    /// The bytes in one frame of each function.
    pub(crate) frames: usize,
}

/// What unwinds the stack to [`catch_failure`].
pub(crate) struct Failure {
    pub(crate) message: String,
    /// An address in the module that the location belongs to.
    pub(crate) address: usize,
    pub(crate) location: Option<Location>,
}

impl Failure {
    /// The address of one from a closure, until the address that the closure was called from takes its place.
    pub(crate) const CALLER: usize = 0;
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

/// Ends the running call with an error, if it has a caller to go back to.
pub(super) fn fail_if_catching(message: impl FnOnce() -> String) {
    if is_catching() {
        resume_unwind(Box::new(Failure { message: message(), address: 0, location: None }));
    }
}

impl Runtime {
    /// Runs a call on a stack that has room for the module's frames.
    pub(crate) fn with_stack<R>(&self, call: impl FnOnce() -> R) -> R {
        // It is twice what a check asks for, since that is made below some of the frames.
        stacker::maybe_grow(2 * (self.frames + HOST_STACK), 2 * self.frames + FRESH_STACK, call)
    }

    /// The address of a hook, or of the runtime itself.
    pub(crate) fn find(&self, name: &[u8]) -> Option<usize> {
        let hooks = [
            (THREAD_BLOCK_HOOK, thread_block as *const ()),
            (ASSERTION_HOOK, assertion as *const ()),
            (STACK_HOOK, check_stack as *const ()),
            (TRAP_HOOK, trap as *const ()),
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

extern "C-unwind" fn check_stack(runtime: &Runtime, bytes: usize) {
    if stacker::remaining_stack().is_some_and(|left| left < bytes.saturating_add(runtime.frames + HOST_STACK)) {
        fail_if_catching(|| match bytes {
            0 => "the recursion is too deep for the stack".into(),
            _ => format!("the stack has no room for {bytes} more bytes"),
        });
    }
}

extern "C-unwind" fn trap() {
    fail_if_catching(|| "a trap was reached".into());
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
