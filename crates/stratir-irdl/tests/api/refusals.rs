//! Definitions that cannot be loaded, and ones that must not take long.

use stratir::prelude::*;

use crate::loaded;

#[track_caller]
fn assert_refused(attributes: &str, body: &str, expected: &str) {
    let text = format!("irdl.dialect @d {{ irdl.type @t irdl.operation @o attributes {{{attributes}}} {{ {body} }} }}");
    let error = loaded(&text).err().unwrap_or_else(|| panic!("this was loaded: {text}"));
    assert!(error.message().contains(expected) && error.place().is_some(), "{error}");
}

#[test]
fn constraints() {
    for (body, expected) in [
        (r#"%0 = irdl.c_pred "x"  irdl.results(a: %0)"#, "is C++"),
        (r#"%0 = irdl.base "!builtin.integre""#, "did you mean `!builtin.integer`"),
        ("%0 = irdl.is tuple<!d.t>", "use `irdl.parametric`"),
        ("%0 = irdl.any  %1 = irdl.any_of(%0)", "starts with `irdl.any`"),
        ("%0 = irdl.parametric @d::@t<>  %1 = irdl.any_of(%0, %0)", "two `irdl.parametric`"),
        (r#"%0 = irdl.any {stratir.doc = ""}"#, "takes no `stratir.doc`"),
    ] {
        assert_refused("", body, expected);
    }
}

#[test]
fn extensions() {
    let fields = "%0 = irdl.any  %1 = irdl.any  irdl.operands(a: optional %0, b: variadic %1)";
    for (attributes, expected) in [
        (r#"stratir.trait = []"#, "did you mean `stratir.traits`"),
        (r#"stratir.traits = "Pure""#, "an array of strings"),
        (r#"stratir.traits = ["Puer"]"#, "did you mean `Pure`"),
        (r#"stratir.traits = ["Commutative"]"#, "from one list to another"),
        (r#"stratir.traits = ["Involution"]"#, "needs one operand"),
        (r#"stratir.traits = ["ConstantLike"]"#, "needs one attribute"),
        (r#"stratir.traits = ["Symbol"]"#, "`sym_name`"),
        (r#"stratir.same_type = {c = "a"}"#, "no operand or result `c`"),
        (r#"stratir.same_type = {a = "c"}"#, "`c` is no other operand"),
        (r#"stratir.format = "`(` $a `)` `(` $b `)` attr-dict""#, "needs `type($a)`"),
        (r#"stratir.format = "`(` $b `)` attr-dict `:` functional-type($a, $b) (`module` $a^)?""#, "the next op"),
        (r#"stratir.format = "custom<X>($a) attr-dict""#, "only for the macro"),
        (r#"stratir.format = "(`(` $a^ `:` $b `)`)? attr-dict `:` functional-type($a, $b)""#, "another field decides"),
        (r#"stratir.format = "functional-type($a, $b) `(` $a `)` attr-dict $b""#, "the next line"),
    ] {
        assert_refused(attributes, fields, expected);
    }
    assert_refused(&format!("stratir.format = \"{}\"", "(".repeat(100_000)), "", "nests deeper");
}

#[test]
fn a_failed_load_adds_nothing() {
    let ir = &loaded("irdl.dialect @first { irdl.operation @o }").unwrap();
    for clash in ["irdl.dialect @first { irdl.operation @o }", "irdl.dialect @builtin"] {
        let text = format!("irdl.dialect @second {{ irdl.operation @o }}  {clash}");
        assert!(stratir_irdl::load(ir.context(), &text, "more.irdl").is_err());
        assert!(ir.dialect("second").is_none());
    }
    assert!(stratir_irdl::load(Ir::new(Context::new()).context(), "", "none.irdl").is_err());
}

#[test]
fn deep_shared_constraints_are_checked_in_linear_time() {
    let definition = |count: usize| {
        let chain: String = (1..count).map(|at| format!("%{at} = irdl.any_of(%{0}, %{0})\n", at - 1)).collect();
        format!(
            "irdl.dialect @d {{ irdl.operation @o {{ %0 = irdl.is i32\n{chain} irdl.results(a: %{}) }} }}",
            count - 1
        )
    };
    let ir = &mut loaded(&definition(stratir_irdl::MAX_CONSTRAINTS)).unwrap();
    assert!(ir.parse(r#"%0 = "d.o"() : () -> i32"#).is_ok());
    assert!(ir.parse(r#"%0 = "d.o"() : () -> i64"#).unwrap_err().message().len() < 1000);
    assert!(loaded(&definition(stratir_irdl::MAX_CONSTRAINTS + 1)).unwrap_err().message().contains("limit"));
}

#[test]
fn deep_types_are_refused() {
    let ir = loaded("irdl.dialect @d { irdl.type @box { %0 = irdl.any irdl.parameters(inner: %0) } }").unwrap();
    let nested = |depth| format!("{}i1{}", "!d.box<".repeat(depth), ">".repeat(depth));
    assert_eq!(ir.parse_type(&nested(1000)).unwrap().display(&ir).to_string(), nested(1000));
    assert!(ir.parse_type(&nested(100_000)).unwrap_err().message().contains("nest"));
}
