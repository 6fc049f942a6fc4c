//! Applying what folds find.

use smallvec::SmallVec;

use super::Rewriter;
use crate::builtin::are_compatible;
use crate::interfaces::fold::Outcome;
use crate::interfaces::{FoldContext, FoldResult};
use crate::traits::flag;
use crate::{Attribute, Build, DialectId, Ir, Op, Type, Value};

/// A fold that keeps editing in place is taken to be faulty, and is stopped.
const MAX_EDITS_IN_PLACE: usize = 64;

/// Moving this many uses once more does not matter.
const FEW_USES: usize = 16;

pub(super) enum Applied {
    Nothing,
    InPlace,
    Replaced(SmallVec<[Value; 2]>),
    /// Nothing was done, because the dialect cannot make the constant.
    NoConstantOp,
    /// Nothing was done, because this op should be folded first.
    WaitsFor(Op),
}

impl Rewriter<'_> {
    /// Creates a constant of `dialect` at the insertion point, if it has an op for that value and type.
    #[track_caller]
    pub fn materialize_constant(&mut self, dialect: DialectId, value: Attribute, ty: Type) -> Option<Value> {
        let state = dialect.materialize_constant(self, value, ty)?;
        Some(self.create_from(&state).result_at(self, 0))
    }

    /// Folds an op as far as it goes: edits it in place, or replaces it by existing values and new constants.
    /// Returns whether anything changed.
    ///
    /// # Panics
    /// If the op's fold gives the wrong number of results, or one of the wrong type.
    #[doc(alias = "tryFold", alias = "fold_in_place", alias = "fold_with_materialization")]
    #[track_caller]
    pub fn fold(&mut self, op: impl Into<Op>) -> bool {
        !matches!(self.fold_fully(op.into()), Applied::Nothing)
    }

    /// Creates an op and folds it at once. Returns the values that stand for its results.
    #[doc(alias = "createOrFold")]
    #[track_caller]
    pub fn create_or_fold(&mut self, builder: impl Build) -> Vec<Value> {
        let op = self.create(builder).into();
        match self.fold_fully(op) {
            Applied::Replaced(values) => values.into_vec(),
            _ => op.results(self).collect(),
        }
    }

    #[track_caller]
    fn fold_fully(&mut self, op: Op) -> Applied {
        let mut applied = Applied::Nothing;
        for _ in 0..MAX_EDITS_IN_PLACE {
            match self.fold_once(op, |_| false) {
                Applied::Nothing | Applied::NoConstantOp => break,
                Applied::InPlace => applied = Applied::InPlace,
                replaced => return replaced,
            }
        }
        applied
    }

    /// Folds one step, unless that would hand many uses to an op that `is_pending`. That op may hand them on in turn, and
    /// a chain that is folded from its end would take quadratic time.
    #[track_caller]
    pub(super) fn fold_once(&mut self, op: Op, is_pending: impl Fn(Op) -> bool) -> Applied {
        // A constant folds to itself.
        let folded = if op.has(self, flag::CONSTANT) { None } else { FoldContext::new(self).fold(op) };
        let results = match folded.map(|folded| folded.0) {
            None => return Applied::Nothing,
            Some(Outcome::InPlace(edit)) => {
                edit(self);
                return Applied::InPlace;
            }
            Some(Outcome::Results(results)) => results,
        };
        op.check_fold(self, &results);
        let types: SmallVec<[Type; 2]> = op.results(self).types().collect();
        let Some(dialect) = op.dialect(self).filter(|_| op.block(self).is_some()) else { return Applied::Nothing };
        let usable = results.iter().zip(&types).all(|(result, &ty)| match *result {
            FoldResult::Value(value) => value.ty(self) == ty,
            FoldResult::Constant(value) => {
                results.len() == 1 || dialect.materialize_constant(self, value, ty).is_some()
            }
        });
        if !usable {
            return Applied::Nothing;
        }
        for (result, old) in results.iter().zip(op.results(self)) {
            if let FoldResult::Value(new) = result
                && let Some(definer) = new.defining_op(self).filter(|&definer| is_pending(definer))
                && old.uses(self).nth(FEW_USES).is_some()
            {
                return Applied::WaitsFor(definer);
            }
        }
        let (point, location) = (self.insertion_point(), self.location());
        let values = results.into_iter().zip(types).map(|(result, ty)| match result {
            FoldResult::Value(value) => Some(value),
            FoldResult::Constant(value) => self.before(op).materialize_constant(dialect, value, ty),
        });
        let values: Option<SmallVec<_>> = values.collect();
        self.restore(point, location);
        let Some(values) = values else { return Applied::NoConstantOp };
        self.replace(op, values.iter().copied());
        Applied::Replaced(values)
    }
}

impl Op {
    /// Panics if what the op's fold found is faulty: it gave the wrong number of results, or one of the wrong type.
    #[inline]
    #[track_caller]
    pub(crate) fn check_fold(self, ir: &Ir, results: &[FoldResult]) {
        let (given, wanted) = (results.len(), self.results(ir).len());
        assert!(
            given == wanted,
            "the fold of '{}' gave the wrong number of results: {given}, not {wanted}",
            self.name(ir)
        );
        for (index, (&result, wanted)) in results.iter().zip(self.results(ir).types()).enumerate() {
            let given = match result {
                FoldResult::Value(value) => Some(value.ty(ir)),
                FoldResult::Constant(value) => value.ty(ir),
            };
            if let Some(given) = given.filter(|&given| given != wanted && !may_differ(ir, self, result, given, wanted))
            {
                let (name, given, wanted) = (self.name(ir), given.display(ir), wanted.display(ir));
                panic!("the fold of '{name}' gave the wrong type for result #{index}: {given}, not {wanted}");
            }
        }
    }
}

/// Whether a sound fold can give the type `given` for a result of the type `wanted`.
#[cold]
fn may_differ(ir: &Ir, op: Op, result: FoldResult, given: Type, wanted: Type) -> bool {
    // The tensors of a valid op may differ in which of their sizes are known.
    if are_compatible(given, wanted, ir) {
        return true;
    }
    let FoldResult::Constant(value) = result else { return false };
    // A dialect may spell a constant with an attribute of another type, as `llvm` does its arrays with tensors. A fold
    // of any dialect may pass such a constant on.
    let is_spelled_so =
        |constant: Value| constant.constant(ir).is_some_and(|spelling| spelling.ty(ir) != Some(constant.ty(ir)));
    if op.has(ir, flag::CONSTANT) || op.operands(ir).any(is_spelled_so) {
        return true;
    }
    // A scalar of another width is a slip, even if the dialect would take it.
    let are_scalars = [given, wanted].iter().all(|ty| ty.scalar_width(ir).is_some());
    if are_scalars && given.scalar_width(ir) != wanted.scalar_width(ir) {
        return false;
    }
    let state = op.dialect(ir).and_then(|dialect| dialect.materialize_constant(ir, value, wanted));
    state.is_some_and(|state| state.result_types[..] == [wanted])
}
