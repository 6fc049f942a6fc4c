// RUN: not stratir opt %s --cse --canonicalize='max-iterations=1 test-convergence' --mlir-print-ir-after-failure \
// RUN:   --mlir-pass-pipeline-crash-reproducer=%t 2>&1 | FileCheck %s --implicit-check-not=Dump
// RUN: stratir opt %t | FileCheck %s --check-prefix=FILE
// RUN: not stratir opt %t --run-reproducer 2>&1 | FileCheck %s --check-prefix=AGAIN
// RUN: not stratir opt %s --run-reproducer 2>&1 | FileCheck %s --check-prefix=NONE

// CHECK: IR Dump After Canonicalizer Failed (canonicalize)
// CHECK: reproducer.mlir:[[@LINE+3]]:1: error: {{.*}} was still changing
// AGAIN: reproducer.mlir:[[@LINE+2]]:1: error: {{.*}} was still changing
// CHECK: note: a reproducer is in
func.func @f(%x: i32) -> i32 {
  %unused = arith.constant 7 : i32
  %0 = arith.subi %x, %x : i32
  return %0 : i32
}

// FILE:      arith.constant 7
// FILE:      mlir_reproducer: {
// FILE-NEXT:   pipeline: "builtin.module(cse,canonicalize{max-iterations=1 test-convergence})",
// FILE-NEXT:   disable_threading: false,
// FILE-NEXT:   verify_each: true

// NONE: error: the input has no `mlir_reproducer` resource
