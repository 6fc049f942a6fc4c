//! Creating the ops together with their regions.
//!
//! Each function creates its op at the insertion point, calls the closures to fill the regions, and adds the terminators.
//! New ops then go after the op, with the location that they had before.

use stratir::builtin::IndexType;
use stratir::prelude::*;

use super::forall::DYNAMIC;
use super::{ConditionOp, ExecuteRegionOp, ForOp, ForallOp, IfOp, InParallelOp, IndexSwitchOp, ParallelOp};
use super::{ReduceOp, ReduceReturnOp, WhileOp, YieldOp};

fn types_of(ir: &Ir, values: &[Value]) -> Vec<Type> {
    values.iter().map(|value| value.ty(ir)).collect()
}

/// Fills a region with a block that yields what `body` returns.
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

/// The lower bounds, the upper bounds and the steps of some dimensions.
fn by_role(dimensions: &[[Value; 3]]) -> [Vec<Value>; 3] {
    std::array::from_fn(|role| dimensions.iter().map(|dimension| dimension[role]).collect())
}

impl IfOp {
    /// Creates one whose regions yield what the closures return. Its results have the types of those values.
    #[track_caller]
    pub fn create<T: IntoIterator<Item = Value>, E: IntoIterator<Item = Value>>(
        rewriter: &mut Rewriter<'_>,
        condition: Value,
        then: impl FnOnce(&mut Rewriter<'_>) -> T,
        otherwise: impl FnOnce(&mut Rewriter<'_>) -> E,
    ) -> Self {
        let op = rewriter.create(Self::build(condition, []));
        fill_yielding(rewriter, op.then_region(rewriter), Vec::new(), |rewriter, _| then(rewriter));
        fill_yielding(rewriter, op.else_region(rewriter), Vec::new(), |rewriter, _| otherwise(rewriter));
        rewriter.infer_results(op)
    }

    /// Creates one with no results and no `else` block.
    #[track_caller]
    pub fn create_then(rewriter: &mut Rewriter<'_>, condition: Value, then: impl FnOnce(&mut Rewriter<'_>)) -> Self {
        let op = rewriter.create(Self::build(condition, []));
        fill_yielding(rewriter, op.then_region(rewriter), Vec::new(), |rewriter, _| {
            then(rewriter);
            []
        });
        op
    }
}

impl IndexSwitchOp {
    /// Creates one whose regions yield what `body` returns: first for each case, and then for `None`, the default.
    #[track_caller]
    pub fn create<V: IntoIterator<Item = Value>>(
        rewriter: &mut Rewriter<'_>,
        flag: Value,
        cases: &[i64],
        mut body: impl FnMut(&mut Rewriter<'_>, Option<i64>) -> V,
    ) -> Self {
        let op = rewriter.create(Self::build(flag, cases.to_vec(), [], cases.len()));
        for (region, &case) in op.case_regions(rewriter).into_iter().zip(cases) {
            fill_yielding(rewriter, region, Vec::new(), |rewriter, _| body(rewriter, Some(case)));
        }
        fill_yielding(rewriter, op.default_region(rewriter), Vec::new(), |rewriter, _| body(rewriter, None));
        rewriter.infer_results(op)
    }
}

impl ExecuteRegionOp {
    /// Creates one that yields what `body` returns, from the block in which that leaves the insertion point.
    #[track_caller]
    pub fn create<V: IntoIterator<Item = Value>>(
        rewriter: &mut Rewriter<'_>,
        body: impl FnOnce(&mut Rewriter<'_>) -> V,
    ) -> Self {
        rewriter.create_with_body(Self::build([]), [], |rewriter, _| YieldOp::build(body(rewriter)))
    }
}

impl ForOp {
    /// Creates one from its lower bound, upper bound and step. `body` takes the counter and the carried values, and
    /// returns those of the next trip.
    #[track_caller]
    pub fn create<V: IntoIterator<Item = Value>>(
        rewriter: &mut Rewriter<'_>,
        [lower_bound, upper_bound, step]: [Value; 3],
        inits: &[Value],
        body: impl FnOnce(&mut Rewriter<'_>, Value, &[Value]) -> V,
    ) -> Self {
        let carried = types_of(rewriter, inits);
        let argument_types = [&[lower_bound.ty(rewriter)], &carried[..]].concat();
        let op = rewriter.create(Self::build(lower_bound, upper_bound, step, inits.iter().copied(), carried));
        fill_yielding(rewriter, op.region(rewriter), argument_types, |rewriter, arguments| {
            body(rewriter, arguments[0], &arguments[1..])
        });
        op
    }
}

impl WhileOp {
    /// Creates one. `before` returns the condition and the values that go with it, which are the arguments of `after`
    /// and the loop's results. `after` returns the arguments of `before` in the next trip.
    #[track_caller]
    pub fn create<B: IntoIterator<Item = Value>, A: IntoIterator<Item = Value>>(
        rewriter: &mut Rewriter<'_>,
        inits: &[Value],
        before: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> (Value, B),
        after: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> A,
    ) -> Self {
        let op = rewriter.create(Self::build(inits.iter().copied(), []));
        let test = rewriter.fill_region(op.before(rewriter), types_of(rewriter, inits), |rewriter, arguments| {
            let (condition, values) = before(rewriter, arguments);
            rewriter.create(ConditionOp::build(condition, values))
        });
        let passed = test.values(rewriter).types().collect();
        fill_yielding(rewriter, op.after(rewriter), passed, after);
        rewriter.infer_results(op)
    }
}

impl ParallelOp {
    /// Creates one from the lower bound, upper bound and step of each dimension. `body` takes the counters. If there are
    /// `inits`, it ends with [`ReduceOp::create`].
    #[track_caller]
    pub fn create(
        rewriter: &mut Rewriter<'_>,
        dimensions: &[[Value; 3]],
        inits: &[Value],
        body: impl FnOnce(&mut Rewriter<'_>, &[Value]),
    ) -> Self {
        let [lower_bounds, upper_bounds, steps] = by_role(dimensions);
        let counters = vec![IndexType::new(rewriter).into(); dimensions.len()];
        let results = types_of(rewriter, inits);
        let op = rewriter.create(Self::build(lower_bounds, upper_bounds, steps, inits.iter().copied(), results));
        rewriter.fill_region(op.region(rewriter), counters, |rewriter, counters| {
            body(rewriter, counters);
            if !op.body(rewriter).last_op(rewriter).is_some_and(|last| last.is::<ReduceOp>(rewriter)) {
                rewriter.create(ReduceOp::build([], 0));
            }
        });
        op
    }
}

impl ReduceOp {
    /// Creates one. `combine` takes the index of a reduction and two of its values, and returns their combination.
    #[track_caller]
    pub fn create(
        rewriter: &mut Rewriter<'_>,
        values: &[Value],
        mut combine: impl FnMut(&mut Rewriter<'_>, usize, [Value; 2]) -> Value,
    ) -> Self {
        let op = rewriter.create(Self::build(values.iter().copied(), values.len()));
        for (index, region) in op.reductions(rewriter).into_iter().enumerate() {
            rewriter.fill_region(region, [values[index].ty(rewriter); 2], |rewriter, pair| {
                let combined = combine(rewriter, index, [pair[0], pair[1]]);
                rewriter.create(ReduceReturnOp::build(combined));
            });
        }
        op
    }
}

impl ForallOp {
    /// Creates one from the lower bound, upper bound and step of each dimension. `body` takes the counters and the shared
    /// tensors. To write to those, it ends with [`InParallelOp::create`].
    #[track_caller]
    pub fn create(
        rewriter: &mut Rewriter<'_>,
        dimensions: &[[Value; 3]],
        inits: &[Value],
        body: impl FnOnce(&mut Rewriter<'_>, &[Value], &[Value]),
    ) -> Self {
        let [lower_bounds, upper_bounds, steps] = by_role(dimensions);
        let rank = dimensions.len();
        let shared = types_of(rewriter, inits);
        let argument_types = [vec![IndexType::new(rewriter).into(); rank], shared.clone()].concat();
        let (open, inits) = (|| vec![DYNAMIC; rank], inits.iter().copied());
        let op = rewriter.create(Self::build(lower_bounds, upper_bounds, steps, open(), open(), open(), inits, shared));
        rewriter.fill_region(op.region(rewriter), argument_types, |rewriter, arguments| {
            let (counters, shared) = arguments.split_at(rank);
            body(rewriter, counters, shared);
            if !op.body(rewriter).last_op(rewriter).is_some_and(|last| last.is::<InParallelOp>(rewriter)) {
                InParallelOp::create(rewriter, |_| {});
            }
        });
        op
    }
}

impl InParallelOp {
    /// Creates one that holds the ops which `updates` creates.
    #[track_caller]
    pub fn create(rewriter: &mut Rewriter<'_>, updates: impl FnOnce(&mut Rewriter<'_>)) -> Self {
        let op = rewriter.create(Self::build());
        rewriter.fill_region(op.region(rewriter), [], |rewriter, _| updates(rewriter));
        op
    }
}
