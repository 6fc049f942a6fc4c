//! The ops that define a dialect, and an op, type or attribute of it.

use stratir::builtin::StringAttr;
use stratir::prelude::*;
use stratir::text::RegionStyle;

use super::names::{verify_distinct, verify_name};
use super::{AttributesOp, OperandsOp, ParametersOp, RegionsOp, ResultsOp};

/// Defines a dialect.
#[op(
    "irdl.dialect",
    traits(IsolatedFromAbove, NoTerminator, Symbol, HoldsSymbols),
    implements(Verify),
    format = "custom<Name>($sym_name) attr-dict-with-keyword custom<Body>($body)"
)]
pub struct DialectOp {
    /// Its prefix.
    sym_name: Property<StringAttr>,
    /// Its ops, types and attributes.
    body: Region,
}

/// Defines an op. Without `irdl.operands` it has no operands, and likewise for its results and regions.
#[op("irdl.operation", traits(HasParent<DialectOp>, NoTerminator, NoRegionArguments, Symbol),
     implements(Verify, VerifyRegions), format = "custom<Name>($sym_name) attr-dict-with-keyword custom<Body>($body)")]
pub struct OperationOp {
    /// Its name, without the dialect's prefix.
    sym_name: Property<StringAttr>,
    /// Its constraints and fields.
    body: Region,
}

/// Defines a type.
#[op("irdl.type", traits(HasParent<DialectOp>, NoTerminator, NoRegionArguments, Symbol), implements(Verify),
     format = "custom<Name>($sym_name) attr-dict-with-keyword custom<Body>($body)")]
pub struct TypeOp {
    /// Its name, without the dialect's prefix. It may start with `!`.
    sym_name: Property<StringAttr>,
    /// Its constraints and parameters.
    body: Region,
}

/// Defines an attribute.
#[op("irdl.attribute", traits(HasParent<DialectOp>, NoTerminator, NoRegionArguments, Symbol), implements(Verify),
     format = "custom<Name>($sym_name) attr-dict-with-keyword custom<Body>($body)")]
pub struct AttributeOp {
    /// Its name, without the dialect's prefix. It may start with `#`.
    sym_name: Property<StringAttr>,
    /// Its constraints and parameters.
    body: Region,
}

fn parse_name(parser: &mut OpParser<'_, '_>) -> Result<StringAttr> {
    parser.symbol_name()
}

fn print_name(printer: &mut OpPrinter<'_>, name: StringAttr) {
    printer.symbol_name(name);
}

/// The body always has its block, though the text of an empty one may be left out.
fn parse_body(parser: &mut OpParser<'_, '_>) -> Result<()> {
    let start = parser.position();
    if !parser.eat("{") || parser.eat("}") {
        return parser.implied_region(&[], |_, _| ());
    }
    parser.rewind(start);
    parser.region(&[]).map(drop)
}

fn print_body(printer: &mut OpPrinter<'_>, body: Region) {
    let ir = printer.ir();
    if body.entry(ir).is_some_and(|block| block.first_op(ir).is_some() || !block.arguments(ir).is_empty()) {
        printer.region(body, RegionStyle::FULL);
    }
}

/// The op of type `T` in the body of a definition.
pub(crate) fn child<T: OpHandle>(definition: Op, ir: &Ir) -> Option<T> {
    definition.region_at(ir, 0).ops(ir).find_map(|op| op.cast(ir))
}

fn verify_body(definition: Op, ir: &Ir) -> Result<()> {
    if definition.region_at(ir, 0).is_empty(ir) { Err(definition.error(ir, "needs a block")) } else { Ok(()) }
}

fn at_most_one<T: OpHandle>(definition: Op, ir: &Ir) -> Result<()> {
    match definition.region_at(ir, 0).ops(ir).filter(|op| op.is::<T>(ir)).nth(1) {
        Some(second) => {
            let error = definition.error(ir, format_args!("can have only one '{}'", T::NAME));
            Err(error.with_note(ir, second.location(ir), "this is the second"))
        }
        None => Ok(()),
    }
}

fn verify_element(definition: Op, ir: &Ir, name: StringAttr, sigil: &[u8]) -> Result<()> {
    verify_body(definition, ir)?;
    at_most_one::<ParametersOp>(definition, ir)?;
    verify_name(definition, ir, name.bytes(ir).strip_prefix(sigil).unwrap_or(name.bytes(ir)))
}

impl Verify for DialectOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let name = self.sym_name(ir).bytes(ir);
        if name.first().is_some_and(u8::is_ascii_digit) {
            return Err(self.error(ir, "needs a name that starts with a letter"));
        }
        verify_name(*self, ir, name)
    }
}

impl Verify for TypeOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        verify_element(*self, ir, self.sym_name(ir), b"!")
    }
}

impl Verify for AttributeOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        verify_element(*self, ir, self.sym_name(ir), b"#")
    }
}

impl Verify for OperationOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        verify_body(*self, ir)?;
        at_most_one::<OperandsOp>(*self, ir)?;
        at_most_one::<ResultsOp>(*self, ir)?;
        at_most_one::<AttributesOp>(*self, ir)?;
        at_most_one::<RegionsOp>(*self, ir)?;
        verify_name(*self, ir, self.sym_name(ir).bytes(ir))
    }
}

impl VerifyRegions for OperationOp {
    fn verify_regions(self, ir: &Ir) -> Result<()> {
        let operands = child::<OperandsOp>(*self, ir).map(|fields| fields.names(ir));
        let results = child::<ResultsOp>(*self, ir).map(|fields| fields.names(ir));
        let regions = child::<RegionsOp>(*self, ir).map(|fields| fields.names(ir));
        verify_distinct(*self, ir, &[operands, results, regions].into_iter().flatten().flatten().collect::<Vec<_>>())
    }
}
