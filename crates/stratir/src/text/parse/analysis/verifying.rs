//! Putting the verifier's errors at their ops in the text, but for those that wrong text may have caused.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::Analysis;
use super::names::placeholder_kind;
use super::problem::Problem;
use super::spans::Subject;
use crate::builtin::StringAttr;
use crate::traits::flag;
use crate::{Diagnostic, Ir, Location, Op, OpKind};

/// Where the IR differs from what its text was meant to say.
struct Damage<'a> {
    ir: &'a Ir,
    placeholder: OpKind,
    /// The placeholders, and the ops around them.
    ops: HashSet<Op>,
}

impl<'a> Damage<'a> {
    fn new(ir: &'a Ir, failures: &[(Op, Diagnostic)]) -> Self {
        let (placeholder, mut ops) = (placeholder_kind(ir), HashSet::new());
        for &(failed, _) in failures {
            // The verifier has not looked inside one that failed.
            for op in failed.walk(ir).filter(|op| op.kind(ir) == placeholder).take(1) {
                op.insert_with_ancestors(ir, &mut ops);
            }
        }
        Self { ir, placeholder, ops }
    }

    fn is_placeholder(&self, op: Option<Op>) -> bool {
        op.is_some_and(|op| op.kind(self.ir) == self.placeholder)
    }

    /// Whether a placeholder is so near to `op` that it may be why that is refused.
    fn explains(&self, op: Op) -> bool {
        let ir = self.ir;
        self.ops.contains(&op)
            || op.operands(ir).any(|operand| self.is_placeholder(operand.defining_op(ir)))
            || op.successors(ir).any(|successor| self.is_placeholder(successor.first_op(ir)))
            || op.has(ir, flag::TERMINATOR) && self.is_placeholder(op.next(ir))
            || self.may_name_placeholder(op)
    }

    /// Whether the op names a symbol that is missing, while the name of one could not be read.
    fn may_name_placeholder(&self, op: Op) -> bool {
        let ir = self.ir;
        self.is_placeholder(op.lookup_symbol(ir, StringAttr::new(ir, "")))
            && op.symbol_references(ir).into_iter().any(|reference| op.resolve_symbol(ir, reference).is_none())
    }
}

/// Where the ops and the notes of some errors are in the text.
#[derive(Default)]
struct Places {
    ops: HashMap<Op, Range<usize>>,
    /// Each place that has a location.
    locations: HashMap<Location, Vec<Range<usize>>>,
}

impl Analysis {
    /// Verifies the IR, and lists all problems anew.
    pub(super) fn verify(&mut self) {
        let ir = &self.ir;
        let mut failures = self.survey.failures(ir, self.root);
        let damage = Damage::new(ir, &failures);
        let subject = |(checked, error): &(Op, Diagnostic)| error.subject().unwrap_or(*checked);
        failures.retain(|failure| !damage.explains(failure.0) && !damage.explains(subject(failure)));
        let errors: Vec<_> = failures.iter().map(|failure| (subject(failure), &failure.1)).collect();

        let places = self.places(&errors);
        let mut problems: Vec<_> = self.syntax_problems.iter().map(|syntax| syntax.problem.clone()).collect();
        for (op, error) in errors {
            // An op that the text only implies is reported at the one that implies it.
            let written = std::iter::once(op).chain(op.ancestors(ir)).find(|op| places.ops.contains_key(op));
            if written.is_some_and(|written| damage.ops.contains(&written)) {
                continue;
            }
            let range = written.map_or(0..0, |written| places.ops[&written].clone());
            let note = |note: &Diagnostic| match places.locations.get(&note.location()).map(Vec::as_slice) {
                Some([only]) => Problem::new(note.severity(), note.message(), only.clone()),
                _ => Problem::new(note.severity(), note.message(), range.clone()),
            };
            let notes = error.notes().iter().map(note).collect();
            problems.push(Problem { notes, ..Problem::new(error.severity(), error.message(), range) });
        }
        problems.sort_by_key(|problem| problem.range.start);
        self.problems = problems;
    }

    fn places(&self, errors: &[(Op, &Diagnostic)]) -> Places {
        let (ir, mut places, mut wanted) = (&self.ir, Places::default(), HashSet::new());
        if errors.is_empty() {
            return places;
        }
        for &(op, error) in errors {
            op.insert_with_ancestors(ir, &mut wanted);
            places.locations.extend(error.notes().iter().map(|note| (note.location(), Vec::new())));
        }
        for record in &self.records {
            if let Some(op) = record.op().filter(|op| wanted.contains(op)) {
                places.ops.insert(op, record.name.clone());
            }
            let location = match record.subject {
                _ if places.locations.is_empty() => continue,
                Subject::Op { op, .. } => op.location(ir),
                Subject::Values { first, .. } if first.argument_of(ir).is_some() => first.location(ir),
                _ => continue,
            };
            if let Some(ranges) = places.locations.get_mut(&location) {
                ranges.push(record.name.clone());
            }
        }
        places
    }
}
