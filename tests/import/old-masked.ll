; RUN: stratir translate --mlir-to-llvmir %s | FileCheck %s

; Before LLVM 22 the alignment was an argument.
; CHECK: call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %0, <2 x i1> %2, <2 x i32> undef)
; CHECK: call void @llvm.masked.scatter.v2i32.v2p0(<2 x i32> %{{.*}}, <2 x ptr> align 2 %1, <2 x i1> %2)
define void @f(<2 x i32>* %p, <2 x i32*> %each, <2 x i1> %mask) {
  %v = call <2 x i32> @llvm.masked.load.v2i32.p0v2i32(<2 x i32>* %p, i32 4, <2 x i1> %mask, <2 x i32> undef)
  call void @llvm.masked.scatter.v2i32.v2p0i32(<2 x i32> %v, <2 x i32*> %each, i32 2, <2 x i1> %mask)
  ret void
}
