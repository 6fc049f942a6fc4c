//! From what Cranelift made of a function to a piece of the image, with its stubs and tables.

use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::{CompiledCode, FinalizedMachExceptionHandler, FinalizedRelocTarget, ir as cl};
use hashbrown::HashMap;
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::FuncOp;

use super::references::{References, Referent};
use crate::Lowered;
use crate::image::{Image, Piece, Relocation};
use crate::tables::{Frames, Handlers, Lines, Positions};
use crate::target::{Movable, RelocationKind, System};
use crate::tuning::{LINE, best_start};

const FUNCTION_ALIGNMENT: u64 = 16;
const STUB_ALIGNMENT: usize = 4;

pub(crate) struct Code {
    pub(crate) piece: Piece,
    /// More relocations, to helpers that have no symbol yet.
    pub(crate) helpers: Vec<(String, Relocation)>,
    pub(crate) thread_locals: Vec<usize>,
    pub(crate) assertions: Vec<(usize, Location)>,
    /// Why other compilers' code cannot call it, if so.
    pub(crate) unusual: Option<String>,
    pub(crate) frames: Frames,
    pub(crate) frame_size: usize,
    pub(crate) lines: Lines,
}

pub(super) struct Linker<'a> {
    pub(super) ir: &'a Ir,
    pub(super) image: &'a Image,
    pub(super) function: FuncOp,
    pub(super) isa: &'a dyn TargetIsa,
    pub(super) references: References,
    pub(super) locations: Vec<Location>,
    pub(super) handlers: Option<Handlers>,
    pub(super) movable: Movable,
}

impl Linker<'_> {
    pub(super) fn link(mut self, compiled: &CompiledCode, unusual: Option<String>) -> Lowered<Code> {
        let (buffer, platform) = (&compiled.buffer, self.image.platform);
        let mut frames = self.frames(compiled)?;
        let (mut bytes, mut relocations, mut helpers) = (buffer.data().to_vec(), Vec::new(), Vec::new());
        let mut positions = Positions::new(self.ir, self.function.location(self.ir));
        for range in buffer.get_srclocs_sorted() {
            self.locations
                .get(range.loc.bits() as usize)
                .into_iter()
                .for_each(|&location| positions.add(range.start, location));
        }
        // Cranelift asks for more only because it guesses that more is quicker. Its constants need no more.
        let alignment = self.function.alignment(self.ir).unwrap_or(1).max(FUNCTION_ALIGNMENT);
        let (alignment, skew) = match best_start(compiled, platform, alignment) {
            _ if !alignment.is_power_of_two() => (alignment, 0),
            Some(skew) => (LINE, skew),
            None if self.references.routines.is_empty() => (alignment, 0),
            None => (alignment.max(LINE), 0),
        };
        let routines = self.references.routines.iter().map(|routine| {
            let lead = skew as usize + routine.head;
            let start = (bytes.len() + lead).next_multiple_of(LINE as usize) - lead;
            bytes.resize(start, 0);
            bytes.extend(&routine.code);
            routine.locations.iter().for_each(|&(offset, location)| positions.add(start as u32 + offset, location));
            // Without a description, the other systems take it for the leaf that it is.
            if platform.system == System::Linux {
                frames.stubs.push((start as u32, routine.code.len() as u32, Vec::new()));
            }
            start as i64
        });
        let (routines, mut stubs) = (routines.collect::<Vec<_>>(), HashMap::new());
        for reference in buffer.relocs() {
            let (offset, addend) = (reference.offset as usize, reference.addend);
            let (referent, is_call, is_far) = self.referent(&reference.target)?;
            let kind = RelocationKind::of_instruction(reference.kind, is_call, is_far, &mut bytes, offset);
            let relocation = |symbol| Relocation { offset: offset as u64, kind, symbol, addend };
            // A stub or a routine goes after the function, so the call of it needs no relocation.
            let start = match referent {
                Referent::Symbol(symbol) => {
                    relocations.push(relocation(symbol));
                    continue;
                }
                Referent::Helper(name) => {
                    helpers.push((name, relocation(0)));
                    continue;
                }
                Referent::Routine(index) => routines[index],
                Referent::Stub(stub) if stubs.contains_key(&stub) => stubs[&stub],
                Referent::Stub(stub) => {
                    let (code, start) =
                        (stub.code(platform, self.movable)?, bytes.len().next_multiple_of(STUB_ALIGNMENT));
                    frames.stubs.extend(stub.frame().map(|frame| (start as u32, code.len() as u32, frame)));
                    bytes.resize(start, 0);
                    bytes.extend(code);
                    stubs.insert(stub, start as i64);
                    start as i64
                }
            };
            kind.apply(platform, &mut bytes[offset..], offset as i64, start + addend, 0).ok_or("it is too large")?;
        }
        let piece = Piece { skew, ..Piece::new(bytes, alignment, relocations) };
        let References { thread_locals, assertions, .. } = self.references;
        let frame_size = buffer.frame_layout().map_or(0, |layout| layout.frame_to_fp_offset as usize);
        Ok(Code { piece, helpers, thread_locals, assertions, unusual, frames, frame_size, lines: positions.finish() })
    }

    /// Also whether it is called, and whether it may lie in another library.
    fn referent(&self, target: &FinalizedRelocTarget) -> Lowered<(Referent, bool, bool)> {
        let FinalizedRelocTarget::ExternalName(name) = target else {
            return Err("Cranelift left a label unresolved".into());
        };
        Ok(match name {
            cl::ExternalName::User(name) => {
                let (referent, is_call) = self.references.all[name.as_u32() as usize].clone();
                let is_near = matches!(referent, Referent::Symbol(symbol) if self.image.is_near(symbol));
                (referent, is_call, !is_near)
            }
            cl::ExternalName::LibCall(cl::LibCall::ElfTlsGetAddr) => {
                (Referent::Helper("__tls_get_addr".into()), true, true)
            }
            cl::ExternalName::KnownSymbol(cl::KnownSymbol::CoffTlsIndex) => {
                (Referent::Helper("_tls_index".into()), false, false)
            }
            other => return Err(format!("Cranelift asked for the routine {}", other.display(None))),
        })
    }

    fn frames(&mut self, compiled: &CompiledCode) -> Lowered<Frames> {
        let own = compiled.create_unwind_info(self.isa).map_err(|error| error.to_string())?;
        let (size, mut handlers) = (compiled.buffer.total_size(), None);
        if let Some(table) = self.handlers.take() {
            let personality = self.image.symbol(self.function.personality(self.ir).ok_or("it has no personality")?)?;
            // The tag of a handler is the number of its action.
            let calls = compiled.buffer.call_sites().filter_map(|site| match site.exception_handlers {
                [FinalizedMachExceptionHandler::Tag(tag, pad)] => Some((site.ret_addr, *pad, tag.as_u32())),
                _ => None,
            });
            handlers = Some(table.finish(personality, &calls.collect::<Vec<_>>(), size));
        }
        Ok(Frames { own: own.ok_or("Cranelift cannot describe its frame")?, size, handlers, stubs: Vec::new() })
    }
}
