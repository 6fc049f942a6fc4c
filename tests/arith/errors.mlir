// RUN: stratir opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{cannot be a signed or unsigned integer}}
  %0 = arith.constant 1 : ui8
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{nothing from which the type of `result` follows}}
  %0 = arith.constant [1]
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs all elements to be the same}}
  %0 = arith.constant dense<[1, 2]> : vector<[2]xi8>
  return
}

// -----

func.func @f(%s: si32) {
  // expected-error @+1 {{a signless integer or index}}
  %0 = arith.addi %s, %s : si32
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{a float}}
  %0 = arith.addf %i, %i : i32
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{nsw, nuw}}
  %0 = arith.addi %i, %i overflow<nnan> : i32
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{eq, ne}}
  %0 = arith.cmpi oeq, %i, %i : i32
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{the result must be wider}}
  %0 = arith.extsi %i : i32 to i32
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @+1 {{the result must be narrower}}
  %0 = arith.truncf %f : f32 to f64
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @+1 {{both need the same width}}
  %0 = arith.bitcast %f : f32 to i16
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{exactly one must be of index}}
  %0 = arith.index_cast %i : i32 to i64
  return
}

// -----

func.func @f(%t: tensor<?xi8>) {
  // expected-error @+1 {{both need the same shape}}
  %0 = arith.extui %t : tensor<?xi8> to tensor<2xi32>
  return
}

// -----

func.func @f(%v: vector<2xi32>) {
  // expected-error @+1 {{same kind and shape}}
  %0 = arith.sitofp %v : vector<2xi32> to tensor<2xf32>
  return
}

// -----

func.func @f(%i: i32, %m: vector<2xi1>) {
  // expected-error @+1 {{exactly when an operand is one}}
  %0 = arith.select %m, %i, %i : vector<2xi1>, i32
  return
}
