//! What unwinders and debuggers read beside the code.

mod dwarf;
mod frames;
mod handlers;
mod lines;

use gimli::LittleEndian;
use gimli::write::{EndianVec, RelocateWriter, Relocation};

pub(crate) use self::dwarf::{add_debug_sections, debug_sections};
pub(crate) use self::frames::{Frames, Unwinding};
pub(crate) use self::handlers::{Clause, Handlers};
pub(crate) use self::lines::{Lines, Positions};

/// What gimli writes a section to.
#[derive(Clone)]
pub(crate) struct Written {
    pub(crate) bytes: EndianVec<LittleEndian>,
    pub(crate) relocations: Vec<Relocation>,
}

impl Written {
    fn new() -> Self {
        Self { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }
}

impl RelocateWriter for Written {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}
