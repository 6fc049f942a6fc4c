//! Large patterns, and long chains of rewrites.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use stratir::prelude::*;
use stratir_pdl::Natives;

use crate::rewritten;

#[test]
fn a_deep_pattern_needs_no_stack() {
    const DEPTH: usize = 5_000;
    let mut input = String::from("%v0 = \"t.start\"() : () -> i8\n");
    let mut pattern = String::from("pdl.pattern : benefit(1) {\n%type = type\n%v0 = operand\n");
    for (from, to) in (0..DEPTH).zip(1..) {
        input += &format!("%v{to} = \"t.step\"(%v{from}) : (i8) -> i8\n");
        pattern += &format!("%op{to} = operation \"t.step\"(%v{from} : !pdl.value) -> (%type : !pdl.type)\n");
        pattern += &format!("%v{to} = result 0 of %op{to}\n");
    }
    input += &format!("\"t.end\"(%v{DEPTH}) : (i8) -> ()");
    pattern += &format!("%end = operation \"t.end\"(%v{DEPTH} : !pdl.value)\nrewrite {{ erase %end }}\n}}\n");
    assert!(!rewritten(&input, &pattern.repeat(2), &Natives::new()).unwrap().contains("t.end"));
}

#[test]
fn a_chain_of_rewrites_keeps_locations_short() {
    let steps: String = (0..200).map(|at| format!("%v{} = \"t.step\"(%v{at}) : (i8) -> i8\n", at + 1)).collect();
    let pattern = r#"pdl.pattern : benefit(1) {
        %type = type
        %start = operation "t.start" -> (%type : !pdl.type)
        %value = result 0 of %start
        %step = operation "t.step"(%value : !pdl.value) -> (%type : !pdl.type)
        apply_native_constraint "measure"(%start : !pdl.operation)
        rewrite %step { %new = operation "t.start"  replace %step with %new  erase %start }
    }"#;
    let (mut natives, longest) = (Natives::new(), Arc::new(AtomicUsize::new(0)));
    let seen = Arc::clone(&longest);
    natives.constraint("measure", move |ir, op: Op| {
        let fused = op.location(ir).cast::<stratir::builtin::FusedLoc>(ir);
        seen.fetch_max(fused.map_or(1, |fused| fused.parts(ir).len()), Ordering::Relaxed);
        Ok(())
    });
    let output = rewritten(&format!("%v0 = \"t.start\"() : () -> i8\n{steps}"), pattern, &natives).unwrap();
    assert_eq!((output.lines().count(), longest.load(Ordering::Relaxed)), (1, 32));
}
