// Results must wrap at their own width, and algebra that holds only without overflow must not be applied to wrapping operations.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-DAG: arith.muli
// CHECK-DAG: arith.divsi

func.func @main() -> i32 {
  %i8_100 = arith.constant 100 : i8
  %i32_0 = arith.constant 0 : i32
  %i64_k2 = arith.constant -9223372036854775808 : i64
  %i64_m1 = arith.constant -1 : i64
  %i64_1 = arith.constant 1 : i64
  %index_2147483648 = arith.constant 2147483648 : index
  %index_6 = arith.constant 6 : index
  %i8_90 = arith.constant 90 : i8
  %i8_0 = arith.constant 0 : i8
  %i8_4 = arith.constant 4 : i8
  %i8_50 = arith.constant 50 : i8
  %i8_m1 = arith.constant -1 : i8
  %i8_1 = arith.constant 1 : i8
  %i8_m6 = arith.constant -6 : i8
  %i8_9 = arith.constant 9 : i8
  %i8_m3 = arith.constant -3 : i8
  %v10 = arith.addi %i8_100, %i8_100 : i8
  %want10 = arith.constant -56 : i8
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i8(%v10, %want10, %code10, %i32_0) : (i8, i8, i32, i32) -> i32
  %v11 = arith.muli %i64_k2, %i64_m1 : i64
  %want11 = arith.constant -9223372036854775808 : i64
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i64(%v11, %want11, %code11, %s10) : (i64, i64, i32, i32) -> i32
  %v12 = arith.subi %i64_k2, %i64_1 : i64
  %want12 = arith.constant 9223372036854775807 : i64
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i64(%v12, %want12, %code12, %s11) : (i64, i64, i32, i32) -> i32
  %v13 = arith.muli %index_2147483648, %index_6 : index
  %want13 = arith.constant 12884901888 : index
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_index(%v13, %want13, %code13, %s12) : (index, index, i32, i32) -> i32
  %h1 = func.call @hide_i8(%i8_90) : (i8) -> i8
  %h2 = func.call @hide_i8(%i8_0) : (i8) -> i8
  %x = arith.addi %h1, %h2 : i8
  %p = arith.muli %x, %i8_4 : i8
  %v14 = arith.divsi %p, %i8_4 : i8
  %want14 = arith.constant 26 : i8
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i8(%v14, %want14, %code14, %s13) : (i8, i8, i32, i32) -> i32
  %v15 = arith.divui %p, %i8_4 : i8
  %want15 = arith.constant 26 : i8
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_i8(%v15, %want15, %code15, %s14) : (i8, i8, i32, i32) -> i32
  %q = arith.addi %x, %i8_50 : i8
  %v16 = arith.cmpi sgt, %q, %x : i8
  %want16 = arith.constant false
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_i1(%v16, %want16, %code16, %s15) : (i1, i1, i32, i32) -> i32
  %w = arith.addi %i8_m1, %i8_1 : i8
  %v17 = arith.extui %w : i8 to i32
  %want17 = arith.constant 0 : i32
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_i32(%v17, %want17, %code17, %s16) : (i32, i32, i32, i32) -> i32
  %sum, %carry = arith.addui_extended %i8_m6, %i8_9 : i8, i1
  %want18 = arith.constant 3 : i8
  %code18 = arith.constant 18 : i32
  %s18 = func.call @check_i8(%sum, %want18, %code18, %s17) : (i8, i8, i32, i32) -> i32
  %want19 = arith.constant true
  %code19 = arith.constant 19 : i32
  %s19 = func.call @check_i1(%carry, %want19, %code19, %s18) : (i1, i1, i32, i32) -> i32
  %h3 = func.call @hide_i8(%i8_m3) : (i8) -> i8
  %z = arith.extui %h3 : i8 to i16
  %v20 = arith.extsi %z : i16 to i32
  %want20 = arith.constant 253 : i32
  %code20 = arith.constant 20 : i32
  %s20 = func.call @check_i32(%v20, %want20, %code20, %s19) : (i32, i32, i32, i32) -> i32
  return %s20 : i32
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
llvm.mlir.global internal @cell_i64(0 : i64) : i64
func.func private @hide_i64(%v: i64) -> i64 {
  %p = llvm.mlir.addressof @cell_i64 : !llvm.ptr
  llvm.store volatile %v, %p : i64, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i64
  return %r : i64
}
llvm.mlir.global internal @cell_i8(0 : i8) : i8
func.func private @hide_i8(%v: i8) -> i8 {
  %p = llvm.mlir.addressof @cell_i8 : !llvm.ptr
  llvm.store volatile %v, %p : i8, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i8
  return %r : i8
}
func.func private @check_i1(%got: i1, %want: i1, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i1(%want) : (i1) -> i1
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i1
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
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
func.func private @check_i64(%got: i64, %want: i64, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i64(%want) : (i64) -> i64
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i64
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
func.func private @check_i8(%got: i8, %want: i8, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i8(%want) : (i8) -> i8
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i8
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
func.func private @check_index(%got: index, %want: index, %code: i32, %status: i32) -> i32 {
  %g = arith.index_cast %got : index to i64
  %w = arith.index_cast %want : index to i64
  %h = func.call @hide_i64(%w) : (i64) -> i64
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %g, %h : i64
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
