// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s
// RUN: stratir opt %s | stratir opt --mlir-print-op-generic | stratir run | FileCheck %s

// Each input is chosen so that the results are exact. The letters are 76 for L, 78 for N, 85 for U and 86 for V.
// CHECK: [2.0, 4.0]
// CHECK-NEXT: [0.5, 1.0]
// CHECK-NEXT: [0.0, 1.0]
// CHECK-NEXT: [0.0, 2.0]
// CHECK-NEXT: [2, 2]
// CHECK-NEXT: [1, 2]
// CHECK-NEXT: [0, 1]
// CHECK-NEXT: [2.0, 1.0]
// CHECK-NEXT: [2.0, 3.0]
// CHECK-NEXT: {{^}}0{{$}}
// CHECK-NEXT: {{^}}2{{$}}
// CHECK-NEXT: [NaN, NaN]
// CHECK-NEXT: [NaN, NaN]
// CHECK-NEXT: [1.0, 2.0]
// CHECK-NEXT: [0.0, -3.0]
// CHECK-NEXT: [-2.0, -5.0]
// CHECK-NEXT: [1.0, -1.0]
// CHECK-NEXT: [0.0, 0.0]
// CHECK-NEXT: [1.0, 0.0]
// CHECK-NEXT: [0.0, 1.0]
// CHECK-NEXT: [1.0, 0.0]
// CHECK-NEXT: [-4.0, 3.0]
// CHECK-NEXT: {{^}}0{{$}}
// CHECK-NEXT: {{^}}1{{$}}
func.func @main() -> (
    tensor<2x2x2xf32>, tensor<2x2xi32>, tensor<2xi32>, tensor<2x2xf64>, tensor<i32>, tensor<i32>, tensor<2x2xf64>,
    tensor<2x2xf64>, tensor<3x2xf64>, tensor<2xf64>, tensor<2x2xf64>, tensor<2xf64>, tensor<i32>, tensor<i32>) {
  %both = stablehlo.constant dense<[[[1.0, 3.0], [2.0, 4.0]], [[0.0, 1.0], [0.0, 2.0]]]> : tensor<2x2x2xf32>
  %a = stablehlo.constant dense<[[4.0, 2.0], [2.0, 10.0]]> : tensor<2x2xf64>
  %bad = stablehlo.constant dense<[[1.0, 2.0], [2.0, 1.0]]> : tensor<2x2xf64>
  %tall = stablehlo.constant dense<[[0.0, 1.0], [2.0, 5.0], [0.0, 0.0]]> : tensor<3x2xf64>
  %diagonal = stablehlo.constant dense<[[3.0, 9.0], [0.0, -4.0]]> : tensor<2x2xf64>
  %nan = stablehlo.constant dense<[[0x7FF8000000000000, 1.0], [1.0, 1.0]]> : tensor<2x2xf64>
  %0:3 = stablehlo.custom_call @lapack_sgetrf_ffi(%both)
    : (tensor<2x2x2xf32>) -> (tensor<2x2x2xf32>, tensor<2x2xi32>, tensor<2xi32>)
  %1:2 = stablehlo.custom_call @lapack_dpotrf_ffi(%a) {mhlo.backend_config = {uplo = 85 : ui8}}
    : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<i32>)
  %failed:2 = stablehlo.custom_call @lapack_dpotrf_ffi(%bad) {mhlo.backend_config = {uplo = 76 : ui8}}
    : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<i32>)
  %2 = stablehlo.convert %failed#1 : tensor<i32>
  %3 = stablehlo.cholesky %bad, lower = true : tensor<2x2xf64>
  %4 = stablehlo.custom_call @lapack_dtrsm_ffi(%a, %bad) {mhlo.backend_config = {diag = 85, side = 76, trans_x = 78, uplo = 76}}
    : (tensor<2x2xf64>, tensor<2x2xf64>) -> tensor<2x2xf64>
  %5:2 = stablehlo.custom_call @lapack_dgeqrf_ffi(%tall)
    : (tensor<3x2xf64>) -> (tensor<3x2xf64>, tensor<2xf64>)
  %6:3 = stablehlo.custom_call @lapack_dsyevd_ffi(%diagonal) {mhlo.backend_config = {mode = 86, uplo = 76}}
    : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xf64>, tensor<i32>)
  %svd:5 = stablehlo.custom_call @lapack_dgesdd_ffi(%nan) {mhlo.backend_config = {mode = 78}}
    : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xf64>, tensor<2x2xf64>, tensor<2x2xf64>, tensor<i32>)
  %7 = stablehlo.convert %svd#4 : tensor<i32>
  return
    %0#0, %0#1, %0#2, %1#0, %1#1, %2, %3, %4, %5#0, %5#1, %6#0, %6#1, %6#2, %7 :
    tensor<2x2x2xf32>, tensor<2x2xi32>, tensor<2xi32>, tensor<2x2xf64>, tensor<i32>, tensor<i32>, tensor<2x2xf64>,
    tensor<2x2xf64>, tensor<3x2xf64>, tensor<2xf64>, tensor<2x2xf64>, tensor<2xf64>, tensor<i32>, tensor<i32>
}
