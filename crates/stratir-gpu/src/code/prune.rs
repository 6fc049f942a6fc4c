//! Leaves out of a function what no effect depends on, such as the high word of an `index` that is only an address.

use hashbrown::HashMap;
use naga::{AtomicFunction, Block, Expression, Function, GatherMode, Statement};

use super::ExprHandle;

struct Demand<'f> {
    expressions: &'f naga::Arena<Expression>,
    pending: Vec<ExprHandle>,
    /// What is needed only if the key is: all that goes into a variable, or the condition around an `if`'s own.
    implied: HashMap<ExprHandle, Vec<ExprHandle>>,
}

/// The expressions stay in their arena, so that handles keep their meaning, but are no longer evaluated.
pub(super) fn prune(function: &mut Function) {
    let is_needed = needed(function);
    function.named_expressions.retain(|handle, _| is_needed[handle.index()]);
    sweep(&mut function.body, &function.expressions, &is_needed);
}

/// By expression, whether an effect depends on it.
pub(super) fn needed(function: &Function) -> Vec<bool> {
    let mut demand = Demand { expressions: &function.expressions, pending: Vec::new(), implied: HashMap::new() };
    demand.note_effects(&function.body, None);
    demand.spread()
}

/// The local variable that `pointer` leads into.
fn variable_of(expressions: &naga::Arena<Expression>, pointer: ExprHandle) -> Option<ExprHandle> {
    match expressions[pointer] {
        Expression::LocalVariable(_) => Some(pointer),
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => variable_of(expressions, base),
        _ => None,
    }
}

impl Demand<'_> {
    /// `guard` is the condition of the innermost `if` around the block.
    fn note_effects(&mut self, block: &Block, guard: Option<ExprHandle>) {
        for statement in block {
            if !matches!(statement, Statement::Emit(_) | Statement::Store { .. } | Statement::If { .. }) {
                self.pending.extend(guard);
            }
            match *statement {
                Statement::Emit(_) | Statement::Break | Statement::ControlBarrier(_) => {}
                Statement::Store { pointer, value } => {
                    let inputs = [pointer, value].into_iter().chain(guard);
                    match variable_of(self.expressions, pointer) {
                        Some(variable) => self.implied.entry(variable).or_default().extend(inputs),
                        None => self.pending.extend(inputs),
                    }
                }
                Statement::Atomic { pointer, fun, value, .. } => {
                    self.pending.extend([pointer, value]);
                    if let AtomicFunction::Exchange { compare } = fun {
                        self.pending.extend(compare);
                    }
                }
                Statement::SubgroupGather { mode: GatherMode::Shuffle(lane), argument, .. } => {
                    self.pending.extend([lane, argument]);
                }
                Statement::SubgroupCollectiveOperation { argument, .. } => self.pending.push(argument),
                Statement::If { condition, ref accept, ref reject } => {
                    self.implied.entry(condition).or_default().extend(guard);
                    self.note_effects(accept, Some(condition));
                    self.note_effects(reject, Some(condition));
                }
                Statement::Switch { selector, ref cases } => {
                    self.pending.push(selector);
                    cases.iter().for_each(|case| self.note_effects(&case.body, guard));
                }
                Statement::Loop { ref body, ref continuing, break_if: None } => {
                    self.note_effects(body, guard);
                    self.note_effects(continuing, guard);
                }
                ref other => unreachable!("no kernel is translated to {other:?}"),
            }
        }
    }

    fn spread(mut self) -> Vec<bool> {
        let mut is_needed = vec![false; self.expressions.len()];
        while let Some(handle) = self.pending.pop() {
            if std::mem::replace(&mut is_needed[handle.index()], true) {
                continue;
            }
            let pending = &mut self.pending;
            pending.extend(self.implied.remove(&handle).unwrap_or_default());
            match self.expressions[handle] {
                Expression::AccessIndex { base: operand, .. }
                | Expression::Load { pointer: operand }
                | Expression::Unary { expr: operand, .. }
                | Expression::As { expr: operand, .. }
                | Expression::Bitcast { expr: operand, .. } => pending.push(operand),
                Expression::Access { base, index } => pending.extend([base, index]),
                Expression::Binary { left, right, .. } => pending.extend([left, right]),
                Expression::Select { condition, accept, reject } => pending.extend([condition, accept, reject]),
                Expression::Math { arg, arg1, arg2, .. } => {
                    pending.extend([Some(arg), arg1, arg2].into_iter().flatten())
                }
                Expression::Compose { ref components, .. } => pending.extend(components),
                // An operand that is missed here is never evaluated, which naga's validator refuses.
                _ => {}
            }
        }
        is_needed
    }
}

fn sweep(block: &mut Block, expressions: &naga::Arena<Expression>, is_needed: &[bool]) {
    let mut kept = Block::new();
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        let inside = match &mut statement {
            Statement::Emit(range) if !range.clone().any(|handle| is_needed[handle.index()]) => continue,
            Statement::Store { pointer, .. }
                if variable_of(expressions, *pointer).is_some_and(|variable| !is_needed[variable.index()]) =>
            {
                continue;
            }
            Statement::If { condition, .. } if !is_needed[condition.index()] => continue,
            Statement::If { accept, reject, .. } => vec![accept, reject],
            Statement::Loop { body, continuing, .. } => vec![body, continuing],
            Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
            _ => Vec::new(),
        };
        inside.into_iter().for_each(|inner| sweep(inner, expressions, is_needed));
        kept.push(statement, span);
    }
    *block = kept;
}
