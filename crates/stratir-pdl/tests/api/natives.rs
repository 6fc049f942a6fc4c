//! Native functions that users add.

use stratir::builtin::UnitAttr;
use stratir::prelude::*;
use stratir_pdl::{Entity, Natives};

use crate::rewritten;

const INPUT: &str = r#"%0:2 = "t.pair"() : () -> (i1, i8)  "t.use"(%0#0, %0#1) : (i1, i8) -> ()"#;

/// A pattern on `t.use`, with `%all` for its operands.
fn on_use(constraints: &str, rewrite: &str) -> String {
    format!(
        r#"pdl.pattern @p : benefit(1) {{
            %all = operands
            %op = operation "t.use"(%all : !pdl.range<value>)
            {constraints}
            rewrite %op {rewrite}
        }}"#
    )
}

#[test]
fn an_external_rewrite_gets_the_root_and_then_its_arguments() {
    let mut natives = Natives::new();
    natives.constraint("split", |_, all: Vec<Value>| Ok((all[1], all[..1].to_vec())));
    natives.rewrite("swap", |rewriter, (op, last, rest): (Op, Value, Vec<Value>)| {
        let kind = stratir::OpKind::named(rewriter, "t.swapped");
        rewriter.replace_with(op, OpState::new(rewriter, kind).operands([last].into_iter().chain(rest)));
        Ok(())
    });
    let split = r#"%p:2 = apply_native_constraint "split"(%all : !pdl.range<value>) : !pdl.value, !pdl.range<value>"#;
    let pattern = on_use(split, r#"with "swap"(%p#0, %p#1 : !pdl.value, !pdl.range<value>)"#);
    assert!(rewritten(INPUT, &pattern, &natives).unwrap().ends_with("\"t.swapped\"(%0#1, %0#0) : (i8, i1) -> ()\n"));
}

#[test]
fn an_op_is_found_among_the_users_of_what_a_constraint_gives() {
    let mut natives = Natives::new();
    natives.constraint("last", |_, all: Vec<Value>| Ok(*all.last().ok_or("there are none")?));
    let other = r#"%last = apply_native_constraint "last"(%all : !pdl.range<value>) : !pdl.value
                   %other = operation "t.other"(%last : !pdl.value)"#;
    let input = format!(r#"{INPUT}  "t.other"(%0#0) : (i1) -> ()  "t.other"(%0#1) : (i8) -> ()"#);
    let output = rewritten(&input, &on_use(other, "{ erase %other }"), &natives).unwrap();
    assert!(output.ends_with("(i1, i8) -> ()\n\"t.other\"(%0#0) : (i1) -> ()\n"), "{output}");
}

#[test]
fn a_native_rewrite_sees_the_steps_before_it_and_may_complete_a_new_op() {
    let mut natives = Natives::new();
    natives.rewrite("fill", |rewriter, (module, all): (Op, Vec<Value>)| {
        assert!(all.iter().all(|value| value.is_unused(rewriter)), "the root is gone by now");
        rewriter.create_block(module.region_at(rewriter, 0), []);
        Ok(())
    });
    let steps = r#"{ %new = operation "builtin.module"  erase %op
                     apply_native_rewrite "fill"(%new, %all : !pdl.operation, !pdl.range<value>) }"#;
    assert!(rewritten(INPUT, &on_use("", steps), &natives).unwrap().contains("module {"));
}

#[test]
fn a_function_that_misbehaves_is_an_error() {
    let mut natives = Natives::new();
    natives.constraint("any", |_, given: Vec<Entity>| Ok(given));
    natives.rewrite("remove", |rewriter, op: Op| {
        rewriter.erase(op);
        Ok(())
    });
    natives.rewrite("regret", |rewriter, op: Op| {
        rewriter.set_attribute(op, "touched", UnitAttr::new(rewriter));
        rewriter.decline::<()>(format!("'{}' was a mistake", op.name(rewriter)))
    });
    let cases = [
        (
            on_use(r#"%t = apply_native_constraint "any"(%op : !pdl.operation) : !pdl.type"#, "{ erase %op }"),
            "`any` gave (!pdl.operation), not (!pdl.type)",
        ),
        (
            on_use("", r#"{ apply_native_rewrite "remove"(%op : !pdl.operation)  erase %op }"#),
            "it uses an op or a value that it has erased",
        ),
        (on_use("", r#"with "regret""#), "`regret` failed: 't.use' was a mistake"),
    ];
    for (pattern, reason) in cases {
        let error = rewritten(INPUT, &pattern, &natives).unwrap_err();
        assert_eq!(error.message(), format!("the pattern `p` cannot rewrite 't.use': {reason}"));
        assert_eq!(error.notes()[0].place().unwrap().0, "patterns.mlir");
    }
}

#[test]
fn a_function_takes_the_place_of_a_stock_one() {
    let pattern = on_use(r#"apply_native_constraint "has_one_use"(%op : !pdl.operation)"#, "{ erase %op }");
    assert!(rewritten(INPUT, &pattern, &Natives::new()).unwrap().contains("t.use"));
    let mut natives = Natives::new();
    natives.constraint("has_one_use", |_, _: Op| Ok(()));
    assert!(!rewritten(INPUT, &pattern, &natives).unwrap().contains("t.use"));
}
