// RUN: stratir opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{one size for each `?`: 1, not 0}}
  %0 = tensor.empty() : tensor<?xf32>
  return
}

// -----

func.func @f(%t: tensor<2xf32>) {
  // expected-error @+1 {{cannot change the rank or a known size}}
  %0 = tensor.cast %t : tensor<2xf32> to tensor<3xf32>
  return
}

// -----

func.func @f(%t: tensor<2xf32>) {
  // expected-error @+1 {{the width of an element to stay: 32, not 16}}
  %0 = tensor.bitcast %t : tensor<2xf32> to tensor<2xi16>
  return
}

// -----

func.func @f(%t: tensor<2xf32>) {
  // expected-error @+1 {{one index for each dimension: 1, not 0}}
  %0 = tensor.extract %t[] : tensor<2xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{one operand for each element: 2, not 1}}
  %0 = tensor.from_elements %x : tensor<2xf32>
  return
}

// -----

func.func @f(%t: tensor<2xf32>) {
  // expected-error @+1 {{a result with the sizes [4]}}
  %0 = tensor.concat dim(0) %t, %t : (tensor<2xf32>, tensor<2xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @+1 {{reaches outside its source}}
  %0 = tensor.extract_slice %t[2] [2] [2] : tensor<4xf32> to tensor<2xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @+1 {{a slice with the sizes [2]}}
  %0 = tensor.extract_slice %t[0] [2] [1] : tensor<4xf32> to tensor<?xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @+1 {{directly inside `scf.forall.in_parallel`}}
  tensor.parallel_insert_slice %t into %t[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
  return
}

// -----

func.func @f(%t: tensor<2x3xf32>) {
  // expected-error @+1 {{the product of its group: 6, not 5}}
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<2x3xf32> into tensor<5xf32>
  return
}

// -----

func.func @f(%t: tensor<2xf32>, %x: f32) {
  // expected-error @+1 {{a result with the sizes [5], not [4]}}
  %0 = tensor.pad %t low[1] high[2] { ^bb0(%i: index): tensor.yield %x : f32 } : tensor<2xf32> to tensor<4xf32>
  return
}

// -----

func.func @f(%x: f64) {
  // expected-error @+1 {{a body that yields an element: f32, not f64}}
  %0 = tensor.generate { ^bb0(%i: index): tensor.yield %x : f64 } : tensor<2xf32>
  return
}

// -----

func.func @f(%t: tensor<4x4xf32>, %at: tensor<2xindex>) {
  // expected-error @+1 {{in rising order, not [1, 0]}}
  %0 = tensor.gather %t[%at] gather_dims([1, 0]) : (tensor<4x4xf32>, tensor<2xindex>) -> tensor<f32>
  return
}
