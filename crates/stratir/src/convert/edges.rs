//! Keeping a branch that no pattern converted in step with the blocks that it goes to.

use super::Converter;
use super::driver::ops_of_unit;
use crate::interfaces::AnyBranch;
use crate::{Block, Ir, Op, Result, Value};

/// Casts what each such branch passes to a converted block. Returns whether there was any.
pub(super) fn cast_passed_values(converter: &mut Converter<'_>, unit: Op) -> Result<bool> {
    if converter.former_types.is_empty() {
        return Ok(false);
    }
    let ir: &Ir = converter;
    let branches: Vec<_> = ops_of_unit(ir, unit)
        .filter(|op| op.successors(ir).any(|block| converter.former_types.contains_key(&block)))
        .filter_map(|op| op.interface::<AnyBranch>(ir))
        .collect();
    let mut has_changed = false;
    for branch in branches {
        let (mut passed, mut is_changed) = (branch.successor_values(converter), false);
        for (block, values) in branch.successors(converter).collect::<Vec<_>>().into_iter().zip(&mut passed) {
            if !is_stale(converter, block, values) {
                continue;
            }
            let is_available = values.iter().all(|value| value.defining_op(converter) != Some(*branch));
            converter.before(*branch);
            let new = converter.values(values).ok().filter(|_| is_available);
            let new = new.filter(|new| new.iter().all(|value| branch.can_pass(converter, value.ty(converter))));
            let cause = "cannot be converted, nor pass values of the types that its successor now takes";
            (*values, is_changed) = (new.ok_or_else(|| branch.error(converter, cause))?, true);
        }
        if is_changed {
            branch.set_successor_operands(converter, passed);
            has_changed = true;
        }
    }
    Ok(has_changed)
}

fn is_stale(converter: &Converter<'_>, block: Block, values: &[Value]) -> bool {
    let types = values.iter().map(|value| value.ty(converter));
    converter.former_types.get(&block).is_some_and(|former| types.eq(former.iter().copied()))
}
