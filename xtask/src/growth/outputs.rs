//! Shapes for the writers of shaders and of LLVM IR.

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

fn global(n: usize, element: &str, value: &str) -> String {
    format!("llvm.mlir.global constant @table({value} : tensor<{n}x{element}>) : !llvm.array<{n} x {element}>\n")
}
