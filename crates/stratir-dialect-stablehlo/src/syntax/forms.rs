//! The forms of the ops that have no regions.

use stratir::builtin::{ArrayAttr, StringAttr};
use stratir::prelude::*;

use super::Piece::{self, Keyword, Number, Numbers, Operands, Optional, Special, Text};
use super::{
    Form, Types, expect_all, numbers_of, parse_keyword, parse_numbers, print_numbers, set_number, set_numbers,
};
use crate::DotAttr;
use crate::accuracy::DotAlgorithmAttr;
use crate::attributes::keyword_of;

const SPACE: Piece = Text(" ");

pub(crate) const SAME: Form = Form(&[SPACE, Operands], Types::Same);
pub(crate) const FUNCTIONAL: Form = Form(&[SPACE, Operands], Types::Functional);
pub(crate) const SELECT: Form = Form(&[SPACE, Operands], Types::Select);
pub(crate) const COMPLEX: Form = Form(&[SPACE, Operands], Types::Complex);
pub(crate) const ARROW: Form = Form(&[SPACE, Operands], Types::Arrow);
pub(crate) const BARRIER: Form = Form(&[SPACE, Operands], Types::Pairwise);
pub(crate) const RETURN: Form = Form(&[SPACE, Operands], Types::Operands);
pub(crate) const SAME_OR_NONE: Form = Form(&[Piece::SpacedOperands], Types::Same);
pub(crate) const TUPLE: Form = Form(&[Piece::SpacedOperands], Types::Tuple);
pub(crate) const MEMBER: Form =
    Form(&[SPACE, Operands, Text("["), Piece::NarrowNumber("index"), Text("]")], Types::Functional);
pub(crate) const IOTA: Form = Form(&[Text(" dim = "), Number("iota_dimension")], Types::Same);
pub(crate) const DYNAMIC_IOTA: Form =
    Form(&[SPACE, Operands, Text(", dim = "), Number("iota_dimension")], Types::Functional);
pub(crate) const PREFIXED: Form =
    Form(&[SPACE, Operands, Text(", sizes = "), Numbers("broadcast_sizes")], Types::Functional);
pub(crate) const EINSUM: Form =
    Form(&[SPACE, Operands, Text(", config = "), Special(&[LETTERS], parse_letters, print_letters)], Types::Functional);
pub(crate) const BROADCAST: Form =
    Form(&[SPACE, Operands, Text(", dims = "), Numbers("broadcast_dimensions")], Types::Functional);
pub(crate) const TRANSPOSE: Form =
    Form(&[SPACE, Operands, Text(", dims = "), Numbers("permutation")], Types::Functional);
pub(crate) const REVERSE: Form = Form(&[SPACE, Operands, Text(", dims = "), Numbers("dimensions")], Types::Same);
pub(crate) const CONCATENATE: Form = Form(&[SPACE, Operands, Text(", dim = "), Number("dimension")], Types::Functional);
pub(crate) const DYNAMIC_SLICE: Form =
    Form(&[SPACE, Operands, Text(", sizes = "), Numbers("slice_sizes")], Types::Functional);
pub(crate) const TOP_K: Form = Form(&[Text("("), Operands, Text(", k = "), Number("k"), Text(")")], Types::Arrow);
pub(crate) const CHOLESKY: Form =
    Form(&[SPACE, Operands, Optional("lower", &[Text("lower = "), Piece::Attribute("lower")])], Types::Same);
pub(crate) const COMPOSITE: Form = Form(&[SPACE, Piece::Attribute("name"), SPACE, Operands], Types::Functional);

pub(crate) const COMPARE: Form = Form(
    &[
        SPACE,
        Keyword("comparison_direction", "stablehlo.comparison_direction"),
        Text(", "),
        Operands,
        Optional("compare_type", &[Keyword("compare_type", "stablehlo.comparison_type")]),
    ],
    Types::Functional,
);

