// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s

func.func private @open(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> f32 attributes {no_inline} {
  %c1 = arith.constant 1 : index
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %one = tensor.extract %r[%c1, %c1] : tensor<?x?xf32>
  return %one : f32
}

func.func private @of(%size: index, %a: f32, %b: f32, %c: f32) -> f32 {
  %lhs = tensor.splat %a[%size, %size] : tensor<?x?xf32>
  %rhs = tensor.splat %b[%size, %size] : tensor<?x?xf32>
  %sum = tensor.splat %c[%size, %size] : tensor<?x?xf32>
  %r = call @open(%lhs, %rhs, %sum) : (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>) -> f32
  return %r : f32
}

func.func private @without_terms(%size: index, %none: index) -> f32 attributes {no_inline} {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %lhs = tensor.empty(%size, %none) : tensor<?x?xf32>
  %rhs = tensor.empty(%none, %size) : tensor<?x?xf32>
  %empty = tensor.empty(%size, %size) : tensor<?x?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x?xf32>) -> tensor<?x?xf32>
  %r = linalg.matmul ins(%lhs, %rhs : tensor<?x?xf32>, tensor<?x?xf32>) outs(%zeros : tensor<?x?xf32>) -> tensor<?x?xf32>
  %one = tensor.extract %r[%c1, %c1] : tensor<?x?xf32>
  return %one : f32
}

// A sum of nothing but -0 keeps its sign, and one of +0 does not. The third is too small for the library.
// The last has no terms, and likely gets the memory of the third.
// CHECK: {{^}}-0.0
// CHECK-NEXT: {{^}}0.0
// CHECK-NEXT: {{^}}14.0
// CHECK-NEXT: {{^}}0.0
func.func @main() -> (f32, f32, f32, f32) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c20 = arith.constant 20 : index
  %minus = arith.constant -0.0 : f32
  %two = arith.constant 2.0 : f32
  %negative = call @of(%c20, %minus, %two, %minus) : (index, f32, f32, f32) -> f32
  %positive = call @of(%c20, %minus, %minus, %minus) : (index, f32, f32, f32) -> f32
  %small = call @of(%c3, %two, %two, %two) : (index, f32, f32, f32) -> f32
  %empty = call @without_terms(%c3, %c0) : (index, index) -> f32
  return %negative, %positive, %small, %empty : f32, f32, f32, f32
}
