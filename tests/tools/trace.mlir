// RUN: stratir opt %s -o %t --canonicalize --convert-arith-to-llvm --trace-patterns 2>&1 | FileCheck %s

func.func @f(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %minus = arith.constant -1 : i32
  // CHECK: trace.mlir:[[@LINE+1]]:11: arith.addi: fold applied
  %same = arith.addi %x, %zero : i32
  // CHECK: trace.mlir:[[@LINE+1]]:14: arith.muli: fold found nothing
  %negated = arith.muli %y, %minus : i32
  // CHECK: arith.addi: pattern `{{.*}}::merge_terms` failed: no operand is constant
  // CHECK-NEXT: trace.mlir:[[@LINE+1]]:10: arith.addi: pattern `{{.*}}::add_negation` applied
  %sum = arith.addi %negated, %same : i32
  // CHECK: arith.muli: erased, since it is dead
  // CHECK: arith.subi: pattern `{{.*}}convert{{.*}}` applied
  return %sum : i32
}
