//! A compiled module, before it has an address. Both the loader and the object writer start from here.

use hashbrown::HashMap;
use stratir::Op;
use stratir::builtin::StringAttr;
use stratir_dialect_llvm::llvm::Linkage;

use crate::Lowered;

/// Code reaches all of its module with 32-bit displacements.
pub(crate) const MAX_SIZE: u64 = 0x7000_0000;

/// Sections start on page boundaries, so that is the most that anything in them can rely on.
pub(crate) const PAGE_SIZE: u64 = 4096;

#[derive(Default)]
pub(crate) struct Image {
    pub(crate) symbols: Vec<Symbol>,
    /// The symbols that the module names, as indices.
    pub(crate) by_name: HashMap<StringAttr, usize>,
    /// Indexed by [`SectionKind`].
    pub(crate) sections: [Section; 4],
    /// Priorities and symbols, in ascending order of priority.
    pub(crate) constructors: Vec<(i64, usize)>,
    pub(crate) destructors: Vec<(i64, usize)>,
}

pub(crate) struct Symbol {
    pub(crate) name: Vec<u8>,
    /// What declares it or, for a helper from the C library, the first function that needs it.
    pub(crate) op: Op,
    pub(crate) linkage: Linkage,
    pub(crate) is_hidden: bool,
    pub(crate) is_defined: bool,
    pub(crate) is_thread_local: bool,
    pub(crate) returns_twice: bool,
    pub(crate) place: Option<Place>,
}

impl Symbol {
    pub(crate) fn import(name: impl Into<Vec<u8>>, op: Op) -> Self {
        Self {
            name: name.into(),
            op,
            linkage: Linkage::External,
            is_hidden: false,
            is_defined: false,
            is_thread_local: false,
            returns_twice: false,
            place: None,
        }
    }

    pub(crate) fn is_local(&self) -> bool {
        self.is_defined && matches!(self.linkage, Linkage::Internal | Linkage::Private)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) section: SectionKind,
    pub(crate) offset: u64,
    pub(crate) size: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SectionKind {
    Code,
    Constants,
    Variables,
    Zeros,
}

/// A section, or a piece of one. What lies between the end of `bytes` and `size` is zero.
#[derive(Default)]
pub(crate) struct Section {
    pub(crate) bytes: Vec<u8>,
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    pub(crate) relocations: Vec<Relocation>,
}

#[derive(Clone, Copy)]
pub(crate) struct Relocation {
    pub(crate) offset: u64,
    pub(crate) kind: RelocationKind,
    pub(crate) symbol: usize,
    pub(crate) addend: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum RelocationKind {
    /// The address, in 64 bits.
    Absolute,
    /// The distance to the symbol, in 32 bits.
    Relative,
    /// The distance to the symbol, or to a jump to it.
    Call,
    /// The distance to a word that holds the address.
    Indirect,
}

impl Image {
    pub(crate) fn append(&mut self, kind: SectionKind, piece: Section) -> Lowered<Place> {
        if piece.alignment > PAGE_SIZE || !piece.alignment.is_power_of_two() {
            return Err(format!("its alignment must be a power of two, and at most {PAGE_SIZE}"));
        }
        if piece.size.saturating_add(self.sections.iter().map(|section| section.size).sum()) > MAX_SIZE {
            return Err(format!("the module would take more than {MAX_SIZE} bytes"));
        }
        let section = &mut self.sections[kind as usize];
        let offset = section.size.next_multiple_of(piece.alignment);
        // Even an empty global has an address of its own.
        section.size = offset + piece.size.max(1);
        section.alignment = section.alignment.max(piece.alignment);
        if kind != SectionKind::Zeros {
            section.bytes.resize(offset as usize, 0);
            section.bytes.extend(piece.bytes);
            section.bytes.resize(section.size as usize, 0);
        }
        let moved = piece.relocations.into_iter().map(|old| Relocation { offset: old.offset + offset, ..old });
        section.relocations.extend(moved);
        Ok(Place { section: kind, offset, size: piece.size })
    }

    /// Which symbols anything refers to. A declaration that nothing uses need not exist anywhere.
    pub(crate) fn used_symbols(&self) -> Vec<bool> {
        let mut used = vec![false; self.symbols.len()];
        let relocated = self.sections.iter().flat_map(|section| &section.relocations).map(|each| each.symbol);
        let listed = self.constructors.iter().chain(&self.destructors).map(|entry| entry.1);
        relocated.chain(listed).for_each(|symbol| used[symbol] = true);
        used
    }

    pub(crate) fn symbol(&self, name: StringAttr) -> Lowered<usize> {
        self.by_name.get(&name).copied().ok_or_else(|| "it names a symbol that the module lacks".into())
    }
}
