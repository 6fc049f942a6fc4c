// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s --repeat=2 | FileCheck %s

// CHECK{LITERAL}:      [[5, 6],
// CHECK-NEXT:           [1, 2]] : tensor<2x2xsi32>
// CHECK-NEXT{LITERAL}: [[5, 6],
// CHECK-NEXT:           [3, 4],
// CHECK-NEXT:           [1, 2]] : tensor<3x2xsi32>
// CHECK-NEXT:          [0, 2, 4, 6, 40, 2, 4, 6] : tensor<8xsi32>
// CHECK-NEXT:          [1065353216, 3221225472] : tensor<2xui32>
// CHECK-NEXT{LITERAL}: [[1, 2, 3],
// CHECK-NEXT:           [4, 5, 6]] : tensor<2x3xsi32>
// CHECK-NEXT:          [] : tensor<0xf32>
// CHECK-NEXT:          [(1.5, -2.0)] : tensor<1xcomplex<f32>>
// CHECK-NEXT:          true
func.func @main() -> (tensor<2x2xi32>, tensor<3x2xi32>, tensor<?xi32>, tensor<2xui32>, tensor<?x?xi32>, tensor<?xf32>, tensor<1xcomplex<f32>>, i1) {
  %c0 = arith.constant 0 : index
  %ten = arith.constant 10 : i32
  %rows = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %last_first = arith.constant dense<[[2], [0]]> : tensor<2x1xi8>
  %first_last = arith.constant dense<[[0], [2]]> : tensor<2x1xindex>
  %gathered = tensor.gather %rows[%last_first] gather_dims([0]) : (tensor<3x2xi32>, tensor<2x1xi8>) -> tensor<2x2xi32>
  %scattered = tensor.scatter %gathered into %rows[%first_last] scatter_dims([0]) unique
    : (tensor<2x2xi32>, tensor<3x2xi32>, tensor<2x1xindex>) -> tensor<3x2xi32>

  %column = tensor.extract_slice %rows[0, 1] [3, 1] [1, 1] : tensor<3x2xi32> to tensor<3xi32>
  %padded = tensor.pad %column low[1] high[1] {
  ^bb0(%i: index):
    %place = arith.index_cast %i : index to i32
    %tens = arith.muli %place, %ten : i32
    %middle = arith.constant 20 : i32
    %is_padding = arith.cmpi ne, %tens, %middle : i32
    cf.assert %is_padding, "the body ran for an element of the source"
    tensor.yield %tens : i32
  } : tensor<3xi32> to tensor<5xi32>
  %joined = tensor.concat dim(0) %padded, %column : (tensor<5xi32>, tensor<3xi32>) -> tensor<?xi32>

  %floats = arith.constant dense<[1.0, -2.0]> : tensor<2xf32>
  %bits = tensor.bitcast %floats : tensor<2xf32> to tensor<2xui32>
  %shape = arith.constant dense<[2, 3]> : tensor<2xi32>
  %wide = tensor.reshape %rows(%shape) : (tensor<3x2xi32>, tensor<2xi32>) -> tensor<?x?xi32>
  %half = arith.constant 0.5 : f32
  %nothing = tensor.splat %half[%c0] : tensor<?xf32>
  %number = complex.constant [1.5 : f32, -2.0 : f32] : complex<f32>
  %numbers = tensor.from_elements %number : tensor<1xcomplex<f32>>
  %yes = arith.constant true
  return %gathered, %scattered, %joined, %bits, %wide, %nothing, %numbers, %yes
    : tensor<2x2xi32>, tensor<3x2xi32>, tensor<?xi32>, tensor<2xui32>, tensor<?x?xi32>, tensor<?xf32>, tensor<1xcomplex<f32>>, i1
}
