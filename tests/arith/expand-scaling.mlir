// RUN: stratir opt %s --arith-expand --split-input-file --verify-diagnostics | FileCheck %s

// The scale may be beyond the range of `f16`, where the product is not.
// CHECK-LABEL: func.func @extend
// CHECK-NEXT:    %[[SCALE:.*]] = arith.extf %arg1 : f8E8M0FNU to f32
// CHECK-NEXT:    %[[INPUT:.*]] = arith.extf %arg0 : f8E5M2 to f32
// CHECK-NEXT:    %[[PRODUCT:.*]] = arith.mulf %[[INPUT]], %[[SCALE]]
// CHECK-NEXT:    arith.truncf %[[PRODUCT]] : f32 to f16
func.func @extend(%x: f8E5M2, %scale: f8E8M0FNU) -> f16 {
  %0 = arith.scaling_extf %x, %scale : f8E5M2, f8E8M0FNU to f16
  return %0 : f16
}

// CHECK-LABEL: func.func @truncate
// CHECK-NEXT:    %[[POWER:.*]] = arith.truncf %arg1 : vector<2xf32> to vector<2xf8E8M0FNU>
// CHECK-NEXT:    %[[SCALE:.*]] = arith.extf %[[POWER]]
// CHECK-NEXT:    %[[QUOTIENT:.*]] = arith.divf %arg0, %[[SCALE]]
// CHECK-NEXT:    arith.truncf %[[QUOTIENT]] to_nearest_away : vector<2xf32> to vector<2xf4E2M1FN>
func.func @truncate(%x: vector<2xf32>, %scale: vector<2xf32>) -> vector<2xf4E2M1FN> {
  %0 = arith.scaling_truncf %x, %scale to_nearest_away : vector<2xf32>, vector<2xf32> to vector<2xf4E2M1FN>
  return %0 : vector<2xf4E2M1FN>
}

// -----

func.func @open(%x: tensor<?xi32>) -> tensor<?xi32> {
  // expected-error @+1 {{unless all its types have one static shape}}
  %0 = arith.ceildivsi %x, %x : tensor<?xi32>
  return %0 : tensor<?xi32>
}