pub(crate) const PAD: Form = Form(
    &[
        SPACE,
        Operands,
        Text(", low = "),
        Numbers("edge_padding_low"),
        Text(", high = "),
        Numbers("edge_padding_high"),
        Text(", interior = "),
        Numbers("interior_padding"),
    ],
    Types::Functional,
);

pub(crate) const FFT: Form = Form(
    &[
        SPACE,
        Operands,
        Text(", type = "),
        Keyword("fft_type", "stablehlo.fft_type"),
        Text(", length = "),
        Numbers("fft_length"),
    ],
    Types::Functional,
);

pub(crate) const RNG: Form = Form(
    &[SPACE, Operands, Text(", algorithm = "), Keyword("rng_algorithm", "stablehlo.rng_algorithm")],
    Types::Functional,
);

pub(crate) const RANDOM: Form = Form(
    &[SPACE, Operands, Text(", distribution = "), Keyword("rng_distribution", "stablehlo.rng_distribution")],
    Types::Functional,
);

const LETTERS: &str = "einsum_config";

/// As an attribute, the string would take the types after it for its own.
fn parse_letters(parser: &mut OpParser<'_, '_>) -> Result<()> {
    let letters = StringAttr::new(parser.context(), parser.string()?);
    parser.set_dictionary_entry(LETTERS, letters);
    Ok(())
}

fn print_letters(printer: &mut OpPrinter<'_>, op: Op) {
    op.attribute(printer.ir(), LETTERS).into_iter().for_each(|letters| printer.attribute(letters));
}

const TARGET: &str = "call_target_name";
pub(crate) const CUSTOM_CALL: Form =
    Form(&[SPACE, Special(&[TARGET], parse_target, print_target), Text("("), Operands, Text(")")], Types::Functional);

fn parse_target(parser: &mut OpParser<'_, '_>) -> Result<()> {
    parser.symbol_name().map(|name| parser.set_dictionary_entry(TARGET, name))
}

fn print_target(printer: &mut OpPrinter<'_>, op: Op) {
    if let Some(name) = op.attribute_as::<StringAttr>(printer.ir(), TARGET) {
        printer.symbol_name(name);
    }
}

const WIDTHS: [&str; 2] = ["exponent_bits", "mantissa_bits"];
pub(crate) const REDUCE_PRECISION: Form =
    Form(&[SPACE, Operands, Text(", format = "), Special(&WIDTHS, parse_widths, print_widths)], Types::Same);

fn parse_widths(parser: &mut OpParser<'_, '_>) -> Result<()> {
    let (start, word) = (parser.position(), parser.keyword()?);
    let (exponent, mantissa) = word.strip_prefix('e').and_then(|rest| rest.split_once('m')).unwrap_or_default();
    for (name, digits) in WIDTHS.into_iter().zip([exponent, mantissa]) {
        let width: i32 = digits.parse().map_err(|_| parser.error_at(start, "expected a format such as `e5m10`"))?;
        set_number(parser, name, 32, width.into());
    }
    Ok(())
}

fn print_widths(printer: &mut OpPrinter<'_>, op: Op) {
    for (letter, name) in ["e", "m"].into_iter().zip(WIDTHS) {
        printer.write(letter);
        numbers_of(op, printer.ir(), name).into_iter().for_each(|width| printer.signed(width));
    }
}

const RANGES: [&str; 3] = ["start_indices", "limit_indices", "strides"];
pub(crate) const SLICE: Form =
    Form(&[SPACE, Operands, SPACE, Special(&RANGES, parse_ranges, print_ranges)], Types::Functional);

fn parse_ranges(parser: &mut OpParser<'_, '_>) -> Result<()> {
    let ranges: Vec<[i64; 3]> = parser.list("[", "]", |parser| {
        let start = parser.integer()?;
        parser.expect(":")?;
        Ok([start, parser.integer()?, if parser.eat(":") { parser.integer()? } else { 1 }])
    })?;
    for (at, name) in RANGES.into_iter().enumerate() {
        set_numbers(parser, name, ranges.iter().map(|range| range[at]).collect());
    }
    Ok(())
}

