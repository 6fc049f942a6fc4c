//! What a target states about its layout.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::TypeLayout;
use crate::{Attribute, Type};

/// The alignment that the ABI requires of a type, and the one that is best for speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alignments {
    required: u64,
    preferred: u64,
}

impl Alignments {
    /// From numbers of bytes. The first is raised to at least 1, and the second to at least the first.
    pub fn from_bytes(required: u64, preferred: u64) -> Self {
        let required = required.max(1);
        Self { required, preferred: preferred.max(required) }
    }

    /// As [`from_bytes`](Self::from_bytes), from numbers of bits.
    pub fn from_bits(required: u64, preferred: u64) -> Self {
        Self::from_bytes(required / 8, preferred / 8)
    }

    /// The least power of two bytes that holds this many bits.
    fn natural(bits: u64) -> Self {
        Self::from_bytes(bits.div_ceil(8).next_power_of_two(), 0)
    }

    /// The one that the ABI requires, in bytes.
    pub fn required(self) -> u64 {
        self.required
    }

    /// The one that is best for speed, in bytes.
    pub fn preferred(self) -> u64 {
        self.preferred
    }
}

/// The kinds of object that a target may keep in a memory space of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MemorySpaceKind {
    /// Whatever names no space.
    Default,
    /// The stack.
    Alloca,
    /// Functions.
    Program,
    /// Global variables.
    Global,
}

/// What a target states, from which a [`DataLayout`](super::DataLayout) works out the rest. Widths are in bits.
#[derive(Clone, Debug)]
pub struct LayoutRules {
    integers: BTreeMap<u64, Alignments>,
    floats: BTreeMap<u64, Alignments>,
    vectors: BTreeMap<u64, Alignments>,
    entries: HashMap<Type, Attribute>,
    pointer: TypeLayout,
    pub(super) index_width: u32,
    /// Otherwise `index` is as wide as an offset from a pointer.
    is_index_stated: bool,
    /// Whether a float or vector with no entry may lie at any byte. Otherwise it is aligned to its size.
    is_packed: bool,
    /// Whether these describe one target in full, and not just some facts about it.
    pub(super) is_complete: bool,
    pub(super) is_big_endian: bool,
    pub(super) memory_spaces: [Option<Attribute>; 4],
    pub(super) stack_alignment: Option<u64>,
}

/// LLVM's defaults: little-endian, 64-bit addresses, and `i64` aligned to only 4 bytes.
impl Default for LayoutRules {
    fn default() -> Self {
        let integers = [(8, 8), (16, 16), (32, 32), (64, 32)];
        Self {
            integers: integers.map(|(width, required)| (width, Alignments::from_bits(required, width))).into(),
            floats: BTreeMap::new(),
            vectors: BTreeMap::new(),
            entries: HashMap::new(),
            pointer: TypeLayout::new(64, Alignments::natural(64)),
            index_width: 64,
            is_index_stated: false,
            is_packed: false,
            is_complete: true,
            is_big_endian: false,
            memory_spaces: [None; 4],
            stack_alignment: None,
        }
    }
}

/// The two extremes for a module that names no target. An offset only grows with alignments and with the size of a
/// pointer, so where these two agree on one, all the targets between them do.
impl LayoutRules {
    /// Those of the 64-bit hosts, which pad as much as any target does.
    pub(super) fn roomiest() -> Self {
        let mut rules = Self { is_complete: false, ..Self::default() };
        for width in [64, 128] {
            rules.set_integer(width, Alignments::natural(width));
        }
        rules
    }

    /// Those of a target with 16-bit pointers and no padding, and the other byte order.
    pub(super) fn tightest() -> Self {
        let any_byte = Alignments::from_bytes(1, 1);
        let mut rules = Self::roomiest();
        rules.integers.values_mut().for_each(|alignments| *alignments = any_byte);
        Self { pointer: TypeLayout::new(16, any_byte), is_packed: true, is_big_endian: true, ..rules }
    }

    fn unstated(&self, width: u64) -> Alignments {
        if self.is_packed { Alignments::from_bytes(1, 1) } else { Alignments::natural(width) }
    }
}

impl LayoutRules {
    /// The alignments of an integer: those stated for the next width that is no less, or else for the widest.
    pub fn integer(&self, width: u64) -> Alignments {
        let stated = self.integers.range(width..).next().or_else(|| self.integers.last_key_value());
        stated.map_or_else(|| Alignments::natural(width), |(_, &alignments)| alignments)
    }

    /// The alignments of a float: those stated for its width, or else its size rounded up to a power of two.
    pub fn float(&self, width: u64) -> Alignments {
        self.floats.get(&width).copied().unwrap_or_else(|| self.unstated(width))
    }

    /// The alignments of a vector: those stated for its whole width, or else its size rounded up to a power of two.
    pub fn vector(&self, width: u64) -> Alignments {
        self.vectors.get(&width).copied().unwrap_or_else(|| self.unstated(width))
    }

    /// The size and alignments of a pointer into ordinary memory.
    pub fn pointer(&self) -> TypeLayout {
        self.pointer
    }

    /// What is stated for a dialect's type, in a form that its [`HasLayout`](super::HasLayout) understands.
    pub fn entry(&self, ty: impl Into<Type>) -> Option<Attribute> {
        self.entries.get(&ty.into()).copied()
    }

    /// States the alignments of the integers of one width.
    pub fn set_integer(&mut self, width: u64, alignments: Alignments) {
        self.integers.insert(width, alignments);
    }

    /// States the alignments of the floats of one width.
    pub fn set_float(&mut self, width: u64, alignments: Alignments) {
        self.floats.insert(width, alignments);
    }

    /// States the alignments of the vectors of one whole width.
    pub fn set_vector(&mut self, width: u64, alignments: Alignments) {
        self.vectors.insert(width, alignments);
    }

    /// States the [`entry`](Self::entry) of a dialect's type.
    pub fn set_entry(&mut self, ty: impl Into<Type>, value: impl Into<Attribute>) {
        self.entries.insert(ty.into(), value.into());
    }

    /// States the width of `index`.
    pub fn set_index_width(&mut self, width: u32) {
        self.index_width = width;
        self.is_index_stated = true;
    }

    /// States the layout of a [`pointer`](Self::pointer), and the width of an offset from one. `index` has that width
    /// too, unless its own is stated.
    pub fn set_pointer(&mut self, layout: TypeLayout, offset_width: u32) {
        self.pointer = layout;
        if !self.is_index_stated {
            self.index_width = offset_width;
        }
    }

    /// States whether the most significant byte comes first.
    pub fn set_big_endian(&mut self, is_big_endian: bool) {
        self.is_big_endian = is_big_endian;
    }

    /// States where one kind of object lives.
    pub fn set_memory_space(&mut self, kind: MemorySpaceKind, space: impl Into<Attribute>) {
        self.memory_spaces[kind as usize] = Some(space.into());
    }

    /// States the alignment that the stack keeps, in bytes.
    pub fn set_stack_alignment(&mut self, bytes: u64) {
        self.stack_alignment = Some(bytes);
    }

    /// Goes back to the defaults for all but a stated width of `index`, before a description that is complete by
    /// itself.
    pub fn reset(&mut self) {
        let stated = self.is_index_stated.then_some(self.index_width);
        *self = Self::default();
        if let Some(width) = stated {
            self.set_index_width(width);
        }
    }
}
