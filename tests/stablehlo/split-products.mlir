// Large complex products and transposed convolutions are split into plainer ones. Each is compared with a form that is not.
// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s
// RUN: stratir opt %s --optimize-for-cpu=kernels | FileCheck %s --check-prefix=CALLS

// CHECK: true
// CHECK-NEXT: true
// Four real products, four of the six phases (the others meet no weight), and the padded convolution.
// CALLS-COUNT-9: call @stratir.product.f32
// CALLS-NOT: call @stratir.product

// Small integers, whose sums are exact in any order.
func.func private @numbers() -> tensor<1920xf32> {
  %count = stablehlo.iota dim = 0 : tensor<1920xi32>
  %prime = stablehlo.constant dense<23> : tensor<1920xi32>
  %square = stablehlo.multiply %count, %count : tensor<1920xi32>
  %rest = stablehlo.remainder %square, %prime : tensor<1920xi32>
  %numbers = stablehlo.convert %rest : (tensor<1920xi32>) -> tensor<1920xf32>
  return %numbers : tensor<1920xf32>
}

func.func @main() -> (tensor<i1>, tensor<i1>) {
  %true = stablehlo.constant dense<true> : tensor<i1>
  %numbers = call @numbers() : () -> tensor<1920xf32>
  %others = stablehlo.reverse %numbers, dims = [0] : tensor<1920xf32>

  %pairs = stablehlo.complex %numbers, %others : tensor<1920xcomplex<f32>>
  %a = stablehlo.reshape %pairs : (tensor<1920xcomplex<f32>>) -> tensor<40x48xcomplex<f32>>
  %b = stablehlo.reshape %pairs : (tensor<1920xcomplex<f32>>) -> tensor<48x40xcomplex<f32>>
  %product = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0]
    : (tensor<40x48xcomplex<f32>>, tensor<48x40xcomplex<f32>>) -> tensor<40x40xcomplex<f32>>
  %left = stablehlo.broadcast_in_dim %a, dims = [0, 1] : (tensor<40x48xcomplex<f32>>) -> tensor<40x48x40xcomplex<f32>>
  %right = stablehlo.broadcast_in_dim %b, dims = [1, 2] : (tensor<48x40xcomplex<f32>>) -> tensor<40x48x40xcomplex<f32>>
  %terms = stablehlo.multiply %left, %right : tensor<40x48x40xcomplex<f32>>
  %nothing = stablehlo.constant dense<(0.0, 0.0)> : tensor<complex<f32>>
  %sums = stablehlo.reduce(%terms init: %nothing) applies stablehlo.add across dimensions = [1]
    : (tensor<40x48x40xcomplex<f32>>, tensor<complex<f32>>) -> tensor<40x40xcomplex<f32>>
  %same = stablehlo.compare EQ, %product, %sums : (tensor<40x40xcomplex<f32>>, tensor<40x40xcomplex<f32>>) -> tensor<40x40xi1>
  %first = stablehlo.reduce(%same init: %true) applies stablehlo.and across dimensions = [0, 1]
    : (tensor<40x40xi1>, tensor<i1>) -> tensor<i1>

  %image = stablehlo.reshape %numbers : (tensor<1920xf32>) -> tensor<2x10x6x16xf32>
  %filter = stablehlo.reshape %others : (tensor<1920xf32>) -> tensor<5x2x16x12xf32>
  %phases = stablehlo.convolution(%image, %filter) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
    window = {pad = [[3, -1], [-2, 4]], lhs_dilate = [2, 3]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
    : (tensor<2x10x6x16xf32>, tensor<5x2x16x12xf32>) -> tensor<2x17x17x12xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %padded = stablehlo.pad %image, %zero, low = [0, 3, -2, 0], high = [0, -1, 4, 0], interior = [0, 1, 2, 0]
    : (tensor<2x10x6x16xf32>, tensor<f32>) -> tensor<2x21x18x16xf32>
  %plain = stablehlo.convolution(%padded, %filter) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
    window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
    : (tensor<2x21x18x16xf32>, tensor<5x2x16x12xf32>) -> tensor<2x17x17x12xf32>
  %alike = stablehlo.compare EQ, %phases, %plain : (tensor<2x17x17x12xf32>, tensor<2x17x17x12xf32>) -> tensor<2x17x17x12xi1>
  %second = stablehlo.reduce(%alike init: %true) applies stablehlo.and across dimensions = [0, 1, 2, 3]
    : (tensor<2x17x17x12xi1>, tensor<i1>) -> tensor<i1>
  return %first, %second : tensor<i1>, tensor<i1>
}
