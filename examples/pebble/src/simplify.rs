//! Folds and patterns. `canonicalize`, `sccp` and `-O` find them through the ops' definitions.

use stratir::builtin::IntegerAttr;
use stratir::matchers::*;
use stratir::num::Int;
use stratir::prelude::*;

use crate::dialect::{AddOp, CompareOp, ConstantOp, MulOp, Relation, SubOp};

fn evaluate(ir: &FoldContext<'_>, op: Op, operation: impl Fn(&Int, &Int) -> Int) -> Option<Folded> {
    let result = operation(&ir.int(op.operand(ir, 0))?, &ir.int(op.operand(ir, 1))?);
    Folded::to(IntegerAttr::new(ir, op.result_at(ir, 0).ty(ir), result))
}

impl Fold for ConstantOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(self.value(ir))
    }
}

impl Fold for AddOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        match AddOp::binary(any(), zero()).find_in_fold(ir, self.result(ir)) {
            Some((_, x, _)) => Folded::to(x),
            None => evaluate(ir, *self, Int::wrapping_add),
        }
    }
}

impl Fold for SubOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        evaluate(ir, *self, Int::wrapping_sub)
    }
}

impl Fold for MulOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        evaluate(ir, *self, Int::wrapping_mul)
    }
}

impl Fold for CompareOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        evaluate(ir, *self, |lhs, rhs| match self.relation(ir) {
            Relation::Less => Int::from_bool(lhs.to_i64() < rhs.to_i64()),
            Relation::Equal => Int::from_bool(lhs == rhs),
        })
    }
}

/// `(x + 1) + 2` becomes `x + 3`, with the terms in any order.
pub(crate) fn merge_offsets(op: AddOp, rw: &mut Rewriter<'_>) -> Rewrite {
    let twice = AddOp::binary(AddOp::binary(any(), int()), int());
    let (_, (_, x, first), second) = twice.find(rw, op.result(rw)).ok_or("it does not add two constants")?;
    let offset = rw.create(ConstantOp::build(IntegerAttr::new(rw, x.ty(rw), first.wrapping_add(&second))));
    rw.replace_with(op, AddOp::build(x, offset.result(rw)));
    Ok(())
}

/// `(a + b) - b` becomes `a`.
pub(crate) fn cancel_term(op: SubOp, rw: &mut Rewriter<'_>) -> Rewrite {
    let (_, a, _) = AddOp::binary(any(), exactly(op.rhs(rw))).find(rw, op.lhs(rw)).ok_or("nothing cancels")?;
    rw.replace(op, [a]);
    Ok(())
}
