//! The freedom that the rules on floats give to the payload of a structured op.

use stratir::prelude::*;
use stratir_dialect_std::arith::{AddFOp, FastMathFlags, MulFOp};
use stratir_dialect_std::transforms::approximate;
use stratir_dialect_tensor::interfaces::{AnyStructured, Iteration};

use crate::linalg::structured::input_count;

/// Marks each sum and product over a reduction loop `reassoc`, so that it may be split once it is a plain loop, and
/// turns the functions of `math` in each payload into [polynomials](approximate), which can be vectorised.
pub fn relax_payloads(rewriter: &mut Rewriter<'_>, root: Op) {
    for nest in root.walk(rewriter).filter_map(|op| op.interface::<AnyStructured>(rewriter)).collect::<Vec<_>>() {
        for op in accumulations(rewriter, nest) {
            match op.cast::<AddFOp>(rewriter) {
                Some(sum) => sum.set_fastmath(rewriter, sum.fastmath(rewriter) | FastMathFlags::REASSOC),
                None => {
                    let product = op.expect_cast::<MulFOp>(rewriter);
                    product.set_fastmath(rewriter, product.fastmath(rewriter) | FastMathFlags::REASSOC);
                }
            }
        }
        for op in nest.payload(rewriter).ops(rewriter).collect::<Vec<_>>() {
            approximate(rewriter, op);
        }
    }
}

/// The additions and multiplications that are all that happens to the element of a destination.
pub(super) fn accumulations(ir: &Ir, nest: AnyStructured) -> Vec<Op> {
    let end = nest.payload(ir).last_op(ir).filter(|_| nest.iterations(ir).contains(&Iteration::Reduction));
    let updates = end.into_iter().flat_map(|end| (input_count(*nest, ir)..).zip(end.operands(ir)));
    let accumulation = |(operand, new): (usize, Value)| {
        let old = nest.payload_argument(ir, operand).filter(|old| old.has_one_use(ir) && new.has_one_use(ir))?;
        let op = new.defining_op(ir).filter(|op| op.is::<AddFOp>(ir) || op.is::<MulFOp>(ir))?;
        op.operands(ir).any(|operand| operand == old).then_some(op)
    };
    updates.filter_map(accumulation).collect()
}
