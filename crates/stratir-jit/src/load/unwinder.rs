//! Telling the system's unwinder of a module's frames.

use super::Memory;
use crate::image::{Image, Location, SectionKind};

#[cfg(unix)]
unsafe extern "C" {
    fn __register_frame(table: usize);
    fn __deregister_frame(table: usize);
}

#[cfg(windows)]
#[link(name = "kernel32")]
unsafe extern "system" {
    fn RtlAddFunctionTable(table: usize, count: u32, base: usize) -> u8;
    fn RtlDeleteFunctionTable(table: usize) -> u8;
}

/// The tables that the unwinder knows. It must be dropped before their memory.
pub(crate) struct Registration(Vec<usize>);

impl Registration {
    pub(crate) fn new(image: &Image, memory: &Memory) -> Self {
        let mut sections = image.sections.iter().enumerate();
        let Some((section, frames)) = sections.find(|(_, section)| section.key.kind == SectionKind::Frames) else {
            return Self(Vec::new());
        };
        let table = memory.address(Location { section, offset: 0, size: 0 });
        // SAFETY: the table is complete, and stays as it is until this is dropped.
        Self(unsafe { register(table, frames.size as usize, memory.start) })
    }
}

#[cfg(unix)]
unsafe fn register(table: usize, size: usize, _base: usize) -> Vec<usize> {
    // GCC's unwinder takes a whole table, and LLVM's one description at a time.
    let mut entries = vec![table];
    if !cfg!(all(target_os = "linux", target_env = "gnu")) {
        // SAFETY: each entry starts with its length, and then with zero unless it describes a function.
        let word = |at: usize| unsafe { std::ptr::with_exposed_provenance::<u32>(at).read_unaligned() } as usize;
        let all =
            std::iter::successors(Some(table), |&at| Some(at + 4 + word(at)).filter(|&next| next + 4 < table + size));
        entries = all.filter(|&at| word(at + 4) != 0).collect();
    }
    // SAFETY: the caller vouches for the table.
    entries.iter().for_each(|&entry| unsafe { __register_frame(entry) });
    entries
}

#[cfg(windows)]
unsafe fn register(table: usize, size: usize, base: usize) -> Vec<usize> {
    const ENTRY_SIZE: usize = 12;
    // SAFETY: the caller vouches for the table.
    unsafe { RtlAddFunctionTable(table, (size / ENTRY_SIZE) as u32, base) };
    vec![table]
}

impl Drop for Registration {
    fn drop(&mut self) {
        for &entry in &self.0 {
            // SAFETY: it was registered, once.
            unsafe {
                #[cfg(unix)]
                __deregister_frame(entry);
                #[cfg(windows)]
                RtlDeleteFunctionTable(entry);
            }
        }
    }
}
