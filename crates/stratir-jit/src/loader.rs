//! Putting an [`Image`] into this process's memory, and finding symbols in shared libraries.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_void};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::image::{Image, PAGE_SIZE, RelocationKind, SectionKind};

/// An import's entry after the code: `jmp [rip + 2]`, two bytes of padding, and the address.
const JUMP: [u8; 8] = [0xff, 0x25, 2, 0, 0, 0, 0xcc, 0xcc];
const ENTRY_SIZE: usize = 16;

/// Pages that hold a module. They are freed on drop.
pub(crate) struct Memory {
    start: usize,
    size: usize,
}

impl Memory {
    /// `addresses` has that of each import that is used, and receives those of the definitions.
    pub(crate) fn load(image: &Image, addresses: &mut [usize]) -> io::Result<Self> {
        // One mapping holds the code, an entry for each symbol, and the other sections on pages of their own. So every
        // reference is within 32 bits, however far away a library is.
        let table = (image.sections[SectionKind::Code as usize].size as usize).next_multiple_of(ENTRY_SIZE);
        let (mut starts, mut size) = ([0; 4], table + ENTRY_SIZE * image.symbols.len() + 1);
        for (start, section) in starts.iter_mut().zip(&image.sections).skip(1) {
            *start = size.next_multiple_of(PAGE_SIZE as usize);
            size = *start + section.size as usize;
        }
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: a new anonymous mapping touches no other memory.
        let base = unsafe { libc::mmap(std::ptr::null_mut(), size, access, kind, -1, 0) };
        if base == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let memory = Self { start: base.expose_provenance(), size };
        // SAFETY: the mapping has this size, is zeroed, and nothing else knows of it yet.
        let bytes = unsafe { std::slice::from_raw_parts_mut(base.cast::<u8>(), size) };

        for (index, (symbol, address)) in image.symbols.iter().zip(&mut *addresses).enumerate() {
            match symbol.place {
                Some(at) => *address = (memory.start + starts[at.section as usize]).wrapping_add(at.offset as usize),
                None => bytes[table + ENTRY_SIZE * index..][..ENTRY_SIZE]
                    .copy_from_slice([JUMP, (*address as u64).to_le_bytes()].as_flattened()),
            }
        }
        for (section, start) in image.sections.iter().zip(starts) {
            bytes[start..][..section.bytes.len()].copy_from_slice(&section.bytes);
            for relocation in &section.relocations {
                let (symbol, at) = (&image.symbols[relocation.symbol], start + relocation.offset as usize);
                let entry = memory.start + table + ENTRY_SIZE * relocation.symbol;
                let target = match relocation.kind {
                    RelocationKind::Indirect => entry + JUMP.len(),
                    RelocationKind::Call if !symbol.is_defined => entry,
                    _ => addresses[relocation.symbol],
                };
                let target = (target as i64).wrapping_add(relocation.addend);
                if relocation.kind == RelocationKind::Absolute {
                    bytes[at..][..8].copy_from_slice(&target.to_le_bytes());
                } else {
                    let distance = i32::try_from(target.wrapping_sub((memory.start + at) as i64)).map_err(|_| {
                        io::Error::other(format!("`{}` is too far away for 32 bits", symbol.name.escape_ascii()))
                    })?;
                    bytes[at..][..4].copy_from_slice(&distance.to_le_bytes());
                }
            }
        }
        for (section, access) in [(0, libc::PROT_READ | libc::PROT_EXEC), (1, libc::PROT_READ)] {
            let (start, end) = (starts[section], starts[section + 1]);
            // SAFETY: these are whole pages of the mapping, and `bytes` is not used again.
            if unsafe { libc::mprotect(base.byte_add(start), end - start, access) } != 0 {
                return Err(io::Error::last_os_error());
            }
        }
        Ok(memory)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping, and whatever can call into it borrows its owner.
        unsafe { libc::munmap(std::ptr::with_exposed_provenance_mut(self.start), self.size) };
    }
}

/// An open shared library. It is closed on drop.
pub(crate) struct Library(usize);

impl Library {
    /// # Safety
    ///
    /// This runs the library's constructors.
    pub(crate) unsafe fn open(path: &Path) -> Result<Self, String> {
        let path = CString::new(path.as_os_str().as_bytes()).map_err(|error| error.to_string())?;
        // SAFETY: the path is a C string, and a failed `dlopen` leaves a message for this thread.
        unsafe {
            match libc::dlopen(path.as_ptr(), libc::RTLD_NOW) {
                handle if handle.is_null() => Err(CStr::from_ptr(libc::dlerror()).to_string_lossy().into_owned()),
                handle => Ok(Self(handle.expose_provenance())),
            }
        }
    }

    fn handle(&self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: the handle is open.
        unsafe { libc::dlclose(self.handle()) };
    }
}

/// Looks for a symbol in the libraries, and then in the process.
pub(crate) fn find_symbol(libraries: &[Library], name: &[u8]) -> Option<usize> {
    if name == b"atexit" {
        // The C library has this one only in its static part.
        return Some(libc::atexit as *const () as usize);
    }
    let name = CString::new(name).ok()?;
    let handles = libraries.iter().map(Library::handle).chain([libc::RTLD_DEFAULT]);
    // SAFETY: the handles are open, and the name is a C string.
    let mut found = handles.map(|handle| unsafe { libc::dlsym(handle, name.as_ptr()) }.expose_provenance());
    found.find(|&address| address != 0)
}
