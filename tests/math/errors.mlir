// RUN: stratir opt %s --split-input-file --verify-diagnostics

func.func @f(%x: f32, %i: i32, %v: vector<2xf32>) {
  // expected-error @+1 {{a float}}
  %0 = math.sqrt %i : i32
  return
}

// -----

func.func @f(%x: f32, %i: i32, %v: vector<2xf32>) {
  // expected-error @+1 {{a signless integer}}
  %0 = math.ctlz %x : f32
  return
}

// -----

func.func @f(%x: f32, %i: i32, %v: vector<2xf32>) {
  // expected-error @+1 {{same shape}}
  %0 = math.fpowi %v, %i : vector<2xf32>, i32
  return
}
