//! Shapes with large or many types and attributes.

use super::Size::{UpTo, Wide};
use super::{Shape, each, function, list, shape};

pub(super) const SHAPES: &[Shape] = &[
    shape("dense-hex", UpTo(20_000_000), |n| dense(n, "i8", &format!("\"0x{}\"", hex(n)))),
    shape("dense-list", UpTo(20_000_000), |n| dense(n, "i8", &format!("[{}]", numbers(n, "")))),
    shape("dense-floats", UpTo(2_000_000), |n| dense(n, "f32", &format!("[{}]", numbers(n, ".25")))),
    shape("dense-bits", UpTo(20_000_000), |n| {
        dense(n, "i1", &format!("[{}true]", each(1..n, |i| ["true,", "false,"][byte(i) % 2].into())))
    }),
    shape("dense-rows", UpTo(2_000_000), |n| {
        dense(n, "2xi16", &format!("[{}[0, 0]]", each(1..n, |i| format!("[{}, {}],", byte(i), byte(i + n)))))
    }),
    shape("dense-folded", UpTo(2_000_000), |n| {
        let ty = format!("vector<{n}xi8>");
        let body = format!("  %a = arith.constant dense<\"0x{}\"> : {ty}\n  %r = arith.muli %a, %a : {ty}\n", hex(n));
        returning(&ty, &body)
    }),
    shape("dense-array", UpTo(20_000_000), |n| attribute(&format!("array<i16: {}>", numbers(n, "")))),
    shape("resource", UpTo(20_000_000), |n| {
        attribute(&format!("dense_resource<blob> : tensor<{n}xi8>"))
            + &format!("{{-# dialect_resources: {{ builtin: {{ blob: \"0x01000000{}\" }} }} #-}}\n", hex(n))
    }),
    shape("string", UpTo(20_000_000), |n| format!("llvm.mlir.global constant @s(\"{}\")\n", "ab\\00\\n".repeat(n / 4))),
    shape("array", UpTo(1_000_000), |n| attribute(&format!("[{}]", list(0..n, |i| i.to_string())))),
    shape("dictionary", UpTo(1_000_000), |n| {
        attribute(&format!("{{{}}}", list(0..n, |i| format!("k{} = {i}", n - i))))
    }),
    shape("op-attributes", UpTo(100_000), |n| {
        function(format!("  %r = arith.muli %x, %y {{{}}} : i32\n", list(0..n, |i| format!("test.k{} = {i}", n - i))))
    }),
    shape("aliases", UpTo(100_000), |n| {
        each(0..n, |i| format!("#m{i} = affine_map<(d0) -> (d0 + {i})>\n!t{i} = vector<{}xi8>\n", i + 1))
            + &attribute(&format!("[{}]", list(0..n, |i| format!("#m{i}, !t{i}"))))
    }),
    shape("distinct", UpTo(100_000), |n| attribute(&format!("[{}]", list(0..n, |i| format!("distinct[{i}]<unit>"))))),
    shape("location-aliases", UpTo(1_000_000), |n| {
        each(0..n, |i| format!("\"test.op\"() : () -> () loc(#l{i})\n"))
            + &each(0..n, |i| format!("#l{i} = loc(\"name{i}\"(\"file{}.c\":{i}:1))\n", i % 1000))
    }),
    shape("op-names", UpTo(100_000), |n| each(0..n, |i| format!("\"d{i}.op{i}\"() : () -> ()\n"))),
    shape("struct-fields", UpTo(1_000_000), |n| {
        let ty = format!("!llvm.struct<({})>", list(0..n, |i| ["i32", "i8", "f64"][i % 3].into()));
        let slot = format!("  %p = llvm.alloca %one x {ty} : (i32) -> !llvm.ptr\n");
        function(slot + "  llvm.store %x, %p : i32, !llvm.ptr\n  %r = llvm.load %p : !llvm.ptr -> i32\n")
    }),
    shape("struct-names", UpTo(100_000), |n| {
        each(0..n, |i| format!("llvm.mlir.global external @g{i}() : !llvm.struct<\"s{i}\", (i32, ptr)>\n"))
    }),
    shape("affine-dimensions", UpTo(100_000), |n| {
        let dimensions = list(0..n, |i| format!("d{i}"));
        attribute(&format!("affine_map<({dimensions}) -> ({dimensions})>"))
    }),
    shape("wide-int", Wide, |n| {
        let operands = format!("  %a = arith.constant -1 : i{n}\n  %b = arith.constant 7 : i{n}\n");
        returning(&format!("i{n}"), &format!("{operands}  %r = arith.divui %a, %b : i{n}\n"))
    }),
    shape("wide-literal", Wide, |n| returning(&format!("i{n}"), &wide("%r", &format!("0x{}", "5".repeat(n / 4)), n))),
    shape("wide-decimal", Wide, |n| returning(&format!("i{n}"), &wide("%r", &"7".repeat(n * 3 / 10), n))),
    shape("wide-division", Wide, |n| {
        let operands = wide("%a", &format!("0x{}", hex(n / 8)), n) + &wide("%b", &format!("0x{}", hex(n / 16)), n);
        returning(
            &format!("i{n}"),
            &format!("{operands}  %s = arith.muli %a, %a : i{n}\n  %r = arith.remsi %s, %b : i{n}\n"),
        )
    }),
];

/// A byte that looks random.
fn byte(i: usize) -> usize {
    ((i as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(23).wrapping_mul(0xD129_0D3B) >> 56) as usize
}

pub(super) fn hex(bytes: usize) -> String {
    (0..2 * bytes).map(|i| char::from(b"0123456789abcdef"[byte(i) % 16])).collect()
}

fn numbers(n: usize, suffix: &str) -> String {
    let spellings: Vec<_> = (0..256).map(|byte| format!("{byte}{suffix},")).collect();
    let mut text: String = (0..n).map(|i| spellings[byte(i)].as_str()).collect();
    text.pop();
    text
}

fn returning(ty: &str, body: &str) -> String {
    format!("func.func @main() -> {ty} {{\n{body}  return %r : {ty}\n}}\n")
}

fn dense(n: usize, element: &str, literal: &str) -> String {
    let ty = format!("tensor<{n}x{element}>");
    returning(&ty, &format!("  %r = arith.constant dense<{literal}> : {ty}\n"))
}

fn wide(name: &str, literal: &str, width: usize) -> String {
    format!("  {name} = arith.constant {literal} : i{width}\n")
}

/// A module that holds the attribute.
pub(super) fn attribute(value: &str) -> String {
    format!("module attributes {{test.value = {value}}} {{\n}}\n")
}
