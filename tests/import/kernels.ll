; RUN: stratir translate --mlir-to-llvmir %s | FileCheck %s
; RUN: stratir translate --mlir-to-llvmir -O %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK: @image = internal addrspace(1) global i64 0
@image = internal addrspace(1) global i64 0

; A kernel is launched by its name, so it stays although nothing refers to it.
; CHECK: define internal ptx_kernel void @fill(ptr %0, ptr byval(i32) "nvvm.grid_constant" %1) #[[FILL:.]]
define internal void @fill(i32* %out, i32* byval(i32) %value) {
  ret void
}

; CHECK: define void @plain()
define void @plain() {
  ret void
}

; CHECK: define spir_kernel void @scale(ptr addrspace(1) %0) !kernel_arg_addr_space ![[SPACES:.*]] !kernel_arg_type ![[TYPES:.*]] {
define spir_kernel void @scale(float addrspace(1)* %data) !kernel_arg_addr_space !{i32 1} !kernel_arg_type !{!"float*"} {
  ret void
}

; CHECK: !nvvm.annotations = !{![[OTHER:.*]], ![[IMAGE:.*]]}
; CHECK: !nvvmir.version = !{![[VERSION:.*]]}
; CHECK-DAG: ![[SPACES]] = !{i32 1}
; CHECK-DAG: ![[TYPES]] = !{!"float*"}
; CHECK-DAG: ![[OTHER]] = !{ptr @fill, !"vendor", i32 3}
; CHECK-DAG: ![[IMAGE]] = !{ptr addrspace(1) @image, !"texture", i32 1}
; CHECK-DAG: ![[VERSION]] = !{i32 2, i32 0}
; CHECK: attributes #[[FILL]] = { "nvvm.maxntid"="1,4" "nvvm.reqntid"="8,1,2" "nvvm.minctasm"="2" }
!nvvm.annotations = !{!0, !1, !2, !3, !4}
!nvvmir.version = !{!5}
!0 = !{void (i32*, i32*)* @fill, !"kernel", i32 1, !"maxntidy", i32 4, !"vendor", i32 3}
!1 = !{ptr @fill, !"reqntidz", i32 2, !"reqntidx", i32 8, !"minctasm", i32 2}
!2 = !{ptr @fill, !"grid_constant", !{i32 2}}
!3 = !{i64 addrspace(1)* @image, !"texture", i32 1}
!4 = !{ptr @plain, !"kernel", i32 0}
!5 = !{i32 2, i32 0}
