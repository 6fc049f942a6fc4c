//! `linalg.map` and `linalg.reduce`, whose bodies may be written as the name of one op.

use stratir::OpKind;
use stratir::builtin::{AffineMapAttr, DictionaryAttr};
use stratir::prelude::*;
use stratir::text::RegionStyle;
use stratir_dialect_std::arith::{FastMathFlags, FastMathFlagsAttr};
use stratir_dialect_std::support::{Checked, check_count, check_type, require};
use stratir_dialect_tensor::interfaces::{DestinationStyle, Iteration, Structured};

use super::YieldOp;
use super::checks::{check_positions, check_shape, checked};
use super::structured::{TensorOrMemRef, element_of, identity_map, map_of, parallel_over_destination};
use super::structured::{shape_of, structured_op};
use super::syntax::{self, Operands, parse_attributes, parse_with_dimensions, print_operands, print_with_dimensions};

structured_op! {
    /// Computes each element from those at the same place in operands of one shape.
    MapOp "linalg.map", implements(ValueNames), patterns(), options(),
    destinations = |op, ir| op.inputs(ir).len()..op.inputs(ir).len() + 1, {
        /// What it only reads.
        inputs: Vec<Operand<TensorOrMemRef>>,
        /// The destination.
        init: Operand<TensorOrMemRef>,
        /// The destination as updated, if it is a tensor.
        result: Vec<OpResult<AnyTensor>>,
        /// One iteration, whose arguments are an element of each operand.
        mapper: Region,
    }
}

structured_op! {
    /// Combines the elements along some dimensions with those that the destinations hold.
    ReduceOp "linalg.reduce", implements(ValueNames), patterns(), options(same_operand_sizes),
    destinations = Self::inits_range, {
        /// What is reduced. All have one shape.
        inputs: Vec<Operand<TensorOrMemRef>>,
        /// A destination for each input, without the reduced dimensions.
        inits: Vec<Operand<TensorOrMemRef>>,
        /// The reduced dimensions, in rising order.
        dimensions: Property<Vec<i64>>,
        /// Each destination that is a tensor, as updated.
        outputs: Vec<OpResult<AnyTensor>>,
        /// One iteration, whose arguments are an element of each operand.
        combiner: Region,
    }
}

checked!(MapOp, ReduceOp);

/// Checks the body's arguments before what is inside it, so that an error names the cause.
fn check_arguments(op: Op, ir: &Ir) -> Checked {
    let arguments = op.region_at(ir, 0).entry(ir).ok_or("needs a body")?.arguments(ir);
    check_count("one argument of its body for each operand", op.operands(ir).len(), arguments.len())?;
    for (operand, argument) in op.operands(ir).types().zip(arguments.types()) {
        check_type(ir, "each argument of its body to be an element of its operand", element_of(operand, ir), argument)?;
    }
    Ok(())
}

impl MapOp {
    fn check(self, ir: &Ir) -> Checked {
        check_arguments(*self, ir)?;
        let shape = shape_of(self.init(ir), ir);
        self.inputs(ir).try_for_each(|input| check_shape("inputs", shape, shape_of(input, ir)))
    }
}

impl Structured for MapOp {
    fn iterations(self, ir: &Ir) -> Vec<Iteration> {
        parallel_over_destination(*self, ir)
    }

    fn operand_maps(self, ir: &Ir) -> Vec<AffineMapAttr> {
        vec![identity_map(ir, shape_of(self.init(ir), ir).len()); self.operands(ir).len()]
    }
}

impl ReduceOp {
    fn check(self, ir: &Ir) -> Checked {
        let shape = shape_of(self.inputs(ir).next().ok_or("needs an input")?, ir);
        self.inputs(ir).try_for_each(|input| check_shape("inputs", shape, shape_of(input, ir)))?;
        let dimensions = self.dimensions(ir);
        require!(dimensions.is_sorted(), "needs its `dimensions` in rising order")?;
        let is_reduced = check_positions("dimensions", &dimensions, shape.len())?;
        let kept: Vec<_> =
            shape.iter().zip(is_reduced).filter(|(_, is_reduced)| !is_reduced).map(|(&size, _)| size).collect();
        self.inits(ir).try_for_each(|init| check_shape("destinations", &kept, shape_of(init, ir)))?;
        check_arguments(*self, ir)
    }
}

impl Structured for ReduceOp {
    fn iterations(self, ir: &Ir) -> Vec<Iteration> {
        let mut iterations = vec![Iteration::Parallel; shape_of(self.operand(ir, 0), ir).len()];
        for dimension in self.dimensions(ir) {
            iterations[dimension as usize] = Iteration::Reduction;
        }
        iterations
    }

    fn operand_maps(self, ir: &Ir) -> Vec<AffineMapAttr> {
        let (iterations, count) = (self.iterations(ir), self.inputs(ir).len());
        let kept = (0..iterations.len()).filter(|&counter| iterations[counter] == Iteration::Parallel);
        let mut maps = vec![identity_map(ir, iterations.len()); count];
        maps.resize(2 * count, map_of(ir, iterations.len(), kept));
        maps
    }
}

impl ValueNames for MapOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        syntax::suggest_names(*self, ir, hints, Some("mapped"), Some("init"));
    }
}

