// RUN: stratir opt %s --split-input-file --verify-diagnostics

func.func @f(%z: complex<f32>, %k: complex<i32>) {
  // expected-error @+1 {{two numbers of the element type}}
  %0 = complex.constant [1.0 : f32, 2.0 : f64] : complex<f32>
  return
}

// -----

func.func @f(%z: complex<f32>, %k: complex<i32>) {
  // expected-error @+1 {{two numbers of the element type}}
  %0 = complex.constant [1.0 : f32] : complex<f32>
  return
}

// -----

func.func @f(%z: complex<f32>, %k: complex<i32>) {
  // expected-error @+1 {{an integer or float as wide}}
  %0 = complex.bitcast %z : complex<f32> to i32
  return
}

// -----

func.func @f(%z: complex<f32>, %k: complex<i32>) {
  // expected-error @+1 {{an integer or float as wide}}
  %0 = complex.bitcast %z : complex<f32> to complex<i32>
  return
}

// -----

func.func @f(%z: complex<f32>, %k: complex<i32>) {
  // expected-error @+1 {{a complex number of floats}}
  %0 = complex.neg %k : complex<i32>
  return
}
