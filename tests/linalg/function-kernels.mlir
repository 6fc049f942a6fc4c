// With kernels, the functions that have no polynomial are marked for the JIT's, and no longer keep a loop scalar.
// RUN: stratir opt %s --optimize-for-cpu='kernels vector-bits=256' | FileCheck %s
// RUN: stratir opt %s --optimize-for-cpu='vector-bits=256' | FileCheck %s --check-prefix=ALONE
// RUN: stratir run -O %s | FileCheck %s --check-prefix=RESULT

// CHECK: math.atan2 {{.*}} fastmath<afn> : vector<
// CHECK: math.sin {{.*}} fastmath<afn> : vector<
// ALONE: math.sin %{{[0-9]+}} : f64
// RESULT: 7.071068e-01
func.func private @sines(%y: tensor<103xf64>, %x: tensor<103xf64>) -> tensor<103xf64> attributes {no_inline} {
  %angles = math.atan2 %y, %x : tensor<103xf64>
  %sines = math.sin %angles : tensor<103xf64>
  return %sines : tensor<103xf64>
}

func.func @main() -> f64 {
  %y = arith.constant dense<2.0> : tensor<103xf64>
  %x = arith.constant dense<-2.0> : tensor<103xf64>
  %sines = call @sines(%y, %x) : (tensor<103xf64>, tensor<103xf64>) -> tensor<103xf64>
  %c50 = arith.constant 50 : index
  %one = tensor.extract %sines[%c50] : tensor<103xf64>
  return %one : f64
}
