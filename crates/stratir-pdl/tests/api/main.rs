//! PDL through the library, on unregistered ops.

mod drivers;
mod natives;
mod random;
mod sizes;

use stratir::prelude::*;
use stratir::rewrite::Greedy;
use stratir_pdl::dialect::Pdl;
use stratir_pdl::{Natives, PdlPatterns};

fn context() -> Context {
    let mut context = Context::new();
    context.register::<Pdl>().allow_unregistered_dialects(true);
    context
}

fn load(ir: &Ir, text: &str, natives: &Natives) -> Result<PdlPatterns> {
    PdlPatterns::parse(ir.context(), text, "patterns.mlir", natives)
}

fn as_patterns(loaded: &PdlPatterns) -> Patterns {
    let mut patterns = Patterns::new();
    loaded.add_to(&mut patterns);
    patterns
}

/// The ops of a module, one on each line.
fn body(ir: &Ir, module: stratir::builtin::ModuleOp) -> String {
    let text = module.display(ir).to_string();
    text.lines().filter_map(|line| line.strip_prefix("  ")).map(|line| format!("{line}\n")).collect()
}

/// The input after the patterns have converged on it.
fn rewritten(input: &str, patterns: &str, natives: &Natives) -> Result<String> {
    let ir = &mut Ir::new(context());
    let (patterns, module) = (as_patterns(&load(ir, patterns, natives)?), ir.parse(input)?);
    Greedy::new().converge(&mut Rewriter::new(ir), module, &patterns)?;
    module.verify(ir).expect("the patterns leave valid IR");
    Ok(body(ir, module))
}

/// A pattern that replaces an op with no operands or results by another.
fn renaming(from: &str, to: &str, benefit: u32) -> String {
    format!(
        r#"pdl.pattern : benefit({benefit}) {{
            %op = operation "{from}"
            rewrite %op {{ %new = operation "{to}"  replace %op with %new }}
        }}"#
    )
}
