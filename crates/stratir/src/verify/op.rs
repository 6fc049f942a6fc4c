//! The rules for one op that come from its traits and interfaces.

use std::cell::Cell;

use super::fields::check_fields;
use crate::builtin::{ArrayAttr, DictionaryAttr, NamedAttribute};
use crate::context::OpInfo;
use crate::diagnostic::counted;
use crate::interfaces::{AnyBranch, AnyFunction, AnyVerify, AnyVerifyRegions, InferenceInput};
use crate::ir::unit::UseRecord;
use crate::ir::{Shape, ShapeTable};
use crate::text::Printer;
use crate::traits::flag;
use crate::{Context, DialectId, Ir, Op, Result, SymbolTable, Type, Visibility};

/// The shapes whose checks passed, each with whether it passes no values to its successors.
#[derive(Default)]
pub(super) struct PassedShapes {
    context: u32,
    known: ShapeTable<bool>,
    shape: Shape,
}

thread_local! {
    static PASSED: Cell<Option<Box<PassedShapes>>> = const { Cell::new(None) };
}

impl PassedShapes {
    /// Those that this thread has seen in the context.
    pub(super) fn borrow(context: &Context) -> Box<Self> {
        let kept = PASSED.take().filter(|kept| kept.context == context.serial);
        kept.unwrap_or_else(|| Box::new(Self { context: context.serial, ..Self::default() }))
    }

    pub(super) fn give_back(self: Box<Self>) {
        PASSED.set(Some(self));
    }
}

#[inline]
pub(super) fn check_op(op: Op, ir: &Ir, info: &OpInfo, passed: &mut PassedShapes) -> Result<()> {
    let (unit, record) = ir.op_record(op);
    for &entry in record.attributes.map_or(&[][..], |attributes| attributes.entries(ir)) {
        if let Some(dialect) = DialectId::of_name(ir, entry.name().as_str(ir)) {
            (dialect.info(ir).verify_op_attribute)(ir, op, entry)?;
        }
    }
    if record.successor_count > 0 || info.has(flag::TERMINATOR) {
        check_terminator(op, ir)?;
    }
    if info.has(flag::UNREGISTERED) {
        return op.kind(ir).check_allowed(ir).map_err(|message| op.diagnostic(ir, crate::Severity::Error, message));
    }
    let follows_from_shape = info.has_plain_rules && !info.interfaces.has_attached_rules;
    let has_shape = follows_from_shape && ir.is_caching() && passed.shape.read(unit, record);
    let known = has_shape.then(|| passed.known.get(&passed.shape).copied()).flatten();
    if known.is_none() {
        check_declared(op, ir, info)?;
    }
    if known.is_none() || !info.has(flag::CONTEXT_FREE) {
        info.interfaces.get::<AnyVerify>(op).map_or(Ok(()), |own| own.verify_op(ir))?;
    }
    let takes_nothing = |edge: &UseRecord| unit.blocks[edge.target as usize].arguments.is_empty();
    if known.is_some_and(|passes_nothing| {
        record.successor_count == 0 || passes_nothing && unit.uses[record.successor_uses()].iter().all(takes_nothing)
    }) {
        return Ok(());
    }
    info.interfaces.get::<AnyBranch>(op).map_or(Ok(()), |branch| check_branch(branch, ir))?;
    if known.is_none() {
        check_inferred_results(op, ir, info)?;
        if has_shape {
            let is_branch = info.interfaces.contains::<AnyBranch>();
            passed
                .known
                .insert(&passed.shape, is_branch && unit.uses[record.successor_uses()].iter().all(takes_nothing));
        }
    }
    Ok(())
}

/// Checks the op against its fields and traits.
fn check_declared(op: Op, ir: &Ir, info: &OpInfo) -> Result<()> {
    check_fields(op, ir, info.definition)?;
    if info.has(flag::SINGLE_BLOCK) {
        check_single_blocks(op, ir, info)?;
    }
    if info.has(flag::SYMBOL) {
        check_symbol(op, ir)?;
    }
    info.definition.traits.iter().filter_map(|entry| entry.verify).try_for_each(|verify| verify(op, ir))?;
    info.interfaces.get::<AnyFunction>(op).map_or(Ok(()), |function| check_function(function, ir))
}

