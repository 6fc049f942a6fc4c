//! The rules that all structured ops keep.

use smallvec::{SmallVec, smallvec};
use stratir::affine::AffineExpr;
use stratir::builtin::{AffineMapAttr, DYNAMIC};
use stratir::prelude::*;
use stratir_dialect_std::support::{Checked, check_count, check_type, require, shown};
use stratir_dialect_tensor::interfaces::AnyStructured;

use super::structured::{TensorOrMemRef, destinations_of, element_of, is_memref, is_tensor, plain_indices, shape_of};

/// Checks that the maps, shapes, results and payload of a
/// [`Structured`](stratir_dialect_tensor::interfaces::Structured) op agree. Your own op can call it from its
/// [`VerifyRegions`].
pub fn verify_structured(ir: &Ir, op: impl Into<Op>) -> Result<()> {
    let op = op.into();
    check_structured(op, ir).map_err(|problem| op.error(ir, problem))
}

fn check_structured(op: Op, ir: &Ir) -> Checked {
    let structured = op.interface::<AnyStructured>(ir).ok_or("is not a structured op")?;
    check_destinations(op, ir)?;
    check_kinds(op, ir)?;
    let shapes: SmallVec<[_; 4]> = op.operands(ir).map(|operand| shape_of(operand, ir)).collect();
    check_maps(ir, structured.iterations(ir).len(), &structured.operand_maps(ir), &shapes)?;
    check_payload(structured, ir)
}

/// Checks that the op has a result for each destination that is a tensor, of its type.
pub(super) fn check_destinations(op: Op, ir: &Ir) -> Checked {
    let destinations = destinations_of(op, ir);
    for ty in destinations.types() {
        require!(TensorOrMemRef::accepts(ty, ir), "needs ranked tensors or memrefs in `outs`, not {}", shown(ir, ty))?;
    }
    let tensors = destinations.filter(|&destination| is_tensor(destination, ir));
    check_count("one result for each tensor in `outs`", tensors.clone().count(), op.results(ir).len())?;
    for (tensor, result) in tensors.zip(op.results(ir)) {
        check_type(ir, "each result to have the type of its destination", tensor.ty(ir), result.ty(ir))?;
    }
    Ok(())
}

fn check_kinds(op: Op, ir: &Ir) -> Checked {
    let has_tensors = op.operands(ir).any(|operand| is_tensor(operand, ir));
    let has_memrefs = op.operands(ir).any(|operand| is_memref(operand, ir));
    require!(has_tensors != has_memrefs || op.operands(ir).is_empty(), "needs either tensors or memrefs, not both")?;
    for ty in op.operands(ir).types().filter(|&ty| !TensorOrMemRef::accepts(ty, ir)) {
        let is_unranked = AnyTensor::accepts(ty, ir) || AnyMemRef::accepts(ty, ir);
        require!(!is_unranked, "needs operands of known rank, not {}", shown(ir, ty))?;
    }
    Ok(())
}

/// Checks that each loop gets a size from the `shapes`, and that no index leaves its operand.
pub(super) fn check_maps(context: &Context, loops: usize, maps: &[AffineMapAttr], shapes: &[&[i64]]) -> Checked {
    check_count("one indexing map for each operand", shapes.len(), maps.len())?;
    for (operand, (map, shape)) in maps.iter().zip(shapes).enumerate() {
        let map = map.value(context);
        let (dims, results, rank) = (map.dim_count() as usize, map.results().len(), shape.len());
        require!(map.symbol_count() == 0, "cannot have symbols in the map of operand #{operand}")?;
        require!(dims == loops, "has {loops} loops, but the map of operand #{operand} takes {dims} counters")?;
        require!(results == rank, "needs {rank} indices for operand #{operand}, but its map gives {results}")?;
    }

    // The first dimension that a counter indexes gives its loop's size.
    let mut sizes: SmallVec<[Option<i64>; 8]> = smallvec![None; loops];
    for (counter, operand, dimension) in plain_indices(context, maps) {
        sizes[counter].get_or_insert(shapes[operand][dimension]);
    }
    if let Some(counter) = sizes.iter().position(Option::is_none) {
        return Err(format!("cannot tell the size of loop d{counter}, which is by itself the index of no operand"));
    }
    if sizes.contains(&Some(DYNAMIC)) {
        return Ok(());
    }
    let first: SmallVec<[i64; 8]> = smallvec![0; loops];
    let last: SmallVec<[i64; 8]> = sizes.iter().flatten().map(|size| size - 1).collect();
    for (operand, (map, shape)) in maps.iter().zip(shapes).enumerate() {
        for (dimension, (index, &size)) in map.value(context).results().iter().zip(*shape).enumerate() {
            check_index(index, [&first, &last], size)
                .map_err(|problem| format!("{problem} in dimension {dimension} of operand #{operand}"))?;
        }
    }
    Ok(())
}

