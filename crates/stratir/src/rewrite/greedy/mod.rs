//! Applying folds and patterns until none is left.

mod merge_blocks;
mod settings;

use self::merge_blocks::merge_identical_blocks;
pub use self::settings::Greedy;
use super::constants::Constants;
use super::dead_code::{erase_dead_code, erase_unreachable_blocks};
use super::folding::Applied;
use super::pattern::{Action, Pattern};
use super::{Attempt, Editor, GroupState, PatternGroup, Patterns, Rewriter, SizeBound, Trace};
use crate::diagnostic::counted;
use crate::ir::Descendants;
use crate::traits::flag;
use crate::{Diagnostic, Ir, Location, Op, OpKind, Result};

/// With no limit given, a run may make this many rewrites for each op that it started with, and `SPARE_REWRITES` more.
const REWRITES_PER_OP: usize = 64;
const SPARE_REWRITES: usize = 1 << 16;

/// Why a run ended, if not by an error.
enum End<'a> {
    Converged,
    AtBound(Option<LastPattern<'a>>),
}

/// The pattern that applied last, and the op that it was given.
#[derive(Clone, Copy)]
struct LastPattern<'a> {
    pattern: &'a Pattern,
    /// Which one it was, if that is a group.
    member: usize,
    kind: OpKind,
    location: Location,
}

impl LastPattern<'_> {
    fn never_ends(self, ir: &Ir, rewrites: usize) -> Diagnostic {
        let (name, location) = match &self.pattern.action {
            Action::Function(_) => (self.pattern.name(), None),
            Action::Group(group) => {
                let member = &group.members()[self.member];
                (member.name(), Some(member.location()))
            }
        };
        let (op, rewrites) = (self.kind.name(ir), counted(rewrites, "rewrite"));
        let problem = format_args!("the patterns do not converge: after {rewrites}, `{name}` still applies to '{op}'");
        let error = Diagnostic::error(ir, self.location, problem);
        location.into_iter().fold(error, |error, location| error.with_note(ir, location, "the pattern is here"))
    }
}

/// Rewrites what is inside `root`, but not inside the functions there. Also returns the number of rewrites.
fn run<'a>(
    settings: Greedy,
    rewriter: &mut Rewriter<'_>,
    root: Op,
    patterns: &'a Patterns,
) -> Result<(End<'a>, usize)> {
    let Some(size_bound) = SizeBound::of(rewriter, root) else { return Ok((End::Converged, 0)) };
    let unit = root.region_at(rewriter, 0).0.unit();
    let (outer_journal, point, location) =
        (rewriter.journal.replace(Vec::with_capacity(32)), rewriter.insertion_point(), rewriter.location());
    let budget = settings.max_rewrites.unwrap_or(rewriter.unit(unit).ops.len() * REWRITES_PER_OP + SPARE_REWRITES);
    let mut driver = Driver {
        settings,
        patterns,
        root,
        unit,
        pending: Vec::new(),
        queued: Vec::with_capacity(rewriter.unit(unit).ops.len().min(1 << 12)),
        constants: Constants::new(root),
        budget,
        size_bound,
        all_reachable: None,
        all_needed: None,
        groups: GroupState::default(),
        last: None,
        error: None,
        is_stopped: false,
    };
    let converged = (0..settings.max_iterations).map_while(|_| driver.iterate(rewriter)).any(|changed| !changed);
    rewriter.journal = outer_journal;
    rewriter.restore(point, location);
    rewriter.drop_stale_point();
    let end = if converged { End::Converged } else { End::AtBound(driver.last) };
    driver.error.map_or_else(|| driver.groups.verify_the_rest(rewriter), Err)?;
    Ok((end, budget - driver.budget))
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
    size_bound: SizeBound,
    /// The count of edits to control flow at which no block was unreachable.
    all_reachable: Option<u64>,
    /// The count of edits at which no op was dead.
    all_needed: Option<u64>,
    groups: GroupState,
    last: Option<LastPattern<'a>>,
    error: Option<Diagnostic>,
    /// Set when a group has failed, or has made the IR too large.
    is_stopped: bool,
}

impl Driver<'_> {
    /// Visits every op, and then those that changes concern. Returns whether another round may find more, or `None` if
    /// the run must end.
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
                    if self.is_stopped {
                        return None;
                    }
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

    /// Returns whether a fold or pattern applied, or the run was stopped.
    #[inline]
    fn visit(&mut self, rewriter: &mut Rewriter<'_>, op: Op) -> bool {
        let record = rewriter.op_record(op).1;
        let (kind, location, has_regions) = (record.kind, record.location, record.region_count > 0);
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
        for pattern in self.patterns.for_kind(kind) {
            let applied = match &pattern.action {
                Action::Function(apply) => {
                    let before = rewriter.revision();
                    let result = apply(op, rewriter.before(op));
                    trace.inspect(|trace| trace.pattern(rewriter, pattern.name(), result));
                    assert!(
                        result.is_ok() || rewriter.revision() == before,
                        "the pattern `{}` changed the IR and then reported no match",
                        pattern.name()
                    );
                    result.is_ok().then_some(0)
                }
                Action::Group(group) => self.try_group(rewriter, op, pattern, &**group),
            };
            if let Some(member) = applied {
                self.last = Some(LastPattern { pattern, member, kind, location });
                return true;
            }
            if self.is_stopped {
                return true;
            }
        }
        false
    }

    /// Returns the member that applied.
    #[inline(never)]
    fn try_group(
        &mut self,
        rewriter: &mut Rewriter<'_>,
        op: Op,
        pattern: &Pattern,
        group: &dyn PatternGroup,
    ) -> Option<usize> {
        let (trace, mut reasons) = (Trace::of(rewriter, op), Vec::new());
        let wanted = trace.map(|_| &mut reasons);
        let attempt = Attempt::new(Editor::Rewriter(rewriter), pattern.benefits(), &mut self.groups, wanted);
        match attempt.run(group, op, trace) {
            Ok(Some(member)) => {
                self.is_stopped = self.size_bound.is_exceeded(rewriter);
                return Some(member);
            }
            // It has taken back whatever it did. To visit the ops which that concerned could go on for ever.
            Ok(None) => rewriter.journal.iter_mut().for_each(Vec::clear),
            Err(error) => (self.error, self.is_stopped) = (Some(error), true),
        }
        None
    }
}
