//! The text of what a prefetch says about the coming access.

use stratir::prelude::*;

/// Reads a comma and one of two keywords.
fn parse_choice(parser: &mut OpParser<'_, '_>, yes: &str, no: &str) -> Result<bool> {
    parser.expect(",")?;
    let is_yes = parser.eat(yes);
    if is_yes || parser.eat(no) { Ok(is_yes) } else { Err(parser.expected(format_args!("`{yes}` or `{no}`"))) }
}

/// Reads `, write, locality<3>, data`: whether it is a write, its locality, and whether it is for data.
pub fn parse_prefetch_hints(parser: &mut OpParser<'_, '_>) -> Result<(bool, u32, bool)> {
    let is_write = parse_choice(parser, "write", "read")?;
    [",", "locality", "<"].into_iter().try_for_each(|token| parser.expect(token))?;
    let locality = parser.integer()?;
    parser.expect(">")?;
    let is_data = parse_choice(parser, "data", "instr")?;
    Ok((is_write, locality, is_data))
}

/// Writes what [`parse_prefetch_hints`] reads.
pub fn print_prefetch_hints(printer: &mut OpPrinter<'_>, (is_write, locality, is_data): (bool, u32, bool)) {
    let access = if is_write { "write" } else { "read" };
    let cache = if is_data { "data" } else { "instr" };
    printer.display(format_args!(", {access}, locality<{locality}>, {cache}"));
}
