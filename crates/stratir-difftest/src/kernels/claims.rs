//! What the analysis says of each probe.

use std::collections::HashMap;

use stratir::analysis::{Reachability, UniformityAnalysis};
use stratir::builtin::IntegerAttr;
use stratir::interfaces::Uniformity;
use stratir::pass::{PassManager, PassRegistry};
use stratir::{Context, Ir};

/// The analysis must be right on each of these forms of a program.
const PIPELINES: [&str; 5] = ["", "sroa,mem2reg", "optimize", "convert-scf-to-cf", "convert-scf-to-cf,optimize"];

/// How uniform a probe's value and its control are said to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    /// The level of its last operand.
    pub value: Uniformity,
    /// The level of control there.
    pub control: Uniformity,
}

/// For each op with a `site` attribute that may run, the most that the analysis claims before or after some passes.
/// It is an error if a barrier of the program is refused.
pub fn claims(program: &str) -> Result<HashMap<u32, Claim>, String> {
    let (mut context, mut registry) = (Context::new(), PassRegistry::new());
    stratir_dialects::register_all(&mut context).set_threading(false);
    stratir_dialects::register_passes(&mut registry);
    let (mut ir, mut all) = (Ir::new(context), HashMap::<u32, Claim>::new());
    for passes in PIPELINES {
        let pipeline =
            PassManager::parse(&format!("builtin.module({passes})"), &registry).map_err(|error| error.to_string())?;
        let module = ir.parse(program).and_then(|module| pipeline.run(&mut ir, module).map(|()| module));
        let module = module.map_err(|error| format!("with `{passes}`: {error}"))?;
        let (analysis, reachability) = (UniformityAnalysis::new(&ir, module), Reachability::new(&ir, module));
        if let Some(error) = analysis.barrier_errors(&ir).next() {
            return Err(format!("after `{passes}`: {error}"));
        }
        // The copies that inlining makes of a probe cannot be told apart, so the least of their claims counts.
        let mut found = HashMap::<u32, Claim>::new();
        for op in module.walk(&ir).filter(|op| op.block(&ir).is_some_and(|block| reachability.is_reachable(block))) {
            let site = op.attribute_as::<IntegerAttr>(&ir, "site").and_then(|site| site.value(&ir).to_u64());
            if let Some((site, value)) = site.zip(op.operands(&ir).next_back()) {
                let claim = Claim { value: analysis.of_value(value), control: analysis.control_at(op) };
                combine(&mut found, site as u32, claim, Ord::min);
            }
        }
        found.into_iter().for_each(|(site, claim)| combine(&mut all, site, claim, Ord::max));
    }
    Ok(all)
}

fn combine(claims: &mut HashMap<u32, Claim>, site: u32, new: Claim, pick: fn(Uniformity, Uniformity) -> Uniformity) {
    let held = claims.entry(site).or_insert(new);
    *held = Claim { value: pick(held.value, new.value), control: pick(held.control, new.control) };
}
