// RUN: stratir opt %s --convert-elementwise-to-linalg --convert-tensor-to-linalg --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @elementwise
// CHECK: [[EMPTY:%.*]] = tensor.empty(%{{.*}}) : tensor<?xi1>
// CHECK: outs([[EMPTY]] : tensor<?xi1>)
// CHECK: arith.cmpf olt, %in, %in{{.*}} : f32
// CHECK: indexing_maps = [affine_map<(d0) -> ()>, {{.*}} outs(%arg0 : tensor<?xf32>)
// CHECK: arith.select %in, {{.*}} : f32
func.func @elementwise(%a: tensor<?xf32>, %b: tensor<?xf32>, %flag: i1) -> (tensor<?xi1>, tensor<?xf32>) {
  %0 = arith.cmpf olt, %a, %b : tensor<?xf32>
  %1 = arith.select %flag, %a, %b : tensor<?xf32>
  return %0, %1 : tensor<?xi1>, tensor<?xf32>
}

// CHECK-LABEL: @constant_padding
// CHECK: [[FILLED:%.*]] = linalg.fill
// CHECK: tensor.insert_slice %arg0 into [[FILLED]][1] [%{{.*}}] [1]
func.func @constant_padding(%a: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tensor.pad %a low[1] high[2] {
  ^bb0(%i: index):
    %zero = arith.constant 0.0 : f32
    tensor.yield %zero : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// The body would divide by zero at the source's first element.
// CHECK-LABEL: @computed_padding
// CHECK: scf.if
// CHECK-NEXT: tensor.extract %arg0
// CHECK: else
// CHECK-NEXT: arith.divui
func.func @computed_padding(%a: tensor<2xindex>, %n: index) -> tensor<4xindex> {
  %0 = tensor.pad %a low[0] high[2] {
  ^bb0(%i: index):
    %quotient = arith.divui %n, %i : index
    tensor.yield %quotient : index
  } : tensor<2xindex> to tensor<4xindex>
  return %0 : tensor<4xindex>
}

// CHECK-LABEL: @only_padding
// CHECK: [[FILLED:%.*]] = linalg.fill
// CHECK-NEXT: return [[FILLED]]
func.func @only_padding(%a: tensor<0xf32>, %x: f32) -> tensor<1xf32> {
  %0 = tensor.pad %a low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<0xf32> to tensor<1xf32>
  return %0 : tensor<1xf32>
}

// CHECK-LABEL: @chain
// CHECK: [[FIRST:%.*]] = linalg.generic
// CHECK: linalg.generic {{.*}} ins([[FIRST]] : tensor<f32>)
func.func @chain(%a: tensor<f32>) -> tensor<f32> {
  %0 = math.exp %a : tensor<f32>
  %1 = arith.negf %0 : tensor<f32>
  return %1 : tensor<f32>
}
