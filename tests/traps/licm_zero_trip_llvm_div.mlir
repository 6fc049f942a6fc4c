// An llvm-dialect division that would trap must stay inside a loop that never runs.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-NOT: llvm.sdiv
// CHECK: scf.for
// CHECK-NEXT: llvm.sdiv
// CHECK: scf.for
// CHECK-NEXT: llvm.urem

func.func @main() -> i32 {
  %i32_0 = arith.constant 0 : i32
  %i32_m2147483648 = arith.constant -2147483648 : i32
  %index_0 = arith.constant 0 : index
  %index_1 = arith.constant 1 : index
  %i32_3 = arith.constant 3 : i32
  %i32_4 = arith.constant 4 : i32
  %h1 = func.call @hide_i32(%i32_0) : (i32) -> i32
  %h2 = func.call @hide_i32(%i32_0) : (i32) -> i32
  %zero = arith.addi %h1, %h2 : i32
  %h3 = func.call @hide_i32(%i32_m2147483648) : (i32) -> i32
  %h4 = func.call @hide_i32(%i32_0) : (i32) -> i32
  %min = arith.addi %h3, %h4 : i32
  %h5 = func.call @hide_index(%index_0) : (index) -> index
  %h6 = func.call @hide_index(%index_0) : (index) -> index
  %trips = arith.addi %h5, %h6 : index
  %r0 = scf.for %i = %index_0 to %trips step %index_1 iter_args(%acc = %i32_3) -> i32 {
    %q = llvm.sdiv %min, %zero : i32
    %next = arith.addi %acc, %q : i32
    scf.yield %next : i32
  }
  %want10 = arith.constant 3 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%r0, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %r1 = scf.for %i = %index_0 to %trips step %index_1 iter_args(%acc = %i32_4) -> i32 {
    %q = llvm.urem %min, %zero : i32
    %next = arith.addi %acc, %q : i32
    scf.yield %next : i32
  }
  %want11 = arith.constant 4 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%r1, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  return %s11 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i32(0 : i32) : i32
func.func private @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  return %r : i32
}
llvm.mlir.global internal @cell_i64(0 : i64) : i64
func.func private @hide_i64(%v: i64) -> i64 {
  %p = llvm.mlir.addressof @cell_i64 : !llvm.ptr
  llvm.store volatile %v, %p : i64, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i64
  return %r : i64
}
func.func private @hide_index(%v: index) -> index {
  %a = arith.index_cast %v : index to i64
  %b = func.call @hide_i64(%a) : (i64) -> i64
  %r = arith.index_cast %b : i64 to index
  return %r : index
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
