//! Cells, the dependences between them, and the levels that follow.
//!
//! A cell has its level over all the calls of its function. It also has the level that it would have with uniform
//! arguments, and the set of parameters that it depends on. The result of one call follows from those two and that
//! call's arguments, so a divergent call does not spoil a uniform one.

use std::collections::VecDeque;
use std::ops::Range;

use super::report::Reason;
use crate::interfaces::Uniformity;
use crate::ir::unit::NONE;

/// Something that has a level. [`NONE`] stands for what is always uniform.
pub(super) type Cell = u32;

/// The parameters from this one on share a bit.
const LAST_PARAMETER: usize = u64::BITS as usize - 1;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// Both cells belong to one call of one function.
    Within,
    /// Whatever any call gives the source counts for each call of the target's function.
    Across,
    /// The target is a parameter.
    Argument,
    /// The source is what a function returns, and the target is the result with this number.
    Result(u32),
}

#[derive(Clone, Copy)]
struct Dependence {
    to: Cell,
    /// The next dependence on the same cell.
    next: u32,
    kind: Kind,
    reason: u32,
}

/// A level, and the cause of its being no higher.
#[derive(Clone, Copy)]
struct Bound {
    level: Uniformity,
    cause: u32,
}

#[derive(Clone, Copy)]
struct Fact {
    in_any_call: Bound,
    /// If all arguments were uniform.
    by_itself: Bound,
    /// A bit for each parameter that it depends on.
    parameters: u64,
}

impl Fact {
    const UNBOUNDED: Bound = Bound { level: Uniformity::Device, cause: NONE };
    const UNIFORM: Self = Self { in_any_call: Self::UNBOUNDED, by_itself: Self::UNBOUNDED, parameters: 0 };
}

/// A reason, in a list that leads back to where threads first differ.
struct Cause {
    reason: u32,
    earlier: u32,
    first: u32,
}

/// The result of a call.
struct CallResult {
    arguments: Range<usize>,
    /// The parameters whose arguments it already depends on.
    linked: u64,
}

/// The level of each cell.
#[derive(Default)]
pub(super) struct Levels {
    facts: Vec<Fact>,
    reasons: Vec<Reason>,
    causes: Vec<Cause>,
}

impl Levels {
    pub(super) fn get(&self, cell: Cell) -> Uniformity {
        self.facts[cell as usize].in_any_call.level
    }

    /// Why a cell has no higher level: up to `most` of the nearest reasons, and then the first.
    pub(super) fn explain(&self, cell: Cell, most: usize) -> impl Iterator<Item = Reason> {
        let cause = |index: u32| self.causes.get(index as usize);
        let nearest = cause(self.facts[cell as usize].in_any_call.cause);
        let chain = std::iter::successors(nearest, move |later| cause(later.earlier));
        let reasons = chain.take_while(|cause| cause.earlier != NONE).take(most).map(|cause| cause.reason);
        reasons.chain(nearest.map(|cause| cause.first)).map(|reason| self.reasons[reason as usize])
    }

    fn lower(causes: &mut Vec<Cause>, held: &mut Bound, to: Bound, reason: u32) -> bool {
        if to.level >= held.level {
            return false;
        }
        *held = to;
        if reason != NONE {
            let first = causes.get(to.cause as usize).map_or(reason, |earlier| earlier.first);
            held.cause = causes.len() as u32;
            causes.push(Cause { reason, earlier: to.cause, first });
        }
        true
    }

    fn join(&mut self, cell: Cell, fact: Fact, reason: u32) -> bool {
        let held = &mut self.facts[cell as usize];
        let gains_parameters = fact.parameters & !held.parameters != 0;
        held.parameters |= fact.parameters;
        gains_parameters
            | Self::lower(&mut self.causes, &mut held.in_any_call, fact.in_any_call, reason)
            | Self::lower(&mut self.causes, &mut held.by_itself, fact.by_itself, reason)
    }
}

#[derive(Default)]
pub(super) struct Dependences {
    levels: Levels,
    /// By cell: the first dependence on it.
    first: Vec<u32>,
    all: Vec<Dependence>,
    results: Vec<CallResult>,
    arguments: Vec<Cell>,
    pending: VecDeque<Cell>,
    is_pending: Vec<bool>,
}

impl Dependences {
    /// Adds some cells, and returns the first.
    pub(super) fn add_cells(&mut self, count: usize) -> Cell {
        let first = self.first.len();
        self.first.resize(first + count, NONE);
        self.is_pending.resize(first + count, false);
        self.levels.facts.resize(first + count, Fact::UNIFORM);
        first as Cell
    }

