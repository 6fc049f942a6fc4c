// RUN: stratir opt %s --canonicalize | FileCheck %s
// RUN: stratir opt %s --pass-pipeline='builtin.module(llvm.func(canonicalize,cse))' | FileCheck %s

llvm.func @use(...)

llvm.mlir.alias external @alias : !llvm.func<void (...)> {
  %0 = llvm.mlir.addressof @use : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// CHECK-LABEL: @equal_constants_merge
// CHECK: llvm.call @use(%[[A:[0-9]+]], %[[A]], %[[B:[0-9]+]], %[[B]], %[[C:[0-9]+]], %[[C]])
llvm.func @equal_constants_merge() {
  %0 = llvm.mlir.addressof @alias : !llvm.ptr
  %1 = llvm.mlir.addressof @alias : !llvm.ptr
  %2 = llvm.dso_local_equivalent @alias : !llvm.ptr
  %3 = llvm.dso_local_equivalent @alias : !llvm.ptr
  %4 = llvm.blockaddress <function = @tagged, tag = <id = 1>> : !llvm.ptr
  %5 = llvm.blockaddress <function = @tagged, tag = <id = 1>> : !llvm.ptr
  llvm.call @use(%0, %1, %2, %3, %4, %5) vararg(!llvm.func<void (...)>)
      : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}

// A tagged block stays, although no branch leads to it.
// CHECK-LABEL: llvm.func @tagged
// CHECK: ^bb1:
// CHECK-NEXT: llvm.blocktag <id = 1>
llvm.func @tagged() {
  llvm.return
^unreached:
  llvm.blocktag <id = 1>
  llvm.return
}

// CHECK-LABEL: @assembly
// CHECK-NEXT: "volatile"
// CHECK-NEXT: "clobbers"
// CHECK-NEXT: "stores"
// CHECK-NEXT: llvm.return
llvm.func @assembly(%number: i32, %pointer: !llvm.ptr) {
  %unused = llvm.inline_asm "computes", "=r,r" %number : (i32) -> i32
  llvm.inline_asm has_side_effects "volatile", "" : () -> ()
  llvm.inline_asm "clobbers", "~{memory}" : () -> ()
  llvm.inline_asm "stores", "=*m" %pointer : (!llvm.ptr) -> ()
  llvm.return
}
