//! Puts the independent chains of a long trip side by side.
//!
//! A polynomial is a chain in which each op waits for the one before. A processor looks only some dozens of instructions
//! ahead for other work, so it idles unless chains take turns in the text.

use std::collections::VecDeque;

use hashbrown::HashMap;
use stratir::prelude::*;
use stratir_dialect_std::{arith, math};

use crate::counted::{exit, is_arithmetic, statements};

/// A block with no more ops than this is within the processor's sight.
const SHORT: usize = 48;
/// How far ahead an op is looked for. More would keep more values alive than there are registers.
const WINDOW: usize = 64;
/// How many ops can start before a result is there.
const LATENCY: usize = 3;
const DIVISION_LATENCY: usize = 12;

/// Reorders the arithmetic of a block. All other ops keep their order.
pub(super) fn interleave(rewriter: &mut Rewriter<'_>, block: Block) {
    let (ir, mut waiting): (&Ir, VecDeque<Op>) = (rewriter, statements(rewriter, block).into());
    if waiting.len() <= SHORT || waiting.iter().any(|op| op.region_count(ir) > 0) {
        return;
    }
    let (mut finished, mut order) = (HashMap::<Op, usize>::new(), Vec::new());
    while !waiting.is_empty() {
        let now = order.len();
        let start_of = |op: Op| {
            let mut producers =
                op.operands(ir).filter_map(|value| value.defining_op(ir)).filter(|op| op.block(ir) == Some(block));
            producers.try_fold(now, |start, producer| Some(start.max(*finished.get(&producer)?)))
        };
        let first_access = waiting.iter().take(WINDOW).position(|&op| !is_arithmetic(ir, op));
        let may_go = |&(at, &op): &(usize, &Op)| is_arithmetic(ir, op) || Some(at) == first_access;
        let ready = waiting.iter().take(WINDOW).enumerate().filter(may_go);
        let (start, at) = ready.filter_map(|(at, &op)| Some((start_of(op)?, at))).min().expect("the first is ready");
        let op = waiting.remove(at).expect("it was found there");
        finished
            .insert(op, start + if is_any!(op, ir, arith::DivFOp, math::SqrtOp) { DIVISION_LATENCY } else { LATENCY });
        order.push(op);
    }
    let end = exit(ir, block);
    for op in order {
        rewriter.move_op(op, InsertPoint::Before(end));
    }
}
