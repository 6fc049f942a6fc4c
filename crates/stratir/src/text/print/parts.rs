//! The text of a block, and the name of a value, as the op around them shows them.

use std::fmt::Display;

use super::{OpPrinter, PrintOptions};
use crate::{Block, Ir, Op, Value};

/// What `write` gives with the names of `op`, and of what is inside it.
fn text_in(ir: &Ir, op: Op, write: impl FnOnce(&mut OpPrinter<'_>)) -> String {
    let options = PrintOptions::new().settled_for(ir, op);
    let tables = options.tables_for(ir, op, false);
    let mut printer = OpPrinter::new(ir, &tables, options, None);
    printer.name_around(op);
    printer.enter_names_of(op);
    write(&mut printer);
    std::mem::take(&mut printer.printer.text)
}

impl Block {
    /// Its label, its arguments and its ops, each on a line.
    #[track_caller]
    pub fn display(self, ir: &Ir) -> impl Display + use<> {
        text_in(ir, self.parent_op(ir), |printer| {
            printer.block_header(self);
            printer.indented(|printer| printer.ops(self.ops(ir)));
        })
    }
}

impl Value {
    /// The name that the text gives it, such as `%0` or `%arg1`. It takes time in the size of its function.
    #[doc(alias = "printAsOperand")]
    #[track_caller]
    pub fn display(self, ir: &Ir) -> impl Display + use<> {
        let holder = self.argument_of(ir).map(|block| block.parent_op(ir)).or(self.defining_op(ir));
        text_in(ir, holder.expect("a value is an argument or a result"), |printer| printer.value(self))
    }
}
