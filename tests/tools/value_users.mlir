// RUN: stratir opt %s --mlir-print-value-users | FileCheck %s

// CHECK:      func.func @f(%arg0: i32, %arg1: i32)
// CHECK-NEXT:   // %arg0 is used by %1
// CHECK-NEXT:   // %arg1 is unused
// CHECK-NEXT:   %1 = arith.addi %arg0, %arg0 : i32 // users: %low, %high
// CHECK-NEXT:   %low, %high = arith.mului_extended %1, %1 : i32 // user: (%2), (unused)
// CHECK-NEXT:   return %low : i32 // id: %2
func.func @f(%x: i32, %y: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  %1:2 = arith.mului_extended %0, %0 : i32
  return %1#0 : i32
}
