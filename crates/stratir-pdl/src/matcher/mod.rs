//! Matching one pattern, by steps that fill slots and test them.
//!
//! The root is in slot 0, and each step appends what it gives. So to go back to a step is to cut the slots short.

mod access;
mod explain;
mod index;

use smallvec::SmallVec;
use stratir::OpKind;
use stratir::prelude::*;

pub(crate) use self::access::{Access, Listing, Part, Side};
pub(crate) use self::explain::place;
pub(crate) use self::index::Index;
use crate::Entity;
use crate::natives::{Body, Function};

/// How many users the search for one match may try. Nested searches multiply, and could otherwise take days.
const MOST_USERS_TRIED: usize = 1 << 24;

pub(crate) type Slot = usize;

pub(crate) const ROOT: Slot = 0;

/// Most patterns need no more.
pub(crate) type Slots = SmallVec<[Entity; 24]>;

/// Something that is known of the entity in a slot.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    Kind(OpKind),
    Count(Side, usize),
    Is(Entity),
}

pub(crate) enum Step {
    Constant(Entity),
    Get(Slot, Access),
    /// Gives each user of a value, or of the first of a range, in turn.
    EachUser(Slot),
    Expect(Slot, Fact),
    Same(Slot, Slot),
    Constraint(Box<Constraint>),
}

pub(crate) struct Constraint {
    pub(crate) function: Function,
    pub(crate) arguments: Vec<Slot>,
    pub(crate) is_negated: bool,
}

impl Step {
    pub(crate) fn output_count(&self) -> usize {
        match self {
            Self::Constant(_) | Self::Get(..) | Self::EachUser(_) => 1,
            Self::Expect(..) | Self::Same(..) => 0,
            Self::Constraint(constraint) => constraint.function.outputs.len(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Matcher {
    pub(crate) steps: Vec<Step>,
    /// For each step, the op of the pattern that it comes from.
    pub(crate) locations: Vec<Location>,
    /// The slots of the matched ops, the root's first.
    pub(crate) ops: Vec<Slot>,
    /// How many steps look among users. With any, one root may have several matches.
    pub(crate) search_count: usize,
}

/// A step that is looking among users.
struct Choice {
    step: usize,
    slot_count: usize,
    /// Those that are left. They are copied, since a rewrite may be tried and undone before the next is needed.
    users: std::vec::IntoIter<Op>,
}

/// The matches of one pattern at one root.
pub(crate) struct Search<'a> {
    matcher: &'a Matcher,
    pub(crate) slots: Slots,
    /// Absent if the search must go back to its last choice.
    next_step: Option<usize>,
    choices: Vec<Choice>,
    users_tried: usize,
    wants_reason: bool,
    /// The latest step that has failed, and why.
    failure: Option<(usize, String)>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(matcher: &'a Matcher, root: Op, wants_reason: bool) -> Self {
        let mut slots = Slots::new();
        slots.push(Entity::Op(root));
        Self { matcher, slots, next_step: Some(0), choices: Vec::new(), users_tried: 0, wants_reason, failure: None }
    }

    /// Fills the slots with the next match, if there is one. An error comes with the place in the pattern.
    pub(crate) fn advance(&mut self, ir: &Ir) -> Result<bool, (Location, String)> {
        while let Some(at) = self.next_step.take().or_else(|| self.choose_next()) {
            let Some(step) = self.matcher.steps.get(at) else { return Ok(true) };
            let located = |problem| (self.matcher.locations[at], problem);
            if self.users_tried > MOST_USERS_TRIED {
                return Err(located(format!("it has tried more users than the limit of {MOST_USERS_TRIED}")));
            }
            match self.run(ir, at, step).map_err(located)? {
                Ok(()) => self.next_step = Some(at + 1),
                Err(no_match) => self.note_failure(ir, at, no_match),
            }
        }
        Ok(false)
    }

    /// Why the match that came furthest failed, if reasons are wanted.
    pub(crate) fn into_reason(self) -> Option<String> {
        self.failure.map(|(_, reason)| reason)
    }

    /// Takes the next user of the last choice that has one left, and returns the step after it.
    fn choose_next(&mut self) -> Option<usize> {
        loop {
            let choice = self.choices.last_mut()?;
            if let Some(user) = choice.users.next() {
                self.users_tried += 1;
                self.slots.truncate(choice.slot_count);
                self.slots.push(Entity::Op(user));
                return Some(choice.step + 1);
            }
            self.choices.pop();
        }
    }

    /// Only the reason of a constraint is shown. Those of the other steps are worked out if they are wanted.
    #[inline]
    fn run(&mut self, ir: &Ir, at: usize, step: &Step) -> Result<Rewrite, String> {
        let holds = match step {
            Step::Constant(constant) => self.give(Some(constant.clone())),
            Step::Get(from, access) => self.give(access.apply(ir, &self.slots[*from])),
            Step::EachUser(of) => {
                let used = self.slots[*of].values().first();
                let mut users = used.into_iter().flat_map(|used| used.users(ir)).collect::<Vec<_>>().into_iter();
                let first = users.next();
                self.choices.push(Choice { step: at, slot_count: self.slots.len(), users });
                self.give(first.map(Entity::Op))
            }
            Step::Expect(slot, Fact::Kind(kind)) => self.slots[*slot].op().kind(ir) == *kind,
            Step::Expect(slot, Fact::Count(side, count)) => side.values(ir, self.slots[*slot].op()).len() == *count,
            Step::Expect(slot, Fact::Is(constant)) => self.slots[*slot] == *constant,
            Step::Same(a, b) => self.slots[*a] == self.slots[*b],
            Step::Constraint(constraint) => return self.ask(ir, constraint),
        };
        Ok(NoMatch::unless(holds, ""))
    }

    /// Returns whether there is something to give.
    #[inline]
    fn give(&mut self, entity: Option<Entity>) -> bool {
        entity.map(|entity| self.slots.push(entity)).is_some()
    }

    fn ask(&mut self, ir: &Ir, constraint: &Constraint) -> Result<Rewrite, String> {
        let Body::Constraint(function) = &constraint.function.body else {
            unreachable!("a match can find only constraints");
        };
        let arguments: SmallVec<[_; 4]> = constraint.arguments.iter().map(|&slot| self.slots[slot].clone()).collect();
        Ok(match function(ir, &arguments) {
            answer if constraint.is_negated => NoMatch::unless(answer.is_err(), ""),
            Ok(outputs) => {
                self.slots.extend(constraint.function.expected(outputs)?);
                Ok(())
            }
            Err(no_match) => Err(no_match),
        })
    }

    fn note_failure(&mut self, ir: &Ir, at: usize, no_match: NoMatch) {
        if self.wants_reason && self.failure.as_ref().is_none_or(|(furthest, _)| at > *furthest) {
            self.failure = Some((at, self.matcher.explain(ir, at, &self.slots, no_match)));
        }
    }
}
