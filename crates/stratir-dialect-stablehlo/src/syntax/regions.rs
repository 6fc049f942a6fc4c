//! The forms of `reduce`, `while` and `scan`.

use stratir::OpKind;
use stratir::builtin::{DenseArrayAttr, RankedTensorType};
use stratir::prelude::*;
use stratir::text::{RegionArgument, RegionStyle};

use super::{Syntax, Types, build, expect_all, numbers_of, parse_numbers, print_numbers, set_number, set_numbers};
use crate::ReturnOp;
use crate::chlo::ScanOp;

const DIMENSIONS: &str = "dimensions";
/// The ops that may stand for a whole body, after `applies`.
const APPLIED: [&str; 7] = [
    "stablehlo.add",
    "stablehlo.multiply",
    "stablehlo.maximum",
    "stablehlo.minimum",
    "stablehlo.and",
    "stablehlo.or",
    "stablehlo.xor",
];

/// The type that the op after `applies` works on.
fn scalar_of(input: Type, context: &Context) -> Type {
    let element = input.shaped_element(context).filter(|_| AnyTensor::accepts(input, context));
    element.map_or(input, |element| RankedTensorType::new(context, [], element, None).into())
}

/// The name of the op that is all of a reduction's body.
fn applied(op: Op, ir: &Ir) -> Option<&str> {
    let block = op.region_at(ir, 0).entry(ir)?;
    let (inner, end) = (block.first_op(ir)?, block.last_op(ir)?);
    let scalar = scalar_of(op.operands(ir).get(0)?.ty(ir), ir);
    let is_all = op.operands(ir).len() == 2
        && inner.next(ir) == Some(end)
        && inner.operands(ir).eq(block.arguments(ir))
        && end.operands(ir).eq(inner.results(ir))
        && inner.operands(ir).types().chain(inner.results(ir).types()).all(|ty| ty == scalar)
        && [inner, end].iter().all(|op| op.discardable_attributes(ir).is_empty());
    Some(inner.name(ir)).filter(|name| is_all && APPLIED.contains(name))
}

pub(crate) struct Reduce;

impl Syntax for Reduce {
    fn parse(&self, parser: &mut OpParser<'_, '_>, kind: OpKind) -> Result<()> {
        let pairs = parser.separated(|parser| {
            parser.expect("(")?;
            let input = parser.operand()?;
            expect_all(parser, "init :")?;
            let init = parser.operand()?;
            parser.expect(")").map(|()| (input, init))
        })?;
        let (inputs, inits): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let mut inner = None;
        if parser.eat("applies") {
            let (start, name) = (parser.position(), parser.keyword()?);
            if inputs.len() != 1 || !APPLIED.contains(&name) {
                return Err(parser.error_at(start, "`applies` takes a commutative op of two operands, and one input"));
            }
            inner = OpKind::lookup(parser.context(), name);
        }
        expect_all(parser, "across dimensions =")?;
        let dimensions = parse_numbers(parser)?;
        parser.attribute_dictionary()?;
        set_numbers(parser, DIMENSIONS, dimensions);
        let types = Types::Functional.parse(parser, inputs.len())?;
        let first = types.0.first().copied();
        build(parser, kind, &[inputs, inits].concat(), types)?;

        if let Some((inner, input)) = inner.zip(first) {
            let scalar = scalar_of(input, parser.context());
            return parser.implied_region(&[scalar; 2], |rewriter, pair| {
                let state = OpState::new(rewriter, inner).operands(pair.iter().copied()).result_types([scalar]);
                let combined = rewriter.create(state).result_at(rewriter, 0);
                rewriter.create(ReturnOp::build([combined]));
            });
        }
        parser.expect("reducer")?;
        let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
        while parser.eat("(") {
            firsts.push(parser.region_argument()?);
            parser.expect(",")?;
            seconds.push(parser.region_argument()?);
            parser.expect(")")?;
        }
        parser.region(&[firsts, seconds].concat()).map(drop)
    }

