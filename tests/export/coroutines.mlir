// RUN: stratir translate --mlir-to-llvmir %s | FileCheck %s

// The op has a result, and LLVM 22's intrinsic has none.
// CHECK: {{^}} call void @llvm.coro.end(ptr %0, i1 %1, token none)
llvm.func @ends(%handle: !llvm.ptr, %unwinds: i1) {
  %none = llvm.mlir.none : !llvm.token
  %unused = llvm.intr.coro.end %handle, %unwinds, %none : (!llvm.ptr, i1, !llvm.token) -> i1
  llvm.return
}
