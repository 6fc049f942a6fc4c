//! `symbol-dce`

use hashbrown::{HashMap, HashSet};

use crate::builtin::SymbolRefAttr;
use crate::interfaces::AnyLinkable;
use crate::ir::Referrers;
use crate::pass::{Pass, PassContext};
use crate::traits::flag;
use crate::{Ir, Op, Result, SymbolTable, Visibility};

/// `symbol-dce`: erases the [discardable](Op::is_discardable) symbols that no other kind of op leads to, in the tables
/// at any depth. Symbols that only refer to each other go too.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SymbolDce;

impl SymbolDce {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for SymbolDce {
    fn name(&self) -> &'static str {
        "symbol-dce"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let (root, mut marker) = (context.op(), Marker::default());
        let (is_hidden, referrers) = (root.parent_op(context).is_none(), Referrers::of(context, root));
        marker.pending.push((root, Scope { table: SymbolTable::around(context, root), is_hidden }));
        while let Some((op, scope)) = marker.pending.pop() {
            marker.visit(context, &referrers, op, scope);
        }
        for symbol in marker.candidates.into_iter().filter(|symbol| marker.unreached.contains_key(symbol)) {
            context.erase(symbol);
            context.count("symbols-erased", 1);
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Scope {
    /// The nearest known table. An unregistered op in between may be one too, but to look past it only keeps more.
    table: Option<SymbolTable>,
    /// Whether nothing outside the pass's op can name what is here.
    is_hidden: bool,
}

#[derive(Default)]
struct Marker {
    /// Live ops that are yet to be visited.
    pending: Vec<(Op, Scope)>,
    /// The symbols that were referred to, some before their table was visited.
    wanted: HashSet<Op>,
    candidates: Vec<Op>,
    unreached: HashMap<Op, Scope>,
    groups: HashMap<(Option<SymbolTable>, SymbolRefAttr), Vec<Op>>,
}

fn link_group(ir: &Ir, op: Op) -> Option<SymbolRefAttr> {
    op.interface::<AnyLinkable>(ir)?.link_group(ir)
}

fn may_go(ir: &Ir, op: Op, scope: Scope) -> bool {
    if let Some(symbol) = op.interface::<AnyLinkable>(ir) {
        let is_hidden = scope.is_hidden && op.symbol_visibility(ir) == Visibility::Nested;
        return (is_hidden || symbol.discardable(ir)) && op.is_unused(ir);
    }
    let is_symbol = (op.has(ir, flag::SYMBOL) || op.has(ir, flag::SYMBOL_TABLE)) && op.symbol_name(ir).is_some();
    is_symbol
        && op.is_unused(ir)
        && match op.symbol_visibility(ir) {
            Visibility::Public => false,
            Visibility::Nested => scope.is_hidden,
            Visibility::Private => true,
        }
}

impl Marker {
    fn visit(&mut self, ir: &Ir, referrers: &Referrers, op: Op, scope: Scope) {
        let own_table = SymbolTable::of(ir, op);
        for reference in op.symbol_references(ir) {
            // A table's own attributes may mean a symbol inside it or beside it.
            scope.table.into_iter().chain(own_table).for_each(|table| self.follow(ir, table, reference));
        }
        let group = link_group(ir, op).and_then(|group| self.groups.remove(&(scope.table, group)));
        group.into_iter().flatten().for_each(|member| self.keep(member));
        if own_table.is_none() {
            return referrers.inside(ir, op, |op| self.pending.push((op, scope)));
        }
        let is_hidden = scope.is_hidden || op.symbol_name(ir).is_none() || !op.is_visible_outside(ir);
        let scope = Scope { table: own_table, is_hidden };
        for op in op.regions(ir).flat_map(|region| region.ops(ir)) {
            if self.wanted.contains(&op) || !may_go(ir, op, scope) {
                self.pending.push((op, scope));
                continue;
            }
            self.candidates.push(op);
            self.unreached.insert(op, scope);
            if let Some(group) = link_group(ir, op) {
                self.groups.entry((own_table, group)).or_default().push(op);
            }
        }
    }

    /// Keeps each symbol on the path.
    fn follow(&mut self, ir: &Ir, table: SymbolTable, reference: SymbolRefAttr) {
        let mut table = Some(table);
        for &name in [reference.root(ir)].iter().chain(reference.nested(ir)) {
            let Some(symbol) = table.and_then(|table| table.lookup(ir, name)) else { return };
            self.keep(symbol);
            table = SymbolTable::of(ir, symbol);
        }
    }

    fn keep(&mut self, symbol: Op) {
        self.wanted.insert(symbol);
        self.pending.extend(self.unreached.remove_entry(&symbol));
    }
}
