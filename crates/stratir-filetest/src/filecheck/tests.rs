use super::*;

fn check(flags: &[&str], checks: &str, input: &str) -> Result<Verdict> {
    let arguments: Vec<_> = flags.iter().chain(&["file"]).map(|word| word.to_string()).collect();
    FileCheck::parse(&arguments)?.check(checks, input, &[])
}

/// Asserts that `checks` accepts each input in `good` and none in `bad`.
#[track_caller]
fn sorts_with(flags: &[&str], checks: &str, good: &[&str], bad: &[&str]) {
    for input in good {
        assert_eq!(check(flags, checks, input), Ok(Verdict::Pass), "{input:?}");
    }
    for input in bad {
        let verdict = check(flags, checks, input);
        assert!(matches!(verdict, Ok(Verdict::Fail(_))), "{input:?}: {verdict:?}");
    }
}

#[track_caller]
fn sorts(checks: &str, good: &[&str], bad: &[&str]) {
    sorts_with(&[], checks, good, bad);
}

#[test]
fn plain_checks_match_in_order() {
    sorts("// CHECK: a\nop // CHECK: b", &["a b", "a\nx\nb"], &["b a", "a"]);
    sorts("CHECK: a.(λ)*", &["a.(λ)*"], &["ax(λ)"]);
    sorts("CHECK: a\nMYCHECK: b\nCHECKS: b\n// a CHECK in prose\n// RUN: x CHECK: b", &["a"], &[]);
}

#[test]
fn blanks_are_squeezed() {
    sorts("CHECK:   a \t b{{$}}  ", &["a b", "a\t\tb\r\n"], &["ab", "a\nb"]);
}

#[test]
fn next_same_and_empty() {
    sorts("CHECK: a\nCHECK-NEXT: b", &["a\nx b"], &["a b", "a\n\nb", "a\n"]);
    sorts("CHECK: a\nCHECK-SAME: b", &["a x b"], &["a\nb", "b a"]);
    sorts("CHECK: a\nCHECK-EMPTY:\nCHECK-NEXT: b", &["a x\n\nb"], &["a\nb", "a\n \nb", "a\n\n\nb"]);
    sorts("CHECK: a\nCHECK-EMPTY:", &["a\n\n"], &["a\n", "a"]);
}

#[test]
fn not_covers_the_gap_between_matches() {
    sorts("CHECK: a\nCHECK-NOT: x\nCHECK: b", &["x a b x"], &["a\nx\nb"]);
    sorts("CHECK-NOT: x\nCHECK: a\nCHECK-NOT: y", &["y a x"], &["x a", "a\ny"]);
}

#[test]
fn count() {
    sorts("CHECK-COUNT-2: a\nCHECK-NOT: a", &["a a", "a\nb\na"], &["a", "a a a"]);
}

#[test]
fn dag() {
    sorts("CHECK-DAG: a\nCHECK-DAG: b\nCHECK: c", &["a b c", "b a c"], &["a c b", "a c"]);
    sorts("CHECK-DAG: a\nCHECK-DAG: a", &["a a"], &["a"]);
    sorts("CHECK-DAG: a\nCHECK-NOT: x\nCHECK-DAG: b\nCHECK-DAG: c", &["a c x b"], &["a x c b", "b a c"]);
    sorts("CHECK-DAG: [[V:.]]=1\nCHECK-DAG: use [[V]]", &["use p q=2 p=1"], &["use q q=2 p=1"]);
}

#[test]
fn labels_confine_checks() {
    sorts("CHECK-LABEL: @f\nCHECK: a\nCHECK-LABEL: @g", &["@f a @g"], &["@f @g a", "a @f @g", "@f a"]);
    sorts("CHECK-LABEL: @f\nCHECK-NOT: x\nCHECK-LABEL: @g\nCHECK-SAME: y", &["@f\n@g x y"], &["@f x\n@g y"]);
    sorts("CHECK-LABEL: @f\nCHECK-NEXT: a\nCHECK-LABEL: @g", &["@f\na @g"], &["@f\n@g a", "@f @g\na"]);
}

