// RUN: stratir run -O %s | FileCheck %s
// RUN: stratir opt %s --linalg-split-short-dimensions | stratir run | FileCheck %s

// CHECK: {{^}}5
// The first maximum wins. The loop over the 2 columns is the outer one.
func.func @g(%a: tensor<8x2xi32>) -> tensor<index> attributes {no_inline} {
  %z = arith.constant dense<0> : tensor<i32>
  %w = arith.constant dense<0> : tensor<index>
  %r:2 = linalg.generic {indexing_maps = [affine_map<(k, i) -> (i, k)>, affine_map<(k, i) -> ()>, affine_map<(k, i) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%a : tensor<8x2xi32>) outs(%z, %w : tensor<i32>, tensor<index>) {
  ^bb0(%x: i32, %m: i32, %at: index):
    %i = linalg.index 1 : index
    %c = arith.cmpi sgt, %x, %m : i32
    %m2 = arith.select %c, %x, %m : i32
    %at2 = arith.select %c, %i, %at : index
    linalg.yield %m2, %at2 : i32, index
  } -> (tensor<i32>, tensor<index>)
  return %r#1 : tensor<index>
}
func.func @main() -> tensor<index> {
  %a = arith.constant dense<[[0,0],[0,9],[0,0],[0,0],[0,0],[9,0],[0,0],[0,0]]> : tensor<8x2xi32>
  %r = func.call @g(%a) : (tensor<8x2xi32>) -> tensor<index>
  return %r : tensor<index>
}
