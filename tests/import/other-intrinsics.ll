; RUN: stratir translate --mlir-to-llvmir %s | FileCheck %s

; These only start as some of LLVM's do.
declare void @llvm.lifetime.acme(i32, ptr)
declare void @llvm.dbg.acme(i32)

define void @f(ptr %p) {
  ; CHECK: call void @llvm.lifetime.acme(i32 1, ptr %
  call void @llvm.lifetime.acme(i32 1, ptr %p)
  ; CHECK-NEXT: call void @llvm.dbg.acme(i32 2)
  call void @llvm.dbg.acme(i32 2)
  ret void
}
