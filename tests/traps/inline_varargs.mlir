// A callee that uses va_start must read its own variadic arguments, also when a call passes none (x86-64 va_list fits the buffer).
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: llvm.func {{.*}}...)
// CHECK-NOT: llvm.func
// CHECK: llvm.intr.vastart

llvm.func internal @digits(%n: i32, ...) -> i32 {
  %i32_1 = llvm.mlir.constant(1 : i32) : i32
  %i32_0 = llvm.mlir.constant(0 : i32) : i32
  %i32_10 = llvm.mlir.constant(10 : i32) : i32
  %ap = llvm.alloca %i32_1 x !llvm.array<4 x i64> {alignment = 16 : i64} : (i32) -> !llvm.ptr
  llvm.intr.vastart %ap : !llvm.ptr
  llvm.br ^head(%i32_0, %i32_0 : i32, i32)
^head(%i: i32, %acc: i32):
  %go = llvm.icmp "slt" %i, %n : i32
  llvm.cond_br %go, ^body, ^exit
^body:
  %d = llvm.va_arg %ap : (!llvm.ptr) -> i32
  %t = llvm.mul %acc, %i32_10 : i32
  %acc1 = llvm.add %t, %d : i32
  %i1 = llvm.add %i, %i32_1 : i32
  llvm.br ^head(%i1, %acc1 : i32, i32)
^exit:
  llvm.intr.vaend %ap : !llvm.ptr
  llvm.return %acc : i32
}
llvm.func @main() -> i32 {
  %i32_0 = llvm.mlir.constant(0 : i32) : i32
  %i32_3 = llvm.mlir.constant(3 : i32) : i32
  %i32_4 = llvm.mlir.constant(4 : i32) : i32
  %i32_7 = llvm.mlir.constant(7 : i32) : i32
  %i32_2 = llvm.mlir.constant(2 : i32) : i32
  %h1 = llvm.call @hide_i32(%i32_0) : (i32) -> i32
  %v10 = llvm.call @digits(%h1) vararg(!llvm.func<i32 (i32, ...)>) : (i32) -> i32
  %want10 = llvm.mlir.constant(0 : i32) : i32
  %code10 = llvm.mlir.constant(10 : i32) : i32
  %s10 = llvm.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %h2 = llvm.call @hide_i32(%i32_3) : (i32) -> i32
  %v11 = llvm.call @digits(%h2, %i32_4, %i32_7, %i32_2) vararg(!llvm.func<i32 (i32, ...)>) : (i32, i32, i32, i32) -> i32
  %want11 = llvm.mlir.constant(472 : i32) : i32
  %code11 = llvm.mlir.constant(11 : i32) : i32
  %s11 = llvm.call @check_i32(%v11, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  llvm.return %s11 : i32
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
