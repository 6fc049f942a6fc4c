//! Mistakes in a definition are compile errors that point at the mistake.

#[test]
fn mistakes_in_definitions_do_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/api/refused/*.rs");
}
