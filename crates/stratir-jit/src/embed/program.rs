//! A module in memory, and what it defines.

use std::fmt;
use std::ptr::NonNull;
use std::sync::Arc;

use hashbrown::HashMap;
use stratir::did_you_mean;
use stratir::prelude::*;

use super::callable::Callable;
use super::closure::Bound;
use super::process::ProcessArguments;
use super::signature::{Function, IrType, OwnedFunction, RustType, Signature};
use crate::load::{Announcement, Library, Memory, Registration, Runtime};

/// A module in memory. Its clones are the same module. When the last is dropped, with all that holds one, its
/// destructors run and its code and globals are freed.
#[derive(Clone)]
pub struct Program(pub(super) Arc<Loaded>);

/// The fields are dropped in this order, so that nothing outlives what it points into.
pub(super) struct Loaded {
    pub(super) context: Arc<Context>,
    pub(super) location: Location,
    pub(super) exports: HashMap<Vec<u8>, Export>,
    /// Each address from which on the code has another location.
    pub(super) places: Vec<(usize, Location)>,
    /// Those that have yet to run.
    pub(super) constructors: Vec<usize>,
    /// In the order of their registration, which is the reverse of that in which they run.
    pub(super) destructors: Vec<usize>,
    /// A constructor may keep these.
    pub(super) arguments: Option<ProcessArguments>,
    pub(super) _announcement: Option<Announcement>,
    pub(super) _frames: Registration,
    pub(super) kept: Kept,
    pub(super) memory: Memory,
}

pub(super) struct Export {
    pub(super) address: usize,
    pub(super) size: u64,
    pub(super) is_local: bool,
    pub(super) function: Option<IrType>,
}

/// What a module's code refers to outside itself.
pub(super) struct Kept {
    /// The code has its address from before it is filled in, so no `Box` may claim to be its only owner.
    runtime: NonNull<Runtime>,
    /// The C library may hold functions under the module's `__dso_handle`.
    has_handle: bool,
    /// Whether a call can come back as an error.
    pub(super) may_fail: bool,
    /// Its buffers do not come from the C library.
    pub(super) has_own_allocator: bool,
    pub(super) programs: Vec<Program>,
    pub(super) closures: Vec<Arc<Bound>>,
    pub(super) libraries: Arc<[Library]>,
}

// SAFETY: the runtime is owned, and is itself `Send` and `Sync`.
unsafe impl Send for Kept {}
// SAFETY: likewise.
unsafe impl Sync for Kept {}

impl Kept {
    pub(super) fn new(libraries: Arc<[Library]>, programs: Vec<Program>) -> Self {
        Self {
            runtime: NonNull::from(Box::leak(Box::default())),
            has_handle: false,
            may_fail: false,
            has_own_allocator: false,
            programs,
            closures: Vec::new(),
            libraries,
        }
    }

    pub(super) fn runtime(&self) -> &Runtime {
        // SAFETY: it lives until this is dropped.
        unsafe { self.runtime.as_ref() }
    }

    /// Only until the module's code runs.
    pub(super) fn runtime_mut(&mut self) -> &mut Runtime {
        // SAFETY: nothing else uses it yet.
        unsafe { self.runtime.as_mut() }
    }

    pub(super) fn take_handle(&mut self) -> usize {
        self.has_handle = true;
        self.runtime.as_ptr().expose_provenance()
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        // SAFETY: it came from a box, and the module's code is done.
        drop(unsafe { Box::from_raw(self.runtime.as_ptr()) });
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // A module that was never started has nothing to undo.
        if !self.constructors.is_empty() {
            return;
        }
        // SAFETY: whoever loaded the module vouched for its destructors.
        unsafe {
            // What it gave to `atexit` runs first, as it would at the end of a process.
            #[cfg(unix)]
            if self.kept.has_handle {
                unsafe extern "C" {
                    fn __cxa_finalize(handle: *mut std::ffi::c_void);
                }
                __cxa_finalize(self.kept.runtime.as_ptr().cast());
            }
            self.destructors.iter().rev().for_each(|&address| Function::<extern "C" fn()>::new(address).call());
        }
    }
}

impl From<Loaded> for Program {
    fn from(loaded: Loaded) -> Self {
        Self(Arc::new(loaded))
    }
}

impl Loaded {
    fn find(&self, name: &str, is_function: bool) -> Result<&Export> {
        let is_wanted = |export: &Export| export.function.is_some() == is_function;
        self.exports.get(name.as_bytes()).filter(|export| is_wanted(export)).ok_or_else(|| {
            let others = self.exports.iter().filter(|(_, export)| is_wanted(export));
            let mut names: Vec<_> = others.filter_map(|(name, _)| str::from_utf8(name).ok()).collect();
            names.sort_unstable();
            let (what, hint) = (if is_function { "function" } else { "global" }, did_you_mean(name, names));
            Diagnostic::error(&self.context, self.location, format_args!("the module defines no {what} `{name}`{hint}"))
        })
    }

    pub(super) fn find_function(&self, name: &str) -> Result<(&IrType, usize)> {
        self.find(name, true)
            .map(|export| (export.function.as_ref().expect("it was found as a function"), export.address))
    }

    /// The module that an address lies in: this, or one that it is linked to.
    pub(super) fn owner_of(&self, address: usize) -> Option<&Self> {
        let is_own = address.wrapping_sub(self.memory.start) < self.memory.size;
        if is_own { Some(self) } else { self.kept.programs.iter().find_map(|program| program.0.owner_of(address)) }
    }

    /// Where the call that returns to an address is written.
    pub(super) fn location_of_call(&self, returned: usize) -> Option<Location> {
        self.places.iter().filter(|place| place.0 < returned).max_by_key(|place| place.0).map(|place| place.1)
    }
}

impl Program {
    /// The function that the module defines as `name`.
    ///
    /// # Errors
    ///
    /// If there is none, or if its type is not `F`.
    pub fn function<F: Signature>(&self, name: &str) -> Result<Function<'_, F>> {
        let (ty, address) = self.0.find_function(name)?;
        ty.check(&self.0.context, RustType::of::<F>()).map(|()| Function::new(address))
    }

    /// As [`function`](Self::function), but the result keeps the program alive and does not borrow it.
    ///
    /// # Errors
    ///
    /// Likewise.
    pub fn owned_function<F: Signature>(&self, name: &str) -> Result<OwnedFunction<F>> {
        self.function::<F>(name)
            .map(|function| OwnedFunction::new(function.address().expose_provenance(), self.clone()))
    }

    /// The function `name`, to be called with memrefs, for several results, or for its failures as errors.
    ///
    /// # Errors
    ///
    /// If there is none, or if it takes or gives anything but scalars and ranked, strided memrefs of them.
    pub fn callable(&self, name: &str) -> Result<Callable> {
        Callable::new(self, name)
    }

    /// The address of the global that the module defines as `name`, for as long as the program lives. A constant must
    /// not be written.
    ///
    /// # Errors
    ///
    /// If there is none that all threads share, or if it does not have the size and the alignment of a `T`.
    pub fn global<T>(&self, name: &str) -> Result<*mut T> {
        let &Export { address, size, .. } = self.0.find(name, false)?;
        if size == size_of::<T>() as u64 && address.is_multiple_of(align_of::<T>()) {
            return Ok(std::ptr::with_exposed_provenance_mut(address));
        }
        let problem = format_args!("`{name}` has {size} bytes, and cannot be a `{}`", std::any::type_name::<T>());
        Err(Diagnostic::error(&self.0.context, self.0.location, problem))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("symbols", &self.0.exports.len()).finish_non_exhaustive()
    }
}
