//! Comparisons.

use std::cmp::Ordering;

use stratir::builtin::IntegerAttr;
use stratir::num::{Int, IntComparison};
use stratir::prelude::*;

use super::{MaxSOp, MaxUOp, MinSOp, MinUOp, SubOp, narrow};
use stratir::comparisons;

/// How `index.cmp` compares. `s` reads the operands as signed, and `u` as unsigned.
#[enumeration(attribute = "index.cmp_predicate", format = "$value")]
pub enum CmpPredicate {
    Eq = 0,
    Ne = 1,
    Slt = 2,
    Sle = 3,
    Sgt = 4,
    Sge = 5,
    Ult = 6,
    Ule = 7,
    Ugt = 8,
    Uge = 9,
}

comparisons!(integers: CmpPredicate);

impl CmpPredicate {
    pub(super) fn is_signed(self) -> bool {
        IntComparison::from(self).is_signed()
    }

    fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    pub(super) fn accepts(self, order: Ordering) -> bool {
        IntComparison::from(self).accepts(order)
    }
}

/// Whether two indices are related as a predicate says.
#[op(
    "index.cmp",
    traits(Pure),
    implements(Fold),
    patterns(compare_terms),
    format = "`` $predicate `(` $lhs `,` $rhs `)` attr-dict"
)]
pub struct CmpOp {
    /// The relation.
    #[name = "pred"]
    predicate: Property<CmpPredicate>,
    /// The first operand.
    lhs: Operand<Index>,
    /// The second operand.
    rhs: Operand<Index>,
    /// The answer.
    result: OpResult<I1>,
}

/// A constant that a value equals, or else lies on one side of, as signed or unsigned numbers.
struct Bound {
    constant: Int,
    side: Ordering,
    is_signed: bool,
}

impl Bound {
    fn of(ir: &FoldContext<'_>, value: Value, predicate: CmpPredicate) -> Option<Self> {
        if let Some(constant) = ir.int(value) {
            return Some(Self { constant, side: Ordering::Equal, is_signed: predicate.is_signed() });
        }
        let (side, is_signed, op) = match value.defining_op(ir)? {
            op if op.is::<MaxSOp>(ir) => (Ordering::Greater, true, op),
            op if op.is::<MaxUOp>(ir) => (Ordering::Greater, false, op),
            op if op.is::<MinSOp>(ir) => (Ordering::Less, true, op),
            op if op.is::<MinUOp>(ir) => (Ordering::Less, false, op),
            _ => return None,
        };
        let bound = Self { constant: ir.int(op.operand(ir, 1))?, side, is_signed };
        (predicate.is_equality() || predicate.is_signed() == is_signed).then_some(bound)
    }

    /// The answer that all values within the bound give, where constants are as `resize` makes them.
    fn answer(&self, predicate: CmpPredicate, rhs: &Int, resize: fn(&Int) -> Int) -> Option<bool> {
        let (lhs, rhs) = (resize(&self.constant), resize(rhs));
        let order = if self.is_signed { lhs.cmp_signed(&rhs) } else { lhs.cmp_unsigned(&rhs) };
        let answer = predicate.accepts(order);
        let agrees = |order| predicate.accepts(order) == answer;
        (self.side.is_eq() || self.side == order || agrees(self.side) && agrees(Ordering::Equal)).then_some(answer)
    }
}

impl Fold for CmpOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (predicate, lhs, rhs) = (self.predicate(ir), self.lhs(ir), self.rhs(ir));
        if lhs == rhs {
            return Folded::to(IntegerAttr::from_bool(ir, predicate.accepts(Ordering::Equal)));
        }
        let (rhs, bound) = (ir.int(rhs)?, Bound::of(ir, lhs, predicate)?);
        let answer = bound.answer(predicate, &rhs, Int::clone)?;
        Folded::to((bound.answer(predicate, &rhs, narrow)? == answer).then(|| IntegerAttr::from_bool(ir, answer))?)
    }
}

/// `x - y == 0` becomes `x == y`. For an order that would be wrong, since the difference may wrap.
fn compare_terms(op: CmpOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir = &FoldContext::new(rewriter);
    NoMatch::unless(op.predicate(ir).is_equality(), "it tests an order")?;
    let find = |difference: Value, zero| {
        difference.defined_by::<SubOp>(ir).filter(|_| ir.int(zero).is_some_and(|zero| zero.is_zero()))
    };
    let difference = find(op.lhs(ir), op.rhs(ir)).or_else(|| find(op.rhs(ir), op.lhs(ir)));
    let terms = difference.ok_or("it compares no difference with zero")?.operands(ir).to_vec();
    rewriter.set_operands(op, terms);
    Ok(())
}
