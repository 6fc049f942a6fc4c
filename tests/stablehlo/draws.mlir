// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s

func.func private @sum(%x: tensor<10000xf64>) -> tensor<f64> {
  %zero = stablehlo.constant dense<0.0> : tensor<f64>
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0]
    : (tensor<10000xf64>, tensor<f64>) -> tensor<f64>
  return %sum : tensor<f64>
}

// The integers 1 and 2 average 1.5. Two normal draws with a deviation of 2 differ by a mean square of 8.
// CHECK: {{^(149|150)[0-9][0-9]\.0$}}
// CHECK-NEXT: {{^(7[7-9]|8[0-2])[0-9][0-9][0-9]\.}}
func.func @main() -> (tensor<f64>, tensor<f64>) {
  %shape = stablehlo.constant dense<10000> : tensor<1xi64>
  %one = stablehlo.constant dense<1> : tensor<i8>
  %three = stablehlo.constant dense<3> : tensor<i8>
  %two = stablehlo.constant dense<2.0> : tensor<f64>
  %dice = stablehlo.rng %one, %three, %shape, distribution = UNIFORM
    : (tensor<i8>, tensor<i8>, tensor<1xi64>) -> tensor<10000xi8>
  %floats = stablehlo.convert %dice : (tensor<10000xi8>) -> tensor<10000xf64>
  %x = stablehlo.rng %two, %two, %shape, distribution = NORMAL
    : (tensor<f64>, tensor<f64>, tensor<1xi64>) -> tensor<10000xf64>
  %y = stablehlo.rng %two, %two, %shape, distribution = NORMAL
    : (tensor<f64>, tensor<f64>, tensor<1xi64>) -> tensor<10000xf64>
  %gaps = stablehlo.subtract %x, %y : tensor<10000xf64>
  %squares = stablehlo.multiply %gaps, %gaps : tensor<10000xf64>
  %0 = call @sum(%floats) : (tensor<10000xf64>) -> tensor<f64>
  %1 = call @sum(%squares) : (tensor<10000xf64>) -> tensor<f64>
  return %0, %1 : tensor<f64>, tensor<f64>
}
