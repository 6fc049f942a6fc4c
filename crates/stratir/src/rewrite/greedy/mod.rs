//! Applying folds and patterns until none is left.

mod merge_blocks;

use self::merge_blocks::merge_identical_blocks;
use super::constants::Constants;
use super::dead_code::{erase_dead_code, erase_unreachable_blocks};
use super::folding::Applied;
use super::{Patterns, Rewriter, Trace};
use crate::ir::{Descendants, functions_in};
use crate::traits::flag;
use crate::{Op, with_stack};

/// With no limit given, a run may make this many rewrites for each op that it started with, and `SPARE_REWRITES` more.
const REWRITES_PER_OP: usize = 64;
const SPARE_REWRITES: usize = 1 << 16;

/// The settings of the greedy driver, which folds ops, applies patterns, erases dead ops and gathers constants at the
/// start of each function, until nothing changes or its bound is reached. [`Patterns`] has an example.
#[doc(alias = "applyPatternsGreedily", alias = "GreedyRewriteConfig")]
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Greedy {
    max_iterations: usize,
    max_rewrites: Option<usize>,
    simplify_regions: bool,
    merge_blocks: bool,
    top_down: bool,
}

impl Default for Greedy {
    fn default() -> Self {
        Self { max_iterations: 10, max_rewrites: None, simplify_regions: true, merge_blocks: false, top_down: true }
    }
}

impl Greedy {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how often all of a function's ops may be visited. At first, 10 times.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Sets how many folds and patterns may apply in one function. At first the bound is proportional to its size,
    /// so that patterns which undo each other still end.
    pub fn max_rewrites(self, max_rewrites: usize) -> Self {
        Self { max_rewrites: Some(max_rewrites), ..self }
    }

    /// Sets whether unreachable blocks, dead cycles and dead block arguments are erased too. At first they are.
    pub fn simplify_regions(self, simplify_regions: bool) -> Self {
        Self { simplify_regions, ..self }
    }

    /// Sets whether simplifying regions also merges the blocks that do the same, which gain an argument for each value
    /// in which they differ. At first it does not. Device code and convergent ops are never merged.
    pub fn merge_blocks(self, merge_blocks: bool) -> Self {
        Self { merge_blocks, ..self }
    }

    /// Sets whether ops are first visited from the top, as at first, or from the bottom.
    pub fn top_down(self, top_down: bool) -> Self {
        Self { top_down, ..self }
    }

    /// Rewrites all that is inside `root`. Returns false if it stopped at a bound, with the IR valid all the same.
    ///
    /// # Panics
    /// If a pattern changes the IR and then reports no match.
    #[track_caller]
    pub fn apply(self, rewriter: &mut Rewriter<'_>, root: impl Into<Op>, patterns: &Patterns) -> bool {
        let (root, mut converged) = (root.into(), true);
        rewriter.op_record(root);
        for function in functions_in(rewriter, root) {
            converged &= with_stack(|| self.apply(rewriter, function, patterns));
        }
        self.apply_in_unit(rewriter, root, patterns).0 && converged
    }

    /// As [`Self::apply`], but stays out of the functions inside `root`. Also returns the number of rewrites.
    pub(crate) fn apply_in_unit(self, rewriter: &mut Rewriter<'_>, root: Op, patterns: &Patterns) -> (bool, usize) {
        let Some(unit) = root.regions(rewriter).next().map(|region| region.0.unit()) else { return (true, 0) };
        let (outer_journal, point, location) =
            (rewriter.journal.replace(Vec::with_capacity(32)), rewriter.insertion_point(), rewriter.location());
        let budget = self.max_rewrites.unwrap_or(rewriter.unit(unit).ops.len() * REWRITES_PER_OP + SPARE_REWRITES);
        let queued = Vec::with_capacity(rewriter.unit(unit).ops.len().min(1 << 12));
        let (pending, constants) = (Vec::new(), Constants::new(root));
        let mut driver = Driver {
            settings: self,
            patterns,
            root,
            unit,
            pending,
            queued,
            constants,
            budget,
            all_reachable: None,
            all_needed: None,
        };
        let converged = (0..self.max_iterations).map_while(|_| driver.iterate(rewriter)).any(|changed| !changed);
        rewriter.journal = outer_journal;
        rewriter.restore(point, location);
        rewriter.drop_stale_point();
        (converged, budget - driver.budget)
    }
}

struct Driver<'a> {
    settings: Greedy,
    patterns: &'a Patterns,
    root: Op,
    unit: u32,
    pending: Vec<Op>,
    /// By index: the generation of the op that is in `pending`, or 0.
    queued: Vec<u16>,
    constants: Constants,
    budget: usize,
    /// The count of edits to control flow at which no block was unreachable.
    all_reachable: Option<u64>,
    /// The count of edits at which no op was dead.
    all_needed: Option<u64>,
}

