//! `convert-elementwise-to-linalg`

use stratir::builtin::{DYNAMIC, RankedTensorType};
use stratir::prelude::*;
use stratir_dialect_tensor::interfaces::Iteration;
use stratir_dialect_tensor::tensor::{EmptyOp, size};

use super::rewrite_each;
use crate::linalg::GenericOp;
use crate::linalg::structured::{identity_map, is_tensor, map_of, shape_of};

/// Turns each op inside `root` that is [`Elementwise`] and works on ranked tensors into a `linalg.generic`, whose body
/// is that op on scalars. An operand that is a scalar applies to all elements.
pub fn elementwise_to_linalg(rewriter: &mut Rewriter<'_>, root: Op) -> Result<()> {
    rewrite_each(rewriter, root, select, |rewriter, op| {
        convert(rewriter, op);
        Ok(())
    })
}

fn select(op: Op, ir: &Ir) -> Option<Op> {
    let is_ranked = |value: Value| is_tensor(value, ir) || !AnyTensor::accepts(value.ty(ir), ir);
    let suits = op.has_trait::<Elementwise>(ir)
        && op.operands(ir).any(|operand| is_tensor(operand, ir))
        && op.region_count(ir) == 0
        && !op.results(ir).is_empty()
        && op.operands(ir).chain(op.results(ir)).all(is_ranked);
    suits.then_some(op)
}

/// A destination for a result of this type. An operand of that type serves, so that it may be updated in place.
fn destination_for(rewriter: &mut Rewriter<'_>, op: Op, tensor: Value, ty: RankedTensorType) -> Value {
    let is_only_result = op.results(rewriter).len() == 1;
    if let Some(operand) = op.operands(rewriter).find(|operand| is_only_result && operand.ty(rewriter) == ty.into()) {
        return operand;
    }
    let shape = ty.shape(rewriter).iter().enumerate();
    let open: Vec<_> = shape.filter(|&(_, &size)| size == DYNAMIC).map(|(index, _)| index).collect();
    let sizes: Vec<_> = open.into_iter().map(|dimension| size(rewriter, tensor, dimension).value(rewriter)).collect();
    rewriter.create(EmptyOp::build(sizes, ty)).result(rewriter)
}

fn convert(rewriter: &mut Rewriter<'_>, op: Op) {
    let tensor = op.operands(rewriter).find(|&operand| is_tensor(operand, rewriter)).expect("the op was selected");
    let rank = shape_of(tensor, rewriter).len();
    let (identity, scalar) = (identity_map(rewriter, rank), map_of(rewriter, rank, []));
    let with_map = |operand| (operand, if is_tensor(operand, rewriter) { identity } else { scalar });
    let inputs: Vec<_> = op.operands(rewriter).map(with_map).collect();
    let types: Vec<RankedTensorType> = op.results(rewriter).map(|result| result.ty_as(rewriter)).collect();
    let destinations: Vec<_> = types.iter().map(|&ty| (destination_for(rewriter, op, tensor, ty), identity)).collect();
    let iterations = vec![Iteration::Parallel; rank];
    let generic = GenericOp::create(rewriter, &inputs, &destinations, &iterations, |rewriter, elements| {
        let state = OpState::of(rewriter, op).operands(elements[..inputs.len()].iter().copied());
        let state = state.result_types(types.iter().map(|ty| ty.element_type(rewriter)));
        rewriter.create(state).results(rewriter).to_vec()
    });
    rewriter.replace(op, generic.results(rewriter).to_vec());
}
