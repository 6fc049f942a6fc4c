// RUN: stratir opt %s --irdl-file=%S/../../examples/calc/calc.irdl --canonicalize --split-input-file --verify-diagnostics | FileCheck %s

// The folds of other dialects see a constant of IRDL, equal ones merge, and traits move and cancel operands.
// CHECK-LABEL: @folds
// CHECK-DAG:   %[[TWO:.*]] = calc.number 2 : i32
// CHECK-DAG:   %[[FOUR:.*]] = arith.constant 4 : i32
// CHECK-NEXT:  %[[SUM:.*]] = calc.add %arg0 + %[[TWO]] : i32
// CHECK-NEXT:  return %[[FOUR]], %[[SUM]]
func.func @folds(%x: i32) -> (i32, i32) {
  %a = calc.number 2 : i32
  %b = calc.number 2 : i32
  %four = arith.addi %a, %b : i32
  %minus = calc.negate %x : i32
  %plus = calc.negate %minus : i32
  %sum = calc.add %b + %plus : i32
  return %four, %sum : i32, i32
}

// -----

// expected-error @+1 {{needs the result `result` to be i64, but it is i32}}
%0 = "calc.number"() {value = 1 : i64} : () -> i32
