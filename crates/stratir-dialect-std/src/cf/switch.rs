//! The branch with any number of successors.

use std::ops::Range;

use hashbrown::HashSet;
use stratir::builtin::{DenseElementsAttr, IntegerType, VectorType};
use stratir::define::PropertyKind;
use stratir::num::Int;
use stratir::prelude::*;

use super::simplify::{branch_to_successor, skip_forwarding_blocks, take_known_successor};

/// The kind of property that lists the cases of a [`SwitchOp`]: dense elements, which a resource may hold.
#[derive(Debug)]
#[non_exhaustive]
pub struct CaseValues;

impl PropertyKind for CaseValues {
    type Value = DenseElementsAttr;

    fn describe() -> String {
        "dense elements, or a resource that holds all of its elements".into()
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        DenseElementsAttr::resolve(context, attribute).is_ok()
    }

    fn decode(attribute: Attribute, context: &Context) -> DenseElementsAttr {
        DenseElementsAttr::resolve(context, attribute).expect("the property holds dense elements")
    }

    fn encode(value: DenseElementsAttr, _: &Context) -> Attribute {
        value.into()
    }
}

/// Goes on in the block of the first case that equals an integer. A poison integer is undefined behaviour.
#[op(
    "cf.switch",
    traits(Pure, Terminator),
    implements(Branch, Verify),
    patterns(take_known_successor, drop_cases_like_default, skip_forwarding_blocks, use_earlier_switch),
    format = custom
)]
pub struct SwitchOp {
    /// The integer.
    flag: Operand<AnyInteger>,
    /// Where to go if no case equals it.
    default_dest: Successor,
    /// The values of that block's arguments.
    default_operands: Vec<Operand>,
    /// The value of each case, if there are any.
    case_values: Option<Property<CaseValues>>,
    /// The block of each case.
    case_dests: Vec<Successor>,
    /// The values of each such block's arguments.
    #[sizes = "case_operand_segments"]
    case_operands: Vec<Vec<Operand>>,
}

impl SwitchOp {
    /// Describes a switch from its cases: each a value, a block and that block's arguments.
    ///
    /// # Panics
    /// If there are cases, unless `flag` is an integer of the same width as their values.
    #[track_caller]
    pub fn with_cases(
        ir: &Ir,
        flag: Value,
        (default_dest, default_operands): (Block, Vec<Value>),
        cases: impl IntoIterator<Item = (Int, Block, Vec<Value>)>,
    ) -> SwitchOpBuilder {
        let (values, dests, operands): (Vec<_>, Vec<_>, Vec<_>) = cases.into_iter().collect();
        let values = (!values.is_empty()).then(|| {
            let ty = VectorType::fixed(ir, &[values.len() as i64], flag.ty(ir));
            DenseElementsAttr::from_ints(ir, ty, values).expect("each case must be as wide as the flag")
        });
        Self::build(flag, default_dest, default_operands, dests, operands).case_values(values)
    }

    /// The value of each case, in order.
    pub fn cases(self, ir: &Ir) -> impl Iterator<Item = Int> {
        let count = self.successors(ir).len() - 1;
        // A splat stores its value once.
        self.case_values(ir).into_iter().flat_map(|values| values.bits(ir).cycle()).take(count)
    }

    /// The index of the successor that is taken if the flag is `value`.
    fn successor_for(self, ir: &Ir, value: &Int) -> usize {
        self.cases(ir).position(|case| case == *value).map_or(0, |index| index + 1)
    }
}

impl Verify for SwitchOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (values, dests) = (self.case_values(ir), self.successors(ir).len() - 1);
        if let Some(values) = values.filter(|values| values.element_type(ir) != self.flag(ir).ty(ir)) {
            let (flag, cases) = (self.flag(ir).ty(ir).display(ir), values.element_type(ir).display(ir));
            return Err(self.error(ir, format_args!("compares {flag} with cases of type {cases}")));
        }
        let (values, lists) = (values.map_or(0, |values| values.count(ir)), self.case_operands(ir).len());
        if values != dests as u64 || lists != dests {
            let counts = format_args!("{values}, {dests} and {lists}");
            return Err(self.error(ir, format_args!("needs as many case values, blocks and operand lists: {counts}")));
        }
        Ok(())
    }
}

impl Branch for SwitchOp {
    fn successor_operands(self, ir: &Ir) -> Vec<Range<usize>> {
        let mut end = 1;
        let lists = std::iter::once(self.default_operands(ir)).chain(self.case_operands(ir));
        lists
            .map(|list| {
                end += list.len();
                end - list.len()..end
            })
            .collect()
    }

    fn set_successor_operands(self, rewriter: &mut Rewriter<'_>, operands: Vec<Vec<Value>>) {
        let mut lists = operands.into_iter();
        self.set_default_operands(rewriter, lists.next().unwrap_or_default());
        self.set_case_operands(rewriter, lists.collect());
    }

