// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s

// The bits are those that each generator's authors give for a key and a counter of zeros.
// CHECK: [0, 1]
// CHECK-NEXT: [1797259609, 2579123966]
// CHECK-NEXT: [0, 1, 0]
// CHECK-NEXT: [1713891541, 3781805453, 3159862348, 2600524760]
func.func @main() -> (tensor<2xui64>, tensor<2xui32>, tensor<3xui64>, tensor<4xui32>) {
  %two = stablehlo.constant dense<0> : tensor<2xui64>
  %three = stablehlo.constant dense<0> : tensor<3xui64>
  %0:2 = stablehlo.rng_bit_generator %two, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<2xui32>)
  %1:2 = stablehlo.rng_bit_generator %three, algorithm = PHILOX : (tensor<3xui64>) -> (tensor<3xui64>, tensor<4xui32>)
  return %0#0, %0#1, %1#0, %1#1 : tensor<2xui64>, tensor<2xui32>, tensor<3xui64>, tensor<4xui32>
}
