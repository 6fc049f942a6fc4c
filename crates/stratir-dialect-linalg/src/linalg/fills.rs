//! The canonicalizations around `linalg.fill` on tensors.

use stratir::builtin::AffineMapAttr;
use stratir::prelude::*;
use stratir_dialect_tensor::interfaces::AnyStructured;
use stratir_dialect_tensor::tensor::{CollapseShapeOp, ExpandShapeOp, ExtractOp};

use super::simplify::moved_operands;
use super::structured::{input_count, reads_operand, result_types};
use super::{FillOp, YieldOp};

impl FillOp {
    /// Creates one that fills a tensor or memref with a value of its element type.
    pub fn create(rewriter: &mut Rewriter<'_>, value: Value, destination: Value) -> Self {
        let op = rewriter.create(Self::build([value], [destination], result_types(rewriter, &[destination])));
        rewriter.fill_region(op.body(rewriter), [value.ty(rewriter); 2], |rewriter, arguments| {
            rewriter.create(YieldOp::build([arguments[0]]));
        });
        op
    }

    fn value(self, ir: &Ir) -> Value {
        self.operand(ir, 0)
    }

    fn destination(self, ir: &Ir) -> Value {
        self.operand(ir, 1)
    }
}

/// An op that gives all of its destination the elements of a filled tensor is a fill.
pub(super) fn fill_instead_of_moving(
    op: AnyStructured,
    maps: &[AffineMapAttr],
    rewriter: &mut Rewriter<'_>,
) -> Rewrite {
    let ir: &Ir = rewriter;
    let sources = moved_operands(op, ir).ok_or("it computes")?;
    let &[source] = &sources[..] else { return NoMatch::because("it has several destinations") };
    let fill = op.operand(ir, source).defined_by::<FillOp>(ir).ok_or("the source is not filled")?;
    let destination = input_count(*op, ir);
    NoMatch::unless(maps[destination].value(ir).is_permutation(), "it may leave elements out")?;
    let new = FillOp::create(rewriter, fill.value(rewriter), op.operand(rewriter, destination));
    rewriter.replace(*op, [new.result_at(rewriter, 0)]);
    Ok(())
}

/// A destination whose elements are all replaced unseen need not be filled first.
pub(super) fn skip_overwritten_fills(
    op: AnyStructured,
    maps: &[AffineMapAttr],
    rewriter: &mut Rewriter<'_>,
) -> Rewrite {
    let ir: &Ir = rewriter;
    let unfilled = |index: usize| {
        let fill = op.operand(ir, index).defined_by::<FillOp>(ir)?;
        let is_overwritten = !reads_operand(op, ir, index) && maps[index].value(ir).is_permutation();
        (is_overwritten && fill.destination(ir) != op.operand(ir, index)).then(|| (index, fill.destination(ir)))
    };
    let (index, tensor) = (input_count(*op, ir)..maps.len()).find_map(unfilled).ok_or("no fill is overwritten")?;
    rewriter.set_operand(*op, index, tensor);
    Ok(())
}

/// An element of a filled tensor is the value, and its reshape is the fill of a reshape.
pub(super) fn simplify_users_of_fill(op: AnyStructured, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let fill = op.cast::<FillOp>(ir).ok_or("it is no fill")?;
    let result = fill.results(ir).next().ok_or("it fills a memref")?;
    let is_simpler =
        |user: &Op| user.is::<ExtractOp>(ir) || user.is::<CollapseShapeOp>(ir) || user.is::<ExpandShapeOp>(ir);
    let users: Vec<_> = result.users(ir).filter(is_simpler).collect();
    NoMatch::unless(!users.is_empty(), "no user gains from knowing the value")?;
    let (value, destination) = (fill.value(ir), fill.destination(ir));
    // In code that cannot be reached, a user may give the fill its operands.
    let feeds_fill = |user: &Op| [value, destination].contains(&user.result_at(ir, 0));
    NoMatch::unless(destination != result && !users.iter().any(feeds_fill), "it depends on itself")?;
    for user in users {
        if user.is::<ExtractOp>(rewriter) {
            rewriter.replace(user, [value]);
            continue;
        }
        let reshaped = user.result_at(rewriter, 0);
        rewriter.set_operand(user, 0, destination);
        let new = FillOp::create(rewriter.set_insertion_point(InsertPoint::After(user)), value, reshaped);
        rewriter.replace_uses_if(reshaped, new.result_at(rewriter, 0), |_, used| used.op() != *new);
    }
    Ok(())
}
