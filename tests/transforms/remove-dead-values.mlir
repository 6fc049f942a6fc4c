// RUN: stratir opt %s --remove-dead-values --split-input-file --allow-unregistered-dialect | FileCheck %s
// RUN: stratir opt %s --remove-dead-values=canonicalize=false --split-input-file --allow-unregistered-dialect \
// RUN:   | FileCheck %s --check-prefix=REGIONS

// What only feeds a dead result is dead too, through calls and recursion.
// CHECK-LABEL: func.func private @inner(%arg0: i32 {demo.kept}) -> (i32 {demo.second})
// CHECK-NEXT:    %0 = call @inner(%arg0) : (i32) -> i32
// CHECK-NEXT:    %1 = arith.addi %0, %arg0
// CHECK-NEXT:    return %1 : i32
// CHECK-LABEL: func.func @outer(%arg0: i32, %arg1: f32) -> i32
// CHECK-NEXT:    %0 = call @inner(%arg0) {arg_attrs = [{demo.b}]} : (i32) -> i32
// CHECK-NEXT:    return %0
func.func private @inner(%dead: f32 {demo.lost}, %x: i32 {demo.kept}) -> (f32 {demo.first}, i32 {demo.second}) {
  %square = arith.mulf %dead, %dead : f32
  %r:2 = call @inner(%square, %x) : (f32, i32) -> (f32, i32)
  %sum = arith.addi %r#1, %x : i32
  return %r#0, %sum : f32, i32
}
func.func @outer(%x: i32, %y: f32) -> i32 {
  %negated = arith.negf %y : f32
  %r:2 = call @inner(%negated, %x) {arg_attrs = [{demo.a}, {demo.b}]} : (f32, i32) -> (f32, i32)
  return %r#1 : i32
}

// -----

// CHECK: func.func @public(%arg0: i32) -> i32
// CHECK: func.func nested @nested(%arg0: i32)
// CHECK: func.func private @declared(i32)
// CHECK: func.func private @address_taken(%arg0: i32)
// CHECK: func.func private @wrapped(%arg0: i32)
// CHECK: func.func private @in_unknown_op(%arg0: i32)
// CHECK: func.func private @used_once() -> i32
func.func @public(%x: i32) -> i32 { return %x : i32 }
func.func nested @nested(%x: i32) { return }
func.func private @declared(i32)
func.func private @address_taken(%x: i32) { return }
func.func private @wrapped(%x: i32) attributes {llvm.emit_c_interface} { return }
func.func private @in_unknown_op(%x: i32) { return }
func.func private @used_once(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  return %one : i32
}
func.func @caller(%x: i32) -> (i32, (i32) -> ()) {
  call @public(%x) : (i32) -> i32
  call @nested(%x) : (i32) -> ()
  call @declared(%x) : (i32) -> ()
  call @address_taken(%x) : (i32) -> ()
  call @wrapped(%x) : (i32) -> ()
  "demo.region"() ({ func.call @in_unknown_op(%x) : (i32) -> () }) : () -> ()
  %unused = call @used_once(%x) : (i32) -> i32
  %used = call @used_once(%x) : (i32) -> i32
  %address = constant @address_taken : (i32) -> ()
  return %used, %address : i32, (i32) -> ()
}

// -----

// CHECK: gpu.func @kernel(%arg0: i32) kernel
gpu.module @kernels {
  gpu.func @kernel(%x: i32) kernel attributes {sym_visibility = "private"} { gpu.return }
}

// -----

// CHECK-LABEL: func.func @regions
// CHECK-NEXT:    %0 = scf.for {{.*}} iter_args(%[[SUM:arg.]] = %arg1) -> (i32) {
// CHECK-NEXT:      %1 = scf.if %arg2 -> (i32) {
// CHECK-NEXT:        scf.yield %[[SUM]] : i32
// CHECK-NEXT:      } else {
// CHECK-NEXT:        scf.yield %arg1 : i32
// REGIONS-LABEL: func.func @regions
// REGIONS-NEXT:    %0:2 = scf.for
func.func @regions(%n: index, %x: i32, %c: i1) -> i32 {
  %r:2 = scf.for %i = %n to %n step %n iter_args(%dead = %x, %sum = %x) -> (i32, i32) {
    %next:2 = scf.if %c -> (i32, i32) {
      %product = arith.muli %dead, %sum : i32
      scf.yield %product, %sum : i32, i32
    } else {
      scf.yield %dead, %x : i32, i32
    }
    scf.yield %next#0, %next#1 : i32, i32
  }
  return %r#1 : i32
}

// A result that nothing uses stays while the loop needs the value that it carries.
// CHECK-LABEL: func.func @carried
// CHECK-NEXT:    scf.for {{.*}} iter_args({{.*}}) -> (i32) {
func.func @carried(%n: index, %x: i32) {
  %r = scf.for %i = %n to %n step %n iter_args(%shown = %x) -> (i32) {
    %next = "demo.show"(%shown) : (i32) -> i32
    scf.yield %next : i32
  }
  return
}

// CHECK-LABEL: func.func @two_ways
// CHECK-NEXT:    scf.while (%[[A:arg.]] = %arg0) : (i32) -> () {
// CHECK-NEXT:      %0 = "demo.test"(%[[A]])
// CHECK-NEXT:      scf.condition(%0)
// CHECK-NEXT:    } do {
// CHECK-NEXT:      scf.yield %arg0 : i32
func.func @two_ways(%x: i32, %y: f32) {
  %r:2 = scf.while (%a = %x, %b = %y) : (i32, f32) -> (i32, f32) {
    %c = "demo.test"(%a) : (i32) -> i1
    scf.condition(%c) %a, %b : i32, f32
  } do {
  ^bb0(%a: i32, %b: f32):
    scf.yield %x, %b : i32, f32
  }
  return
}

// CHECK-LABEL: func.func @blocks
// CHECK-NEXT:    cf.br ^bb1(%arg0 : i32)
// CHECK-NEXT:  ^bb1(%0: i32):
// CHECK-NEXT:    cf.cond_br %arg1, ^bb1(%0 : i32), ^bb2
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:    return %0
func.func @blocks(%x: i32, %c: i1) -> i32 {
  cf.br ^loop(%x, %x : i32, i32)
^loop(%dead: i32, %kept: i32):
  %next = arith.addi %dead, %kept : i32
  cf.cond_br %c, ^loop(%next, %kept : i32, i32), ^end(%next : i32)
^end(%unused: i32):
  return %kept : i32
}

// A loop that may never end loses its values, but stays.
// CHECK-LABEL: func.func @endless
// CHECK-NEXT:    scf.while : () -> () {
// CHECK-NEXT:      scf.condition(%arg1)
func.func @endless(%x: i32, %c: i1) {
  %r = scf.while (%a = %x) : (i32) -> i32 { scf.condition(%c) %a : i32 } do { ^bb0(%b: i32): scf.yield %b : i32 }
  return
}