    /// Makes `to` no more uniform than `from`, in the same function.
    pub(super) fn add(&mut self, from: Cell, to: Cell) {
        self.add_with(from, to, Kind::Within, None);
    }

    pub(super) fn add_with(&mut self, from: Cell, to: Cell, kind: Kind, reason: Option<Reason>) {
        if from != NONE {
            let reason = reason.map_or(NONE, |reason| self.number(reason));
            let next = std::mem::replace(&mut self.first[from as usize], self.all.len() as u32);
            self.all.push(Dependence { to, next, kind, reason });
        }
    }

    /// A cell that is as uniform as the least of `cells`.
    pub(super) fn least(&mut self, cells: impl IntoIterator<Item = Cell>) -> Cell {
        let mut cells = cells.into_iter().filter(|&cell| cell != NONE);
        let Some(first) = cells.next() else { return NONE };
        let Some(second) = cells.find(|&cell| cell != first) else { return first };
        let least = self.add_cells(1);
        [first, second].into_iter().chain(cells).for_each(|cell| self.add(cell, least));
        least
    }

    /// Makes `cell` no more uniform than `level`.
    pub(super) fn limit(&mut self, cell: Cell, level: Uniformity, reason: Reason) {
        let (bound, reason) = (Bound { level, cause: NONE }, self.number(reason));
        self.join(cell, Fact { in_any_call: bound, by_itself: bound, parameters: 0 }, reason);
    }

    /// As [`Self::limit`], for what unseen callers pass to a parameter.
    pub(super) fn limit_argument(&mut self, parameter: Cell, level: Uniformity, reason: Reason) {
        let reason = self.number(reason);
        self.join(parameter, Fact { in_any_call: Bound { level, cause: NONE }, ..Fact::UNIFORM }, reason);
    }

    pub(super) fn mark_parameter(&mut self, cell: Cell, index: usize) {
        self.join(cell, Fact { parameters: 1 << index.min(LAST_PARAMETER), ..Fact::UNIFORM }, NONE);
    }

    /// Adds the results of one call, each with the cell of what the callee returns for it.
    pub(super) fn add_call(
        &mut self,
        arguments: impl Iterator<Item = Cell>,
        results: impl Iterator<Item = (Cell, Cell)>,
        reason: Reason,
    ) {
        let (start, mut arguments) = (self.arguments.len(), arguments);
        self.arguments.extend(arguments.by_ref().take(LAST_PARAMETER));
        let rest = self.least(arguments);
        self.arguments.push(rest);
        for (returned, result) in results {
            self.add_with(returned, result, Kind::Result(self.results.len() as u32), Some(reason));
            self.results.push(CallResult { arguments: start..self.arguments.len(), linked: 0 });
        }
    }

    fn number(&mut self, reason: Reason) -> u32 {
        self.levels.reasons.push(reason);
        self.levels.reasons.len() as u32 - 1
    }

    fn join(&mut self, cell: Cell, fact: Fact, reason: u32) {
        if self.levels.join(cell, fact, reason) && !std::mem::replace(&mut self.is_pending[cell as usize], true) {
            self.pending.push_back(cell);
        }
    }

    /// It goes breadth first, which keeps the lists of reasons short.
    pub(super) fn solve(mut self) -> Levels {
        while let Some(cell) = self.pending.pop_front() {
            self.is_pending[cell as usize] = false;
            let (fact, mut at) = (self.levels.facts[cell as usize], self.first[cell as usize]);
            while let Some(&Dependence { to, next, kind, reason }) = self.all.get(at as usize) {
                let passed = match kind {
                    Kind::Within => fact,
                    Kind::Across => Fact { by_itself: fact.in_any_call, parameters: 0, ..fact },
                    Kind::Argument => Fact { in_any_call: fact.in_any_call, ..Fact::UNIFORM },
                    Kind::Result(result) => {
                        self.link_arguments(result, fact.parameters, to);
                        Fact { in_any_call: fact.by_itself, parameters: 0, ..fact }
                    }
                };
                self.join(to, passed, reason);
                at = next;
            }
        }
        self.levels
    }

    /// Makes the result `to` of one call depend on that call's arguments for `parameters`. They are linked only once the
    /// callee is found to depend on them.
    fn link_arguments(&mut self, result: u32, parameters: u64, to: Cell) {
        let result = &mut self.results[result as usize];
        let new = parameters & !std::mem::replace(&mut result.linked, parameters);
        for (index, position) in result.arguments.clone().enumerate() {
            let argument = self.arguments[position];
            if new >> index & 1 == 1 && argument != NONE {
                self.add(argument, to);
                self.join(to, self.levels.facts[argument as usize], NONE);
            }
        }
    }
}
