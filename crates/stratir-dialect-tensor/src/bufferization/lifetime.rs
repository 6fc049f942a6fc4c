//! Following a buffer through its views.

use stratir::prelude::*;
use stratir_dialect_std::{arith, memref};

/// How many views and users one question looks at. Past that, the answer is the cautious one.
const MAX_STEPS: usize = 1 << 12;

pub(super) fn is_buffer(value: Value, ir: &Ir) -> bool {
    AnyMemRef::accepts(value.ty(ir), ir)
}

/// The buffer that `view` is directly a view of.
pub(super) fn viewed(view: Value, ir: &Ir) -> Option<Value> {
    view.defining_op(ir)?.interface::<AnyView>(ir)?.view_source(ir, view)
}

/// The buffer that `view` lies in, or one between the two if the chain is very long.
pub(super) fn base_of(view: Value, ir: &Ir) -> Value {
    std::iter::successors(Some(view), |&each| viewed(each, ir)).take(MAX_STEPS).last().unwrap_or(view)
}

/// Whether `holds` accepts each user of a buffer and of its views, with the value that it uses. Views are not asked.
pub(super) fn all_users(ir: &Ir, buffer: Value, steps: usize, mut holds: impl FnMut(Op, Value) -> bool) -> bool {
    let (mut pending, mut steps) = (vec![buffer], 0..steps);
    while let Some(view) = pending.pop() {
        for user in view.users(ir) {
            let count = pending.len();
            pending.extend(user.results(ir).filter(|&result| viewed(result, ir) == Some(view)));
            if steps.next().is_none() || pending.len() == count && !holds(user, view) {
                return false;
            }
        }
    }
    true
}

/// Whether an op that is not sure to come before `reader` may write or free a buffer, by name.
pub(super) fn may_change(ir: &Ir, buffer: Value, reader: Op) -> bool {
    !all_users(ir, buffer, MAX_STEPS, |user, _| {
        let mut around = std::iter::once(user).chain(user.ancestors(ir));
        let is_earlier =
            around.find(|op| op.block(ir) == reader.block(ir)).is_some_and(|op| op.is_before_in_block(ir, reader));
        is_earlier || user.effects(ir).is_some_and(|effects| effects.are_all(EffectKind::Read))
    })
}

/// Whether an op does no more with a buffer than to use it while it runs. `view` is the operand.
pub(super) fn only_borrows(ir: &Ir, user: Op, view: Value) -> bool {
    let is_address_kept = user.is::<memref::ExtractAlignedPointerAsIndexOp>(ir)
        && !user.result_at(ir, 0).users(ir).all(|user| user.is::<arith::CmpIOp>(ir));
    let is_stored = user.cast::<memref::StoreOp>(ir).is_some_and(|store| store.value(ir) == view);
    let is_wrapped = user.is::<super::ToTensorOp>(ir) || user.is::<stratir::builtin::UnrealizedConversionCastOp>(ir);
    let is_understood =
        user.effects(ir).is_some() || user.interface::<AnyCall>(ir).is_some() || user.region_count(ir) > 0;
    is_understood && !is_address_kept && !is_stored && !is_wrapped && !user.is::<memref::DmaStartOp>(ir)
}

pub(super) fn frees(ir: &Ir, op: Op) -> bool {
    op.is::<memref::DeallocOp>(ir) || op.is::<memref::ReallocOp>(ir) || op.is::<super::DeallocOp>(ir)
}
