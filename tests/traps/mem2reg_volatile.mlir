// A volatile slot must stay in memory, so a store made before longjmp is seen when setjmp returns again.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: %[[SLOT:.*]] = llvm.alloca
// CHECK: llvm.store volatile %{{.*}}, %[[SLOT]]
// CHECK: llvm.load volatile %[[SLOT]]

llvm.mlir.global internal @env(dense<0> : tensor<64xi64>) {alignment = 16 : i64} : !llvm.array<64 x i64>
llvm.func @_setjmp(!llvm.ptr) -> i32 attributes {passthrough = ["returns_twice"]}
llvm.func @longjmp(!llvm.ptr, i32)
llvm.func @main() -> i32 {
  %i32_1 = llvm.mlir.constant(1 : i32) : i32
  %i32_0 = llvm.mlir.constant(0 : i32) : i32
  %i32_2 = llvm.mlir.constant(2 : i32) : i32
  %slot = llvm.alloca %i32_1 x i32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %env = llvm.mlir.addressof @env : !llvm.ptr
  llvm.store volatile %i32_1, %slot : i32, !llvm.ptr
  %again = llvm.call @_setjmp(%env) : (!llvm.ptr) -> i32
  %first = llvm.icmp "eq" %again, %i32_0 : i32
  llvm.cond_br %first, ^jump, ^after
^jump:
  llvm.store volatile %i32_2, %slot : i32, !llvm.ptr
  llvm.call @longjmp(%env, %i32_1) : (!llvm.ptr, i32) -> ()
  llvm.unreachable
^after:
  %v10 = llvm.load volatile %slot : !llvm.ptr -> i32
  %want10 = llvm.mlir.constant(2 : i32) : i32
  %code10 = llvm.mlir.constant(10 : i32) : i32
  %s10 = llvm.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  llvm.return %s10 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i32(0 : i32) : i32
llvm.func internal @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.func internal @check_i32(%got: i32, %want: i32, %code: i32, %status: i32) -> i32 {
  %h = llvm.call @hide_i32(%want) : (i32) -> i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %ok = llvm.icmp "eq" %got, %h : i32
  %now = llvm.select %ok, %zero, %code : i1, i32
  %clean = llvm.icmp "eq" %status, %zero : i32
  %r = llvm.select %clean, %now, %status : i1, i32
  llvm.return %r : i32
}
