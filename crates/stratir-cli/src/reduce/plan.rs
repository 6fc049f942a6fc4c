//! The order in which things are tried.
//!
//! Each step is tried on all its places at once, then on halves of them, on quarters, and so on. The first round stops
//! at large chunks, and each later one goes finer, so that no step works in detail on what another can remove whole.

use std::ops::Range;

use stratir::Ir;
use stratir::builtin::ModuleOp;
use stratir::pass::PassManager;

use super::case::Case;
use super::edits::{self, Edit};

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// Takes passes out of the pipeline.
    DropPasses,
    /// Runs the pipeline's first passes, and takes their output for the input.
    RunFirstPasses,
    /// Runs one of the framework's passes.
    Simplify(&'static str),
    /// Makes an edit, and removes what only the edited code needed.
    Sweeping(&'static Edit),
    /// Makes an edit and no more, for when the fault is in code that nothing needs.
    Exact(&'static Edit),
}

use self::Step::{DropPasses, Exact, RunFirstPasses, Simplify, Sweeping};

pub(super) const STEPS: &[Step] = &[
    DropPasses,
    RunFirstPasses,
    Sweeping(&edits::LAST_SUCCESSORS),
    Sweeping(&edits::EARLY_EXITS),
    Sweeping(&edits::SYMBOLS),
    Sweeping(&edits::LOOPS),
    Sweeping(&edits::OTHER_SUCCESSORS),
    Simplify("sroa"),
    Simplify("mem2reg"),
    Sweeping(&edits::JUMPS),
    Sweeping(&edits::UNREACHABLE_BLOCKS),
    Sweeping(&edits::UNUSED_OPS),
    Sweeping(&edits::OPS_TO_ZERO),
    Sweeping(&edits::REGIONS),
    Sweeping(&edits::CALLS),
    Simplify("dce"),
    Simplify("cse"),
    Simplify("forward-stores"),
    Simplify("canonicalize"),
    Sweeping(&edits::OPS_TO_INPUTS),
    Sweeping(&edits::OPS_TO_ONE),
    Sweeping(&edits::OPS_TO_EARLIER_VALUES),
    Sweeping(&edits::BLOCK_ARGUMENTS),
    Sweeping(&edits::FUNCTION_ARGUMENTS),
    Sweeping(&edits::FUNCTION_RESULTS),
    Simplify("remove-dead-values"),
    Exact(&edits::SYMBOLS),
    Exact(&edits::UNUSED_OPS),
    Exact(&edits::OPS_TO_ZERO),
    Exact(&edits::REGIONS),
    Exact(&edits::LOOPS),
    Exact(&edits::JUMPS),
    Exact(&edits::EARLY_EXITS),
    Exact(&edits::UNREACHABLE_BLOCKS),
    Exact(&edits::OPS_TO_EARLIER_VALUES),
    Exact(&edits::FUNCTION_RESULTS),
    Exact(&edits::OPERANDS),
    Exact(&edits::RESULTS),
    Exact(&edits::ELEMENTS),
    Exact(&edits::ATTRIBUTES),
];

/// The steps from here on remove few ops, and are left out while a round is cut short.
const FIRST_POLISHING_STEP: usize = STEPS.len() - 4;

/// Into how many chunks the first round cuts the places of a step, at most.
const FIRST_ROUND_CHUNKS: usize = 16;
const CHUNKS_GROWTH: usize = 2;

impl Step {
    pub(super) fn name(self) -> &'static str {
        match self {
            DropPasses | RunFirstPasses => "passes",
            Simplify(pass) => pass,
            Sweeping(edit) | Exact(edit) => edit.name,
        }
    }

    pub(super) fn count_places(self, ir: &Ir, module: ModuleOp, pipeline: Option<&PassManager>) -> usize {
        let passes = pipeline.map_or(0, PassManager::pass_count);
        match self {
            // One pass always stays, or there would be no pipeline.
            DropPasses if passes > 1 => passes,
            DropPasses | RunFirstPasses => passes.saturating_sub(1),
            Simplify(_) => 1,
            Sweeping(edit) | Exact(edit) => edit.places(ir, module).count(),
        }
    }
}

/// A point in the plan.
#[derive(Clone)]
pub(super) struct Cursor {
    step: usize,
    /// The most places in a chunk. Absent until the step has begun.
    chunk: Option<usize>,
    /// Chunks go from the last place to the first, so a success does not renumber those to come.
    end: usize,
    most_chunks: usize,
    /// Whether this round has shrunk the case.
    has_shrunk: bool,
    /// Whether this round has left out chunks as too small.
    is_cut_short: bool,
}

impl Cursor {
    pub(super) fn start() -> Self {
        Self::round(FIRST_ROUND_CHUNKS)
    }

    fn round(most_chunks: usize) -> Self {
        Self { step: 0, chunk: None, end: 0, most_chunks, has_shrunk: false, is_cut_short: false }
    }

    pub(super) fn note_success(&mut self) {
        self.has_shrunk = true;
    }

    /// The next step to try on `case`, and its places. `None` once a round of every step at every place was in vain.
    pub(super) fn next(&mut self, case: &Case) -> Option<(Step, Range<usize>)> {
        loop {
            if self.step == STEPS.len() || self.step == FIRST_POLISHING_STEP && self.is_cut_short {
                if !self.has_shrunk && !self.is_cut_short {
                    return None;
                }
                *self = Self::round(self.most_chunks.saturating_mul(CHUNKS_GROWTH));
            }
            let places = case.places[self.step];
            let end = self.end.min(places);
            match self.chunk {
                Some(chunk) if end > 0 => {
                    self.end = end.saturating_sub(chunk);
                    return Some((STEPS[self.step], self.end..end));
                }
                _ => self.go_finer(places),
            }
        }
    }

    /// Starts on the step's places again with smaller chunks, or goes on to the next step.
    fn go_finer(&mut self, places: usize) {
        let chunk = self.chunk.map_or(places, |chunk| chunk.min(places).div_ceil(2));
        let is_done = places == 0 || self.chunk == Some(1);
        let is_too_fine = !is_done && self.step < FIRST_POLISHING_STEP && places.div_ceil(chunk) > self.most_chunks;
        self.is_cut_short |= is_too_fine;
        if is_done || is_too_fine {
            self.step += 1;
            self.chunk = None;
        } else {
            self.chunk = Some(chunk);
            self.end = places;
        }
    }
}
