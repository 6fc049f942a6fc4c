//! The expected numbers are the ones that LLVM 22 gives for the same layouts.
#![cfg(feature = "llvm")]

use stratir::analysis::{DataLayout, MemorySpaceKind};
use stratir::builtin::ModuleOp;
use stratir::{Context, Ir, Type};
use stratir_dialects::llvm::{ArrayType, StructType, is_compatible_type};

const X86_64: &str = r#"llvm.data_layout = "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128""#;
const I386: &str = r#"llvm.data_layout = "e-m:e-p:32:32-i128:128-f64:32:64-f80:32-n8:16:32-S128""#;
const I386_SPEC: &str = r#"dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<32> : vector<4xi64>,
    i128 = dense<128> : vector<2xi64>, f64 = dense<[32, 64]> : vector<2xi64>, f80 = dense<32> : vector<2xi64>>"#;

/// The layout in the innermost module of `text`.
fn layout_in(text: &str) -> (Ir, DataLayout) {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    let mut ir = Ir::new(context);
    let mut module = ir.parse(text).unwrap();
    while let Some(inner) = module.body(&ir).ops(&ir).find_map(|op| op.cast::<ModuleOp>(&ir)) {
        module = inner;
    }
    let layout = DataLayout::of(&ir, module);
    (ir, layout)
}

fn layout_with(attributes: &str) -> (Ir, DataLayout) {
    layout_in(&format!("module attributes {{{attributes}}} {{}}"))
}

/// Each case has the bits, the allocation size, the alignment and the preferred alignment.
#[track_caller]
fn check(attributes: &str, cases: &[(&str, [u64; 4])]) {
    let (ir, layout) = layout_with(attributes);
    for (text, expected) in cases {
        let ty = ir.parse_type(text).unwrap();
        let found = [
            layout.size_in_bits(&ir, ty),
            layout.allocation_size(&ir, ty),
            layout.alignment(&ir, ty),
            layout.preferred_alignment(&ir, ty),
        ];
        assert_eq!(found, expected.map(Some), "{text}");
    }
}

#[test]
fn x86_64() {
    let cases = [
        ("i1", [1, 1, 1, 1]),
        ("i24", [24, 4, 4, 4]),
        ("i65", [65, 16, 16, 16]),
        ("i256", [256, 32, 16, 16]),
        ("f80", [80, 16, 16, 16]),
        ("!llvm.ptr<270>", [32, 4, 4, 4]),
        ("!llvm.ptr<5>", [64, 8, 8, 8]),
        ("vector<3xi32>", [96, 16, 16, 16]),
        ("vector<17xi1>", [17, 4, 4, 4]),
        ("vector<2x3xi32>", [256, 32, 16, 16]),
        ("!llvm.array<3 x f80>", [384, 48, 16, 16]),
        ("!llvm.struct<()>", [0, 0, 1, 8]),
        ("!llvm.struct<(i8, i64, i8)>", [192, 24, 8, 8]),
        ("!llvm.struct<packed (i8, f80, i24)>", [168, 21, 1, 8]),
    ];
    check(X86_64, &cases);
}

