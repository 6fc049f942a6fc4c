// RUN: stratir opt %s --pass-pipeline='builtin.module(func.func(convert-math-to-libm,cse))' | FileCheck %s

// Each function is declared once, in the order of the functions that call it.
// CHECK:      module {
// CHECK-NEXT:   func.func private @sinf(f32) -> f32 attributes {llvm.readnone}
// CHECK-NEXT:   func.func private @exp(f64) -> f64 attributes {llvm.readnone}
// CHECK-NEXT:   func.func @first
// CHECK-NEXT:     call @sinf(%arg0)
func.func @first(%x: f32) -> f32 {
  %0 = math.sin %x : f32
  return %0 : f32
}

// The pipeline goes on once the declarations are there.
// CHECK-LABEL: func.func @second
// CHECK-NEXT:    call @exp(%arg1)
// CHECK-NEXT:    call @sinf(%arg0)
// CHECK-NEXT:    return
func.func @second(%x: f32, %y: f64) -> (f64, f32) {
  %unused = arith.constant 0 : i32
  %0 = math.exp %y : f64
  %1 = math.sin %x : f32
  return %0, %1 : f64, f32
}
