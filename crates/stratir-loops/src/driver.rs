//! Finds the nests of a function, and keeps each as it was for when its memrefs overlap.

use hashbrown::HashSet;
use stratir::analysis::{AliasAnalysis, DataLayout};
use stratir::prelude::*;
use stratir::{Mapping, Walk};
use stratir_dialect_affine::affine;
use stratir_dialect_std::arith::ConstantOp;
use stratir_dialect_std::memref::{AllocOp, CopyOp};
use stratir_dialect_std::scf::{AnyCountedLoop, COLD, ForOp, IfOp, ReduceOp, ReduceReturnOp, YieldOp};

use crate::analysis::{Assumptions, Body};
use crate::counted::{exit, is_arithmetic, is_flat, move_into, statements};
use crate::nest::{Nest, Recipe, Settings, remark};
use crate::{Refusal, copies};

/// These bound the work and the growth for one nest. In a larger one, the inner loops are nests of their own.
const MOST_OPS: usize = 1000;
const MOST_ACCESSES: usize = 64;
const DEEPEST: usize = 10;
const MOST_NEIGHBOURS: usize = 8;
pub(crate) const HIGHEST_RANK: usize = 8;

/// The dependence analysis relies on it.
pub(crate) const INDEX_WIDTH: u32 = 64;

/// Whether what is in the op is for a device, or is past the level of `scf`.
pub(crate) fn is_out_of_reach(ir: &Ir, op: Op) -> bool {
    let is_mapped = op.interface::<AnyCountedLoop>(ir).is_some() && op.attribute(ir, "mapping").is_some();
    is_mapped || op.dialect(ir).is_some_and(|dialect| [ir.dialect("gpu"), ir.dialect("llvm")].contains(&Some(dialect)))
}

fn is_entered(ir: &Ir, op: Op) -> bool {
    op.region_count(ir) > 0 && !is_out_of_reach(ir, op) && !op.has_trait::<IsolatedFromAbove>(ir)
}

/// Whether the op is an `scf.for`, or can become some.
fn is_loop(ir: &Ir, op: Op) -> bool {
    is_any!(op, ir, ForOp, affine::ForOp, affine::ParallelOp)
        || op.interface::<AnyCountedLoop>(ir).is_some_and(|counted| counted.is_plain(ir))
}

fn is_affine(ir: &Ir, op: Op) -> bool {
    op.dialect(ir).is_some() && op.dialect(ir) == ir.dialect("affine")
}

/// Transforms the nests in `root`, which is `function` or is inside it. It gives the remarks, if they are wanted.
pub(crate) fn transform_nests(
    rewriter: &mut Rewriter<'_>,
    function: Op,
    root: Op,
    recipe: Recipe,
    settings: &Settings,
) -> Vec<Diagnostic> {
    if recipe.is_for_machine {
        lower_counted_loops(rewriter, root);
    }
    let remarks = settings.remarks.unwrap_or(false).then(Vec::new);
    let mut driver = Driver { function, recipe, settings, analyses: None, remarks };
    let mut pending = vec![vec![root]];
    while let Some(mut run) = pending.pop() {
        if let Some(copy) = run[0].cast::<CopyOp>(rewriter).filter(|_| run[0] != root) {
            run[0] = copies::expand(rewriter, copy).into();
        }
        if is_loop(rewriter, run[0]) {
            let Err(reason) = driver.transform(rewriter, &run) else { continue };
            if run.len() > 1 {
                pending.extend(run.into_iter().rev().map(|op| vec![op]));
                continue;
            }
            remark(&mut driver.remarks, rewriter, run[0], format_args!("left alone: {reason}"));
        }
        let ir: &Ir = rewriter;
        let blocks = run[0].regions(ir).flat_map(|region| region.blocks(ir));
        let runs: Vec<_> = blocks.flat_map(|block| runs_in(ir, block, recipe)).collect();
        pending.extend(runs.into_iter().rev());
    }
    driver.remarks.unwrap_or_default()
}

fn lower_counted_loops(rewriter: &mut Rewriter<'_>, root: Op) {
    let (ir, mut loops): (&Ir, _) = (rewriter, Vec::new());
    root.visit(ir, |op| {
        if op != root && !is_entered(ir, op) {
            return Walk::Skip;
        }
        loops.extend(op.interface::<AnyCountedLoop>(ir).filter(|_| op != root));
        Walk::Advance
    });
    for op in loops {
        op.into_for_loops(rewriter);
    }
}

