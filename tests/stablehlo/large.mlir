// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s
// RUN: stratir opt %s --optimize-for-cpu=kernels=true | FileCheck %s --check-prefix=KERNEL
// RUN: stratir opt %s --optimize-for-cpu | FileCheck %s --check-prefix=PLAIN

// KERNEL: call @stratir.lapack
// PLAIN-NOT: stratir.lapack

// The matrix of `min(i, j) + 1` is the square of a triangle of ones. Its least eigenvalue is just above a quarter.
// CHECK: [1.0, 1.0, 1.0]
// CHECK-NEXT: [1.0, 1.0, 1.0]
// CHECK-NEXT: [0.2503{{[0-9]*}}]
// A wave of a prime length has one frequency.
// CHECK-NEXT: [0.0, 211.0, 0.0]
func.func @main() -> (tensor<1x3xf64>, tensor<1x3xf64>, tensor<1xf64>, tensor<3xf64>) {
  %i = stablehlo.iota dim = 0 : tensor<40x40xf64>
  %j = stablehlo.iota dim = 1 : tensor<40x40xf64>
  %ones = stablehlo.constant dense<1.0> : tensor<40x40xf64>
  %least = stablehlo.minimum %i, %j : tensor<40x40xf64>
  %a = stablehlo.add %least, %ones : tensor<40x40xf64>
  %factor = stablehlo.cholesky %a, lower = true : tensor<40x40xf64>
  %lu:3 = stablehlo.custom_call @lapack_dgetrf_ffi(%a)
    : (tensor<40x40xf64>) -> (tensor<40x40xf64>, tensor<40xi32>, tensor<i32>)
  %eigen:3 = stablehlo.custom_call @lapack_dsyevd_ffi(%a) {mhlo.backend_config = {mode = 78, uplo = 85}}
    : (tensor<40x40xf64>) -> (tensor<40x40xf64>, tensor<40xf64>, tensor<i32>)
  %0 = stablehlo.slice %factor [39:40, 37:40] : (tensor<40x40xf64>) -> tensor<1x3xf64>
  %1 = stablehlo.slice %lu#0 [38:39, 37:40] : (tensor<40x40xf64>) -> tensor<1x3xf64>
  %2 = stablehlo.slice %eigen#1 [0:1] : (tensor<40xf64>) -> tensor<1xf64>

  %k = stablehlo.iota dim = 0 : tensor<211xcomplex<f64>>
  %step = stablehlo.constant dense<(0.0, 0.029778129417912732)> : tensor<211xcomplex<f64>>
  %angles = stablehlo.multiply %k, %step : tensor<211xcomplex<f64>>
  %wave = stablehlo.exponential %angles : tensor<211xcomplex<f64>>
  %spectrum = stablehlo.fft %wave, type = FFT, length = [211] : (tensor<211xcomplex<f64>>) -> tensor<211xcomplex<f64>>
  %first = stablehlo.slice %spectrum [0:3] : (tensor<211xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  %sizes = stablehlo.abs %first : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
  %3 = stablehlo.round_nearest_even %sizes : tensor<3xf64>
  return %0, %1, %2, %3 : tensor<1x3xf64>, tensor<1x3xf64>, tensor<1xf64>, tensor<3xf64>
}
