//! Constants that are too long for an IR file. The text must give back each byte.

use stratir::builtin::{Blob, DenseResourceElementsAttr};
use stratir::prelude::*;
use stratir_dialects::llvm::{GlobalOp, Llvm};
use stratir_llvmir::{ImportOptions, export, import};

fn new_ir() -> Ir {
    let mut context = Context::new();
    context.register::<Llvm>();
    Ir::new(context)
}

fn random_bytes(length: usize) -> Vec<u8> {
    let step = |state: &u64| Some(state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1));
    std::iter::successors(Some(0x5eed), step).map(|state| (state >> 33) as u8).take(length).collect()
}

/// The text of a global of the type `ty`, whose value is a resource that holds `bytes` as the type `tensor`.
fn exported(module_attributes: &str, tensor: &str, ty: &str, bytes: &[u8]) -> String {
    let mut ir = new_ir();
    let global = format!("llvm.mlir.global @g(dense_resource<data> : {tensor}) : {ty}");
    let module = ir.parse(&format!("module attributes {{{module_attributes}}} {{ {global} }}")).unwrap();
    let value = module.body(&ir).ops_of::<GlobalOp>(&ir).next().unwrap().value(&ir).unwrap();
    value.cast::<DenseResourceElementsAttr>(&ir).unwrap().resource(&ir).replace(Some(Blob::new(bytes.to_vec(), 8)));
    let mut text = Vec::new();
    export(&ir, module, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// The bytes of each string in the text.
fn strings(text: &str) -> Vec<Vec<u8>> {
    let unescape = |rest: &str| {
        let mut pieces = rest[..rest.find('"').unwrap()].split('\\');
        let mut bytes = pieces.next().unwrap().as_bytes().to_vec();
        for piece in pieces {
            bytes.push(u8::from_str_radix(&piece[..2], 16).unwrap());
            bytes.extend(piece[2..].bytes());
        }
        bytes
    };
    text.split("x i8] c\"").skip(1).map(unescape).collect()
}

#[test]
fn a_long_list_is_read_back_as_the_same_numbers() {
    let cases = [
        ("tensor<3x5x400xf32>", "!llvm.array<3 x array<5 x array<400 x f32>>>", 24_000),
        ("tensor<70x1x90xi8>", "!llvm.array<70 x array<1 x array<90 x i8>>>", 6_300),
        ("tensor<5000xi64>", "!llvm.array<5000 x i64>", 40_000),
        ("tensor<5000xbf16>", "!llvm.array<5000 x bf16>", 10_000),
        ("tensor<5000xf128>", "!llvm.array<5000 x f128>", 80_000),
        ("vector<2000x3xi16>", "!llvm.array<2000 x vector<3xi16>>", 12_000),
        // With no target, the order of bytes is open.
        ("tensor<270000xi16>", "!llvm.array<270000 x i16>", 540_000),
    ];
    for (tensor, ty, length) in cases {
        let (bytes, mut ir) = (random_bytes(length), new_ir());
        let module = import(&mut ir, exported("", tensor, ty, &bytes), &ImportOptions::default()).unwrap();
        let value = module.body(&ir).ops_of::<GlobalOp>(&ir).next().unwrap().value(&ir).unwrap();
        assert!(value.cast::<stratir::builtin::DenseElementsAttr>(&ir).unwrap().bytes(&ir) == bytes, "{ty}");
    }
}

#[test]
fn a_huge_list_becomes_strings_in_the_order_of_the_target() {
    let mut bytes = random_bytes(1 << 20);
    bytes[1 << 18..1 << 19].fill(0);
    let (tensor, ty) = ("tensor<262144xf32>", "!llvm.array<262144 x f32>");
    for order in ["e", "E"] {
        let text = exported(&format!("llvm.data_layout = \"{order}\""), tensor, ty, &bytes);
        assert!(text.contains("{ [0 x [262144 x float]], <{ [262144 x i8], [262144 x i8], [524288 x i8] }> } {"));
        assert!(text.contains("\", [262144 x i8] zeroinitializer, [524288 x i8] c\""));
        let mut wanted = bytes.clone();
        if order == "E" {
            wanted.chunks_mut(4).for_each(<[u8]>::reverse);
        }
        assert!(strings(&text) == [&wanted[..1 << 18], &wanted[1 << 19..]]);
    }
}

#[test]
fn with_no_target_a_huge_list_of_floats_becomes_integers() {
    let mut bytes = random_bytes(1 << 20);
    bytes[..1 << 18].fill(0);
    let text = exported("", "tensor<262144xf32>", "!llvm.array<262144 x f32>", &bytes);
    let (_, listed) = text.split_once("<{ [262144 x i8] zeroinitializer, [196608 x i32] [i32 ").unwrap();
    let numbers = listed[..listed.find(']').unwrap()].split(", i32 ").map(|number| number.parse::<i32>().unwrap());
    assert!(numbers.flat_map(i32::to_le_bytes).eq(bytes[1 << 18..].iter().copied()));
}

#[test]
fn a_huge_list_of_zeros_keeps_its_type() {
    let text = exported("", "tensor<262144xf32>", "!llvm.array<262144 x f32>", &vec![0; 1 << 20]);
    assert!(text.contains("@g = global [262144 x float] zeroinitializer\n"));
}
