//! Shapes on tensors, which give bufferization work.

use super::Size::{Nested, UpTo};
use super::{Shape, each, list, shape};

const PRELUDE: &str = "!t = tensor<64x64xf32>\n!row = tensor<1x64xf32>\n#same = affine_map<(i, j) -> (i, j)>\n";
const OPS_PER_LAYER: usize = 5;

pub(super) const SHAPES: &[Shape] = &[
    shape("tensor-model", UpTo(100_000), model),
    // All take their buffers from one empty tensor, and each is read until the end.
    shape("tensor-fan", UpTo(50_000), |n| {
        let fills = each(0..n, |i| format!("  %f{i} = linalg.fill ins(%x : f32) outs(%empty : !t) -> !t\n"));
        let sums =
            each(0..n, |i| format!("  %v{} = linalg.add ins(%v{i}, %f{i} : !t, !t) outs(%v{i} : !t) -> !t\n", i + 1));
        function(&format!("  %empty = tensor.empty() : !t\n{fills}{sums}"), n)
    }),
    // Each op is used twice, so that fusion has shared producers to settle.
    shape("tensor-diamonds", UpTo(20_000), |n| {
        let step = |i| {
            format!(
                "  %e{i} = linalg.exp ins(%v{i} : !t) outs(%empty : !t) -> !t
  %v{} = linalg.add ins(%e{i}, %v{i} : !t, !t) outs(%empty : !t) -> !t\n",
                i + 1
            )
        };
        function(&format!("  %empty = tensor.empty() : !t\n{}", each(0..n, step)), n)
    }),
    shape("tensor-slices", UpTo(30_000), |n| {
        let step = |i| {
            format!(
                "  %s{i} = tensor.extract_slice %v{i}[%i, 0] [1, 64] [1, 1] : !t to !row
  %e{i} = linalg.exp ins(%s{i} : !row) outs(%s{i} : !row) -> !row
  %v{} = tensor.insert_slice %e{i} into %v{i}[%i, 0] [1, 64] [1, 1] : !row into !t\n",
                i + 1
            )
        };
        function(&each(0..n, step), n)
    }),
    // Each choice may give a new buffer or the last one, so all of them may be one.
    shape("tensor-choices", UpTo(20_000), |n| {
        let step = |i| {
            let new = "%new = tensor.splat %x : !t\n    scf.yield %new : !t";
            format!("  %v{} = scf.if %c -> !t {{\n    {new}\n  }} else {{\n    scf.yield %v{i} : !t\n  }}\n", i + 1)
        };
        function(&each(0..n, step), n)
    }),
    shape("tensor-carried", UpTo(10_000), |n| {
        let (types, inits) = (list(0..n, |_| "!t".into()), list(0..n, |i| format!("%a{i} = %v0")));
        let rotated = list(0..n, |i| format!("%a{}", (i + 1) % n));
        let head = format!("  %v1:{n} = scf.for %j = %i to %i step %i iter_args({inits}) -> ({types})");
        function(&format!("{head} {{\n    scf.yield {rotated} : {types}\n  }}\n"), 1)
    }),
    shape("tensor-blocks", UpTo(20_000), |n| {
        let step = |i| {
            let next = i + 1;
            format!(
                "  cf.cond_br %c, ^write{i}, ^join{i}(%v{i} : !t)
^write{i}:
  %w{i} = tensor.insert %x into %v{i}[%i, %i] : !t
  cf.br ^join{i}(%w{i} : !t)
^join{i}(%v{next}: !t):\n"
            )
        };
        function(&each(0..n, step), n)
    }),
    shape("tensor-nest", Nested, |n| {
        let open = each(0..n, |i| {
            format!("%r{i} = scf.for %j{i} = %i to %i step %i iter_args(%a{} = %a{i}) -> !t {{\n", i + 1)
        });
        let close = each((0..n).rev(), |i| format!("scf.yield %r{} : !t }}\n", i + 1));
        let innermost = format!("%r{n} = tensor.insert %x into %a{n}[%i, %i] : !t\n");
        function(
            &format!("%a0 = tensor.cast %v0 : !t to !t\n{open}{innermost}{close}%v1 = tensor.cast %r0 : !t to !t\n"),
            1,
        )
    }),
];

/// Layers of a network with residual connections, as a front end writes them. It has about this many ops of `linalg`.
pub(crate) fn model(ops: usize) -> String {
    let layer = |i| {
        format!(
            r#"  %e{i} = tensor.empty() : !t
  %zeros{i} = linalg.fill ins(%x : f32) outs(%e{i} : !t) -> !t
  %product{i} = linalg.matmul ins(%v{i}, %weights : !t, !t) outs(%zeros{i} : !t) -> !t
  %turned{i} = linalg.transpose ins(%product{i} : !t) outs(%e{i} : !t) permutation = [1, 0]
  %active{i} = linalg.generic {{indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}}
      ins(%turned{i} : !t) outs(%e{i} : !t) {{
  ^bb0(%in: f32, %out: f32):
    %clipped = arith.maximumf %in, %x : f32
    linalg.yield %clipped : f32
  }} -> !t
  %v{} = linalg.add ins(%active{i}, %v{i} : !t, !t) outs(%e{i} : !t) -> !t
"#,
            i + 1
        )
    };
    function(&each(0..ops / OPS_PER_LAYER, layer), ops / OPS_PER_LAYER)
}

/// A function of `%v0`, whose body defines the `%v{last}` that it returns.
fn function(body: &str, last: usize) -> String {
    let signature = "(%v0: !t, %weights: !t, %i: index, %x: f32, %c: i1) -> !t";
    format!("{PRELUDE}func.func @main{signature} {{\n{body}  return %v{last} : !t\n}}\n")
}
