// RUN: stratir opt %s --linalg-fold-transpositions --canonicalize --mlir-print-local-scope | FileCheck %s
// RUN: stratir opt %s --linalg-reorder-dimensions --canonicalize | FileCheck %s --check-prefix=ORDER
// RUN: stratir opt %s --linalg-collapse-loops --linalg-fuse-multiply-adds | FileCheck %s --check-prefix=JOIN

// CHECK-LABEL: func.func @weights
// CHECK-NEXT: arith.constant dense<{{\[\[}}1, 4], [2, 5], [3, 6]]> : tensor<3x2xi16>
// CHECK-NEXT: return
func.func @weights() -> tensor<3x2xi16> {
  %w = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi16>
  %e = tensor.empty() : tensor<3x2xi16>
  %t = linalg.transpose ins(%w : tensor<2x3xi16>) outs(%e : tensor<3x2xi16>) permutation = [1, 0]
  return %t : tensor<3x2xi16>
}

// CHECK-LABEL: func.func @product
// CHECK: linalg.generic {{.*}} -> (d1, d0)>]
// CHECK-NOT: linalg.transpose
// CHECK: return
func.func @product(%a: tensor<4x5xf32>, %b: tensor<5x6xf32>) -> tensor<6x4xf32> {
  %zeros = arith.constant dense<0.0> : tensor<4x6xf32>
  %c = linalg.matmul ins(%a, %b : tensor<4x5xf32>, tensor<5x6xf32>) outs(%zeros : tensor<4x6xf32>) -> tensor<4x6xf32>
  %e = tensor.empty() : tensor<6x4xf32>
  %t = linalg.transpose ins(%c : tensor<4x6xf32>) outs(%e : tensor<6x4xf32>) permutation = [1, 0]
  return %t : tensor<6x4xf32>
}

// ORDER-LABEL: func.func @steps
// ORDER: %[[TURNED:.*]] = linalg.generic {{.*}} ins(%arg0 : tensor<16x16xf32>)
// ORDER: scf.for
// ORDER-NEXT: linalg.generic {{.*}} ins(%[[TURNED]],
func.func @steps(%m: tensor<16x16xf32>, %x: tensor<16xf32>, %n: index) -> tensor<16xf32> {
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%v = %x) -> tensor<16xf32> {
    %next = linalg.matvec ins(%m, %v : tensor<16x16xf32>, tensor<16xf32>) outs(%x : tensor<16xf32>) -> tensor<16xf32>
    scf.yield %next : tensor<16xf32>
  }
  return %r : tensor<16xf32>
}

// ORDER-LABEL: func.func @points
// ORDER: outs(%{{.*}} : tensor<3x32xf32>)
// ORDER: ins(%{{.*}} : tensor<3x32xf32>) outs(%{{.*}} : tensor<32x3xf32>)
func.func @points(%x: tensor<32x3xf32>) -> tensor<32x3xf32> {
  %e = tensor.empty() : tensor<32x3xf32>
  %a = linalg.exp ins(%x : tensor<32x3xf32>) outs(%e : tensor<32x3xf32>) -> tensor<32x3xf32>
  %b = linalg.sqrt ins(%a : tensor<32x3xf32>) outs(%e : tensor<32x3xf32>) -> tensor<32x3xf32>
  return %b : tensor<32x3xf32>
}

// Rows with gaps between them stay rows.
// JOIN-LABEL: func.func @joined
// JOIN: linalg.generic {{.*}} ins(%{{.*}} : memref<24xf32>) outs(%{{.*}} : memref<24xf32>)
// JOIN: linalg.generic {{.*}} ins(%{{.*}} : memref<2x12xf32, strided<[20, 1]>>) outs(%{{.*}} : memref<2x12xf32>)
// JOIN: math.fma {{.*}} fastmath<reassoc>
func.func @joined(%a: memref<2x3x4xf32>, %b: memref<2x3x4xf32, strided<[20, 4, 1]>>, %v: memref<9xf32>, %s: memref<f32>) {
  linalg.exp ins(%a : memref<2x3x4xf32>) outs(%a : memref<2x3x4xf32>)
  linalg.exp ins(%b : memref<2x3x4xf32, strided<[20, 4, 1]>>) outs(%a : memref<2x3x4xf32>)
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%v : memref<9xf32>) outs(%s : memref<f32>) {
  ^bb0(%x: f32, %sum: f32):
    %square = arith.mulf %x, %x : f32
    %new = arith.addf %sum, %square : f32
    linalg.yield %new : f32
  }
  return
}

// A reader inside another's payload leaves the tensor as it is.
// ORDER-LABEL: func.func @nested_reader
// ORDER-NOT: tensor<2x16xf32>
// ORDER: return
func.func @nested_reader(%a: tensor<16x2xf32>, %start: tensor<f32>) -> tensor<16x2xf32> {
  %e = tensor.empty() : tensor<16x2xf32>
  %x = linalg.exp ins(%a : tensor<16x2xf32>) outs(%e : tensor<16x2xf32>) -> tensor<16x2xf32>
  %y = linalg.map ins(%x : tensor<16x2xf32>) outs(%e : tensor<16x2xf32>) (%own: f32, %old: f32) {
    %all = linalg.reduce ins(%x : tensor<16x2xf32>) outs(%start : tensor<f32>) dimensions = [0, 1] (%new: f32, %sum: f32) {
      %term = arith.subf %new, %own : f32
      %next = arith.addf %term, %sum : f32
      linalg.yield %next : f32
    }
    %total = tensor.extract %all[] : tensor<f32>
    linalg.yield %total : f32
  }
  return %y : tensor<16x2xf32>
}

// Only the second destination is reduced, so the first rounds as it is written.
// JOIN-LABEL: func.func @beside_a_reduction
// JOIN-NOT: math.fma
// JOIN: return
func.func @beside_a_reduction(%a: memref<4x9xf32>, %squares: memref<4x9xf32>, %sums: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                  iterator_types = ["parallel", "reduction"]}
      ins(%a : memref<4x9xf32>) outs(%squares, %sums : memref<4x9xf32>, memref<4xf32>) {
  ^bb0(%x: f32, %old: f32, %sum: f32):
    %square = arith.mulf %x, %x : f32
    %new = arith.addf %old, %square : f32
    %total = arith.addf %sum, %x : f32
    linalg.yield %new, %total : f32, f32
  }
  return
}
