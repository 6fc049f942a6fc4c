//! `lower-affine` and `affine-expand-index-ops`

use stratir::affine::AffineExpr;
use stratir::builtin::MemRefType;
use stratir::pass::{Pass, PassContext};
use stratir::prelude::*;
use stratir_dialect_std::memref::{self, Mixed};
use stratir_dialect_std::support::{check_count, ops_outside_functions};
use stratir_dialect_std::vector;

use super::bound_map::Inputs;
use super::dma::Place;
use super::expand::{expand, expand_extreme};
use super::lower_regions::{lower_for, lower_if, lower_parallel};
use super::simplify::Extreme;
use super::{ApplyOp, BoundMap, DelinearizeIndexOp, DmaStartOp, DmaWaitOp, LinearizeIndexOp, LoadOp, MaxOp, MinOp};
use super::{PrefetchOp, StoreOp, VectorLoadOp, VectorStoreOp, YieldOp, mend_operands};

/// Replaces each `affine` op inside `root` by ops of `arith`, `scf`, `memref` and `vector`.
///
/// It fails for what the verifier lets pass but has no meaning, such as a step of 0.
pub fn lower_affine(rewriter: &mut Rewriter<'_>, root: impl Into<Op>) -> Result<()> {
    let ops: Vec<_> = root.into().walk(rewriter).filter(|&op| is_lowered(rewriter, op)).collect();
    lower_all(rewriter, ops)
}

/// Replaces each `affine.linearize_index` and `affine.delinearize_index` inside `root` by arithmetic. That is
/// `affine.apply` where the sizes are constant, so that the results stay valid dimensions, and `arith` elsewhere.
pub fn expand_index_ops(rewriter: &mut Rewriter<'_>, root: impl Into<Op>) -> Result<()> {
    let root = root.into();
    let ops: Vec<_> = root.walk(rewriter).filter(|&op| is_index_op(rewriter, op)).collect();
    expand_all(rewriter, ops);
    mend_operands(rewriter, root)
}

fn is_lowered(ir: &Ir, op: Op) -> bool {
    op.name(ir).starts_with("affine.") && !op.is::<YieldOp>(ir)
}

fn is_index_op(ir: &Ir, op: Op) -> bool {
    op.is::<LinearizeIndexOp>(ir) || op.is::<DelinearizeIndexOp>(ir)
}

/// Users go first, while the loops and maps that bound their operands are still there.
fn lower_all(rewriter: &mut Rewriter<'_>, ops: Vec<Op>) -> Result<()> {
    ops.into_iter().rev().try_for_each(|op| lower_op(rewriter, op))
}

fn expand_all(rewriter: &mut Rewriter<'_>, ops: Vec<Op>) {
    for op in ops.into_iter().rev() {
        rewriter.before(op);
        let (map, is_affine) = index_map(rewriter, op);
        let values = if is_affine {
            let apply = |result: &AffineExpr| ApplyOp::create_or_fold(rewriter, &map.with_results([result.clone()]));
            map.results().iter().map(apply).collect()
        } else {
            expand(rewriter, &map)
        };
        rewriter.replace(op, values);
    }
}

/// The results of an op that linearizes or delinearizes, and whether all its sizes are constant.
fn index_map(ir: &Ir, op: Op) -> (BoundMap, bool) {
    let mut inputs = Inputs::default();
    let linearize = op.cast::<LinearizeIndexOp>(ir);
    let sizes =
        linearize.map_or_else(|| op.expect_cast::<DelinearizeIndexOp>(ir).inner_sizes(ir), |op| op.inner_sizes(ir));
    let name = |size: Mixed| match size {
        Mixed::Static(number) => AffineExpr::constant(number),
        Mixed::Dynamic(value) => inputs.symbol(value),
    };
    let sizes: Vec<_> = sizes.into_iter().map(name).collect();
    let mut results = Vec::new();
    if let Some(op) = linearize {
        let mut indices = op.multi_index(ir).map(|index| inputs.dim(index));
        let first = indices.next().unwrap_or(AffineExpr::constant(0));
        results.push(indices.zip(&sizes).fold(first, |position, (index, size)| position * size + index));
    } else if !op.results(ir).is_empty() {
        let mut rest = inputs.dim(op.operand(ir, 0));
        for size in sizes.iter().rev() {
            results.push(rest.modulo(size));
            rest = rest.floor_div(size);
        }
        results.push(rest);
        results.reverse();
    }
    (inputs.bind(results), sizes.iter().all(|size| size.as_constant().is_some()))
}

