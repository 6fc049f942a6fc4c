//! How the functions inside an op are used: by which direct calls, and whether in any other way.

use hashbrown::{HashMap, HashSet};

use crate::builtin::SymbolRefAttr;
use crate::interfaces::{AnyCall, AnyFunction, Callee};
use crate::{Ir, Op, SymbolTable};

#[derive(Default)]
pub(super) struct FunctionUses {
    /// Those that have a body and are directly in a symbol table, in source order.
    pub(super) defined: Vec<AnyFunction>,
    calls: HashMap<Op, Vec<AnyCall>>,
    callees: HashMap<Op, Op>,
    /// The symbols that are named by something other than a direct call from their own table.
    named: HashSet<Op>,
}

#[derive(Clone, Copy)]
struct Scope {
    /// The nearest known table.
    table: Option<SymbolTable>,
    /// Whether an unregistered op lies in between, which may be a table itself.
    is_doubtful: bool,
}

impl FunctionUses {
    pub(super) fn inside(ir: &Ir, root: Op) -> Self {
        let mut uses = Self::default();
        let mut pending = vec![(root, Scope { table: None, is_doubtful: false })];
        while let Some((op, scope)) = pending.pop() {
            uses.note_references(ir, op, scope);
            let is_in_table = scope.table.is_some_and(|table| op.parent_op(ir) == Some(table.op()));
            let function = op.interface::<AnyFunction>(ir).filter(|function| !function.body(ir).is_empty(ir));
            uses.defined.extend(function.filter(|_| is_in_table && op.symbol_name(ir).is_some()));
            let inner = match SymbolTable::of(ir, op) {
                Some(table) => Scope { table: Some(table), is_doubtful: false },
                None => Scope { is_doubtful: scope.is_doubtful || !op.kind(ir).is_registered(ir), ..scope },
            };
            pending.extend(op.regions(ir).flat_map(|region| region.ops(ir)).rev().map(|op| (op, inner)));
        }
        uses
    }

    fn note_references(&mut self, ir: &Ir, op: Op, scope: Scope) {
        let references = op.symbol_references(ir);
        if let (&[reference], Some(call), Some(table)) = (&references[..], op.interface::<AnyCall>(ir), scope.table)
            && !scope.is_doubtful
            && reference.nested(ir).is_empty()
            && call.called(ir) == Callee::Symbol(reference)
            && let Some(callee) = table.resolve(ir, reference)
        {
            self.calls.entry(callee).or_default().push(call);
            self.callees.insert(op, callee);
            return;
        }
        // A table's own attributes may mean a symbol inside it or beside it.
        for table in scope.table.into_iter().chain(SymbolTable::of(ir, op)) {
            self.named.extend(references.iter().filter_map(|&reference: &SymbolRefAttr| table.resolve(ir, reference)));
        }
    }

    pub(super) fn calls_of(&self, function: AnyFunction) -> &[AnyCall] {
        self.calls.get(&Op::from(function)).map_or(&[], Vec::as_slice)
    }

    /// What `op` calls, if it is a direct call.
    pub(super) fn callee_of(&self, op: Op) -> Option<Op> {
        self.callees.get(&op).copied()
    }

    /// Whether [its calls](Self::calls_of) are all that can ever reach the function.
    pub(super) fn is_only_called(&self, ir: &Ir, function: AnyFunction) -> bool {
        // A dialect's attribute may make it a kernel, or ask for a wrapper that others can call.
        !self.named.contains(&Op::from(function))
            && !function.is_visible_outside(ir)
            && function.is_discardable(ir)
            && function.dialect_attributes(ir).next().is_none()
    }
}
