//! Loading a module into this process, and calling it.
#![allow(unsafe_code)]

use std::convert::Infallible;
use std::ffi::{OsString, c_char};
use std::fmt;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::Arc;

use hashbrown::HashMap;
use stratir::builtin::ModuleOp;
use stratir::did_you_mean;
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{FuncOp, Linkage};

use crate::compile::compile;
use crate::image::Symbol;
use crate::loader::{Library, Memory, find_symbol};
use crate::signature::{EntryResult, Function, IrType, RustType, Signature};

/// What the host offers to a module, and the way to load one.
///
/// A symbol that the module only declares is looked for among those given here, then in the shared libraries, then in
/// libm and the process.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Jit {
    symbols: HashMap<Vec<u8>, (Option<RustType>, usize)>,
    libraries: Vec<PathBuf>,
    is_quick: bool,
    prints_result: bool,
}

/// A module in memory. Dropping it runs its destructors and frees its code and globals.
pub struct Program {
    context: Arc<Context>,
    location: Location,
    functions: HashMap<String, (IrType, usize)>,
    /// In the order of their registration, which is the reverse of that in which they run.
    destructors: Vec<usize>,
    _memory: Memory,
    _libraries: Vec<Library>,
}

impl Jit {
    /// Offers only the C library and what else the process has loaded.
    pub fn new() -> Self {
        Self::default()
    }

    /// Offers a function. Its type is checked against the module's declaration of `name`.
    pub fn function<F: Signature>(mut self, name: &str, function: F) -> Self {
        let (ty, address) = RustType::with_address(function);
        self.symbols.insert(name.into(), (Some(ty), address));
        self
    }

