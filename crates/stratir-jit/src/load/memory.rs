//! The pages that hold a module.

use region::Protection;

use crate::Lowered;
use crate::image::{Image, Location, Section, SectionKind};
use crate::target::RelocationKind;

/// A symbol's entry in the table: a jump, and the address that it goes to.
const ENTRY_SIZE: usize = 16;
const ADDRESS_IN_ENTRY: usize = 8;
/// A section of at least half this size gets pages of this size, which are several times faster to touch at first.
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// They are freed on drop.
pub(crate) struct Memory {
    _pages: region::Allocation,
    pub(crate) start: usize,
    pub(crate) code_size: usize,
    pub(crate) size: usize,
    sections: Vec<usize>,
}

// SAFETY: the allocation is only kept, to be freed.
unsafe impl Send for Memory {}
// SAFETY: likewise.
unsafe impl Sync for Memory {}

fn protection(kind: SectionKind) -> Protection {
    match kind {
        // With the tables beside the code, a small module takes one page and one change of rights.
        SectionKind::Code | SectionKind::Frames | SectionKind::Handlers => Protection::READ_EXECUTE,
        SectionKind::Variables | SectionKind::Zeros => Protection::READ_WRITE,
        _ => Protection::READ,
    }
}

/// Asks for huge pages behind fresh memory, which starts at a multiple of their size.
pub(crate) fn prefer_huge_pages(_bytes: *mut [u8]) {
    // SAFETY: this advice changes no contents and no mapping. It is no harm if it is refused.
    #[cfg(target_os = "linux")]
    let _ = unsafe { libc::madvise(_bytes.cast(), _bytes.len(), libc::MADV_HUGEPAGE) };
}

fn is_huge(section: &Section) -> bool {
    let is_data = protection(section.key.kind) != Protection::READ_EXECUTE;
    // A program may declare a vast array, and touch it only here and there.
    cfg!(target_os = "linux") && is_data && (HUGE_PAGE / 2..=128 * HUGE_PAGE).contains(&(section.size as usize))
}

fn alignment_of(section: &Section) -> usize {
    (section.alignment as usize).max(if is_huge(section) { HUGE_PAGE } else { 1 })
}

impl Memory {
    /// `addresses` has that of each import that is used, and receives those of the definitions.
    pub(crate) fn load(image: &Image, addresses: &mut [usize]) -> Lowered<Self> {
        // One mapping holds the table, the code and the data. So every reference is near, however far away a library is.
        let (page, mut sections, mut ranges) = (region::page::size(), vec![0; image.sections.len()], Vec::new());
        let mut size = ENTRY_SIZE * (image.symbols.len() + 1);
        for access in [Protection::READ_EXECUTE, Protection::READ, Protection::READ_WRITE] {
            let own =
                image.sections.iter().zip(&mut sections).filter(|(section, _)| protection(section.key.kind) == access);
            for (section, offset) in own {
                let unit = if is_huge(section) { HUGE_PAGE } else { 1 };
                *offset = size.next_multiple_of(alignment_of(section));
                size = *offset + (section.size as usize).next_multiple_of(unit);
            }
            size = size.next_multiple_of(page);
            ranges.push((access, size));
        }
        let alignment = image.sections.iter().map(alignment_of).fold(page, usize::max);
        let mut pages =
            region::alloc(size + alignment - page, Protection::READ_WRITE).map_err(|error| error.to_string())?;
        let start = pages.as_mut_ptr::<u8>().expose_provenance().next_multiple_of(alignment);
        let base = std::ptr::with_exposed_provenance_mut::<u8>(start);
        let memory = Self { _pages: pages, start, code_size: ranges[0].1, size, sections };
        // SAFETY: this lies in the mapping, which is zeroed and which nothing else knows of yet.
        let bytes = unsafe { std::slice::from_raw_parts_mut(base, size) };
        for (section, &offset) in image.sections.iter().zip(&memory.sections).filter(|pair| is_huge(pair.0)) {
            prefer_huge_pages(&mut bytes[offset..][..(section.size as usize).next_multiple_of(HUGE_PAGE)]);
        }
        memory.fill(bytes, image, addresses)?;

        let mut from = 0;
        for (access, to) in ranges.into_iter().filter(|range| range.0 != Protection::READ_WRITE) {
            if from < to {
                // SAFETY: these are whole pages of the mapping, to which there is no reference.
                unsafe { region::protect(base.add(from), to - from, access) }.map_err(|error| error.to_string())?;
            }
            from = to;
        }
        memory.flush_instruction_cache();
        Ok(memory)
    }

    pub(crate) fn address(&self, place: Location) -> usize {
        (self.start + self.sections[place.section]).wrapping_add(place.offset as usize)
    }

    fn fill(&self, bytes: &mut [u8], image: &Image, addresses: &mut [usize]) -> Lowered<()> {
        for (index, (symbol, address)) in image.symbols.iter().zip(&mut *addresses).enumerate() {
            *address = symbol.place.map_or(*address, |place| self.address(place));
            let entry = [image.platform.jump(), (*address as u64).to_le_bytes()];
            bytes[ENTRY_SIZE * index..][..ENTRY_SIZE].copy_from_slice(entry.as_flattened());
        }
        for (section, &start) in image.sections.iter().zip(&self.sections) {
            section.write_to(&mut bytes[start..]);
            for relocation in &section.relocations {
                let (symbol, at) = (&image.symbols[relocation.symbol], start + relocation.offset as usize);
                let entry = self.start + ENTRY_SIZE * relocation.symbol;
                let target = match relocation.kind {
                    kind if kind.is_to_entry() => entry + ADDRESS_IN_ENTRY,
                    RelocationKind::Call if !symbol.is_defined => entry,
                    _ => addresses[relocation.symbol],
                };
                let (here, target) = ((self.start + at) as i64, (target as i64).wrapping_add(relocation.addend));
                let applied = relocation.kind.apply(image.platform, &mut bytes[at..], here, target, self.start as i64);
                applied.ok_or_else(|| format!("`{}` is too far away", symbol.name.escape_ascii()))?;
            }
        }
        Ok(())
    }

    /// x86 sees new code by itself.
    fn flush_instruction_cache(&self) {
        #[cfg(all(target_arch = "aarch64", unix))]
        {
            unsafe extern "C" {
                #[cfg(target_vendor = "apple")]
                fn sys_icache_invalidate(start: usize, size: usize);
                #[cfg(not(target_vendor = "apple"))]
                fn __clear_cache(start: usize, end: usize);
            }
            // SAFETY: the range is mapped.
            unsafe {
                #[cfg(target_vendor = "apple")]
                sys_icache_invalidate(self.start, self.code_size);
                #[cfg(not(target_vendor = "apple"))]
                __clear_cache(self.start, self.start + self.code_size);
            }
        }
    }
}