/// The ops of a block that may be or hold nests. Loops that might be fused are together, and each other op is alone.
fn runs_in(ir: &Ir, block: Block, recipe: Recipe) -> Vec<Vec<Op>> {
    let mut runs: Vec<Vec<Op>> = Vec::new();
    // Whether only arithmetic and allocations have come since the last op of the last run, which is a loop without results.
    let mut is_open = false;
    for op in block.ops(ir) {
        let is_wanted = match op.cast::<CopyOp>(ir) {
            Some(copy) => recipe.expands_copies && copies::is_worth_expanding(ir, copy),
            None => is_entered(ir, op) && !(recipe.is_for_machine && op.attribute(ir, COLD).is_some()),
        };
        if !is_wanted {
            is_open = is_open && (is_arithmetic(ir, op) || op.is::<AllocOp>(ir));
            continue;
        }
        let may_fuse = recipe.fusion_step.is_some() && is_loop(ir, op);
        let joins = |run: &&mut Vec<Op>| {
            may_fuse && is_open && run.len() < MOST_NEIGHBOURS && are_related(ir, run[run.len() - 1], op, recipe)
        };
        match runs.last_mut().filter(joins) {
            Some(run) => run.push(op),
            None => runs.push(vec![op]),
        }
        is_open = may_fuse && op.results(ir).is_empty() && block.region(ir).has_ssa_dominance(ir);
    }
    runs
}

/// Whether both loops could be nests, and fusion might be wanted for them.
fn are_related(ir: &Ir, first: Op, second: Op, recipe: Recipe) -> bool {
    let memrefs = |op: Op| {
        let operands = op.walk(ir).flat_map(|inner| inner.operands(ir));
        operands.filter(|operand| AnyMemRef::accepts(operand.ty(ir), ir))
    };
    if check_ops(ir, &[first, second], recipe, Form::AsWritten).is_err() {
        return false;
    }
    let known: HashSet<_> = memrefs(first).collect();
    !recipe.is_for_machine || memrefs(second).any(|memref| known.contains(&memref))
}

/// Which ops a nest may be made of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// Also those of `affine`, and counted loops.
    AsWritten,
    Lowered,
}

fn check_ops(ir: &Ir, ops: &[Op], recipe: Recipe, form: Form) -> Result<(), Refusal> {
    let mut pending: Vec<_> = ops.iter().map(|&op| (op, 0)).collect();
    let mut ops_left = MOST_OPS;
    while let Some((op, depth)) = pending.pop() {
        let inside = op.regions(ir).flat_map(|region| region.ops(ir));
        pending.extend(inside.take(MOST_OPS).map(|inner| (inner, depth + 1)));
        ops_left = ops_left.checked_sub(1).filter(|_| depth <= DEEPEST).ok_or("it is too large or too deep")?;
        if recipe.is_for_machine && op.region_count(ir) > 0 && op.attribute(ir, COLD).is_some() {
            return Err("it holds a loop that is too little of the program's time");
        } else if op.region_count(ir) > 0 && !is_entered(ir, op) {
            return Err("it holds code for a device, or a function");
        }
        let is_lowered = || {
            is_affine(ir, op)
                || is_loop(ir, op)
                || is_any!(op, ir, ReduceOp, ReduceReturnOp)
                || (op.has_trait::<Terminator>(ir) && op.parent_op(ir).is_some_and(|parent| is_loop(ir, parent)))
        };
        if !recipe.reorders || is_any!(op, ir, ForOp, IfOp, YieldOp) || (form == Form::AsWritten && is_lowered()) {
            continue;
        }
        if op.region_count(ir) > 0 {
            return Err("it holds regions other than those of counted loops and conditionals");
        }
        if Body::operands_of(ir, op).is_none() && (!op.is_effect_free(ir) || op.has_trait::<Convergent>(ir)) {
            return Err("it has effects other than loads and stores");
        }
    }
    Ok(())
}

struct Driver<'a> {
    function: Op,
    recipe: Recipe,
    settings: &'a Settings,
    analyses: Option<(AliasAnalysis, DataLayout)>,
    remarks: Option<Vec<Diagnostic>>,
}

