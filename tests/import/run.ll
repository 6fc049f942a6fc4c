; RUN: stratir run -O %s | FileCheck %s
; RUN: stratir opt -O %s | FileCheck %s --check-prefix=OPT

; CHECK: sum 45
; OPT: llvm.func @main

@format = private constant [8 x i8] c"sum %d\0A\00"
@limits = constant [2 x { i8, i32 }] [{ i8, i32 } zeroinitializer, { i8, i32 } { i8 1, i32 10 }]
declare i32 @printf(ptr, ...)

define i32 @main() {
  %limit = load i32, ptr getelementptr (i8, ptr @limits, i64 12)
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %sum = phi i32 [ 0, %0 ], [ %total, %loop ]
  %total = add i32 %sum, %i
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %limit
  br i1 %again, label %loop, label %exit
exit:
  call i32 (ptr, ...) @printf(ptr @format, i32 %total)
  ret i32 0
}
