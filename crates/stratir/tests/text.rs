//! Text that is too large or too deep to keep in a file.

use stratir::builtin::{Blob, DenseResourceElementsAttr, ElementsAttr, Resource};
use stratir::prelude::*;
use stratir::text::PrintOptions;

fn lenient_ir() -> Ir {
    let mut context = Context::new();
    context.allow_unregistered_dialects(true);
    Ir::new(context)
}

fn round_trip(text: &str) -> Result<String> {
    let mut ir = lenient_ir();
    let module = ir.parse(text)?;
    Ok(module.display_with(&ir, PrintOptions::new().debug_info(true)).to_string())
}

fn op_with(attribute: &str) -> String {
    format!("\"t.op\"() {{a = {attribute}}} : () -> ()\n")
}

/// One file for each thing that can nest.
fn nested(depth: usize) -> Vec<String> {
    let nest = |open: &str, middle: &str, close: &str| [&open.repeat(depth), middle, &close.repeat(depth)].concat();
    vec![
        nest("\"t.op\"() ({", "", "}) : () -> ()"),
        op_with(&nest("tuple<", "", ">")),
        op_with(&nest("(", "i1", ") -> i1")),
        op_with(&nest("[", "", "]")),
        op_with(&nest("{a = ", "1", "}")),
        op_with(&format!("loc({})", nest("callsite(unknown at ", "unknown", ")"))),
        op_with(&format!("loc({})", nest("fused[\"a\", ", "unknown", "]"))),
        op_with(&format!("affine_map<(i) -> ({})>", nest("(", "i", " + 1)"))),
    ]
}

#[test]
fn deep_nesting_works() {
    for text in nested(5000) {
        round_trip(&text).unwrap();
    }
}

#[test]
fn nesting_past_the_limit_is_an_error() {
    for text in nested(200_000) {
        assert!(round_trip(&text).unwrap_err().to_string().contains("nested deeper than the limit"));
    }
}

#[test]
fn element_lists_and_affine_sums_have_no_limit() {
    let (open, close, ones) = ("[".repeat(50_000), "]".repeat(50_000), "1x".repeat(49_999));
    let terms: Vec<_> = (2..50_000).map(|modulus| format!("d0 mod {modulus}")).collect();
    let dense = format!("dense<{open}1, 2{close}> : tensor<{ones}2xi8>");
    for attribute in [dense, format!("affine_map<(d0) -> ({})>", terms.join(" + "))] {
        assert!(round_trip(&op_with(&attribute)).unwrap().contains(&attribute));
    }
}

#[test]
fn a_large_file_has_one_resource_for_each_name() {
    let uses = (0..6000).map(|index| op_with(&format!("dense_resource<blob{}> : tensor<{index}xi8>", index % 2)));
    let blobs = r#"{-# dialect_resources: {builtin: {blob1: "0x0100000001", blob0: "0x0100000000"}} #-}"#;
    let printed = round_trip(&(uses.collect::<String>() + blobs)).unwrap();
    assert!(printed.ends_with("{\n      blob0: \"0x0100000000\",\n      blob1: \"0x0100000001\"\n    }\n  }\n#-}\n"));
}

#[test]
fn resources_of_one_name_are_told_apart() {
    let mut ir = lenient_ir();
    let module = ir.parse("").unwrap();
    let ty = ir.parse_type("tensor<1xi8>").unwrap();
    let resources = [1, 2].map(|byte| Resource::new("data", Some(Blob::new(vec![byte], 1))));
    for (name, resource) in ["t.a", "t.b"].into_iter().zip(&resources) {
        let elements = DenseResourceElementsAttr::new(&ir, ty, resource.clone());
        assert_eq!(ElementsAttr::from_attribute(&ir, elements).unwrap().count(&ir), Some(1));
        Rewriter::new(&mut ir).set_attribute(module, name, elements);
    }
    let printed = module.display(&ir).to_string();
    assert!(printed.contains("t.b = dense_resource<data_1>") && printed.contains("data_1: \"0x0100000002\""));

    resources[1].replace(None);
    assert!(!module.display(&ir).to_string().contains("data_1: "));
}

#[test]
fn a_large_dictionary_is_sorted_by_name() {
    // Some names share their first eight bytes, and some are the start of others.
    let mut names: Vec<_> = (0..600).map(|index| format!("{}{}", "name_".repeat(index % 3 + 1), index / 3)).collect();
    let printed = round_trip(&op_with(&format!("{{{}}}", names.join(", ")))).unwrap();
    names.sort();
    assert!(printed.contains(&names.join(", ")));
}

#[test]
fn the_caret_stands_under_its_column() {
    // A wide letter takes two columns of a terminal, a combining mark none, and a tab stays.
    let error = round_trip("\t\"t.\u{4e16}e\u{301}\u{5b4}\"() : ?").unwrap_err().to_string();
    assert_eq!(error.lines().last(), Some("\t            ^"));
}
