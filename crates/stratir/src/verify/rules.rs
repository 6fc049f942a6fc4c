//! The rules for one op that come from its traits and interfaces.

use super::fields::check_fields;
use super::function::check_function;
use crate::context::OpInfo;
use crate::interfaces::{AnyBranch, AnyFunction, AnyVerifyRegions, InferenceInput};
use crate::text::Printer;
use crate::traits::flag;
use crate::{Diagnostic, Ir, Op, Result, SymbolTable, Type, Visibility};

/// Checks the op against its fields and traits.
pub(super) fn check_declared(op: Op, ir: &Ir, info: &OpInfo) -> Result<()> {
    check_fields(op, ir, &info.definition)?;
    if info.has(flag::SINGLE_BLOCK) {
        check_single_blocks(op, ir, info)?;
    }
    if info.has(flag::SYMBOL) {
        check_symbol(op, ir)?;
    }
    info.definition.traits.iter().filter_map(|entry| entry.verify).try_for_each(|verify| verify(op, ir))?;
    info.interfaces.get::<AnyFunction>(op).map_or(Ok(()), |function| check_function(function, ir))
}

pub(super) fn check_inferred_results(op: Op, ir: &Ir, info: &OpInfo) -> Result<()> {
    // An op that was loaded infers its results by the rules that its fields were checked against.
    if let Some(infer) = info.definition.infer_results.filter(|_| info.definition.closures.is_none()) {
        let inferred = infer(ir, &InferenceInput::of_op(ir, op)).map_err(|problem| op.error(ir, problem))?;
        if !op.results(ir).types().eq(inferred.iter().copied()) {
            let (inferred, actual) = (type_list(ir, inferred), type_list(ir, op.results(ir).types()));
            return Err(op.error(ir, format_args!("must have the results {inferred}, but has {actual}")));
        }
    }
    Ok(())
}

pub(super) fn check_after_regions(op: Op, ir: &Ir) -> Result<()> {
    if let Some(error) = SymbolTable::of(ir, op).and_then(|table| duplicate_symbols(table, ir).next()) {
        return Err(error);
    }
    check_inside(op, ir)
}

pub(super) fn duplicate_symbols(table: SymbolTable, ir: &Ir) -> impl Iterator<Item = Diagnostic> {
    let ops = table.op().region_at(ir, 0).ops(ir);
    ops.filter_map(move |symbol| table.refuse_duplicate(ir, symbol, symbol.symbol_name(ir)?).err())
}

/// Runs the op's own rules about the ops inside it.
pub(super) fn check_inside(op: Op, ir: &Ir) -> Result<()> {
    op.interface::<AnyVerifyRegions>(ir).map_or(Ok(()), |own| own.verify_regions(ir))
}

pub(super) fn type_list(ir: &Ir, types: impl IntoIterator<Item = Type>) -> String {
    Printer::render(ir, |printer| printer.list("(", ")", types, Printer::ty))
}

#[inline]
pub(super) fn check_terminator(op: Op, ir: &Ir) -> Result<()> {
    let (unit, record) = ir.op_record(op);
    if record.next != crate::ir::unit::NONE {
        return Err(op.error(ir, "must be the last op in its block"));
    }
    let Some(block) = unit.blocks.get(record.block as usize) else { return Ok(()) };
    if unit.uses[record.successor_uses()].iter().any(|edge| unit.blocks[edge.target as usize].region != block.region) {
        return Err(op.error(ir, "branches to a block of another region"));
    }
    Ok(())
}

fn check_single_blocks(op: Op, ir: &Ir, info: &OpInfo) -> Result<()> {
    if let Some(index) = op.regions(ir).position(|region| region.blocks(ir).nth(1).is_some()) {
        return Err(op.error(ir, format_args!("can have only one block in region #{index}")));
    }
    if info.has(flag::SYMBOL_TABLE) && (op.region_count(ir) != 1 || op.region_at(ir, 0).is_empty(ir)) {
        return Err(op.error(ir, "holds symbols, and so needs one region of one block"));
    }
    Ok(())
}

fn check_symbol(op: Op, ir: &Ir) -> Result<()> {
    if op.symbol_name(ir).is_none() {
        return Ok(());
    }
    if let Some(visibility) = op.attribute(ir, "sym_visibility")
        && visibility
            .cast(ir)
            .and_then(|keyword: crate::builtin::StringAttr| Visibility::from_keyword(keyword.as_str(ir)))
            .is_none()
    {
        return Err(op.error(ir, r#"needs `sym_visibility` to be "public", "private" or "nested""#));
    }
    if op.parent_op(ir).is_some_and(|parent| !parent.has(ir, flag::SYMBOL_TABLE | flag::UNREGISTERED)) {
        return Err(op.error(ir, "is a symbol, and so must be directly inside an op that holds symbols"));
    }
    Ok(())
}

pub(super) fn check_branch(branch: AnyBranch, ir: &Ir) -> Result<()> {
    let operands = branch.operands(ir);
    for (index, (successor, range)) in branch.successors(ir).zip(branch.successor_operands(ir)).enumerate() {
        let (passed, taken) = (operands.slice(range).types(), successor.arguments(ir).types());
        if !passed.clone().eq(taken.clone()) {
            let (passed, taken) = (type_list(ir, passed), type_list(ir, taken));
            return Err(branch.error(ir, format_args!("passes {passed} to successor #{index}, which takes {taken}")));
        }
    }
    Ok(())
}
