//! Finding every error, for an editor. A hook is still run only on what it may assume: an op that fails is not entered,
//! the rules about the inside of the ops around it are left out, and so are those of the ops that name it as a symbol.

use hashbrown::{HashMap, HashSet};

use super::body::{Walker, check_symbol_user};
use super::rules::{check_inside, duplicate_symbols};
use crate::builtin::SymbolRefAttr;
use crate::interfaces::AnySymbolUser;
use crate::interfaces::operand_rules::check_operands;
use crate::traits::flag;
use crate::{Diagnostic, Ir, Op, SymbolTable, parallel};

/// An error, after the op whose check found it.
type Failure = (Op, Diagnostic);

/// What is known of the functions of a module. One must not change while it lives.
#[derive(Default)]
pub(crate) struct Survey {
    bodies: HashMap<Op, Findings>,
}

/// What the walk over a body, or over all that is outside bodies, has found.
struct Findings {
    failures: Vec<Failure>,
    /// With their references. They are checked anew each time, since the symbols may have changed.
    symbol_users: Vec<(AnySymbolUser, Vec<SymbolRefAttr>)>,
}

impl Survey {
    /// All the errors in `root`. Only the functions that are new since the last call are walked.
    pub(crate) fn failures(&mut self, ir: &Ir, root: Op) -> Vec<Failure> {
        const GOES_ON: &str = "a walker that lists its failures goes on after them";
        let mut outer = Walker::new(ir);
        outer.failures = Some(Vec::new());
        self.bodies.retain(|function, _| function.is_live(ir));
        outer.known_headers.extend(self.bodies.keys());
        let functions = outer.check_op(root).expect(GOES_ON);
        outer.rest();

        let new: Vec<_> = functions.iter().copied().filter(|function| !self.bodies.contains_key(function)).collect();
        let walk = |walker: &mut Walker<'_>, function: Op| {
            walker.failures = Some(Vec::new());
            walker.walk_body(function).expect(GOES_ON);
            (function, finish(walker, ir, function, Vec::new()))
        };
        self.bodies.extend(parallel::map(ir, new, || Walker::new(ir), walk));

        let bodies = || functions.iter().map(|function| &self.bodies[function]);
        let in_bodies = bodies().flat_map(|body| body.failures.iter().cloned()).collect();
        let Findings { mut failures, symbol_users } = finish(&mut outer, ir, root, in_bodies);
        let failed_symbols: HashSet<_> =
            failures.iter().map(|failure| failure.0).filter(|op| op.symbol_name(ir).is_some()).collect();
        for (user, references) in symbol_users.iter().chain(bodies().flat_map(|body| &body.symbol_users)) {
            let op = Op::from(*user);
            if failed_symbols.is_empty()
                || !references.iter().any(|&reference| meets(ir, op, reference, &failed_symbols))
            {
                failures.extend(check_symbol_user(ir, *user).err().map(|error| (op, error)));
            }
        }
        failures
    }
}

/// Runs the rules that follow the walk over `root`. `in_bodies` are the failures in the functions that it came by.
fn finish(walker: &mut Walker<'_>, ir: &Ir, root: Op, in_bodies: Vec<Failure>) -> Findings {
    let mut failures = walker.failures.take().unwrap_or_default();
    // A block that ends in the wrong place, or in an unknown way, makes sound uses look wrong.
    let shapes_flow = |op: Op| op.has(ir, flag::TERMINATOR | flag::UNREGISTERED) || op.next(ir).is_none();
    let is_flow_known = !failures.iter().any(|failure| shapes_flow(failure.0));
    failures.extend(in_bodies);

    let mut spoiled = HashSet::new();
    failures.iter().for_each(|failure| failure.0.insert_with_ancestors(ir, &mut spoiled));
    let with_subject = |error: Diagnostic| (error.subject().unwrap_or(root), error);
    for &op in &walker.finished {
        let duplicates = SymbolTable::of(ir, op).into_iter().flat_map(|table| duplicate_symbols(table, ir));
        let known = failures.len();
        failures.extend(duplicates.map(with_subject));
        if failures.len() == known && !spoiled.contains(&op) {
            failures.extend(check_inside(op, ir).err().map(|error| (op, error)));
        }
        if failures.len() > known {
            op.insert_with_ancestors(ir, &mut spoiled);
        }
    }
    if is_flow_known {
        failures.extend(walker.dominance_errors.drain(..).map(with_subject));
    }
    if failures.is_empty() {
        failures.extend(check_operands(ir, std::mem::take(&mut walker.restricting)).err().map(with_subject));
    }
    let symbol_users = walker.symbol_users.iter().map(|&user| (user, user.symbol_references(ir))).collect();
    Findings { failures, symbol_users }
}

/// Whether a reference of `user` leads to or through one of `symbols`.
fn meets(ir: &Ir, user: Op, reference: SymbolRefAttr, symbols: &HashSet<Op>) -> bool {
    let mut nested = reference.nested(ir).iter();
    let root = user.lookup_symbol(ir, reference.root(ir));
    let mut steps = std::iter::successors(root, |&table| SymbolTable::of(ir, table)?.lookup(ir, *nested.next()?));
    steps.any(|symbol| symbols.contains(&symbol))
}

impl Op {
    /// Adds the op and those around it to a set that was filled only in this way.
    pub(crate) fn insert_with_ancestors(self, ir: &Ir, set: &mut HashSet<Op>) {
        let mut next = Some(self);
        while let Some(op) = next.filter(|&op| set.insert(op)) {
            next = op.parent_op(ir);
        }
    }
}
