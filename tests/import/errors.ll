; RUN: stratir translate --import-llvm --split-input-file --verify-diagnostics %s

; expected-error @+1 {{nothing can point to `void`}}
declare i32 @puts(void*)

; -----

; expected-error @+1 {{`byval` needs its type}}
declare void @f(i32* byval)

; -----

define void @f() {
  ; expected-error @+1 {{no op for `callbr`}}
  callbr void asm "", ""() to label %1 []
  ret void
}

; -----

define void @f() {
  ; expected-error @+1 {{no op for `cleanuppad`}}
  %pad = cleanuppad within none []
  ret void
}

; -----

; expected-error @+1 {{cannot spell `swiftself`, which is part of the ABI}}
declare void @f(ptr swiftself)

; -----

; expected-error @+1 {{lacks the calling convention `preserve_nonecc`}}
declare preserve_nonecc void @f()

; -----

; expected-error @+1 {{cannot hold this `!ring`, and the program may need it}}
!ring = !{!0}
!0 = !{!1}
!1 = !{!0}

; -----

; expected-error @+1 {{cannot hold this `!llvm.preserve.access.index`}}
@"llvm.s:0:0$0" = external global i64, !llvm.preserve.access.index !DIBasicType(name: "s")

; -----

; expected-error @+1 {{expected a name that starts with `@`}}
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr inttoptr (i64 8 to ptr), ptr null }]

; -----

declare void @jump()
define void @f() {
  ; expected-error @+1 {{cannot spell `returns_twice` on a call whose callee lacks it}}
  call void @jump() returns_twice
  ret void
}

; -----

; expected-error @+1 {{cannot spell `prefix`}}
define void @f() prefix i32 1 { ret void }

; -----

define void @f(ptr %p) {
  ; expected-error @+1 {{cannot spell `returns_twice` on an indirect call}}
  call void %p() returns_twice
  ret void
}

; -----

define void @f(i8 %x) {
  ; expected-error @+1 {{cannot pass this metadata to llvm.acme.watch}}
  call void @llvm.acme.watch(metadata i8 %x)
  ret void
}

; -----

%a = type { %b }
; expected-error @+1 {{the type %a contains itself}}
%b = type { [2 x %a] }

; -----

define i32 @f() {
  ; expected-error @+1 {{%missing is not defined}}
  ret i32 %missing
}

; -----

define void @f() {
  ; expected-error @+1 {{%nowhere is not defined}}
  br label %nowhere
}

; -----

; expected-error @+1 {{@g is not defined}}
@p = global ptr @g

; -----

define void @f() {
  ; expected-error @+1 {{!3 is not defined}}
  ret void, !dbg !3
}

; -----

declare void @f()
; expected-error @+1 {{@f is defined twice}}
declare void @f()

; -----

define i32 @f(i8 %x) {
  ; expected-error @+1 {{this value has the type i8, but is used as i32}}
  ret i32 %x
}

; -----

define void @f(i1 %c) {
  br i1 %c, label %a, label %b
a:
  ; expected-error @+1 {{a phi that has no value for it}}
  br label %b
b:
  phi i8 [ 1, %0 ]
  ret void
}

; -----

define void @f() {
  fence seq_cst
; expected-error @+1 {{the block that ends here has no terminator}}
next:
  ret void
}

; -----

define i8 @f() {
  ret i8 %x
dead:
  %x = add i8 1, 1
  ; expected-error @+1 {{this block cannot be reached, but code that can uses its values}}
  unreachable
}

; -----

; expected-error @+1 {{a float that f32 holds exactly}}
@g = global float 0.1

; -----

; expected-error @+1 {{too few elements}}
@g = global [2 x i8] [i8 1]

; -----

; expected-error @+1 {{expected the end of the line}}
@g = global i8 1 2

; -----

define void @f(ptr %p) {
  load i8, ptr %p, !tbaa !{!0, !0, i64 0}
  ret void
}
; expected-error @+1 {{this contains itself}}
!0 = !{!"loop", !0, i64 0}

; -----

; The place is in this file, although the instruction has a debug location.
define void @f() !dbg !0 {
  ; expected-error @+1 {{'llvm.return' op returns i8}}
  ret i8 1, !dbg !DILocation(line: 700, scope: !0)
}
!0 = distinct !DISubprogram(unit: !1)
!1 = distinct !DICompileUnit(file: !DIFile(filename: "a.c"))

; -----

; expected-error @+1 {{has no end; is the file cut short?}}
define void @f() {
  ret void
