//! A compiled module, before it has an address. Both the loader and the object writer start from here.

use hashbrown::{HashMap, HashSet};
use stratir::Op;
use stratir::builtin::StringAttr;
use stratir_dialect_llvm::llvm::{ComdatKind, Linkage, Visibility};

use crate::Lowered;
use crate::tables::Lines;
use crate::target::{Platform, RelocationKind, System};

/// Code reaches all of its module with 32-bit displacements.
pub(crate) const MAX_SIZE: u64 = 0x7000_0000;

/// The priority of a constructor or a destructor that states none.
pub(crate) const LAST_PRIORITY: u16 = u16::MAX;

/// What becomes of an image.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Output {
    Object,
    /// It is loaded into this process.
    Memory {
        /// It gets no symbol that it was not given.
        is_restricted: bool,
        /// The host may have given it a `sqrt` of its own.
        may_replace_math: bool,
        /// It asks the host before it overflows the stack or traps.
        is_checked: bool,
    },
}

impl Output {
    pub(crate) fn is_checked(self) -> bool {
        matches!(self, Self::Memory { is_checked: true, .. })
    }
}

pub(crate) struct Image {
    pub(crate) platform: Platform,
    pub(crate) output: Output,
    /// The module.
    pub(crate) op: Op,
    pub(crate) symbols: Vec<Symbol>,
    /// The symbols that the module names, as indices.
    pub(crate) by_name: HashMap<StringAttr, usize>,
    pub(crate) sections: Vec<Section>,
    pub(crate) comdats: Vec<Comdat>,
    /// For each function that has code: its symbol, and where its instructions come from.
    pub(crate) functions: Vec<(usize, Lines)>,
    /// In memory, the symbol of each assertion's message, and where the assertion is.
    pub(crate) assertions: Vec<(usize, stratir::Location)>,
    /// If it is checked, the functions that may be on the stack more than once.
    pub(crate) recursive: HashSet<Op>,
    /// The bytes in one frame of each function.
    pub(crate) frames: usize,
    by_key: HashMap<SectionKey, usize>,
    size: u64,
}

/// A group of sections, of which the linker keeps one copy.
pub(crate) struct Comdat {
    pub(crate) name: Vec<u8>,
    pub(crate) kind: ComdatKind,
}

pub(crate) struct Symbol {
    pub(crate) name: Vec<u8>,
    /// The name is written as it is, with no prefix of the platform's.
    pub(crate) is_verbatim: bool,
    pub(crate) role: Role,
    /// What declares it or, for a helper, the first function that needs it.
    pub(crate) op: Op,
    pub(crate) linkage: Linkage,
    pub(crate) visibility: Visibility,
    pub(crate) comdat: Option<usize>,
    pub(crate) is_defined: bool,
    /// A declaration that nothing uses need not exist anywhere.
    pub(crate) is_used: bool,
    pub(crate) is_thread_local: bool,
    pub(crate) returns_twice: bool,
    pub(crate) place: Option<Location>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// The module defines or declares it.
    Named,
    /// Something of the system's or the loader's that the generated code needs.
    Helper,
    SectionStart,
    /// It has no place: the linker gives the largest of its name one.
    Common {
        size: u64,
        alignment: u64,
    },
}

impl Symbol {
    pub(crate) fn import(name: impl Into<Vec<u8>>, role: Role, op: Op) -> Self {
        Self {
            name: name.into(),
            is_verbatim: false,
            role,
            op,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            comdat: None,
            is_defined: false,
            is_used: false,
            is_thread_local: false,
            returns_twice: false,
            place: None,
        }
    }

    pub(crate) fn is_local(&self) -> bool {
        self.is_defined && matches!(self.linkage, Linkage::Internal | Linkage::Private)
    }

    pub(crate) fn is_weak(&self) -> bool {
        use Linkage::*;
        matches!(self.linkage, Linkonce | LinkonceOdr | Weak | WeakOdr | ExternWeak)
    }
}

/// A range of a section.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub(crate) section: usize,
    pub(crate) offset: u64,
    pub(crate) size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SectionKind {
    Code,
    Constants,
    /// Constants that hold addresses, which the system's loader must be able to write.
    Addresses,
    Variables,
    Zeros,
    /// What each thread's variables start as.
    ThreadVariables,
    ThreadZeros,
    /// Addresses of functions with this priority.
    Constructors(u16),
    Destructors(u16),
    /// How to unwind each function: `.eh_frame`, or on Windows `.pdata`.
    Frames,
    /// What the entries of `Frames` point to.
    Handlers,
    /// DWARF, which is told apart by name.
    Debug,
}

/// Pieces with the same key lie in the same section.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct SectionKey {
    pub(crate) kind: SectionKind,
    pub(crate) name: Option<Vec<u8>>,
    pub(crate) comdat: Option<usize>,
}

impl From<SectionKind> for SectionKey {
    fn from(kind: SectionKind) -> Self {
        Self { kind, name: None, comdat: None }
    }
}

pub(crate) struct Section {
    pub(crate) key: SectionKey,
    /// The symbol of its first byte.
    pub(crate) start: usize,
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    /// What lies between them is zero.
    contents: Vec<(u64, Contents)>,
    pub(crate) relocations: Vec<Relocation>,
}

/// Some bytes, and how often they follow one another.
#[derive(Default)]
pub(crate) struct Contents {
    pub(crate) bytes: Vec<u8>,
    pub(crate) repeats: u64,
}

