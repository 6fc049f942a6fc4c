//! Matchers, on a dialect that the framework does not know.

use stratir::matchers::*;
use stratir::prelude::*;

use crate::toy::*;

/// The values that a function with this body returns.
fn returned<const N: usize>(body: &str, names: [&str; N]) -> (Ir, [Value; N]) {
    let (names, types) = (names.join(", "), ["i32"; N].join(", "));
    let start = "%a = builtin.unrealized_conversion_cast to i32  %b = toy.load %a";
    let (ir, module) = parse(&format!("toy.func @f {{ {start} {body} toy.return {names} : {types} }}"));
    let values = first::<ReturnOp>(&ir, module).operands(&ir).to_vec();
    (ir, values.try_into().unwrap())
}

#[test]
fn constants_are_told_apart() {
    let body = "%0 = toy.const 0 : i32  %1 = toy.const 1 : i32  %2 = toy.const -1 : i32  %3 = toy.const 64 : i32";
    let (ir, values) = returned(body, ["%0", "%1", "%2", "%3", "%a"]);
    let kind =
        zero().map(|_| "zero").or(one().map(|_| "one")).or(all_ones().map(|_| "all")).or(constant().map(|_| "other"));
    assert_eq!(
        values.map(|value| kind.find(&ir, value)),
        [Some("zero"), Some("one"), Some("all"), Some("other"), None]
    );
    assert_eq!(values.map(|value| power_of_two().find(&ir, value)), [None, Some(0), None, Some(6), None]);
    assert_eq!(float().find(&ir, values[0]), None);
}

#[test]
fn a_failed_filter_tries_the_other_order_of_an_inner_op() {
    let (ir, [a, b, outer]) = returned("%0 = toy.add %b, %a : i32  %1 = toy.add %b, %0 : i32", ["%a", "%b", "%1"]);
    let repeated = AddOp::binary(AddOp::binary(any(), any()), any()).filter(|(_, (_, _, inner), outer)| inner == outer);
    assert_eq!(repeated.find(&ir, outer).map(|(_, (_, once, twice), _)| (once, twice)), Some((a, b)));
    assert!(AddOp::binary(exactly(a), any()).find(&ir, outer).is_none());
}

#[test]
fn uses_and_operands_are_counted() {
    let (ir, [b, outer]) = returned("%0 = toy.twice %b  %1 = toy.twice %0", ["%b", "%1"]);
    assert!(TwiceOp::unary(TwiceOp::unary(LoadOp::any()).one_use()).find(&ir, outer).is_some());
    assert!(LoadOp::any().one_use().find(&ir, b).is_none());
    assert!(TwiceOp::binary(any(), any()).find(&ir, outer).is_none());
    assert!(TwiceOp::ternary(any(), any(), any()).find(&ir, outer).is_none());
}

#[test]
fn a_fold_sees_assumed_constants() {
    let (ir, [a]) = returned("", ["%a"]);
    let assumed = |_| Some(crate::toy::int(&ir, 1).into());
    assert_eq!((one().find(&ir, a), one().find_in_fold(&FoldContext::assuming(&ir, &assumed), a)), (None, Some(a)));
}

#[test]
fn an_op_that_uses_itself_does_not_match() {
    let (ir, module) = parse("%0 = toy.twice %0");
    assert!(TwiceOp::unary(any()).find(&ir, first::<TwiceOp>(&ir, module).result(&ir)).is_none());
}
