//! `pdl.pattern`

use hashbrown::HashSet;
use stratir::builtin::StringAttr;
use stratir::prelude::*;

use super::{OperandOp, OperandsOp, OperationOp, RewriteOp, is_in, is_result};

/// A piece of IR to look for, and how to rewrite it.
#[op(
    "pdl.pattern",
    traits(IsolatedFromAbove, SingleBlock, Symbol),
    implements(Verify, VerifyRegions),
    default_dialect = "pdl",
    format = "(custom<Symbol>($sym_name)^)? `:` `benefit` `(` $benefit `)` attr-dict-with-keyword $body"
)]
pub struct PatternOp {
    /// Of the patterns that match an op, the one with the highest applies. It is not negative.
    benefit: Property<i16>,
    /// Its name, if it has one.
    sym_name: Option<Property<StringAttr>>,
    /// What to match, and then a `pdl.rewrite`.
    body: Region,
}

fn parse_symbol(parser: &mut OpParser<'_, '_>) -> Result<Option<StringAttr>> {
    parser.at("@").then(|| parser.symbol_name()).transpose()
}

fn print_symbol(printer: &mut OpPrinter<'_>, name: Option<StringAttr>) {
    name.into_iter().for_each(|name| printer.symbol_name(name));
}

impl Verify for PatternOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.benefit(ir) < 0 {
            return Err(self.error(ir, "needs a benefit from 0 to 32767"));
        }
        if self.body(ir).is_empty(ir) { Err(self.error(ir, "needs a body")) } else { Ok(()) }
    }
}

impl VerifyRegions for PatternOp {
    fn verify_regions(self, ir: &Ir) -> Result<()> {
        // A pattern inside this one has checked its own ops.
        let rewritten = self.rewrite(ir)?.body(ir).ops(ir);
        if let Some(other) = self.body(ir).ops(ir).chain(rewritten).find(|op| op.dialect(ir) != self.dialect(ir)) {
            let error = self.error(ir, "can hold only ops of `pdl`");
            return Err(error.with_note(ir, other.location(ir), format_args!("this is '{}'", other.name(ir))));
        }
        if !self.body(ir).ops(ir).any(|op| op.is::<OperationOp>(ir)) {
            return Err(self.error(ir, "needs a 'pdl.operation' to match"));
        }
        let mut needed = self.body(ir).ops(ir).filter(|&op| is_op_or_value(ir, op) && is_used_by_rewrite(ir, op));
        let connected = needed.next().map(|first| connected_to(ir, first)).unwrap_or_default();
        needed.find(|op| !connected.contains(op)).map_or(Ok(()), |apart| {
            let error = self.error(ir, "needs the ops and values that it rewrites to be connected");
            Err(error.with_note(ir, apart.location(ir), "nothing leads here from the first of them"))
        })
    }
}

impl PatternOp {
    /// The op that ends its body.
    pub(crate) fn rewrite(self, ir: &Ir) -> Result<RewriteOp> {
        let last = self.body(ir).entry(ir).and_then(|block| block.last_op(ir));
        last.and_then(|last| last.cast(ir)).ok_or_else(|| self.error(ir, "must end with 'pdl.rewrite'"))
    }
}

fn is_op_or_value(ir: &Ir, op: Op) -> bool {
    op.is::<OperationOp>(ir) || op.is::<OperandOp>(ir) || op.is::<OperandsOp>(ir) || is_result(ir, op)
}

fn is_used_by_rewrite(ir: &Ir, op: Op) -> bool {
    op.result_at(ir, 0).users(ir).any(|user| user.is::<RewriteOp>(ir) || is_in::<RewriteOp>(ir, user))
}

/// The ops of the match that `first` leads to through users, operands and results.
fn connected_to(ir: &Ir, first: Op) -> HashSet<Op> {
    let (mut reached, mut pending) = (HashSet::new(), vec![first]);
    while let Some(op) = pending.pop() {
        if !is_in::<PatternOp>(ir, op) || op.is::<RewriteOp>(ir) || !reached.insert(op) {
            continue;
        }
        let used = match op.cast::<OperationOp>(ir) {
            Some(operation) => Some(operation.operand_values(ir)),
            None => is_result(ir, op).then(|| op.operands(ir)),
        };
        pending.extend(used.into_iter().flatten().filter_map(|handle| handle.defining_op(ir)));
        pending.extend(op.results(ir).flat_map(|handle| handle.users(ir)));
    }
    reached
}
