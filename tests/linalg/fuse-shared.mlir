// RUN: stratir opt %s --linalg-fuse-elementwise-ops --canonicalize | FileCheck %s

#both = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

// A producer that two fused ops share is computed once.
// CHECK-LABEL: func.func @diamond
// CHECK: linalg.generic
// CHECK-NOT: linalg.generic
// CHECK: math.exp
// CHECK-NOT: {{linalg.generic|math.exp}}
// CHECK: return
func.func @diamond(%x: tensor<64xf32>) -> tensor<64xf32> {
  %e = tensor.empty() : tensor<64xf32>
  %shared = linalg.exp ins(%x : tensor<64xf32>) outs(%e : tensor<64xf32>) -> tensor<64xf32>
  %left = linalg.sqrt ins(%shared : tensor<64xf32>) outs(%e : tensor<64xf32>) -> tensor<64xf32>
  %sum = linalg.add ins(%left, %shared : tensor<64xf32>, tensor<64xf32>) outs(%e : tensor<64xf32>) -> tensor<64xf32>
  return %sum : tensor<64xf32>
}

// Costly work that is needed elsewhere is not repeated.
// CHECK-LABEL: func.func @kept
// CHECK: linalg.exp
// CHECK-NOT: math.exp
// CHECK: return
func.func @kept(%x: tensor<64xf32>) -> (tensor<64xf32>, tensor<64xf32>) {
  %e = tensor.empty() : tensor<64xf32>
  %shared = linalg.exp ins(%x : tensor<64xf32>) outs(%e : tensor<64xf32>) -> tensor<64xf32>
  %root = linalg.sqrt ins(%shared : tensor<64xf32>) outs(%e : tensor<64xf32>) -> tensor<64xf32>
  return %root, %shared : tensor<64xf32>, tensor<64xf32>
}

// CHECK-LABEL: func.func @reshaped
// CHECK: linalg.generic {{.*}} ins(%arg0 : tensor<64xf32>)
// CHECK: math.exp
// CHECK-NEXT: math.sqrt
func.func @reshaped(%x: tensor<64xf32>, %flat: tensor<64xf32>, %e: tensor<4x16xf32>) -> tensor<4x16xf32> {
  %a = linalg.exp ins(%x : tensor<64xf32>) outs(%flat : tensor<64xf32>) -> tensor<64xf32>
  %b = tensor.expand_shape %a [[0, 1]] output_shape [4, 16] : tensor<64xf32> into tensor<4x16xf32>
  %c = linalg.sqrt ins(%b : tensor<4x16xf32>) outs(%e : tensor<4x16xf32>) -> tensor<4x16xf32>
  return %c : tensor<4x16xf32>
}

// The place of the maximum is not used. The sum is, by way of the maximum.
// CHECK-LABEL: func.func @unused_result
// CHECK: %{{.*}}:2 = linalg.generic
// CHECK-NOT: arith.select
// CHECK: return
func.func @unused_result(%x: tensor<8x9xf32>, %a: tensor<8xf32>, %b: tensor<8xindex>) -> tensor<8xf32> {
  %r:3 = linalg.generic {indexing_maps = [#both, #row, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<8x9xf32>) outs(%a, %b, %a : tensor<8xf32>, tensor<8xindex>, tensor<8xf32>) {
  ^bb0(%new: f32, %most: f32, %place: index, %sum: f32):
    %j = linalg.index 1 : index
    %is_more = arith.cmpf ogt, %new, %most : f32
    %where = arith.select %is_more, %j, %place : index
    %greater = arith.maximumf %sum, %most : f32
    %total = arith.addf %sum, %new : f32
    linalg.yield %greater, %where, %total : f32, index, f32
  } -> (tensor<8xf32>, tensor<8xindex>, tensor<8xf32>)
  return %r#0 : tensor<8xf32>
}

// Without its loop of one iteration, the window would seem to be as long as the whole input.
// CHECK-LABEL: func.func @one_window
// CHECK: iterator_types = ["parallel", "reduction"]
func.func @one_window(%x: tensor<?xf32>, %weights: tensor<?xf32>, %sum: tensor<1xf32>) -> tensor<1xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, #row],
                       iterator_types = ["parallel", "reduction"]}
      ins(%x, %weights : tensor<?xf32>, tensor<?xf32>) outs(%sum : tensor<1xf32>) {
  ^bb0(%a: f32, %b: f32, %old: f32):
    %product = arith.mulf %a, %b : f32
    %new = arith.addf %old, %product : f32
    linalg.yield %new : f32
  } -> tensor<1xf32>
  return %r : tensor<1xf32>
}
