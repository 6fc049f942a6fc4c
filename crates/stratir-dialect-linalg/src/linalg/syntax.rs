//! The text that the structured ops share: `ins(...) outs(...) -> results`.

use smallvec::SmallVec;
use stratir::OpKind;
use stratir::builtin::{AffineMapAttr, ArrayAttr, DenseArrayAttr, RankedTensorType};
use stratir::prelude::*;

use super::body::Body;
use super::named::MEMOIZED_MAPS;
use super::structured::{destinations_of, element_of, inputs_of};

pub(super) const INDEXING_MAPS: &str = "indexing_maps";

/// The inputs and then the destinations of an op that is being read.
#[derive(Default)]
pub(super) struct Operands {
    values: SmallVec<[Value; 4]>,
    types: SmallVec<[Type; 4]>,
    input_count: usize,
}

impl Operands {
    /// Reads `<{properties}> {attributes} ins(...) outs(...)`, each of which is optional.
    pub(super) fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self> {
        if parser.eat("<") {
            let properties = parser.attribute_as()?;
            parser.extend_dictionary(properties)?;
            parser.expect(">")?;
        }
        parse_attributes(parser)?;
        let mut operands = Self::default();
        operands.parse_list(parser, "ins")?;
        operands.input_count = operands.values.len();
        operands.parse_list(parser, "outs")?;
        Ok(operands)
    }

    fn parse_list(&mut self, parser: &mut OpParser<'_, '_>, keyword: &str) -> Result<()> {
        if !parser.eat(keyword) {
            return Ok(());
        }
        parser.expect("(")?;
        let names = parser.operands()?;
        parser.expect(":")?;
        let types = parser.types()?;
        parser.expect(")")?;
        self.values.extend(parser.resolve_all(&names, &types)?);
        self.types.extend(types);
        Ok(())
    }

    pub(super) fn types(&self) -> &[Type] {
        &self.types
    }

    /// The types of the body's arguments.
    pub(super) fn elements(&self, context: &Context) -> SmallVec<[Type; 4]> {
        self.types.iter().map(|&ty| element_of(ty, context)).collect()
    }

    /// An op that records how many of its operands are inputs.
    pub(super) fn into_segmented_state(self, context: &Context, kind: OpKind, results: Vec<Type>) -> OpState {
        let sizes = [self.input_count, self.values.len() - self.input_count].map(|size| size as i64);
        let sizes = DenseArrayAttr::from_integers(context, 32, sizes);
        let state = OpState::new(context, kind).operands(self.values).result_types(results);
        state.attribute(context, "operandSegmentSizes", sizes)
    }

    /// An op whose text leaves its results out.
    pub(super) fn into_state(self, context: &Context, kind: OpKind) -> OpState {
        let destinations = self.types[self.input_count..].iter().copied();
        let results = destinations.filter(|ty| ty.is::<RankedTensorType>(context));
        OpState::new(context, kind).result_types(results).operands(self.values)
    }

    /// Gives the op that is being read the body that its name implies.
    pub(super) fn imply_body(&self, parser: &mut OpParser<'_, '_>, body: Body) -> Result<()> {
        let (wanted, given) = (body.input_count() + 1, self.values.len());
        if wanted != given {
            return Err(parser.op_error(format_args!("needs {wanted} operands in `ins` and `outs`, not {given}")));
        }
        let elements = self.elements(parser.context());
        let built = parser.implied_region(&elements, |rewriter, arguments| body.build(rewriter, arguments))?;
        built.map_err(|problem| parser.op_error(problem))
    }
}

/// Reads one more `{...}`, if it is next.
pub(super) fn parse_attributes(parser: &mut OpParser<'_, '_>) -> Result<()> {
    if !parser.at("{") {
        return Ok(());
    }
    let attributes = parser.dictionary()?;
    parser.extend_dictionary(attributes)
}

pub(super) fn parse_results(parser: &mut OpParser<'_, '_>) -> Result<Vec<Type>> {
    if parser.eat("->") { parser.result_types() } else { Ok(Vec::new()) }
}

/// Reads all of a named op that follows its own words. `body` is asked once the attributes are known.
pub(super) fn parse_named(
    parser: &mut OpParser<'_, '_>,
    kind: OpKind,
    body: impl FnOnce(&mut OpParser<'_, '_>, &Operands) -> Body,
) -> Result<OpState> {
    let operands = Operands::parse(parser)?;
    parse_attributes(parser)?;
    let results = parse_results(parser)?;
    let body = body(parser, &operands);
    operands.imply_body(parser, body)?;
    Ok(operands.into_segmented_state(parser.context(), kind, results))
}

