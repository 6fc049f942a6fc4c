//! Chooses the order of a tensor's dimensions, so that the loops over it have a long run of neighbours for vectors.

use stratir::affine::AffineMap;
use stratir::builtin::{AffineMapAttr, RankedTensorType};
use stratir::prelude::*;
use stratir_dialect_tensor::interfaces::{AnyStructured, Iteration};
use stratir_dialect_tensor::tensor::EmptyOp;

use super::products::is_product;
use super::views::Filling;
use super::{as_tensor_nest, operands_with_maps, rebuild, replace};
use crate::linalg::structured::{identity_map, input_count, is_tensor, map_of, shape_of};
use crate::linalg::{FillOp, GenericOp};

/// A dimension of at most this size does not fill a vector, and one of at least that does.
const SHORT: i64 = 3;
const LONG: i64 = 8;
/// Adding up the lanes of a row's sum costs as much as a row of about this length.
const LONGEST_ROW: i64 = 128;
/// The most elements of a matrix that is transposed before a loop.
const MAX_TRANSPOSED: u64 = 1 << 16;
const MAX_USES: usize = 8;

/// Inside `root`, transposes before a loop each small matrix whose rows the loop multiplies by a vector, and makes a last
/// dimension of two or three the first, in each tensor that only passes between structured ops.
pub fn reorder_dimensions(rewriter: &mut Rewriter<'_>, root: Op) {
    let structured =
        |ir: &Ir| root.walk(ir).filter(|op| op.interface::<AnyStructured>(ir).is_some()).collect::<Vec<_>>();
    for op in structured(rewriter) {
        as_live_nest(rewriter, op).and_then(|nest| transpose_before_loop(rewriter, nest));
    }
    // From the last, since a change rebuilds the op and its users.
    for op in structured(rewriter).into_iter().rev() {
        as_live_nest(rewriter, op).and_then(|nest| put_short_first(rewriter, nest));
    }
}

fn as_live_nest(ir: &Ir, op: Op) -> Option<AnyStructured> {
    as_tensor_nest(ir, op.is_live(ir).then_some(op)?)
}

/// The order that has the last of these dimensions first.
fn last_first(rank: usize) -> impl Iterator<Item = usize> + Clone {
    (rank - 1..rank).chain(0..rank - 1)
}

fn rotated_map(ir: &Ir, map: AffineMapAttr) -> AffineMapAttr {
    let old = map.value(ir);
    let indices = last_first(old.results().len()).map(|at| old.results()[at].clone());
    AffineMapAttr::new(ir, AffineMap::new(old.dim_count(), 0, indices))
}

/// An empty tensor like this one, which has a static shape, but with the last dimension first.
fn rotated_empty(rewriter: &mut Rewriter<'_>, tensor: Value) -> Value {
    let (shape, element) = (shape_of(tensor, rewriter), tensor.ty(rewriter).element_or_self(rewriter));
    let ty =
        RankedTensorType::new(rewriter, last_first(shape.len()).map(|at| shape[at]).collect::<Vec<_>>(), element, None);
    rewriter.create(EmptyOp::build([], Type::from(ty))).result(rewriter)
}

fn transpose_before_loop(rewriter: &mut Rewriter<'_>, nest: AnyStructured) -> Option<()> {
    let ir: &Ir = rewriter;
    let around = nest.parent_op(ir).filter(|op| op.interface::<AnyLoop>(ir).is_some() && is_product(ir, nest))?;
    let (mut operands, iterations) = (operands_with_maps(ir, nest), nest.iterations(ir));
    let has_short_rows = |&(matrix, map): &(Value, AffineMapAttr)| {
        let kinds: Vec<_> =
            map.value(ir).results().iter().map(|index| Some(iterations[index.as_dim()? as usize])).collect();
        iterations.len() == 2
            && kinds == [Some(Iteration::Parallel), Some(Iteration::Reduction)]
            && matches!(shape_of(matrix, ir), [LONG..=i64::MAX, 0..=LONGEST_ROW])
            && matrix.ty(ir).element_count(ir).is_some_and(|count| count <= MAX_TRANSPOSED)
            && matrix.block(ir).is_some_and(|block| block.parent_op(ir) != around)
    };
    let (matrix, map) = operands.iter_mut().find(|operand| has_short_rows(operand))?;
    let (from, to) = (identity_map(ir, 2), map_of(ir, 2, last_first(2)));
    let empty = rotated_empty(rewriter.before(around), *matrix);
    let transposed =
        GenericOp::create(rewriter, &[(*matrix, from)], &[(empty, to)], &[Iteration::Parallel; 2], |_, all| [all[0]]);
    (*matrix, *map) = (transposed.result_at(rewriter, 0), rotated_map(rewriter, *map));
    replace(rewriter, nest, &operands);
    Some(())
}

fn put_short_first(rewriter: &mut Rewriter<'_>, nest: AnyStructured) -> Option<()> {
    let ir: &Ir = rewriter;
    let [result] = *nest.results(ir).to_vec().as_array()?;
    let is_plain =
        result.ty(ir).element_count(ir).is_some() && result.ty_as::<RankedTensorType>(ir).encoding(ir).is_none();
    (is_plain
        && matches!(shape_of(result, ir), [.., LONG..=i64::MAX, 2..=SHORT])
        && result.uses(ir).nth(MAX_USES).is_none())
    .then_some(())?;
    let reader = |used: stratir::Use| {
        // One inside another's payload would be gone once that is rebuilt.
        let user = as_tensor_nest(ir, used.op()).filter(|user| user.block(ir) == nest.block(ir))?;
        (used.index() < input_count(*user, ir)).then_some(user)
    };
    let users: Vec<_> = result.uses(ir).map(reader).collect::<Option<_>>()?;
    let mut operands = operands_with_maps(ir, nest);
    let (old, map) = operands.pop().filter(|last| is_tensor(last.0, ir))?;
    let filling = Filling::of(ir, old);
    (filling.is_some() || old.defined_by::<EmptyOp>(ir).is_some()).then_some(())?;

    let mut destination = rotated_empty(rewriter.before(nest), result);
    if let Some(filling) = filling {
        let value = filling.value(rewriter);
        destination = FillOp::create(rewriter, value, destination).result_at(rewriter, 0);
    }
    operands.push((destination, rotated_map(rewriter, map)));
    let rotated = rebuild(rewriter, nest, &operands).result_at(rewriter, 0);
    for user in users {
        // One that reads it twice is listed twice.
        if user.is_live(rewriter) {
            let mut operands = operands_with_maps(rewriter, user);
            for operand in operands.iter_mut().filter(|operand| operand.0 == result) {
                *operand = (rotated, rotated_map(rewriter, operand.1));
            }
            replace(rewriter, user, &operands);
        }
    }
    rewriter.erase(*nest);
    Some(())
}
