// RUN: stratir opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: func.func @masks
// CHECK-DAG:     %[[NONE:.*]] = arith.constant dense<false> : vector<4x3xi1>
// CHECK-DAG:     %[[BOX:.*]] = vector.constant_mask [3, 2] : vector<3x4xi1>
// CHECK-DAG:     %[[PART:.*]] = vector.constant_mask [1, 2] : vector<2x2xi1>
// CHECK:         return %[[NONE]], %[[BOX]], %[[PART]]
func.func @masks(%n: index) -> (vector<4x3xi1>, vector<3x4xi1>, vector<2x2xi1>) {
  %below = arith.constant -1 : index
  %two = arith.constant 2 : index
  %far = arith.constant 4294967296 : index
  %0 = vector.create_mask %n, %below : vector<4x3xi1>
  %1 = vector.create_mask %two, %far : vector<4x3xi1>
  %2 = vector.transpose %1, [1, 0] : vector<4x3xi1> to vector<3x4xi1>
  %3 = vector.extract_strided_slice %1 {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<4x3xi1> to vector<2x2xi1>
  return %0, %2, %3 : vector<4x3xi1>, vector<3x4xi1>, vector<2x2xi1>
}

// CHECK-LABEL: func.func @known_lanes
// CHECK-NEXT:    %[[A:.*]] = vector.load %arg0[%arg1]
// CHECK-NEXT:    %[[B:.*]] = vector.maskedload %arg0[%arg1], %arg3, %arg2
// CHECK-NEXT:    %[[ALL:.*]] = vector.reduction <add>, %arg2
// CHECK-NEXT:    return %[[A]], %arg2, %[[B]], %[[ALL]]
func.func @known_lanes(%m: memref<?xf32>, %i: index, %v: vector<4xf32>, %k: vector<4xi1>)
    -> (vector<4xf32>, vector<4xf32>, vector<4xf32>, f32) {
  %all = vector.constant_mask [4] : vector<4xi1>
  %none = vector.constant_mask [0] : vector<4xi1>
  %step = vector.step : vector<4xindex>
  %0 = vector.maskedload %m[%i], %all, %v : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %1 = vector.expandload %m[%i], %none, %v : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %2 = vector.gather %m[%i] [%step], %k, %v : memref<?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %m[%i], %none, %v : memref<?xf32>, vector<4xi1>, vector<4xf32>
  %3 = vector.mask %all { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %0, %1, %2, %3 : vector<4xf32>, vector<4xf32>, vector<4xf32>, f32
}

// A read gives what was written only if it pads nothing and neither has a mask.
// CHECK-LABEL: func.func @forwarding
// CHECK:         %[[W:.*]] = vector.transfer_write %arg1, %arg0[%arg2] :
// CHECK-NEXT:    %[[PADDED:.*]] = vector.transfer_read %[[W]]
// CHECK-NEXT:    %[[MASKED:.*]] = vector.mask
// CHECK-NEXT:    return %arg1, %[[PADDED]], %[[MASKED]], %arg0
func.func @forwarding(%t: tensor<6xf32>, %v: vector<4xf32>, %i: index, %p: f32, %k: vector<4xi1>)
    -> (vector<4xf32>, vector<4xf32>, vector<4xf32>, tensor<6xf32>) {
  %two = arith.constant 2 : index
  %inside = vector.transfer_write %v, %t[%two] : vector<4xf32>, tensor<6xf32>
  %0 = vector.transfer_read %inside[%two], %p : tensor<6xf32>, vector<4xf32>
  %anywhere = vector.transfer_write %v, %t[%i] : vector<4xf32>, tensor<6xf32>
  %1 = vector.transfer_read %anywhere[%i], %p : tensor<6xf32>, vector<4xf32>
  %2 = vector.mask %k { vector.transfer_read %inside[%two], %p : tensor<6xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  %old = vector.transfer_read %t[%i], %p : tensor<6xf32>, vector<4xf32>
  %3 = vector.transfer_write %old, %t[%i] : vector<4xf32>, tensor<6xf32>
  return %0, %1, %2, %3 : vector<4xf32>, vector<4xf32>, vector<4xf32>, tensor<6xf32>
}

// CHECK-LABEL: func.func @moves
// CHECK-NEXT:    %[[C:.*]] = arith.constant dense<{{\[}}[2, 5], [3, 6]]> : vector<2x2xi8>
// CHECK-NEXT:    return %arg0, %arg0, %[[C]]
func.func @moves(%m: vector<2x4xi8>) -> (vector<2x4xi8>, vector<2x4xi8>, vector<2x2xi8>) {
  %0 = vector.transpose %m, [1, 0] : vector<2x4xi8> to vector<4x2xi8>
  %1 = vector.transpose %0, [1, 0] : vector<4x2xi8> to vector<2x4xi8>
  %2:2 = vector.deinterleave %m : vector<2x4xi8> -> vector<2x2xi8>
  %3 = vector.interleave %2#0, %2#1 : vector<2x2xi8> -> vector<2x4xi8>
  %c = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi8>
  %4 = vector.transpose %c, [1, 0] : vector<2x3xi8> to vector<3x2xi8>
  %5 = vector.extract_strided_slice %4 {offsets = [1], sizes = [2], strides = [1]} : vector<3x2xi8> to vector<2x2xi8>
  return %1, %3, %5 : vector<2x4xi8>, vector<2x4xi8>, vector<2x2xi8>
}

// CHECK-LABEL: func.func @single_elements
// CHECK-NEXT:    %[[ROW:.*]] = vector.shape_cast %arg0
// CHECK-NEXT:    arith.muli %arg1, %[[ROW]]
// CHECK-NEXT:    vector.mask %arg2 { vector.multi_reduction
func.func @single_elements(%m: vector<3x1xi8>, %acc: vector<3xi8>, %k: vector<3x1xi1>) -> (vector<3xi8>, vector<3xi8>) {
  %0 = vector.multi_reduction <mul>, %m, %acc [1] : vector<3x1xi8> to vector<3xi8>
  %1 = vector.mask %k { vector.multi_reduction <mul>, %m, %acc [1] : vector<3x1xi8> to vector<3xi8> } : vector<3x1xi1> -> vector<3xi8>
  return %0, %1 : vector<3xi8>, vector<3xi8>
}
