//! The bounds of counters and of computed indices.

use std::ops::RangeInclusive;

use stratir::affine::AffineBounds;
use stratir::analysis::{IntRange, RangeContext};
use stratir::num::Int;
use stratir::prelude::*;
use stratir_dialect_std::memref::{DimOp, Mixed};
use stratir_dialect_std::support::constant_index;

use super::simplify::Extreme;
use super::{ApplyOp, BoundMap, DelinearizeIndexOp, Extent, ForOp, MaxOp, MinOp, ParallelOp};

type Range = RangeInclusive<i64>;

const ANY: Range = i64::MIN..=i64::MAX;
/// How many definitions are followed for one operand, and how many operands each of them may have.
const MOST_DEFINITIONS: usize = 6;
const MOST_OPERANDS: usize = 16;

/// Tells the range of a value.
type Source<'a> = &'a mut dyn FnMut(Value) -> Range;

fn bounds_from(map: &BoundMap, source: Source<'_>) -> AffineBounds {
    let dims: Vec<_> = map.dims().iter().map(|&value| source(value)).collect();
    AffineBounds::new(dims, map.symbols().iter().map(|&value| source(value)))
}

fn extreme_range(map: &BoundMap, extreme: Extreme, source: Source<'_>) -> Option<Range> {
    let bounds = bounds_from(map, source);
    let ranges: Vec<_> = map.results().iter().map(|result| result.range(&bounds)).collect();
    Some(extreme.of(ranges.iter().map(|range| *range.start()))?..=extreme.of(ranges.iter().map(|range| *range.end()))?)
}

/// Nothing is said if the loop cannot run, or if its step is not valid.
fn counter_range(extent: &Extent, source: Source<'_>) -> Option<Range> {
    let (first, latest_first) = extreme_range(extent.lower(), Extreme::Max, source)?.into_inner();
    let mut last = extreme_range(extent.upper(), Extreme::Min, source)?.end().checked_sub(1)?;
    if first > last || extent.step() <= 0 {
        return None;
    }
    if first == latest_first {
        last -= (last.abs_diff(first) % extent.step().unsigned_abs()) as i64;
    }
    Some(first..=last)
}

/// The range of `value`, which an op of this dialect defines, given those of that op's operands.
fn own_range(ir: &Ir, op: Op, value: Value, source: Source<'_>) -> Option<Range> {
    let is_argument = value.argument_of(ir).is_some();
    if let Some(op) = op.cast::<ForOp>(ir).filter(|_| is_argument && value.index(ir) == 0) {
        counter_range(&Extent::new(op.lower_bound(ir), op.upper_bound(ir), op.step(ir)), source)
    } else if let Some(op) = op.cast::<ParallelOp>(ir).filter(|_| is_argument) {
        (op.body(ir).arguments(ir).len() <= MOST_OPERANDS)
            .then(|| counter_range(&op.extents(ir)[value.index(ir)], source))?
    } else if let Some(op) = op.cast::<ApplyOp>(ir) {
        extreme_range(&op.bound_map(ir), Extreme::Min, source)
    } else if let Some(op) = op.cast::<MinOp>(ir) {
        extreme_range(&op.bound_map(ir), Extreme::Min, source)
    } else if let Some(op) = op.cast::<MaxOp>(ir) {
        extreme_range(&op.bound_map(ir), Extreme::Max, source)
    } else {
        let op = op.cast::<DelinearizeIndexOp>(ir).filter(|op| op.results(ir).len() <= MOST_OPERANDS)?;
        let Some(inner) = value.index(ir).checked_sub(1) else {
            let (least, greatest) = source(op.linear_index(ir)).into_inner();
            return Some(least.min(0)..=greatest.max(0));
        };
        let size = match op.inner_sizes(ir)[inner] {
            Mixed::Static(size) => size,
            Mixed::Dynamic(size) => *source(size).end(),
        };
        Some(0..=size.max(1) - 1)
    }
}

/// What a short search of the definitions shows.
fn range_of(ir: &Ir, value: Value, budget: &mut usize) -> Range {
    if let Some(number) = constant_index(&FoldContext::new(ir), value) {
        return number..=number;
    }
    let owner = value.defining_op(ir).or_else(|| Some(value.argument_of(ir)?.parent_op(ir)));
    let Some(owner) = owner.filter(|owner| *budget > 0 && owner.operands(ir).len() <= MOST_OPERANDS) else {
        return ANY;
    };
    if owner.is::<DimOp>(ir) {
        return 0..=i64::MAX;
    }
    *budget -= 1;
    own_range(ir, owner, value, &mut |operand| range_of(ir, operand, budget)).unwrap_or(ANY)
}

/// What is known of the operands of `map`, in bounded time for each.
pub(super) fn bounds_of(ir: &Ir, map: &BoundMap) -> AffineBounds {
    bounds_from(map, &mut |value| range_of(ir, value, &mut { MOST_DEFINITIONS }))
}

fn infer(op: Op, ir: &RangeContext<'_>, value: Value) -> Option<IntRange> {
    let signed = |range: IntRange| Some(range.signed_min().to_i64()?..=range.signed_max().to_i64()?);
    let range = own_range(ir, op, value, &mut |operand| ir.range(operand).and_then(signed).unwrap_or(ANY))?;
    // What does not fit the target's width would be poison.
    let width = ir.width(value)?;
    let (least, greatest) = signed(IntRange::full(width))?.into_inner();
    let [first, last] = [*range.start(), *range.end()].map(|end| Int::from_i64(width, end.clamp(least, greatest)));
    Some(IntRange::between(&first, &last))
}

macro_rules! infer_ranges {
    ($($op:ident),*) => {$(
        impl InferIntRange for $op {
            fn infer_range(self, ir: &RangeContext<'_>, value: Value) -> Option<IntRange> {
                infer(self.into(), ir, value)
            }
        }
    )*};
}

infer_ranges!(ApplyOp, MinOp, MaxOp, DelinearizeIndexOp, ForOp, ParallelOp);
