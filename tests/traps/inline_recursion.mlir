// Inlining must terminate on overlapping call cycles and keep each activation and each return of a multi-block callee distinct.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: call @hub

func.func private @hub(%n: i32) -> i32 {
  %i32_0 = arith.constant 0 : i32
  %i32_1 = arith.constant 1 : i32
  %done = arith.cmpi sle, %n, %i32_0 : i32
  cf.cond_br %done, ^base, ^step
^base:
  return %i32_1 : i32
^step:
  %a = func.call @near(%n) : (i32) -> i32
  %b = func.call @far(%n) : (i32) -> i32
  %r = arith.addi %a, %b : i32
  return %r : i32
}
func.func private @near(%n: i32) -> i32 {
  %i32_1 = arith.constant 1 : i32
  %m = arith.subi %n, %i32_1 : i32
  %v = func.call @hub(%m) : (i32) -> i32
  %r = arith.addi %v, %n : i32
  return %r : i32
}
func.func private @far(%n: i32) -> i32 {
  %i32_2 = arith.constant 2 : i32
  %m = arith.subi %n, %i32_2 : i32
  %v = func.call @hub(%m) : (i32) -> i32
  %r = arith.muli %v, %i32_2 : i32
  return %r : i32
}
func.func private @clamp(%n: i32) -> i32 {
  %i32_0 = arith.constant 0 : i32
  %i32_50 = arith.constant 50 : i32
  %zero = arith.cmpi eq, %n, %i32_0 : i32
  cf.cond_br %zero, ^early, ^late
^early:
  return %i32_50 : i32
^late:
  return %n : i32
}
func.func @main() -> i32 {
  %i32_7 = arith.constant 7 : i32
  %i32_0 = arith.constant 0 : i32
  %i32_3 = arith.constant 3 : i32
  %i32_1 = arith.constant 1 : i32
  %h1 = func.call @hide_i32(%i32_7) : (i32) -> i32
  %v10 = func.call @hub(%h1) : (i32) -> i32
  %want10 = arith.constant 337 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %v11 = func.call @hub(%i32_3) : (i32) -> i32
  %want11 = arith.constant 19 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%v11, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %h2 = func.call @hide_i32(%i32_3) : (i32) -> i32
  %r = scf.for %i = %i32_0 to %h2 step %i32_1 iter_args(%acc = %i32_0) -> i32 : i32 {
    %v = func.call @clamp(%i) : (i32) -> i32
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  %want12 = arith.constant 53 : i32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i32(%r, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  return %s12 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i32(0 : i32) : i32
func.func private @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  return %r : i32
}
func.func private @check_i32(%got: i32, %want: i32, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i32(%want) : (i32) -> i32
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i32
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
