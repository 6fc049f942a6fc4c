//! Finding the ops that a pass handles itself, once it has run on the functions inside its op.

use stratir::Walk;
use stratir::prelude::*;

/// The ops inside `root` but not inside a function there, each before those that it holds.
pub fn ops_outside_functions(ir: &Ir, root: Op) -> Vec<Op> {
    let mut ops = Vec::new();
    root.visit(ir, |op| {
        if op == root {
            return Walk::Advance;
        }
        ops.push(op);
        let is_function = op.has_trait::<IsolatedFromAbove>(ir) && !op.has_trait::<HoldsSymbols>(ir);
        if is_function { Walk::Skip } else { Walk::Advance }
    });
    ops
}
