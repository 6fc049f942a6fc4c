//! The freedom that the rules on floats give to the payload of a structured op.

use stratir::builtin::ComplexType;
use stratir::prelude::*;
use stratir_dialect_std::arith::{AddFOp, FastMathFlags, MulFOp};
use stratir_dialect_std::complex::{ComplexRange, convert_complex_to_standard};
use stratir_dialect_std::math::FmaOp;
use stratir_dialect_std::transforms::approximate;
use stratir_dialect_tensor::interfaces::{AnyStructured, Iteration};

use super::cold::hot_nests;
use super::{operands_with_maps, replace};
use crate::linalg::structured::input_count;
use crate::linalg::{GenericOp, verify_structured};

/// Marks each sum and product over a reduction loop `reassoc`, so that it may be split once it is a plain loop, and
/// turns the functions of `math` in each payload into [polynomials](approximate), which can be vectorised.
pub fn relax_payloads(rewriter: &mut Rewriter<'_>, root: Op) {
    for nest in hot_nests(rewriter, root) {
        for op in accumulations(rewriter, nest) {
            match op.cast::<AddFOp>(rewriter) {
                Some(sum) => sum.set_fastmath(rewriter, sum.fastmath(rewriter) | FastMathFlags::REASSOC),
                None => {
                    let product = op.expect_cast::<MulFOp>(rewriter);
                    product.set_fastmath(rewriter, product.fastmath(rewriter) | FastMathFlags::REASSOC);
                }
            }
        }
        // With complex numbers in memory, a loop stays scalar, and there the C library is as fast.
        let is_complex = |ty: Type| ty.element_or_self(rewriter).is::<ComplexType>(rewriter);
        if !nest.operands(rewriter).types().any(is_complex)
            && nest.walk(rewriter).any(|op| op.results(rewriter).types().any(is_complex))
        {
            convert_complex_to_standard(rewriter, nest, ComplexRange::default());
        }
        for op in nest.payload(rewriter).ops(rewriter).collect::<Vec<_>>() {
            approximate(rewriter, op);
        }
    }
}

/// Turns each sum of products over a reduction loop into a `math.fma` that is marked `reassoc`. That pays where the
/// processor has the instruction.
pub fn fuse_multiply_adds(rewriter: &mut Rewriter<'_>, root: Op) {
    for mut nest in hot_nests(rewriter, root) {
        if sums_of_products(rewriter, nest).is_empty() || verify_structured(rewriter, *nest).is_err() {
            continue;
        }
        // The name of an op says what its payload is.
        if !nest.is::<GenericOp>(rewriter) {
            let operands = operands_with_maps(rewriter, nest);
            nest = replace(rewriter, nest, &operands).interface(rewriter).expect("it is structured");
        }
        for (sum, product) in sums_of_products(rewriter, nest) {
            let ir: &Ir = rewriter;
            let total = if sum.lhs(ir) == product.result(ir) { sum.rhs(ir) } else { sum.lhs(ir) };
            let fused = FmaOp::build(product.lhs(ir), product.rhs(ir), total).fastmath(FastMathFlags::REASSOC);
            rewriter.replace_with(sum, fused);
            rewriter.erase(product);
        }
    }
}

fn sums_of_products(ir: &Ir, nest: AnyStructured) -> Vec<(AddFOp, MulFOp)> {
    let with_product = |op: Op| {
        let sum = op.cast::<AddFOp>(ir).filter(|sum| Either::<F32, F64>::accepts(sum.result(ir).ty(ir), ir))?;
        let mut own = op.operands(ir).filter(|term| term.has_one_use(ir) && term.block(ir) == op.block(ir));
        Some((sum, own.find_map(|term| term.defined_by::<MulFOp>(ir))?))
    };
    accumulations(ir, nest).into_iter().filter_map(with_product).collect()
}

/// The additions and multiplications that are all that happens to the element of a destination.
pub(super) fn accumulations(ir: &Ir, nest: AnyStructured) -> Vec<Op> {
    let (iterations, maps) = (nest.iterations(ir), nest.operand_maps(ir));
    let end = nest.payload(ir).last_op(ir).filter(|_| iterations.contains(&Iteration::Reduction));
    let updates = end.into_iter().flat_map(|end| (input_count(*nest, ir)..).zip(end.operands(ir)));
    let accumulation = |(operand, new): (usize, Value)| {
        // An op may reduce into one destination, and write each element of another once.
        let indices = maps.get(operand)?.value(ir).results();
        let is_reduced = |(counter, kind): (u32, &Iteration)| {
            *kind == Iteration::Reduction && indices.iter().all(|index| index.as_dim() != Some(counter))
        };
        (0..).zip(&iterations).any(is_reduced).then_some(())?;
        let old = nest.payload_argument(ir, operand).filter(|old| old.has_one_use(ir) && new.has_one_use(ir))?;
        let op = new.defining_op(ir).filter(|op| op.is::<AddFOp>(ir) || op.is::<MulFOp>(ir))?;
        op.operands(ir).any(|operand| operand == old).then_some(op)
    };
    updates.filter_map(accumulation).collect()
}
