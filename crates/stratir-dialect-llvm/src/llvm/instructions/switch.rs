//! Terminators that go to any number of blocks.

use std::ops::Range;

use stratir::builtin::{DenseElementsAttr, VectorType};
use stratir::num::Int;
use stratir::prelude::*;

use super::BrOp;
use super::branch::check_weights;
use super::constants::int_constant;
use crate::llvm::{LlvmType, PointerType};

/// Goes to the block of the case that equals an integer, or else to the default. Poison is undefined behaviour.
#[op(
    "llvm.switch",
    traits(Terminator, Pure),
    implements(Verify, Branch),
    patterns(skip_decided_switch),
    format = "$value `:` type($value) `,` $default_destination (`(` $default_arguments^ `:` type($default_arguments) `)`)?
              custom<Cases>(ref(type($value)), $case_values, $case_destinations, $case_arguments, type($case_arguments))
              attr-dict"
)]
pub struct SwitchOp {
    value: Operand<SignlessInteger>,
    default_destination: Successor,
    /// What it passes if no case is equal.
    default_arguments: Vec<Operand>,
    /// The integer of each case. It is absent if there are none.
    case_values: Option<Property<DenseElementsAttr>>,
    /// The block of each case.
    case_destinations: Vec<Successor>,
    /// What it passes in each case.
    #[sizes = "case_operand_segments"]
    case_arguments: Vec<Vec<Operand>>,
    /// How often the default and each case are taken, relative to each other.
    branch_weights: Option<Property<Vec<i32>>>,
}

impl SwitchOp {
    /// The integer of each case, in order.
    pub fn cases(self, ir: &Ir) -> impl Iterator<Item = Int> + Clone {
        self.case_values(ir).into_iter().flat_map(move |values| each_case(ir, values))
    }
}

/// A splat stores its value once.
fn each_case(context: &Context, values: DenseElementsAttr) -> impl Iterator<Item = Int> + Clone {
    values.bits(context).cycle().take(values.count(context) as usize)
}

/// Blocks, and for each the names and types of what is passed to it.
type Edges = (Vec<Block>, Vec<Vec<OperandName>>, Vec<Vec<Type>>);
type Cases = (Option<DenseElementsAttr>, Vec<Block>, Vec<Vec<OperandName>>, Vec<Vec<Type>>);

fn parse_case_value(parser: &mut OpParser<'_, '_>, ty: Type, width: u32) -> Result<Int> {
    if width > 64 { parser.int(ty) } else { Ok(Int::from_i64(width, parser.integer()?)) }
}

fn parse_cases(parser: &mut OpParser<'_, '_>, ty: Type) -> Result<Cases> {
    let (context, mut values, mut edges) = (parser.context(), Vec::new(), Edges::default());
    let width = ty.int_width(context).ok_or_else(|| {
        parser.op_error(format_args!("needs an integer to switch on, but has {}", ty.display(context)))
    })?;
    parser.each("[", "]", |parser| {
        values.push(parse_case_value(parser, ty, width)?);
        parser.expect(":")?;
        parser.successor_with_operands().map(|edge| edges.extend([edge]))
    })?;
    let values = (!values.is_empty())
        .then(|| DenseElementsAttr::from_ints(context, VectorType::fixed(context, &[values.len() as i64], ty), values));
    Ok((values.transpose().map_err(|problem| parser.op_error(problem))?, edges.0, edges.1, edges.2))
}

fn print_cases(
    printer: &mut OpPrinter<'_>,
    _: Type,
    values: Option<DenseElementsAttr>,
    destinations: Vec<Block>,
    arguments: Vec<Values<'_>>,
    _: Vec<Vec<Type>>,
) {
    let ir = printer.ir();
    let cases = values.into_iter().flat_map(|values| each_case(ir, values)).zip(destinations).zip(arguments);
    printer.write("[");
    for (at, ((value, destination), arguments)) in cases.enumerate() {
        printer.write(if at == 0 { "" } else { "," });
        printer.indented(OpPrinter::newline);
        printer.display(value.display_signed());
        printer.write(": ");
        printer.successor_with_operands(destination, arguments);
    }
    printer.newline();
    printer.write("]");
}