impl ValueNames for ReduceOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        syntax::suggest_names(*self, ir, hints, Some("reduced"), Some("init"));
    }
}

/// What the one op of a short body does with the destination's old element.
#[derive(Clone, Copy)]
enum OldElement {
    Ignored,
    TakenFirst,
}

impl OldElement {
    /// The operands of that op, from the body's arguments.
    fn operands(self, arguments: &[Value]) -> Vec<Value> {
        let Some((&old, inputs)) = arguments.split_last() else { return Vec::new() };
        match self {
            Self::Ignored => inputs.to_vec(),
            Self::TakenFirst => [&[old], inputs].concat(),
        }
    }
}

/// Reads `{ arith.addf {attributes} }`, if it is next.
fn parse_short_body(parser: &mut OpParser<'_, '_>) -> Result<Option<OpState>> {
    if !parser.eat("{") {
        return Ok(None);
    }
    let (context, start, name) = (parser.context(), parser.position(), parser.keyword()?);
    let mut state = OpState::new(context, OpKind::named(context, name)).regions(0);
    if parser.at("{") {
        let attributes = parser.dictionary()?;
        state = state.attributes(context, attributes).map_err(|problem| parser.error_at(start, problem))?;
    }
    parser.expect("}")?;
    Ok(Some(state))
}

/// Builds the body that was given by an op's name, or else reads it.
fn parse_body(
    parser: &mut OpParser<'_, '_>,
    operands: &Operands,
    short: Option<OpState>,
    old: OldElement,
) -> Result<()> {
    let Some(state) = short else {
        let arguments = parser.list("(", ")", OpParser::region_argument)?;
        return parser.region(&arguments).map(drop);
    };
    let elements = operands.elements(parser.context());
    let &result = elements.last().ok_or_else(|| parser.op_error("needs a destination"))?;
    parser.implied_region(&elements, |rewriter, arguments| {
        let only = rewriter.create(state.operands(old.operands(arguments)).result_types([result]));
        rewriter.create(YieldOp::build([only.result_at(rewriter, 0)]));
    })
}

/// The one op of the body of `op`, if its name and attributes say all about that body.
fn short_body(op: Op, ir: &Ir, old: OldElement) -> Option<Op> {
    let body = op.region_at(ir, 0).entry(ir)?;
    let (only, end) = (body.first_op(ir)?, body.last_op(ir)?);
    let is_plain = only.next(ir) == Some(end) && only.region_count(ir) == 0 && only.results(ir).len() == 1;
    let is_short = is_plain
        && end.operands(ir).eq(only.results(ir))
        && !only.operands(ir).is_empty()
        && only.operands(ir).eq(old.operands(&body.arguments(ir).to_vec()));
    is_short.then_some(only)
}

fn print_short_body(printer: &mut OpPrinter<'_>, only: Op) {
    let ir = printer.ir();
    let says_nothing = |value: Attribute| {
        value.cast::<FastMathFlagsAttr>(ir).is_some_and(|flags| flags.value(ir) == FastMathFlags::NONE)
    };
    let attributes: DictionaryAttr = only.attributes(ir);
    let shown: Vec<_> = attributes.entries(ir).iter().filter(|entry| !says_nothing(entry.value())).collect();
    printer.write(" { ");
    printer.write(only.name(ir));
    if !shown.is_empty() {
        printer.list(" {", "}", shown, |printer, &entry| printer.named_attribute(entry));
    }
    printer.write(" }");
}

/// Writes the body of `op` in the place that suits it, around what `middle` writes.
fn print_around(printer: &mut OpPrinter<'_>, op: Op, old: OldElement, middle: impl FnOnce(&mut OpPrinter<'_>)) {
    let ir = printer.ir();
    if let Some(only) = short_body(op, ir, old) {
        print_short_body(printer, only);
        return middle(printer);
    }
    middle(printer);
    let region = op.region_at(ir, 0);
    printer.indented(|printer| {
        printer.newline();
        let arguments = region.entry(ir).into_iter().flat_map(|body| body.arguments(ir));
        printer.list("(", ") ", arguments, OpPrinter::region_argument);
        printer.region(region, RegionStyle::WITHOUT_ARGUMENTS);
    });
}

impl OpSyntax for MapOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let short = parse_short_body(parser)?;
        let operands = Operands::parse(parser)?;
        parse_attributes(parser)?;
        parse_body(parser, &operands, short, OldElement::Ignored)?;
        let state = operands.into_state(parser.context(), OpKind::of::<Self>());
        parser.build(state)
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        print_around(printer, *self, OldElement::Ignored, |printer| {
            print_operands(printer, *self);
            printer.attribute_dictionary(self, &[]);
        });
    }
}

impl OpSyntax for ReduceOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let short = parse_short_body(parser)?;
        parse_with_dimensions(parser, OpKind::of::<Self>(), "dimensions", |parser, operands| {
            parse_body(parser, operands, short, OldElement::TakenFirst)
        })
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        print_around(printer, *self, OldElement::TakenFirst, |printer| {
            print_with_dimensions(printer, *self, "dimensions", self.dimensions(printer.ir()));
        });
    }
}
