// RUN: stratir opt %s --canonicalize | FileCheck %s

// Ops that are read with equal properties share them, so a change to one must not reach the other.

// CHECK-LABEL: @one_index_folds
llvm.func @one_index_folds(%base: !llvm.ptr, %index: i64) -> !llvm.ptr {
  %two = llvm.mlir.constant(2 : i64) : i64
  // CHECK: %[[FIRST:.*]] = llvm.getelementptr %arg0[%arg1]
  // CHECK: %[[SECOND:.*]] = llvm.getelementptr %[[FIRST]][2]
  // CHECK: llvm.getelementptr %[[SECOND]][%arg1]
  %0 = llvm.getelementptr %base[%index] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %1 = llvm.getelementptr %0[%two] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %2 = llvm.getelementptr %1[%index] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.return %2 : !llvm.ptr
}
