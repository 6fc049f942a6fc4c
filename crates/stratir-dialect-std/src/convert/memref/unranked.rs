//! Where the descriptor behind an unranked memref lives.
//!
//! Each op or block argument that gives an unranked memref has a place of its own in its function's frame, which it
//! fills anew on each trip of a loop. By then only a block argument can still stand for the old contents, and those
//! hold copies.

use stratir::builtin::UnrankedMemRefType;
use stratir::convert::Converter;
use stratir::prelude::*;

use super::descriptor::address_space;
use crate::convert::emit::{Emit, call_library, int_type, pointer_type, struct_type};
use crate::convert::options::Settings;
use crate::convert::stack::own_entry;
use crate::llvm::{self, GepIndex, IntPredicate};

/// The greatest rank that a fixed place has room for. The descriptor of a greater one takes more of the stack.
const ROOMY_RANK: i64 = 32;
/// The field of a descriptor at which its sizes start.
const SIZES: i32 = 3;
/// Enough for any field of a descriptor.
const ALIGNMENT: u64 = 16;

/// A lowered unranked memref.
#[derive(Clone, Copy)]
pub(in crate::convert) struct Unranked {
    value: Value,
    /// A descriptor of up to [`ROOMY_RANK`]. The strides follow the sizes in one array.
    descriptor_type: Type,
}

impl Unranked {
    /// `None` unless `original` is an unranked memref that can be lowered.
    pub(in crate::convert) fn new(rw: &Converter<'_>, original: Type, value: Value) -> Option<Self> {
        let space = address_space(rw, original.cast::<UnrankedMemRefType>(rw)?.memory_space(rw))?;
        let (pointer, index) = (llvm::PointerType::new(rw, space).into(), rw.index_type());
        let numbers = llvm::ArrayType::new(rw, index, 2 * ROOMY_RANK as u64).into();
        Some(Self { value, descriptor_type: struct_type(rw, &[pointer, pointer, index, numbers]) })
    }

    pub(in crate::convert) fn value(self) -> Value {
        self.value
    }

    fn rank(self, rw: &mut Converter<'_>) -> Value {
        rw.extract(self.value, &[0], rw.index_type())
    }

    fn descriptor(self, rw: &mut Converter<'_>) -> Value {
        rw.extract(self.value, &[1], pointer_type(rw))
    }

    fn number_address(self, rw: &mut Converter<'_>, base: Value, position: Value) -> Value {
        let path = [GepIndex::Constant(0), GepIndex::Constant(SIZES), position.into()];
        rw.result(llvm::GepOp::with_indices(rw, base, self.descriptor_type, path))
    }

    pub(super) fn size(self, rw: &mut Converter<'_>, dimension: Value) -> Value {
        let descriptor = self.descriptor(rw);
        let address = self.number_address(rw, descriptor, dimension);
        rw.emit::<llvm::LoadOp>(&[address], rw.index_type())
    }

    /// The bytes in its descriptor, on whatever the target turns out to be. Poison has none.
    fn descriptor_size(self, rw: &mut Converter<'_>, settings: Settings) -> Value {
        let (rank, null) = (self.rank(rw), rw.emit::<llvm::ZeroOp>(&[], pointer_type(rw)));
        let count = rw.binary::<llvm::AddOp>(rank, rank);
        let end = self.number_address(rw, null, count);
        let size = rw.emit::<llvm::PtrToIntOp>(&[end], settings.size_type(rw));
        let (descriptor, zero) = (self.descriptor(rw), rw.int(size.ty(rw), 0));
        let is_poison = rw.compare(IntPredicate::Eq, descriptor, null);
        rw.select(is_poison, zero, size)
    }

    fn copied_to(self, rw: &mut Converter<'_>, place: Value, size: Value) -> Self {
        let old = self.descriptor(rw);
        rw.copy_bytes::<llvm::MemmoveOp>(place, old, size);
        Self { value: rw.insert(self.value, &[1], place), ..self }
    }

