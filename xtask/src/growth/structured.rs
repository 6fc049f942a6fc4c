//! Shapes in `memref`, `scf`, `math` and `arith`, which give the passes on those dialects work.

use super::Size::UpTo;
use super::{Shape, each, shape};

const STRIDED: &str = "memref<?xi32, strided<[?], offset: ?>>";

pub(super) const SHAPES: &[Shape] = &[
    // Each view is of the one before, and is used.
    shape("view-chain", UpTo(50_000), |n| {
        let views = each(0..n, |i| {
            let view = format!("  %m{} = memref.subview %m{i}[%i] [%i] [1] : {STRIDED} to {STRIDED}\n", i + 1);
            format!("{view}  memref.store %x, %m{}[%i] : {STRIDED}\n", i + 1)
        });
        function(&format!("  %m0 = memref.cast %m : memref<?xi32> to {STRIDED}\n{views}"))
    }),
    shape("view-reshapes", UpTo(30_000), |n| {
        let views = each(0..n, |i| {
            format!(
                "  %e{i} = memref.expand_shape %m{i} [[0, 1]] output_shape [4, 4] : memref<16xi32> into memref<4x4xi32>
  memref.store %x, %e{i}[%i, %i] : memref<4x4xi32>
  %m{} = memref.collapse_shape %e{i} [[0, 1]] : memref<4x4xi32> into memref<16xi32>\n",
                i + 1
            )
        });
        function(&format!("  %m0 = memref.cast %m : memref<?xi32> to memref<16xi32>\n{views}"))
    }),
    shape("reallocations", UpTo(30_000), |n| {
        let line = each(0..n, |i| {
            let grown = format!("  %m{} = memref.realloc %m{i}(%i) : memref<?xi32> to memref<?xi32>\n", i + 1);
            format!("{grown}  %a{i} = memref.atomic_rmw muli %x, %m{}[%i] : (i32, memref<?xi32>) -> i32\n", i + 1)
        });
        function(&format!("  %m0 = memref.alloc(%i) : memref<?xi32>\n{line}  memref.dealloc %m{n} : memref<?xi32>\n"))
    }),
    shape("parallel-loops", UpTo(20_000), |n| {
        function(&"  scf.forall (%j, %k) in (%i, 4) {\n    memref.store %x, %m[%j] : memref<?xi32>\n  }\n".repeat(n))
    }),
    // Each value of a chain is needed only in the last op's region.
    shape("conditional-chain", UpTo(100_000), |n| {
        let line = each(0..n, |i| format!("  %v{} = arith.muli %v{i}, %x : i32\n", i + 1));
        let user = format!("  scf.if %c {{\n    memref.store %v{n}, %m[%i] : memref<?xi32>\n  }}\n");
        function(&format!("  %v0 = arith.addi %x, %x : i32\n{line}{user}"))
    }),
    shape("rounded-divisions", UpTo(30_000), |n| {
        chain(n, "i32", "arith.extui", |i| format!("arith.ceildivsi %v{i}, %v0"))
    }),
    shape("long-integers", UpTo(30_000), |n| chain(n, "i128", "arith.extsi", |i| format!("arith.muli %v{i}, %v0"))),
    shape("math-calls", UpTo(100_000), |n| {
        chain(n, "f32", "arith.sitofp", |i| format!("math.{} %v{i}", ["sin", "erf", "tanh"][i % 3]))
    }),
    // Two chains of equal functions, each of which only hands its second argument on.
    shape("duplicate-functions", UpTo(50_000), |n| {
        let functions = each(0..n, |i| {
            let call = format!("func.call @f{}(%x, %y) : (i32, i32) -> i32", i + 2);
            let value = if i + 2 < n { &call } else { "arith.muli %x, %x : i32" };
            format!("func.func private @f{i}(%x: i32, %y: i32) -> i32 {{\n  %r = {value}\n  return %r : i32\n}}\n")
        });
        let calls =
            "  %a = func.call @f0(%x, %x) : (i32, i32) -> i32\n  %b = func.call @f1(%a, %x) : (i32, i32) -> i32\n";
        functions + &function(&format!("{calls}  memref.store %b, %m[%i] : memref<?xi32>\n"))
    }),
];

/// A function of a buffer `%m`, an index `%i`, a number `%x` and a flag `%c`.
fn function(body: &str) -> String {
    format!("func.func @main(%m: memref<?xi32>, %i: index, %x: i32, %c: i1) {{\n{body}  return\n}}\n")
}

/// A function that casts its argument to `%v0`, and computes each `%v{i + 1}` with `step`.
fn chain(n: usize, ty: &str, cast: &str, step: impl Fn(usize) -> String) -> String {
    let line = each(0..n, |i| format!("  %v{} = {} : {ty}\n", i + 1, step(i)));
    format!("func.func @main(%x: i16) -> {ty} {{\n  %v0 = {cast} %x : i16 to {ty}\n{line}  return %v{n} : {ty}\n}}\n")
}
