// RUN: stratir opt -O --split-input-file %s | FileCheck %s

// With this flag, only what binds inside its shared object may be inlined or have its result propagated.
llvm.module_flags [#llvm.mlir.module_flag<error, "SemanticInterposition", 1 : i32>]

llvm.func @exported(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.return %one : i32
}
llvm.func linkonce_odr @shared(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @local(%x: i32) -> i32 attributes {dso_local} {
  llvm.return %x : i32
}
llvm.func protected @guarded(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func internal @own(%x: i32) -> i32 {
  llvm.return %x : i32
}

// CHECK-LABEL: llvm.func @interposed
// CHECK-NEXT: %[[FIRST:.*]] = llvm.call @exported(%arg0)
// CHECK-NEXT: %[[SECOND:.*]] = llvm.call @shared(%[[FIRST]])
// CHECK-NEXT: llvm.return %[[SECOND]]
llvm.func @interposed(%x: i32) -> i32 {
  %0 = llvm.call @exported(%x) : (i32) -> i32
  %1 = llvm.call @shared(%0) : (i32) -> i32
  %2 = llvm.call @local(%1) : (i32) -> i32
  %3 = llvm.call @guarded(%2) : (i32) -> i32
  %4 = llvm.call @own(%3) : (i32) -> i32
  llvm.return %4 : i32
}

// -----

llvm.module_flags [#llvm.mlir.module_flag<error, "SemanticInterposition", 0 : i32>]

llvm.func @exported(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @patched(%x: i32) -> i32 attributes {passthrough = ["loader-replaceable"]} {
  llvm.return %x : i32
}
llvm.func @signed(%x: i32) -> i32 attributes {passthrough = [["sign-return-address", "all"]]} {
  llvm.return %x : i32
}
llvm.func @barrier()
llvm.func @once(%x: i32) -> i32 {
  llvm.call @barrier() {llvm.call_attrs = ["noduplicate"]} : () -> ()
  llvm.return %x : i32
}

// Assembly that is inlined may be given the caller's slots, which `tail` would deny.
// CHECK-LABEL: llvm.func @outer
// CHECK-NEXT: llvm.inline_asm has_side_effects "inc $0"
llvm.func internal @inner(%p: !llvm.ptr) {
  llvm.inline_asm has_side_effects tail_call_kind = <tail> "inc $0", "r" %p : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @outer(%p: !llvm.ptr) {
  llvm.call @inner(%p) : (!llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @others
// CHECK-NEXT: llvm.call @patched(%arg0)
// CHECK-NEXT: llvm.call @signed
// CHECK-NEXT: llvm.call @once
llvm.func @others(%x: i32) -> i32 {
  %0 = llvm.call @exported(%x) : (i32) -> i32
  %1 = llvm.call @patched(%0) : (i32) -> i32
  %2 = llvm.call @signed(%1) : (i32) -> i32
  %3 = llvm.call @once(%2) : (i32) -> i32
  llvm.return %3 : i32
}
