//! Passes an element that one trip stores and the next loads as a carried value, so that it does not wait for memory.

use stratir::prelude::*;
use stratir_dialect_std::arith::{AddIOp, MulIOp};
use stratir_dialect_std::scf::ForOp;

use crate::analysis::{Access, Body, Dependences, Distance, Linear};
use crate::counted::{carry, counts_by_one, guard, is_flat};
use crate::emit::Emit;

/// A load, and the store of the trip before whose value it gets.
pub(crate) struct Recurrence {
    load: Op,
    store: Op,
    subscripts: Vec<Linear>,
}

pub(crate) fn find(ir: &Ir, op: ForOp) -> Vec<Recurrence> {
    if !counts_by_one(ir, op) || !is_flat(ir, op) {
        return Vec::new();
    }
    let (body, counter) = (Body::of(ir, op), op.counter(ir));
    let (dependences, next) = (Dependences::new(ir, op, &body), Linear::unknown(counter).shifted(1));
    let recurrence = |load: &Access| {
        let mut terms = load.subscripts.iter().flat_map(Linear::terms);
        (!load.is_store() && terms.all(|term| term.0 == counter || !body.defines(term.0))).then_some(())?;
        let stores = || body.accesses.iter().filter(|access| access.competes_with(load));
        let feeds = |store: &&Access| {
            load.subscripts.iter().zip(&store.subscripts).all(|(own, its)| own.substituted(counter, &next).equals(its))
        };
        // If the store comes first, the loop is better left for vectors.
        let store = stores().find(feeds).filter(|store| load.op.is_before_in_block(ir, store.op))?;
        let disturbs = |other: &Access| {
            dependences.may_meet_in_a_trip(other, load)
                || (other.op != store.op && dependences.may_meet(other, load, &[Distance::within(counter, 2)]))
        };
        (!stores().any(disturbs)).then(|| Recurrence {
            load: load.op,
            store: store.op,
            subscripts: load.subscripts.clone(),
        })
    };
    body.accesses.iter().filter_map(recurrence).collect()
}

/// Only the first trip's loads are left, before the loop. Gives the loop, which has new results.
pub(crate) fn pass_on(rewriter: &mut Rewriter<'_>, mut op: ForOp, recurrences: &[Recurrence]) -> ForOp {
    guard(rewriter, op);
    for Recurrence { load, store, subscripts } in recurrences {
        let mut operands = vec![load.operand(rewriter, 0)];
        for subscript in subscripts {
            let first = subscript.substituted(op.counter(rewriter), &Linear::unknown(op.lower_bound(rewriter)));
            operands.push(compute(rewriter.before(op), &first));
        }
        let first = OpState::of(rewriter, *load).operands(operands);
        let first = rewriter.before(op).value(first);
        let argument = rewriter.add_argument(op.body(rewriter), first.ty(rewriter), load.location(rewriter));
        rewriter.replace(*load, [argument]);
        op = carry(rewriter, op, first, store.operand(rewriter, 0));
    }
    op
}

fn compute(rewriter: &mut Rewriter<'_>, sum: &Linear) -> Value {
    let mut total = rewriter.index(sum.constant());
    for &(value, factor) in sum.terms() {
        let factor = rewriter.index(factor);
        let term = rewriter.binary::<MulIOp>(value, factor);
        total = rewriter.binary::<AddIOp>(total, term);
    }
    total
}
