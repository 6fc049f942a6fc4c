//! Which positions of a sweep take part.

use stratir::builtin::{IntegerType, VectorType};
use stratir::prelude::*;

use super::sweep::{Cells, Expander, Sweep};
use super::{shape_of, value};
use crate::arith::{self, CmpIPredicate};
use crate::memref::Mixed;
use crate::vector::{self, ConstantMaskOp, CreateMaskOp};

/// The cost of a lane that a guard may leave out.
pub(super) const GUARDED_COST: i64 = 8;

/// The op that makes `mask` from bounds.
pub(super) fn maker_of_box(ir: &Ir, mask: Value) -> Option<Op> {
    mask.defining_op(ir).filter(|op| op.is::<CreateMaskOp>(ir) || op.is::<ConstantMaskOp>(ir))
}

/// A position takes part if it is below each bound and its lane is set.
pub(super) struct Guard {
    bounds: Vec<Option<Value>>,
    lanes: Option<Cells>,
}

/// What a guard says of the lanes of one row.
pub(super) struct RowGuard {
    /// How many are within the bounds, unless all are.
    count: Option<Value>,
    lanes: Option<Value>,
    length: i64,
}

fn both(rw: &mut Rewriter<'_>, first: Option<Value>, second: Option<Value>) -> Option<Value> {
    match (first, second) {
        (Some(first), Some(second)) => Some(value(rw, arith::AndIOp::build(first, second))),
        _ => first.or(second),
    }
}

impl Guard {
    /// The guard for a sweep whose dimension `i` is the dimension `order[i]` of the mask.
    pub(super) fn new(
        rw: &mut Rewriter<'_>,
        expander: &mut Expander,
        sweep: Sweep,
        mask: Option<Value>,
        order: &[usize],
    ) -> Self {
        let mut guard = Self { bounds: vec![None; order.len()], lanes: None };
        let Some(mask) = mask else { return guard };
        if order.is_empty() {
            // A sweep with no dimensions has a mask of one lane.
            let ty = VectorType::fixed(rw, &[], IntegerType::signless(rw, 1));
            let lane = value(rw, vector::ShapeCastOp::build(mask, ty));
            guard.lanes = Some(expander.cells(rw, sweep, lane));
        } else if let Some(maker) = mask.defined_by::<CreateMaskOp>(rw) {
            guard.bounds = order.iter().map(|&dim| maker.bounds(rw).get(dim)).collect();
        } else if let Some(maker) = mask.defined_by::<ConstantMaskOp>(rw) {
            let (bounds, shape) = (maker.mask_dim_sizes(rw), shape_of(rw, mask));
            let bound = |&dim: &usize| (bounds[dim] < shape[dim]).then(|| Mixed::Static(bounds[dim]).value(rw));
            guard.bounds = order.iter().map(bound).collect();
        } else {
            let lanes = expander.transpose(rw, mask, order);
            guard.lanes = Some(expander.cells(rw, sweep, lanes));
        }
        guard
    }

    /// Leaves out the positions from `bound` on in one dimension.
    pub(super) fn limit(&mut self, rw: &mut Rewriter<'_>, dim: usize, bound: Value) {
        self.bounds[dim] = Some(self.bounds[dim].map_or(bound, |old| value(rw, arith::MinSIOp::build(old, bound))));
    }

    /// Whether the indices of a position, which may stop short of the last dimensions, are within the bounds.
    fn is_within(&self, rw: &mut Rewriter<'_>, position: &[Mixed]) -> Option<Value> {
        let mut all = None;
        for (index, bound) in position.iter().zip(&self.bounds).filter_map(|(index, bound)| Some((index, (*bound)?))) {
            let index = index.value(rw);
            let is_below = value(rw, arith::CmpIOp::build(CmpIPredicate::Slt, index, bound));
            all = both(rw, all, Some(is_below));
        }
        all
    }

    /// Whether an element takes part, unless all do.
    pub(super) fn element(&self, rw: &mut Rewriter<'_>, position: &[Mixed]) -> Option<Value> {
        let (is_within, is_set) =
            (self.is_within(rw, position), self.lanes.as_ref().map(|lanes| lanes.read(rw, position)));
        both(rw, is_within, is_set)
    }

    pub(super) fn row(&self, rw: &mut Rewriter<'_>, position: &[Mixed], length: i64) -> RowGuard {
        let mut count = self.bounds[position.len()];
        if let Some(is_within) = self.is_within(rw, position) {
            let (inside, none) = (count.unwrap_or_else(|| Mixed::Static(length).value(rw)), Mixed::Static(0).value(rw));
            count = Some(value(rw, arith::SelectOp::build(is_within, inside, none)));
        }
        RowGuard { count, lanes: self.lanes.as_ref().map(|lanes| lanes.read(rw, position)), length }
    }
}

impl RowGuard {
    /// The lanes that take part, unless all do.
    pub(super) fn mask(&self, rw: &mut Rewriter<'_>) -> Option<Value> {
        let ty = VectorType::fixed(rw, &[self.length], IntegerType::signless(rw, 1));
        let within = self.count.map(|count| value(rw, CreateMaskOp::build([count], ty)));
        both(rw, within, self.lanes)
    }

    /// Whether all lanes take part, if that is in doubt and one comparison tells.
    pub(super) fn is_full(&self, rw: &mut Rewriter<'_>) -> Option<Value> {
        let count = self.count.filter(|_| self.lanes.is_none())?;
        let length = Mixed::Static(self.length).value(rw);
        Some(value(rw, arith::CmpIOp::build(CmpIPredicate::Sge, count, length)))
    }
}
