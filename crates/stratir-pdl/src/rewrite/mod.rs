//! Rewriting one match.
//!
//! New ops are created at once, but an op that is replaced or erased stays until all the steps have run and their
//! result is known to be valid. Until then the rewrite can be undone, by erasing the new ops. A native rewrite must see
//! what the steps before it did, and may do anything, so there is no way back past one.

mod create;
mod removals;
mod trial;

use smallvec::SmallVec;
use stratir::builtin::FusedLoc;
use stratir::prelude::*;
use stratir::rewrite::Attempt;

pub(crate) use self::create::{NewOp, ResultTypes};
use self::removals::Removals;
use crate::Entity;
use crate::matcher::{Access, Slot, Slots};
use crate::natives::{Body, Function};

/// How many places a new op's location names. Along a chain of rewrites, each would otherwise have all before it.
const MOST_PLACES: usize = 32;

/// Each step, with the op of the pattern that it comes from. As in a match, a step appends what it gives to the slots.
pub(crate) type Program = Vec<(Step, Location)>;

pub(crate) enum Step {
    Constant(Entity),
    Get(Slot, Access),
    JoinTypes(Vec<Slot>),
    JoinValues(Vec<Slot>),
    Create(Box<NewOp>),
    ReplaceByOp(Slot, Slot),
    ReplaceByValues(Slot, Vec<Slot>),
    Erase(Slot),
    Call(Function, Vec<Slot>),
}

/// Why a rewrite did not apply.
pub(crate) struct Refusal {
    pub(crate) cause: Cause,
    pub(crate) reason: String,
    /// The step of the pattern that is to blame.
    pub(crate) location: Location,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cause {
    /// A native function said no, or there was nothing to do.
    Declined,
    /// The matched ops are not placed or used as the rewrite needs. Another match may be.
    Misfit,
    /// It would make an op invalid, or has changed the IR for good.
    Fault,
}

impl Refusal {
    fn new(cause: Cause, location: Location, reason: impl Into<String>) -> Self {
        Self { cause, reason: reason.into(), location }
    }
}

/// A rewrite that is under way.
struct Rewriting<'s, 'a, 'r> {
    attempt: &'s mut Attempt<'a, 'r>,
    slots: &'s mut Slots,
    /// The slots of the matched ops, until the location for new ops has been made from theirs.
    unfused_ops: &'s [Slot],
    /// That of the step which is running.
    step: Location,
    /// Each with the step that created it.
    created: SmallVec<[(Op, Location); 4]>,
    removals: Removals,
    can_be_undone: bool,
}

/// Rewrites the match in `slots`, among which `matched_ops` are. New ops must be set to go before the root.
pub(crate) fn run(
    program: &Program,
    matched_ops: &[Slot],
    slots: &mut Slots,
    attempt: &mut Attempt<'_, '_>,
) -> Result<(), Refusal> {
    let (root, edits_before) = (slots[crate::matcher::ROOT].op(), attempt.edit_count());
    let mut rewriting = Rewriting {
        attempt,
        slots,
        unfused_ops: matched_ops,
        step: Location::UNKNOWN,
        created: SmallVec::new(),
        removals: Removals::new(root),
        can_be_undone: true,
    };
    match rewriting.run_all(program) {
        Ok(()) if rewriting.attempt.edit_count() == edits_before => {
            Err(Refusal::new(Cause::Declined, rewriting.step, "its rewrite changes nothing"))
        }
        Ok(()) => Ok(()),
        Err(refusal) if rewriting.can_be_undone => {
            rewriting.created.iter().rev().for_each(|&(op, _)| rewriting.attempt.erase(op));
            rewriting.attempt.before(root);
            Err(refusal)
        }
        Err(refusal) => Err(Refusal { cause: Cause::Fault, ..refusal }),
    }
}