fn check_inferred_results(op: Op, ir: &Ir, info: &OpInfo) -> Result<()> {
    if let Some(infer) = info.definition.infer_results {
        let inferred = infer(ir, &InferenceInput::of_op(ir, op)).map_err(|problem| op.error(ir, problem))?;
        if !op.results(ir).types().eq(inferred.iter().copied()) {
            let (inferred, actual) = (type_list(ir, inferred), type_list(ir, op.results(ir).types()));
            return Err(op.error(ir, format_args!("must have the results {inferred}, but has {actual}")));
        }
    }
    Ok(())
}

pub(super) fn check_after_regions(op: Op, ir: &Ir) -> Result<()> {
    if let Some(table) = SymbolTable::of(ir, op) {
        for symbol in op.region_at(ir, 0).ops(ir) {
            symbol.symbol_name(ir).map_or(Ok(()), |name| table.refuse_duplicate(ir, symbol, name))?;
        }
    }
    op.interface::<AnyVerifyRegions>(ir).map_or(Ok(()), |own| own.verify_regions(ir))
}

fn type_list(ir: &Ir, types: impl IntoIterator<Item = Type>) -> String {
    Printer::render(ir, |printer| printer.list("(", ")", types, Printer::ty))
}

#[inline]
fn check_terminator(op: Op, ir: &Ir) -> Result<()> {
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

fn check_branch(branch: AnyBranch, ir: &Ir) -> Result<()> {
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

fn check_function(function: AnyFunction, ir: &Ir) -> Result<()> {
    let op = Op::from(function);
    check_signature_attributes(
        op,
        ir,
        "arg_attrs",
        "argument",
        &function.argument_types(ir),
        |dialect, index, ty, entry| (dialect.info(ir).verify_argument_attribute)(ir, op, index, ty, entry),
    )?;
    check_signature_attributes(
        op,
        ir,
        "res_attrs",
        "result",
        &function.result_types(ir),
        |dialect, index, ty, entry| (dialect.info(ir).verify_result_attribute)(ir, op, index, ty, entry),
    )?;
    let Some(entry) = function.body(ir).entry(ir) else { return Ok(()) };
    let (declared, actual) = (function.entry_types(ir), entry.arguments(ir).types());
    if !actual.clone().eq(declared.iter().copied()) {
        let (declared, actual) = (type_list(ir, declared), type_list(ir, actual));
        return Err(op.error(ir, format_args!("takes {declared}, but its entry block takes {actual}")));
    }
    Ok(())
}

fn check_signature_attributes(
    op: Op,
    ir: &Ir,
    name: &str,
    noun: &str,
    types: &[Type],
    check: impl Fn(DialectId, usize, Type, NamedAttribute) -> Result<()>,
) -> Result<()> {
    let Some(list) = op.attribute_as::<ArrayAttr>(ir, name) else { return Ok(()) };
    let count = types.len();
    if list.items(ir).len() != count {
        return Err(op.error(
            ir,
            format_args!(
                "needs `{name}` to have an entry for each of its {}, but it has {}",
                counted(count, noun),
                list.items(ir).len()
            ),
        ));
    }
    for (index, item) in list.items(ir).iter().enumerate() {
        let dictionary = item
            .cast::<DictionaryAttr>(ir)
            .ok_or_else(|| op.error(ir, format_args!("needs `{name}` to hold dictionaries")))?;
        for &entry in dictionary.entries(ir) {
            let key = entry.name().as_str(ir);
            if !entry.has_dialect_prefix(ir) {
                return Err(op.error(ir, format_args!("needs a dialect's prefix on the {noun} attribute `{key}`")));
            }
            DialectId::of_name(ir, key).map_or(Ok(()), |dialect| check(dialect, index, types[index], entry))?;
        }
    }
    Ok(())
}
