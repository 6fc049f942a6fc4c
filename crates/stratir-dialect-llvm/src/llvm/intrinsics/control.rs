//! Variadic arguments, the stack, exceptions and traps.

use stratir::define::PropertyKind;
use stratir::prelude::*;

use crate::llvm::{LlvmPointer, LlvmType};

families! {
    fn register_families;

    (format = "$arg_list attr-dict `:` type($arg_list)") { arg_list: Operand<LlvmPointer> } => {
        /// Sets the `va_list` at `arg_list` to the function's first variadic argument.
        VaStartOp = "llvm.intr.vastart";
        /// Ends the use of the `va_list` at `arg_list`.
        VaEndOp = "llvm.intr.vaend";
    }

    (format = "attr-dict") {} => {
        /// Stops the program abnormally.
        TrapOp = "llvm.intr.trap";
        /// Hands control to a debugger, which may resume the program.
        DebugTrapOp = "llvm.intr.debugtrap";
    }
}

/// Sets one `va_list` to the position of another.
#[op("llvm.intr.vacopy", format = "$src_list `to` $dest_list attr-dict `:` type(operands)")]
pub struct VaCopyOp {
    dest_list: Operand<LlvmPointer>,
    src_list: Operand<LlvmPointer>,
}

/// The top of the stack, for a [`StackRestoreOp`].
#[op("llvm.intr.stacksave", format = "attr-dict `:` type($res)")]
pub struct StackSaveOp {
    res: OpResult<LlvmType>,
}

/// Frees all that was allocated on the stack since the [`StackSaveOp`] that gave `ptr`.
#[op("llvm.intr.stackrestore", format = "$ptr attr-dict `:` type($ptr)")]
pub struct StackRestoreOp {
    ptr: Operand<LlvmPointer>,
}

/// The number by which this function's landing pads report an exception of the type `type_info`.
#[op("llvm.intr.eh.typeid.for", format = "$type_info attr-dict `:` functional-type(operands, results)")]
pub struct EhTypeidForOp {
    type_info: Operand<LlvmPointer>,
    res: OpResult<LlvmType>,
}

/// Stops the program because a check for undefined behaviour failed.
#[op("llvm.intr.ubsantrap", camel_case, format = "custom<FailureKind>($failure_kind) attr-dict")]
pub struct UbsanTrapOp {
    /// Which check.
    failure_kind: Property<u8>,
}

fn parse_failure_kind(parser: &mut OpParser<'_, '_>) -> Result<u8> {
    let (context, start) = (parser.context(), parser.position());
    parser.expect("<")?;
    let properties = parser.dictionary()?;
    parser.expect(">")?;
    match properties.get(context, "failureKind") {
        Some(kind) if u8::accepts(kind, context) => Ok(u8::decode(kind, context)),
        _ => Err(parser.error_at(start, "expected a `failureKind` of type i8")),
    }
}

fn print_failure_kind(printer: &mut OpPrinter<'_>, kind: u8) {
    printer.display(format_args!("<{{failureKind = {} : i8}}>", kind.cast_signed()));
}

pub(super) fn register(registry: &mut Registry<'_>) {
    register_families(registry);
    register!(registry, [VaCopyOp, StackSaveOp, StackRestoreOp, EhTypeidForOp, UbsanTrapOp]);
}
