//! What is known of each `index`, so that its high word is computed only where that is needed.

use stratir::analysis::{DataLayout, IntRange, IntRanges};
use stratir::builtin::IndexType;
use stratir::prelude::*;
use stratir_dialects::gpu::{self, Dimension, GpuFuncOp};
use stratir_dialects::{arith, index};

use super::control::MAX_DEPTH;
use super::{Translator, Val};
use crate::code::{Expr, PAIR};

/// The most threads in one launch.
const MAX_THREADS: u64 = i32::MAX as u64;

/// The most threads along one dimension of a block that naga allows.
const MAX_BLOCK_SIZE: u64 = 1 << 14;

/// The width and the ranges of the indices in some kernels.
pub(crate) struct Indices {
    /// Whether the module's data layout gives `index` 32 bits, and not 64.
    pub(super) is_narrow: bool,
    ranges: IntRanges,
}

impl Indices {
    /// `root` is a kernel, or the module that holds some.
    pub(crate) fn of(ir: &Ir, root: Op) -> Result<Self> {
        let width = DataLayout::index_width_at(ir, root);
        if !matches!(width, 32 | 64) {
            return Err(root.error(ir, format_args!("cannot be a shader: `index` needs 32 or 64 bits, not {width}")));
        }
        let assumed =
            |value: Value| Some(IntRange::from_u64(width, 0, bound_in_any_launch(ir, value.defining_op(ir)?)?));
        Ok(Self { is_narrow: width == 32, ranges: IntRanges::assuming(ir, root, &assumed) })
    }
}

/// The greatest result of an op that counts threads or blocks. The ranges of a product's factors would not show it.
fn bound_in_any_launch(ir: &Ir, op: Op) -> Option<u64> {
    if op.is::<gpu::ThreadIdOp>(ir) || op.is::<gpu::BlockDimOp>(ir) {
        return Some(MAX_BLOCK_SIZE);
    }
    if let Some(dimension) = counts_blocks(ir, op) {
        let kernel = op.ancestors(ir).take(MAX_DEPTH).find_map(|op| op.cast::<GpuFuncOp>(ir));
        let threads = kernel.and_then(|kernel| kernel.block_size(ir)).map_or(1, |size| size[dimension as usize].max(1));
        return Some(MAX_THREADS / threads as u64 - u64::from(op.is::<gpu::BlockIdOp>(ir)));
    }
    let is_bounded = op.is::<gpu::GlobalIdOp>(ir)
        || op.is::<gpu::SubgroupIdOp>(ir)
        || op.is::<gpu::NumSubgroupsOp>(ir)
        || threads_in_blocks(ir, op).is_some()
        || is_global_id(ir, op);
    is_bounded.then_some(MAX_THREADS)
}

fn counts_blocks(ir: &Ir, op: Op) -> Option<Dimension> {
    let all = op.cast::<gpu::GridDimOp>(ir).map(|op| op.dimension(ir));
    all.or_else(|| Some(op.cast::<gpu::BlockIdOp>(ir)?.dimension(ir)))
}

/// The ops that define the two operands of `op`, in both orders.
fn either_way(ir: &Ir, op: Op) -> impl Iterator<Item = (Op, Op)> {
    let both = op.operand(ir, 0).defining_op(ir).zip(op.operand(ir, 1).defining_op(ir));
    both.into_iter().flat_map(|(first, second)| [(first, second), (second, first)])
}

/// For `blocks * block_dim`, the op that counts the blocks.
fn threads_in_blocks(ir: &Ir, op: Op) -> Option<Op> {
    let product = Some(op).filter(|op| op.is::<arith::MulIOp>(ir) || op.is::<index::MulOp>(ir))?;
    either_way(ir, product).find_map(|(blocks, size)| {
        (counts_blocks(ir, blocks)? == size.cast::<gpu::BlockDimOp>(ir)?.dimension(ir)).then_some(blocks)
    })
}

/// Whether it is `block_id * block_dim + thread_id`.
fn is_global_id(ir: &Ir, op: Op) -> bool {
    let matches = |(first, thread): (Op, Op)| {
        let block = threads_in_blocks(ir, first)?.cast::<gpu::BlockIdOp>(ir)?;
        Some(block.dimension(ir) == thread.cast::<gpu::ThreadIdOp>(ir)?.dimension(ir))
    };
    (op.is::<arith::AddIOp>(ir) || op.is::<index::AddOp>(ir))
        && either_way(ir, op).any(|terms| matches(terms) == Some(true))
}

/// The same number, with a high word that follows from the low one if `range` allows that.
fn within<'t>(lane: Expr<'t>, range: &IntRange) -> Expr<'t> {
    let fits_signed = [range.signed_min(), range.signed_max()].iter().all(|bound| bound.significant_bits() <= 32);
    let is_signed_word = fits_signed || lane.fits_signed();
    let is_unsigned_word = range.width() == 64 && (range.unsigned_max().active_bits() <= 32 || lane.fits_unsigned());
    match is_signed_word {
        true if is_unsigned_word || range.is_non_negative() => lane.low().small(),
        true if !lane.fits_signed() => lane.low().sign_extended(),
        false if is_unsigned_word => lane.low().convert(PAIR),
        _ => lane,
    }
}

impl<'t> Translator<'t> {
    pub(super) fn index(&self, number: i64) -> Expr<'t> {
        self.code.constant(PAIR, number.cast_unsigned())
    }

    /// Gives values their scalars, which may be plain words for a [narrow](Indices::is_narrow) `index`.
    pub(super) fn define(&mut self, values: Values<'_>, all: Vec<Val<'t>>) {
        for (value, mut scalars) in values.zip(all) {
            let is_index = value.ty(self.ir).element_or_self(self.ir).is::<IndexType>(self.ir);
            if let Some(range) = is_index.then(|| self.indices.ranges.get(self.ir, value)).flatten() {
                scalars.lanes.iter_mut().for_each(|lane| *lane = within(lane.convert(PAIR), &range));
            }
            self.values.insert(value, scalars);
        }
    }
}
