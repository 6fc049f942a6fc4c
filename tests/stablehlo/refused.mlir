// RUN: stratir opt %s --split-input-file --allow-unregistered-dialect --verify-diagnostics --lower-to-loops
// All of these can be read.
// RUN: stratir opt %s --split-input-file --allow-unregistered-dialect

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{'stablehlo.custom_call' op cannot be lowered: it calls `lapack_sgetrf_ffi`, which is not supported}}
  %0 = stablehlo.custom_call @lapack_sgetrf_ffi(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{'stablehlo.all_gather' op cannot be lowered: it is not supported}}
  %0 = "stablehlo.all_gather"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<?xf32>) {
  // expected-error @below {{has the type tensor<?xf32>: its shape is dynamic}}
  %0 = stablehlo.add %x, %x : tensor<?xf32>
  return
}

// -----

func.func @f(%x: tensor<4xi4>) {
  // expected-error @below {{its elements are not of a type that NumPy has}}
  %0 = stablehlo.add %x, %x : tensor<4xi4>
  return
}

// -----

func.func @f(%x: tensor<complex<f32>>) {
  // expected-error @below {{has complex operands}}
  %0 = stablehlo.remainder %x, %x : tensor<complex<f32>>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{has the attribute `result_accuracy`, which is not supported}}
  %0 = "stablehlo.tanh"(%x) <{result_accuracy = #stablehlo.result_accuracy<ulps = 1>}> : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  %0 = "stablehlo.sort"(%x) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %less = func.call @forever(%a) : (tensor<f32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

func.func private @forever(%a: tensor<f32>) -> tensor<i1> {
  // expected-error @below {{needs a callee of one block that is not recursive}}
  %0 = call @forever(%a) : (tensor<f32>) -> tensor<i1>
  return %0 : tensor<i1>
}
