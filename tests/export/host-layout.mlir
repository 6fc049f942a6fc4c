// RUN: stratir translate --mlir-to-llvmir -O %s | FileCheck %s

// On the host the second field is at offset 8. In LLVM's default layout it would be at 4.
// CHECK: target datalayout = "{{.*}}-i64:64-
// CHECK: ret i64 %0
llvm.func @second(%x: i64) -> i64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %pair = llvm.alloca %one x !llvm.struct<(i32, i64)> : (i32) -> !llvm.ptr
  %field = llvm.getelementptr %pair[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
  llvm.store %x, %field : i64, !llvm.ptr
  %bytes = llvm.getelementptr %pair[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %read = llvm.load %bytes : !llvm.ptr -> i64
  llvm.return %read : i64
}
