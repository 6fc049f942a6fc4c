// RUN: stratir opt %s | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt | FileCheck %s

// CHECK-LABEL: @choices
// CHECK: scf.if %arg0 {
// CHECK-NEXT: } {note}
// CHECK: scf.if %arg0 -> (i32) {
// CHECK: scf.index_switch %arg1 {note} -> i32, i1
// CHECK-NEXT: case -2 {
// CHECK: case 5 {
// CHECK: default {
// CHECK-NEXT: scf.yield %0, %arg0
// CHECK: scf.execute_region -> i32 no_inline {
func.func @choices(%c: i1, %i: index, %x: i32) {
  scf.if %c {
  } {note}
  scf.if %c {
  } else {
  }
  %0 = scf.if %c -> i32 {
    scf.yield %x : i32
  } else {
    scf.yield {note} %x : i32
  }
  %1:2 = scf.index_switch %i {note} -> i32, i1
  case -2 { scf.yield %x, %c : i32, i1 }
  case 5 { scf.yield %x, %c : i32, i1 }
  default { scf.yield %0, %c : i32, i1 }
  scf.index_switch %i
  case 1 { scf.yield }
  default {}
  %2 = scf.execute_region -> i32 no_inline {
    cf.br ^next
  ^next:
    scf.yield %x : i32
  } {note}
  scf.execute_region { scf.yield }
  return
}

// CHECK-LABEL: @loops
// CHECK: scf.for %arg3 = %arg1 to %arg1 step %arg1 {
// CHECK: scf.for unsigned %arg3 = %arg2 to %arg2 step %arg2 iter_args(%arg4 = %arg0) -> (i1) : i32 {
// CHECK: scf.while (%arg3 = %arg2) : (i32) -> (i32, index) {
// CHECK-NEXT: scf.condition(%arg0) %arg3, %arg1 : i32, index
// CHECK: } attributes {note}
// CHECK: scf.while : () -> () {
func.func @loops(%c: i1, %n: index, %x: i32) {
  scf.for %i = %n to %n step %n {
  } {note}
  %0 = scf.for unsigned %i = %x to %x step %x iter_args(%a = %c) -> i1 : i32 {
    scf.yield %a : i1
  }
  %1:2 = scf.while (%a = %x) : (i32) -> (i32, index) {
    scf.condition(%c) %a, %n : i32, index
  } do {
  ^bb0(%a: i32, %b: index):
    scf.yield %a : i32
  } attributes {note}
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.yield
  }
  return
}

// CHECK-LABEL: @parallel
// CHECK: scf.parallel (%arg3, %arg4) = (%arg0, %arg0) to (%arg0, %arg0) step (%arg0, %arg0) {
// CHECK-NEXT: scf.reduce
// CHECK: init (%arg1, %arg0) -> (f32, index) {
// CHECK-NEXT: scf.reduce(%arg1, %arg3 : f32, index) {
// CHECK: scf.reduce.return %arg4 : f32
// CHECK: scf.forall (%arg3, %arg4) in (%arg0, 4) {
// CHECK: scf.forall (%arg3) = (1) to (%arg0) step (2) shared_outs(%arg4 = %arg2) -> (tensor<4xf32>) {
// CHECK-NEXT: scf.forall.in_parallel {
func.func @parallel(%n: index, %x: f32, %t: tensor<4xf32>) {
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
  }
  %0:2 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x, %n) -> (f32, index) {
    scf.reduce(%x, %i : f32, index) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }, {
    ^bb0(%a: index, %b: index):
      scf.reduce.return %b : index
    }
  } {note}
  scf.forall (%i, %j) in (%n, 4) {
  }
  %1 = scf.forall (%i) = (1) to (%n) step (2) shared_outs(%o = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
    }
  } {note}
  return
}
