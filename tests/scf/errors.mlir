// RUN: stratir opt %s --split-input-file --verify-diagnostics

func.func @f(%c: i1, %x: i32, %n: index) {
  // expected-error @+1 {{needs an `else` block}}
  %0 = scf.if %c -> i32 { scf.yield %x : i32 }
  return
}

// -----

func.func @f(%c: i1, %x: i32, %n: index) {
  // expected-error @+1 {{yielded values and its results, but has (i32) and ()}}
  scf.if %c { scf.yield %x : i32 }
  return
}

// -----

func.func @f(%c: i1, %x: i32, %n: index) {
  // expected-error @+1 {{exactly one block}}
  "scf.if"(%c) ({}, {}) : (i1) -> ()
  return
}

// -----

func.func @f(%c: i1, %x: i32, %n: index) {
  // expected-error @+1 {{must be directly inside}}
  scf.yield
  ^next:
  return
}

// -----

func.func @f(%c: i1, %x: i32, %n: index) {
  // expected-error @+1 {{has the case 1 twice}}
  scf.index_switch %n case 1 { scf.yield } case 1 { scf.yield } default {}
  return
}

// -----

func.func @f(%c: i1, %x: i32, %n: index) {
  // expected-error @+1 {{as many case values}}
  "scf.index_switch"(%n) <{cases = array<i64: 1>}> ({ scf.yield }) : (index) -> ()
  return
}

// -----

func.func @f(%c: i1, %x: i32, %n: index) {
  // expected-error @+1 {{needs a block}}
  scf.execute_region {}
  return
}

// -----

func.func @f(%c: i1, %x: i32, %n: index) {
  // expected-error @+1 {{as many initial values as types}}
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x, %b = %x) -> i32 {}
  return
}

// -----

func.func @f(%c: i1, %x: i32, %n: index) {
  // expected-error @+1 {{yielded values}}
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> i32 { scf.yield %c : i1 }
  return
}

// -----

func.func @f(%c: i1, %x: i32, %n: index) {
  // expected-error @+1 {{needs a counter of type index}}
  "scf.for"(%n, %n, %n) ({ scf.yield }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%c: i1, %x: i32, %n: index) {
  // expected-error @+1 {{'scf.condition' as the last op}}
  scf.while : () -> () { scf.yield } do { scf.yield }
  return
}

// -----

func.func @f(%c: i1, %x: i32, %n: index) {
  // expected-error @+1 {{second region's arguments}}
  %0 = scf.while : () -> i32 { scf.condition(%c) %x : i32 } do { scf.yield }
  return
}

// -----

func.func @f(%c: i1, %x: i32, %n: index) {
  %zero = arith.constant 0 : index
  // expected-error @+1 {{positive steps}}
  scf.parallel (%i) = (%n) to (%n) step (%zero) {}
  return
}

// -----

func.func @f(%c: i1, %x: i32, %n: index) {
  // expected-error @+1 {{as many reductions as results}}
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {}
  return
}

// -----

func.func @f(%c: i1, %x: i32, %n: index) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    scf.reduce(%x : i32) {
    ^bb0(%a: i32, %b: i32):
  // expected-error @+1 {{must return i32}}
      scf.reduce.return %c : i1
    }
  }
  return
}

// -----

func.func @f(%c: i1, %x: i32, %n: index) {
  // expected-error @+1 {{two bounds and a step}}
  scf.forall (%i, %j) in (4) {}
  return
}

// -----

func.func @f(%c: i1, %x: i32, %n: index) {
  // expected-error @+1 {{in its mapping}}
  scf.forall (%i) in (4) {} {mapping = [1]}
  return
}
