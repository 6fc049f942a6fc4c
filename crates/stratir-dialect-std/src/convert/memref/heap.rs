//! Buffers on the heap.

use stratir::analysis::DataLayout;
use stratir::builtin::UnitAttr;
use stratir::convert::{Conversion, Converter};
use stratir::prelude::*;

use super::allocation::{allocate, in_space};
use super::descriptor::{Descriptor, Number, any_pointers};
use crate::convert::emit::{Emit, Lowered, call_library, int_type, pointer_type, rule};
use crate::convert::options::Settings;
use crate::{llvm, memref};

/// The least alignment that `aligned_alloc` is asked for. Some C libraries refuse one below that of a pointer.
const LEAST_ALIGNMENT: u64 = 16;

pub(super) fn add(conversion: &mut Conversion, settings: Settings) {
    rule(conversion, move |rw, op: memref::AllocOp, operands, _| {
        let heap = Heap { op: op.into(), settings };
        allocate(rw, op.into(), operands, |rw, element, count| heap.take(rw, element, count, op.alignment(rw)))
    });
    rule(conversion, move |rw, op: memref::DeallocOp, operands, _| {
        let memref = op.memref(rw);
        let [allocated, _] = any_pointers(rw, memref, operands[0])?;
        Heap { op: op.into(), settings }.free(rw, allocated)
    });
    rule(conversion, move |rw, op, operands, _| reallocate(rw, op, operands, settings));
}

/// The allocator, as one op reaches it.
#[derive(Clone, Copy)]
struct Heap {
    op: Op,
    settings: Settings,
}

impl Heap {
    /// Calls the function that C has as `name`, or the generic one in its place.
    fn call(self, rw: &mut Converter<'_>, name: &str, arguments: &[Value], result: Option<Type>) -> Lowered {
        if !self.settings.uses_generic_allocator {
            let results = call_library(rw, self.op, name, arguments, result)?;
            if let Some(call) = self.op.previous(rw).filter(|_| self.settings.keeps_source_types) {
                let mark = UnitAttr::new(rw);
                rw.set_attribute(call, llvm::TRACKED_BUFFER, mark);
            }
            return Ok(results);
        }
        let generic = format!("_mlir_memref_to_llvm_{}", if name == "malloc" { "alloc" } else { name });
        call_library(rw, self.op, &generic, arguments, result)
    }

    fn free(self, rw: &mut Converter<'_>, allocated: Value) -> Lowered {
        let plain = pointer_type(rw);
        let allocated = in_space(rw, allocated, plain);
        self.call(rw, "free", &[allocated], None)
    }

    /// The allocated and aligned pointers of a new buffer.
    fn take(
        self,
        rw: &mut Converter<'_>,
        element: Type,
        count: Number,
        asked: Option<u64>,
    ) -> Result<[Value; 2], NoMatch> {
        // `malloc` aligns well enough for any scalar, but not for a long vector.
        let is_scalar = element.scalar_width(rw).is_some();
        let natural = (!is_scalar).then(|| DataLayout::of(rw, self.op).preferred_alignment(rw, element)).flatten();
        let least = if self.settings.uses_aligned_alloc { LEAST_ALIGNMENT } else { 1 };
        let alignment = asked.max(natural).unwrap_or(1).max(least);
        let (count, pointer, size_type) = (count.value(rw), Some(pointer_type(rw)), self.settings.size_type(rw));
        let size = rw.size_of(element, count, self.settings);
        if alignment == 1 {
            return Ok([self.call(rw, "malloc", &[size], pointer)?[0]; 2]);
        }
        let slack = rw.int(size_type, (alignment - 1) as i64);
        let padded = rw.binary::<llvm::AddOp>(size, slack);
        if self.settings.uses_aligned_alloc {
            // C asks for a size that is a multiple of the alignment.
            let mask = rw.int(size_type, !(alignment - 1) as i64);
            let arguments = [rw.int(size_type, alignment as i64), rw.binary::<llvm::AndOp>(padded, mask)];
            return Ok([self.call(rw, "aligned_alloc", &arguments, pointer)?[0]; 2]);
        }
        let allocated = self.call(rw, "malloc", &[padded], pointer)?[0];
        let (address, zero) = (rw.emit::<llvm::PtrToIntOp>(&[allocated], size_type), rw.int(size_type, 0));
        let negated = rw.binary::<llvm::SubOp>(zero, address);
        let padding = rw.binary::<llvm::AndOp>(negated, slack);
        Ok([allocated, rw.advance(allocated, int_type(rw, 8), padding)])
    }
}

fn reallocate(rw: &mut Converter<'_>, op: memref::ReallocOp, operands: &[Value], settings: Settings) -> Lowered {
    let (old, heap) = (Descriptor::new(rw, op.source(rw), operands[0])?, Heap { op: op.into(), settings });
    allocate(rw, op.into(), &operands[1..], |rw, element, count| {
        let new = heap.take(rw, element, count, op.alignment(rw))?;
        let ([allocated, aligned], old_count, count) = (old.pointers(rw), old.size(rw, 0).value(rw), count.value(rw));
        let kept = rw.binary::<llvm::UMinOp>(old_count, count);
        let size = rw.size_of(element, kept, settings);
        rw.copy_bytes::<llvm::MemcpyOp>(new[1], aligned, size);
        heap.free(rw, allocated).map(|_| new)
    })
}