impl Driver<'_> {
    /// Visits every op, and then those that changes concern. Returns whether another round may find more, or `None` if
    /// the budget is spent.
    fn iterate(&mut self, rewriter: &mut Rewriter<'_>) -> Option<bool> {
        self.erase_unreachable_blocks(rewriter);
        let mut ops = Vec::with_capacity(rewriter.unit(self.unit).ops.len().min(1 << 12));
        ops.extend(Descendants::in_unit(rewriter, self.root));
        let is_constant = |rewriter: &Rewriter<'_>, op: Op| op.has(rewriter, flag::CONSTANT);
        let first = self.pending.len();
        self.pending.reserve(ops.len());
        for op in ops {
            // A constant that is used and in its place has nothing to gain from a visit.
            if !is_constant(rewriter, op)
                || self.constants.gather(rewriter, op)
                    && (op.is_unused(rewriter) || !self.patterns.for_kind(op.kind(rewriter)).is_empty())
            {
                self.push(op);
            }
        }
        if self.settings.top_down {
            self.pending[first..].reverse();
        }
        rewriter.journal.iter_mut().for_each(Vec::clear);
        let budget = self.budget;
        while let Some(op) = self.pending.pop() {
            if op.is_live(rewriter) {
                self.queued[op.0.index() as usize] = 0;
                let rest = self.budget.checked_sub(1)?;
                if self.visit(rewriter, op) {
                    self.budget = rest;
                }
                self.read_journal(rewriter);
            }
        }
        let before = rewriter.revision();
        self.erase_unreachable_blocks(rewriter);
        if self.settings.simplify_regions && self.all_needed != Some(rewriter.revision().any) {
            erase_dead_code(rewriter, self.root);
            self.all_needed = Some(rewriter.revision().any);
            if self.settings.merge_blocks {
                merge_identical_blocks(rewriter, self.root);
            }
        }
        Some(self.budget != budget || rewriter.revision() != before)
    }

    fn erase_unreachable_blocks(&mut self, rewriter: &mut Rewriter<'_>) {
        if self.settings.simplify_regions && self.all_reachable != Some(rewriter.revision().control_flow) {
            erase_unreachable_blocks(rewriter, self.root);
            self.all_reachable = Some(rewriter.revision().control_flow);
        }
    }

    #[inline]
    fn push(&mut self, op: Op) {
        let index = op.0.index() as usize;
        if self.queued.len() <= index {
            self.queued.resize((index + 1).max(self.queued.capacity()), 0);
        }
        if std::mem::replace(&mut self.queued[index], op.0.generation()) != op.0.generation() {
            self.pending.push(op);
        }
    }

    #[inline]
    fn read_journal(&mut self, rewriter: &mut Rewriter<'_>) {
        let Some(mut journal) = rewriter.journal.take_if(|journal| !journal.is_empty()) else { return };
        // An isolated root has nothing around it that an edit inside could concern.
        let is_closed = self.root.has(rewriter, flag::ISOLATED);
        for op in journal.drain(..).rev() {
            if op.0.unit() == self.unit
                && op != self.root
                && op.is_live(rewriter)
                && (is_closed || self.root.contains(rewriter, op))
            {
                self.push(op);
            }
        }
        rewriter.journal = Some(journal);
    }

    /// Returns whether a fold or pattern applied.
    #[inline]
    fn visit(&mut self, rewriter: &mut Rewriter<'_>, op: Op) -> bool {
        let record = rewriter.op_record(op).1;
        let (kind, has_regions) = (record.kind, record.region_count > 0);
        if record.block == crate::ir::unit::NONE {
            return false;
        }
        let trace = Trace::of(rewriter, op);
        // Asking of each op in a nest whether all inside it is dead would take quadratic time.
        if !(has_regions && self.settings.simplify_regions) && op.is_trivially_dead(rewriter) {
            rewriter.erase(op);
            trace.inspect(|trace| trace.line(rewriter, "erased, since it is dead"));
            return false;
        }
        if kind.info(rewriter).has(flag::CONSTANT) && !self.constants.gather(rewriter, op) {
            return false;
        }
        let is_queued = |other: Op| self.queued.get(other.0.index() as usize) == Some(&other.0.generation());
        let applied = rewriter.fold_once(op, is_queued);
        if let Applied::WaitsFor(first) = applied {
            // `op` is not marked as queued, so that two ops cannot wait for each other.
            self.pending.extend([op, first]);
            return false;
        }
        trace.inspect(|trace| trace.fold(rewriter, &applied));
        if !matches!(applied, Applied::Nothing | Applied::NoConstantOp) {
            return true;
        }
        self.patterns.for_kind(kind).iter().any(|pattern| {
            let before = rewriter.revision();
            let result = (pattern.apply)(op, rewriter.before(op));
            trace.inspect(|trace| trace.pattern(rewriter, pattern.name, result));
            let applied = result.is_ok();
            assert!(
                applied || rewriter.revision() == before,
                "the pattern `{}` changed the IR and then reported no match",
                pattern.name
            );
            applied
        })
    }
}
