// Inlining a callee with fixed and run-time-sized llvm.alloca into a 4096-trip loop must release both on each trip.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: llvm.{{call @scratch|intr.stackrestore}}

llvm.func internal @scratch(%v: i32, %n: i32) -> i32 {
  %i32_16384 = llvm.mlir.constant(16384 : i32) : i32
  %fixed = llvm.alloca %i32_16384 x i32 : (i32) -> !llvm.ptr
  %sized = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
  llvm.store volatile %v, %fixed : i32, !llvm.ptr
  %a = llvm.load volatile %fixed : !llvm.ptr -> i32
  llvm.store volatile %a, %sized : i32, !llvm.ptr
  %r = llvm.load volatile %sized : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.func @main() -> i32 {
  %i32_16384 = llvm.mlir.constant(16384 : i32) : i32
  %i32_0 = llvm.mlir.constant(0 : i32) : i32
  %i32_1 = llvm.mlir.constant(1 : i32) : i32
  %i32_4096 = llvm.mlir.constant(4096 : i32) : i32
  %h1 = llvm.call @hide_i32(%i32_16384) : (i32) -> i32
  %h2 = llvm.call @hide_i32(%i32_0) : (i32) -> i32
  %n = llvm.add %h1, %h2 : i32
  llvm.br ^loop(%i32_0, %i32_0 : i32, i32)
^loop(%i: i32, %acc: i32):
  %v = llvm.call @scratch(%i, %n) : (i32, i32) -> i32
  %acc1 = llvm.add %acc, %v : i32
  %i1 = llvm.add %i, %i32_1 : i32
  %go = llvm.icmp "slt" %i1, %i32_4096 : i32
  llvm.cond_br %go, ^loop(%i1, %acc1 : i32, i32), ^exit
^exit:
  %want10 = llvm.mlir.constant(8386560 : i32) : i32
  %code10 = llvm.mlir.constant(10 : i32) : i32
  %s10 = llvm.call @check_i32(%acc1, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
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
