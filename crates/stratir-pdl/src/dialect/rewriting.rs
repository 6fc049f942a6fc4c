//! The ops that say how a match is rewritten.

use stratir::prelude::*;
use stratir::text::RegionStyle;

use super::types::element_or_self;
use super::{AnyHandle, Name, OneOp, OneValue, PatternOp, RangeType, TypeRange, ValueRange};

/// Ends a pattern, with the steps that rewrite its match or the name of a native function that does.
#[op(
    "pdl.rewrite",
    traits(Terminator, HasParent<PatternOp>, NoTerminator, NoRegionArguments),
    implements(VerifyRegions),
    default_dialect = "pdl",
    format = "($root^)? (`with` $function^ (`(` $external_args^ `:` type($external_args) `)`)?)?
              `` custom<Steps>($body) attr-dict-with-keyword"
)]
pub struct RewriteOp {
    /// The op that the pattern is tried on. New ops go before it.
    root: Option<Operand<OneOp>>,
    /// The native function, if there are no steps.
    #[name = "name"]
    function: Option<Property<Name>>,
    /// What that is given, after the root.
    external_args: Vec<Operand<AnyHandle>>,
    /// The steps.
    body: Region,
}

/// As in MLIR, `{}` has no block, and so is the same as no steps at all.
fn parse_steps(parser: &mut OpParser<'_, '_>) -> Result<Region> {
    if parser.at("{") { parser.region(&[]) } else { Ok(parser.empty_region()) }
}

fn print_steps(printer: &mut OpPrinter<'_>, body: Region) {
    if !body.is_empty(printer.ir()) {
        printer.write(" ");
        printer.region(body, RegionStyle::FULL);
    }
}

impl VerifyRegions for RewriteOp {
    fn verify_regions(self, ir: &Ir) -> Result<()> {
        let has_body = !self.body(ir).is_empty(ir);
        if has_body == self.function(ir).is_some() {
            return Err(self.error(ir, "needs either a body or the name of a native function"));
        }
        if has_body && !self.external_args(ir).is_empty() {
            return Err(self.error(ir, "can have arguments only for a native function"));
        }
        Ok(())
    }
}

/// Gives the uses of an op's results to other values, and erases it.
#[op(
    "pdl.replace",
    traits(HasParent<RewriteOp>),
    implements(Verify),
    format = "$replaced `with` (`(` $values^ `:` type($values) `)`)? ($replacement^)? attr-dict"
)]
pub struct ReplaceOp {
    /// The op.
    replaced: Operand<OneOp>,
    /// The op whose results those values are.
    replacement: Option<Operand<OneOp>>,
    /// The values, if no op gives them.
    values: Vec<Operand<Either<OneValue, ValueRange>>>,
}

impl Verify for ReplaceOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.replacement(ir).is_some() && !self.values(ir).is_empty() {
            return Err(self.error(ir, "can replace by an op or by values, but not by both"));
        }
        Ok(())
    }
}

/// Erases an op whose results are not used.
#[op("pdl.erase", traits(HasParent<RewriteOp>), format = "$erased attr-dict")]
pub struct EraseOp {
    /// The op.
    erased: Operand<OneOp>,
}

/// Joins types or values, and ranges of them, into one range.
#[op("pdl.range", traits(Pure, HasParent<RewriteOp>), implements(Verify), format = custom)]
pub struct RangeOp {
    /// The parts.
    arguments: Vec<Operand<AnyHandle>>,
    /// The range.
    result: OpResult<Either<TypeRange, ValueRange>>,
}

impl OpSyntax for RangeOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (context, names) = (parser.context(), parser.operands()?);
        parser.expect(":")?;
        let (types, result) = if names.is_empty() {
            (Vec::new(), parser.ty()?)
        } else {
            let types = parser.separated(|parser| parser.ty())?;
            let range = RangeType::try_new(context, element_or_self(context, types[0]));
            (types, range.map_err(|problem| parser.op_error(problem))?.into())
        };
        let arguments = parser.resolve_all(&names, &types)?;
        parser.build(Self::build(arguments, result))?;
        parser.attribute_dictionary()
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let (ir, arguments) = (printer.ir(), self.arguments(printer.ir()));
        if arguments.is_empty() {
            printer.write(" : ");
            printer.ty(self.result(ir).ty(ir));
        } else {
            printer.write(" ");
            printer.values(arguments.clone());
            printer.write(" : ");
            printer.types(arguments.types());
            // MLIR leaves a space where the type of the result would be.
            printer.write(" ");
        }
        printer.attribute_dictionary(self, &[]);
    }
}

impl Verify for RangeOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let range = self.result(ir).ty(ir);
        match self.arguments(ir).types().find(|&ty| element_or_self(ir, ty) != element_or_self(ir, range)) {
            Some(other) => {
                Err(self.error(ir, format_args!("cannot put {} into {}", other.display(ir), range.display(ir))))
            }
            None => Ok(()),
        }
    }
}

/// Calls a native function as a step of a rewrite.
#[op(
    "pdl.apply_native_rewrite",
    traits(HasParent<RewriteOp>),
    implements(Verify),
    format = "$function (`(` $args^ `:` type($args) `)`)? (`:` type($outputs)^)? attr-dict"
)]
pub struct ApplyNativeRewriteOp {
    /// The function's name.
    #[name = "name"]
    function: Property<Name>,
    /// What it is given.
    args: Vec<Operand<AnyHandle>>,
    /// What it gives.
    outputs: Vec<OpResult<AnyHandle>>,
}

impl Verify for ApplyNativeRewriteOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.args(ir).is_empty() && self.outputs(ir).is_empty() {
            return Err(self.error(ir, "needs at least one argument or result"));
        }
        Ok(())
    }
}