/// Replaces one op of this dialect, but not the ops inside it.
pub(super) fn lower_op(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    rewriter.before(op);
    if let Some(op) = op.cast::<LoadOp>(rewriter) {
        let indices = expand(rewriter, &op.subscripts(rewriter));
        rewriter.replace_with(op, memref::LoadOp::build(op.memref(rewriter), indices));
    } else if let Some(op) = op.cast::<StoreOp>(rewriter) {
        let indices = expand(rewriter, &op.subscripts(rewriter));
        rewriter.replace_with(op, memref::StoreOp::build(op.value(rewriter), op.memref(rewriter), indices));
    } else if let Some(op) = op.cast::<VectorLoadOp>(rewriter) {
        let (indices, ty) = (expand(rewriter, &op.subscripts(rewriter)), op.result(rewriter).ty(rewriter));
        rewriter.replace_with(op, vector::LoadOp::build(op.memref(rewriter), indices, ty));
    } else if let Some(op) = op.cast::<VectorStoreOp>(rewriter) {
        let indices = expand(rewriter, &op.subscripts(rewriter));
        rewriter.replace_with(op, vector::StoreOp::build(op.value(rewriter), op.memref(rewriter), indices));
    } else if let Some(op) = op.cast::<PrefetchOp>(rewriter) {
        let (indices, ir) = (expand(rewriter, &op.subscripts(rewriter)), &**rewriter);
        let builder = memref::PrefetchOp::build(
            op.memref(ir),
            indices,
            op.is_write(ir),
            op.locality_hint(ir),
            op.is_data_cache(ir),
        );
        rewriter.replace_with(op, builder);
    } else if let Some(op) = op.cast(rewriter) {
        lower_for(rewriter, op)?;
    } else if let Some(op) = op.cast(rewriter) {
        lower_parallel(rewriter, op)?;
    } else if let Some(op) = op.cast(rewriter) {
        lower_if(rewriter, op);
    } else if op.is::<DmaStartOp>(rewriter) || op.is::<DmaWaitOp>(rewriter) {
        lower_transfer(rewriter, op)?;
    } else {
        let values = lower_arithmetic(rewriter, op).ok_or_else(|| op.error(rewriter, "is no op of the dialect"))?;
        if values.iter().any(|value| value.defining_op(rewriter) == Some(op)) {
            return Err(op.error(rewriter, "cannot be lowered, since it is its own operand"));
        }
        rewriter.replace(op, values);
    }
    Ok(())
}

fn lower_arithmetic(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Vec<Value>> {
    if let Some(op) = op.cast::<ApplyOp>(rewriter) {
        Some(expand(rewriter, &op.bound_map(rewriter)))
    } else if let Some(op) = op.cast::<MinOp>(rewriter) {
        Some(vec![expand_extreme(rewriter, &op.bound_map(rewriter), Extreme::Min)])
    } else if let Some(op) = op.cast::<MaxOp>(rewriter) {
        Some(vec![expand_extreme(rewriter, &op.bound_map(rewriter), Extreme::Max)])
    } else {
        is_index_op(rewriter, op).then(|| expand(rewriter, &index_map(rewriter, op).0))
    }
}

/// The buffer of a transfer, followed by its indices.
fn expand_place(rewriter: &mut Rewriter<'_>, op: Op, place: Place) -> Result<Vec<Value>> {
    let memref = op.operand(rewriter, place.memref);
    let map = BoundMap::of_property(rewriter, place.map, op.operands(rewriter).slice(place.indices));
    let rank = memref.ty_as::<MemRefType>(rewriter).shape(rewriter).len();
    check_count("one index for each dimension", rank, map.results().len())
        .map_err(|problem| op.error(rewriter, problem))?;
    Ok([vec![memref], expand(rewriter, &map)].concat())
}

fn lower_transfer(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (places, counts) = match op.cast::<DmaStartOp>(rewriter) {
        Some(start) => start.places(rewriter),
        None => op.expect_cast::<DmaWaitOp>(rewriter).places(rewriter),
    };
    let counts = counts.to_vec();
    let places = places.into_iter().map(|place| expand_place(rewriter, op, place)).collect::<Result<Vec<_>>>()?;
    if let [source, target, tag] = &places[..] {
        let operands = [&source[..], target, &counts[..1], tag, &counts[1..]].concat();
        rewriter.replace_with(op, memref::DmaStartOp::build(operands));
    } else {
        rewriter.replace_with(op, memref::DmaWaitOp::build(places[0][0], places[0][1..].to_vec(), counts[0]));
    }
    Ok(())
}

/// Gives `work` the ops for which `is_wanted` holds: those of each function together, and in parallel.
fn for_each_unit(
    context: &mut PassContext<'_>,
    is_wanted: fn(&Ir, Op) -> bool,
    work: fn(&mut Rewriter<'_>, Vec<Op>) -> Result<()>,
) -> Result<()> {
    context.for_each_function(|function| for_each_unit(function, is_wanted, work))?;
    let mut ops = ops_outside_functions(context, context.op());
    ops.retain(|&op| is_wanted(context, op));
    work(context, ops)
}

/// `lower-affine`: runs [`lower_affine`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LowerAffine;

impl LowerAffine {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for LowerAffine {
    fn name(&self) -> &'static str {
        "lower-affine"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        for_each_unit(context, is_lowered, lower_all)
    }
}

/// `affine-expand-index-ops`: runs [`expand_index_ops`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ExpandIndexOps;

impl ExpandIndexOps {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for ExpandIndexOps {
    fn name(&self) -> &'static str {
        "affine-expand-index-ops"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        for_each_unit(context, is_index_op, |rewriter, ops| {
            expand_all(rewriter, ops);
            Ok(())
        })
    }
}
