; RUN: stratir translate --mlir-to-llvmir %s | FileCheck %s

; The ops have no place for these attributes, so the exporter takes them from the function around the call.
; CHECK-LABEL: define float @strict
; CHECK: call float @sinf(float %0) strictfp
declare float @sinf(float)
define float @strict(float %x) strictfp {
  %y = call float @sinf(float %x) strictfp
  ret float %y
}

; CHECK-LABEL: define void @together
; CHECK: asm sideeffect "bar.sync 0;", ""() convergent
define void @together() convergent {
  call void asm sideeffect "bar.sync 0;", ""() convergent
  ret void
}