/// A function, a global or a table. What lies between the end of its contents and `size` is zero.
pub(crate) struct Piece {
    pub(crate) contents: Contents,
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    /// It starts this far past a multiple of its alignment.
    pub(crate) skew: u64,
    pub(crate) relocations: Vec<Relocation>,
}

impl Piece {
    pub(crate) fn new(bytes: Vec<u8>, alignment: u64, relocations: Vec<Relocation>) -> Self {
        Self { size: bytes.len() as u64, contents: Contents { bytes, repeats: 1 }, alignment, skew: 0, relocations }
    }

    /// A word that holds the address of a symbol.
    pub(crate) fn address(symbol: usize) -> Self {
        Self::new(vec![0; 8], 8, vec![Relocation { offset: 0, kind: RelocationKind::Absolute, symbol, addend: 0 }])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Relocation {
    pub(crate) offset: u64,
    pub(crate) kind: RelocationKind,
    pub(crate) symbol: usize,
    pub(crate) addend: i64,
}

impl Section {
    /// Copies it over zeros.
    pub(crate) fn write_to(&self, memory: &mut [u8]) {
        for (offset, Contents { bytes, repeats }) in &self.contents {
            let memory = &mut memory[*offset as usize..][..bytes.len() * *repeats as usize];
            memory[..bytes.len()].copy_from_slice(bytes);
            repeat_start(memory, bytes.len());
        }
    }
}

/// Fills `bytes` with copies of its first `period`.
pub(crate) fn repeat_start(bytes: &mut [u8], period: usize) {
    // The source stops doubling at a size that stays in the cache.
    const LONGEST_SOURCE: usize = 1 << 16;
    let (mut filled, mut source) = (period, period);
    while filled < bytes.len() {
        let length = source.min(bytes.len() - filled);
        bytes.copy_within(..length, filled);
        filled += length;
        if source < LONGEST_SOURCE {
            source = filled;
        }
    }
}

impl Image {
    pub(crate) fn new(platform: Platform, output: Output, op: Op) -> Self {
        let (symbols, sections, comdats, functions, assertions) = Default::default();
        Self {
            platform,
            output,
            op,
            symbols,
            by_name: HashMap::new(),
            sections,
            comdats,
            functions,
            assertions,
            recursive: HashSet::new(),
            frames: 0,
            by_key: HashMap::new(),
            size: 0,
        }
    }

    pub(crate) fn append(&mut self, key: impl Into<SectionKey>, piece: Piece) -> Lowered<Location> {
        let most = self.platform.greatest_alignment();
        if piece.alignment > most || !piece.alignment.is_power_of_two() {
            return Err(format!("its alignment must be a power of two, and at most {most}"));
        }
        self.size = self.size.saturating_add(piece.size).saturating_add(piece.alignment);
        if self.size > MAX_SIZE {
            return Err(format!("the module would take more than {MAX_SIZE} bytes"));
        }
        piece.relocations.iter().for_each(|relocation| self.symbols[relocation.symbol].is_used = true);
        let index = self.section(key.into());
        let section = &mut self.sections[index];
        let offset = section.size.saturating_sub(piece.skew).next_multiple_of(piece.alignment) + piece.skew;
        // Even an empty global has an address of its own, unless it marks a place in a table that the linker gathers.
        section.size = offset + piece.size.max(section.key.name.is_none().into());
        section.alignment = section.alignment.max(piece.alignment);
        if !matches!(section.key.kind, SectionKind::Zeros | SectionKind::ThreadZeros) {
            section.contents.push((offset, piece.contents));
        }
        let moved = piece.relocations.into_iter().map(|old| Relocation { offset: old.offset + offset, ..old });
        section.relocations.extend(moved);
        Ok(Location { section: index, offset, size: piece.size })
    }

    /// The index of a section, which starts empty.
    pub(crate) fn section(&mut self, key: SectionKey) -> usize {
        *self.by_key.entry(key).or_insert_with_key(|key| {
            let (section, start) = (self.sections.len(), self.symbols.len());
            let place = Some(Location { section, offset: 0, size: 0 });
            let import = Symbol::import([], Role::SectionStart, self.op);
            self.symbols.push(Symbol { linkage: Linkage::Private, is_defined: true, place, ..import });
            let (contents, relocations) = Default::default();
            self.sections.push(Section { key: key.clone(), start, size: 0, alignment: 1, contents, relocations });
            section
        })
    }

    /// A relocation at `offset` to a place in this image. No other definition of a symbol there can change it.
    pub(crate) fn reference(&self, offset: u64, kind: RelocationKind, to: Location) -> Relocation {
        Relocation { offset, kind, symbol: self.sections[to.section].start, addend: to.offset as i64 }
    }

    pub(crate) fn symbol(&self, name: StringAttr) -> Lowered<usize> {
        self.by_name.get(&name).copied().ok_or_else(|| "it names a symbol that the module lacks".into())
    }

    /// Whether the code that runs under this name is sure to be this module's.
    pub(crate) fn is_final(&self, symbol: usize) -> bool {
        let symbol = &self.symbols[symbol];
        symbol.is_local() || symbol.is_defined && self.output != Output::Object
    }

    /// Whether a symbol is sure to lie in the same executable or library as this code.
    pub(crate) fn is_near(&self, index: usize) -> bool {
        let symbol = &self.symbols[index];
        let is_bound_early = symbol.visibility == Visibility::Hidden || self.platform.system == System::Windows;
        self.is_final(index) || symbol.is_defined && is_bound_early
    }
}
