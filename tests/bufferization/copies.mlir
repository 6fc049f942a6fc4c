// Each copy is explained, and there are no others.
// RUN: stratir opt %s --one-shot-bufferize='bufferize-function-boundaries explain-copies' --verify-diagnostics | FileCheck %s

// CHECK: memref.global "private" constant @__constant_2xf32 : memref<2xf32> = dense<[1.000000e+00, 2.000000e+00]>

func.func @read_later(%t: tensor<2xf32>, %i: index, %v: f32) -> (tensor<2xf32>, f32) {
  // expected-remark @+1 {{copies operand 1, since its elements are still needed afterwards}}
  %u = tensor.insert %v into %t[%i] : tensor<2xf32>
  // expected-note @+1 {{they are read here}}
  %old = tensor.extract %t[%i] : tensor<2xf32>
  return %u, %old : tensor<2xf32>, f32
}

func.func @constant(%i: index, %v: f32) -> tensor<2xf32> {
  %t = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  // expected-remark @+1 {{must not be written}}
  %u = tensor.insert %v into %t[%i] : tensor<2xf32>
  return %u : tensor<2xf32>
}

func.func @from_outside(%t: tensor<2xf32>, %n: index, %v: f32) {
  scf.for %i = %n to %n step %n {
    // expected-remark @+1 {{it comes from outside a loop}}
    %u = tensor.insert %v into %t[%i] : tensor<2xf32>
  }
  return
}

func.func @shifted(%t: tensor<4xf32>) -> tensor<4xf32> {
  %head = tensor.extract_slice %t[0] [3] [1] : tensor<4xf32> to tensor<3xf32>
  // expected-remark @+1 {{copies operand 0, since it may overlap another operand}}
  %u = tensor.insert_slice %head into %t[1] [3] [1] : tensor<3xf32> into tensor<4xf32>
  return %u : tensor<4xf32>
}

func.func @returned_twice(%v: f32) -> (tensor<2xf32>, tensor<2xf32>) {
  %t = tensor.splat %v : tensor<2xf32>
  // expected-remark @+1 {{copies operand 1, since it may overlap}}
  return %t, %t : tensor<2xf32>, tensor<2xf32>
}

func.func private @unknown(tensor<2xf32>, tensor<2xf32> {bufferization.access = "read"})

func.func @declared(%t: tensor<2xf32> {bufferization.writable = false}) {
  // expected-remark @+1 {{copies operand 0}}
  call @unknown(%t, %t) : (tensor<2xf32>, tensor<2xf32>) -> ()
  return
}
