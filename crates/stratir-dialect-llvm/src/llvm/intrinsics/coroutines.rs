//! Coroutines that are resumed through a switch.

use stratir::prelude::*;

use crate::llvm::{LlvmPointer, LlvmType, TokenType};

families! {
    fn register_families;

    (format = "attr-dict `:` type($res)") { res: OpResult<LlvmType> } => {
        /// The size of this coroutine's frame, in bytes.
        CoroSizeOp = "llvm.intr.coro.size";
        /// The alignment of this coroutine's frame, in bytes.
        CoroAlignOp = "llvm.intr.coro.align";
    }
}

/// A token that identifies this coroutine.
#[op(
    "llvm.intr.coro.id",
    format = "$align `,` $promise `,` $coroaddr `,` $fnaddrs attr-dict `:` functional-type(operands, results)"
)]
pub struct CoroIdOp {
    /// The alignment of the memory that the frame is given, or 0 for that of two pointers.
    align: Operand<I32>,
    /// The stack allocation that is its promise, or null.
    promise: Operand<LlvmPointer>,
    /// The function itself, or null before it is lowered.
    coroaddr: Operand<LlvmPointer>,
    /// The table of its parts, or null before it is split.
    fnaddrs: Operand<LlvmPointer>,
    res: OpResult<LlvmType>,
}

/// Sets up a coroutine's frame in `mem`, and gives its handle.
#[op("llvm.intr.coro.begin", format = "$token `,` $mem attr-dict `:` functional-type(operands, results)")]
pub struct CoroBeginOp {
    token: Operand<TokenType>,
    mem: Operand<LlvmPointer>,
    res: OpResult<LlvmType>,
}

/// Makes a coroutine count as suspended, ahead of the [`CoroSuspendOp`] that takes the result.
#[op("llvm.intr.coro.save", format = "$handle attr-dict `:` functional-type(operands, results)")]
pub struct CoroSaveOp {
    handle: Operand<LlvmPointer>,
    res: OpResult<LlvmType>,
}

/// Suspends this coroutine. It gives -1 on suspension, 0 on resumption and 1 on destruction.
#[op("llvm.intr.coro.suspend", format = "$save `,` $is_final attr-dict `:` type($res)")]
pub struct CoroSuspendOp {
    save: Operand<TokenType>,
    /// Whether resuming from here is undefined behaviour.
    is_final: Operand<I1>,
    res: OpResult<LlvmType>,
}

/// Marks where a resumed coroutine returns to whoever resumed it.
#[op(
    "llvm.intr.coro.end",
    format = "$handle `,` $unwind `,` $retvals attr-dict `:` functional-type(operands, results)"
)]
pub struct CoroEndOp {
    handle: Operand<LlvmPointer>,
    /// Whether it is on the path of an exception.
    unwind: Operand<I1>,
    retvals: Operand<TokenType>,
    res: OpResult<LlvmType>,
}

/// The memory of a coroutine's frame, to be freed, or null if none was allocated.
#[op("llvm.intr.coro.free", format = "$id `,` $handle attr-dict `:` functional-type(operands, results)")]
pub struct CoroFreeOp {
    id: Operand<TokenType>,
    handle: Operand<LlvmPointer>,
    res: OpResult<LlvmType>,
}

/// Resumes a coroutine. The behaviour is undefined unless it is suspended.
#[op("llvm.intr.coro.resume", format = "$handle attr-dict `:` type($handle)")]
pub struct CoroResumeOp {
    handle: Operand<LlvmPointer>,
}

/// The address of a coroutine's promise from its handle, or the reverse.
#[op(
    "llvm.intr.coro.promise",
    format = "$handle `,` $align `,` $is_from_promise attr-dict `:` functional-type(operands, results)"
)]
pub struct CoroPromiseOp {
    handle: Operand<LlvmPointer>,
    /// The promise's alignment.
    align: Operand<I32>,
    /// Whether `handle` is the promise's address, and the result is the handle.
    is_from_promise: Operand<I1>,
    res: OpResult<LlvmPointer>,
}

pub(super) fn register(registry: &mut Registry<'_>) {
    register_families(registry);
    register!(registry, [CoroIdOp, CoroBeginOp, CoroSaveOp, CoroSuspendOp, CoroEndOp]);
    register!(registry, [CoroFreeOp, CoroResumeOp, CoroPromiseOp]);
}
