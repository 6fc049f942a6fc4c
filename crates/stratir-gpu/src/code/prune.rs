//! Leaves out of a function what no effect depends on, such as the high word of an `index` that is only an address.

use hashbrown::HashMap;
use naga::{AtomicFunction, Block, Expression, Function, GatherMode, Statement};

use super::ExprHandle;

struct Demand<'f> {
    expressions: &'f naga::Arena<Expression>,
    pending: Vec<ExprHandle>,
    /// What is stored in each scalar variable. It is needed only if the variable is read.
    stored: HashMap<ExprHandle, Vec<ExprHandle>>,
}

/// The expressions stay in their arena, so that handles keep their meaning, but are no longer evaluated.
pub(super) fn prune(function: &mut Function) {
    let mut demand = Demand { expressions: &function.expressions, pending: Vec::new(), stored: HashMap::new() };
    demand.note_effects(&function.body);
    let is_needed = demand.spread();
    function.named_expressions.retain(|handle, _| is_needed[handle.index()]);
    sweep(&mut function.body, &function.expressions, &is_needed);
}

fn is_variable(expressions: &naga::Arena<Expression>, pointer: ExprHandle) -> bool {
    matches!(expressions[pointer], Expression::LocalVariable(_))
}

impl Demand<'_> {
    fn note_effects(&mut self, block: &Block) {
        for statement in block {
            match *statement {
                Statement::Emit(_) | Statement::Break | Statement::ControlBarrier(_) => {}
                Statement::Store { pointer, value } if is_variable(self.expressions, pointer) => {
                    self.stored.entry(pointer).or_default().push(value);
                }
                Statement::Store { pointer, value } => self.pending.extend([pointer, value]),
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
                    self.pending.push(condition);
                    self.note_effects(accept);
                    self.note_effects(reject);
                }
                Statement::Switch { selector, ref cases } => {
                    self.pending.push(selector);
                    cases.iter().for_each(|case| self.note_effects(&case.body));
                }
                Statement::Loop { ref body, ref continuing, break_if: None } => {
                    self.note_effects(body);
                    self.note_effects(continuing);
                }
                ref other => unreachable!("no kernel is translated to {other:?}"),
            }
        }
    }

    /// By expression, whether an effect depends on it.
    fn spread(mut self) -> Vec<bool> {
        let mut is_needed = vec![false; self.expressions.len()];
        while let Some(handle) = self.pending.pop() {
            if std::mem::replace(&mut is_needed[handle.index()], true) {
                continue;
            }
            let pending = &mut self.pending;
            match self.expressions[handle] {
                Expression::LocalVariable(_) => pending.extend(self.stored.remove(&handle).unwrap_or_default()),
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
            Statement::Store { pointer, .. } if is_variable(expressions, *pointer) && !is_needed[pointer.index()] => {
                continue;
            }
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
