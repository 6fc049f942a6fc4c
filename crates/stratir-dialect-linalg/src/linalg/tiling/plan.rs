//! Which loops of an op can be cut, and which producers then go into its tiles.

use stratir::affine::{AffineBinaryOp, AffineExpr, AffineExprKind};
use stratir::prelude::*;
use stratir_dialect_std::arith::{AddFOp, AddIOp, MulFOp, MulIOp, OverflowFlags};
use stratir_dialect_tensor::interfaces::{AnyStructured, Iteration};

use super::as_tileable;
use crate::linalg::static_loop_sizes;
use crate::linalg::structured::{input_count, is_tensor, reads_operand};

/// The most producers in the tiles of one op.
const MOST_PRODUCERS: usize = 32;
/// The most operators in an index that is sliced.
const LARGEST_INDEX: u32 = 64;

/// Whether an index only adds constants and multiples of counters, none of them negative. A tile's indices are then those
/// of the first tile, plus an offset.
fn only_grows(index: &AffineExpr) -> bool {
    match index.kind() {
        AffineExprKind::Dim(_) => true,
        AffineExprKind::Constant(number) => number >= 0,
        AffineExprKind::Binary(AffineBinaryOp::Add, left, right) => only_grows(left) && only_grows(right),
        AffineExprKind::Binary(AffineBinaryOp::Mul, left, right) => only_grows(left) && right.as_constant() > Some(0),
        _ => false,
    }
}

fn can_cut(ir: &Ir, op: AnyStructured, counter: usize) -> bool {
    let maps = op.operand_maps(ir);
    let mut indices = maps.iter().flat_map(|map| map.value(ir).results());
    indices.all(|index| !index.uses_dim(counter as u32) || (index.size() <= LARGEST_INDEX && only_grows(index)))
}

/// Whether each value of the counter has a part of each destination to itself, and together they have all of it.
fn is_independent(ir: &Ir, op: AnyStructured, counter: usize) -> bool {
    let selects_part = |map: &stratir::builtin::AffineMapAttr| {
        let mut indices = map.value(ir).results().iter().filter(|index| index.uses_dim(counter as u32));
        indices.next().is_some_and(|index| index.as_dim().is_some()) && indices.next().is_none()
    };
    op.iterations(ir)[counter] == Iteration::Parallel
        && op.operand_maps(ir)[input_count(*op, ir)..].iter().all(selects_part)
}

/// `sizes`, with 0 for each loop whose tiles cannot be computed in any order.
pub(super) fn independent_loops(ir: &Ir, op: AnyStructured, sizes: &[i64]) -> Vec<i64> {
    let kept = |(at, &size)| if size > 0 && is_independent(ir, op, at) && can_cut(ir, op, at) { size } else { 0 };
    sizes.iter().enumerate().map(kept).collect()
}

/// `sizes`, with 0 for all but the other loops that can be cut.
pub(super) fn ordered_loops(ir: &Ir, op: AnyStructured, sizes: &[i64]) -> Vec<i64> {
    let (lengths, takes_any_order) = (static_loop_sizes(ir, op), only_accumulates(ir, op));
    let (mut kept, mut keeps_order) = (vec![0; sizes.len()], true);
    for at in (0..sizes.len()).filter(|&at| !is_independent(ir, op, at)) {
        if (keeps_order || takes_any_order) && can_cut(ir, op, at) {
            kept[at] = sizes[at];
        }
        // A later loop's tiles would come between this one's iterations.
        keeps_order &= kept[at] == 1 || lengths[at] == 1;
    }
    kept
}

/// Whether each destination is a sum or a product, whose terms may be taken in any order.
fn only_accumulates(ir: &Ir, op: AnyStructured) -> bool {
    let accumulates = |(operand, new): (usize, Value)| {
        let old = op.payload_argument(ir, operand).filter(|old| old.has_one_use(ir) && new.has_one_use(ir));
        new.defining_op(ir).is_some_and(|update| {
            // A promise not to overflow holds for one order alone.
            let may_wrap = update.cast::<AddIOp>(ir).map(|sum| sum.overflow_flags(ir));
            let may_wrap = may_wrap.or_else(|| Some(update.cast::<MulIOp>(ir)?.overflow_flags(ir)));
            (update.is::<AddFOp>(ir) || update.is::<MulFOp>(ir) || may_wrap == Some(OverflowFlags::NONE))
                && update.operands(ir).any(|each| Some(each) == old)
        })
    };
    let end = op.payload(ir).last_op(ir).expect("it was verified");
    (input_count(*op, ir)..).zip(end.operands(ir)).all(accumulates)
}