    fn taken_successor(self, ir: &FoldContext<'_>) -> Option<usize> {
        if self.successors(ir).len() == 1 {
            return Some(0);
        }
        Some(self.successor_for(ir, &ir.int(self.flag(ir))?))
    }
}

fn parse_edge(parser: &mut OpParser<'_, '_>) -> Result<(Block, Vec<Value>)> {
    parser.expect(":")?;
    let (block, names, types) = parser.successor_with_operands()?;
    Ok((block, parser.resolve_all(&names, &types)?))
}

/// MLIR reads a case as 64 bits, and wraps it to the flag's width. It cannot read wider ones.
fn parse_case(parser: &mut Parser<'_>, width: u32) -> Result<Int> {
    if width > 64 {
        return parser.int(IntegerType::signless(parser.context(), width).into());
    }
    let bits = if parser.at("-") { parser.integer::<i64>()? as u64 } else { parser.integer()? };
    Ok(Int::from_u64(width, bits))
}

impl OpSyntax for SwitchOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let flag = parser.operand()?;
        parser.expect(":")?;
        let ty = parser.type_as::<IntegerType>()?;
        let (flag, width) = (parser.resolve(flag, ty)?, ty.width(parser.context()));
        [",", "[", "default"].into_iter().try_for_each(|text| parser.expect(text))?;
        let (default, mut cases) = (parse_edge(parser)?, Vec::new());
        while parser.eat(",") {
            let (value, (block, operands)) = (parse_case(parser, width)?, parse_edge(parser)?);
            cases.push((value, block, operands));
        }
        parser.expect("]")?;
        parser.attribute_dictionary()?;
        parser.build(Self::with_cases(parser.ir(), flag, default, cases))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.write(" ");
        printer.value(self.flag(ir));
        printer.write(" : ");
        printer.ty(self.flag(ir).ty(ir));
        printer.write(", [");
        printer.newline();
        printer.write("  default: ");
        printer.successor_with_operands(self.default_dest(ir), self.default_operands(ir));
        for ((value, block), operands) in self.cases(ir).zip(self.successors(ir).skip(1)).zip(self.case_operands(ir)) {
            printer.write(",");
            printer.newline();
            printer.write("  ");
            // MLIR prints the widest values as 2^64 - 1, which would change the program.
            match value.to_u64() {
                Some(value) => printer.unsigned(value),
                None => printer.display(value.display_signed()),
            }
            printer.write(": ");
            printer.successor_with_operands(block, operands);
        }
        if self.case_values(ir).is_some() {
            printer.newline();
        }
        printer.write("]");
        printer.attribute_dictionary(self, &["case_values", "case_operand_segments", "operandSegmentSizes"]);
    }
}

/// Drops the cases that `is_needless` picks, and those that an earlier case hides.
fn drop_cases(
    op: SwitchOp,
    rewriter: &mut Rewriter<'_>,
    is_needless: impl Fn(&Int, Block, &Values<'_>) -> bool,
) -> Rewrite {
    let ir: &Ir = rewriter;
    let cases = || op.cases(ir).zip(op.successors(ir).skip(1)).zip(op.case_operands(ir));
    NoMatch::unless(cases().any(|((value, block), operands)| is_needless(&value, block, &operands)), "all are needed")?;
    let mut seen = HashSet::new();
    let kept = cases()
        .filter(|((value, block), operands)| seen.insert(value.clone()) && !is_needless(value, *block, operands))
        .map(|((value, block), operands)| (value, block, operands.collect()));
    let smaller = SwitchOp::with_cases(ir, op.flag(ir), (op.default_dest(ir), op.default_operands(ir).collect()), kept);
    rewriter.replace_with(op, smaller);
    Ok(())
}

fn drop_cases_like_default(op: SwitchOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (dest, passed) = (op.default_dest(rewriter), op.default_operands(rewriter).to_vec());
    drop_cases(op, rewriter, |_, block, operands| block == dest && operands.clone().eq(passed.iter().copied()))
}

/// If the only way here is from a switch on the same flag, then the flag is one of its cases, or none of them.
fn use_earlier_switch(op: SwitchOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let edge = op.block(ir).and_then(|block| block.single_use(ir)).ok_or("not exactly one edge leads here")?;
    let earlier = edge.op().cast::<SwitchOp>(ir).filter(|&earlier| earlier != op && earlier.flag(ir) == op.flag(ir));
    let earlier = earlier.ok_or("the predecessor does not switch on this flag")?;
    let Some(case) = edge.index().checked_sub(1) else {
        let excluded: HashSet<_> = earlier.cases(ir).collect();
        return drop_cases(op, rewriter, |value, _, _| excluded.contains(value));
    };
    let value = earlier.case_values(ir).and_then(|values| values.element(ir, case as u64)?.cast(ir));
    let value: stratir::builtin::IntegerAttr = value.ok_or("the case has no value")?;
    branch_to_successor(op.into(), op.successor_for(ir, value.value(ir)), rewriter)
}