impl Verify for SwitchOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (values, destinations) = (self.case_values(ir), self.successors(ir).len() - 1);
        let miscounted =
            |rule, given: u64| Err(self.error(ir, format_args!("needs {rule}: {destinations}, but has {given}")));
        let (cases, lists) = (values.map_or(0, |values| values.count(ir)), self.case_arguments(ir).len());
        if cases != destinations as u64 {
            return miscounted("one case value for each successor but the default", cases);
        }
        if lists != destinations {
            return miscounted("one list of operands for each case", lists as u64);
        }
        let wanted = self.value(ir).ty(ir);
        if let Some(given) = values.map(|values| values.element_type(ir)).filter(|&given| given != wanted) {
            let (wanted, given) = (wanted.display(ir), given.display(ir));
            let problem = format_args!("needs case values of the type that it switches on: {wanted}, but has {given}");
            return Err(self.error(ir, problem));
        }
        self.branch_weights(ir).map_or(Ok(()), |weights| check_weights(self.into(), ir, &weights))
    }
}

/// Where each of `groups` is, if they follow each other from `start`.
fn ranges_of(groups: Vec<Values<'_>>, mut start: usize) -> impl Iterator<Item = Range<usize>> {
    groups.into_iter().map(move |group| {
        start += group.len();
        start - group.len()..start
    })
}

impl Branch for SwitchOp {
    fn successor_operands(self, ir: &Ir) -> Vec<Range<usize>> {
        let default = self.default_arguments_range(ir);
        [default.clone()].into_iter().chain(ranges_of(self.case_arguments(ir), default.end)).collect()
    }

    fn can_pass(self, ir: &Ir, ty: Type) -> bool {
        LlvmType::accepts(ty, ir)
    }

    fn set_successor_operands(self, rewriter: &mut Rewriter<'_>, mut operands: Vec<Vec<Value>>) {
        self.set_default_arguments(rewriter, operands.remove(0));
        self.set_case_arguments(rewriter, operands);
    }

    fn taken_successor(self, ir: &FoldContext<'_>) -> Option<usize> {
        if self.successors(ir).len() == 1 {
            return Some(0);
        }
        let value = int_constant(ir, self.value(ir))?;
        Some(self.cases(ir).position(|case| case == value).map_or(0, |case| case + 1))
    }
}

/// Makes a plain branch of a switch that has a constant value, or no cases.
fn skip_decided_switch(op: SwitchOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir = &**rewriter;
    let taken = op.taken_successor(&FoldContext::new(ir)).ok_or("not a constant")?;
    let arguments = op.operands(ir).slice(op.successor_operands(ir).swap_remove(taken));
    NoMatch::unless(arguments.types().all(|ty| LlvmType::accepts(ty, ir)), "'llvm.br' passes only LLVM types")?;
    let branch = BrOp::build(op.successor(ir, taken), arguments);
    rewriter.replace_with(op, branch);
    Ok(())
}

/// Goes to the block that has this address. It is undefined behaviour if that is not one of its successors.
#[op(
    "llvm.indirectbr",
    traits(Terminator, Pure),
    implements(Verify, Branch),
    format = "$address `:` qualified(type($address)) `,` custom<Edges>($destinations, $arguments, type($arguments)) attr-dict"
)]
pub struct IndirectBrOp {
    address: Operand<PointerType>,
    /// The blocks that it may go to.
    destinations: Vec<Successor>,
    /// What it passes to each.
    #[sizes = "indbr_operand_segments"]
    arguments: Vec<Vec<Operand>>,
}

fn parse_edges(parser: &mut OpParser<'_, '_>) -> Result<Edges> {
    let mut edges = Edges::default();
    parser.each("[", "]", |parser| parser.successor_with_operands().map(|edge| edges.extend([edge])))?;
    Ok(edges)
}

fn print_edges(printer: &mut OpPrinter<'_>, destinations: Vec<Block>, arguments: Vec<Values<'_>>, _: Vec<Vec<Type>>) {
    printer.write("[");
    for (at, (&destination, arguments)) in destinations.iter().zip(arguments).enumerate() {
        printer.write(if at == 0 { "" } else { "," });
        printer.newline();
        printer.successor_with_operands(destination, arguments);
    }
    if !destinations.is_empty() {
        printer.newline();
    }
    printer.write("]");
}

impl Verify for IndirectBrOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (wanted, given) = (self.successors(ir).len(), self.arguments(ir).len());
        if given == wanted {
            return Ok(());
        }
        Err(self.error(ir, format_args!("needs one list of operands for each successor: {wanted}, but has {given}")))
    }
}

impl Branch for IndirectBrOp {
    fn successor_operands(self, ir: &Ir) -> Vec<Range<usize>> {
        ranges_of(self.arguments(ir), 1).collect()
    }

    fn can_pass(self, ir: &Ir, ty: Type) -> bool {
        LlvmType::accepts(ty, ir)
    }

    fn set_successor_operands(self, rewriter: &mut Rewriter<'_>, operands: Vec<Vec<Value>>) {
        self.set_arguments(rewriter, operands);
    }
}
