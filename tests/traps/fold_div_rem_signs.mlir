// Signed division truncates toward zero, its remainder follows the dividend, and unsigned forms read the top bit as a value.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-DAG: arith.divsi
// CHECK-DAG: arith.remsi

func.func @main() -> i32 {
  %i32_m23 = arith.constant -23 : i32
  %i32_4 = arith.constant 4 : i32
  %i32_0 = arith.constant 0 : i32
  %i32_23 = arith.constant 23 : i32
  %i32_m4 = arith.constant -4 : i32
  %i32_8 = arith.constant 8 : i32
  %i32_m2147483648 = arith.constant -2147483648 : i32
  %i64_k7 = arith.constant -9223372036854775808 : i64
  %i64_2 = arith.constant 2 : i64
  %i16_32767 = arith.constant 32767 : i16
  %i16_m1 = arith.constant -1 : i16
  %i16_m3 = arith.constant -3 : i16
  %i16_5 = arith.constant 5 : i16
  %i16_10 = arith.constant 10 : i16
  %i16_900 = arith.constant 900 : i16
  %index_m2 = arith.constant -2 : index
  %index_3 = arith.constant 3 : index
  %v10 = arith.divsi %i32_m23, %i32_4 : i32
  %want10 = arith.constant -5 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %v11 = arith.remsi %i32_m23, %i32_4 : i32
  %want11 = arith.constant -3 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%v11, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %v12 = arith.remsi %i32_23, %i32_m4 : i32
  %want12 = arith.constant 3 : i32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i32(%v12, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  %h1 = func.call @hide_i32(%i32_m23) : (i32) -> i32
  %v13 = arith.divsi %h1, %i32_4 : i32
  %want13 = arith.constant -5 : i32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i32(%v13, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  %h2 = func.call @hide_i32(%i32_m23) : (i32) -> i32
  %v14 = arith.remsi %h2, %i32_8 : i32
  %want14 = arith.constant -7 : i32
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i32(%v14, %want14, %code14, %s13) : (i32, i32, i32, i32) -> i32
  %v15 = arith.divsi %i32_m2147483648, %i32_m2147483648 : i32
  %want15 = arith.constant 1 : i32
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_i32(%v15, %want15, %code15, %s14) : (i32, i32, i32, i32) -> i32
  %v16 = arith.divsi %i64_k7, %i64_2 : i64
  %want16 = arith.constant -4611686018427387904 : i64
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_i64(%v16, %want16, %code16, %s15) : (i64, i64, i32, i32) -> i32
  %h3 = func.call @hide_i16(%i16_32767) : (i16) -> i16
  %v17 = arith.divsi %h3, %i16_m1 : i16
  %want17 = arith.constant -32767 : i16
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_i16(%v17, %want17, %code17, %s16) : (i16, i16, i32, i32) -> i32
  %v18 = arith.divui %i16_m3, %i16_5 : i16
  %want18 = arith.constant 13106 : i16
  %code18 = arith.constant 18 : i32
  %s18 = func.call @check_i16(%v18, %want18, %code18, %s17) : (i16, i16, i32, i32) -> i32
  %v19 = arith.remui %i16_m3, %i16_10 : i16
  %want19 = arith.constant 3 : i16
  %code19 = arith.constant 19 : i32
  %s19 = func.call @check_i16(%v19, %want19, %code19, %s18) : (i16, i16, i32, i32) -> i32
  %h4 = func.call @hide_i16(%i16_900) : (i16) -> i16
  %v20 = arith.divui %h4, %i16_m1 : i16
  %want20 = arith.constant 0 : i16
  %code20 = arith.constant 20 : i32
  %s20 = func.call @check_i16(%v20, %want20, %code20, %s19) : (i16, i16, i32, i32) -> i32
  %h5 = func.call @hide_i16(%i16_900) : (i16) -> i16
  %v21 = arith.remui %h5, %i16_m1 : i16
  %want21 = arith.constant 900 : i16
  %code21 = arith.constant 21 : i32
  %s21 = func.call @check_i16(%v21, %want21, %code21, %s20) : (i16, i16, i32, i32) -> i32
  %v22 = arith.divui %index_m2, %index_3 : index
  %want22 = arith.constant 6148914691236517204 : index
  %code22 = arith.constant 22 : i32
  %s22 = func.call @check_index(%v22, %want22, %code22, %s21) : (index, index, i32, i32) -> i32
  return %s22 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i16(0 : i16) : i16
func.func private @hide_i16(%v: i16) -> i16 {
  %p = llvm.mlir.addressof @cell_i16 : !llvm.ptr
  llvm.store volatile %v, %p : i16, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i16
  return %r : i16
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
func.func private @check_i16(%got: i16, %want: i16, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i16(%want) : (i16) -> i16
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i16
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
