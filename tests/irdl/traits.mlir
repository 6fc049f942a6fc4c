// RUN: stratir opt %s --irdl-file=%S/Inputs/traits.irdl --split-input-file --verify-diagnostics --verify-roundtrip \
// RUN:   --inline --canonicalize | FileCheck %s

// CHECK-LABEL: @caller
// CHECK-NEXT:    %[[SUM:.*]] = arith.addi %arg0, %arg0
// CHECK-NEXT:    return %[[SUM]]
func.func private @same(%a: i32) -> i32 {
  t.give %a
}
func.func @caller(%a: i32) -> i32 {
  %b = call @same(%a) : (i32) -> i32
  %sum = arith.addi %b, %b : i32
  return %sum : i32
}

// -----

// Operands of two types stay where they are.
// CHECK: t.mix %c1_i32, %arg0
// CHECK: t.test %arg0, "less" : f32 #t.mode : exactly
// CHECK: "t.test"(%arg0) {mode = #t.mode, order = "typed" : i8}
// CHECK: t.group @named {
// CHECK: "t.group"() ({
func.func @f(%weight: f32) {
  %one = arith.constant 1 : i32
  t.mix %one, %weight
  t.test %weight, "less" : f32 #t.mode : exactly
  "t.test"(%weight) {mode = #t.mode, order = "typed" : i8} : (f32) -> ()
  return
}
t.group @named {}
"t.group"() ({}) {sym_name = "blockless"} : () -> ()

// -----

func.func @f() {
  // expected-error @+1 {{needs the trait `ReturnLike` to end a function}}
  t.end
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{needs operands of the types that its function returns}}
  t.give %a
}

// -----

func.func @f() {
  scf.execute_region {
    // expected-error @+1 {{cannot end a block of 'scf.execute_region'}}
    t.end
  }
  return
}

// -----

// expected-error @+1 {{is given `sym_name` twice}}
t.group @a attributes {sym_name = "b"} {}
