//! DWARF expressions, which say how a debugger finds a value.

use stratir::define::Parameter;
use stratir::prelude::*;

use super::{DwarfEncoding, DwarfOperation};

/// `DW_OP_plus_uconst(8)`: one step of a [`DiExpressionAttr`].
#[attribute("llvm.di_expression_elem", format = custom)]
pub struct DiExpressionElemAttr {
    /// What it does.
    opcode: DwarfOperation,
    /// Its immediate operands.
    arguments: Vec<u64>,
}

/// Whether the operand at `index` is written as a [`DwarfEncoding`], where it is one.
fn takes_encoding(opcode: DwarfOperation, index: usize) -> bool {
    index > 0 && opcode == DwarfOperation::CONVERT
}

fn parse_argument(parser: &mut Parser<'_>, takes_encoding: bool) -> Result<u64> {
    if takes_encoding && parser.peek_keyword().is_some() {
        DwarfEncoding::parse(parser).map(|encoding| encoding.code().into())
    } else if parser.at("-") {
        parser.integer().map(i64::cast_unsigned)
    } else {
        parser.integer()
    }
}

impl ElementSyntax for DiExpressionElemAttr {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        let (opcode, mut arguments) = (DwarfOperation::parse(parser)?, Vec::new());
        if parser.eat("(") {
            while arguments.is_empty() || parser.eat(",") {
                arguments.push(parse_argument(parser, takes_encoding(opcode, arguments.len()))?);
            }
            parser.expect(")")?;
        }
        Ok(Self::new(parser.context(), opcode, arguments))
    }

    fn print(self, printer: &mut Printer<'_>) {
        // Written alone, it needs a space after its name, which MLIR omits and then cannot read back.
        printer.write(" ");
        print_step(printer, self);
    }
}

fn print_step(printer: &mut Printer<'_>, step: DiExpressionElemAttr) {
    let (opcode, arguments) = (step.opcode(printer.context()), step.arguments(printer.context()));
    opcode.print(printer);
    if arguments.is_empty() {
        return;
    }
    printer.list("(", ")", arguments.iter().enumerate(), |printer, (index, &argument)| {
        let code = u16::try_from(argument).ok().filter(|_| takes_encoding(opcode, index));
        match code.and_then(DwarfEncoding::from_code) {
            Some(encoding) => encoding.print(printer),
            None => printer.unsigned(argument),
        }
    });
}

/// `#llvm.di_expression<[DW_OP_deref]>`: a program for the debugger's stack machine.
#[attribute("llvm.di_expression", format = "`<` (`[` custom<Steps>($operations)^ `]`)? `>`")]
pub struct DiExpressionAttr {
    /// The steps. With none, the value is used as it is.
    #[default]
    operations: Vec<DiExpressionElemAttr>,
}

fn parse_steps(parser: &mut Parser<'_>) -> Result<Vec<DiExpressionElemAttr>> {
    parser.separated(Parser::attribute_as)
}

fn print_steps(printer: &mut Printer<'_>, steps: &[DiExpressionElemAttr]) {
    printer.separated(steps.iter().copied(), print_step);
}

pub(super) fn register(registry: &mut Registry<'_>) {
    register!(registry, [DiExpressionElemAttr, DiExpressionAttr]);
}
