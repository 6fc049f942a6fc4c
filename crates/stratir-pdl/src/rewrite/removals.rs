//! The ops that a rewrite replaces or erases. They go together, once that is known to leave no use without its value.

use smallvec::SmallVec;
use stratir::Use;
use stratir::prelude::*;
use stratir::rewrite::Attempt;

use super::trial::Trial;
use super::{Cause, Refusal};

type Replacements = SmallVec<[Value; 2]>;

struct Removal {
    op: Op,
    /// Absent if it is erased.
    values: Option<Replacements>,
    step: Location,
}

impl Removal {
    fn misfit<T>(&self, ir: &Ir, problem: &str) -> Result<T, Refusal> {
        let verb = if self.values.is_some() { "replaces" } else { "erases" };
        Err(Refusal::new(Cause::Misfit, self.step, format!("it {verb} '{}'{problem}", self.op.name(ir))))
    }
}

pub(super) struct Removals {
    root: Op,
    /// It is as long as a pattern has such steps, so it is searched.
    list: SmallVec<[Removal; 2]>,
}

impl Removals {
    pub(super) fn new(root: Op) -> Self {
        Self { root, list: SmallVec::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    fn find(&self, op: Op) -> Option<&Removal> {
        self.list.iter().find(|removal| removal.op == op)
    }

    pub(super) fn contains(&self, op: Op) -> bool {
        self.find(op).is_some()
    }

    /// Whether `op` is inside one that goes.
    fn surround(&self, ir: &Ir, op: Op) -> bool {
        self.list.iter().any(|outer| outer.op != op && outer.op.region_count(ir) > 0 && outer.op.contains(ir, op))
    }

    pub(super) fn add(&mut self, ir: &Ir, op: Op, values: Option<Replacements>, step: Location) -> Result<(), Refusal> {
        let removal = Removal { op, values, step };
        let wanted = op.results(ir).len();
        if let Some(given) = removal.values.as_ref().map(|values| values.len()).filter(|&given| given != wanted) {
            return removal.misfit(ir, &format!(" by the wrong number of values: it needs {wanted}, not {given}"));
        }
        // The driver may be running on such an op.
        if op != self.root && op.region_count(ir) > 0 && self.root.is_live(ir) && op.contains(ir, self.root) {
            return removal.misfit(ir, ", which is around the root");
        }
        match self.find(op) {
            // Two handles may stand for one op.
            Some(earlier) if earlier.values == removal.values => {}
            Some(_) => return removal.misfit(ir, ", which it has already replaced or erased"),
            None => self.list.push(removal),
        }
        Ok(())
    }

    /// Carries them out if that leaves the IR, with the `created` ops, valid. Otherwise it changes nothing.
    pub(super) fn commit(&mut self, attempt: &mut Attempt<'_, '_>, created: &[(Op, Location)]) -> Result<(), Refusal> {
        self.resolve(attempt)?;
        let mut trial = Trial::default();
        for removal in &self.list {
            self.check_uses(attempt, removal, &mut trial)?;
            trial.note_removal(attempt, removal.op, removal.step);
        }
        trial.run(attempt, self, created)?;

        let mut erased = SmallVec::<[Op; 2]>::new();
        for Removal { op, values, .. } in self.list.drain(..) {
            match values {
                Some(values) => replace(attempt, op, &values),
                None => erased.push(op),
            }
        }
        // These may use each other.
        match erased[..] {
            [only] => attempt.erase(only),
            _ => attempt.erase_all(&erased),
        }
        Ok(())
    }

    /// Leaves only the outermost ops, and only replacements that stay.
    fn resolve(&mut self, ir: &Ir) -> Result<(), Refusal> {
        for at in (0..self.list.len()).rev() {
            if self.surround(ir, self.list[at].op) {
                self.list.remove(at);
            }
        }
        for at in 0..self.list.len() {
            let removal = &self.list[at];
            let Some(values) = &removal.values else { continue };
            match values.iter().map(|&value| self.successor_of(ir, value)).collect() {
                None => return removal.misfit(ir, " by a value that it removes too"),
                lasting => self.list[at].values = lasting,
            }
        }
        Ok(())
    }

    /// What stands for `value` in the end, if anything does.
    fn successor_of(&self, ir: &Ir, mut value: Value) -> Option<Value> {
        // A longer chain is a cycle.
        for _ in 0..=self.list.len() {
            let definer = value.defining_op(ir);
            let Some(removal) = definer.and_then(|definer| self.find(definer)) else {
                let owner = value.block(ir)?.parent_op(ir);
                return (!self.contains(owner) && !self.surround(ir, owner)).then_some(value);
            };
            value = removal.values.as_ref()?[value.index(ir)];
        }
        None
    }

    /// Checks that each use which stays gets a value that it can see.
    fn check_uses(&self, attempt: &mut Attempt<'_, '_>, removal: &Removal, trial: &mut Trial) -> Result<(), Refusal> {
        // A conversion puts a cast where the type changes.
        let keeps_types = attempt.converter().is_some();
        let (ir, dominance) = attempt.dominance();
        let stays = |used: &Use| !self.contains(used.op()) && !self.surround(ir, used.op());
        for (index, old) in removal.op.results(ir).enumerate() {
            let Some(new) = removal.values.as_ref().map(|values| values[index]) else {
                match old.uses(ir).find(stays) {
                    Some(used) => return removal.misfit(ir, &format!(", which '{}' still uses", used.op().name(ir))),
                    None => continue,
                }
            };
            // What is visible at the op is so at all its users.
            if !dominance.value_dominates(ir, new, removal.op)
                && let Some(early) =
                    old.uses(ir).filter(stays).find(|used| !dominance.value_dominates(ir, new, used.op()))
            {
                let user = early.op().name(ir);
                return removal.misfit(ir, &format!(" by a value that is not defined before its user '{user}'"));
            }
            if !keeps_types && new.ty(ir) != old.ty(ir) {
                old.uses(ir).filter(stays).for_each(|used| trial.note_new_type(used, old, new, removal.step));
            }
        }
        Ok(())
    }
}

fn replace(attempt: &mut Attempt<'_, '_>, op: Op, values: &[Value]) {
    let is_same_typed = op.results(attempt).types().eq(values.iter().map(|value| value.ty(attempt)));
    if is_same_typed || attempt.converter().is_none() {
        return attempt.replace(op, values.iter().copied());
    }
    let next = attempt.insertion_point();
    for (index, &new) in values.iter().enumerate() {
        let (ir, dominance) = attempt.dominance();
        let cast_place = match (new.defining_op(ir), new.argument_of(ir)) {
            _ if dominance.value_dominates(ir, new, op) => InsertPoint::Before(op),
            (_, Some(block)) => InsertPoint::Start(block),
            (definer, None) => InsertPoint::After(definer.unwrap_or(op)),
        };
        let old = op.result_at(ir, index);
        if let Some(converter) = attempt.converter() {
            converter.set_insertion_point(cast_place);
            converter.replace_value(old, &[new]);
        }
    }
    next.into_iter().for_each(|next| _ = attempt.set_insertion_point(next));
    attempt.erase(op);
}
