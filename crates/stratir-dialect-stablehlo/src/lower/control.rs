//! Loops and branches.

use std::ops::Range;

use stratir::builtin::DenseElementsAttr;
use stratir::prelude::*;

use super::code::{Term, Terms};
use super::{Lowering, body_of};
use crate::node::Node;
use crate::types::{Element, pick};
use crate::{AddOp, CompareOp, ComparisonDirection, ConstantOp};

/// Where the bound of a counted loop comes from.
enum Bound {
    /// A constant in the loop's condition.
    Constant(Op),
    /// A value from before the loop.
    Outer(Value),
}

fn returned(op: Op, ir: &Ir, region: usize) -> Vec<Value> {
    body_of(op, ir, region).last_op(ir).map(|end| end.operands(ir).to_vec()).unwrap_or_default()
}

fn is_one(value: Value, ir: &Ir) -> bool {
    let dense =
        value.defined_by::<ConstantOp>(ir).and_then(|op| Attribute::from(op.value(ir)).cast::<DenseElementsAttr>(ir));
    dense.and_then(|dense| dense.ints(ir)?.next()).is_some_and(|number| number.is_one())
}

/// Which carried value counts up in steps of 1, and to what, if the loop's condition tests only that.
fn counter_of(node: &Node, ir: &Ir, varying: &[usize]) -> Option<(usize, Bound)> {
    let (op, condition) = (node.op, body_of(node.op, ir, 0));
    let test = returned(op, ir, 0)[0].defined_by::<CompareOp>(ir)?;
    let (counter, bound) = (test.lhs(ir), test.rhs(ir));
    let at = (counter.argument_of(ir) == Some(condition)).then(|| counter.index(ir))?;
    let is_less = test.comparison_direction(ir) == ComparisonDirection::Lt
        && matches!(node.operands[at].element, Element::Signed(_));
    let is_all = condition.ops(ir).rev().skip(1).all(|op| op == *test || op.is::<ConstantOp>(ir));
    let step = returned(op, ir, 1)[at].defined_by::<AddOp>(ir)?;
    if !(is_less && is_all && step.lhs(ir) == body_of(op, ir, 1).argument(ir, at) && is_one(step.rhs(ir), ir)) {
        return None;
    }
    let bound = match bound.defining_op(ir) {
        _ if bound.block(ir) != Some(condition) => Bound::Outer(bound),
        Some(constant) => Bound::Constant(constant),
        None if varying.contains(&bound.index(ir)) => return None,
        None => Bound::Outer(op.operand(ir, bound.index(ir))),
    };
    Some((at, bound))
}

impl<'e> Lowering<'e> {
    /// A loop that counts becomes an `scf.for`, which the optimiser knows more about. What the body only hands on is
    /// not carried.
    pub(super) fn while_loop(&self, node: &Node, inits: &[Term<'e>]) -> Terms<'e> {
        let varying: Vec<_> = self.code.edit(|ir| {
            let (body, next) = (body_of(node.op, ir, 1), returned(node.op, ir, 1));
            (0..inits.len()).filter(|&at| next[at] != body.argument(ir, at)).collect()
        });
        let with_invariants = |carried: &[Term<'e>]| {
            let mut all = inits.to_vec();
            varying.iter().zip(carried).for_each(|(&at, &term)| all[at] = term);
            all
        };
        let step = |all: Terms<'e>| pick(&self.apply(node, 1, &all), &varying);
        let Some((at, bound)) = self.code.edit(|ir| counter_of(node, ir, &varying)) else {
            let condition = |carried: &[Term<'e>]| self.apply(node, 0, &with_invariants(carried))[0];
            let last =
                self.code.repeat_while(&pick(inits, &varying), condition, |carried| step(with_invariants(carried)));
            return with_invariants(&last);
        };
        let bound = self.term(match bound {
            Bound::Outer(value) => value,
            Bound::Constant(op) => {
                self.lower(&self.nodes[&op]);
                self.code.edit(|ir| op.result_at(ir, 0))
            }
        });
        with_invariants(&self.code.count([inits[at], bound], &pick(inits, &varying), |counter, carried| {
            let mut all = with_invariants(carried);
            all[at] = counter;
            step(all)
        }))
    }

    /// Halves the regions that may run. Without a sign, an index that names none is past them all.
    pub(super) fn case(&self, node: &Node, index: Term<'e>, regions: Range<usize>) -> Terms<'e> {
        if regions.len() == 1 {
            return self.apply(node, regions.start, &[]);
        }
        let middle = regions.start + regions.len() / 2;
        let is_early = index.taken_as(Element::Unsigned(32)).below(middle as i64);
        let (early, late) = (regions.start..middle, middle..regions.end);
        self.code.choose(is_early, &node.results, || self.case(node, index, early), || self.case(node, index, late))
    }
}
