//! `view-cfg` and `view-op-graph`

use crate::pass::{Pass, PassContext, PassRegistry};
use crate::text::PrintOptions;
use crate::{Ir, Op, Result};

/// Logs a graph of the op, and changes nothing.
#[derive(Clone, Copy)]
struct View {
    name: &'static str,
    draw: fn(Op, &Ir, PrintOptions) -> String,
}

impl Pass for View {
    fn name(&self) -> &'static str {
        self.name
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let options = PrintOptions::new().names_from_locations(true).elide_elements_above(Some(16));
        context.log((self.draw)(context.op(), context, options));
        Ok(())
    }
}

pub(super) fn register(registry: &mut PassRegistry) {
    let blocks = View { name: "view-cfg", draw: Op::control_flow_graph };
    let ops = View { name: "view-op-graph", draw: Op::def_use_graph };
    registry.register(blocks, "Write the control-flow graph for Graphviz to standard error");
    registry.register(ops, "Write the def-use graph for Graphviz to standard error");
}
