//! The choice between two values.

use stratir::num::{Float, Int};
use stratir::prelude::*;

use super::matching::{complement_of, create_splat, int_of, other_than, poison_among};
use super::{CmpIOp, CmpIPredicate, ExtUIOp, XOrIOp, bool_like};
use stratir::elementwise::{Elements, Number};

/// One of two values of any type. A vector or tensor of conditions chooses each element by itself.
#[op(
    "arith.select",
    traits(Pure, Elementwise, ContextFree),
    implements(Verify, Fold),
    patterns(skip_inner_select, swap_on_negation, convert_condition),
    format = custom
)]
pub struct SelectOp {
    /// What chooses.
    condition: Operand<Like<I1>>,
    /// The result if it is true.
    true_value: Operand,
    /// The result if it is false.
    #[same_type(true_value)]
    false_value: Operand,
    /// What was chosen.
    #[same_type(true_value)]
    result: OpResult,
}

impl Verify for SelectOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (condition, ty) = (self.condition(ir).ty(ir), self.result(ir).ty(ir));
        if condition.is_signless(ir, 1) || Some(condition) == bool_like(ty, ir) {
            return Ok(());
        }
        Err(self.error(ir, format_args!("needs a condition that is i1, or has the shape of {}", ty.display(ir))))
    }
}

impl OpSyntax for SelectOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let condition = parser.operand()?;
        let mut next = || parser.expect(",").and_then(|()| parser.operand());
        let (yes, no) = (next()?, next()?);
        parser.attribute_dictionary()?;
        parser.expect(":")?;
        let first = parser.ty()?;
        let (condition_type, ty) = match parser.eat(",") {
            true => (first, parser.ty()?),
            false => (stratir::builtin::IntegerType::signless(parser.context(), 1).into(), first),
        };
        let condition = parser.resolve(condition, condition_type)?;
        let (yes, no) = (parser.resolve(yes, ty)?, parser.resolve(no, ty)?);
        parser.build(Self::build(condition, yes, no))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        let condition = self.condition(ir).ty(ir);
        printer.write(" ");
        printer.values(self.operands(ir));
        printer.attribute_dictionary(self, &[]);
        printer.write(" : ");
        printer.types(Some(condition).filter(|ty| !ty.is_signless(ir, 1)).into_iter().chain(self.results(ir).types()));
    }
}

impl SelectOp {
    fn choose_elements<T: Number>(self, ir: &FoldContext<'_>) -> Option<Attribute> {
        let conditions = Elements::<Int>::of(ir, self.condition(ir))?;
        let (yes, no) = (Elements::<T>::of(ir, self.true_value(ir))?, Elements::of(ir, self.false_value(ir))?);
        let choose =
            |(index, condition): (usize, &Int)| if condition.is_one() { &yes } else { &no }.get(index).cloned();
        let chosen = conditions.stored().iter().enumerate().map(choose).collect::<Option<_>>()?;
        Elements::Each(chosen).into_attribute(ir, self.result(ir).ty(ir))
    }
}

impl Fold for SelectOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (condition, yes, no) = (self.condition(ir), self.true_value(ir), self.false_value(ir));
        if let Some(known) = ir.int(condition) {
            return Folded::to(if known.is_one() { yes } else { no });
        }
        if yes == no || poison_among(ir, [yes]).is_some() {
            return Folded::to(no);
        }
        if poison_among(ir, [no]).is_some() {
            return Folded::to(yes);
        }
        if condition.ty(ir) == yes.ty(ir)
            && ir.int(yes).zip(ir.int(no)).is_some_and(|(yes, no)| yes.is_one() && no.is_zero())
        {
            return Folded::to(condition);
        }
        // Where the two are equal, it does not matter which is chosen.
        if let Some(compare) = condition.defined_by::<CmpIOp>(ir)
            && other_than(yes, (compare.lhs(ir), compare.rhs(ir))) == Some(no)
        {
            match compare.predicate(ir) {
                CmpIPredicate::Eq => return Folded::to(no),
                CmpIPredicate::Ne => return Folded::to(yes),
                _ => {}
            }
        }
        Folded::to(self.choose_elements::<Int>(ir).or_else(|| self.choose_elements::<Float>(ir))?)
    }
}

/// An operand that is a select on the same condition has already been decided.
fn skip_inner_select(op: SelectOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let decided = |index| {
        let inner = op.operand(ir, index).defined_by::<SelectOp>(ir)?;
        let chosen = inner.operand(ir, index);
        (inner.condition(ir) == op.condition(ir) && chosen != inner.result(ir)).then_some((index, chosen))
    };
    let (index, chosen) = decided(1).or_else(|| decided(2)).ok_or("no operand is a select on this condition")?;
    rewriter.set_operand(op, index, chosen);
    Ok(())
}

fn swap_on_negation(op: SelectOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let condition = complement_of(op.condition(rewriter), rewriter).ok_or("the condition is no negation")?;
    rewriter.set_operands(op, [condition, op.false_value(rewriter), op.true_value(rewriter)]);
    Ok(())
}

/// A choice between 1 and 0 is the condition, or its negation, at the result's width.
fn convert_condition(op: SelectOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let (yes, no) = int_of(op.true_value(ir), ir).zip(int_of(op.false_value(ir), ir)).ok_or("not two constants")?;
    NoMatch::unless(yes.is_one() && no.is_zero() || yes.is_zero() && no.is_one(), "not a choice between 1 and 0")?;
    let (mut value, ty) = (op.condition(ir), op.result(ir).ty(ir));
    let bools = value.ty(ir);
    let fits = Like::<SignlessInteger>::accepts(ty, ir) && bool_like(ty, ir) == Some(bools);
    NoMatch::unless(fits && value != op.result(ir), "no extension of the condition has this type")?;
    if yes.is_zero() {
        let ones = create_splat(rewriter, bools, Int::from_bool(true))?;
        value = rewriter.create(XOrIOp::build(value, ones)).result(rewriter);
    }
    if ty != bools {
        value = rewriter.create(ExtUIOp::build(value, ty)).result(rewriter);
    }
    rewriter.replace(op, [value]);
    Ok(())
}
