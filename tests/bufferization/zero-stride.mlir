// All elements of the slice are one of its source, so it cannot be updated where it lies.
// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s

func.func @add(%all: tensor<9xi32>, %stride: index) -> tensor<9xi32> attributes {no_inline} {
  %own = arith.addi %all, %all : tensor<9xi32>
  %slice = tensor.extract_slice %own[2] [9] [%stride] : tensor<9xi32> to tensor<9xi32>
  %sum = linalg.add ins(%slice, %all : tensor<9xi32>, tensor<9xi32>) outs(%slice : tensor<9xi32>) -> tensor<9xi32>
  return %sum : tensor<9xi32>
}

// CHECK: [7, 8, 9, 10, 11, 12, 13, 14, 15]
func.func @main() -> tensor<9xi32> {
  %c0 = arith.constant 0 : index
  %all = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 8, 9]> : tensor<9xi32>
  %sum = call @add(%all, %c0) : (tensor<9xi32>, index) -> tensor<9xi32>
  return %sum : tensor<9xi32>
}
