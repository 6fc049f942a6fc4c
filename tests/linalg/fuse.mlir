// RUN: stratir opt %s --linalg-fuse-elementwise-ops --canonicalize | FileCheck %s
!m = tensor<16x32xf32>

// CHECK-LABEL: @into_a_reduction
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 : tensor<16x32xf32>, tensor<32xf32>) outs(%arg2 :
// CHECK:           arith.addf
// CHECK-NEXT:      math.exp
// CHECK-NEXT:      arith.addf
// CHECK-NOT:     linalg.generic
func.func @into_a_reduction(%x: !m, %bias: tensor<32xf32>, %sums: tensor<16xf32>) -> tensor<16xf32> {
  %e = tensor.empty() : !m
  %wide = linalg.broadcast ins(%bias : tensor<32xf32>) outs(%e : !m) dimensions = [0]
  %sum = linalg.add ins(%x, %wide : !m, !m) outs(%e : !m) -> !m
  %power = linalg.exp ins(%sum : !m) outs(%e : !m) -> !m
  %r = linalg.reduce { arith.addf } ins(%power : !m) outs(%sums : tensor<16xf32>) dimensions = [1]
  return %r : tensor<16xf32>
}

// Each exponential would be computed for every row, or for each of two users.
// CHECK-LABEL: @no_work_is_repeated
// CHECK-COUNT-2: linalg.exp
// CHECK-NOT:     math.exp
func.func @no_work_is_repeated(%x: !m, %row: tensor<32xf32>) -> (!m, !m) {
  %e = tensor.empty() : !m
  %powers = linalg.exp ins(%row : tensor<32xf32>) outs(%row : tensor<32xf32>) -> tensor<32xf32>
  %wide = linalg.broadcast ins(%powers : tensor<32xf32>) outs(%e : !m) dimensions = [0]
  %shared = linalg.exp ins(%x : !m) outs(%e : !m) -> !m
  %sum = linalg.add ins(%shared, %wide : !m, !m) outs(%e : !m) -> !m
  return %sum, %shared : !m, !m
}

// CHECK-LABEL: @transposed_factor
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0, %arg0 :
func.func @transposed_factor(%x: !m, %c: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %e = tensor.empty() : tensor<32x16xf32>
  %t = linalg.transpose ins(%x : !m) outs(%e : tensor<32x16xf32>) permutation = [1, 0]
  %r = linalg.matmul ins(%x, %t : !m, tensor<32x16xf32>) outs(%c : tensor<16x16xf32>) -> tensor<16x16xf32>
  return %r : tensor<16x16xf32>
}

// RUN: stratir opt %s --linalg-scalarize-small-tensors --canonicalize | FileCheck %s --check-prefix=SMALL
// SMALL-LABEL: @steps
// SMALL:         scf.for {{.*}} -> (f64, f64) {
// SMALL-NOT:       tensor
// SMALL:           scf.yield
func.func @steps(%m: tensor<2x2xf64>, %start: tensor<2xf64>, %n: index) -> tensor<2xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %turn = arith.constant dense<[[0.0, 1.5], [-1.5, 0.0]]> : tensor<2x2xf64>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %start) -> tensor<2xf64> {
    %y = linalg.matvec ins(%turn, %x : tensor<2x2xf64>, tensor<2xf64>) outs(%x : tensor<2xf64>) -> tensor<2xf64>
    scf.yield %y : tensor<2xf64>
  }
  return %r : tensor<2xf64>
}
