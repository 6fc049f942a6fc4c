//! What the ops share in reading, writing and checking their maps.

use stratir::affine::AffineMap;
use stratir::builtin::{AffineMapAttr, IndexType};
use stratir::prelude::*;
use stratir::text::AffineOperands;
use stratir_dialect_std::support::{Checked, check_count};

use super::BoundMap;

pub(super) fn index_type(context: &Context) -> Type {
    IndexType::new(context).into()
}

pub(super) fn resolve_indices(parser: &mut OpParser<'_, '_>, names: &[OperandName]) -> Result<Vec<Value>> {
    let index = index_type(parser.context());
    names.iter().map(|&name| parser.resolve(name, index)).collect()
}

pub(super) fn parse_index(parser: &mut OpParser<'_, '_>) -> Result<Value> {
    let (name, index) = (parser.operand()?, index_type(parser.context()));
    parser.resolve(name, index)
}

/// Reads the attribute dictionary, which must not repeat what the syntax has said.
pub(super) fn parse_attributes(parser: &mut OpParser<'_, '_>, spelled: &[&str]) -> Result<()> {
    parser.attribute_dictionary()?;
    match spelled.iter().find(|name| parser.dictionary_entry(name).is_some()) {
        Some(name) => Err(parser.op_error(format_args!("is given `{name}` twice"))),
        None => Ok(()),
    }
}

/// Reads `(%i, %j)[%n]`. Gives the values, and how many are in the parentheses.
pub(super) fn parse_operands(parser: &mut OpParser<'_, '_>) -> Result<(Vec<Value>, usize)> {
    let mut values = parser.list("(", ")", parse_index)?;
    let dim_count = values.len();
    if parser.at("[") {
        values.extend(parser.list("[", "]", parse_index)?);
    }
    Ok((values, dim_count))
}

/// As [`parse_operands`], for a map or set with these numbers of inputs.
pub(super) fn parse_operands_of(parser: &mut OpParser<'_, '_>, dims: u32, symbols: u32) -> Result<Vec<Value>> {
    let (values, given) = parse_operands(parser)?;
    check_count("one operand for each dimension", dims as usize, given)
        .and(check_count("one operand for each symbol", symbols as usize, values.len() - given))
        .map_err(|problem| parser.op_error(problem))?;
    Ok(values)
}

/// Writes what [`parse_operands`] reads.
pub(super) fn print_operands(printer: &mut OpPrinter<'_>, dim_count: u32, operands: Values<'_>) {
    printer.list("(", ")", operands.slice(0..dim_count as usize), OpPrinter::value);
    if operands.len() > dim_count as usize {
        printer.list("[", "]", operands.slice(dim_count as usize..usize::MAX), OpPrinter::value);
    }
}

/// Writes `#map(%i)[%n]`.
pub(super) fn print_application(printer: &mut OpPrinter<'_>, map: AffineMapAttr, operands: Values<'_>) {
    printer.attribute(map.into());
    print_operands(printer, map.value(printer.ir()).dim_count(), operands);
}

/// Reads expressions such as `%i + symbol(%n)`: a list of them between `brackets`, or else just one.
pub(super) fn parse_exprs(parser: &mut OpParser<'_, '_>, brackets: Option<[&str; 2]>) -> Result<BoundMap> {
    let mut names = AffineOperands::default();
    let results = match brackets {
        Some([open, close]) => parser.list(open, close, |parser| parser.affine_expr(&mut names))?,
        None => vec![parser.affine_expr(&mut names)?],
    };
    let mut operands = resolve_indices(parser, names.dims())?;
    operands.extend(resolve_indices(parser, names.symbols())?);
    Ok(BoundMap::new(AffineMap::new(names.dims().len() as u32, names.symbols().len() as u32, results), operands))
}

/// Reads `%memref[%i + 1, symbol(%n)]`.
pub(super) fn parse_element(parser: &mut OpParser<'_, '_>) -> Result<(OperandName, BoundMap)> {
    Ok((parser.operand()?, parse_exprs(parser, Some(["[", "]"]))?))
}

/// Writes what [`parse_element`] reads, after a space.
pub(super) fn print_element(printer: &mut OpPrinter<'_>, memref: Value, map: &AffineMap, operands: Values<'_>) {
    printer.write(" ");
    printer.value(memref);
    printer.list("[", "]", map.results(), |printer, expr| printer.affine_expr(expr, map.dim_count(), operands.clone()));
}

pub(super) fn check_operand_count(map: &AffineMap, given: usize) -> Checked {
    check_count("one operand for each dimension and symbol", map.input_count(), given)
}
