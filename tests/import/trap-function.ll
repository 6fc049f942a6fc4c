; RUN: stratir run %s
; RUN: stratir run -O %s
; RUN: stratir translate --mlir-to-llvmir %s | FileCheck %s

declare void @exit(i32)

define internal void @handler() {
  call void @exit(i32 0)
  unreachable
}

; CHECK-LABEL: define i32 @main
; CHECK-NEXT: call void @handler()
define i32 @main() {
  call void @llvm.trap() #0
  unreachable
}
attributes #0 = { nounwind "trap-func-name"="handler" }

; CHECK-LABEL: define void @checks
; CHECK-NEXT: call void @abs(i32 200)
; CHECK-NEXT: call void @llvm.debugtrap()
; CHECK: declare void @abs(i32)
define void @checks() {
  call void @llvm.ubsantrap(i8 200) "trap-func-name"="abs"
  call void @llvm.debugtrap()
  ret void
}
