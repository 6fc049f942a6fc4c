// RUN: stratir opt %s --split-input-file --allow-unregistered-dialect --verify-diagnostics --lower-to-loops
// All of these can be read.
// RUN: stratir opt %s --split-input-file --allow-unregistered-dialect

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{'stablehlo.custom_call' op cannot be lowered: it calls `exit`, which is not supported}}
  %0 = stablehlo.custom_call @exit(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

module attributes {stratir.custom_calls = ["own"]} {
  func.func @f(%x: tensor<4x2xf32>) {
    // expected-error @below {{it calls `own` with layouts that do not fit its types}}
    stablehlo.custom_call @own(%x) {operand_layouts = [dense<0> : tensor<2xindex>]} : (tensor<4x2xf32>) -> ()
    return
  }
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{'stablehlo.all_gather' op cannot be lowered: it needs collectives}}
  %0 = "stablehlo.all_gather"(%x) <{all_gather_dim = 0, replica_groups = dense<0> : tensor<1x1xi64>,
    channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>}> : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %token: !stablehlo.token) {
  // expected-error @below {{'stablehlo.outfeed' op cannot be lowered: it needs collectives and other transfers}}
  %0 = "stablehlo.outfeed"(%x, %token) : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{'stablehlo.uniform_quantize' op cannot be lowered: it needs quantised types}}
  %0 = stablehlo.uniform_quantize %x : (tensor<4xf32>) -> tensor<4x!quant.uniform<i8<-127:127>:f32, 0.5:-3>>
  return
}

// -----

func.func @f(%x: tensor<2x!quant.uniform<u8:f32:0, {1.0e-01:3, 2.0}>>) {
  // expected-error @below {{quantised types are not supported}}
  %0 = stablehlo.add %x, %x : tensor<2x!quant.uniform<u8:f32:0, {1.0e-01:3, 2.0}>>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %size: tensor<i32>) {
  // expected-error @below {{'stablehlo.set_dimension_size' op cannot be lowered: it needs dynamic shapes}}
  %0 = stablehlo.set_dimension_size %x, %size, dim = 0
    : (tensor<4xf32>, tensor<i32>) -> tensor<?xf32, #stablehlo.bounds<4>>
  return
}

// -----

func.func @f(%token: !stablehlo.token) {
  // expected-error @below {{'stablehlo.add' op cannot be lowered: it takes or gives a tuple or a token}}
  %0 = stablehlo.add %token, %token : !stablehlo.token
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

func.func @f(%x: tensor<4xf64>) {
  // expected-error @below {{asks for an error below 3 units in the last place of f64}}
  %0 = stablehlo.tanh %x {result_accuracy = #stablehlo.result_accuracy<ulps = 1,
    mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : tensor<4xf64>
  return
}

// -----

func.func @f(%x: tensor<2xf32>, %zero: tensor<f32>, %n: tensor<1xi32>) {
  // expected-error @below {{'stablehlo.dynamic_pad' op cannot be lowered: it needs a constant as operand 2}}
  %0 = stablehlo.dynamic_pad %x, %zero, %n, %n, %n
    : (tensor<2xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @below {{it calls `lapack_spotrf_ffi`, which is not supported with these types}}
  %0:2 = stablehlo.custom_call @lapack_spotrf_ffi(%x) {mhlo.backend_config = {uplo = 76 : ui8}}
    : (tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<i32>)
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
