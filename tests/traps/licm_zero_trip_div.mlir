// A division that would trap must stay inside a loop that never runs and under a guard that never passes.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-NOT: arith.{{.*}}div
// CHECK: scf.for
// CHECK-NEXT: arith.divsi
// CHECK-NOT: arith.{{.*}}div
// CHECK: scf.for
// CHECK-NEXT: arith.divui

func.func @main() -> i32 {
  %i32_0 = arith.constant 0 : i32
  %i32_m2147483648 = arith.constant -2147483648 : i32
  %index_0 = arith.constant 0 : index
  %index_1 = arith.constant 1 : index
  %i32_3 = arith.constant 3 : i32
  %i32_4 = arith.constant 4 : i32
  %i32_5 = arith.constant 5 : i32
  %i32_m1 = arith.constant -1 : i32
  %i32_6 = arith.constant 6 : i32
  %i32_7 = arith.constant 7 : i32
  %index_3 = arith.constant 3 : index
  %i32_60 = arith.constant 60 : i32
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
    %q = arith.divsi %min, %zero : i32
    %next = arith.addi %acc, %q : i32
    scf.yield %next : i32
  }
  %want10 = arith.constant 3 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%r0, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %r1 = scf.for %i = %index_0 to %trips step %index_1 iter_args(%acc = %i32_4) -> i32 {
    %q = arith.divui %min, %zero : i32
    %next = arith.addi %acc, %q : i32
    scf.yield %next : i32
  }
  %want11 = arith.constant 4 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%r1, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %r2 = scf.for %i = %index_0 to %trips step %index_1 iter_args(%acc = %i32_5) -> i32 {
    %q = arith.divsi %min, %i32_m1 : i32
    %next = arith.addi %acc, %q : i32
    scf.yield %next : i32
  }
  %want12 = arith.constant 5 : i32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i32(%r2, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  %r3 = scf.for %i = %index_0 to %trips step %index_1 iter_args(%acc = %i32_6) -> i32 {
    %q = arith.ceildivsi %min, %zero : i32
    %next = arith.addi %acc, %q : i32
    scf.yield %next : i32
  }
  %want13 = arith.constant 6 : i32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i32(%r3, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  %r4 = scf.for %i = %index_0 to %trips step %index_1 iter_args(%acc = %i32_7) -> i32 {
    %q = arith.ceildivui %min, %zero : i32
    %next = arith.addi %acc, %q : i32
    scf.yield %next : i32
  }
  %want14 = arith.constant 7 : i32
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i32(%r4, %want14, %code14, %s13) : (i32, i32, i32, i32) -> i32
  %safe = arith.cmpi ne, %zero, %i32_0 : i32
  %g = scf.for %i = %index_0 to %index_3 step %index_1 iter_args(%acc = %i32_0) -> i32 {
    %v = scf.if %safe -> i32 {
      %q = arith.divui %i32_60, %zero : i32
      scf.yield %q : i32
    } else {
      scf.yield %i32_5 : i32
    }
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  %want15 = arith.constant 15 : i32
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_i32(%g, %want15, %code15, %s14) : (i32, i32, i32, i32) -> i32
  return %s15 : i32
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
