// Loop-carried values that only move between positions are not invariant, even when two start equal or a result is unused.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: scf.for {{.*}} iter_args({{.*}}, {{.*}})
// CHECK: scf.while

func.func @main() -> i32 {
  %i32_1 = arith.constant 1 : i32
  %i32_0 = arith.constant 0 : i32
  %i32_2 = arith.constant 2 : i32
  %index_0 = arith.constant 0 : index
  %index_3 = arith.constant 3 : index
  %index_1 = arith.constant 1 : index
  %index_2 = arith.constant 2 : index
  %i32_3 = arith.constant 3 : i32
  %h1 = func.call @hide_i32(%i32_1) : (i32) -> i32
  %h2 = func.call @hide_i32(%i32_0) : (i32) -> i32
  %x = arith.addi %h1, %h2 : i32
  %h3 = func.call @hide_i32(%i32_2) : (i32) -> i32
  %h4 = func.call @hide_i32(%i32_0) : (i32) -> i32
  %y = arith.addi %h3, %h4 : i32
  %r:2 = scf.for %i = %index_0 to %index_3 step %index_1 iter_args(%a = %x, %b = %y) -> (i32, i32) {
    scf.yield %b, %a : i32, i32
  }
  %want10 = arith.constant 2 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%r#0, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %want11 = arith.constant 1 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%r#1, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %h5 = func.call @hide_index(%index_2) : (index) -> index
  %q:3 = scf.for %i = %index_0 to %h5 step %index_1 iter_args(%a = %x, %b = %x, %c = %y) -> (i32, i32, i32) {
    scf.yield %b, %c, %a : i32, i32, i32
  }
  %want12 = arith.constant 2 : i32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i32(%q#0, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  %w:2 = scf.while (%a = %x, %b = %y, %n = %i32_0) : (i32, i32, i32) -> (i32, i32) {
    %go = arith.cmpi slt, %n, %i32_3 : i32
    %n1 = arith.addi %n, %i32_1 : i32
    %d = arith.addi %a, %b : i32
    scf.condition(%go) %n1, %d : i32, i32
  } do {
  ^bb0(%n: i32, %d: i32):
    scf.yield %d, %d, %n : i32, i32, i32
  }
  %want13 = arith.constant 4 : i32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i32(%w#0, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  %want14 = arith.constant 24 : i32
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i32(%w#1, %want14, %code14, %s13) : (i32, i32, i32, i32) -> i32
  return %s14 : i32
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