impl Rewriting<'_, '_, '_> {
    fn run_all(&mut self, program: &Program) -> Result<(), Refusal> {
        for (step, location) in program {
            self.step = *location;
            self.run(step)?;
        }
        self.removals.commit(self.attempt, &self.created)
    }

    fn refuse<T>(&self, cause: Cause, reason: impl Into<String>) -> Result<T, Refusal> {
        Err(Refusal::new(cause, self.step, reason))
    }

    /// What is in a slot, unless that is gone from the IR.
    #[inline]
    fn read(&self, slot: Slot) -> Result<&Entity, Refusal> {
        let (ir, entity): (&Ir, _) = (self.attempt, &self.slots[slot]);
        let is_live = || entity.ops().iter().all(|op| op.is_live(ir)) && entity.values().iter().all(|v| v.is_live(ir));
        if self.can_be_undone || is_live() {
            return Ok(entity);
        }
        self.refuse(Cause::Fault, "it uses an op or a value that it has erased")
    }

    /// What some slots hold, as one list.
    fn join<T: Copy, L: Default + Extend<T>>(&self, slots: &[Slot], items: fn(&Entity) -> &[T]) -> Result<L, Refusal> {
        let mut list = L::default();
        for &slot in slots {
            list.extend(items(self.read(slot)?).iter().copied());
        }
        Ok(list)
    }

    fn run(&mut self, step: &Step) -> Result<(), Refusal> {
        let output = match step {
            Step::Constant(constant) => constant.clone(),
            Step::Get(from, access) => match access.apply(self.attempt, self.read(*from)?) {
                Some(results) => results,
                None => {
                    let name = self.slots[*from].op().name(self.attempt);
                    return self.refuse(Cause::Misfit, format!("it names a result that '{name}' does not have"));
                }
            },
            Step::JoinTypes(parts) => Entity::Types(self.join(parts, Entity::types)?),
            Step::JoinValues(parts) => Entity::Values(self.join(parts, Entity::values)?),
            Step::Create(new) => Entity::Op(self.create(new)?),
            Step::ReplaceByOp(op, replacement) => {
                let (op, replacement) = (self.read(*op)?.op(), self.read(*replacement)?.op());
                if op == replacement {
                    return self.refuse(Cause::Misfit, format!("it replaces '{}' by itself", op.name(self.attempt)));
                }
                // As in MLIR, an op with no results can be replaced by any.
                let has_results = !op.results(self.attempt).is_empty();
                let values = has_results.then(|| replacement.results(self.attempt).collect());
                return self.removals.add(self.attempt, op, values, self.step);
            }
            Step::ReplaceByValues(op, values) => {
                let (op, values) = (self.read(*op)?.op(), self.join(values, Entity::values)?);
                return self.removals.add(self.attempt, op, Some(values), self.step);
            }
            Step::Erase(op) => return self.removals.add(self.attempt, self.read(*op)?.op(), None, self.step),
            Step::Call(function, arguments) => return self.call(function, arguments),
        };
        self.slots.push(output);
        Ok(())
    }

    /// Gives new ops the locations of all the matched ones. It waits until one may be created, since it takes memory.
    fn fuse_locations(&mut self) {
        let (ir, ops): (&Ir, _) = (self.attempt, std::mem::take(&mut self.unfused_ops));
        if ops.len() > 1 {
            let mut places = SmallVec::<[Location; 8]>::new();
            for location in ops.iter().map(|&slot| self.slots[slot].op().location(ir)) {
                match location.cast::<FusedLoc>(ir).filter(|fused| fused.metadata(ir).is_none()) {
                    Some(fused) => places.extend(fused.parts(ir).iter().copied().take(MOST_PLACES)),
                    None => places.push(location),
                }
            }
            let fused = Location::fused(ir, places.into_iter().take(MOST_PLACES), None);
            self.attempt.set_location(fused);
        }
    }

    fn call(&mut self, function: &Function, arguments: &[Slot]) -> Result<(), Refusal> {
        if matches!(function.body, Body::Rewrite(_)) {
            self.fuse_locations();
            if !self.removals.is_empty() {
                // The function may be about to complete the new ops, so those are not checked yet.
                self.removals.commit(self.attempt, &[])?;
                self.can_be_undone = false;
            }
        }
        let arguments = arguments.iter().map(|&slot| self.read(slot).cloned()).collect::<Result<Vec<_>, _>>()?;
        let edits_before = self.attempt.edit_count();
        let (answer, is_harmless) = match &function.body {
            Body::Constraint(looks) => (looks(self.attempt, &arguments), true),
            Body::Rewrite(edits) => (edits(self.attempt, &arguments), false),
            // A conversion removes the casts that are left unused, but one of a new op would keep that from being erased.
            Body::Conversion(converts) => match self.attempt.converter() {
                Some(converter) => (converts(converter, &arguments), self.created.is_empty()),
                None => (Ok(arguments), true),
            },
        };
        self.can_be_undone &= is_harmless || self.attempt.edit_count() == edits_before;
        match answer.map(|outputs| function.expected(outputs)) {
            Ok(Ok(outputs)) => {
                self.slots.extend(outputs);
                Ok(())
            }
            Ok(Err(problem)) => self.refuse(Cause::Fault, problem),
            Err(no_match) => {
                let reason = self.attempt.reason_for(no_match);
                self.refuse(Cause::Declined, format!("`{}` failed: {reason}", function.name))
            }
        }
    }
}
