//! The ops that turn a buffer into a tensor, and back.

use stratir::prelude::*;
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_std::support::{Checked, check_same_element, require, shown};

use super::lifetime::{base_of, may_change};
use super::{Bufferize, Bufferizer, NewBuffer, Usage};
use crate::interfaces::ResultShapes;
use crate::tensor::{self, checked};

checked!(ToTensorOp, ToBufferOp);

fn check_counterparts(ir: &Ir, tensor: Value, buffer: Value) -> Checked {
    let (tensor, buffer) = (tensor.ty(ir), buffer.ty(ir));
    check_same_element(tensor, buffer, ir)?;
    let agree = tensor.ranked_shape(ir) == buffer.ranked_shape(ir);
    require!(agree, "needs a tensor and a buffer of one shape, not {} and {}", shown(ir, tensor), shown(ir, buffer))
}

/// The elements that a buffer has now, as a tensor.
#[op(
    "bufferization.to_tensor",
    implements(Verify, MemoryEffects, ResultShapes, Bufferize),
    format = "$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer) `to` type($result)"
)]
pub struct ToTensorOp {
    /// The buffer.
    buffer: Operand<AnyMemRef>,
    /// Promises that no other op makes a tensor of the buffer, and that nothing else changes it meanwhile. Without
    /// this, bufferization copies it.
    restrict: Property<Flag>,
    /// Lets updates of the tensor write the buffer.
    writable: Property<Flag>,
    /// The tensor.
    result: OpResult<AnyTensor>,
}

impl ToTensorOp {
    fn check(self, ir: &Ir) -> Checked {
        check_counterparts(ir, self.result(ir), self.buffer(ir))
    }
}

impl MemoryEffects for ToTensorOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        effects.add(EffectKind::Read, self.buffer(ir));
    }
}

impl ResultShapes for ToTensorOp {
    fn result_size(self, rewriter: &mut Rewriter<'_>, _: usize, dimension: usize) -> Option<Mixed> {
        Some(tensor::size(rewriter, self.buffer(rewriter), dimension))
    }
}

impl Bufferize for ToTensorOp {
    /// A promise that is plainly broken is not relied on.
    fn prepare(self, rewriter: &mut Rewriter<'_>) {
        if !self.writable(rewriter) && may_change(rewriter, base_of(self.buffer(rewriter), rewriter), self.into()) {
            self.set_restrict(rewriter, false);
        }
    }

    fn new_buffer(self, ir: &Ir, _: usize) -> NewBuffer {
        match (self.restrict(ir), self.writable(ir)) {
            (false, _) => NewBuffer::Filled,
            (true, true) => NewBuffer::Borrowed,
            (true, false) => NewBuffer::ReadOnly,
        }
    }

    fn bufferize(self, bufferizer: &mut Bufferizer<'_, '_>) -> Result<()> {
        let buffer = self.buffer(bufferizer);
        let buffer = if self.restrict(bufferizer) { buffer } else { bufferizer.duplicate(buffer, true)? };
        bufferizer.replace(self, [buffer]);
        Ok(())
    }
}

/// A buffer that holds a tensor's elements.
#[op(
    "bufferization.to_buffer",
    implements(Verify, MemoryEffects, Bufferize),
    format = "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)"
)]
pub struct ToBufferOp {
    /// The tensor.
    tensor: Operand<AnyTensor>,
    /// Promises that the buffer is not written.
    read_only: Property<Flag>,
    /// The buffer.
    buffer: OpResult<AnyMemRef>,
}

impl ToBufferOp {
    fn check(self, ir: &Ir) -> Checked {
        check_counterparts(ir, self.tensor(ir), self.buffer(ir))
    }
}

impl MemoryEffects for ToBufferOp {
    /// Two that may be written must not become one.
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        if !self.read_only(ir) {
            effects.add(EffectKind::Allocate, self.buffer(ir));
        }
    }
}

impl Bufferize for ToBufferOp {
    fn usage(self, ir: &Ir, _: usize) -> Usage {
        if self.read_only(ir) { Usage::Read } else { Usage::Update }
    }

    fn result_in(self, _: &Ir, _: usize) -> Option<usize> {
        None
    }

    fn exposes(self, _: &Ir, _: usize) -> bool {
        true
    }

    fn bufferize(self, bufferizer: &mut Bufferizer<'_, '_>) -> Result<()> {
        let (buffer, ty) = (self.tensor(bufferizer), self.buffer(bufferizer).ty(bufferizer));
        let buffer = bufferizer.convert(buffer, ty)?;
        bufferizer.replace(self, [buffer]);
        Ok(())
    }
}
