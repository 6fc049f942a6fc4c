// RUN: stratir opt %s -O --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

// One call of the cycle goes, and the location of what is inlined names the callee.
// CHECK-LABEL: func.func @even
// CHECK:         call @even({{.*}} loc(callsite({{.*}} at fused<@odd>[
// CHECK-NOT:   func.func
func.func @even(%n: i32) -> i1 {
  %zero = arith.constant 0 : i32
  %is_zero = arith.cmpi eq, %n, %zero : i32
  cf.cond_br %is_zero, ^done(%is_zero : i1), ^on
^on:
  %answer = call @odd(%n) : (i32) -> i1
  cf.br ^done(%answer : i1)
^done(%result: i1):
  return %result : i1
}

func.func private @odd(%n: i32) -> i1 {
  %two = arith.constant 2 : i32
  %less = arith.subi %n, %two : i32
  %answer = call @even(%less) : (i32) -> i1
  return %answer : i1
}
