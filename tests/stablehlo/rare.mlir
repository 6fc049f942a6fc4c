// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s
// RUN: stratir opt %s | stratir opt --mlir-print-op-generic | stratir run | FileCheck %s

// The ops that JAX seldom or never writes.
// CHECK: [1.0, 0.0, 2.0]
// CHECK-NEXT: [1.0, 0.0, 2.0]
// CHECK-NEXT: [7.0, 3.0]
// CHECK-NEXT: [6.0, 30.0]
// CHECK-NEXT: [16.0, 48.0]
// CHECK-NEXT: [6.0, -2.0]
// CHECK-NEXT: [6.0, 8.0, 2.0]
// CHECK-NEXT: [2.0, 5.0]
// CHECK-NEXT: [5.0, 6.0, -1.0]
// CHECK-NEXT: [1.0, 2.0, 3.0]
// CHECK-NEXT: {{^}}3{{$}}
// CHECK-NEXT: {{^}}0{{$}}
// CHECK-NEXT: {{^}}0{{$}}
// CHECK-NEXT: [1.0, 0.0, 4.0]
// CHECK-NEXT: [3.0, 0.0, -4.0]
// CHECK-NEXT: [0.5]
// CHECK-NEXT: [3.5]
// CHECK-NEXT: [4.0]
// CHECK-NEXT: [9.0]
// CHECK-NEXT: [-1.0, -0.0, -2.0]
// CHECK-NEXT: [-4.0, -0.0, 14.0]
// CHECK-NEXT: [10.0, 10.0, 6.0]
// CHECK-NEXT: [6.0, 8.0, 2.0]
// CHECK-NEXT: [true, true, false]
// CHECK-NEXT: [(0.0, 1.875), (0.0, 2.0)]
// CHECK-NEXT: [(1.0, 2.0)]
// CHECK-NEXT: [1, 0, 1, 0, 0, 0, 0, 0]
// CHECK-NEXT: [0, 0, 0, 0, 0, 0, 0, 1]
// CHECK-NEXT: [5, -128]
// CHECK-NEXT: [2.7182817, 1.0, 7.389056]
// CHECK-NEXT: {{^}}5.0{{$}}
func.func @main() -> (
    tensor<2x3xf32>, tensor<2xf32>, tensor<3x2xf32>, tensor<3xf32>, tensor<2xf32>, tensor<2x3xf32>, tensor<i32>,
    tensor<ui32>, tensor<ui32>, tensor<2x3xf32>, tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<2x3xf32>,
    tensor<3xf32>, tensor<3xf32>, tensor<3xi1>, tensor<2xcomplex<f32>>, tensor<1xcomplex<f64>>, tensor<2x8xi8>,
    tensor<2xi8>, tensor<3xf32>, tensor<f32>) {
  %a = stablehlo.constant dense<[[1.0, 2.0, 3.0], [5.0, 6.0, -1.0]]> : tensor<2x3xf32>
  %v = stablehlo.constant dense<[1.0, 0.0, 2.0]> : tensor<3xf32>
  %i = stablehlo.constant dense<[1, 0]> : tensor<2xi32>
  %s = stablehlo.constant dense<9.0> : tensor<f32>
  %var = stablehlo.constant dense<[3.0, 15.0, 0.0]> : tensor<3xf32>
  %x = stablehlo.constant dense<[[1.0], [7.0]]> : tensor<2x1xf32>
  %one = stablehlo.constant dense<[2.0]> : tensor<1xf32>
  %z = stablehlo.constant dense<[(1.0, 2.0)]> : tensor<1xcomplex<f64>>
  %k = stablehlo.constant dense<[5, -128]> : tensor<2xi8>
  %0 = stablehlo.broadcast %v, sizes = [2] : (tensor<3xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.dot %a, %v, precision = [HIGH, HIGH] : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2xf32>
  %2 = stablehlo.einsum %a, %a, config = "ab,cb->bc" : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<3x2xf32>
  %3 = stablehlo.unary_einsum %a, config = "ab->b" : (tensor<2x3xf32>) -> tensor<3xf32>
  %4 = "stablehlo.torch_index_select"(%a, %i) <{batch_dims = 1, dim = 1}> : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<2xf32>
  %5 = "stablehlo.torch_index_select"(%a, %i) <{batch_dims = 0, dim = 0}>
    : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  %6 = stablehlo.get_dimension_size %a, dim = 1 : (tensor<2x3xf32>) -> tensor<i32>
  %7 = stablehlo.replica_id : tensor<ui32>
  %8 = stablehlo.partition_id : tensor<ui32>
  %9 = "stablehlo.batch_norm_inference"(%a, %v, %v, %v, %var) <{epsilon = 1.0 : f32, feature_index = 1}>
    : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  %10:3 = "stablehlo.batch_norm_training"(%x, %one, %one) <{epsilon = 7.0 : f32, feature_index = 1}>
    : (tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>) -> (tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>)
  %11:3 = "stablehlo.batch_norm_grad"(%a, %v, %v, %var, %a) <{epsilon = 1.0 : f32, feature_index = 1}>
    : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2x3xf32>)
    -> (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>)
  %12 = "stablehlo.map"(%v, %var) <{dimensions = array<i64: 0>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %less = stablehlo.compare LT, %p, %q : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xi1>
  %halves = stablehlo.bitcast_convert %z : (tensor<1xcomplex<f64>>) -> tensor<1x2xcomplex<f32>>
  %13 = stablehlo.reshape %halves : (tensor<1x2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %14 = stablehlo.bitcast_convert %halves : (tensor<1x2xcomplex<f32>>) -> tensor<1xcomplex<f64>>
  %bits = stablehlo.bitcast_convert %k : (tensor<2xi8>) -> tensor<2x8xi1>
  %15 = stablehlo.convert %bits : (tensor<2x8xi1>) -> tensor<2x8xi8>
  %16 = stablehlo.bitcast_convert %bits : (tensor<2x8xi1>) -> tensor<2xi8>
  %17 = stablehlo.exponential %v {result_accuracy = #stablehlo.result_accuracy<atol = 1.0e-5, ulps = 1,
    mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : tensor<3xf32>
  %18 = stablehlo.dot_general %v, %v, contracting_dims = [0] x [0], algorithm = <lhs_precision_type = bf16,
    rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1,
    num_primitive_operations = 1, allow_imprecise_accumulation = false>
    : (tensor<3xf32>, tensor<3xf32>) -> tensor<f32>
  return
    %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10#0, %10#1, %10#2, %11#0, %11#1, %11#2, %12, %13, %14, %15, %16, %17,
    %18 :
    tensor<2x3xf32>, tensor<2xf32>, tensor<3x2xf32>, tensor<3xf32>, tensor<2xf32>, tensor<2x3xf32>, tensor<i32>,
    tensor<ui32>, tensor<ui32>, tensor<2x3xf32>, tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<2x3xf32>,
    tensor<3xf32>, tensor<3xf32>, tensor<3xi1>, tensor<2xcomplex<f32>>, tensor<1xcomplex<f64>>, tensor<2x8xi8>,
    tensor<2xi8>, tensor<3xf32>, tensor<f32>
}