impl Driver<'_> {
    /// The transforms work on a copy of the loops, in the first block of an `scf.if` before the last of them. What becomes
    /// of that depends on what they did.
    fn transform(&mut self, rewriter: &mut Rewriter<'_>, run: &[Op]) -> Result<(), Refusal> {
        let (ir, function): (&Ir, _) = (rewriter, self.function);
        check_ops(ir, run, self.recipe, Form::AsWritten)?;
        let (_, layout) =
            self.analyses.get_or_insert_with(|| (AliasAnalysis::new(ir, function), DataLayout::of(ir, function)));
        if layout.index_width(ir, stratir::builtin::IndexType::new(ir)) != Some(INDEX_WIDTH) {
            return Err("the target's index does not have 64 bits");
        }
        let last = run[run.len() - 1];
        let placeholder = ConstantOp::bool(rewriter, true);
        let placeholder = rewriter.before(last).create(placeholder);
        let (condition, results) = (placeholder.result(rewriter), last.results(rewriter).to_vec());
        let copy = |rewriter: &mut Rewriter<'_>| {
            let copies: Vec<_> = run.iter().map(|&op| rewriter.clone_op(op, &mut Mapping::new())).collect();
            copies[copies.len() - 1].results(rewriter).to_vec()
        };
        let choice = IfOp::create(rewriter, condition, copy, |_| results);
        let outcome = self.transform_copy(rewriter, choice, run.len());
        match &outcome {
            Ok(Some(assumptions)) => self.adopt(rewriter, run, choice, assumptions),
            _ => rewriter.erase(choice),
        }
        rewriter.erase(placeholder);
        outcome.map(|_| ())
    }

    /// If that changes the copy, it gives what the change has assumed.
    fn transform_copy(
        &mut self,
        rewriter: &mut Rewriter<'_>,
        choice: IfOp,
        neighbours: usize,
    ) -> Result<Option<Assumptions>, Refusal> {
        let block = choice.then_block(rewriter);
        self.lower(rewriter, choice)?;
        let assumptions = if self.recipe.reorders { self.examine(rewriter, block)? } else { Assumptions::default() };
        let remarks = self.remarks.is_some().then(Vec::new);
        let mut nest = Nest::new(block, self.settings.clone(), !self.recipe.is_for_machine, remarks);
        let mut hoisted_after = None;
        for (step, transform) in self.recipe.transforms.iter().enumerate() {
            if hoisted_after.replace(nest.changes()) != Some(nest.changes()) {
                nest.hoist_invariants(rewriter);
            }
            transform(rewriter, &mut nest);
            // Apart, each needs less to be true of its memrefs.
            if neighbours > 1 && self.recipe.fusion_step == Some(step) && !nest.has_fused_outermost {
                return Err("its loops are not fused");
            }
        }
        let (is_changed, remarks) = nest.finish();
        if let Some((all, new)) = self.remarks.as_mut().zip(remarks) {
            all.extend(new);
        }
        Ok(is_changed.then_some(assumptions))
    }

    /// Leaves only `scf.for` as loops, and nothing of `affine`.
    fn lower(&self, rewriter: &mut Rewriter<'_>, choice: IfOp) -> Result<(), Refusal> {
        let ir: &Ir = rewriter;
        if !choice.walk(ir).any(|op| is_affine(ir, op) || op.interface::<AnyCountedLoop>(ir).is_some()) {
            return Ok(());
        }
        affine::lower_affine(rewriter, choice).map_err(|_| "an op of `affine` in it has no meaning")?;
        lower_counted_loops(rewriter, choice.into());
        // What the maps became is not counted again.
        let ops = statements(rewriter, choice.then_block(rewriter));
        ops.chunks(1).try_for_each(|op| check_ops(rewriter, op, self.recipe, Form::Lowered))
    }

    fn examine(&self, ir: &Ir, block: Block) -> Result<Assumptions, Refusal> {
        let (aliases, layout) = self.analyses.as_ref().expect("they were made for the first nest");
        let body = Body::of_block(ir, block);
        if body.accesses.len() > MOST_ACCESSES || body.accesses.iter().any(|each| each.subscripts.len() > HIGHEST_RANK)
        {
            return Err("it has too many accesses or subscripts");
        }
        let assumptions = Assumptions::of(ir, &body, aliases, layout)?;
        // Each of its inner loops may well use just one of the views.
        let mut innermost = block.parent_op(ir).walk_of::<ForOp>(ir).filter(|&op| is_flat(ir, op));
        if assumptions.are_doubtful(ir) && innermost.nth(1).is_some() {
            return Err("its loops use several views of one buffer");
        }
        Ok(assumptions)
    }

    /// Puts the copy in the place of the loops, or makes it the choice for when the assumptions hold.
    fn adopt(&mut self, rewriter: &mut Rewriter<'_>, run: &[Op], choice: IfOp, assumptions: &Assumptions) {
        let (&last, others) = run.split_last().expect("a run has a loop");
        if assumptions.are_proved() {
            let block = choice.then_block(rewriter);
            let end = exit(rewriter, block);
            let results = end.operands(rewriter).to_vec();
            rewriter.erase(end);
            rewriter.inline_block(block, InsertPoint::Before(last), &[]);
            rewriter.erase(choice);
            rewriter.replace(last, results);
            rewriter.erase_all(others);
            return;
        }
        remark(&mut self.remarks, rewriter, run[0], format_args!("kept as it was for when its memrefs overlap"));
        let holds = assumptions.test(rewriter.before(choice));
        rewriter.set_operand(choice, 0, holds);
        let otherwise = choice.else_block(rewriter).expect("the choice has both blocks");
        move_into(rewriter, last, choice, otherwise);
        for &op in others {
            rewriter.move_op(op, InsertPoint::Before(last));
        }
    }
}
