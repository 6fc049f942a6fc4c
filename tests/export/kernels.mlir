// RUN: stratir translate --mlir-to-llvmir %s | FileCheck %s

// CHECK: define ptx_kernel void @cuda(ptr byval(i32) "nvvm.grid_constant" %0) #0
llvm.func @cuda(%p: !llvm.ptr {llvm.byval = i32, nvvm.grid_constant})
    attributes {nvvm.kernel, nvvm.maxntid = array<i32: 32, 2>, nvvm.cluster_max_blocks = 8} {
  llvm.return
}

// CHECK: define amdgpu_kernel void @amd() #1 !reqd_work_group_size !{i32 8, i32 8, i32 1}
llvm.func @amd()
    attributes {rocdl.kernel, rocdl.max_flat_work_group_size = 64, rocdl.reqd_work_group_size = array<i32: 8, 8, 1>} {
  llvm.return
}

// An intrinsic is declared, unless one name stands for several overloads.
llvm.func @intrinsics(%narrow: i8, %wide: i64) {
  llvm.call_intrinsic "llvm.acme.flush"(%wide) : (i64) -> ()
  %0 = llvm.call_intrinsic "llvm.ctpop"(%narrow) : (i8) -> i8
  %1 = llvm.call_intrinsic "llvm.ctpop"(%wide) : (i64) -> i64
  llvm.return
}
// CHECK-NOT: declare
// CHECK: declare void @llvm.acme.flush(i64)
// CHECK-NOT: declare

// CHECK: attributes #0 = { "nvvm.maxclusterrank"="8" "nvvm.maxntid"="32,2" }
// CHECK: attributes #1 = { {{.*}}"uniform-work-group-size"="true" "amdgpu-flat-work-group-size"="1,64" }
