// RUN: stratir opt %s --canonicalize | FileCheck %s
// RUN: stratir opt %s --canonicalize=region-simplify=disabled | FileCheck %s
// RUN: stratir opt %s --dce | FileCheck %s
// RUN: stratir opt %s --cse | FileCheck %s
// RUN: stratir opt %s --sccp --loop-invariant-code-motion --dce | FileCheck %s
// RUN: stratir opt %s -O | FileCheck %s

// A loop that may never end is kept, with the ops around it, though nothing uses it.

// CHECK-LABEL: func.func @may_skip_the_bound
// CHECK:         scf.while
func.func @may_skip_the_bound(%start: i32, %end: i32, %c: i1) {
  %step = arith.constant 2 : i32
  scf.if %c {
    %0 = scf.while (%i = %start) : (i32) -> i32 {
      %more = arith.cmpi ne, %i, %end : i32
      scf.condition(%more) %i : i32
    } do {
    ^bb0(%i: i32):
      %next = arith.addi %i, %step : i32
      scf.yield %next : i32
    }
  }
  return
}

// No counter is above the greatest integer.
// CHECK-LABEL: func.func @may_wrap
// CHECK:         scf.while
func.func @may_wrap(%start: i32, %end: i32, %c: i1) {
  %step = arith.constant 1 : i32
  scf.if %c {
    %0 = scf.while (%i = %start) : (i32) -> i32 {
      %more = arith.cmpi sle, %i, %end : i32
      scf.condition(%more) %i : i32
    } do {
    ^bb0(%i: i32):
      %next = arith.addi %i, %step : i32
      scf.yield %next : i32
    }
  }
  return
}

// CHECK-LABEL: func.func @stands_still
// CHECK:         scf.while
func.func @stands_still(%start: i32, %end: i32, %c: i1) {
  %step = arith.constant 0 : i32
  scf.if %c {
    %0 = scf.while (%i = %start) : (i32) -> i32 {
      %more = arith.cmpi slt, %i, %end : i32
      scf.condition(%more) %i : i32
    } do {
    ^bb0(%i: i32):
      %next = arith.addi %i, %step overflow<nsw> : i32
      scf.yield %next : i32
    }
  }
  return
}

// CHECK-LABEL: func.func @meets_the_bound
// CHECK-NOT:     scf.while
func.func @meets_the_bound(%start: i32, %end: i32, %c: i1) {
  %step = arith.constant 3 : i32
  scf.if %c {
    %0 = scf.while (%i = %start) : (i32) -> i32 {
      %more = arith.cmpi slt, %i, %end : i32
      scf.condition(%more) %i : i32
    } do {
    ^bb0(%i: i32):
      %next = arith.addi %i, %step : i32
      scf.yield %next : i32
    }
  }
  return
}

// CHECK-LABEL: func.func @cannot_overflow
// CHECK-NOT:     scf.while
func.func @cannot_overflow(%start: i32, %end: i32, %c: i1) {
  %step = arith.constant 2 : i32
  scf.if %c {
    %0 = scf.while (%i = %start) : (i32) -> i32 {
      %more = arith.cmpi sle, %i, %end : i32
      scf.condition(%more) %i : i32
    } do {
    ^bb0(%i: i32):
      %next = arith.addi %i, %step overflow<nsw> : i32
      scf.yield %next : i32
    }
  }
  return
}

// CHECK-LABEL: func.func @loop_of_blocks
// CHECK:         cf.cond_br
func.func @loop_of_blocks(%c: i1, %d: i1) {
  scf.if %d {
    scf.execute_region {
      cf.br ^again
    ^again:
      cf.cond_br %c, ^again, ^done
    ^done:
      scf.yield
    }
  }
  return
}

// It is not moved to where it would run without a trip of the loop around it.
// CHECK-LABEL: func.func @not_hoisted
// CHECK:         scf.for
// CHECK:           scf.while
func.func @not_hoisted(%c: i1, %n: index, %step: index) -> index {
  %0 = scf.for %i = %step to %n step %step iter_args(%sum = %n) -> index {
    %1 = scf.while (%x = %n) : (index) -> index {
      %twice = arith.muli %x, %x : index
      scf.condition(%c) %twice : index
    } do {
    ^bb0(%x: index):
      scf.yield %x : index
    }
    %2 = arith.addi %sum, %1 : index
    scf.yield %2 : index
  }
  return %0 : index
}
