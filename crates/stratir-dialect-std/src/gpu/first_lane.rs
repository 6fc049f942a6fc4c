//! A region that one lane runs for its whole subgroup.

use stratir::builtin::{IndexType, VectorType};
use stratir::prelude::*;
use stratir::text::RegionStyle;

use super::type_list;

/// Runs its body on lane 0 alone. A vector is whole inside the body, and outside it is spread over the lanes.
#[op("gpu.warp_execute_on_lane_0", traits(SingleBlockImplicitTerminator<YieldOp>, Convergent), implements(Verify), format = custom)]
pub struct WarpExecuteOnLane0Op {
    /// The lane's own number.
    lane_id: Operand<Index>,
    /// How many lanes there are.
    warp_size: Property<i64>,
    /// The lane's part of each argument of the body.
    args: Vec<Operand>,
    /// The lane's part of each value that the body yields.
    outputs: Vec<OpResult>,
    /// What lane 0 runs.
    body: Region,
}

/// Ends a region, and gives these values to the op that holds it.
#[op("gpu.yield", traits(Pure, ReturnLike, Terminator), format = "attr-dict ($values^ `:` type($values))?")]
pub struct YieldOp {
    /// The values.
    values: Vec<Operand>,
}

/// Whether `part` is `whole`, or the share of it that each of this many lanes has.
fn is_share(context: &Context, whole: Type, part: Type, lanes: i64) -> bool {
    let Some((whole, part)) =
        whole.cast::<VectorType>(context).zip(part.cast::<VectorType>(context)).filter(|_| whole != part)
    else {
        return whole == part;
    };
    let (sizes, shares) = (whole.shape(context), part.shape(context));
    let count = sizes
        .iter()
        .zip(shares)
        .try_fold(1i64, |count, (&size, &share)| count.checked_mul(size / share).filter(|_| size % share == 0));
    whole.element_type(context) == part.element_type(context) && sizes.len() == shares.len() && count == Some(lanes)
}

impl Verify for WarpExecuteOnLane0Op {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let end = self.body(ir).entry(ir).and_then(|body| Some((body, body.last_op(ir)?)));
        let (body, end) = end.ok_or_else(|| self.error(ir, "needs a body that ends in a 'gpu.yield'"))?;
        for (wholes, parts) in [(body.arguments(ir), self.args(ir)), (end.operands(ir), self.outputs(ir))] {
            let mut pairs = wholes.types().zip(parts.types());
            if wholes.len() != parts.len() || !pairs.all(|(whole, part)| is_share(ir, whole, part, self.warp_size(ir)))
            {
                let (wholes, parts) = (type_list(ir, wholes.types()), type_list(ir, parts.types()));
                return Err(
                    self.error(ir, format_args!("needs a lane's share of {wholes} outside its body, not {parts}"))
                );
            }
        }
        Ok(())
    }
}

impl OpSyntax for WarpExecuteOnLane0Op {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        parser.expect("(")?;
        let lane = parser.operand()?;
        let lane = parser.resolve(lane, IndexType::new(parser.context()))?;
        parser.expect(")")?;
        parser.expect("[")?;
        let (size, mut args) = (parser.integer()?, Vec::new());
        parser.expect("]")?;
        if parser.eat("args") {
            parser.expect("(")?;
            let names = parser.operands()?;
            parser.expect(":")?;
            let types = parser.types()?;
            args = parser.resolve_all(&names, &types)?;
            parser.expect(")")?;
        }
        let results = if parser.eat("->") { parser.result_types()? } else { Vec::new() };
        parser.region_with_implicit_terminator(&[])?;
        parser.attribute_dictionary()?;
        parser.build(Self::build(lane, size, args, results))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.list("(", ")", [self.lane_id(ir)], OpPrinter::value);
        printer.display(format_args!("[{}]", self.warp_size(ir)));
        if !self.args(ir).is_empty() {
            printer.list(" args(", " : ", self.args(ir), OpPrinter::value);
            printer.list("", ")", self.args(ir).types(), |printer, ty| printer.ty(ty));
        }
        if !self.outputs(ir).is_empty() {
            printer.list(" -> (", ")", self.outputs(ir).types(), |printer, ty| printer.ty(ty));
        }
        printer.write(" ");
        printer.region(self.body(ir), RegionStyle::FULL.terminator(!self.outputs(ir).is_empty()));
        printer.attribute_dictionary(self, &["warp_size"]);
    }
}
