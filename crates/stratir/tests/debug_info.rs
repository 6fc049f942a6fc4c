//! Files with so many aliases that threads share the work of reading and writing them.

use stratir::text::{ParseOptions, PrintOptions};
use stratir::{Context, Ir};

const COUNT: usize = 6000;

/// A module of `COUNT` ops and then `last_op`, whose locations are defined after it. Each location has a scope that
/// spells out a distinct attribute. Those that the ops name as attributes too are defined first.
fn file(last_op: &str, last_aliases: &str) -> String {
    let scope = |index: usize| format!("#scope{index} = loc(fused<[distinct[{}]<>]>[\"a.c\":{index}:1])\n", index / 2);
    let op = |index: usize| format!("  \"toy.op\"() {{scope = #scope{}}} : () -> () loc(#at{index})\n", index / 2);
    let at = |index: usize| format!("#at{index} = loc(callsite(#scope{index} at \"b.c\":{index}:2))\n");
    let early: String = (0..COUNT / 2).map(scope).collect();
    let ops: String = (0..COUNT).map(op).collect();
    let late: String = (COUNT / 2..COUNT).map(scope).chain((0..COUNT).map(at)).collect();
    format!("{early}module {{\n{ops}  {last_op}\n}} loc(unknown)\n{late}{last_aliases}")
}

/// The text with its locations, or the error. It must not depend on threads or caches.
#[track_caller]
fn round_trip(text: &str) -> Result<String, String> {
    let run = |is_fast| {
        let mut context = Context::new();
        context.allow_unregistered_dialects(true).set_threading(is_fast).set_caching(is_fast);
        let mut ir = Ir::new(context);
        let module = ir.parse_with(text, &ParseOptions::new("in")).map_err(|error| error.to_string())?;
        Ok(module.display_with(&ir, PrintOptions::new().debug_info(true)).to_string())
    };
    let plain = run(false);
    assert!(run(true) == plain, "threads or caches changed the result");
    plain
}

#[test]
fn distinct_attributes_are_numbered_in_the_order_of_the_text() {
    let printed = round_trip(&file("", "")).unwrap();
    let numbers =
        printed.split("distinct[").skip(1).map(|rest| rest[..rest.find(']').unwrap()].parse::<usize>().unwrap());
    assert!(numbers.eq((0..COUNT).map(|index| index / 2)));
    assert!(round_trip(&printed).unwrap() == printed);
}

#[test]
fn an_op_and_a_late_alias_share_a_distinct_attribute() {
    let op = "\"toy.last\"() {id = distinct[9999]<>} : () -> () loc(#last)";
    let printed = round_trip(&file(op, "#last = loc(fused<distinct[9999]<>>[\"c.c\":1:1])\n")).unwrap();
    // The op comes after the early aliases, and before the late ones.
    let shared = format!("distinct[{}]<>", COUNT / 4);
    assert!(printed.contains(&format!("{{id = {shared}}}")));
    assert!(printed.contains(&format!("loc(fused<{shared}>")));
}

#[test]
fn errors_in_late_aliases_are_found_in_their_place() {
    let error = |op: &str, alias: &str| {
        let text = file(op, alias);
        let error = round_trip(&text).unwrap_err();
        assert!(error.starts_with(&format!("in:{}:", text.lines().count())), "{error}");
        error
    };
    assert!(error("", "#at7 = loc(unknown)\n").contains("the alias `#at7` is defined twice"));
    assert!(error("", "#last = loc(#missing)\n").contains("the alias `#missing` is not defined"));
    let op = "\"toy.last\"() {id = distinct[9999]<1>} : () -> ()";
    assert!(error(op, "#last = distinct[9999]<2>\n").contains("holds something else earlier in the file"));
}

#[test]
fn an_alias_between_the_ops_and_the_late_ones_counts() {
    let second = "#between = loc(\"kept\")\nmodule {\n} loc(#between)\n";
    let text = file("", "").replacen("} loc(unknown)\n", &format!("}} loc(unknown)\n{second}"), 1);
    assert!(round_trip(&text).unwrap().contains("loc(\"kept\")"));
}
