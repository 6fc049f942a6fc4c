//! Whether a program may hold on to a buffer after the op that made it has run again.

use hashbrown::HashSet;
use stratir::prelude::*;

use crate::{func, memref};

/// How many uses of one buffer are followed in the functions that it is passed to, before one is taken to keep it.
const USES_IN_CALLEES: usize = 1024;

/// Whether anything but an access or a view is given the buffer, here or in a callee, and so may keep it.
pub(super) fn may_be_kept(ir: &Ir, buffer: Value) -> bool {
    let (mut pending, mut seen, mut budget) = (vec![(buffer, false)], HashSet::new(), USES_IN_CALLEES);
    while let Some((buffer, is_in_callee)) = pending.pop() {
        for used in buffer.uses(ir) {
            let user = used.op();
            budget -= usize::from(is_in_callee);
            if budget == 0 {
                return true;
            } else if let Some(view) = user.interface::<AnyView>(ir) {
                let views = user.results(ir).filter(|&result| view.view_source(ir, result) == Some(buffer));
                pending.extend(views.filter(|&view| seen.insert(view)).map(|view| (view, is_in_callee)));
            } else if let Some(call) = user.cast::<func::CallOp>(ir) {
                match received(ir, call, used.index()) {
                    Received::As(parameter) => pending.extend(seen.insert(parameter).then_some((parameter, true))),
                    Received::OnLoan => {}
                    Received::Unknown => return true,
                }
            } else if !only_accesses(ir, user, buffer) {
                return true;
            }
        }
    }
    false
}

/// What is known of how a callee takes one argument.
enum Received {
    As(Value),
    /// It promises not to keep it.
    OnLoan,
    Unknown,
}

fn received(ir: &Ir, call: func::CallOp, index: usize) -> Received {
    let callee = call.lookup_symbol(ir, call.callee(ir)).and_then(|callee| callee.interface::<AnyFunction>(ir));
    let Some(callee) = callee else { return Received::Unknown };
    if callee.argument_attributes(ir, index).is_some_and(|attributes| attributes.get(ir, "llvm.nocapture").is_some()) {
        return Received::OnLoan;
    }
    let is_known = callee.can_read_regions(ir) && callee.has_exact_definition(ir);
    let parameter = is_known.then(|| callee.body(ir).entry(ir)?.arguments(ir).get(index)).flatten();
    parameter.map_or(Received::Unknown, Received::As)
}

fn only_accesses(ir: &Ir, user: Op, buffer: Value) -> bool {
    match user.interface::<AnyPlainAccess>(ir).and_then(|access| access.plain_access(ir)) {
        Some(access) => access.value() != buffer,
        None => {
            user.is::<memref::AtomicRmwOp>(ir)
                || user.is::<memref::GenericAtomicRmwOp>(ir)
                || user.interface::<AnyBorrowsPointers>(ir).is_some()
        }
    }
}
