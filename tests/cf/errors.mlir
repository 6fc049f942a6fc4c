// RUN: stratir opt %s --split-input-file --verify-diagnostics

func.func @f(%i: i32) {
  // expected-error @+1 {{passes (i32) to successor #0, which takes ()}}
  cf.br ^a(%i : i32)
^a:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @+1 {{needs 2 weights, but has 1}}
  cf.cond_br %c weights([1]), ^a, ^a
^a:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @+1 {{needs a weight that is not zero}}
  cf.cond_br %c weights([0, 0]), ^a, ^a
^a:
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{expected `default`}}
  cf.switch %i : i32, [1: ^a]
^a:
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{compares i32 with cases of type i8}}
  "cf.switch"(%i)[^a, ^a] <{case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<1xi8>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{needs as many case values, blocks and operand lists: 0, 1 and 1}}
  "cf.switch"(%i)[^a, ^a] <{case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}