    /// The same memref, with a copy of its descriptor in this frame. `site` is an op in the same region.
    fn held(self, rw: &mut Converter<'_>, site: Op, settings: Settings) -> Self {
        let (fixed, size) = (fixed_place(rw, site, self.descriptor_type), self.descriptor_size(rw, settings));
        let (rank, most, zero) = (self.rank(rw), rw.index(ROOMY_RANK), rw.int(size.ty(rw), 0));
        let fits = rw.compare(IntPredicate::Ule, rank, most);
        let needed = rw.select(fits, zero, size);
        let extra = rw.alloca(int_type(rw, 8), needed, Some(ALIGNMENT));
        let place = rw.select(fits, fixed, extra);
        self.copied_to(rw, place, size)
    }

    /// Its descriptor may be in the frame that is about to end, so it is returned on the heap.
    pub(in crate::convert) fn for_return(
        self,
        rw: &mut Converter<'_>,
        op: Op,
        settings: Settings,
    ) -> Result<Self, NoMatch> {
        let (size, pointer) = (self.descriptor_size(rw, settings), pointer_type(rw));
        let place = call_library(rw, op, "malloc", &[size], Some(pointer))?[0];
        Ok(self.copied_to(rw, place, size))
    }

    /// Takes over one that a call has returned, and frees its descriptor.
    pub(in crate::convert) fn after_call(
        self,
        rw: &mut Converter<'_>,
        op: Op,
        settings: Settings,
    ) -> Result<Self, NoMatch> {
        let (own, returned) = (self.held(rw, op, settings), self.descriptor(rw));
        call_library(rw, op, "free", &[returned], None)?;
        Ok(own)
    }
}

/// Room for a `ty`, which is the same each time `site` runs.
pub(super) fn fixed_place(rw: &mut Converter<'_>, site: Op, ty: Type) -> Value {
    let point = rw.insertion_point().expect("a pattern has an insertion point");
    if let Some(entry) = own_entry(rw, site) {
        rw.set_insertion_point(InsertPoint::Start(entry));
    }
    let one = rw.index(1);
    let place = rw.alloca(ty, one, None);
    rw.set_insertion_point(point);
    place
}

/// Converts the arguments of a block that `branch` goes to. Each unranked memref among them gets its own descriptor.
pub(in crate::convert) fn convert_arguments(
    rw: &mut Converter<'_>,
    branch: Op,
    block: Block,
    settings: Settings,
) -> Rewrite {
    let has_unranked = block.arguments(rw).types().any(|ty| ty.is::<UnrankedMemRefType>(rw));
    let originals: Vec<_> = if has_unranked { block.arguments(rw).types().collect() } else { Vec::new() };
    // Each argument is found again by its position.
    originals.iter().try_for_each(|&ty| rw.convert_type(ty).map(drop))?;
    rw.convert_arguments(block)?;
    let Some(first) = block.first_op(rw).filter(|_| has_unranked) else { return Ok(()) };
    let arguments = originals.into_iter().zip(block.arguments(rw)).filter(|pair| !pair.1.is_unused(rw));
    let mut memrefs: Vec<_> = arguments.filter_map(|(original, value)| Unranked::new(rw, original, value)).collect();
    let uses: Vec<Vec<_>> = memrefs.iter().map(|memref| memref.value.uses(rw).collect()).collect();
    rw.before(first);
    // Arguments may trade places, so all are read before any of their own places is written.
    for _ in 0..memrefs.len().min(2) {
        memrefs = memrefs.into_iter().map(|memref| memref.held(rw, branch, settings)).collect();
    }
    for (memref, uses) in memrefs.into_iter().zip(uses) {
        uses.into_iter().for_each(|old| rw.set_operand(old.op(), old.index(), memref.value));
    }
    rw.before(branch);
    Ok(())
}

/// Refuses to put an unranked memref into memory that may outlast its descriptor. `is_local` says that the memory is
/// in this function's frame.
pub(in crate::convert) fn check_stored(ir: &Ir, store: Op, value: Value, is_local: bool) -> Rewrite {
    let runs_once = || own_entry(ir, store).is_some_and(|entry| store.block(ir) == Some(entry));
    NoMatch::unless(
        !value.ty(ir).is::<UnrankedMemRefType>(ir) || is_local && runs_once(),
        "an unranked memref can be stored only on the stack, in the entry block, since its descriptor is in the frame",
    )
}
