// RUN: stratir opt %s --canonicalize | FileCheck %s

func.func private @use(i8)
func.func private @make() -> i8
func.func private @test(i1) -> i1

// CHECK-LABEL: @known_choices
// CHECK-NEXT: call @use(%arg1)
// CHECK-NEXT: return %arg1, %arg0
func.func @known_choices(%x: i8, %y: i8) -> (i8, i8) {
  %false = arith.constant false
  %wide = arith.constant 4294967297 : index
  scf.if %false {
    func.call @use(%x) : (i8) -> ()
  }
  %0 = scf.if %false -> i8 {
    scf.yield %x : i8
  } else {
    scf.execute_region {
      func.call @use(%y) : (i8) -> ()
      scf.yield
    }
    scf.yield %y : i8
  }
  %1 = scf.index_switch %wide -> i8
  case 1 { scf.yield %y : i8 }
  default { scf.yield %x : i8 }
  return %0, %1 : i8, i8
}

// CHECK-LABEL: @if_results
// CHECK-NEXT: %[[S:.*]] = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: %[[R:.*]] = scf.if %arg0 -> (i8) {
// CHECK: return %arg1, %[[S]], %[[R]]
func.func @if_results(%c: i1, %x: i8, %y: i8) -> (i8, i8, i8) {
  %r:4 = scf.if %c -> (i8, i8, i8, i8) {
    %m = func.call @make() : () -> i8
    scf.yield %x, %x, %m, %m : i8, i8, i8, i8
  } else {
    scf.yield %x, %y, %y, %y : i8, i8, i8, i8
  }
  return %r#0, %r#1, %r#3 : i8, i8, i8
}

// CHECK-LABEL: @negated
// CHECK: scf.if %arg0 {
// CHECK-NEXT: call @test(%true)
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @negated(%c: i1) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %not {
  } else {
    func.call @test(%c) : (i1) -> i1
  }
  return
}

// CHECK-LABEL: @no_inline
// CHECK-NEXT: scf.execute_region no_inline
func.func @no_inline(%x: i8) {
  scf.execute_region no_inline {
    func.call @use(%x) : (i8) -> ()
    scf.yield
  }
  return
}

// CHECK-LABEL: @trips
// CHECK-NOT: call
// CHECK: scf.for %arg1 = %c-100_i8 to %c60_i8 step %c100_i8
// CHECK: }
// CHECK-NEXT: call @use(%c60_i8)
// CHECK-NEXT: call @use(%c100_i8)
// CHECK-NEXT: return
func.func @trips(%x: i8) {
  %low = arith.constant -100 : i8
  %mid = arith.constant 60 : i8
  %high = arith.constant 100 : i8
  scf.for %i = %x to %x step %mid : i8 { func.call @use(%i) : (i8) -> () }
  scf.for %i = %high to %low step %x : i8 { func.call @use(%i) : (i8) -> () }
  scf.for unsigned %i = %low to %mid step %mid : i8 { func.call @use(%i) : (i8) -> () }
  scf.for %i = %low to %mid step %high : i8 { func.call @use(%i) : (i8) -> () }
  scf.for %i = %mid to %high step %mid : i8 { func.call @use(%i) : (i8) -> () }
  scf.for unsigned %i = %high to %low step %low : i8 { func.call @use(%i) : (i8) -> () }
  return
}

// The first is passed on, the second is given its initial value again, and the third only feeds itself.
// CHECK-LABEL: @carried
// CHECK: %[[R:.*]]:2 = scf.for {{.*}} iter_args(%[[D:.*]] = %arg1, %[[E:.*]] = %arg2) -> (i8, i8) {
// CHECK-NEXT: scf.yield %[[E]], %[[D]]
// CHECK: return %arg1, %arg2, %[[R]]#0
func.func @carried(%n: index, %x: i8, %y: i8) -> (i8, i8, i8) {
  %m = arith.addi %n, %n : index
  %r:5 = scf.for %i = %n to %m step %n iter_args(%a = %x, %b = %y, %c = %x, %d = %x, %e = %y) -> (i8, i8, i8, i8, i8) {
    %next = arith.addi %c, %d : i8
    scf.yield %a, %y, %next, %e, %d : i8, i8, i8, i8, i8
  }
  return %r#0, %r#1, %r#3 : i8, i8, i8
}

// CHECK-LABEL: @last_value
// CHECK: %[[R:.*]] = scf.for
// CHECK-NOT: scf.for
// CHECK: return %arg2, %[[R]]
func.func @last_value(%n: i8, %x: i8, %y: i8) -> (i8, i8) {
  %one = arith.constant 1 : i8
  %ten = arith.constant 10 : i8
  %0 = scf.for %i = %one to %ten step %one iter_args(%a = %x) -> i8 : i8 { scf.yield %y : i8 }
  %1 = scf.for %i = %one to %n step %one iter_args(%a = %x) -> i8 : i8 { scf.yield %y : i8 }
  return %0, %1 : i8, i8
}

// CHECK-LABEL: @while_values
// CHECK: scf.while : () -> () {
// CHECK: } do {
// CHECK-NEXT: call @use(%arg1)
// CHECK: return %arg1, %false
func.func @while_values(%c: i1, %x: i8) -> (i8, i1) {
  %r:3 = scf.while (%a = %x, %count = %x) : (i8, i8) -> (i8, i8, i1) {
    %go = func.call @test(%c) : (i1) -> i1
    scf.condition(%go) %count, %a, %go : i8, i8, i1
  } do {
  ^bb0(%count: i8, %a: i8, %went: i1):
    func.call @use(%a) : (i8) -> ()
    %next = arith.addi %count, %x : i8
    scf.yield %a, %next : i8, i8
  }
  return %r#1, %r#2 : i8, i1
}

// CHECK-LABEL: @while_once
// CHECK-NEXT: call @use(%arg0)
// CHECK-NEXT: return %arg0
func.func @while_once(%x: i8) -> i8 {
  %false = arith.constant false
  %r = scf.while (%a = %x) : (i8) -> i8 {
    func.call @use(%a) : (i8) -> ()
    scf.condition(%false) %a : i8
  } do {
  ^bb0(%b: i8):
    %m = func.call @make() : () -> i8
    scf.yield %m : i8
  }
  return %r : i8
}

// CHECK-LABEL: @short_parallel
// CHECK-NEXT: %[[M:.*]] = call @make()
// CHECK-NEXT: %[[R:.*]] = arith.addi %arg0, %[[M]]
// CHECK-NEXT: return %[[R]]
func.func @short_parallel(%x: i8, %n: index) -> i8 {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  scf.forall (%i, %j) in (%n, 0) { func.call @use(%x) : (i8) -> () }
  scf.parallel (%i, %j) = (%n, %two) to (%two, %one) step (%one, %one) { func.call @use(%x) : (i8) -> () }
  %r = scf.parallel (%i) = (%one) to (%two) step (%one) init (%x) -> i8 {
    %m = func.call @make() : () -> i8
    scf.reduce(%m : i8) {
    ^bb0(%a: i8, %b: i8):
      %sum = arith.addi %a, %b : i8
      scf.reduce.return %sum : i8
    }
  }
  return %r : i8
}
