// RUN: stratir opt %s --sccp --allow-unregistered-dialect --split-input-file | FileCheck %s

// The value is constant only because the edge that changes it is never taken.
// CHECK-LABEL: func.func @optimistic
// CHECK-DAG:     %[[ONE:.*]] = arith.constant 1 : i32
// CHECK-DAG:     %[[TRUE:.*]] = arith.constant true
// CHECK-NOT:     arith.cmpi
// CHECK:         cf.cond_br %[[TRUE]]
// CHECK:         arith.addi
// CHECK:         return %[[ONE]]
func.func @optimistic(%again: i1) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^head(%one : i32)
^head(%x: i32):
  %same = arith.cmpi eq, %x, %one : i32
  cf.cond_br %same, ^latch(%x : i32), ^change
^change:
  %more = arith.addi %x, %one : i32
  cf.br ^latch(%more : i32)
^latch(%y: i32):
  cf.cond_br %again, ^head(%y : i32), ^exit
^exit:
  return %y : i32
}

// Each edge to one block counts by itself.
// CHECK-LABEL: func.func @two_edges
// CHECK:         %[[TWO:.*]] = arith.constant 2 : i32
// CHECK:         return %[[TWO]]
func.func @two_edges(%x: i32) -> i32 {
  %no = arith.constant false
  %two = arith.constant 2 : i32
  cf.cond_br %no, ^join(%x : i32), ^join(%two : i32)
^join(%y: i32):
  return %y : i32
}

// The first time round, the product folds to zero and the sum to its operand.
// CHECK-LABEL: func.func @folds_that_stop_holding
// CHECK:         %[[PRODUCT:.*]] = arith.muli
// CHECK:         %[[SUM:.*]] = arith.addi
// CHECK:         return %[[PRODUCT]], %[[SUM]], %c0_i32
func.func @folds_that_stop_holding(%again: i1, %x: i32) -> (i32, i32, i32) {
  %zero = arith.constant 0 : i32
  %five = arith.constant 5 : i32
  cf.br ^head(%zero : i32)
^head(%i: i32):
  %product = arith.muli %x, %i : i32
  %sum = arith.addi %five, %i : i32
  %absorbed = arith.muli %i, %zero : i32
  cf.cond_br %again, ^head(%five : i32), ^exit
^exit:
  return %product, %sum, %absorbed : i32, i32, i32
}

// CHECK-LABEL: func.func @poison_decides_nothing
// CHECK:       ^bb1(%[[X:.*]]: i32):
// CHECK-NEXT:    return %[[X]]
func.func @poison_decides_nothing() -> i32 {
  %poison = ub.poison : i1
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  cf.cond_br %poison, ^join(%one : i32), ^join(%two : i32)
^join(%x: i32):
  return %x : i32
}

// CHECK-LABEL: func.func @regions
// CHECK:         %[[SEVEN:.*]] = arith.constant 7 : index
// CHECK:         %[[LOOP:.*]]:2 = scf.for %[[I:[^ ]*]] =
// CHECK:           scf.yield %[[SEVEN]], %[[I]]
// CHECK:         return %[[SEVEN]], %[[LOOP]]#1, %[[SEVEN]]
func.func @regions(%n: index) -> (index, index, index) {
  %yes = arith.constant true
  %seven = arith.constant 7 : index
  %chosen = scf.if %yes -> index {
    scf.yield %seven : index
  } else {
    scf.yield %n : index
  }
  %loop:2 = scf.for %i = %seven to %n step %seven iter_args(%kept = %chosen, %last = %chosen) -> (index, index) {
    scf.yield %kept, %i : index, index
  }
  %once = scf.while (%w = %seven) : (index) -> index {
    %go = arith.cmpi ne, %w, %seven : index
    scf.condition(%go) %w : index
  } do {
  ^bb0(%v: index):
    scf.yield %n : index
  }
  return %loop#0, %loop#1, %once : index, index, index
}

// CHECK-LABEL: func.func @unknown_ops
// CHECK:         %[[RESULT:.*]] = "other.region"
// CHECK-NEXT:    ^bb0(%[[ARGUMENT:.*]]: i32):
// CHECK-NEXT:      %[[TWO:.*]] = arith.constant 2 : i32
// CHECK-NEXT:      "other.yield"(%[[TWO]], %[[ARGUMENT]])
// CHECK:       ^bb1(%[[X:.*]]: i32):
// CHECK-NEXT:    return %[[RESULT]], %[[X]]
func.func @unknown_ops(%c: i1) -> (i32, i32) {
  %one = arith.constant 1 : i32
  %result = "other.region"(%one) ({
  ^bb0(%argument: i32):
    %two = arith.addi %one, %one : i32
    "other.yield"(%two, %argument) : (i32, i32) -> ()
  }) : (i32) -> i32
  cf.cond_br %c, ^join(%one : i32), ^other
^join(%x: i32):
  return %result, %x : i32, i32
^other:
  "other.branch"(%one)[^join] : (i32) -> ()
}

// -----

// CHECK-LABEL: func.func private @hidden
// CHECK-NEXT:    %[[SIX:.*]] = arith.constant 6 : i32
// CHECK-NEXT:    return %[[SIX]]
func.func private @hidden(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}

// CHECK-LABEL: func.func @public
// CHECK-NEXT:    return %arg0
func.func @public(%x: i32) -> i32 {
  return %x : i32
}

// CHECK-LABEL: func.func private @taken
// CHECK-NEXT:    return %arg0
func.func private @taken(%x: i32) -> i32 {
  return %x : i32
}

func.func private @declared(i32) -> i32

func.func private @unknown_return(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^known, ^unknown
^known:
  return %x : i32
^unknown:
  "other.return"() : () -> ()
}

// CHECK-LABEL: func.func @caller
// CHECK:         %[[SIX:.*]] = arith.constant 6 : i32
// CHECK:         call @hidden
// CHECK:         %[[DECLARED:.*]] = call @declared
// CHECK:         %[[UNKNOWN:.*]] = call @unknown_return
// CHECK:         return %[[SIX]], %[[DECLARED]], %[[UNKNOWN]]
func.func @caller(%c: i1) -> (i32, i32, i32) attributes {other.callback = @taken} {
  %three = arith.constant 3 : i32
  %a = call @hidden(%three) : (i32) -> i32
  %b = call @public(%three) : (i32) -> i32
  %t = call @taken(%three) : (i32) -> i32
  %d = call @declared(%three) : (i32) -> i32
  %e = call @unknown_return(%c, %three) : (i1, i32) -> i32
  return %a, %d, %e : i32, i32, i32
}
