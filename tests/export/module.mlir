// RUN: stratir translate --mlir-to-llvmir %s -o %t
// RUN: stratir translate --mlir-to-llvmir --mlir-disable-threading %s | diff - %t
// RUN: stratir translate --mlir-to-llvmir %s | FileCheck %s

#root = #llvm.tbaa_root<id = "root">
#int = #llvm.tbaa_type_desc<id = "int", members = {<#root, 0>}>
#tag = #llvm.tbaa_tag<base_type = #int, access_type = #int, offset = 0>
#scope = #llvm.alias_scope<id = distinct[0]<>, domain = #llvm.alias_scope_domain<id = "domain">>

// CHECK: target datalayout = "p270:32:32-p271:32:32-p272:64:64-i128:128-f80:128-S128-e-i64:64:64"
// CHECK: target triple = "x86_64-unknown-linux-gnu"
// CHECK: $group = comdat any
module attributes {
  dlti.dl_spec = #dlti.dl_spec<i64 = dense<64> : vector<2xi64>, "dlti.endianness" = "little">,
  llvm.target_triple = "x86_64-unknown-linux-gnu"
} {
  llvm.comdat @comdats {
    llvm.comdat_selector @group any
  }

  // CHECK: declare noalias ptr @allocate(i64 range(i64 1, 9), ...) #0
  llvm.func @allocate(i64 {llvm.range = #llvm.constant_range<i64, 1, 9>}, ...) -> (!llvm.ptr {llvm.noalias})
    attributes {no_unwind, passthrough = [["allocsize", "4294967295"], ["allockind", "9"], "cold", ["a", "b"]]}

  // CHECK:      define linkonce_odr hidden fastcc void @work(ptr captures(none) %0, i64 %1, <2 x i1> %2) comdat($group) {
  // CHECK-NEXT:   %4 = tail call ptr (i64, ...) @allocate(i64 %1, ptr %0) [ "deopt"(i64 %1) ]
  // CHECK-NEXT:   %5 = load atomic volatile i32, ptr %0 acquire, align 4, !tbaa ![[TAG:[0-9]+]], !noalias ![[SCOPES:[0-9]+]]
  // CHECK-NEXT:   call void @llvm.memcpy.p0.p0.i64(ptr %4, ptr %0, i64 %1, i1 false), !alias.scope ![[SCOPES]]
  // CHECK-NEXT:   call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 8 %0, <2 x i1> %2, <2 x i32> poison)
  // CHECK-NEXT:   call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0, ptr %0)
  // CHECK-NEXT:   call void asm sideeffect "nop\0A", "*m"(ptr elementtype(i32) %0)
  // CHECK-NEXT:   select i1 true, ptr %0, ptr %4
  llvm.func linkonce_odr hidden fastcc @work(%p: !llvm.ptr {llvm.nocapture}, %n: i64, %mask: vector<2xi1>)
      comdat(@comdats::@group) {
    %q = llvm.call tail @allocate(%n, %p) vararg(!llvm.func<ptr (i64, ...)>) ["deopt"(%n : i64)]
      : (i64, !llvm.ptr) -> !llvm.ptr
    %x = llvm.load volatile %p atomic acquire {alignment = 4, tbaa = [#tag], noalias_scopes = [#scope]} : !llvm.ptr -> i32
    "llvm.intr.memcpy"(%q, %p, %n) {isVolatile = false, alias_scopes = [#scope]} : (!llvm.ptr, !llvm.ptr, i64) -> ()
    %v = llvm.intr.masked.load %p, %mask {alignment = 8 : i32} : (!llvm.ptr, vector<2xi1>) -> vector<2xi32>
    %id = llvm.mlir.constant(1 : i64) : i64
    %shadow = llvm.mlir.constant(0 : i32) : i32
    llvm.call_intrinsic "llvm.experimental.stackmap"(%id, %shadow, %p) : (i64, i32, !llvm.ptr) -> ()
    llvm.inline_asm has_side_effects operand_attrs = [{elementtype = i32}] "nop\n", "*m" %p : (!llvm.ptr) -> ()
    // LLVM refuses both a cast within one address space and fast-math flags on a pointer.
    %same = llvm.addrspacecast %p : !llvm.ptr to !llvm.ptr
    %true = llvm.mlir.constant(true) : i1
    %either = llvm.select %true, %same, %q {fastmathFlags = #llvm.fastmath<fast>} : i1, !llvm.ptr
    llvm.return
  }

  // CHECK: @other_name = weak alias i8, ptr @work
  llvm.mlir.alias weak @other_name : i8 {
    %work = llvm.mlir.addressof @work : !llvm.ptr
    llvm.return %work : !llvm.ptr
  }

  // CHECK: @llvm.global_ctors = appending global [2 x { i32, ptr, ptr }]
  // CHECK-SAME: { i32 1, ptr @work, ptr null }, { i32, ptr, ptr } { i32 2, ptr @work, ptr null }]
  llvm.mlir.global_ctors ctors = [@work], priorities = [1 : i32], data = [#llvm.zero]
  llvm.mlir.global_ctors ctors = [@work], priorities = [2 : i32], data = [#llvm.zero]
}

// CHECK: declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
// CHECK: attributes #0 = { nounwind allocsize(0) allockind("alloc,uninitialized") cold "a"="b" }
// CHECK: ![[INT:[0-9]+]] = !{!"int", !0, i64 0}
// CHECK: ![[TAG]] = !{![[INT]], ![[INT]], i64 0}
// CHECK: ![[SCOPE:[0-9]+]] = distinct !{![[SCOPE]], !{{[0-9]+}}}
// CHECK: ![[SCOPES]] = !{![[SCOPE]]}
