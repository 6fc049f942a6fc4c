//! Creating the ops from [`BoundMap`]s, together with their regions.
//!
//! Each function creates its op at the insertion point, calls the closures to fill the regions, and adds the terminators.
//! New ops then go after the op.

use stratir::affine::IntegerSet;
use stratir::builtin::IntegerSetAttr;
use stratir::prelude::*;
use stratir_dialect_std::arith::AtomicRmwKind;

use super::syntax::index_type;
use super::{BoundMap, Extent, ForOp, IfOp, LoadOp, ParallelOp, StoreOp, YieldOp};

#[track_caller]
fn fill_yielding<V: IntoIterator<Item = Value>>(
    rewriter: &mut Rewriter<'_>,
    region: Region,
    argument_types: Vec<Type>,
    body: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> V,
) {
    rewriter.fill_region(region, argument_types, |rewriter, arguments| {
        let values = body(rewriter, arguments);
        rewriter.create(YieldOp::build(values));
    });
}

impl ForOp {
    /// Creates one. `body` takes the counter and the carried values, and returns those of the next trip.
    #[track_caller]
    pub fn create<V: IntoIterator<Item = Value>>(
        rewriter: &mut Rewriter<'_>,
        extent: &Extent,
        inits: &[Value],
        body: impl FnOnce(&mut Rewriter<'_>, Value, &[Value]) -> V,
    ) -> Self {
        let (lower, upper) = (extent.lower(), extent.upper());
        let carried: Vec<_> = inits.iter().map(|init| init.ty(rewriter)).collect();
        let argument_types = [&[index_type(rewriter)], &carried[..]].concat();
        let (maps, inits) = ([lower.attribute(rewriter), upper.attribute(rewriter)], inits.iter().copied());
        let op = rewriter.create(Self::build(
            lower.values(),
            upper.values(),
            inits,
            maps[0],
            maps[1],
            extent.step(),
            carried,
        ));
        fill_yielding(rewriter, op.region(rewriter), argument_types, |rewriter, arguments| {
            body(rewriter, arguments[0], &arguments[1..])
        });
        op
    }
}

impl ParallelOp {
    /// Creates one. `body` takes the counters, and returns a value for each of `reductions`.
    #[track_caller]
    pub fn create<V: IntoIterator<Item = Value>>(
        rewriter: &mut Rewriter<'_>,
        extents: &[Extent],
        reductions: &[AtomicRmwKind],
        body: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> V,
    ) -> Self {
        let bounds = [Extent::lower, Extent::upper].map(|side| extents.iter().map(side).cloned().collect());
        let steps = extents.iter().map(Extent::step).collect();
        let op = rewriter.create(Self::builder(rewriter, bounds, steps, reductions.to_vec(), Vec::new()));
        fill_yielding(rewriter, op.region(rewriter), vec![index_type(rewriter); extents.len()], body);
        rewriter.infer_results(op)
    }
}

impl IfOp {
    /// Creates one whose regions yield what the closures return. Its results have the types of those values.
    #[track_caller]
    pub fn create<T: IntoIterator<Item = Value>, E: IntoIterator<Item = Value>>(
        rewriter: &mut Rewriter<'_>,
        set: IntegerSet,
        point: &[Value],
        then: impl FnOnce(&mut Rewriter<'_>) -> T,
        otherwise: impl FnOnce(&mut Rewriter<'_>) -> E,
    ) -> Self {
        let op = rewriter.create(Self::build(point.iter().copied(), IntegerSetAttr::new(rewriter, set), []));
        fill_yielding(rewriter, op.then_region(rewriter), Vec::new(), |rewriter, _| then(rewriter));
        fill_yielding(rewriter, op.else_region(rewriter), Vec::new(), |rewriter, _| otherwise(rewriter));
        rewriter.infer_results(op)
    }
}

impl LoadOp {
    /// Creates one.
    #[track_caller]
    pub fn create(rewriter: &mut Rewriter<'_>, memref: Value, subscripts: &BoundMap) -> Self {
        rewriter.create(Self::build(memref, subscripts.values(), subscripts.attribute(rewriter)))
    }
}

impl StoreOp {
    /// Creates one.
    #[track_caller]
    pub fn create(rewriter: &mut Rewriter<'_>, value: Value, memref: Value, subscripts: &BoundMap) -> Self {
        rewriter.create(Self::build(value, memref, subscripts.values(), subscripts.attribute(rewriter)))
    }
}
