//! Traps that name a function with `"trap-func-name"`.
//!
//! LLVM's back ends call that function in place of the trap. The call is made here, so that every back end agrees and
//! the passes see that the function is used.

use stratir::builtin::{ArrayAttr, IntegerAttr, IntegerType, ModuleOp, StringAttr};
use stratir::rewrite::InsertPoint;
use stratir::{Attribute, Context, Location, Op, Rewriter, Type, Value};
use stratir_dialect_llvm::llvm::*;

use super::attributes::entry_parts;
use crate::kept;

/// The function that a call with these attributes names for its traps.
pub(super) fn trap_function(context: &Context, attributes: &[Attribute]) -> Option<StringAttr> {
    let mut parts = attributes.iter().filter_map(|&entry| entry_parts(context, entry));
    parts.find(|(name, _)| *name == b"trap-func-name")?.1
}

pub(super) fn call_trap_functions(rewriter: &mut Rewriter<'_>, module: ModuleOp, program_space: u32) {
    let ir = &**rewriter;
    let is_trap = |op: &Op| op.is::<TrapOp>(ir) || op.is::<DebugTrapOp>(ir) || op.is::<UbsanTrapOp>(ir);
    let with_function = |trap: Op| {
        let attributes = trap.attribute_as::<ArrayAttr>(ir, kept::CALL_ATTRIBUTES)?;
        Some((trap, attributes, trap_function(ir, attributes.items(ir))?))
    };
    let traps: Vec<_> = module.walk(ir).filter(is_trap).filter_map(with_function).collect();
    for (trap, attributes, name) in traps {
        let call = call_in_place_of(rewriter, module, trap, name, program_space);
        rewriter.set_attribute(call, kept::CALL_ATTRIBUTES, attributes);
        rewriter.erase(trap);
    }
}

fn call_in_place_of(
    rewriter: &mut Rewriter<'_>,
    module: ModuleOp,
    trap: Op,
    name: StringAttr,
    program_space: u32,
) -> CallOp {
    // The function learns which check of UBSan failed. C would pass it as an `int`.
    let kind = trap.cast::<UbsanTrapOp>(rewriter).map(|trap| trap.failure_kind(rewriter));
    let int = Type::from(IntegerType::signless(rewriter, 32));
    let signature = FunctionType::new(rewriter, VoidType::new(rewriter), kind.map(|_| int), false);
    let symbol = trap.lookup_symbol(rewriter, name).unwrap_or_else(|| {
        let (end, location) = (InsertPoint::End(module.body(rewriter)), module.location(rewriter));
        rewriter.set_insertion_point(end).set_location(location).create(FuncOp::build(name, signature)).into()
    });
    rewriter.before(trap);
    let mut operands = Vec::<Value>::new();
    if let Some(kind) = kind {
        let number = IntegerAttr::from_i64(rewriter, int, kind.into());
        operands.push(rewriter.create(ConstantOp::build(number, int)).res(rewriter));
    }
    // A direct call between functions with debug information must have a location.
    let is_direct = trap.location(rewriter) != Location::UNKNOWN
        && symbol.cast::<FuncOp>(rewriter).is_some_and(|function| function.signature(rewriter) == signature);
    if !is_direct {
        let pointer = PointerType::new(rewriter, program_space);
        operands.insert(0, rewriter.create(AddressOfOp::build(name, pointer)).res(rewriter));
    }
    rewriter.create(CallOp::build(operands).callee(is_direct.then_some(name)))
}
