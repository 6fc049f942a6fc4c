//! Which errors a text gets. Each is marked `«where»`, and has a part of its message listed.

use stratir::text::analyze;

use crate::context;

#[track_caller]
fn check(marked: &str, messages: &[&str]) {
    let text = marked.replace(['«', '»'], "");
    let (analysis, mut found) = (analyze(context(), &text), text.clone());
    for problem in analysis.problems().iter().rev() {
        found.insert(problem.range().end, '»');
        found.insert(problem.range().start, '«');
    }
    assert!(found == marked, "{found}\n{:#?}", analysis.problems());
    assert_eq!(analysis.problems().len(), messages.len());
    for (problem, message) in analysis.problems().iter().zip(messages) {
        assert!(problem.message().contains(message), "`{message}` is not in {problem:?}");
    }
}

#[test]
fn each_wrong_op_gets_one_error() {
    let text = "
func.func @f(%a: i32, %x: f32) -> i32 {
  %0 = «arith.adi» %a, %a : i32
  %1 = arith.addi %0, %0 : i32
  %2 = arith.muli %1 «%0» : i32
  %3 = «arith.addi» %x, %x : f32
  %4 = arith.addi %2, «%missing» : i32
  %5 = arith.addi %4, %missing : i32
  «%5» = arith.constant 1 : i64
  %6 = arith.addi %5, %5 : i64
  %7 = «arith.addf» %a, %a : i32
  «return» %x : f32
}";
    check(text, &["did you mean `arith.addi`", "expected `,`", "integer", "not defined", "twice", "a float", "f32"]);
}

#[test]
fn an_unfinished_op_does_not_take_the_next_with_it() {
    let text = "
func.func @f(%a: i32) -> i32 {
  %0 = arith.addi %a«,»
  %1 = arith.addi %0, %a : i32
  %2 «=»
  %3 = arith.addi %1, %2 : i32
  «return» %3 :
}";
    check(text, &["unfinished", "expected an op", "0 types"]);
}

#[test]
fn a_wrong_header_leaves_its_body_and_its_callers_alone() {
    let text = "
func.func @f(%a: «i3x», %b: i32) -> i32 {
  %0 = arith.addi %a, %b : i32
  %1 = «oops»
  return %0 : i32
}
«func.fnc» @g(%a: i32) {
  return
}
func.func @h(%a: i32, %n: index) {
  %0 = call @f(%a, %a) : (i32, i32) -> i32
  call @g(%0) : (i32) -> ()
  «call» @nowhere() : () -> ()
  %1 = scf.for %i = %n «too» %n step %n iter_args(%sum = %a) -> i32 {
    %2 = arith.index_cast %i : index to i32
    scf.yield %sum : i32
  }
  %3 = scf.for %i = %n to %n step %n iter_args(%sum = %1) -> i32 {
    «scf.yield» %sum : oops
  }
  return
}";
    check(text, &["expected a type", "unknown op", "unknown op", "nowhere", "expected `to`", "0 types"]);
}

#[test]
fn a_missing_brace_is_found_by_indentation() {
    let unclosed = "
module {
  func.func @f(%c: i1) {
    scf.if %c {
      %0 = arith.constant 0 : i3«2»
    return
  }
  func.func @g() {
    retur«n»
  func.func @h() {
    call @g() : () -> ()
    return
  }
}";
    check(unclosed, &["expected `}`", "expected `}`"]);
    let unopened = "
module {
  func.func @f(%a: i32) -> i3«2»
    return %a : i32
  }
  func.func @g(%a: i32) {
    %0 = call @f(%a) : (i32) -> i32
    «}»
    return
  }
}";
    check(unopened, &["expected `{`", "expected an op"]);
    check("module {\n  func.func @f() {\n    retur«n»\n", &["expected `}`"]);
    check("  module {\nfunc.func @f() {\n      return\n          }\n}", &[]);
}

#[test]
fn wrong_labels_and_aliases_are_not_reported_at_their_uses() {
    let text = "
!t = «i3x»
#map = affine_map<(d0) -> («d1»)>
func.func @f(%c: i1, %a: i32) -> i32 attributes {map = #map} {
  return %a : !t
}
func.func @g(%c: i1, %a: i32) -> i32 {
  cf.cond_br %c, ^one(%a : i32), «^none»
^one(%x: «oops»):
  return %x : i32 loc(«#nowhere»)
}";
    check(text, &["expected a type", "d1", "not defined in this region", "expected a type", "not defined"]);
}

#[test]
fn errors_of_the_verifier_are_at_the_op_whatever_its_location() {
    let text = r#"
func.func @f(%x: f32, %c: i1) {
  %0 = «arith.addi» %x, %x : f32 loc("other.c":1:2)
  return loc(unknown)
} loc(unknown)
func.func @g() -> i32 {
  %0 = «arith.addi» %1, %1 : i32 loc(#same)
  %1 = «arith.addi» %2, %2 : i32 loc(#same)
  %2 = arith.constant 1 : i32 loc(#same)
  return %0 : i32 loc(#same)
}
«func.func» private @g() loc(#same)
«func.func» private @f() loc(#same)
#same = loc("other.c":3:4)"#;
    check(text, &["integer", "dominate", "dominate", "redefines", "redefines"]);
}

#[test]
fn ranges_count_the_bytes_of_any_text() {
    check(
        "\u{feff}// é\r\nmodule attributes {a.b = \"😀\", c.d = «oops»} {\r\n  «é»\r\n}\r\n",
        &["expected an attribute", "U+00E9"],
    );
}

#[test]
fn text_past_the_limit_on_nesting_gets_one_error() {
    let depth = stratir::limits::MAX_NESTING + 10;
    let analysis = analyze(context(), &["module {\n".repeat(depth), "}\n".repeat(depth)].concat());
    assert!(matches!(analysis.problems(), [only] if only.message().contains("nested deeper")), "{analysis:?}");
}

#[test]
fn a_lost_header_gets_one_error() {
    let text = "
func.func @f() {
  return
}
  «%0» = arith.addi %a, %a : i32
  return
}";
    check(text, &["no `{`"]);
    check("func.func @«f»\n  %0 = arith.addi %a, %a : i32\n  return\n}", &["expected `(`"]);
}

#[test]
fn ops_with_no_name_do_not_share_an_error() {
    check("«i32»\n«}»\n", &["unknown op `i32`", "expected an op"]);
}

#[test]
fn an_alias_is_no_excuse_for_itself() {
    check("#a = 1\n«#a» = 2\n#b = [«#b»]", &["twice", "not defined"]);
    check("unrealized_conversion_cast to «!t» = i32", &["not defined"]);
}

#[test]
fn an_alias_behind_wrong_text_is_not_missed() {
    check("«?»#a = 1\nmodule attributes {a.b = #a} {}", &["expected an op"]);
}
