; RUN: stratir translate --import-llvm %s | FileCheck %s --implicit-check-not=layout --implicit-check-not=dl_spec

; An empty layout says nothing, so the triple's holds. It has functions in address space 1.
target datalayout = ""
target triple = "avr"

; CHECK: llvm.func @f()
define void @f() addrspace(1) {
  ret void
}
