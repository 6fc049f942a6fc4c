//! What the host offers to a module, and how the module is compiled.

use std::path::PathBuf;

use hashbrown::{HashMap, HashSet};
use stratir::builtin::ModuleOp;
use stratir::prelude::*;

use super::closure::{Closure, Erased};
use super::program::Program;
use super::signature::{RustType, Signature};
use crate::spread::CHUNK_BITS;
use crate::target::{Machine, Target};

/// What the host offers to a module, and the way to load one.
///
/// A symbol that the module only declares is looked for among those given here, then in the linked programs and the
/// shared libraries, and then, unless it is [restricted](Self::restrict_to), in this process and the system's C and C++
/// libraries.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Jit {
    pub(super) symbols: HashMap<Vec<u8>, Offered>,
    pub(super) programs: Vec<Program>,
    pub(super) libraries: Vec<PathBuf>,
    /// If there is a list, these are all that the module may take from the system.
    pub(super) allowed: Option<HashSet<Vec<u8>>>,
    pub(super) cpu: Option<String>,
    pub(super) is_quick: bool,
    pub(super) is_checked: bool,
    avoids_wide_vectors: bool,
    pub(super) prints_result: bool,
    pub(super) hides_from_debuggers: bool,
    pub(super) writes_perf_map: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Offered {
    Address(usize),
    Function(RustType, usize),
    Closure(Erased),
}

impl Jit {
    /// Offers only the system's libraries and what else the process has loaded.
    pub fn new() -> Self {
        Self::default()
    }

    fn offer(mut self, name: &str, offered: Offered) -> Self {
        self.symbols.insert(name.into(), offered);
        self
    }

    /// Offers a function. Its type is checked against the module's declaration of `name`.
    pub fn function<F: Signature>(self, name: &str, function: F) -> Self {
        let (ty, address) = RustType::with_address(function);
        self.offer(name, Offered::Function(ty, address))
    }

    /// Offers a closure, as [`function`](Self::function) does. Each program that uses it keeps it alive. A panic in it
    /// unwinds through the module, and [`Callable::call`](crate::Callable::call) gives it back as an error.
    pub fn closure<A>(self, name: &str, closure: impl Closure<A>) -> Self {
        self.offer(name, Offered::Closure(closure.erase()))
    }

    /// Offers an address, with no check: that of an external global, or of a function that has no [`Signature`].
    pub fn symbol<T>(self, name: &str, address: *mut T) -> Self {
        self.offer(name, Offered::Address(address.expose_provenance()))
    }

    /// Binds the `memory` dialect's `global<index>` to the memory at `address`.
    pub fn buffer<T>(self, index: u32, address: *mut T) -> Self {
        self.symbol(&format!("stratir.buffer.{index}"), address)
    }

    /// Offers the symbols of a shared library, which is opened when a module is loaded.
    pub fn shared_library(mut self, path: impl Into<PathBuf>) -> Self {
        self.libraries.push(path.into());
        self
    }

    /// Offers the functions and globals of a loaded module that are not internal to it. The types of functions are
    /// checked. A program keeps alive those that it was linked to.
    pub fn link(mut self, program: &Program) -> Self {
        self.programs.push(program.clone());
        self
    }

    /// Of the symbols of this process and of the system's libraries, offers only these. Then a declaration that was
    /// forgotten is an error, and does not bind to whatever has its name. `memref.alloc` needs `malloc` and `free`.
    pub fn restrict_to<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Self {
        self.allowed.get_or_insert_default().extend(names.into_iter().map(Vec::from));
        self
    }

    /// Uses only the instructions of this [processor](crate::Target::with_cpu), and not all that the host has.
    pub fn cpu(self, name: &str) -> Self {
        Self { cpu: Some(name.into()), ..self }
    }

    /// Whether to compile in less time, to slower code. It is off at first.
    pub fn quick(self, is_quick: bool) -> Self {
        Self { is_quick, ..self }
    }

    /// Whether a [`Callable`](crate::Callable) gives an error where the process would end: for a recursion or an
    /// `alloca` that is too large for the stack, and for `llvm.intr.trap`. It costs a few nanoseconds at each such
    /// `alloca` and in each call of a recursive function. It is off at first.
    pub fn checked(self, is_checked: bool) -> Self {
        Self { is_checked, ..self }
    }

    /// Whether loops of vectors may use [wide registers](Target::with_wide_vectors). It is on at first.
    pub fn wide_vectors(self, are_allowed: bool) -> Self {
        Self { avoids_wide_vectors: !are_allowed, ..self }
    }

    /// The bits in the widest registers that loops of vectors will get, as in [`Target::vector_bits`].
    pub fn vector_bits(&self) -> u32 {
        self.machine().map_or(CHUNK_BITS, |(_, machine)| machine.features.vector_bits())
    }

    pub(super) fn machine(&self) -> Result<(Target, Machine), String> {
        let (target, mut machine) = Machine::for_this_process(self.cpu.as_deref(), self.is_quick)?;
        machine.features.has_wide_vectors &= !self.avoids_wide_vectors;
        Ok((target, machine))
    }

    /// Whether debuggers are told of the module's names and lines. It is on at first.
    pub fn debug_info(self, is_told: bool) -> Self {
        Self { hides_from_debuggers: !is_told, ..self }
    }

    /// Whether to list the module's functions in `/tmp/perf-PID.map`, for `perf`. It is off at first.
    pub fn perf_map(self, writes_perf_map: bool) -> Self {
        Self { writes_perf_map, ..self }
    }

    /// Whether [`run`](Self::run) prints an integer result and exits with 0, as `mlir-runner` does. It is off at
    /// first. A float is always printed.
    pub fn print_result(self, prints_result: bool) -> Self {
        Self { prints_result, ..self }
    }

    /// Compiles a module in the `llvm` dialect, loads it, and runs its constructors.
    ///
    /// # Errors
    ///
    /// If an op is not valid or cannot be compiled, a library or a symbol is missing, or a host function has the wrong
    /// type. None of the module has run then.
    ///
    /// # Safety
    ///
    /// The constructors and destructors of the module and of the libraries must have no undefined behaviour. What the
    /// module hands to others, such as to a thread, must not be used once the program is dropped.
    pub unsafe fn load(&self, ir: &Ir, module: ModuleOp) -> Result<Program> {
        // SAFETY: the caller vouches for all the code that runs.
        unsafe {
            let mut loaded = self.bind(ir, module)?;
            loaded.construct(|| std::env::args_os().collect());
            Ok(loaded.into())
        }
    }
}
