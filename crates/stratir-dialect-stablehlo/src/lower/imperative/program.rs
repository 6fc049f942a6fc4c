//! Loops and assignments, emitted as code on values. An algorithm that is written with these serves for every size: its
//! loops become `scf.for` over tensors, or for tiny matrices straight-line code on scalars.

use std::cell::RefCell;
use std::ops::{Add, Range, Sub};

use stratir::prelude::*;

use crate::lower::code::{Code, Term, Terms};
use crate::lower::scalar::Number;
use crate::types::Element;

/// What each variable holds at the point where code is being emitted.
pub(in crate::lower) type Variables = RefCell<Vec<(Value, Element)>>;

#[derive(Clone, Copy)]
pub(in crate::lower) struct Program<'e> {
    pub(in crate::lower) code: Code<'e>,
    pub(in crate::lower) variables: &'e Variables,
    /// Which matrices of a batch it works on.
    pub(in crate::lower) batch: &'e [Term<'e>],
    pub(in crate::lower) is_unrolled: bool,
}

/// An index. In a program that is unrolled, each is known.
#[derive(Clone, Copy)]
pub(in crate::lower) enum At<'e> {
    Known(i64),
    Computed(Term<'e>),
}

impl From<i64> for At<'_> {
    fn from(number: i64) -> Self {
        Self::Known(number)
    }
}

impl<'e> Number<'e> for At<'e> {
    fn to_term(self, code: Code<'e>, element: Element) -> Term<'e> {
        match self {
            Self::Known(number) => code.number(element, number),
            Self::Computed(term) => term.converted(element),
        }
    }
}

impl Add<i64> for At<'_> {
    type Output = Self;

    fn add(self, steps: i64) -> Self {
        match self {
            Self::Known(number) => Self::Known(number + steps),
            Self::Computed(term) => Self::Computed(term + steps),
        }
    }
}

impl<'e> Sub<At<'e>> for i64 {
    type Output = At<'e>;

    fn sub(self, at: At<'e>) -> At<'e> {
        match at {
            At::Known(number) => At::Known(self - number),
            At::Computed(term) => At::Computed(term.like(self) - term),
        }
    }
}

#[derive(Clone, Copy)]
pub(in crate::lower) struct Variable<'e> {
    program: Program<'e>,
    slot: usize,
}

impl<'e> Variable<'e> {
    pub(in crate::lower) fn get(self) -> Term<'e> {
        let (value, element) = self.program.variables.borrow()[self.slot];
        self.program.code.term(value, element)
    }

    pub(in crate::lower) fn set(self, number: impl Number<'e>) {
        let value = self.get().like(number).value;
        self.program.variables.borrow_mut()[self.slot].0 = value;
    }

    pub(in crate::lower) fn set_if(self, condition: Term<'e>, number: impl Number<'e>) {
        self.set(self.get().unless(condition, number));
    }

    /// The variable that was made so many after this one.
    pub(in crate::lower) fn later(self, steps: i64) -> Self {
        Self { slot: self.slot + steps as usize, ..self }
    }
}

