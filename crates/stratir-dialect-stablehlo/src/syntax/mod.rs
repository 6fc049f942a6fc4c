//! The custom forms. Most are a list of pieces, then the other attributes, then the types.

pub(crate) mod convolution;
pub(crate) mod forms;
pub(crate) mod regions;

use stratir::OpKind;
use stratir::builtin::{ComplexType, DenseArrayAttr, IntegerAttr, IntegerType, TupleType};
use stratir::prelude::*;

use crate::attributes::{from_keyword, keyword_of};
use crate::node::numbers_in;

pub(crate) trait Syntax {
    fn parse(&self, parser: &mut OpParser<'_, '_>, kind: OpKind) -> Result<()>;
    fn print(&self, printer: &mut OpPrinter<'_>, op: Op);
}

pub(crate) struct Form(&'static [Piece], Types);

enum Piece {
    /// Tokens, with the spaces that are printed between them.
    Text(&'static str),
    Operands,
    /// A space and the operands, if there are any.
    SpacedOperands,
    /// A property of integers, as `[1, 2]`.
    Numbers(&'static str),
    Number(&'static str),
    /// The same, as an `i32`.
    NarrowNumber(&'static str),
    /// A property that is written as any attribute is.
    Attribute(&'static str),
    /// A property, and the name of the attribute whose keyword stands for it.
    Keyword(&'static str, &'static str),
    /// A comma and more pieces, if the op has this property.
    Optional(&'static str, &'static [Piece]),
    /// The properties that it shows, and its own two functions.
    Special(&'static [&'static str], fn(&mut OpParser<'_, '_>) -> Result<()>, fn(&mut OpPrinter<'_>, Op)),
}

/// How the types are written. Where a short form does not fit an op, it has a function type.
#[derive(Clone, Copy, PartialEq)]
enum Types {
    Functional,
    /// One type for all.
    Same,
    /// That of the condition, and one for the rest.
    Select,
    /// That of the result, whose parts the operands are.
    Complex,
    /// That of the result, whose members the operands are.
    Tuple,
    /// `a, b -> c`
    Arrow,
    /// Those of the operands, which the results have too.
    Pairwise,
    Operands,
}

pub(crate) fn parse_numbers(parser: &mut Parser<'_>) -> Result<Vec<i64>> {
    parser.list("[", "]", Parser::integer)
}

pub(crate) fn print_numbers(printer: &mut Printer<'_>, numbers: &[i64]) {
    printer.list("[", "]", numbers, |printer, &number| printer.signed(number));
}

pub(crate) fn expect_all(parser: &mut Parser<'_>, tokens: &str) -> Result<()> {
    tokens.split_whitespace().try_for_each(|token| parser.expect(token))
}

fn numbers_of(op: Op, ir: &Ir, name: &str) -> Vec<i64> {
    op.attribute(ir, name).and_then(|value| numbers_in(value, ir)).unwrap_or_default()
}

fn set_numbers(parser: &mut OpParser<'_, '_>, name: &str, numbers: Vec<i64>) {
    let array = DenseArrayAttr::from_integers(parser.context(), 64, numbers);
    parser.set_dictionary_entry(name, array);
}

fn set_number(parser: &mut OpParser<'_, '_>, name: &str, width: u32, number: i64) {
    let context = parser.context();
    parser.set_dictionary_entry(name, IntegerAttr::from_i64(context, IntegerType::signless(context, width), number));
}

fn parse_keyword(parser: &mut Parser<'_>, attribute: &str) -> Result<Attribute> {
    let (start, keyword) = (parser.position(), parser.keyword()?);
    from_keyword(parser.context(), attribute, keyword)
        .ok_or_else(|| parser.error_at(start, format_args!("`{keyword}` is not a value of `{attribute}`")))
}

/// Reads operands, and leaves a comma that something else follows.
fn parse_operands(parser: &mut OpParser<'_, '_>, names: &mut Vec<OperandName>) -> Result<()> {
    while parser.at("%") {
        names.push(parser.operand()?);
        let end = parser.position();
        if !(parser.eat(",") && parser.at("%")) {
            parser.rewind(end);
            break;
        }
    }
    Ok(())
}

fn parse_pieces(parser: &mut OpParser<'_, '_>, pieces: &[Piece], names: &mut Vec<OperandName>) -> Result<()> {
    for piece in pieces {
        match *piece {
            Piece::Text(tokens) => expect_all(parser, tokens)?,
            Piece::Operands | Piece::SpacedOperands => parse_operands(parser, names)?,
            Piece::NarrowNumber(name) => {
                parser.integer::<i32>().map(|number| set_number(parser, name, 32, number.into()))?
            }
            Piece::Numbers(name) => parse_numbers(parser).map(|numbers| set_numbers(parser, name, numbers))?,
            Piece::Number(name) => parser.integer().map(|number| set_number(parser, name, 64, number))?,
            Piece::Attribute(name) => parser.attribute().map(|value| parser.set_dictionary_entry(name, value))?,
            Piece::Keyword(name, attribute) => {
                parse_keyword(parser, attribute).map(|value| parser.set_dictionary_entry(name, value))?;
            }
            Piece::Optional(_, pieces) if parser.eat(",") => parse_pieces(parser, pieces, names)?,
            Piece::Optional(..) => {}
            Piece::Special(_, parse, _) => parse(parser)?,
        }
    }
    Ok(())
}

fn print_pieces(printer: &mut OpPrinter<'_>, pieces: &[Piece], op: Op, shown: &mut Vec<&'static str>) {
    let ir = printer.ir();
    for piece in pieces {
        match *piece {
            Piece::Text(tokens) => printer.write(tokens),
            Piece::Operands => printer.values(op.operands(ir)),
            Piece::SpacedOperands => {
                printer.write(if op.operands(ir).is_empty() { "" } else { " " });
                printer.values(op.operands(ir));
            }
            Piece::Numbers(name) => print_numbers(printer, &numbers_of(op, ir, name)),
            Piece::Number(name) | Piece::NarrowNumber(name) => {
                numbers_of(op, ir, name).into_iter().for_each(|number| printer.signed(number))
            }
            Piece::Attribute(name) => op.attribute(ir, name).into_iter().for_each(|value| printer.attribute(value)),
            Piece::Keyword(name, _) => {
                printer.write(op.attribute(ir, name).and_then(|value| keyword_of(value, ir)).unwrap_or_default());
            }
            Piece::Optional(name, pieces) if op.attribute(ir, name).is_some() => {
                printer.write(", ");
                print_pieces(printer, pieces, op, shown);
            }
            Piece::Optional(..) => {}
            Piece::Special(_, _, print) => print(printer, op),
        }
        match *piece {
            Piece::Numbers(name)
            | Piece::Number(name)
            | Piece::NarrowNumber(name)
            | Piece::Attribute(name)
            | Piece::Keyword(name, _) => shown.push(name),
            Piece::Special(names, ..) => shown.extend(names),
            _ => {}
        }
    }
}

/// The type of the parts of a tensor of complex numbers.
fn parts_of(ty: Type, context: &Context) -> Option<Type> {
    ty.with_element(context, ty.shaped_element(context)?.cast::<ComplexType>(context)?.element_type(context))
}

impl Types {
    fn parse(self, parser: &mut Parser<'_>, count: usize) -> Result<(Vec<Type>, Vec<Type>)> {
        if count == 0 && matches!(self, Self::Pairwise | Self::Operands) {
            return if self == Self::Pairwise { expect_all(parser, "( )") } else { Ok(()) }
                .map(|()| Default::default());
        }
        parser.expect(":")?;
        if self == Self::Functional || parser.at("(") {
            return parser.functional_type();
        }
        let (start, types) = (parser.position(), parser.separated(Parser::ty)?);
        match (self, &types[..]) {
            (Self::Same, &[ty]) => Ok((vec![ty; count], types)),
            (Self::Select, &[condition, ty]) => Ok((vec![condition, ty, ty], vec![ty])),
            (Self::Complex, &[ty]) if let Some(part) = parts_of(ty, parser.context()) => Ok((vec![part; 2], types)),
            (Self::Tuple, &[ty]) if let Some(tuple) = ty.cast::<TupleType>(parser.context()) => {
                Ok((tuple.types(parser.context()).to_vec(), types))
            }
            (Self::Arrow, _) => Ok((types, parser.expect("->").and_then(|()| parser.result_types())?)),
            (Self::Pairwise, _) => Ok((types.clone(), types)),
            (Self::Operands, _) => Ok((types, Vec::new())),
            _ => Err(parser.error_at(start, "these types do not suit the op; give a function type")),
        }
    }

    fn print(self, printer: &mut OpPrinter<'_>, op: Op) {
        let ir = printer.ir();
        let [operands, results] = [op.operands(ir), op.results(ir)].map(|values| values.types().collect::<Vec<_>>());
        let short = match (self, &results[..]) {
            (Self::Pairwise, []) if operands.is_empty() => return printer.write("()"),
            (Self::Operands, _) if operands.is_empty() => return,
            (Self::Same, &[ty]) if operands.iter().all(|&operand| operand == ty) => Some(&results[..]),
            (Self::Select, &[ty]) if operands.get(1..) == Some(&[ty; 2]) => Some(&operands[..2]),
            (Self::Complex, &[ty]) if operands.iter().all(|&part| Some(part) == parts_of(ty, ir)) => Some(&results[..]),
            (Self::Tuple, _) => Some(&results[..]),
            (Self::Pairwise, _) if operands == results => Some(&operands[..]),
            (Self::Arrow | Self::Operands, _) => Some(&operands[..]),
            _ => None,
        };
        printer.write(" : ");
        match short {
            Some(types) => printer.types(types.iter().copied()),
            None => printer.functional_type(operands.iter().copied(), results.iter().copied()),
        }
        if self == Self::Arrow {
            printer.write(" -> ");
            printer.result_types(results);
        }
    }
}

fn build(
    parser: &mut OpParser<'_, '_>,
    kind: OpKind,
    names: &[OperandName],
    (operands, results): (Vec<Type>, Vec<Type>),
) -> Result<()> {
    let operands = parser.resolve_all(names, &operands)?;
    parser.build(OpState::new(parser.context(), kind).operands(operands).result_types(results))
}

impl Syntax for Form {
    fn parse(&self, parser: &mut OpParser<'_, '_>, kind: OpKind) -> Result<()> {
        let mut names = Vec::new();
        // A barrier has its attributes first.
        if self.1 == Types::Pairwise {
            parser.attribute_dictionary()?;
        }
        parse_pieces(parser, self.0, &mut names)?;
        if parser.at("{") {
            let more = parser.dictionary()?;
            parser.extend_dictionary(more)?;
        }
        let types = self.1.parse(parser, names.len())?;
        build(parser, kind, &names, types)
    }

    fn print(&self, printer: &mut OpPrinter<'_>, op: Op) {
        let mut shown = Vec::new();
        if self.1 == Types::Pairwise {
            printer.attribute_dictionary(op, &[]);
        }
        if self.1 != Types::Operands || !op.operands(printer.ir()).is_empty() {
            print_pieces(printer, self.0, op, &mut shown);
        }
        if self.1 != Types::Pairwise {
            printer.attribute_dictionary(op, &shown);
        }
        self.1.print(printer, op);
    }
}
