// RUN: stratir opt %s --linalg-split-short-dimensions --canonicalize | FileCheck %s
// RUN: stratir opt %s --linalg-split-short-dimensions | stratir run | FileCheck %s --check-prefix=RESULT
// RUN: stratir run -O %s | FileCheck %s --check-prefix=RESULT

#each = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

// The loop carries two columns and swaps them, and one loop writes the table at the end.
// CHECK-LABEL: func.func @turn
// CHECK: scf.for {{.*}} -> (tensor<8xi32>, tensor<8xi32>)
// CHECK-NOT: tensor<8x2xi32>
// CHECK: scf.yield
// CHECK: scf.for {{.*}} -> (tensor<8x2xi32>)
// CHECK-COUNT-2: tensor.insert %
func.func @turn(%points: tensor<8x2xi32>, %steps: index) -> tensor<8x2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %empty = tensor.empty() : tensor<8x2xi32>
  %last = scf.for %step = %c0 to %steps step %c1 iter_args(%p = %points) -> tensor<8x2xi32> {
    %x = tensor.extract_slice %p[0, 0] [8, 1] [1, 1] : tensor<8x2xi32> to tensor<8xi32>
    %y = tensor.extract_slice %p[0, 1] [8, 1] [1, 1] : tensor<8x2xi32> to tensor<8xi32>
    %half = tensor.insert_slice %y into %empty[0, 0] [8, 1] [1, 1] : tensor<8xi32> into tensor<8x2xi32>
    %swapped = tensor.insert_slice %x into %half[0, 1] [8, 1] [1, 1] : tensor<8xi32> into tensor<8x2xi32>
    %next = linalg.sub ins(%swapped, %p : tensor<8x2xi32>, tensor<8x2xi32>) outs(%empty : tensor<8x2xi32>) -> tensor<8x2xi32>
    scf.yield %next : tensor<8x2xi32>
  }
  return %last : tensor<8x2xi32>
}

// A short reduction is unrolled, and needs no fill.
// CHECK-LABEL: func.func @totals
// CHECK-NOT: linalg.fill
// CHECK: iterator_types = ["parallel"]
// CHECK-COUNT-2: arith.addi
func.func @totals(%points: tensor<8x2xi32>) -> tensor<8xi32> {
  %ten = arith.constant 10 : i32
  %empty = tensor.empty() : tensor<8xi32>
  %tens = linalg.fill ins(%ten : i32) outs(%empty : tensor<8xi32>) -> tensor<8xi32>
  %totals = linalg.generic {indexing_maps = [#each, #row], iterator_types = ["parallel", "reduction"]}
      ins(%points : tensor<8x2xi32>) outs(%tens : tensor<8xi32>) {
  ^bb0(%x: i32, %total: i32):
    %sum = arith.addi %total, %x : i32
    linalg.yield %sum : i32
  } -> tensor<8xi32>
  return %totals : tensor<8xi32>
}

// One loop goes through all of these elements as they lie.
// CHECK-LABEL: func.func @whole
// CHECK: linalg.add {{.*}} -> tensor<8x3xi32>
func.func @whole(%x: tensor<8x3xi32>) -> tensor<8x3xi32> {
  %empty = tensor.empty() : tensor<8x3xi32>
  %y = linalg.add ins(%x, %x : tensor<8x3xi32>, tensor<8x3xi32>) outs(%empty : tensor<8x3xi32>) -> tensor<8x3xi32>
  return %y : tensor<8x3xi32>
}

// RESULT: {{\[\[}}-2, 2],
// RESULT-NEXT: [-4, 4],
// RESULT: [11, 14, 17, 20, 23, 26, 29, 32]
func.func @main() -> (tensor<8x2xi32>, tensor<8xi32>) {
  %two = arith.constant 2 : index
  %points = arith.constant dense<[[0, 1], [1, 3], [2, 5], [3, 7], [4, 9], [5, 11], [6, 13], [7, 15]]> : tensor<8x2xi32>
  %turned = call @turn(%points, %two) : (tensor<8x2xi32>, index) -> tensor<8x2xi32>
  %totals = call @totals(%points) : (tensor<8x2xi32>) -> tensor<8xi32>
  return %turned, %totals : tensor<8x2xi32>, tensor<8xi32>
}
