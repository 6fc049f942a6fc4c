// max(x + bias, 0) on tensors. The two ops are fused, given
// buffers, and written out as loops.

!t = tensor<4x8xf32>

func.func @layer(%x: !t, %bias: !t) -> !t {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !t
  %sum = linalg.map ins(%x, %bias : !t, !t) outs(%empty : !t)
    (%a: f32, %b: f32, %out: f32) {
      %both = arith.addf %a, %b : f32
      linalg.yield %both : f32
    }
  %relu = linalg.map ins(%sum : !t) outs(%empty : !t)
    (%c: f32, %out: f32) {
      %positive = arith.maximumf %c, %zero : f32
      linalg.yield %positive : f32
    }
  return %relu : !t
}