    /// Offers an address, with no check: that of an external global, or of a function that has no [`Signature`].
    pub fn symbol<T>(mut self, name: &str, address: *mut T) -> Self {
        self.symbols.insert(name.into(), (None, address.expose_provenance()));
        self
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

    /// Whether to compile in less time, to slower code. It is off at first.
    pub fn quick(self, is_quick: bool) -> Self {
        Self { is_quick, ..self }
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
    /// module hands to others, such as to `atexit` or to a thread, must not be used once the program is dropped.
    pub unsafe fn load(&self, ir: &Ir, module: ModuleOp) -> Result<Program> {
        // SAFETY: the caller vouches for all the code that runs.
        unsafe {
            let (program, constructors) = self.link(ir, module)?;
            constructors.into_iter().for_each(|address| Function::<extern "C" fn()>::new(address).call());
            Ok(program)
        }
    }

    /// Runs a module as the process's C program: it calls the constructors and `entry`, and then `exit` with the
    /// result. `arguments` become `argv`, so the first is the program's name.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load), or if `entry` is missing or cannot be called as `main` is.
    ///
    /// # Safety
    ///
    /// The program must have no undefined behaviour.
    pub unsafe fn run(&self, ir: &Ir, module: ModuleOp, entry: &str, arguments: Vec<OsString>) -> Result<Infallible> {
        type Main<R> = extern "C" fn(i32, *mut *mut c_char, *mut *mut c_char) -> R;
        // SAFETY: the caller vouches for the libraries.
        let (mut program, constructors) = unsafe { self.link(ir, module) }?;
        let destructors = std::mem::take(&mut program.destructors);
        let (ty, main) = program.find(entry)?;
        let result = ty.check_entry(ir)?;
        let c_string = |bytes: Vec<u8>| [bytes, vec![0]].concat().leak().as_mut_ptr().cast::<c_char>();
        let list = |items: Vec<Vec<u8>>| {
            items.into_iter().map(c_string).chain([std::ptr::null_mut()]).collect::<Vec<_>>().leak().as_mut_ptr()
        };
        let (count, arguments) =
            (arguments.len() as i32, list(arguments.into_iter().map(OsString::into_vec).collect()));
        let environment = std::env::vars_os().map(|(name, value)| [name.into_vec(), value.into_vec()].join(&b'='));
        let environment = list(environment.collect());
        // SAFETY: the caller vouches for the program, which is never dropped. `main` ignores the arguments that it
        // does not declare.
        unsafe {
            // Rust ignores this signal, but a C program expects to end by it.
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            for address in destructors {
                libc::atexit(std::mem::transmute::<*const (), extern "C" fn()>(Function::<()>::new(address).address()));
            }
            constructors.into_iter().for_each(|address| Function::<extern "C" fn()>::new(address).call());
            // The result goes through C's stream, so that it follows what the program has printed.
            let print_float = |number: f64| libc::printf(c"%e\n".as_ptr(), number);
            match result {
                EntryResult::Nothing => Function::<Main<()>>::new(*main).call(count, arguments, environment),
                EntryResult::Integer(width) => {
                    let bits = Function::<Main<i64>>::new(*main).call(count, arguments, environment);
                    if !self.prints_result {
                        std::process::exit(bits as i32);
                    }
                    let unused = i64::BITS - width;
                    libc::printf(c"%lld\n".as_ptr(), bits << unused >> unused);
                }
                EntryResult::F32 => {
                    print_float(Function::<Main<f32>>::new(*main).call(count, arguments, environment).into());
                }
                EntryResult::F64 => {
                    print_float(Function::<Main<f64>>::new(*main).call(count, arguments, environment));
                }
            }
            std::process::exit(0)
        }
    }

    /// Gives the program and its constructors. Only the libraries' code runs.
    unsafe fn link(&self, ir: &Ir, module: ModuleOp) -> Result<(Program, Vec<usize>)> {
        let image = compile(ir, module, self.is_quick)?;
        let cannot_load = |reason: String| module.error(ir, format_args!("cannot be loaded: {reason}"));
        // SAFETY: the caller vouches for the libraries.
        let open = |path: &PathBuf| unsafe { Library::open(path) };
        let mut libraries = self.libraries.iter().map(open).collect::<Result<Vec<_>, _>>().map_err(cannot_load)?;
        libraries.extend(open(&"libm.so.6".into()));
        let mut addresses = (image.symbols.iter().zip(image.used_symbols()))
            .map(
                |(symbol, is_used)| {
                    if is_used && !symbol.is_defined { self.resolve(ir, symbol, &libraries) } else { Ok(0) }
                },
            )
            .collect::<Result<Vec<_>>>()?;
        let memory = Memory::load(&image, &mut addresses).map_err(|error| cannot_load(error.to_string()))?;
        let functions = image.symbols.iter().zip(&addresses).filter_map(|(symbol, &address)| {
            let function = symbol.op.cast::<FuncOp>(ir).filter(|_| symbol.is_defined)?;
            Some((String::from_utf8(symbol.name.clone()).ok()?, (IrType::of(ir, function), address)))
        });
        let listed =
            |list: &[(i64, usize)]| list.iter().map(|entry| addresses[entry.1]).filter(|&at| at != 0).collect();
        let program = Program {
            context: Arc::clone(ir.context()),
            location: module.location(ir),
            functions: functions.collect(),
            destructors: listed(&image.destructors),
            _memory: memory,
            _libraries: libraries,
        };
        Ok((program, listed(&image.constructors)))
    }

    fn resolve(&self, ir: &Ir, symbol: &Symbol, libraries: &[Library]) -> Result<usize> {
        let name = String::from_utf8_lossy(&symbol.name);
        let is_declared = symbol.op.symbol_name(ir).is_some_and(|own| own.bytes(ir) == symbol.name);
        match (self.symbols.get(&symbol.name).filter(|_| is_declared), symbol.op.cast::<FuncOp>(ir)) {
            (Some(&(None, address)), _) => Ok(address),
            (Some(&(Some(ty), address)), Some(function)) => {
                IrType::of(ir, function).check_host(ir, ty).map(|()| address)
            }
            (Some(_), None) => {
                Err(symbol.op.error(ir, format_args!("declares `{name}`, which is a function in the host")))
            }
            (None, _) => find_symbol(libraries, &symbol.name)
                .or((symbol.linkage == Linkage::ExternWeak).then_some(0))
                .ok_or_else(|| {
                    symbol.op.error(ir, format_args!("needs `{name}`, which no library and no host defines"))
                }),
        }
    }
}

impl Program {
    /// The function that the module defines as `name`.
    ///
    /// # Errors
    ///
    /// If there is none, or if its type is not `F`.
    pub fn function<F: Signature>(&self, name: &str) -> Result<Function<'_, F>> {
        let (ty, address) = self.find(name)?;
        ty.check(&self.context, RustType::of::<F>()).map(|()| Function::new(*address))
    }

    fn find(&self, name: &str) -> Result<&(IrType, usize)> {
        self.functions.get(name).ok_or_else(|| {
            let mut names: Vec<_> = self.functions.keys().map(String::as_str).collect();
            names.sort_unstable();
            let hint = did_you_mean(name, names);
            Diagnostic::error(
                &self.context,
                self.location,
                format_args!("the module defines no function `{name}`{hint}"),
            )
        })
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        for &address in self.destructors.iter().rev() {
            // SAFETY: whoever loaded the module vouched for its destructors.
            unsafe { Function::<extern "C" fn()>::new(address).call() };
        }
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("functions", &self.functions.len()).finish_non_exhaustive()
    }
}
