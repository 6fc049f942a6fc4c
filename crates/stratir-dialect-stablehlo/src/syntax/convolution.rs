//! The form of a convolution: `(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [2]}`.

use stratir::builtin::{DenseArrayAttr, DenseElementsAttr, IntegerType, RankedTensorType};
use stratir::num::Int;
use stratir::prelude::*;

use super::Piece::{Operands, Special, Text};
use super::{Form, Types, numbers_of, parse_numbers, print_numbers, set_numbers};
use crate::ConvAttr;
use crate::node::padding_in;

const NUMBERS: &str = "dimension_numbers";
/// The keys of a window, and the properties that they stand for.
const KEYS: [&str; 5] = ["stride", "pad", "lhs_dilate", "rhs_dilate", "reverse"];
const PROPERTIES: [&str; 5] = ["window_strides", "padding", "lhs_dilation", "rhs_dilation", "window_reversal"];
/// What goes before each layout, and the letters of its two dimensions that are not spatial.
const LAYOUTS: [(&str, [&str; 2]); 3] = [("", ["b", "f"]), ("x", ["i", "o"]), ("->", ["b", "f"])];

pub(crate) const CONVOLUTION: Form = Form(
    &[
        Text("("),
        Operands,
        Text(") dim_numbers = "),
        Special(&[NUMBERS], parse_dimension_numbers, print_dimension_numbers),
        Text(", window = "),
        Special(&PROPERTIES, parse_window, print_window),
    ],
    Types::Functional,
);

pub(crate) fn parse_layouts(parser: &mut Parser<'_>) -> Result<ConvAttr> {
    let (start, mut layouts) = (parser.position(), [const { Vec::new() }; 3]);
    for (layout, (before, letters)) in layouts.iter_mut().zip(LAYOUTS) {
        super::expect_all(parser, before)?;
        let roles = parser.list("[", "]", |parser| match letters.iter().position(|letter| parser.eat(letter)) {
            Some(role) => Ok(role),
            None => Ok(usize::from(parser.integer::<u16>()?) + letters.len()),
        })?;
        let place = |role| roles.iter().position(|&given| given == role).map_or(-1, |at| at as i64);
        *layout = (0..roles.len()).map(place).collect();
    }
    let [input, kernel, output] = layouts;
    ConvAttr::try_new(parser.context(), input, kernel, output).map_err(|problem| parser.error_at(start, problem))
}

pub(crate) fn print_layouts(printer: &mut Printer<'_>, numbers: ConvAttr) {
    for (layout, (before, letters)) in numbers.layouts(printer.context()).into_iter().zip(LAYOUTS) {
        printer.write(before);
        let roles = (0..layout.len() as i64).filter_map(|at| layout.iter().position(|&place| place == at));
        printer.list("[", "]", roles, |printer, role| match letters.get(role) {
            Some(letter) => printer.write(letter),
            None => printer.display(role - letters.len()),
        });
    }
}

fn parse_dimension_numbers(parser: &mut OpParser<'_, '_>) -> Result<()> {
    parse_layouts(parser).map(|numbers| parser.set_dictionary_entry(NUMBERS, numbers))
}

fn print_dimension_numbers(printer: &mut OpPrinter<'_>, op: Op) {
    if let Some(numbers) = op.attribute_as(printer.ir(), NUMBERS) {
        print_layouts(printer, numbers);
    }
}

fn parse_padding(parser: &mut Parser<'_>) -> Result<DenseElementsAttr> {
    let (context, start) = (parser.context(), parser.position());
    let rows = parser.list("[", "]", parse_numbers)?;
    if rows.iter().any(|row| row.len() != 2) {
        return Err(parser.error_at(start, "expected two amounts of padding for each dimension"));
    }
    let ty = RankedTensorType::new(context, [rows.len() as i64, 2], IntegerType::signless(context, 64), None);
    let amounts = rows.into_iter().flatten().map(|amount| Int::from_i64(64, amount));
    DenseElementsAttr::from_ints(context, ty, amounts).map_err(|problem| parser.error_at(start, problem))
}

fn parse_truth(parser: &mut Parser<'_>) -> Result<i64> {
    let truth = ["false", "true", "0", "1"].iter().position(|word| parser.eat(word));
    truth.map(|at| at as i64 % 2).ok_or_else(|| parser.expected("`true` or `false`"))
}

fn parse_window(parser: &mut OpParser<'_, '_>) -> Result<()> {
    parser.each("{", "}", |parser| {
        let (start, key) = (parser.position(), parser.keyword()?);
        let name = KEYS.iter().position(|known| *known == key).map(|at| PROPERTIES[at]);
        let Some(name) = name.filter(|name| parser.dictionary_entry(name).is_none()) else {
            return Err(parser.error_at(start, format_args!("`{key}` is not a field of a window, or is given twice")));
        };
        parser.expect("=")?;
        match key {
            "pad" => parse_padding(parser).map(|padding| parser.set_dictionary_entry(name, padding)),
            "reverse" => {
                let flags = parser.list("[", "]", |parser| parse_truth(parser))?;
                let flags = DenseArrayAttr::from_integers(parser.context(), 1, flags);
                parser.set_dictionary_entry(name, flags);
                Ok(())
            }
            _ => parse_numbers(parser).map(|numbers| set_numbers(parser, name, numbers)),
        }
    })
}

fn print_window(printer: &mut OpPrinter<'_>, op: Op) {
    let ir = printer.ir();
    let given = KEYS.into_iter().zip(PROPERTIES).filter_map(|(key, name)| Some((key, name, op.attribute(ir, name)?)));
    printer.list("{", "}", given, |printer, (key, name, value)| {
        printer.display(format_args!("{key} = "));
        let numbers = padding_in(value, ir).unwrap_or_else(|| numbers_of(op, ir, name));
        match key {
            "pad" => printer.list("[", "]", numbers.chunks(2), |printer, row| print_numbers(printer, row)),
            "reverse" => printer.list("[", "]", numbers, |printer, flag| printer.display(flag != 0)),
            _ => print_numbers(printer, &numbers),
        }
    });
}
