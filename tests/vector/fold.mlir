// RUN: stratir opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @traced
// CHECK-NEXT:    return %arg1, %arg0, %arg2, %arg2
func.func @traced(%a: f32, %b: f32, %c: f32, %i: index) -> (f32, f32, f32, f32) {
  %pair = vector.from_elements %a, %b : vector<2xf32>
  %all = vector.broadcast %c : f32 to vector<3xf32>
  %mixed = vector.shuffle %pair, %all [1, 0, 4, 0] : vector<2xf32>, vector<3xf32>
  %square = vector.shape_cast %mixed : vector<4xf32> to vector<2x2xf32>
  %changed = vector.insert %b, %square [1, 1] : f32 into vector<2x2xf32>
  %e:4 = vector.to_elements %changed : vector<2x2xf32>
  %any = vector.extract %all[%i] : f32 from vector<3xf32>
  return %e#0, %e#1, %e#2, %any : f32, f32, f32, f32
}

// A dynamic position may be any element.
// CHECK-LABEL: @unknown_position
// CHECK:         %[[FIRST:.*]] = vector.extract %{{.*}}[0]
// CHECK-NEXT:    return %[[FIRST]], %arg1
func.func @unknown_position(%a: f32, %b: f32, %i: index) -> (f32, f32) {
  %pair = vector.from_elements %a, %a : vector<2xf32>
  %changed = vector.insert %b, %pair [%i] : f32 into vector<2xf32>
  %first = vector.extract %changed[0] : f32 from vector<2xf32>
  %same = vector.extract %changed[%i] : f32 from vector<2xf32>
  return %first, %same : f32, f32
}

// CHECK-LABEL: @constant_positions
// CHECK:         %[[POISON:.*]] = ub.poison : f32
// CHECK:         %[[INSIDE:.*]] = vector.extract %arg0[%arg2, 3]
// CHECK-NEXT:    %[[FAR:.*]] = vector.extract %arg1[%
// CHECK-NEXT:    return %[[INSIDE]], %[[POISON]], %[[FAR]]
func.func @constant_positions(%v: vector<2x4xf32>, %long: vector<[2]xf32>, %i: index) -> (f32, f32, f32) {
  %three = arith.constant 3 : index
  %inside = vector.extract %v[%i, %three] : f32 from vector<2x4xf32>
  %outside = vector.extract %v[%three, 0] : f32 from vector<2x4xf32>
  %far = vector.extract %long[%three] : f32 from vector<[2]xf32>
  return %inside, %outside, %far : f32, f32, f32
}

// CHECK-LABEL: @round_trips
// CHECK-NEXT:    return %arg0, %arg0, %arg0, %arg0
func.func @round_trips(%v: vector<2xf32>, %w: vector<2xf32>, %i: index)
    -> (vector<2xf32>, vector<2xf32>, vector<2xf32>, vector<2xf32>) {
  %e:2 = vector.to_elements %v : vector<2xf32>
  %rebuilt = vector.from_elements %e#0, %e#1 : vector<2xf32>
  %picked = vector.shuffle %w, %v [2, 3] : vector<2xf32>, vector<2xf32>
  %bits = vector.bitcast %v : vector<2xf32> to vector<8xi8>
  %back = vector.bitcast %bits : vector<8xi8> to vector<2xf32>
  %part = vector.extract %v[%i] : f32 from vector<2xf32>
  %put = vector.insert %part, %v [%i] : f32 into vector<2xf32>
  return %rebuilt, %picked, %back, %put : vector<2xf32>, vector<2xf32>, vector<2xf32>, vector<2xf32>
}

// CHECK-LABEL: @constants
// CHECK-DAG{LITERAL}: arith.constant dense<[[4, 5], [0, 9]]>
// CHECK-DAG:     arith.constant dense<9> : vector<1000000x1000000xindex>
// CHECK-NOT:     vector.
func.func @constants() -> (vector<2x2xindex>, vector<1000000x1000000xindex>) {
  %nine = arith.constant 9 : index
  %steps = vector.step : vector<6xindex>
  %rows = vector.shape_cast %steps : vector<6xindex> to vector<3x2xindex>
  %picked = vector.shuffle %rows, %rows [2, 3] : vector<3x2xindex>, vector<3x2xindex>
  %changed = vector.insert %nine, %picked [1, 1] : index into vector<2x2xindex>
  %huge = vector.broadcast %nine : index to vector<1000000x1000000xindex>
  return %changed, %huge : vector<2x2xindex>, vector<1000000x1000000xindex>
}
