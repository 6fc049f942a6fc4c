//! Contexts that load dialects and patterns leave nothing behind. This is alone in its process, whose memory it reads.
#![cfg(target_os = "linux")]

use stratir::prelude::*;
use stratir::rewrite::Greedy;
use stratir_irdl::Irdl;
use stratir_pdl::{Natives, PdlPatterns, dialect::Pdl};

const CONTEXTS: usize = 10_000;
/// The allocator and the tables of the thread settle within these.
const WARM_UP: usize = 100;
/// A leak of one small block for each context would be over this.
const MOST_GROWTH_KIB: usize = 256;

fn resident_kib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim().trim_end_matches(" kB").parse().unwrap()
}

/// Each has names of its own, so a table of names that outlived it would grow too.
fn use_a_context(number: usize) -> Result<()> {
    let mut context = Context::new();
    context.register::<Irdl>().register::<Pdl>().set_threading(false);
    let (ir, name) = (&mut Ir::new(context), format!("d{number}"));
    let definitions = format!(
        r#"irdl.dialect @{name} {{
             irdl.type @t
             irdl.operation @make attributes {{stratir.format = "attr-dict"}} {{
               %t = irdl.base @{name}::@t
               irdl.results(made: %t)
             }}
           }}"#
    );
    stratir_irdl::load(ir.context(), &definitions, "d.irdl")?;
    let rule = format!(
        r#"pdl.pattern : benefit(1) {{ %t = type  %o = operation "{name}.make" -> (%t : !pdl.type)  rewrite %o {{ erase %o }} }}"#
    );
    let mut patterns = Patterns::new();
    PdlPatterns::parse(ir.context(), &rule, "d.pdl", &Natives::new())?.add_to(&mut patterns);
    ir.add_canonicalization_patterns(&patterns);
    let (module, patterns) = (ir.parse(&format!("%0 = {name}.make"))?, Patterns::canonical(ir));
    Greedy::new().converge(&mut Rewriter::new(ir), module, &patterns)?;
    assert!(module.body(ir).first_op(ir).is_none());
    Ok(())
}

#[test]
fn dropped_contexts_leave_no_memory() -> Result<()> {
    (0..WARM_UP).try_for_each(use_a_context)?;
    let before = resident_kib();
    (WARM_UP..CONTEXTS).try_for_each(use_a_context)?;
    let growth = resident_kib().saturating_sub(before);
    assert!(growth <= MOST_GROWTH_KIB, "{CONTEXTS} contexts left {growth} KiB");
    Ok(())
}