/// Checks an index in the first and the last iteration.
fn check_index(index: &AffineExpr, corners: [&[i64]; 2], size: i64) -> Checked {
    if size == DYNAMIC || size == 0 {
        return Ok(());
    }
    if let Some(counter) = index.as_dim() {
        let wanted = corners[1][counter as usize] + 1;
        return require!(wanted == size, "needs a size of {wanted}, not {size},");
    }
    let [Some(first), Some(last)] = corners.map(|counters| index.evaluate(counters, &[])) else {
        return Err("has an index that overflows or divides by zero".into());
    };
    let (least, greatest) = (first.min(last), first.max(last));
    require!(least >= 0, "reaches the negative index {least}")?;
    require!(greatest < size, "reaches the index {greatest}, but has a size of {size},")
}

fn check_payload(op: AnyStructured, ir: &Ir) -> Checked {
    require!(op.regions(ir).any(|region| !region.is_empty(ir)), "needs a body")?;
    let (mut matched, arguments) = (0, op.payload(ir).arguments(ir).len());
    for (index, operand) in op.operands(ir).enumerate() {
        if let Some(element) = op.payload_argument(ir, index) {
            let wanted = element_of(operand.ty(ir), ir);
            check_type(ir, "each argument of its body to be an element of its operand", wanted, element.ty(ir))?;
            matched += 1;
        }
    }
    // An op of another dialect may give its payload only some of its operands.
    let is_linalg = op.name(ir).starts_with("linalg.");
    let wanted = if is_linalg { op.operands(ir).len() } else { matched };
    check_count("one argument of its body for each operand", wanted, arguments)
}

/// Checks the values that a payload's terminator gives to the destinations of `parent`.
pub(super) fn check_yielded(ir: &Ir, parent: Op, values: Values<'_>) -> Checked {
    let destinations = destinations_of(parent, ir);
    check_count("one value for each destination of the op around it", destinations.len(), values.len())?;
    for (destination, value) in destinations.zip(values) {
        let wanted = element_of(destination.ty(ir), ir);
        check_type(ir, "each value to be an element of its destination", wanted, value.ty(ir))?;
    }
    Ok(())
}

/// Checks the numbers of inputs and destinations of a named op.
pub(super) fn check_arity(op: Op, ir: &Ir, inputs: usize) -> Checked {
    let destinations = destinations_of(op, ir).len();
    check_count("one operand in `outs`", 1, destinations)?;
    check_count("its number of operands in `ins`", inputs, op.operands(ir).len() - destinations)
}

/// Checks that `positions` are distinct, and all below `rank`. Gives for each position whether it is among them.
pub(super) fn check_positions(what: &str, positions: &[i64], rank: usize) -> Result<Vec<bool>, String> {
    let mut is_listed = vec![false; rank];
    for &position in positions {
        let slot = usize::try_from(position).ok().and_then(|position| is_listed.get_mut(position));
        let slot = slot.ok_or_else(|| format!("has {position} in `{what}`, which is no dimension of rank {rank}"))?;
        require!(!std::mem::replace(slot, true), "has {position} twice in `{what}`")?;
    }
    Ok(is_listed)
}

/// Checks that two shapes are equal, with `?` in the same places.
pub(super) fn check_shape(what: &str, wanted: &[i64], given: &[i64]) -> Checked {
    if wanted == given { Ok(()) } else { Err(wrong_shape(what, wanted, given)) }
}

/// Checks that two shapes can be equal.
pub(super) fn check_compatible(what: &str, wanted: &[i64], given: &[i64]) -> Checked {
    let can_agree = |(&first, &second): (&i64, &i64)| first == second || first == DYNAMIC || second == DYNAMIC;
    let are_compatible = wanted.len() == given.len() && wanted.iter().zip(given).all(can_agree);
    if are_compatible { Ok(()) } else { Err(wrong_shape(what, wanted, given)) }
}

fn wrong_shape(what: &str, wanted: &[i64], given: &[i64]) -> String {
    let [wanted, given] = [wanted, given].map(stratir_dialect_std::support::shown_numbers);
    format!("needs {what} of the shape {wanted}, not {given}")
}

/// Implements `Verify` by each op's `check`.
macro_rules! checked {
    ($($op:ident),*) => {$(
        impl Verify for $op {
            fn verify_op(self, ir: &Ir) -> Result<()> {
                self.check(ir).map_err(|problem| self.error(ir, problem))
            }
        }
    )*};
}

pub(super) use checked;
