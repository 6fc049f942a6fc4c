//! The syntax and rules that functions, globals and aliases share.

use stratir::builtin::{StringAttr, SymbolRefAttr};
use stratir::define::Parameter;
use stratir::prelude::*;

use super::{ComdatSelectorOp, ReturnOp};
use crate::llvm::{LabelType, MetadataType, TokenType, VoidType, is_compatible_outer_type};

/// Reads one of the keywords of `E`, which may be left out if it is the default.
pub(super) fn parse_keyword<E: Enumeration + Default>(parser: &mut Parser<'_>) -> E {
    E::eat(parser).unwrap_or_default()
}

/// Writes a space and the keyword.
pub(super) fn print_keyword(printer: &mut Printer<'_>, value: impl Parameter) {
    printer.write(" ");
    value.print(printer);
}

/// Writes a space and the keyword, unless it is the default.
pub(super) fn print_unless_default<E: Parameter + Default>(printer: &mut Printer<'_>, value: E) {
    if value != E::default() {
        print_keyword(printer, value);
    }
}

pub(super) fn parse_name(parser: &mut OpParser<'_, '_>) -> Result<StringAttr> {
    parser.symbol_name()
}

pub(super) fn print_name(printer: &mut OpPrinter<'_>, name: StringAttr) {
    printer.symbol_name(name);
}

/// Reads `comdat(@table::@selector)`, if it is next.
pub(super) fn parse_comdat(parser: &mut Parser<'_>) -> Result<Option<SymbolRefAttr>> {
    if !parser.eat("comdat") {
        return Ok(None);
    }
    parser.expect("(")?;
    let selector = parser.attribute_as()?;
    parser.expect(")")?;
    Ok(Some(selector))
}

pub(super) fn print_comdat(printer: &mut Printer<'_>, selector: Option<SymbolRefAttr>) {
    if let Some(selector) = selector {
        printer.list(" comdat(", ")", [selector.into()], Printer::attribute);
    }
}

/// Refuses an attribute dictionary that repeats what the rest of the op's text says.
pub(super) fn refuse_entries(parser: &OpParser<'_, '_>, names: &[&str]) -> Result<()> {
    match names.iter().find(|name| parser.dictionary_entry(name).is_some()) {
        Some(name) => Err(parser.op_error(format_args!("has its own syntax for `{name}`"))),
        None => Ok(()),
    }
}

pub(super) fn check_comdat(op: Op, ir: &Ir, selector: Option<SymbolRefAttr>) -> Result<()> {
    let Some(selector) = selector else { return Ok(()) };
    if op.resolve_symbol(ir, selector).is_some_and(|symbol| symbol.is::<ComdatSelectorOp>(ir)) {
        return Ok(());
    }
    Err(op.error(ir, format_args!("names {}, which is not a comdat selector", Attribute::from(selector).display(ir))))
}

/// Whether an op is where a function or a global may be: directly in a module, or in nothing.
pub fn is_in_module(op: Op, ir: &Ir) -> bool {
    op.parent_op(ir)
        .is_none_or(|parent| parent.has_trait::<HoldsSymbols>(ir) && parent.has_trait::<IsolatedFromAbove>(ir))
}

pub(super) fn check_in_module(op: Op, ir: &Ir) -> Result<()> {
    if is_in_module(op, ir) { Ok(()) } else { Err(op.error(ir, "must be directly inside a module")) }
}

pub(super) fn check_storable(op: Op, ir: &Ir, ty: Type) -> Result<()> {
    let has_no_storage =
        ty.is::<VoidType>(ir) || ty.is::<TokenType>(ir) || ty.is::<MetadataType>(ir) || ty.is::<LabelType>(ir);
    if has_no_storage || !is_compatible_outer_type(ty, ir) {
        return Err(op.error(ir, format_args!("cannot have the type {}", ty.display(ir))));
    }
    Ok(())
}

/// The value that an initializer returns. The region need not be verified.
pub(super) fn initial_value(ir: &Ir, initializer: Region) -> Option<Value> {
    initializer.entry(ir)?.last_op(ir).filter(|last| last.is::<ReturnOp>(ir))?.operands(ir).get(0)
}

pub(super) fn check_no_effects(ir: &Ir, initializer: Region) -> Result<()> {
    match initializer.ops(ir).find(|op| !op.is_effect_free(ir)) {
        Some(op) => Err(op.error(ir, "has side effects, so it cannot be in an initializer")),
        None => Ok(()),
    }
}

/// An error that says that the symbol `name` is missing or is not `wanted`.
#[cold]
pub(super) fn wrong_symbol(op: Op, ir: &Ir, name: StringAttr, wanted: &str) -> Diagnostic {
    let text = Printer::render(ir, |printer| printer.symbol_name(name));
    match op.lookup_symbol(ir, name) {
        Some(symbol) => op.error(ir, format_args!("names {text}, which is not {wanted}")).with_note(
            ir,
            symbol.location(ir),
            "it is defined here",
        ),
        None => op.error(ir, format_args!("names {text}, which is not defined")),
    }
}
