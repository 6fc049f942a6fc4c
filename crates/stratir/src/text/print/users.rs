//! Comments that say where each value is used.

use hashbrown::HashSet;

use super::OpPrinter;
use crate::{Block, Op, Value};

/// Each op once, in the order of the uses.
fn distinct(users: impl Iterator<Item = Op>) -> Vec<Op> {
    let mut seen = HashSet::new();
    users.filter(|&user| seen.insert(user)).collect()
}

impl OpPrinter<'_> {
    /// Writes the comment that ends an op's line.
    #[cold]
    pub(super) fn users_of_results(&mut self, op: Op) {
        let (ir, results) = (self.ir, op.results(self.ir));
        if results.is_empty() {
            if !op.operands(ir).is_empty() {
                self.write(" // id: ");
                self.user(op);
            }
            return;
        }
        match distinct(results.clone().flat_map(|result| result.users(ir)))[..] {
            [] => return self.write(" // unused"),
            [only] if only.results(ir).len() < 2 => self.write(" // user: "),
            _ => self.write(" // users: "),
        }
        let (open, close) = if results.len() > 1 { ("(", ")") } else { ("", "") };
        self.separated(results, |printer, result| printer.list(open, close, [result], Self::users_of));
    }

    /// Writes a line for each argument.
    #[cold]
    pub(super) fn users_of_arguments(&mut self, block: Block) {
        for argument in block.arguments(self.ir) {
            self.write_indent();
            self.write("// ");
            self.value(argument);
            self.printer.write(if argument.is_unused(self.ir) { " is " } else { " is used by " });
            self.users_of(argument);
            self.write("\n");
        }
    }

    fn users_of(&mut self, value: Value) {
        let users = distinct(value.users(self.ir));
        self.write(if users.is_empty() { "unused" } else { "" });
        self.separated(users, Self::user);
    }

    fn user(&mut self, op: Op) {
        if !op.results(self.ir).is_empty() {
            return self.values(op.results(self.ir));
        }
        match self.names.iter().rev().find_map(|names| names.op_numbers.get(&op).copied()) {
            Some(number) => self.numbered("%", number),
            None => self.write("<<UNKNOWN OPERATION>>"),
        }
    }
}
