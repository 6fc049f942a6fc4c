; RUN: stratir translate --import-llvm %s | FileCheck %s

; CHECK-LABEL: llvm.func @duplicate_edges
; CHECK:      llvm.switch %arg0 : i8, ^bb1(%arg0, %[[NINE:.*]] : i8, i8) [
; CHECK-NEXT:   -1: ^bb1(%arg0, %[[NINE]] : i8, i8),
; CHECK-NEXT:   2: ^bb2
; CHECK:      ^bb1(%[[A:.*]]: i8, %[[B:.*]]: i8):
; CHECK-NEXT:   llvm.cond_br %arg1 weights([1, 99]), ^bb1(%[[B]], %[[A]] : i8, i8), ^bb2
define void @duplicate_edges(i8 %x, i1 %c) {
"the \22entry\22":
  switch i8 %x, label %swap [
    i8 255, label %swap
    i8 2, label %"}"
  ] ; a brace } in a comment
swap:
  %a = phi i8 [ %x, %"the \22entry\22" ], [ %b, %swap ], [ %x, %"the \22entry\22" ]
  %b = phi i8 [ %a, %swap ], [ 9, %"the \22entry\22" ], [ 9, %"the \22entry\22" ]
  br i1 %c, label %swap, label %"}", !prof !{!"branch_weights", !"expected", i32 1, i32 99}
"}":
  ret void
}

; CHECK-LABEL: llvm.func @wide_cases
; CHECK:      %[[WIDE:.*]] = llvm.mlir.constant(18446744073709551616 : i128)
; CHECK:      %[[EQUAL:.*]] = llvm.icmp "eq" %arg0, %[[WIDE]]
; CHECK-NEXT: %[[NUMBER:.*]] = llvm.select %[[EQUAL]]
; CHECK-NEXT: llvm.switch %[[NUMBER]] : i32, ^bb1 [
; CHECK-NEXT:   1: ^bb2
define void @wide_cases(i128 %x) {
  switch i128 %x, label %1 [ i128 18446744073709551616, label %2 ]
  ret void
  unreachable
}

; CHECK-LABEL: llvm.func @out_of_order
; CHECK:      ^bb1:
; CHECK-NEXT:   llvm.return %[[LATE:.*]] : i32
; CHECK:        %[[LATE]] = llvm.mul
define i32 @out_of_order(i32 %x) { br label %2
  ret i32 %late
  %late = mul i32 %x, %x
  br label %1
}

; CHECK-LABEL: llvm.func @unreachable_code
; CHECK-NOT: llvm.add
; CHECK:      ^bb1(%{{.*}}: i32): // pred: ^bb0
; CHECK-NEXT:   llvm.return
; CHECK-NEXT: }
define i32 @unreachable_code() {
  br label %exit
dead:
  %self = add i32 %self, 1
  br i1 true, label %dead, label %exit
exit:
  %result = phi i32 [ 0, %0 ], [ %self, %dead ]
  ret i32 %result
}

; CHECK-LABEL: llvm.func @computed_goto
; CHECK: llvm.blockaddress <function = @computed_goto, tag = <id = 0>>
; CHECK: llvm.indirectbr
; CHECK: llvm.blocktag <id = 0>
; CHECK: llvm.blocktag <id = 1>
; CHECK-NEXT: llvm.unreachable
define ptr @computed_goto() {
  indirectbr ptr blockaddress(@computed_goto, %target), [label %target]
target:
  ret ptr blockaddress(@computed_goto, %never)
never:
  ret ptr null
}

@type_info = external constant ptr
declare i32 @personality(...)
declare i32 @may_throw()

; CHECK-LABEL: llvm.func @exceptions() -> i32 attributes {personality = @personality}
; CHECK:        %[[RESULT:.*]] = llvm.invoke @may_throw() to ^bb1 unwind ^bb3(%{{.*}} : i32)
; CHECK-NEXT: ^bb1:
; CHECK-NEXT:   llvm.br ^bb2(%[[RESULT]] : i32)
; CHECK:      ^bb3(
; CHECK-NEXT:   llvm.landingpad cleanup (catch %{{.*}} : !llvm.ptr) (filter %{{.*}} : !llvm.array<1 x ptr>)
; CHECK:        llvm.resume
define i32 @exceptions() personality ptr @personality {
  %result = invoke i32 @may_throw() to label %done unwind label %cleanup
done:
  %value = phi i32 [ %result, %0 ], [ %stage, %cleanup ]
  ret i32 %value
cleanup:
  %stage = phi i32 [ 1, %0 ]
  %exception = landingpad { ptr, i32 }
          cleanup
          catch ptr @type_info
          filter [1 x ptr] [ptr @type_info]
  br i1 poison, label %done, label %filter
filter:
  resume { ptr, i32 } %exception
}
