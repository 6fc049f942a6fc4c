; RUN: stratir run %s
; RUN: stratir run -O %s
; RUN: stratir translate --import-llvm %s | FileCheck %s

; The op lists only functions with bodies, so a declaration and an alias get callers. A null function ends the list.
; CHECK: llvm.func internal @tzset.caller()
; CHECK-NEXT: llvm.call @tzset()
; CHECK: llvm.func internal @again.caller()
; CHECK: llvm.mlir.global_ctors ctors = [@step, @tzset.caller, @again.caller, @step]
; CHECK-SAME: priorities = [1 : i32, 2 : i32, 3 : i32, 4 : i32], data = [#llvm.zero, #llvm.zero, @steps, #llvm.zero]
%entry = type { i32, void ()*, i8* }
@llvm.global_ctors = appending global [6 x %entry] [
  %entry { i32 1, void ()* @step, i8* null },
  %entry { i32 2, void ()* @tzset, i8* null },
  %entry { i32 3, void ()* @again, i8* bitcast (i32* @steps to i8*) },
  %entry { i32 4, void ()* bitcast (void ()* @step to void ()*), i8* undef },
  %entry zeroinitializer,
  %entry { i32 5, void ()* @step, i8* null }
], align 8
@llvm.global_dtors = appending global [0 x %entry] zeroinitializer

@steps = global i32 0
@again = alias void (), void ()* @step
declare void @tzset()

define internal void @step() {
  %old = load i32, i32* @steps
  %new = add i32 %old, 1
  store i32 %new, i32* @steps
  ret void
}

define i32 @main() {
  %steps = load i32, i32* @steps
  %wrong = sub i32 %steps, 3
  ret i32 %wrong
}
