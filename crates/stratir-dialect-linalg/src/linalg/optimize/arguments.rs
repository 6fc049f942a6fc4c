//! Gives a loop its own copy of a small matrix that it reads again and again.
//!
//! A caller's array may start at any multiple of its element's size. Then half its vectors straddle two lines of the cache,
//! which takes a quarter off the speed of a product that is otherwise bound by its loads.

use stratir::prelude::*;
use stratir_dialect_std::scf::ForOp;
use stratir_dialect_tensor::interfaces::AnyStructured;
use stratir_dialect_tensor::tensor::EmptyOp;

use super::destinations::{copy_into, count_of};
use super::products::is_product;
use crate::linalg::structured::input_count;

/// With fewer elements the loads are not what takes the time, and more do not stay in the nearest cache.
const COPIED: std::ops::RangeInclusive<u64> = 1 << 10..=1 << 14;
const FEWEST_TRIPS: u64 = 64;

pub(super) fn copy_reread_arguments(rewriter: &mut Rewriter<'_>, function: AnyFunction) {
    let Some(entry) = function.body(rewriter).entry(rewriter) else { return };
    for argument in entry.arguments(rewriter).to_vec() {
        let ir: &Ir = rewriter;
        if !count_of(ir, argument).is_some_and(|count| COPIED.contains(&count)) {
            continue;
        }
        let is_reread = |used: &stratir::Use| {
            let around = used.op().parent_op(ir).and_then(|op| op.cast::<ForOp>(ir));
            let trips = around.and_then(|op| op.counters(ir).first()?.trip_count(&FoldContext::new(ir)));
            let is_factor = |nest: AnyStructured| used.index() < input_count(*nest, ir) && is_product(ir, nest);
            trips.is_some_and(|trips| trips >= FEWEST_TRIPS) && used.op().interface(ir).is_some_and(is_factor)
        };
        let uses: Vec<_> = argument.uses(ir).filter(is_reread).map(|used| (used.op(), used.index())).collect();
        if uses.is_empty() {
            continue;
        }
        let empty = EmptyOp::build([], argument.ty(ir));
        let empty = rewriter.set_insertion_point(InsertPoint::Start(entry)).create(empty);
        let place = empty.result(rewriter);
        let copy = copy_into(rewriter.set_insertion_point(InsertPoint::After(*empty)), argument, place);
        uses.into_iter().for_each(|(op, index)| rewriter.set_operand(op, index, copy));
    }
}
