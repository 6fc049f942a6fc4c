// RUN: stratir run %s | FileCheck %s

// An exclusive or must meet its initial value once, so it is not cut into parts.
// CHECK: true
func.func @main() -> tensor<i1> {
  %x = stablehlo.constant dense<false> : tensor<257x256xi1>
  %t = stablehlo.constant dense<true> : tensor<i1>
  %r = "stablehlo.reduce"(%x, %t) ({ ^bb0(%a: tensor<i1>, %b: tensor<i1>):
    %c = stablehlo.compare NE, %a, %b : (tensor<i1>, tensor<i1>) -> tensor<i1>
    stablehlo.return %c : tensor<i1> }) {dimensions = array<i64: 0, 1>} : (tensor<257x256xi1>, tensor<i1>) -> tensor<i1>
  return %r : tensor<i1>
}
