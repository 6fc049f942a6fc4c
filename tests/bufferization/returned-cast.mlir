// A function returns its argument with another type, which the caller's ops rely on.
// RUN: stratir opt %s --one-shot-bufferize=bufferize-function-boundaries
// RUN: stratir run %s | FileCheck %s

func.func private @forget(%t: tensor<3x2xi32>) -> tensor<?x2xi32> {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %updated = tensor.insert %nine into %t[%c0, %c0] : tensor<3x2xi32>
  %open = tensor.cast %updated : tensor<3x2xi32> to tensor<?x2xi32>
  return %open : tensor<?x2xi32>
}

// CHECK: 9, 3, 5]
// CHECK-NEXT: [2, 4, 6]
func.func @main() -> tensor<2x?xi32> {
  %c3 = arith.constant 3 : index
  %t = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %open = call @forget(%t) : (tensor<3x2xi32>) -> tensor<?x2xi32>
  %empty = tensor.empty(%c3) : tensor<2x?xi32>
  %turned = linalg.transpose ins(%open : tensor<?x2xi32>) outs(%empty : tensor<2x?xi32>) permutation = [1, 0]
  return %turned : tensor<2x?xi32>
}
