//! `convert-linalg-to-loops` and its kin.

use stratir::builtin::AffineMapAttr;
use stratir::prelude::*;
use stratir_dialect_affine::affine::{self, BoundMap, Extent};
use stratir_dialect_std::memref::{LoadOp, Mixed, StoreOp};
use stratir_dialect_std::scf::{COLD, ForOp, ParallelOp};
use stratir_dialect_tensor::interfaces::{AnyStructured, Iteration};

use super::payload::move_payload;
use super::rewrite_each;
use crate::linalg::structured::{input_count, is_memref, is_tensor};
use crate::linalg::{IndexOp, loop_sizes, verify_structured};

/// Turns each [`Structured`](stratir_dialect_tensor::interfaces::Structured) op on memrefs inside `root`, of any
/// dialect, into a nest of `scf.for` in the order of its loops. Those on tensors stay.
pub fn lower_to_loops(rewriter: &mut Rewriter<'_>, root: Op) -> Result<()> {
    lower_each(rewriter, root, Loops::Sequential)
}

/// As [`lower_to_loops`], but each run of parallel loops becomes one `scf.parallel`.
pub fn lower_to_parallel_loops(rewriter: &mut Rewriter<'_>, root: Op) -> Result<()> {
    lower_each(rewriter, root, Loops::Parallel)
}

/// As [`lower_to_loops`], but with `affine.for`, `affine.load` and `affine.store`. A nest whose sizes are no valid
/// symbols where it stands is made of `scf.for`.
pub fn lower_to_affine_loops(rewriter: &mut Rewriter<'_>, root: Op) -> Result<()> {
    lower_each(rewriter, root, Loops::Affine)?;
    affine::mend_operands(rewriter, root)
}

/// Which ops a nest is made of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loops {
    Sequential,
    Parallel,
    Affine,
}

fn lower_each(rewriter: &mut Rewriter<'_>, root: Op, loops: Loops) -> Result<()> {
    let select = |op: Op, ir: &Ir| {
        op.interface::<AnyStructured>(ir).filter(|_| !op.operands(ir).any(|operand| is_tensor(operand, ir)))
    };
    rewrite_each(rewriter, root, select, |rewriter, op| lower(rewriter, op, loops))
}

fn lower(rewriter: &mut Rewriter<'_>, op: AnyStructured, loops: Loops) -> Result<()> {
    verify_structured(rewriter, *op)?;
    let (operands, maps) = (op.operands(rewriter).to_vec(), op.operand_maps(rewriter));
    let sizes = loop_sizes(rewriter, op);
    let counters = loops.enter(rewriter, &op.iterations(rewriter), &sizes);

    let outermost = counters.first().and_then(|counter| counter.argument_of(rewriter));
    if let Some((body, mark)) = outermost.zip(op.attribute(rewriter, COLD)) {
        rewriter.set_attribute(body.parent_op(rewriter), COLD, mark);
    }
    let index_ops: Vec<IndexOp> = op.payload(rewriter).ops_of(rewriter).collect();
    for index in index_ops {
        rewriter.replace(index, [counters[index.dim(rewriter) as usize]]);
    }
    let updates = move_payload(rewriter, op, |rewriter, index| match operands[index] {
        buffer if is_memref(buffer, rewriter) => loops.load(rewriter, buffer, maps[index], &counters),
        scalar => scalar,
    });
    for (index, value) in (input_count(*op, rewriter)..operands.len()).zip(updates) {
        loops.store(rewriter, value, operands[index], maps[index], &counters);
    }
    rewriter.erase(*op);
    Ok(())
}

impl Loops {
    /// Creates the empty nest, moves the insertion point into it, and gives its counters.
    fn enter(self, rewriter: &mut Rewriter<'_>, iterations: &[Iteration], sizes: &[Mixed]) -> Vec<Value> {
        if self == Self::Affine || sizes.is_empty() {
            return sizes.iter().map(|&size| enter_affine(rewriter, size)).collect();
        }
        let [zero, one] = [0, 1].map(|number| Mixed::Static(number).value(rewriter));
        let ranges: Vec<_> = sizes.iter().map(|size| [zero, size.value(rewriter), one]).collect();
        let mut counters = Vec::with_capacity(ranges.len());
        while let [range, ..] = ranges[counters.len()..] {
            let is_parallel = |&&kind: &&Iteration| self == Self::Parallel && kind == Iteration::Parallel;
            let body = match iterations[counters.len()..].iter().take_while(is_parallel).count() {
                0 => ForOp::create(rewriter, range, &[], |_, _, _| []).body(rewriter),
                run => ParallelOp::create(rewriter, &ranges[counters.len()..][..run], &[], |_, _| {}).body(rewriter),
            };
            counters.extend(body.arguments(rewriter));
            rewriter.set_insertion_point(InsertPoint::Start(body));
        }
        counters
    }

    fn load(self, rewriter: &mut Rewriter<'_>, buffer: Value, map: AffineMapAttr, counters: &[Value]) -> Value {
        if self == Self::Affine {
            return rewriter.create(affine::LoadOp::build(buffer, counters.iter().copied(), map)).result(rewriter);
        }
        let indices = indices(rewriter, map, counters);
        rewriter.create(LoadOp::build(buffer, indices)).result(rewriter)
    }

    fn store(self, rewriter: &mut Rewriter<'_>, value: Value, buffer: Value, map: AffineMapAttr, counters: &[Value]) {
        if self == Self::Affine {
            rewriter.create(affine::StoreOp::build(value, buffer, counters.iter().copied(), map));
        } else {
            let indices = indices(rewriter, map, counters);
            rewriter.create(StoreOp::build(value, buffer, indices));
        }
    }
}

/// As [`Loops::enter`], for one `affine.for`.
fn enter_affine(rewriter: &mut Rewriter<'_>, size: Mixed) -> Value {
    let bound = |size| match size {
        Mixed::Static(number) => BoundMap::from(number),
        Mixed::Dynamic(value) => BoundMap::of_symbol(value),
    };
    let extent = Extent::new(bound(Mixed::Static(0)), bound(size), 1);
    let body = affine::ForOp::create(rewriter, &extent, &[], |_, _, _| []).body(rewriter);
    rewriter.set_insertion_point(InsertPoint::Start(body));
    body.argument(rewriter, 0)
}

fn indices(rewriter: &mut Rewriter<'_>, map: AffineMapAttr, counters: &[Value]) -> Vec<Value> {
    let map = map.value(rewriter).clone();
    affine::expand_map(rewriter, &map, counters)
}