impl<'e> Program<'e> {
    /// It lasts until the end of the loop or branch that makes it.
    pub(in crate::lower) fn variable(self, first: Term<'e>) -> Variable<'e> {
        let mut variables = self.variables.borrow_mut();
        variables.push((first.value, first.element));
        Variable { program: self, slot: variables.len() - 1 }
    }

    pub(in crate::lower) fn index(self, at: impl Into<At<'e>>) -> Term<'e> {
        self.code.number(Element::Index, at.into())
    }

    fn state(self) -> Terms<'e> {
        self.variables.borrow().iter().map(|&(value, element)| self.code.term(value, element)).collect()
    }

    fn set_state(self, state: &[Term<'e>]) {
        self.variables.replace(state.iter().map(|term| (term.value, term.element)).collect());
    }

    /// Emits `body` from this state. Gives the state after it, and which variables it has left alone.
    fn step(self, state: &[Term<'e>], body: impl FnOnce()) -> (Terms<'e>, Vec<bool>) {
        self.set_state(state);
        body();
        let mut after = self.state();
        after.truncate(state.len());
        let are_unchanged = state.iter().zip(&after).map(|(old, new)| old.value == new.value).collect();
        (after, are_unchanged)
    }

    /// Runs `body` for each index from `start` to below `end`. Some variable must exist.
    pub(in crate::lower) fn each(self, start: impl Into<At<'e>>, end: impl Into<At<'e>>, body: impl Fn(At<'e>)) {
        let (start, end, before) = (start.into(), end.into(), self.state());
        match (start, end) {
            (At::Known(start), At::Known(end)) if self.is_unrolled || end - start <= 1 => {
                for at in start..end {
                    body(At::Known(at));
                    self.variables.borrow_mut().truncate(before.len());
                }
            }
            _ => {
                let mut are_unchanged = Vec::new();
                let after = self.code.count([self.index(start), self.index(end)], &before, |at, state| {
                    let next;
                    (next, are_unchanged) = self.step(state, || body(At::Computed(at)));
                    next
                });
                self.take_results(before, after[0], &are_unchanged);
            }
        }
    }

    /// Runs `body` if the condition holds. When it is unrolled, it runs anyway, and its results are dropped.
    pub(in crate::lower) fn when(self, condition: Term<'e>, body: impl FnOnce()) {
        let before = self.state();
        if self.is_unrolled {
            let (after, _) = self.step(&before, body);
            let chosen = |(old, new): (Term<'e>, Term<'e>)| {
                if old.value == new.value { old } else { condition.select(new, old) }
            };
            return self.set_state(&before.into_iter().zip(after).map(chosen).collect::<Vec<_>>());
        }
        let mut are_unchanged = Vec::new();
        let after = self.code.update_if(condition, &before, || {
            let next;
            (next, are_unchanged) = self.step(&before, body);
            next
        });
        self.take_results(before, after[0], &are_unchanged);
    }

    /// Goes on after the loop or branch that has this result. Only now is it known which variables that need not carry.
    fn take_results(self, mut state: Terms<'e>, result: Term<'e>, are_unchanged: &[bool]) {
        let results = self.code.edit(|rewriter| {
            let op = result.value.defining_op(rewriter).expect("it is a result");
            // The variables are the last of each list.
            let count = state.len();
            let is_dropped =
                |length: usize| move |at: usize| at + count >= length && are_unchanged[at + count - length];
            for block in op.regions(rewriter).filter_map(|region| region.entry(rewriter)).collect::<Vec<_>>() {
                let end = block.last_op(rewriter).expect("it has a terminator");
                rewriter.erase_operands(end, is_dropped(count));
                let arguments = block.arguments(rewriter).to_vec();
                if let Some((_counter, carried)) = arguments.split_first() {
                    for at in (0..count).filter(|&at| are_unchanged[at]) {
                        rewriter.replace_all_uses(carried[at], state[at].value);
                    }
                    rewriter.erase_arguments(block, is_dropped(arguments.len()));
                    rewriter.erase_operands(op, is_dropped(op.operands(rewriter).len()));
                }
            }
            rewriter.erase_results(op, is_dropped(count)).results(rewriter).to_vec()
        });
        let changed = state.iter_mut().zip(are_unchanged).filter(|(_, is_unchanged)| !**is_unchanged);
        changed.zip(results).for_each(|((term, _), value)| term.value = value);
        self.set_state(&state);
    }

    /// Runs `body` at an index that was computed, if that is in the range. It must not be past it.
    pub(in crate::lower) fn at_index(self, index: Term<'e>, range: Range<At<'e>>, body: impl Fn(At<'e>)) {
        if self.is_unrolled {
            self.each(range.start, range.end, |at| self.when(index.equals(at), || body(at)));
        } else {
            self.when(index.at_least(range.start), || body(At::Computed(index)));
        }
    }

    /// What `next` makes of `first`, with each index in turn.
    pub(in crate::lower) fn fold(
        self,
        start: impl Into<At<'e>>,
        end: impl Into<At<'e>>,
        first: Term<'e>,
        next: impl Fn(Term<'e>, At<'e>) -> Term<'e>,
    ) -> Term<'e> {
        match (start.into(), end.into()) {
            (At::Known(start), At::Known(end)) if self.is_unrolled || end - start <= 1 => {
                (start..end).map(At::Known).fold(first, next)
            }
            (start, end) => {
                let bounds = [self.index(start), self.index(end)];
                self.code.count(bounds, &[first], |at, carried| vec![next(carried[0], At::Computed(at))])[0]
            }
        }
    }

    /// The first index from `start` to below `end` whose key is the greatest.
    pub(in crate::lower) fn greatest(self, start: At<'e>, end: i64, key: impl Fn(At<'e>) -> Term<'e>) -> Term<'e> {
        let (best, place) = (self.variable(key(start)), self.variable(self.index(start)));
        self.each(start + 1, end, |at| {
            let key = key(at);
            let is_greater = key.above(best.get());
            best.set_if(is_greater, key);
            place.set_if(is_greater, at);
        });
        place.get()
    }
}
