; RUN: stratir translate --import-llvm %s | FileCheck %s

; CHECK: dlti.dl_spec = #dlti.dl_spec<
; CHECK-SAME: i64 = dense<64> : vector<2xi64>
; CHECK-SAME: llvm.data_layout = "e-m:e-i64:64-v16:16-n8:16-S128"
; CHECK-SAME: llvm.dependent_libraries = ["m"], llvm.ident = "m", llvm.module_asm = ["nop"]
; CHECK-SAME: llvm.target_triple = "x86_64-unknown-linux-gnu"
source_filename = "globals.c"
target datalayout = "e-m:e-i64:64-v16:16-n8:16-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop"

%node = type <{ ptr, %later, i8 }>
%later = type { i8, float }
%0 = type opaque

; CHECK: llvm.comdat_selector @group largest
$group = comdat largest

; CHECK: llvm.mlir.global private unnamed_addr constant @mlir.llvm.nameless_global_0("a\22\\\00")
@0 = private unnamed_addr constant [4 x i8] c"a\22\\\00"
; CHECK: llvm.mlir.global weak_odr hidden @"na\C3\AFve name"(-1 : i8) comdat(@__llvm_global_comdat::@group)
; CHECK-SAME: addr_space = 3 : i32, alignment = 4 : i64, dso_local, section = "data"
@"naïve\20name" = weak_odr hidden addrspace(3) global i8 255, section "data", comdat($group), align 4
; CHECK: llvm.mlir.global external thread_local @outside() {{.*}} : !llvm.struct<"0", opaque>{{$}}
@outside = external thread_local global %0
; CHECK{LITERAL}: @grid(dense<[[97, 98], [0, 0], [1, 2]]> : tensor<3x2xi8>)
@grid = global [3 x [2 x i8]] [[2 x i8] c"ab",
                               [2 x i8] zeroinitializer, [2 x i8] [i8 1, i8 2]]
; CHECK: @zeros(dense<0> : tensor<1000000000xi32>)
@zeros = common global [1000000000 x i32] zeroinitializer
; CHECK{LITERAL}: @records([[1 : i8, 5.000000e-01 : f32], #llvm.zero])
@records = global [2 x %later] [%later { i8 1, float 0.5 }, %later zeroinitializer]

; CHECK: @signalling(0x7FA00000 : f32)
; CHECK: @half(1.000000e+00 : f16)
; CHECK: @extended(-2.000000e+00 : f80)
; CHECK: @quadruple(1.000000e+00 : f128)
@signalling = global float 0x7FF4000000000000
@half = global half 0xH3C00
@extended = global x86_fp80 0xKC0008000000000000000
@quadruple = global fp128 0xL00000000000000003FFF000000000000

; CHECK-LABEL: @list()
; CHECK-NEXT: %[[SELF:.*]] = llvm.mlir.addressof @list
; CHECK-NEXT: %[[NEXT:.*]] = llvm.getelementptr inbounds %[[SELF]][1]
; CHECK-NEXT: %[[ZERO:.*]] = llvm.mlir.zero : !llvm.struct<"node", packed (ptr, struct<"later", (i8, f32)>, i8)>
; CHECK-NEXT: %[[ALL:.*]] = llvm.insertvalue %[[NEXT]], %[[ZERO]][0]
; CHECK-NEXT: llvm.return %[[ALL]]
@list = global %node <{ ptr getelementptr inbounds (%node, ptr @list, i64 1), %later zeroinitializer, i8 0 }>

; CHECK-LABEL: @relative()
; CHECK: llvm.dso_local_equivalent @start
; CHECK: llvm.sub
; CHECK: llvm.trunc
@relative = constant i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @start to i64), i64 ptrtoint (ptr @relative to i64)) to i32)

; CHECK: llvm.mlir.global_ctors ctors = [@start], priorities = [7 : i32], data = [@list]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @start, ptr @list }]
; CHECK: llvm.mlir.global_dtors dtors = [@stop.caller]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @stop, ptr null }]

; CHECK: llvm.mlir.alias internal @second {dso_local} : i8 {
; CHECK: llvm.getelementptr %{{.*}}[1]
@second = internal alias i8, getelementptr (i8, ptr @grid, i64 1)
; CHECK: llvm.mlir.ifunc external @chosen : !llvm.func<void ()>, !llvm.ptr @choose
@chosen = ifunc void (), ptr @choose

define void @start() { ret void }
declare void @stop()
define ptr @choose() { ret ptr @start }

; CHECK: llvm.module_flags [#llvm.mlir.module_flag<max, "PIC Level", 2 : i32>]
; CHECK: llvm.linker_options ["m"]
!llvm.module.flags = !{!0}
!llvm.linker.options = !{!7}
!llvm.dependent-libraries = !{!7}
!llvm.ident = !{!7}
!0 = !{i32 7, !"PIC Level", i32 2}
!7 = !{!"m"}
