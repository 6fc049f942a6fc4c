//! Symbols that are asked for where they cannot yet be made.

use hashbrown::HashMap;

use crate::builtin::StringAttr;
use crate::rewrite::InsertPoint;
use crate::{Diagnostic, Ir, Op, Rewriter, SymbolTable};

/// A symbol that is wanted in a table. A function cannot add it while others are being changed.
pub(crate) struct SymbolRequest {
    table: Option<SymbolTable>,
    name: StringAttr,
    create: Box<dyn FnOnce(&mut Rewriter<'_>) + Send>,
}

impl SymbolRequest {
    /// A request for the table around `user`.
    #[track_caller]
    pub(crate) fn new(ir: &Ir, user: Op, name: StringAttr, create: Box<dyn FnOnce(&mut Rewriter<'_>) + Send>) -> Self {
        Self { table: SymbolTable::around(ir, user), name, create }
    }

    /// The error for a request that no table inside `root` can take.
    pub(crate) fn refusal(&self, ir: &Ir, root: Op, advice: &str) -> Diagnostic {
        root.error(ir, format_args!("needs the symbol `{}`, so {advice}", self.name.as_str(ir)))
    }
}

/// Makes the missing symbols whose tables are `root` or inside it, at the start of each table and in the order of the
/// requests. Returns the requests for other tables.
pub(crate) fn create_symbols(ir: &mut Ir, root: Op, requests: Vec<SymbolRequest>) -> Vec<SymbolRequest> {
    let mut rewriter = Rewriter::new(ir);
    let mut former_starts = HashMap::new();
    let mut left = Vec::new();
    for request in requests {
        let ir: &Ir = &rewriter;
        // The users in a table that has since been erased need nothing.
        if request.table.is_some_and(|table| !table.op().is_live(ir) || table.lookup(ir, request.name).is_some()) {
            continue;
        }
        let table = request.table.map(SymbolTable::op).filter(|&table| root.contains(ir, table));
        let Some(block) = table.and_then(|table| table.region_at(ir, 0).entry(ir)) else {
            left.push(request);
            continue;
        };
        let first = *former_starts.entry(block).or_insert_with(|| block.first_op(ir));
        (request.create)(rewriter.set_insertion_point(first.map_or(InsertPoint::End(block), InsertPoint::Before)));
    }
    left
}
