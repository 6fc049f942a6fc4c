//! Operand bundles, `["tag"(%a, %b : i32, i64), "other"()]`, which calls and `llvm.intr.assume` can carry.

use stratir::builtin::{ArrayAttr, StringAttr};
use stratir::prelude::*;

/// The operands of each bundle, their types, and the tags if there is any bundle.
pub(super) type ParsedBundles = (Vec<Vec<OperandName>>, Vec<Vec<Type>>, Option<ArrayAttr>);

/// Reads the bundles, if there are any.
pub(super) fn parse_op_bundles(parser: &mut OpParser<'_, '_>) -> Result<ParsedBundles> {
    let (context, mut names, mut types, mut tags) = (parser.context(), Vec::new(), Vec::new(), Vec::new());
    if !parser.eat("[") || parser.eat("]") {
        return Ok((names, types, None));
    }
    while tags.is_empty() || parser.eat(",") {
        tags.push(Attribute::from(StringAttr::new(context, parser.string()?)));
        parser.expect("(")?;
        let (mut bundle, mut bundle_types) = (Vec::new(), Vec::new());
        if !parser.at(")") {
            bundle = parser.operands()?;
            parser.expect(":")?;
            bundle_types = parser.types()?;
        }
        if bundle.len() != bundle_types.len() {
            let (wanted, given) = (bundle.len(), bundle_types.len());
            let problem = format_args!("needs one type for each operand of a bundle: {wanted}, but has {given}");
            return Err(parser.op_error(problem));
        }
        parser.expect(")")?;
        names.push(bundle);
        types.push(bundle_types);
    }
    parser.expect("]")?;
    Ok((names, types, Some(ArrayAttr::new(context, tags))))
}

/// Writes a space and the bundles, if there are any.
pub(super) fn print_op_bundles<'a>(
    printer: &mut OpPrinter<'_>,
    bundles: impl IntoIterator<Item = Values<'a>>,
    tags: Option<ArrayAttr>,
) {
    let tags = tags.map_or(&[][..], |tags| tags.items(printer.context()));
    for (index, (bundle, &tag)) in bundles.into_iter().zip(tags).enumerate() {
        printer.write(if index == 0 { " [" } else { ", " });
        printer.attribute_without_type(tag);
        printer.write("(");
        if !bundle.is_empty() {
            printer.values(bundle.clone());
            printer.write(" : ");
            printer.types(bundle.types());
        }
        printer.write(if index + 1 == tags.len() { ")]" } else { ")" });
    }
}

/// Checks that each of an op's `count` bundles has a string for its tag.
pub(super) fn verify_op_bundles(op: Op, ir: &Ir, count: usize, tags: Option<ArrayAttr>) -> Result<()> {
    let tags = tags.map_or(&[][..], |tags| tags.items(ir));
    if tags.len() != count {
        Err(op.error(ir, format_args!("needs one tag for each operand bundle, but has {} for {count}", tags.len())))
    } else if !tags.iter().all(|tag| tag.is::<StringAttr>(ir)) {
        Err(op.error(ir, "needs a string as the tag of each operand bundle"))
    } else {
        Ok(())
    }
}
