// RUN: stratir opt %s --split-input-file --verify-diagnostics

func.func @f(%i: tensor<2xi32>) {
  // expected-error @below {{is not defined on elements of i32}}
  %0 = stablehlo.sqrt %i : tensor<2xi32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{needs (tensor<4xf32>) as its result, but has (tensor<5xf32>)}}
  %0 = stablehlo.add %x, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%i: tensor<2xi32>) {
  // expected-error @below {{cannot compare elements of i32 as UNSIGNED}}
  %0 = stablehlo.compare LT, %i, %i, UNSIGNED : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{cannot take 2:5:1 of a dimension of size 4}}
  %0 = stablehlo.slice %x [2:5] : (tensor<4xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{needs dimensions that are distinct, and from 0 to below 1}}
  %0 = stablehlo.transpose %x, dims = [-1] : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{cannot make 6 elements of 4}}
  %0 = stablehlo.reshape %x : (tensor<4xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %v: tensor<f32>) {
  // expected-error @below {{has amounts that overflow}}
  %0 = stablehlo.pad %x, %v, low = [0], high = [0], interior = [9223372036854775807]
    : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %i: tensor<2xi32>) {
  // expected-error @below {{cannot have a slice of the sizes [5] in tensor<4xf32>}}
  %0 = "stablehlo.gather"(%x, %i) <{slice_sizes = array<i64: 5>,
    dimension_numbers = #stablehlo.gather<offset_dims = [1], start_index_map = [0], index_vector_dim = 1>}>
    : (tensor<4xf32>, tensor<2xi32>) -> tensor<2x5xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %i: tensor<2xi32>) {
  // expected-error @below {{in pairs of one size}}
  %0 = stablehlo.dot_general %x, %i, contracting_dims = [0] x [0] : (tensor<4xf32>, tensor<2xi32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{needs one block in each region}}
  %0 = "stablehlo.sort"(%x) ({}) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{`FAST` is not a value of `stablehlo.fft_type`}}
  %0 = stablehlo.fft %x, type = FAST, length = [4] : (tensor<4xf32>) -> tensor<3xcomplex<f32>>
  return
}
