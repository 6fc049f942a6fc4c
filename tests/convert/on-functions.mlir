// RUN: stratir opt %s --pass-pipeline='builtin.module(func.func(convert-math-to-llvm, cse))' | FileCheck %s

// Both functions need the one declaration.
// CHECK-COUNT-1: llvm.func @erff
// CHECK-NOT:     llvm.func
// CHECK-COUNT-2: llvm.call @erff
func.func @first(%x: f32) -> f32 {
  %y = math.erf %x : f32
  return %y : f32
}

func.func @second(%x: f32) -> f32 {
  %y = math.erf %x : f32
  return %y : f32
}
