// RUN: stratir opt %s --canonicalize=test-convergence | FileCheck %s
// RUN: stratir opt %s --canonicalize=top-down=false | FileCheck %s

func.func private @next(i32) -> i32
func.func private @visit(index, index)

// CHECK-LABEL: func.func @adjacent
// CHECK-NEXT:    %[[R:.*]]:2 = scf.if %arg0
// CHECK-NEXT:      %[[A:.*]] = func.call @next(%arg1)
// CHECK-NEXT:      %[[B:.*]] = func.call @next(%[[A]])
// CHECK-NEXT:      scf.yield %[[A]], %[[B]]
// CHECK-NEXT:    } else {
// CHECK-NEXT:      func.call @next(%arg2)
// CHECK-NEXT:      scf.yield %arg2, %arg1
// CHECK-NEXT:    }
// CHECK-NEXT:    return %[[R]]#0, %[[R]]#1
func.func @adjacent(%c: i1, %x: i32, %y: i32) -> (i32, i32) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %0 = scf.if %c -> i32 {
    %a = func.call @next(%x) : (i32) -> i32
    scf.yield %a : i32
  } else {
    scf.yield %y : i32
  }
  scf.if %not {
    %a = func.call @next(%0) : (i32) -> i32
  }
  %1 = scf.if %c -> i32 {
    %a = func.call @next(%0) : (i32) -> i32
    scf.yield %a : i32
  } else {
    scf.yield %x : i32
  }
  return %0, %1 : i32, i32
}

// The second condition may be poison where the first is false.
// CHECK-LABEL: func.func @nested
// CHECK:         %[[BOTH:.*]] = arith.select %arg0, %arg1, %false
// CHECK-NEXT:    scf.if %[[BOTH]]
// CHECK-NEXT:      func.call
func.func @nested(%c: i1, %d: i1, %x: i32) {
  scf.if %c {
    scf.if %d {
      %a = func.call @next(%x) : (i32) -> i32
    }
  }
  return
}

// CHECK-LABEL: func.func @many_blocks
// CHECK-NEXT:    cf.cond_br %arg0, ^[[CALL:.*]], ^[[JOIN:.*]](%arg1 : i32)
// CHECK-NEXT:  ^[[CALL]]:
// CHECK-NEXT:    %[[A:.*]] = call @next(%arg1)
// CHECK-NEXT:    cf.br ^[[JOIN]](%[[A]] : i32)
// CHECK-NEXT:  ^[[JOIN]](%[[R:.*]]: i32):
// CHECK-NEXT:    return %[[R]]
func.func @many_blocks(%c: i1, %x: i32) -> i32 {
  %0 = scf.execute_region -> i32 {
    cf.cond_br %c, ^call, ^skip
  ^call:
    %a = func.call @next(%x) : (i32) -> i32
    scf.yield %a : i32
  ^skip:
    scf.yield %x : i32
  }
  return %0 : i32
}

// CHECK-LABEL: func.func @grids
// CHECK:         scf.parallel (%[[I:.*]], %[[J:.*]]) = (%c0, %c1) to (%arg0, %arg0) step (%c1, %c1)
// CHECK-NEXT:      func.call @visit(%[[I]], %[[J]])
// CHECK:         scf.forall (%[[K:.*]]) in (%arg0)
// CHECK-NEXT:      func.call @visit(%c0, %[[K]])
func.func @grids(%n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.parallel (%i, %once) = (%zero, %zero) to (%n, %one) step (%one, %one) {
    scf.parallel (%j) = (%one) to (%n) step (%one) {
      func.call @visit(%i, %j) : (index, index) -> ()
    }
  }
  scf.forall (%i, %j) in (%one, %n) {
    func.call @visit(%i, %j) : (index, index) -> ()
  }
  return
}