    fn print(&self, printer: &mut OpPrinter<'_>, op: Op) {
        let halves =
            |values: Values<'_>| -> Vec<_> { values.clone().zip(values.clone().skip(values.len() / 2)).collect() };
        let (ir, body) = (printer.ir(), op.region_at(printer.ir(), 0));
        printer.separated(halves(op.operands(ir)), |printer, (input, init)| {
            printer.write("(");
            printer.value(input);
            printer.write(" init: ");
            printer.value(init);
            printer.write(")");
        });
        let inner = applied(op, ir);
        if let Some(name) = inner {
            printer.display(format_args!(" applies {name}"));
        }
        printer.write(" across dimensions = ");
        print_numbers(printer, &numbers_of(op, ir, DIMENSIONS));
        printer.attribute_dictionary(op, &[DIMENSIONS]);
        Types::Functional.print(printer, op);
        if inner.is_none() {
            printer.newline();
            printer.write(" reducer");
            for (first, second) in body.entry(ir).map(|block| halves(block.arguments(ir))).unwrap_or_default() {
                printer.list("(", ") ", [first, second], OpPrinter::region_argument);
            }
            printer.region(body, RegionStyle::WITHOUT_ARGUMENTS);
        }
    }
}

pub(crate) struct While;

impl Syntax for While {
    fn parse(&self, parser: &mut OpParser<'_, '_>, kind: OpKind) -> Result<()> {
        let pairs = parser.list("(", ")", |parser| {
            let argument = parser.operand()?;
            parser.expect("=")?;
            Ok((argument, parser.operand()?))
        })?;
        let (arguments, inputs): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let (types, _) = Types::Operands.parse(parser, inputs.len())?;
        let arguments: Vec<_> =
            arguments.into_iter().zip(&types).map(|(name, &ty)| RegionArgument::new(name, ty)).collect();
        build(parser, kind, &inputs, (types.clone(), types))?;
        parser.attribute_dictionary_with_keyword()?;
        for keyword in ["cond", "do"] {
            parser.expect(keyword)?;
            parser.region(&arguments)?;
        }
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter<'_>, op: Op) {
        let ir = printer.ir();
        let arguments = op.region_at(ir, 0).entry(ir).into_iter().flat_map(|block| block.arguments(ir));
        printer.list("(", ")", arguments.zip(op.operands(ir)), |printer, (argument, input)| {
            printer.value(argument);
            printer.write(" = ");
            printer.value(input);
        });
        Types::Operands.print(printer, op);
        printer.attribute_dictionary_with_keyword(op, &[]);
        printer.newline();
        for (region, keyword) in op.regions(ir).zip(["cond ", " do "]) {
            printer.write(keyword);
            printer.region(region, RegionStyle::WITHOUT_ARGUMENTS);
        }
    }
}

pub(crate) struct Scan;

impl Syntax for Scan {
    fn parse(&self, parser: &mut OpParser<'_, '_>, kind: OpKind) -> Result<()> {
        let inputs = parser.list("(", ")", OpParser::operand)?;
        parser.expect("inits")?;
        let inits = parser.list("(", ")", OpParser::operand)?;
        expect_all(parser, "dimension =")?;
        let dimension = parser.integer()?;
        parser.attribute_dictionary_with_keyword()?;
        set_number(parser, "dimension", 64, dimension);
        parser.region(&[])?;
        let types = Types::Functional.parse(parser, 0)?;
        let outputs =
            types.1.len().checked_sub(inits.len()).ok_or_else(|| parser.op_error("needs a result for each init"))?;
        for (name, count) in [("operandSegmentSizes", inputs.len()), ("resultSegmentSizes", outputs)] {
            let sizes = DenseArrayAttr::from_integers(parser.context(), 32, [count as i64, inits.len() as i64]);
            parser.set_dictionary_entry(name, sizes);
        }
        build(parser, kind, &[inputs, inits].concat(), types)
    }

    fn print(&self, printer: &mut OpPrinter<'_>, op: Op) {
        let (ir, scan) = (printer.ir(), ScanOp::from_unchecked(op));
        printer.list("(", ")", scan.inputs(ir), OpPrinter::value);
        printer.list(" inits (", ")", scan.inits(ir), OpPrinter::value);
        printer.display(format_args!(" dimension={}", scan.dimension(ir)));
        printer.attribute_dictionary_with_keyword(op, &["dimension", "operandSegmentSizes", "resultSegmentSizes"]);
        printer.write(" ");
        printer.region(op.region_at(ir, 0), RegionStyle::FULL);
        Types::Functional.print(printer, op);
    }
}
