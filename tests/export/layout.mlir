// RUN: stratir translate --mlir-to-llvmir --inline=simplify=false --split-input-file %s | FileCheck %s

// What the entries leave out is as the triple has it.
// CHECK: target datalayout = "e-p:32:32-S128-i64:32:32"
module attributes {
  llvm.target_triple = "riscv32-unknown-elf", dlti.dl_spec = #dlti.dl_spec<i64 = dense<32> : vector<2xi64>>
} {}

// -----

// CHECK: @llvm.global_ctors = {{.*}} ptr addrspace(1) @start
module attributes {llvm.target_triple = "avr"} {
  llvm.func @start() { llvm.return }
  llvm.mlir.global_ctors ctors = [@start], priorities = [1 : i32], data = [#llvm.zero]
}

// -----

// With no target, the size of the copy is left to LLVM.
// CHECK-LABEL: define void @caller
// CHECK: @llvm.memcpy.p0.p0.i64({{.*}}, i64 ptrtoint (ptr getelementptr ({ i32, ptr }, ptr null, i32 1) to i64), i1 false)
llvm.func internal @callee(%p: !llvm.ptr {llvm.byval = !llvm.struct<(i32, ptr)>}) {
  llvm.return
}
llvm.func @caller(%p: !llvm.ptr) {
  llvm.call @callee(%p) : (!llvm.ptr) -> ()
  llvm.return
}
