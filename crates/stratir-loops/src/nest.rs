//! Finds the nests of a function, and keeps each as it was for when its memrefs overlap.

use hashbrown::HashSet;
use stratir::analysis::{AliasAnalysis, DataLayout};
use stratir::prelude::*;
use stratir::{Mapping, Severity};
use stratir_dialect_std::arith::ConstantOp;
use stratir_dialect_std::memref::CopyOp;
use stratir_dialect_std::scf::{ForOp, IfOp, YieldOp};

use crate::Refusal;
use crate::analysis::{Assumptions, Body};
use crate::copies;
use crate::counted::{choice_before, exit, hoist_invariants, move_into};
use crate::emit::Emit;

/// These bound the work and the growth for one nest. In a larger one, the inner loops are nests of their own.
const MOST_OPS: usize = 400;
const MOST_ACCESSES: usize = 64;
const DEEPEST: usize = 10;
pub(crate) const HIGHEST_RANK: usize = 8;

/// The dependence analysis relies on it.
const INDEX_WIDTH: u32 = 64;

/// A change to the loops of a nest.
pub(crate) type Transform = fn(&mut Rewriter<'_>, &mut Nest);

/// What a pass does.
#[derive(Clone, Copy)]
pub(crate) struct Work<'a> {
    pub(crate) transforms: &'a [Transform],
    /// Whether copies become nests first.
    pub(crate) expands_copies: bool,
    pub(crate) wants_remarks: bool,
}

/// Loops that hold only arithmetic, `scf.if`, and loads and stores for which the [`Assumptions`] hold.
#[derive(Debug)]
pub(crate) struct Nest {
    /// It holds the loops, and nothing else but what came out of them.
    pub(crate) block: Block,
    /// The loops that a transform has left with very few trips.
    short: HashSet<Op>,
    is_changed: bool,
    /// `None` unless they are wanted.
    remarks: Option<Vec<Diagnostic>>,
}

impl Nest {
    /// Its loops that are worth work, each after those inside it.
    pub(crate) fn loops(&self, ir: &Ir) -> Vec<ForOp> {
        let ops = self.block.parent_op(ir).post_order(ir).into_iter();
        ops.filter_map(|op| op.cast(ir)).filter(|&op| !self.is_short(op)).collect()
    }

    pub(crate) fn is_short(&self, op: ForOp) -> bool {
        self.short.contains(&Op::from(op))
    }

    pub(crate) fn mark_short(&mut self, op: Op) {
        self.short.insert(op);
    }

    /// Records a change to a loop.
    pub(crate) fn changed(&mut self, ir: &Ir, op: ForOp, what: std::fmt::Arguments<'_>) {
        self.is_changed = true;
        self.remark(ir, op, what);
    }

    pub(crate) fn remark(&mut self, ir: &Ir, op: ForOp, what: std::fmt::Arguments<'_>) {
        remark(&mut self.remarks, ir, op, what);
    }

    pub(crate) fn hoist_invariants(&self, rewriter: &mut Rewriter<'_>) {
        for op in self.loops(rewriter) {
            hoist_invariants(rewriter, op);
        }
    }
}

fn remark(remarks: &mut Option<Vec<Diagnostic>>, ir: &Ir, op: ForOp, what: std::fmt::Arguments<'_>) {
    if let Some(remarks) = remarks {
        remarks.push(Diagnostic::new(ir, Severity::Remark, op.location(ir), what));
    }
}

/// Whether what is in the op is for a device, or is past the level of `scf`.
pub(crate) fn is_out_of_reach(ir: &Ir, op: Op) -> bool {
    op.dialect(ir).is_some_and(|dialect| [ir.dialect("gpu"), ir.dialect("llvm")].contains(&Some(dialect)))
}

