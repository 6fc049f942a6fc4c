//! Shapes for the writers of shaders, of LLVM IR and of machine code.

use super::Size::UpTo;
use super::data::hex;
use super::{Shape, each, shape};

pub(super) const KERNELS: &[Shape] = &[shape("kernels", UpTo(5_000), |n| {
    let tile = "memref<64xf32, #gpu.address_space<workgroup>>";
    let kernels = each(0..n, |i| {
        format!(
            "gpu.func @k{i}(%a: memref<?xf32>, %b: memref<?xf32>, %s: f32) workgroup(%t: {tile}) kernel
    attributes {{known_block_size = array<i32: 64, 1, 1>}} {{
  %i = gpu.thread_id x
  %x = memref.load %a[%i] : memref<?xf32>
  memref.store %x, %t[%i] : {tile}
  gpu.barrier
  %y = arith.mulf %x, %s : f32
  memref.store %y, %b[%i] : memref<?xf32>
  gpu.return\n}}\n"
        )
    });
    format!("gpu.module @m {{\n{kernels}}}\n")
})];

pub(super) const CONSTANTS: &[Shape] = &[
    shape("constant-bytes", UpTo(350_000_000), |n| global(n, "i8", &format!("dense<\"0x{}\">", hex(n)))),
    shape("constant-floats", UpTo(20_000_000), |n| global(n, "f32", &format!("dense<\"0x{}\">", hex(4 * n)))),
    shape("constant-resource", UpTo(20_000_000), |n| {
        global(n, "i32", "dense_resource<blob>")
            + &format!("{{-# dialect_resources: {{ builtin: {{ blob: \"0x04000000{}\" }} }} #-}}\n", hex(4 * n))
    }),
];

pub(super) const NATIVE: &[Shape] = &[
    shape("native-splat", UpTo(100_000_000), |n| global(n, "f32", "dense<1.5>")),
    shape("native-lanes", UpTo(16_000), |n| {
        let ty = format!("vector<{n}xi32>");
        let inserts = each(0..n, |i| {
            format!("  %i{i} = llvm.mlir.constant({i} : i32) : i32\n  %e{i} = llvm.mul %x, %i{i} : i32\n")
                + &format!("  %v{} = llvm.insertelement %e{i}, %v{i}[%i{i} : i32] : {ty}\n", i + 1)
        });
        let store = format!("  llvm.store %v{n}, %p : {ty}, !llvm.ptr\n  llvm.return\n");
        format!("llvm.func @f(%x: i32, %p: !llvm.ptr) {{\n  %v0 = llvm.mlir.poison : {ty}\n{inserts}{store}}}\n")
    }),
];

fn global(n: usize, element: &str, value: &str) -> String {
    format!("llvm.mlir.global constant @table({value} : tensor<{n}x{element}>) : !llvm.array<{n} x {element}>\n")
}
