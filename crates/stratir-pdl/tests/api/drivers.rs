//! Patterns beside those of Rust, in a conversion, and in a pass.

use std::sync::Arc;

use stratir::OpKind;
use stratir::builtin::IntegerType;
use stratir::convert::{Conversion, Mode};
use stratir::pass::{PassManager, PassRegistry};
use stratir::prelude::*;
use stratir::rewrite::Greedy;
use stratir_pdl::{ApplyPdl, Natives};

use crate::{as_patterns, body, context, load, renaming, rewritten};

#[test]
fn benefits_are_ordered_among_rust_patterns() {
    let ir = &mut Ir::new(context());
    let text = [renaming("t.a", "t.pdl_a", 3), renaming("t.b", "t.pdl_b", 1), renaming("t.c", "t.pdl_c", 2)].concat();
    let mut patterns = as_patterns(&load(ir, &text, &Natives::new()).unwrap());
    for name in ["t.a", "t.b", "t.c"] {
        patterns.add_for_kind(OpKind::named(ir, name), "rust", 2, |op, rewriter| {
            rewriter.replace_with(op, OpState::new(rewriter, OpKind::named(rewriter, "t.rust")));
            Ok(())
        });
    }
    let module = ir.parse(r#""t.a"() : () -> ()  "t.b"() : () -> ()  "t.c"() : () -> ()"#).unwrap();
    Greedy::new().converge(&mut Rewriter::new(ir), module, &patterns).unwrap();
    assert!(module.body(ir).ops(ir).map(|op| op.name(ir)).eq(["t.pdl_a", "t.rust", "t.pdl_c"]));
}

#[test]
fn a_rewrite_that_is_refused_leaves_the_ir_as_it_was() {
    let ir = &mut Ir::new(context());
    let text = r#"pdl.pattern : benefit(1) {
        %type = type
        %op = operation "t.read" -> (%type : !pdl.type)
        rewrite %op { %new = operation "t.effect"  erase %op }
    }"#;
    let patterns = as_patterns(&load(ir, text, &Natives::new()).unwrap());
    let module = ir.parse(r#"%0 = "t.read"() : () -> i8  "t.use"(%0) : (i8) -> ()"#).unwrap();
    let before = body(ir, module);
    assert!(Greedy::new().converge(&mut Rewriter::new(ir), module, &patterns).is_err());
    assert_eq!(body(ir, module), before);
}

const WIDENING: &str = r#"pdl.pattern @widen : benefit(1) {
    %operands = operands
    %types = types
    %size = attribute = "narrow"
    %op = operation "old.op"(%operands : !pdl.range<value>) {"size" = %size} -> (%types : !pdl.range<type>)
    rewrite %op {
        %values = apply_native_rewrite "convertValues"(%operands : !pdl.range<value>) : !pdl.range<value>
        %wide = apply_native_rewrite "convertTypes"(%types : !pdl.range<type>) : !pdl.range<type>
        %new = operation "new.op"(%values : !pdl.range<value>) -> (%wide : !pdl.range<type>)
        replace %op with %new
    }
}"#;

fn convert(input: &str, patterns: &str) -> Result<String> {
    let (ir, mut conversion) = (&mut Ir::new(context()), Conversion::new());
    conversion.target().illegal_kind(OpKind::named(ir, "old.op")).legal_kind(OpKind::named(ir, "new.op"));
    conversion.types().add(|types, _| Some(IntegerType::signless(&types, 64).into()));
    load(ir, patterns, &Natives::new())?.add_to_conversion(&mut conversion);
    let module = ir.parse(input)?;
    conversion.run(&mut Rewriter::new(ir), module, Mode::Full).map(|()| body(ir, module))
}

#[test]
fn a_conversion_changes_types() {
    let input = r#"%0 = "old.op"() {size = "narrow"} : () -> i8  %1 = "old.op"(%0) {size = "narrow"} : (i8) -> i16"#;
    assert_eq!(
        convert(input, WIDENING).unwrap(),
        "%0 = \"new.op\"() : () -> i64\n%1 = \"new.op\"(%0) : (i64) -> i64\n"
    );
    let unconverted = "%0 = \"new.op\"() : () -> i8\n%1 = \"new.op\"(%0) : (i8) -> i16\n";
    assert_eq!(rewritten(input, WIDENING, &Natives::new()).unwrap(), unconverted);
}

#[test]
fn a_conversion_says_why_it_failed() {
    let error = convert(r#""old.op"() {size = "odd"} : () -> ()"#, WIDENING).unwrap_err();
    let reason = r#"tried `widen`: the attribute `size` is "odd", not "narrow" (patterns.mlir:4:13)"#;
    assert_eq!(error.message(), format!("'old.op' op cannot be converted; {reason}"));
    let error = convert(r#""old.op"() : () -> ()"#, &renaming("old.op", "old.op", 1)).unwrap_err();
    assert!(error.message().contains("the patterns keep making ops that are not legal"), "{error}");
}

#[test]
fn a_pass_from_text_serves_several_contexts_and_keeps_none_alive() {
    let text = format!("\u{feff}{}", renaming("t.old", "t.new", 1).replace('\n', "\r\n"));
    let mut registry = PassRegistry::new();
    ApplyPdl::new().with_text(text, "patterns.mlir").register(&mut registry);
    let pipeline = PassManager::parse("builtin.module(apply-pdl{top-down=false})", &registry).unwrap();
    for _ in 0..2 {
        let mut ir = Ir::new(context());
        let module = ir.parse(r#""t.old"() : () -> ()"#).unwrap();
        pipeline.run(&mut ir, module).unwrap();
        assert_eq!(body(&ir, module), "\"t.new\"() : () -> ()\n");
        let context = Arc::downgrade(ir.context());
        drop(ir);
        assert!(context.upgrade().is_none());
    }
}

#[test]
fn a_context_needs_the_dialect() {
    let error = load(&Ir::new(Context::new()), "", &Natives::new()).unwrap_err();
    assert_eq!(error.message(), "patterns need the dialect `pdl` to be registered");
}
