// RUN: stratir opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: func.func @past_insertions
// CHECK-NEXT:    %[[A:.*]] = vector.extract %arg1[%arg2] : f32 from vector<4xf32>
// CHECK-NEXT:    %[[B:.*]] = vector.extract %arg0[2, 3] : f32 from vector<3x4xf32>
// CHECK-NEXT:    return %[[A]], %[[B]]
func.func @past_insertions(%m: vector<3x4xf32>, %row: vector<4xf32>, %i: index) -> (f32, f32) {
  %0 = vector.insert %row, %m[1] : vector<4xf32> into vector<3x4xf32>
  %1 = vector.extract %0[1, %i] : f32 from vector<3x4xf32>
  %2 = vector.extract %0[2] : vector<4xf32> from vector<3x4xf32>
  %3 = vector.extract %2[3] : f32 from vector<4xf32>
  return %1, %3 : f32, f32
}

// CHECK-LABEL: func.func @before_broadcast_and_cast
// CHECK-NEXT:    %[[A:.*]] = vector.extract %arg0[2, 0] : f32 from vector<3x1xf32>
// CHECK-NEXT:    %[[B:.*]] = vector.extract %arg1[1, 2] : vector<2xf32> from vector<2x3x2xf32>
// CHECK-NEXT:    return %[[A]], %[[B]]
func.func @before_broadcast_and_cast(%column: vector<3x1xf32>, %cube: vector<2x3x2xf32>) -> (f32, vector<2xf32>) {
  %0 = vector.broadcast %column : vector<3x1xf32> to vector<2x3x4xf32>
  %1 = vector.extract %0[1, 2, 3] : f32 from vector<2x3x4xf32>
  %2 = vector.shape_cast %cube : vector<2x3x2xf32> to vector<12xf32>
  %3 = vector.shape_cast %2 : vector<12xf32> to vector<6x2xf32>
  %4 = vector.extract %3[5] : vector<2xf32> from vector<6x2xf32>
  return %1, %4 : f32, vector<2xf32>
}

// A stretched column is not in the order of a repeated row.
// CHECK-LABEL: func.func @cast_of_broadcast
// CHECK-NEXT:    vector.broadcast %arg0 : vector<2xf32> to vector<6x2xf32>
// CHECK-NEXT:    vector.broadcast %arg1 : vector<2x1xf32> to vector<2x2xf32>
// CHECK-NEXT:    vector.shape_cast
func.func @cast_of_broadcast(%row: vector<2xf32>, %column: vector<2x1xf32>) -> (vector<6x2xf32>, vector<2x2x1xf32>) {
  %0 = vector.broadcast %row : vector<2xf32> to vector<2x3x2xf32>
  %1 = vector.shape_cast %0 : vector<2x3x2xf32> to vector<6x2xf32>
  %2 = vector.broadcast %column : vector<2x1xf32> to vector<2x2xf32>
  %3 = vector.shape_cast %2 : vector<2x2xf32> to vector<2x2x1xf32>
  return %1, %3 : vector<6x2xf32>, vector<2x2x1xf32>
}

// CHECK-LABEL: func.func @each_element_set
// CHECK-NEXT:    vector.from_elements %arg2, %arg1 : vector<2xi8>
// CHECK-NEXT:    return
func.func @each_element_set(%v: vector<2xi8>, %a: i8, %b: i8) -> vector<2xi8> {
  %0 = vector.insert %a, %v[0] : i8 into vector<2xi8>
  %1 = vector.insert %b, %0[0] : i8 into vector<2xi8>
  %2 = vector.insert %a, %1[1] : i8 into vector<2xi8>
  return %2 : vector<2xi8>
}

// CHECK-LABEL: func.func @one_element
// CHECK-NEXT:    %[[E:.*]] = vector.extract %arg0[0]
// CHECK-NEXT:    arith.mulf %arg1, %[[E]] fastmath<nnan>
func.func @one_element(%v: vector<1xf32>, %acc: f32) -> f32 {
  %0 = vector.reduction <mul>, %v, %acc fastmath<nnan> : vector<1xf32> into f32
  return %0 : f32
}

// CHECK-LABEL: func.func @constants
// CHECK-DAG:     arith.constant 3 : i16
// CHECK-DAG:     arith.constant dense<{{.}}[3, 4], [3, 4]]>
// CHECK-DAG:     arith.constant dense<65537> : vector<2xi32>
// CHECK-NEXT:    return
func.func @constants() -> (i16, vector<2x2xi16>, vector<2xi32>) {
  %held = arith.constant dense_resource<square> : vector<2x2xi16>
  %0 = vector.extract %held[1, 0] : i16 from vector<2x2xi16>
  %1 = vector.extract %held[1] : vector<2xi16> from vector<2x2xi16>
  %2 = vector.insert %1, %held[0] : vector<2xi16> into vector<2x2xi16>
  %ones = arith.constant dense<1> : vector<4xi16>
  %3 = vector.bitcast %ones : vector<4xi16> to vector<2xi32>
  return %0, %2, %3 : i16, vector<2x2xi16>, vector<2xi32>
}

{-#
  dialect_resources: { builtin: { square: "0x020000000100020003000400" } }
#-}
