//! Finding symbols in shared libraries.

use std::path::Path;
use std::sync::OnceLock;

pub(crate) use libloading::Library;

/// What a C or C++ program is linked with unasked, in the order of the search. The empty name is this process.
const SYSTEM: &[&str] = match () {
    () if cfg!(target_os = "linux") => &["libm.so.6", "", "libgcc_s.so.1", "libatomic.so.1", "libstdc++.so.6"],
    () if cfg!(target_os = "macos") => &["", "libc++.1.dylib", "libc++abi.dylib"],
    () if cfg!(target_env = "msvc") => &["ucrtbase.dll", "vcruntime140.dll", "msvcrt.dll", "kernel32.dll", ""],
    () => &["msvcrt.dll", "ucrtbase.dll", "kernel32.dll", ""],
};

/// Opens a library, and fails unless all that it needs is there.
///
/// # Safety
///
/// This runs the library's constructors.
unsafe fn open(path: Option<&Path>) -> Result<Library, libloading::Error> {
    // SAFETY: the caller vouches for the library.
    #[cfg(unix)]
    let library = unsafe { libloading::os::unix::Library::open(path, libloading::os::unix::RTLD_NOW) };
    #[cfg(windows)]
    let library = path.map_or_else(libloading::os::windows::Library::this, |path| unsafe {
        libloading::os::windows::Library::new(path)
    });
    library.map(Library::from)
}

/// Opens the libraries at these paths.
///
/// # Safety
///
/// This runs their constructors.
pub(crate) unsafe fn open_all(paths: &[impl AsRef<Path>]) -> Result<Vec<Library>, String> {
    // SAFETY: the caller vouches for the libraries.
    let one =
        |path: &Path| unsafe { open(Some(path)) }.map_err(|error| format!("cannot open {}: {error}", path.display()));
    paths.iter().map(|path| one(path.as_ref())).collect()
}

/// For a thread-local variable on Linux, this is the current thread's.
pub(crate) fn find_in<'a>(libraries: impl IntoIterator<Item = &'a Library>, name: &[u8]) -> Option<usize> {
    // SAFETY: only the address is taken.
    let find =
        |library: &Library| unsafe { library.get::<*const ()>(name) }.ok().map(|symbol| symbol.expose_provenance());
    libraries.into_iter().filter_map(find).find(|&address| address != 0).filter(|_| !name.contains(&0))
}

/// A library is opened only when those before it lack a symbol, and then stays open.
pub(crate) fn find_in_system(name: &[u8]) -> Option<usize> {
    static OPEN: [OnceLock<Option<Library>>; SYSTEM.len()] = [const { OnceLock::new() }; SYSTEM.len()];
    // Windows has these only in the static part of its C library.
    match name {
        b"atexit" if cfg!(windows) => return Some(libc::atexit as *const () as usize),
        b"printf" if cfg!(target_env = "msvc") => return Some(libc::printf as *const () as usize),
        _ => {}
    }
    let libraries = OPEN.iter().zip(SYSTEM).filter_map(|(library, name)| {
        // SAFETY: these are the system's own.
        library.get_or_init(|| unsafe { open((!name.is_empty()).then_some(Path::new(name))) }.ok()).as_ref()
    });
    find_in(libraries, name)
}
