//! Telling debuggers and profilers what a module's code is.

use std::io::Write;
use std::sync::{Mutex, PoisonError};

use gimli::write::Address;
use object::write::{Object, Symbol, SymbolSection};
use object::{BinaryFormat, Endianness, LittleEndian, SectionFlags, SymbolFlags, SymbolKind, SymbolScope, elf};
use stratir::Context;

use super::Memory;
use crate::Lowered;
use crate::image::{Image, Location, Role, SectionKind};
use crate::tables::debug_sections;

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

/// One object file in the list that GDB's JIT interface defines. LLDB reads it too.
#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    file: *const u8,
    size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    relevant: *mut Entry,
    first: *mut Entry,
}

#[unsafe(no_mangle)]
static mut __jit_debug_descriptor: Descriptor =
    Descriptor { version: 1, action: 0, relevant: std::ptr::null_mut(), first: std::ptr::null_mut() };

/// The debugger has a breakpoint here, and then reads the descriptor.
#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn __jit_debug_register_code() {
    std::hint::black_box(&raw mut __jit_debug_descriptor);
}

static LIST: Mutex<()> = Mutex::new(());

/// A module that debuggers know of, until this is dropped.
pub(crate) struct Announcement {
    entry: *mut Entry,
    _file: Vec<u8>,
}

// SAFETY: the entry is touched only under the lock.
unsafe impl Send for Announcement {}
// SAFETY: likewise.
unsafe impl Sync for Announcement {}

impl Announcement {
    pub(crate) fn new(context: &Context, image: &Image, memory: &Memory) -> Lowered<Self> {
        let (file, _lock) = (describe(context, image, memory)?, LIST.lock().unwrap_or_else(PoisonError::into_inner));
        // SAFETY: the lock guards the list, and each entry in it is alive.
        unsafe {
            let (next, previous) = (__jit_debug_descriptor.first, std::ptr::null_mut());
            let entry = Box::into_raw(Box::new(Entry { next, previous, file: file.as_ptr(), size: file.len() as u64 }));
            next.as_mut().into_iter().for_each(|next| next.previous = entry);
            __jit_debug_descriptor = Descriptor { version: 1, action: REGISTER, relevant: entry, first: entry };
            __jit_debug_register_code();
            Ok(Self { entry, _file: file })
        }
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        let _lock = LIST.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock guards the list, and the entry is in it.
        unsafe {
            let Entry { next, previous, .. } = *self.entry;
            next.as_mut().into_iter().for_each(|next| next.previous = previous);
            *if previous.is_null() { &raw mut __jit_debug_descriptor.first } else { &raw mut (*previous).next } = next;
            (__jit_debug_descriptor.action, __jit_debug_descriptor.relevant) = (UNREGISTER, self.entry);
            __jit_debug_register_code();
            drop(Box::from_raw(self.entry));
        }
    }
}

/// An ELF file that has no code or data of its own, but says where in memory they are.
fn describe(context: &Context, image: &Image, memory: &Memory) -> Lowered<Vec<u8>> {
    let mut file = Object::new(BinaryFormat::Elf, image.platform.object_architecture(), Endianness::Little);
    let mut starts = vec![memory.start, memory.start + memory.code_size];
    let halves =
        [(".text", memory.code_size, elf::SHF_EXECINSTR), (".data", memory.size - memory.code_size, elf::SHF_WRITE)];
    let halves = halves.map(|(name, size, flag)| {
        let id = file.add_section(Vec::new(), name.into(), object::SectionKind::UninitializedData);
        file.section_mut(id).flags = SectionFlags::Elf { sh_flags: (elf::SHF_ALLOC | flag).into() };
        file.append_section_bss(id, size as u64, 1);
        id
    });
    let frames = image.sections.iter().position(|section| section.key.kind == SectionKind::Frames);
    if let Some(section) = frames.filter(|_| cfg!(unix)) {
        let (id, start) = (
            file.add_section(Vec::new(), b".eh_frame".into(), object::SectionKind::ReadOnlyData),
            memory.address(Location { section, offset: 0, size: 0 }),
        );
        // SAFETY: the section is loaded and readable.
        let bytes = unsafe {
            std::slice::from_raw_parts(
                std::ptr::with_exposed_provenance::<u8>(start),
                image.sections[section].size as usize,
            )
        };
        file.set_section_data(id, bytes, 1);
        starts.push(start);
    }
    for symbol in image
        .symbols
        .iter()
        .filter(|symbol| symbol.role == Role::Named && !symbol.is_thread_local && !symbol.name.contains(&0))
    {
        let Some(place) = symbol.place else { continue };
        let (half, kind) = if image.sections[place.section].key.kind == SectionKind::Code {
            (0, SymbolKind::Text)
        } else {
            (1, SymbolKind::Data)
        };
        let (value, section) =
            (memory.address(place).wrapping_sub(starts[half]) as u64, SymbolSection::Section(halves[half]));
        let (name, scope) = (symbol.name.clone(), SymbolScope::Compilation);
        file.add_symbol(Symbol {
            name,
            value,
            size: place.size,
            kind,
            scope,
            weak: false,
            section,
            flags: SymbolFlags::None,
        });
    }
    for (id, written) in debug_sections(context, image, &|place| Address::Constant(memory.address(place) as u64))? {
        let (section, mut bytes) =
            (file.add_section(Vec::new(), id.name().into(), object::SectionKind::Debug), written.bytes.into_vec());
        // All that is left to fill in are offsets into other sections, which start at zero.
        written
            .relocations
            .iter()
            .for_each(|each| bytes[each.offset..][..4].copy_from_slice(&(each.addend as u32).to_le_bytes()));
        file.set_section_data(section, bytes, 1);
    }
    let mut bytes = file.write().map_err(|error| error.to_string())?;
    place_sections(&mut bytes, &starts).ok_or("its description for debuggers is malformed")?;
    Ok(bytes)
}

/// The writer gives no section an address, so those of the first few are set afterwards.
fn place_sections(file: &mut [u8], starts: &[usize]) -> Option<()> {
    let offset = object::from_bytes::<elf::FileHeader64<LittleEndian>>(file).ok()?.0.e_shoff.get(LittleEndian) as usize;
    let (headers, _) =
        object::slice_from_bytes_mut::<elf::SectionHeader64<LittleEndian>>(&mut file[offset..], 1 + starts.len())
            .ok()?;
    headers[1..].iter_mut().zip(starts).for_each(|(header, &start)| header.sh_addr.set(LittleEndian, start as u64));
    Some(())
}

/// Adds the module's functions to the file in which `perf` looks for the code of this process.
pub(crate) fn write_perf_map(image: &Image, memory: &Memory) -> Lowered<()> {
    let lines = image.functions.iter().filter_map(|&(symbol, _)| {
        let (symbol, place) = (&image.symbols[symbol], image.symbols[symbol].place?);
        Some(format!("{:x} {:x} {}\n", memory.address(place), place.size, symbol.name.escape_ascii()))
    });
    let (path, mut options) = (format!("/tmp/perf-{}.map", std::process::id()), std::fs::File::options());
    // Anyone can guess the name, and so have put a link there.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW);
    let file = options.create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(lines.collect::<String>().as_bytes()))
        .map_err(|error| format!("cannot write {path}: {error}"))
}
