// The result of an external call, of a callee with two returns, and of a recursive callee is not a constant just because one source is.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-DAG: call @abs
// CHECK-DAG: call @climb

func.func private @abs(i32) -> i32
func.func private @climb(%x: i32) -> i32 attributes {no_inline} {
  %i32_50 = arith.constant 50 : i32
  %i32_4 = arith.constant 4 : i32
  %big = arith.cmpi sgt, %x, %i32_50 : i32
  cf.cond_br %big, ^stop, ^more
^stop:
  return %x : i32
^more:
  %y = arith.muli %x, %i32_4 : i32
  %r = func.call @climb(%y) : (i32) -> i32
  return %r : i32
}
func.func @main() -> i32 {
  %i32_m19 = arith.constant -19 : i32
  %i1_1 = arith.constant true
  %i32_6 = arith.constant 6 : i32
  %i32_0 = arith.constant 0 : i32
  %i1_0 = arith.constant false
  %i32_m17 = arith.constant -17 : i32
  %i32_1 = arith.constant 1 : i32
  %h1 = func.call @hide_i32(%i32_m19) : (i32) -> i32
  %a = func.call @abs(%h1) : (i32) -> i32
  %h2 = func.call @hide_i1(%i1_1) : (i1) -> i1
  %v10 = arith.select %h2, %a, %i32_6 : i32
  %want10 = arith.constant 19 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %h3 = func.call @hide_i1(%i1_0) : (i1) -> i1
  cf.cond_br %h3, ^join(%i32_6 : i32), ^call
^call:
  %b = func.call @abs(%i32_m17) : (i32) -> i32
  cf.br ^join(%b : i32)
^join(%j: i32):
  %want11 = arith.constant 17 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%j, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %v12 = func.call @climb(%i32_1) : (i32) -> i32
  %want12 = arith.constant 64 : i32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i32(%v12, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  return %s12 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i1(false) : i1
func.func private @hide_i1(%v: i1) -> i1 {
  %p = llvm.mlir.addressof @cell_i1 : !llvm.ptr
  llvm.store volatile %v, %p : i1, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i1
  return %r : i1
}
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
