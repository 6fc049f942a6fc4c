//! `optimize`, or `-O`

use hashbrown::HashMap;

use super::{
    Canonicalize, CostModel, Cse, DeadStores, ForwardStores, Inline, LoopInvariantCodeMotion, Mem2Reg, Sccp,
    SimplifyCfg, Sroa, SymbolDce,
};
use crate::builtin::ModuleOp;
use crate::pass::{Pass, PassContext, PassManager};
use crate::rewrite::Greedy;
use crate::traits::flag;
use crate::{Ir, Result};

/// Forwarding a load can decide a branch, which can let another be forwarded. Later rounds gain little.
const MOST_ROUNDS: usize = 3;

/// Interpreters such as Lua's are a third slower with the inliner's own, smaller defaults.
const INLINED_SIZE: usize = 80;
const GROWTH_PERCENT: usize = 150;

/// Runs the [default pipeline](Optimize) on a module, as `-O` does. It verifies the module before and after.
///
/// ```
/// # use stratir::prelude::*;
/// # let mut context = Context::new();
/// # context.allow_unregistered_dialects(true);
/// # let ir = &mut Ir::new(context);
/// let module = ir.parse("%unused = unrealized_conversion_cast to i32")?;
/// stratir::transforms::optimize(ir, module)?;
/// assert_eq!(module.body(ir).first_op(ir), None);
/// # Ok::<(), Diagnostic>(())
/// ```
pub fn optimize(ir: &mut Ir, module: ModuleOp) -> Result<()> {
    PassManager::new("builtin.module").add(Optimize::new()).run(ir, module)
}

/// `optimize`, or `-O`: the default pipeline. It turns each function into SSA form, inlines, propagates constants
/// across functions, cleans each function up, and erases the symbols that nothing needs.
///
/// It may replace any op or block inside a function, even by an equal one, so look those up again afterwards.
#[derive(Clone, Debug)]
pub struct Optimize {
    inline: Inline,
}

impl Optimize {
    /// The pipeline with its defaults.
    pub fn new() -> Self {
        Self::with_inliner(
            Inline::new().policy(CostModel::new().threshold(INLINED_SIZE).growth_percent(GROWTH_PERCENT)),
        )
    }

    /// The pipeline with this inliner.
    pub fn with_inliner(inline: Inline) -> Self {
        Self { inline: inline.in_default_pipeline() }
    }
}

impl Default for Optimize {
    fn default() -> Self {
        Self::new()
    }
}

impl Pass for Optimize {
    fn name(&self) -> &'static str {
        "optimize"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let holds_symbols = context.op().has(context, flag::SYMBOL_TABLE);
        // A second sweep would seldom find more, and the clean-up will.
        let canonicalize = Canonicalize::with_settings(Greedy::new().max_iterations(1));
        context.for_each_unit(&|context| {
            Schedule::default().run(context, &[&Sroa, &Mem2Reg::new(), &canonicalize, &SimplifyCfg]).map(drop)
        })?;
        if holds_symbols {
            context.run_pass(&self.inline)?;
        }
        context.run_pass(&Sccp)?;
        context.for_each_unit(&clean_up)?;
        if holds_symbols { context.run_pass(&SymbolDce::new()) } else { Ok(()) }
    }
}

fn clean_up(context: &mut PassContext<'_>) -> Result<()> {
    let (mut schedule, canonicalize) = (Schedule::default(), Canonicalize::new());
    // On a module, `sccp` would solve all the functions again.
    let is_function = !context.op().has(context, flag::SYMBOL_TABLE);
    for _ in 0..MOST_ROUNDS {
        let promoted = schedule.run(context, &[&Sroa, &Mem2Reg::new()])?;
        schedule.run(context, &[&Cse, &ForwardStores::new()])?;
        let propagated = is_function && promoted && schedule.run(context, &[&Sccp])?;
        let folded = schedule.run(context, &[&canonicalize, &SimplifyCfg])?;
        if !(promoted || propagated || folded) {
            break;
        }
    }
    schedule
        .run(context, &[&DeadStores::new(), &LoopInvariantCodeMotion::new(), &Cse, &canonicalize, &SimplifyCfg])
        .map(drop)
}

/// For each pass, the count of edits when it last ended. It is not run again until there is another.
#[derive(Default)]
struct Schedule(HashMap<String, u64>);

impl Schedule {
    /// Returns whether any of the passes changed something.
    fn run(&mut self, context: &mut PassContext<'_>, passes: &[&dyn Pass]) -> Result<bool> {
        let before = context.revision().any;
        for pass in passes {
            if self.0.get(pass.name()) != Some(&context.revision().any) {
                context.run_pass(*pass)?;
                if context.revision().any != before {
                    let function = context.op();
                    context.ir.compact_if_sparse(function);
                }
                *self.0.entry_ref(pass.name()).or_default() = context.revision().any;
            }
        }
        Ok(context.revision().any != before)
    }
}