#[test]
fn i386_from_either_attribute() {
    let cases = [
        ("i64", [64, 8, 4, 8]),
        ("f64", [64, 8, 4, 8]),
        ("f80", [80, 12, 4, 4]),
        ("vector<2x!llvm.ptr>", [64, 8, 8, 8]),
        ("!llvm.struct<(i8, f64, ptr)>", [128, 16, 4, 8]),
        ("!llvm.struct<(i8, i128)>", [256, 32, 16, 16]),
    ];
    check(I386, &cases);
    check(&format!(r#"{I386_SPEC}, llvm.target_triple = "i386-pc-linux""#), &cases);
    check(r#"llvm.target_triple = "i686-linux-gnu""#, &cases);
}

/// Each line of the file has a triple, and the layout that `opt -S` adds to a module that has only that.
#[test]
fn a_triple_gives_what_its_layout_does() {
    let numbers = ["i1", "i8", "i16", "i32", "i64", "i128", "i256", "f16", "f32", "f64", "f80", "f128", "index"];
    let vectors = [2, 3, 4, 6, 8, 12, 16, 24, 32, 64].map(|bytes| format!("vector<{bytes}xi8>"));
    let pointers = [0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 270, 272].map(|space| format!("!llvm.ptr<{space}>"));
    let types: Vec<_> = numbers.into_iter().chain(["!llvm.struct<(i8)>"]).map(String::from).collect();
    let types = [&types[..], &vectors, &pointers].concat();
    let answers = |attribute: String| {
        let (ir, layout) = layout_with(&attribute);
        let of = |text: &String| {
            let ty = ir.parse_type(text).unwrap();
            (text.clone(), layout.type_layout(&ir, ty), layout.index_width(&ir, ty))
        };
        let all: Vec<_> = types.iter().map(of).collect();
        (all, layout.is_big_endian(), layout.is_byte_order_settled(), layout.stack_alignment())
    };
    for (triple, layout) in include_str!("triples.txt").lines().map(|line| line.split_once(' ').unwrap()) {
        let stated = answers(format!("llvm.data_layout = \"{layout}\""));
        assert_eq!(answers(format!("llvm.target_triple = \"{triple}\"")), stated, "{triple}");
    }
}

#[test]
fn a_stated_layout_overrides_the_triple() {
    check(&format!(r#"{X86_64}, llvm.target_triple = "i686-linux-gnu""#), &[("!llvm.ptr", [64, 8, 8, 8])]);
    let spec = "dlti.dl_spec = #dlti.dl_spec<i64 = dense<64> : vector<2xi64>>";
    let cases = [("i64", [64, 8, 8, 8]), ("f64", [64, 8, 4, 8])];
    check(&format!(r#"{spec}, llvm.target_triple = "i686-linux-gnu""#), &cases);
}

#[test]
fn index_is_as_wide_as_an_offset_unless_stated() {
    let width = |attributes: &str| {
        let (ir, layout) = layout_with(attributes);
        layout.index_width(&ir, ir.parse_type("index").unwrap()).unwrap()
    };
    let stated = format!("{I386}, dlti.dl_spec = #dlti.dl_spec<index = 64>");
    let modules = ["", I386, I386_SPEC, r#"llvm.target_triple = "wasm32""#, r#"llvm.target_triple = "avr""#, &stated];
    assert_eq!(modules.map(width), [64, 32, 32, 32, 16, 64]);
}

#[test]
fn only_what_all_targets_agree_on_is_settled() {
    let types = ["!llvm.struct<(i32, f32)>", "!llvm.struct<(i32, i64)>", "!llvm.ptr", "!llvm.array<2 x f80>"];
    let sizes = |attributes: &str| {
        let (ir, layout) = layout_with(attributes);
        (types.map(|ty| layout.settled_size(&ir, ir.parse_type(ty).unwrap())), layout.is_byte_order_settled())
    };
    assert_eq!(sizes(""), ([Some(8), None, None, None], false));
    assert_eq!(sizes(r#"llvm.target_triple = "vax-dec-ultrix""#), sizes(""));
    assert_eq!(sizes(X86_64), ([Some(8), Some(16), Some(8), Some(32)], true));
    let some = r#"dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big", i64 = dense<32> : vector<2xi64>>"#;
    assert_eq!(sizes(some), ([Some(8), Some(12), None, None], true));
    // What is not settled is answered as the back ends would.
    check("", &[("!llvm.struct<(i32, i64)>", [128, 16, 8, 8]), ("i128", [128, 16, 16, 16])]);
}

#[test]
fn the_string_overrides_the_spec() {
    check(&format!("{I386_SPEC}, {X86_64}"), &[("!llvm.ptr", [64, 8, 8, 8]), ("f64", [64, 8, 8, 8])]);
}

#[test]
fn field_offsets() {
    let (ir, layout) = layout_with(X86_64);
    let offsets = |text| ir.parse_type(text).unwrap().cast::<StructType>(&ir).unwrap().field_offsets(&ir, &layout);
    assert_eq!(offsets("!llvm.struct<(i8, i32, struct<()>, f80, i1)>"), Some(vec![0, 4, 8, 16, 32]));
    assert_eq!(offsets("!llvm.struct<packed (i8, i24, i64)>"), Some(vec![0, 1, 5]));
    assert_eq!(offsets(r#"!llvm.struct<"unknown", opaque>"#), None);
}

#[test]
fn facts_about_the_target() {
    let (ir, layout) = layout_with(r#"llvm.data_layout = "E-p1:64:64:64:32-A5-S64""#);
    assert!(layout.is_big_endian());
    assert_eq!(layout.stack_alignment(), Some(8));
    assert_eq!(layout.memory_space(MemorySpaceKind::Alloca), ir.parse_attribute("5 : ui64").ok());
    assert_eq!(layout.memory_space(MemorySpaceKind::Global), None);
    let width = |text| layout.index_width(&ir, ir.parse_type(text).unwrap());
    assert_eq!(["!llvm.ptr<1>", "!llvm.ptr", "index", "i32"].map(width), [Some(32), Some(64), Some(64), None]);
}

#[test]
fn an_inner_module_adds_to_the_outer() {
    let (ir, layout) = layout_in(
        r#"module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big", index = 16>} {
             module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {}
           }"#,
    );
    assert!(layout.is_big_endian());
    assert_eq!(layout.size(&ir, ir.parse_type("index").unwrap()), Some(4));
}

#[test]
fn types_with_no_constant_size() {
    let (ir, layout) = layout_with(X86_64);
    for text in [
        "!llvm.void",
        "tensor<2xi8>",
        "vector<[4]xi32>",
        "vector<9223372036854775807xi64>",
        r#"!llvm.array<0 x struct<"opaque", opaque>>"#,
        r#"!llvm.struct<"cycle", (i8, array<1 x struct<"cycle">>)>"#,
        "!llvm.array<18446744073709551615 x i8>",
        "!llvm.struct<(array<2305843009213693951 x i8>, i64)>",
    ] {
        assert_eq!(layout.type_layout(&ir, ir.parse_type(text).unwrap()), None, "{text}");
    }
}

#[test]
fn deep_and_shared_types_take_linear_time() {
    let (ir, layout) = layout_with(X86_64);
    let byte = ir.parse_type("i8").unwrap();
    let mut ty = Type::from(ArrayType::new(&ir, byte, 0));
    for level in 0..50_000 {
        let outer = StructType::identified(&ir, level.to_string());
        outer.set_body(&ir, [ty, ty], false).unwrap();
        ty = outer.into();
    }
    assert_eq!(layout.size(&ir, ty), Some(0));
    assert!(is_compatible_type(ty, &ir));
}

#[test]
fn a_later_body_can_make_a_type_incompatible() {
    let (ir, _) = layout_in("");
    let inner = StructType::identified(&ir, "later");
    let outer = Type::from(ArrayType::new(&ir, inner, 2));
    assert!(is_compatible_type(outer, &ir));
    inner.set_body(&ir, [outer, ir.parse_type("index").unwrap()], false).unwrap();
    assert!(!is_compatible_type(outer, &ir));
}
