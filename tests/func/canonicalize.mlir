// RUN: stratir opt %s --canonicalize | FileCheck %s

func.func private @target(i32) -> i32

// CHECK-LABEL: @known_callee
// CHECK-NEXT:  %0 = call @target(%arg0) : (i32) -> i32
// CHECK-NEXT:  return %0 : i32
func.func @known_callee(%x: i32) -> i32 {
  %f = constant @target : (i32) -> i32
  %0 = call_indirect %f(%x) : (i32) -> i32
  return %0 : i32
}

// CHECK-LABEL: @unused_call_stays
// CHECK-NEXT:  %0 = call_indirect %arg1(%arg0) : (i32) -> i32
// CHECK-NEXT:  return
func.func @unused_call_stays(%x: i32, %f: (i32) -> i32) {
  %0 = call_indirect %f(%x) : (i32) -> i32
  return
}