/// Transforms the nests in `root`, which is `function` or is inside it. It gives the remarks, if they are wanted.
pub(crate) fn transform_nests(rewriter: &mut Rewriter<'_>, function: Op, root: Op, work: Work<'_>) -> Vec<Diagnostic> {
    let (mut remarks, mut analyses, mut pending) = (work.wants_remarks.then(Vec::new), None, vec![root]);
    while let Some(mut op) = pending.pop() {
        if let Some(copy) = op.cast::<CopyOp>(rewriter).filter(|_| op != root) {
            op = copies::expand(rewriter, copy).into();
        }
        let ir: &Ir = rewriter;
        if let Some(outermost) = op.cast::<ForOp>(ir) {
            let (aliases, layout) =
                &*analyses.get_or_insert_with(|| (AliasAnalysis::new(ir, function), DataLayout::of(ir, function)));
            match examine(ir, outermost, aliases, layout) {
                Ok(assumptions) => {
                    transform_nest(rewriter, outermost, &assumptions, work.transforms, &mut remarks);
                    continue;
                }
                Err(reason) => remark(&mut remarks, ir, outermost, format_args!("left alone: {reason}")),
            }
        }
        let is_entered = |&inner: &Op| match inner.cast::<CopyOp>(ir) {
            Some(copy) => work.expands_copies && copies::is_worth_expanding(ir, copy),
            None => {
                inner.region_count(ir) > 0 && !is_out_of_reach(ir, inner) && !inner.has_trait::<IsolatedFromAbove>(ir)
            }
        };
        pending.extend(op.regions(ir).flat_map(|region| region.ops(ir)).filter(is_entered).rev());
    }
    remarks.unwrap_or_default()
}

fn examine(ir: &Ir, op: ForOp, aliases: &AliasAnalysis, layout: &DataLayout) -> Result<Assumptions, Refusal> {
    if layout.index_width(ir, stratir::builtin::IndexType::new(ir)) != Some(INDEX_WIDTH) {
        return Err("the target's index does not have 64 bits");
    }
    check_ops(ir, op.into(), 0, &mut { MOST_OPS })?;
    let body = Body::of(ir, op);
    if body.accesses.len() > MOST_ACCESSES || body.accesses.iter().any(|each| each.subscripts.len() > HIGHEST_RANK) {
        return Err("it has too many accesses or subscripts");
    }
    Assumptions::of(ir, &body, aliases, layout)
}

fn check_ops(ir: &Ir, op: Op, depth: usize, ops_left: &mut usize) -> Result<(), Refusal> {
    *ops_left = ops_left.checked_sub(1).filter(|_| depth <= DEEPEST).ok_or("it is too large or too deep")?;
    if is_any!(op, ir, ForOp, IfOp) {
        let mut inside = op.regions(ir).flat_map(|region| region.ops(ir));
        return inside.try_for_each(|inner| check_ops(ir, inner, depth + 1, ops_left));
    }
    if op.region_count(ir) > 0 {
        return Err("it holds regions other than those of `scf.for` and `scf.if`");
    }
    let is_pure = op.is_effect_free(ir) && !op.has_trait::<Convergent>(ir);
    if is_pure || op.is::<YieldOp>(ir) || Body::operands_of(ir, op).is_some() {
        Ok(())
    } else {
        Err("it has effects other than `memref.load` and `memref.store`")
    }
}

/// The transforms work on a copy, in the first block of an `scf.if`. What becomes of that depends on what they did.
fn transform_nest(
    rewriter: &mut Rewriter<'_>,
    original: ForOp,
    assumptions: &Assumptions,
    transforms: &[Transform],
    remarks: &mut Option<Vec<Diagnostic>>,
) {
    let placeholder = ConstantOp::bool(rewriter, true);
    let placeholder = rewriter.before(original).value(placeholder);
    let choice = choice_before(rewriter, original, placeholder);
    let (block, end) = (choice.then_block(rewriter), exit(rewriter, choice.then_block(rewriter)));
    let copy = rewriter.before(end).clone_op(original, &mut Mapping::new());
    let results = copy.results(rewriter).to_vec();
    rewriter.set_operands(end, results);

    let mut nest = Nest { block, short: HashSet::new(), is_changed: false, remarks: remarks.take() };
    for transform in transforms {
        nest.hoist_invariants(rewriter);
        transform(rewriter, &mut nest);
    }
    *remarks = nest.remarks;

    if !nest.is_changed {
        rewriter.erase(choice);
    } else if assumptions.are_proved() {
        let results = end.operands(rewriter).to_vec();
        rewriter.erase(end);
        rewriter.inline_block(block, InsertPoint::Before(original.into()), &[]);
        rewriter.erase(choice);
        rewriter.replace(original, results);
    } else {
        remark(remarks, rewriter, original, format_args!("kept as it was for when its memrefs overlap"));
        let holds = assumptions.test(rewriter.before(choice));
        rewriter.set_operand(choice, 0, holds);
        let otherwise = choice.else_block(rewriter).expect("the choice has both blocks");
        move_into(rewriter, original, choice, otherwise);
    }
    let placeholder = placeholder.defining_op(rewriter).expect("a constant is an op");
    rewriter.erase(placeholder);
}
