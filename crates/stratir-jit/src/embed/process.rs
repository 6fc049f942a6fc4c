//! Starting a module as the C library starts a program.

use std::convert::Infallible;
use std::ffi::OsString;

use stratir::builtin::ModuleOp;
use stratir::prelude::*;

use super::jit::Jit;
use super::program::Loaded;
use super::signature::{EntryResult, Function};

/// `main` and each constructor are given `argc`, `argv` and `envp`, and ignore those that they do not declare.
type Start<R> = extern "C" fn(i32, usize, usize) -> R;

/// The arguments and then the environment, each as a list of C strings that ends in null.
pub(super) struct ProcessArguments {
    count: usize,
    addresses: Vec<usize>,
    _strings: Vec<Vec<u8>>,
}

impl ProcessArguments {
    fn new(arguments: Vec<OsString>) -> Self {
        let environment = std::env::vars_os()
            .map(|(name, value)| [name.into_encoded_bytes(), value.into_encoded_bytes()].join(&b'='));
        let (count, all) =
            (arguments.len(), arguments.into_iter().map(OsString::into_encoded_bytes).chain(environment));
        let mut strings: Vec<_> = all.map(|bytes| [bytes, vec![0]].concat()).collect();
        let mut addresses: Vec<_> =
            strings.iter_mut().map(|string| string.as_mut_ptr().expose_provenance()).chain([0]).collect();
        addresses.insert(count, 0);
        Self { count, addresses, _strings: strings }
    }

    /// # Safety
    ///
    /// The function must be one that can be called so.
    unsafe fn call<R>(&mut self, address: usize) -> R {
        let list = self.addresses.as_mut_ptr();
        // SAFETY: the caller vouches for the function.
        unsafe {
            Function::<Start<R>>::new(address).call(
                self.count as i32,
                list.expose_provenance(),
                list.add(self.count + 1).expose_provenance(),
            )
        }
    }
}

impl Loaded {
    /// Runs the constructors.
    pub(super) unsafe fn construct(&mut self, arguments: impl Fn() -> Vec<OsString>) {
        for address in self.constructors.clone() {
            // SAFETY: the caller vouches for the constructors.
            unsafe { self.arguments.get_or_insert_with(|| ProcessArguments::new(arguments())).call::<()>(address) };
        }
        self.constructors.clear();
    }
}

impl Jit {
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
        // SAFETY: the caller vouches for the libraries.
        let mut loaded = unsafe { self.bind(ir, module) }?;
        let destructors = std::mem::take(&mut loaded.destructors);
        let (ty, main) = loaded.find_function(entry)?;
        let result = ty.check_entry(ir)?;
        let (loaded, mut arguments) = (Box::leak(Box::new(loaded)), ProcessArguments::new(arguments));
        // SAFETY: the caller vouches for the program, which is never dropped.
        unsafe {
            // Rust ignores this signal, but a C program expects to end by it.
            #[cfg(unix)]
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            for address in destructors {
                libc::atexit(std::mem::transmute::<*const (), extern "C" fn()>(Function::<()>::new(address).address()));
            }
            loaded.constructors.iter().for_each(|&address| arguments.call::<()>(address));
            // The result goes through C's stream, so that it follows what the program has printed.
            let print_float = |number: f64| _ = libc::printf(c"%e\n".as_ptr(), number);
            match result {
                EntryResult::Nothing => arguments.call(main),
                EntryResult::Integer(width) => {
                    let (bits, unused) = (arguments.call::<i64>(main), i64::BITS - width);
                    if !self.prints_result {
                        libc::exit(bits as i32);
                    }
                    libc::printf(c"%lld\n".as_ptr(), bits << unused >> unused);
                }
                EntryResult::F32 => print_float(arguments.call::<f32>(main).into()),
                EntryResult::F64 => print_float(arguments.call(main)),
            }
            libc::exit(0)
        }
    }
}