/// Reads `indexing_maps = [...]`, if it is next.
pub(super) fn parse_maps(parser: &mut OpParser<'_, '_>) -> Result<Option<ArrayAttr>> {
    if !parser.eat(INDEXING_MAPS) {
        return Ok(None);
    }
    parser.expect("=")?;
    let (context, start, maps) = (parser.context(), parser.position(), parser.attribute_as::<ArrayAttr>()?);
    if !maps.items(context).iter().all(|item| item.is::<AffineMapAttr>(context)) {
        return Err(parser.error_at(start, "expected an array of affine maps"));
    }
    Ok(Some(maps))
}

/// Gives a property that has its own syntax to the op, which must not have it in a dictionary too.
pub(super) fn with_property(
    parser: &OpParser<'_, '_>,
    state: OpState,
    name: &str,
    value: impl Into<Attribute>,
) -> Result<OpState> {
    if parser.dictionary_entry(name).is_some() {
        return Err(parser.op_error(format_args!("cannot have `{name}` in its attribute dictionary")));
    }
    Ok(state.attribute(parser.context(), name, value))
}

pub(super) fn print_maps(printer: &mut OpPrinter<'_>, maps: ArrayAttr) {
    printer.write(" indexing_maps = ");
    printer.attribute(maps.into());
}

pub(super) fn print_operands(printer: &mut OpPrinter<'_>, op: Op) {
    let ir = printer.ir();
    for (opening, values) in [(" ins(", inputs_of(op, ir)), (" outs(", destinations_of(op, ir))] {
        if !values.is_empty() {
            printer.write(opening);
            printer.values(values.clone());
            printer.write(" : ");
            printer.types(values.types());
            printer.write(")");
        }
    }
}

pub(super) fn print_results(printer: &mut OpPrinter<'_>, op: Op) {
    let results = op.results(printer.ir());
    if !results.is_empty() {
        printer.write(" -> ");
        printer.result_types(results.types());
    }
}

/// Writes what [`parse_named`] reads, without the properties that the op wrote before.
pub(super) fn print_named(printer: &mut OpPrinter<'_>, op: Op, written: &[&str]) {
    let elided: SmallVec<[&str; 3]> = written.iter().copied().chain([MEMOIZED_MAPS]).collect();
    printer.attribute_dictionary_with_defaults(op, &elided);
    print_operands(printer, op);
    print_results(printer, op);
}

/// Reads the operands, `name = [0, 1]` and the attributes of an op that has such a list of dimensions.
pub(super) fn parse_with_dimensions(
    parser: &mut OpParser<'_, '_>,
    kind: OpKind,
    name: &str,
    body: impl FnOnce(&mut OpParser<'_, '_>, &Operands) -> Result<()>,
) -> Result<()> {
    let operands = Operands::parse(parser)?;
    parser.expect(name)?;
    parser.expect("=")?;
    let dimensions =
        DenseArrayAttr::from_integers(parser.context(), 64, parser.list("[", "]", |parser| parser.integer())?);
    parse_attributes(parser)?;
    body(parser, &operands)?;
    let state = with_property(parser, operands.into_state(parser.context(), kind), name, dimensions)?;
    parser.build(state)
}

/// Writes what [`parse_with_dimensions`] reads.
pub(super) fn print_with_dimensions(printer: &mut OpPrinter<'_>, op: Op, name: &str, dimensions: Vec<i64>) {
    print_operands(printer, op);
    printer.write(" ");
    printer.write(name);
    printer.list(" = [", "] ", dimensions, |printer, dimension| printer.signed(dimension));
    printer.attribute_dictionary(op, &[name]);
}

/// Names the first result `result`, and the body's arguments `in` and `destination`.
pub(super) fn suggest_names(op: Op, ir: &Ir, hints: &mut NameHints, result: Option<&str>, destination: Option<&str>) {
    if let Some((value, name)) = op.results(ir).next().zip(result) {
        hints.name(value, name);
    }
    let Some((destination, body)) = destination.zip(op.region_at(ir, 0).entry(ir)) else { return };
    let inputs = inputs_of(op, ir).len();
    for (index, argument) in body.arguments(ir).enumerate() {
        hints.name(argument, if index < inputs { "in" } else { destination });
    }
}