/// An op of which a tile computes a part.
pub(super) struct Plan {
    pub(super) op: AnyStructured,
    /// For each operand, the producer that computes the tile's part of it. Without one, that is a slice.
    pub(super) producers: Vec<Option<Plan>>,
}

impl Plan {
    /// If the tiles are not `independent`, they share parts of the destinations, whose producers then stay outside.
    pub(super) fn new(ir: &Ir, op: AnyStructured, sizes: &[i64], fuses: bool, are_independent: bool) -> Self {
        let is_cut: Vec<_> = sizes.iter().map(|&size| size > 0).collect();
        let fused_operands = if are_independent { op.operands(ir).len() } else { input_count(*op, ir) };
        Self::of(ir, op, &is_cut, fused_operands, &mut if fuses { MOST_PRODUCERS } else { 0 })
    }

    fn of(ir: &Ir, op: AnyStructured, is_cut: &[bool], fused_operands: usize, budget: &mut usize) -> Self {
        let mut producers = Vec::new();
        for (at, (operand, map)) in op.operands(ir).zip(op.operand_maps(ir)).enumerate() {
            let moves =
                |index: &AffineExpr| (0..).zip(is_cut).any(|(counter, &is_cut)| is_cut && index.uses_dim(counter));
            let is_sliced: Vec<_> = map.value(ir).results().iter().map(moves).collect();
            let is_wanted = at < fused_operands && *budget > 0 && is_sliced.contains(&true);
            let found = is_wanted.then(|| producer_of(ir, operand, op, &is_sliced)).flatten();
            producers.push(found.map(|(producer, is_cut)| {
                *budget -= 1;
                Self::of(ir, producer, &is_cut, usize::MAX, budget)
            }));
        }
        Self { op, producers }
    }

    /// The tensor that a destination is before any op of the tile has updated it.
    pub(super) fn origin_of(&self, ir: &Ir, destination: usize) -> Value {
        match &self.producers[destination] {
            Some(producer) => producer.origin_of(ir, producer.producers.len() - 1),
            None => self.op.operand(ir, destination),
        }
    }

    /// Erases the producers that nothing needs any more.
    pub(super) fn erase_producers(&self, rewriter: &mut Rewriter<'_>) {
        for producer in self.producers.iter().flatten() {
            if producer.op.is_live(rewriter) && producer.op.result_at(rewriter, 0).is_unused(rewriter) {
                rewriter.erase(*producer.op);
                producer.erase_producers(rewriter);
            }
        }
    }
}

/// The op that can compute a part of a tensor, and which of its loops are cut for that.
fn producer_of(ir: &Ir, tensor: Value, user: AnyStructured, is_sliced: &[bool]) -> Option<(AnyStructured, Vec<bool>)> {
    let op = tensor.defining_op(ir).filter(|op| is_tensor(tensor, ir) && op.results(ir).len() == 1)?;
    let op = as_tileable(ir, op).filter(|_| op != *user && op.is_effect_free(ir))?;
    let is_fill =
        op.operands(ir).enumerate().all(|(at, operand)| !(is_tensor(operand, ir) && reads_operand(op, ir, at)))
            && op.payload(ir).ops(ir).nth(1).is_none();
    (is_fill || (op.block(ir) == user.block(ir) && tensor.users(ir).all(|other| other == *user))).then_some(())?;
    let (map, mut is_cut) = (*op.operand_maps(ir).last()?, vec![false; op.iterations(ir).len()]);
    for (index, _) in map.value(ir).results().iter().zip(is_sliced).filter(|each| *each.1) {
        let counter = index.as_dim()? as usize;
        (is_independent(ir, op, counter) && can_cut(ir, op, counter)).then_some(())?;
        is_cut[counter] = true;
    }
    Some((op, is_cut))
}
