//! `view-cfg` and `view-op-graph`, which log a graph of the op and change nothing.

use crate::Result;
use crate::pass::{Pass, PassContext, PassOptions, PassRegistry, PipelineError};
use crate::text::{GraphStyle, PrintOptions};

fn print_options() -> PrintOptions {
    PrintOptions::new().names_from_locations(true).elide_elements_above(Some(16))
}

#[derive(Clone, Copy)]
struct ViewBlocks;

impl Pass for ViewBlocks {
    fn name(&self) -> &'static str {
        "view-cfg"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        context.log(context.op().control_flow_graph(context, print_options()));
        Ok(())
    }
}

#[derive(Clone, Copy, Default)]
struct ViewOps(GraphStyle);

impl Pass for ViewOps {
    fn name(&self) -> &'static str {
        "view-op-graph"
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.0 = GraphStyle {
            most_columns: options.get("max-label-len")?.unwrap_or(self.0.most_columns),
            has_attributes: options.get("print-attrs")?.unwrap_or(self.0.has_attributes),
            has_result_types: options.get("print-result-types")?.unwrap_or(self.0.has_result_types),
            has_data_flow: options.get("print-data-flow-edges")?.unwrap_or(self.0.has_data_flow),
            has_control_flow: options.get("print-control-flow-edges")?.unwrap_or(self.0.has_control_flow),
        };
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        context.log(context.op().styled_def_use_graph(context, print_options(), self.0));
        Ok(())
    }
}

pub(super) fn register(registry: &mut PassRegistry) {
    registry.register(ViewBlocks, "Write the control-flow graph for Graphviz to standard error");
    registry.register(ViewOps::default(), "Write the def-use graph for Graphviz to standard error");
}