fn print_ranges(printer: &mut OpPrinter<'_>, op: Op) {
    let [starts, limits, strides] = RANGES.map(|name| numbers_of(op, printer.ir(), name));
    printer.list("[", "]", starts.into_iter().zip(limits).zip(strides), |printer, ((start, limit), stride)| {
        printer.display(format_args!("{start}:{limit}"));
        if stride != 1 {
            printer.display(format_args!(":{stride}"));
        }
    });
}

const DOT_NUMBERS: &str = "dot_dimension_numbers";
const PRECISIONS: &str = "precision_config";
const ALGORITHM: &str = "algorithm";
const ACCURACIES: Piece = Special(&[PRECISIONS, ALGORITHM], parse_accuracies, print_accuracies);
pub(crate) const DOT: Form = Form(&[SPACE, Operands, ACCURACIES], Types::Functional);
pub(crate) const DOT_GENERAL: Form = Form(
    &[SPACE, Operands, Text(", "), Special(&[DOT_NUMBERS], parse_dot_numbers, print_dot_numbers), ACCURACIES],
    Types::Functional,
);

fn parse_dot_numbers(parser: &mut OpParser<'_, '_>) -> Result<()> {
    let pair = |parser: &mut Parser<'_>, before: &str| -> Result<_> {
        expect_all(parser, before)?;
        let lhs = parse_numbers(parser)?;
        parser.expect("x")?;
        Ok((lhs, parse_numbers(parser)?))
    };
    let mut batch = Default::default();
    if parser.eat("batching_dims") {
        batch = pair(parser, "=")?;
        parser.expect(",")?;
    }
    let contracted = pair(parser, "contracting_dims =")?;
    let numbers = DotAttr::new(parser.context(), batch.0, batch.1, contracted.0, contracted.1);
    parser.set_dictionary_entry(DOT_NUMBERS, numbers);
    Ok(())
}

fn print_dot_numbers(printer: &mut OpPrinter<'_>, op: Op) {
    let ir = printer.ir();
    let Some(numbers) = op.attribute_as::<DotAttr>(ir, DOT_NUMBERS) else { return };
    let mut pair = |before: &str, [lhs, rhs]: [&[i64]; 2], after: &str| {
        printer.write(before);
        print_numbers(printer, lhs);
        printer.write(" x ");
        print_numbers(printer, rhs);
        printer.write(after);
    };
    let batch = [numbers.lhs_batching_dimensions(ir), numbers.rhs_batching_dimensions(ir)];
    if batch.iter().any(|list| !list.is_empty()) {
        pair("batching_dims = ", batch, ", ");
    }
    pair("contracting_dims = ", [numbers.lhs_contracting_dimensions(ir), numbers.rhs_contracting_dimensions(ir)], "");
}

fn parse_accuracies(parser: &mut OpParser<'_, '_>) -> Result<()> {
    if !parser.eat(",") {
        return Ok(());
    } else if parser.eat("precision") {
        parser.expect("=")?;
        let precisions = parser.list("[", "]", |parser| parse_keyword(parser, "stablehlo.precision"))?;
        let precisions = ArrayAttr::new(parser.context(), precisions);
        parser.set_dictionary_entry(PRECISIONS, precisions);
        if !parser.eat(",") {
            return Ok(());
        }
    }
    expect_all(parser, "algorithm =")?;
    <DotAlgorithmAttr as ElementSyntax>::parse(parser)
        .map(|algorithm| parser.set_dictionary_entry(ALGORITHM, algorithm))
}

fn print_accuracies(printer: &mut OpPrinter<'_>, op: Op) {
    let ir = printer.ir();
    if let Some(precisions) = op.attribute_as::<ArrayAttr>(ir, PRECISIONS) {
        let words = precisions.items(ir).iter().filter_map(|&item| keyword_of(item, ir));
        printer.list(", precision = [", "]", words, |printer, word| printer.write(word));
    }
    if let Some(algorithm) = op.attribute_as::<DotAlgorithmAttr>(ir, ALGORITHM) {
        printer.write(", algorithm = ");
        ElementSyntax::print(algorithm, printer);
    }
}