#[test]
fn regexes() {
    sorts("CHECK: x{{a|b}}y", &["xay", "xby"], &["xa", "by"]);
    sorts("CHECK: a{{[^,]*}}b", &["a - b"], &["a\nb"]);
    sorts("CHECK: <{{[0-9]{2}}}>", &["<12>"], &["<1>", "<12}>"]);
    sorts("CHECK: op {{{.*}}} {{\\[}}", &["op {a = 1} ["], &["op a ["]);
    sorts("CHECK: {{^}}a{{$}}", &["b\na\nc"], &["ba", "ab"]);
}

#[test]
fn variables() {
    sorts("CHECK: %[[V:[a-z.]+]] =\nCHECK: use(%[[V]])", &["%a.b =\nuse(%a.b)"], &["%a.b =\nuse(%axb)"]);
    sorts("CHECK: <[[V:(a|b)]], [[V]]>", &["<a, b> <b, b>"], &["<a, b>"]);
    sorts("CHECK: [[V:[0-9]]]\nCHECK: [[V:[0-9]]]\nCHECK: [[[V]]]", &["1 2 [2]"], &["1 2 [1]"]);
    sorts("\nCHECK: [[@LINE]]:[[@LINE+10]]:[[@LINE - 1]]", &["2:12:1"], &["1:11:0"]);
}

#[test]
fn literal_brackets() {
    sorts("CHECK{LITERAL}: [[a]] {{b}}\nCHECK-NEXT{LITERAL}: [[c", &["[[a]] {{b}}\n[[c"], &["[[a]] b\n[[c"]);
    sorts("CHECK: dense<[[1, 2], [3, 4]]>", &["dense<[[1, 2], [3, 4]]>"], &["dense<1>"]);
}

#[test]
fn prefixes() {
    let checks = "A: a\nB-NEXT: b\nCHECK: c";
    sorts_with(&["--check-prefix=A"], checks, &["a"], &["c"]);
    sorts_with(&["-check-prefixes", "A,B"], checks, &["a\nb"], &["a"]);
    assert!(check(&["--check-prefixes=A,Z"], checks, "a").unwrap_err().contains("prefix `Z`"));
}

#[test]
fn implicit_not() {
    let bad = ["op a op 1 op 2", "op 1 op op 2", "op 1 op 2\nop"];
    sorts_with(&["--implicit-check-not=op"], "CHECK-DAG: op 2\nCHECK-DAG: op 1", &["op 1 op 2"], &bad);
}

#[test]
fn malformed_checks_are_errors() {
    for (checks, message) in [
        ("nothing", "no checks with the prefix `CHECK`"),
        ("CHECK: a\n// CHECK-NXET: b", "file:2: // CHECK-NXET: b\nunknown directive `CHECK-NXET`"),
        ("CHECK: a\nCHECK_NEXT: b", "unknown directive"),
        ("CHECK-COUNT-0: a", "unknown directive"),
        ("CHECK: a\n// CHECK-NEXT b", "expected `:`"),
        ("CHECK{LITRAL}: a", "expected `:`"),
        ("CHECK:", "expected a pattern"),
        ("CHECK: a\nCHECK-EMPTY: b", "takes no pattern"),
        ("CHECK-NEXT: a", "no earlier match"),
        ("CHECK-LABEL: [[V:a]]", "a label cannot"),
        ("CHECK-NOT: [[V]]", "`V` is not defined"),
        ("CHECK: {{a", "expected `}}`"),
        ("CHECK: [[V:a", "expected `]]`"),
        ("CHECK: [[#N]]", "not a variable name"),
        ("CHECK: [[@LINE-5]]", "bad line number"),
        ("CHECK: {{(}}", "bad regular expression"),
    ] {
        let error = check(&[], checks, "a").unwrap_err();
        assert!(error.contains(message), "{checks}: {error}");
    }
}

#[test]
fn a_mismatch_shows_the_check_and_the_input() {
    let verdict = check(&[], "// CHECK: [[V:%.]] =\n// CHECK-NEXT: use [[V]]", "%0 = def\n  use %1");
    let expected = "file:2: // CHECK-NEXT: use [[V]]\nwith V = `%0`\nno match on this line:\n     \
                    1 | %0 = def\n>    2 |   use %1\n";
    assert_eq!(verdict, Ok(Verdict::Fail(expected.into())));
}
