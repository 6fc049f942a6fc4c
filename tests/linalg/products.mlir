// The kernels give what plain loops give, on small integers whose sums are exact in any order.
// RUN: stratir run %s --output=%t.0 --output=%t.1 --output=%t.2 --output=%t.3
// RUN: stratir run -O %s --output=%t.4 --output=%t.5 --output=%t.6 --output=%t.7
// RUN: diff %t.0 %t.4
// RUN: diff %t.1 %t.5
// RUN: diff %t.2 %t.6
// RUN: diff %t.3 %t.7
// RUN: stratir opt %s --optimize-for-cpu=kernels | FileCheck %s
// RUN: stratir translate --mlir-to-llvmir -O %s | FileCheck %s --check-prefix=ALONE --implicit-check-not=stratir.product

// The last is too small for a call.
// CHECK-COUNT-3: call @stratir.product.f
// ALONE: define {{.*}} @main
func.func private @open(%a: tensor<?x?xf64>, %b: tensor<?x?xf64>, %c: tensor<?x?xf64>) -> tensor<?x?xf64> attributes {no_inline} {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf64>, tensor<?x?xf64>) outs(%c : tensor<?x?xf64>) -> tensor<?x?xf64>
  return %r : tensor<?x?xf64>
}

func.func @main() -> (tensor<?x?xf64>, tensor<2x4x5x9xf32>, tensor<3x17x17xf32>, tensor<17xf32>) {
  %square = tensor.generate {
  ^bb0(%i0: index, %i1: index):
    %n = affine.apply affine_map<(d0, d1) -> ((d0 * 3 + d1 * 5) mod 11 - 5)>(%i0, %i1)
    %w = arith.index_cast %n : index to i32
    %x = arith.sitofp %w : i32 to f64
    tensor.yield %x : f64
  } : tensor<37x37xf64>
  // The destination is also both factors.
  %any = tensor.cast %square : tensor<37x37xf64> to tensor<?x?xf64>
  %first = func.call @open(%any, %any, %any) : (tensor<?x?xf64>, tensor<?x?xf64>, tensor<?x?xf64>) -> tensor<?x?xf64>

  %image = tensor.generate {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    %n = affine.apply affine_map<(d0, d1, d2, d3) -> ((d0 * 1 + d1 * 3 + d2 * 5 + d3 * 7) mod 11 - 5)>(%i0, %i1, %i2, %i3)
    %w = arith.index_cast %n : index to i32
    %x = arith.sitofp %w : i32 to f32
    tensor.yield %x : f32
  } : tensor<2x11x12x3xf32>
  %filter = tensor.generate {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    %n = affine.apply affine_map<(d0, d1, d2, d3) -> ((d0 * 4 + d1 * 6 + d2 * 8 + d3 * 10) mod 11 - 5)>(%i0, %i1, %i2, %i3)
    %w = arith.index_cast %n : index to i32
    %x = arith.sitofp %w : i32 to f32
    tensor.yield %x : f32
  } : tensor<3x2x3x9xf32>
  %bias = tensor.generate {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    %n = affine.apply affine_map<(d0, d1, d2, d3) -> ((d0 * 2 + d1 * 4 + d2 * 6 + d3 * 8) mod 11 - 5)>(%i0, %i1, %i2, %i3)
    %w = arith.index_cast %n : index to i32
    %x = arith.sitofp %w : i32 to f32
    tensor.yield %x : f32
  } : tensor<2x4x5x9xf32>
  %second = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<[2, 3]> : tensor<2xi64>}
    ins(%image, %filter : tensor<2x11x12x3xf32>, tensor<3x2x3x9xf32>) outs(%bias : tensor<2x4x5x9xf32>) -> tensor<2x4x5x9xf32>

  %batch = tensor.generate {
  ^bb0(%i0: index, %i1: index, %i2: index):
    %n = affine.apply affine_map<(d0, d1, d2) -> ((d0 * 5 + d1 * 7 + d2 * 9) mod 11 - 5)>(%i0, %i1, %i2)
    %w = arith.index_cast %n : index to i32
    %x = arith.sitofp %w : i32 to f32
    tensor.yield %x : f32
  } : tensor<3x17x130xf32>
  %sums = tensor.generate {
  ^bb0(%i0: index, %i1: index, %i2: index):
    %n = affine.apply affine_map<(d0, d1, d2) -> ((d0 * 6 + d1 * 8 + d2 * 10) mod 11 - 5)>(%i0, %i1, %i2)
    %w = arith.index_cast %n : index to i32
    %x = arith.sitofp %w : i32 to f32
    tensor.yield %x : f32
  } : tensor<3x17x17xf32>
  %odd = tensor.extract_slice %batch[0, 0, 1] [3, 17, 65] [1, 1, 2] : tensor<3x17x130xf32> to tensor<3x17x65xf32>
  %empty = tensor.empty() : tensor<3x65x17xf32>
  %turned = linalg.transpose ins(%odd : tensor<3x17x65xf32>) outs(%empty : tensor<3x65x17xf32>) permutation = [0, 2, 1]
  %third = linalg.batch_matmul ins(%odd, %turned : tensor<3x17x65xf32>, tensor<3x65x17xf32>)
    outs(%sums : tensor<3x17x17xf32>) -> tensor<3x17x17xf32>

  %matrix = tensor.extract_slice %batch[2, 0, 0] [1, 17, 130] [1, 1, 1] : tensor<3x17x130xf32> to tensor<17x130xf32>
  %row = tensor.extract_slice %batch[1, 3, 0] [1, 1, 130] [1, 1, 1] : tensor<3x17x130xf32> to tensor<130xf32>
  %column = tensor.extract_slice %sums[1, 0, 4] [1, 17, 1] [1, 1, 1] : tensor<3x17x17xf32> to tensor<17xf32>
  %fourth = linalg.matvec ins(%matrix, %row : tensor<17x130xf32>, tensor<130xf32>) outs(%column : tensor<17xf32>) -> tensor<17xf32>
  return %first, %second, %third, %fourth : tensor<?x?xf64>, tensor<2x4x5x9xf32>, tensor<3x17x17xf32>, tensor<17xf32>
}
