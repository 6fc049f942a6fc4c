// RUN: stratir opt %s -p 'builtin.module(func.func(cse))' | FileCheck %s

// CHECK-LABEL: func.func @twice
// CHECK-NEXT: %[[ONE:.*]] = arith.constant 1 : i32
// CHECK-NEXT: return %[[ONE]], %[[ONE]]
func.func @twice() -> (i32, i32) {
  %0 = arith.constant 1 : i32
  %1 = arith.constant 1 : i32
  return %0, %1 : i32, i32
}
