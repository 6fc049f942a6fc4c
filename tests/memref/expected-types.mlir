// RUN: stratir opt %s --split-input-file --verify-diagnostics

func.func @f(%a: memref<4x4xf32>) {
  // expected-error @+1 {{memref<2x2xf32, strided<[4, 1], offset: 5>>, not memref<2x2xf32>}}
  %0 = memref.subview %a[1, 1] [2, 2] [1, 1] : memref<4x4xf32> to memref<2x2xf32>
  return
}

// -----

func.func @f(%a: memref<4x4xf32>) {
  // expected-error @+1 {{memref<2xf32, strided<[4], offset: 5>>, not memref<2xf32>}}
  %0 = memref.subview %a[1, 1] [2, 1] [1, 1] : memref<4x4xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{the index 4 in dimension 0 must be below 4}}
  %0 = memref.subview %a[3] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 3>>
  return
}

// -----

func.func @f(%a: memref<4x4xf32>) {
  // expected-error @+1 {{memref<4x4xf32, strided<[1, 4]>>, not memref<4x4xf32>}}
  %0 = memref.transpose %a (i, j) -> (j, i) : memref<4x4xf32> to memref<4x4xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32, strided<[2]>>) {
  // expected-error @+1 {{memref<2x2xf32, strided<[4, 2]>>, not memref<2x2xf32>}}
  %0 = memref.expand_shape %a [[0, 1]] output_shape [2, 2] : memref<4xf32, strided<[2]>> into memref<2x2xf32>
  return
}

// -----

func.func @f(%a: memref<2x2xf32, strided<[2, 1], offset: 3>>) {
  // expected-error @+1 {{memref<4xf32, strided<[1], offset: 3>>, not memref<4xf32>}}
  %0 = memref.collapse_shape %a [[0, 1]] : memref<2x2xf32, strided<[2, 1], offset: 3>> into memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<2x2xf32, strided<[3, 1]>>) {
  // expected-error @+1 {{dimension 0 needs the stride 2, not 3}}
  %0 = memref.collapse_shape %a [[0, 1]] : memref<2x2xf32, strided<[3, 1]>> into memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{memref<2xf32, strided<[1], offset: 1>>, not memref<2xf32>}}
  %0 = memref.reinterpret_cast %a to offset: [1], sizes: [2], strides: [1] : memref<4xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{memref<4xf32, 1>, not memref<?xf32, 1>}}
  %0 = memref.memory_space_cast %a : memref<4xf32> to memref<?xf32, 1>
  return
}

// -----

func.func @f(%a: memref<4x4xf32>, %i: index) {
  // expected-error @+1 {{one index for each dimension: 2, not 1}}
  %0 = memref.load %a[%i] : memref<4x4xf32>
  return
}
