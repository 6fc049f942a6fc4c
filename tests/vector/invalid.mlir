// RUN: stratir opt %s --split-input-file --verify-diagnostics

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{an operand for each element}}
  %0 = vector.from_elements %x, %x : vector<3xf32>
  return
}

// -----

func.func @f(%v: vector<4000000000x4000000000xi8>) {
  // expected-error @below {{at most 1048576 elements}}
  vector.to_elements %v : vector<4000000000x4000000000xi8>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{outside a dimension of size 4}}
  %0 = vector.extract %v[4] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{more indices}}
  %0 = vector.extract %v[0, 0] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{must give f32}}
  %0 = vector.extract %v[0] : vector<2xf32> from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{needs a scalar}}
  %0 = vector.extract %v[0] : vector<f32> from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{that its indices leave: vector<4xf32>, not f32}}
  %0 = vector.insert %x, %v [] : f32 into vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{cannot stretch}}
  %0 = vector.broadcast %v : vector<4xf32> to vector<4x2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{one element type}}
  %0 = vector.broadcast %x : f32 to vector<4xi32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{picks 8}}
  %0 = vector.shuffle %v, %v [8] : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{not empty}}
  %0 = vector.shuffle %v, %v [] : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{cannot combine f32}}
  %0 = vector.reduction <and>, %v : vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<2x2xf32>) {
  // expected-error @below {{at most one dimension}}
  %0 = vector.reduction <add>, %v : vector<2x2xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{number of elements}}
  %0 = vector.shape_cast %v : vector<4xf32> to vector<2x3xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @below {{number of bits}}
  %0 = vector.bitcast %v : vector<4xf32> to vector<4xi16>
  return
}

// -----

func.func @f(%m: memref<8xf32, strided<[2]>>, %i: index) {
  // expected-error @below {{stride of 1}}
  %0 = vector.load %m[%i] : memref<8xf32, strided<[2]>>, vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32, %m: memref<8xi32>, %i: index) {
  // expected-error @below {{that vector's elements}}
  vector.store %v, %m[%i] : memref<8xi32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  %0 = vector.extract %v[0] : f32
// expected-error @below {{expected `from`}}
}
