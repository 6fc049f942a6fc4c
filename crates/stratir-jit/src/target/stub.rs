//! The few instructions that Cranelift lacks, as routines that follow the function which calls them.
//!
//! All take their arguments as System V does, on every platform.

use cranelift_codegen::ir as cl;

use super::{Architecture, Place, Platform, System, aarch64, x86_64};
use crate::Lowered;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Stub {
    /// Moves the frame's spill slots, and the stack pointer with them, so that they end at the argument. Gives where
    /// they ended before. `function/frame.rs` says why.
    MoveFrame,
    /// Says that all vector registers may hold arguments, as a variadic callee of System V needs. Then it jumps to the
    /// address that is the argument at this offset on the stack.
    CountVectors {
        callee: u32,
    },
    /// Does the same with a call, after copying the arguments before `callee` to a place with this alignment.
    Realign {
        callee: u32,
        alignment: u32,
    },
    /// Loads the registers of a result from the argument. Each has 16 bytes there.
    LoadResults(Vec<(Place, cl::Type)>),
    /// The reverse, for those that are listed with their index.
    StoreResults(Vec<(usize, Place, cl::Type)>),
    /// Computes with `f80`. The operands are at the argument, 16 bytes apart, and the result replaces the first. It may
    /// use the 16 bytes after them.
    Extended(Extended),
    /// Tells the processor that this is a loop that waits.
    Pause,
    CycleCount,
    ThreadPointer,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Extended {
    Add,
    Subtract,
    Multiply,
    Divide,
    SquareRoot,
    /// Floats are rounded to the nearest, and integers towards zero.
    Convert {
        from: Stored,
        to: Stored,
    },
}

/// A format that the x87 unit can load and store.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Stored {
    F32,
    F64,
    F80,
    I64,
}

/// A stub that does a loop of wide vectors, or a run of such ops. It leaves the stack pointer alone.
pub(crate) struct Routine {
    pub(crate) code: Vec<u8>,
    /// The offset of its loop, which must start a line of the cache.
    pub(crate) head: usize,
    /// The size of the memory that its argument points to.
    pub(crate) record_size: u32,
    /// Whether it changes registers that System V has a callee save.
    pub(crate) uses_saved_registers: bool,
    /// Where the code from each offset on comes from.
    pub(crate) locations: Vec<(u32, stratir::Location)>,
}

/// What [`Stub::MoveFrame`] moves.
#[derive(Clone, Copy, Default)]
pub(crate) struct Movable {
    /// The bytes from the stack pointer to the end of the spill slots.
    pub(crate) size: u32,
    /// How many at the end of those are copied. It is a multiple of 16, and not zero.
    pub(crate) copied: u32,
}

impl Stub {
    pub(crate) fn code(&self, platform: Platform, movable: Movable) -> Lowered<Vec<u8>> {
        let code = match platform.architecture {
            _ if *self == Self::ThreadPointer && platform.system != System::Linux => None,
            Architecture::X86_64 => Some(x86_64::stub(self, platform.system, movable)),
            Architecture::Aarch64 => aarch64::stub(self, movable),
        };
        code.ok_or_else(|| format!("it needs an instruction that `{}` lacks", platform.triple()))
    }

    /// How to unwind it, if it makes a call.
    pub(crate) fn frame(&self) -> Option<Vec<(u32, gimli::write::CallFrameInstruction)>> {
        matches!(self, Self::Realign { .. }).then(x86_64::realigning_frame)
    }
}
