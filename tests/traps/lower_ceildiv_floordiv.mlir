// The run-time expansion of rounded divisions must be exact and must not trap at the ends of the range.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-DAG: arith.ceildivsi
// CHECK-DAG: arith.ceildivui
// CHECK-DAG: arith.floordivsi

func.func @main() -> i32 {
  %i16_m32768 = arith.constant -32768 : i16
  %i16_9 = arith.constant 9 : i16
  %i32_0 = arith.constant 0 : i32
  %i64_k3 = arith.constant -9223372036854775808 : i64
  %i64_m5 = arith.constant -5 : i64
  %i16_32767 = arith.constant 32767 : i16
  %i16_m1 = arith.constant -1 : i16
  %i16_2 = arith.constant 2 : i16
  %i16_5 = arith.constant 5 : i16
  %i16_m5 = arith.constant -5 : i16
  %i32_m6 = arith.constant -6 : i32
  %i32_m1 = arith.constant -1 : i32
  %i32_6 = arith.constant 6 : i32
  %i16_m32767 = arith.constant -32767 : i16
  %i32_m18 = arith.constant -18 : i32
  %i16_0 = arith.constant 0 : i16
  %i16_7 = arith.constant 7 : i16
  %i64_m1 = arith.constant -1 : i64
  %i64_m2 = arith.constant -2 : i64
  %i32_m2147483647 = arith.constant -2147483647 : i32
  %i32_2147483647 = arith.constant 2147483647 : i32
  %h1 = func.call @hide_i16(%i16_m32768) : (i16) -> i16
  %h2 = func.call @hide_i16(%i16_9) : (i16) -> i16
  %v10 = arith.ceildivsi %h1, %h2 : i16
  %want10 = arith.constant -3640 : i16
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i16(%v10, %want10, %code10, %i32_0) : (i16, i16, i32, i32) -> i32
  %h3 = func.call @hide_i64(%i64_k3) : (i64) -> i64
  %h4 = func.call @hide_i64(%i64_m5) : (i64) -> i64
  %v11 = arith.ceildivsi %h3, %h4 : i64
  %want11 = arith.constant 1844674407370955162 : i64
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i64(%v11, %want11, %code11, %s10) : (i64, i64, i32, i32) -> i32
  %h5 = func.call @hide_i16(%i16_32767) : (i16) -> i16
  %h6 = func.call @hide_i16(%i16_m1) : (i16) -> i16
  %v12 = arith.ceildivsi %h5, %h6 : i16
  %want12 = arith.constant -32767 : i16
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i16(%v12, %want12, %code12, %s11) : (i16, i16, i32, i32) -> i32
  %h7 = func.call @hide_i16(%i16_32767) : (i16) -> i16
  %h8 = func.call @hide_i16(%i16_2) : (i16) -> i16
  %v13 = arith.ceildivsi %h7, %h8 : i16
  %want13 = arith.constant 16384 : i16
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i16(%v13, %want13, %code13, %s12) : (i16, i16, i32, i32) -> i32
  %h9 = func.call @hide_i16(%i16_5) : (i16) -> i16
  %h10 = func.call @hide_i16(%i16_m32768) : (i16) -> i16
  %v14 = arith.ceildivsi %h9, %h10 : i16
  %want14 = arith.constant 0 : i16
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i16(%v14, %want14, %code14, %s13) : (i16, i16, i32, i32) -> i32
  %h11 = func.call @hide_i16(%i16_m5) : (i16) -> i16
  %h12 = func.call @hide_i16(%i16_m32768) : (i16) -> i16
  %v15 = arith.ceildivsi %h11, %h12 : i16
  %want15 = arith.constant 1 : i16
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_i16(%v15, %want15, %code15, %s14) : (i16, i16, i32, i32) -> i32
  %h13 = func.call @hide_i32(%i32_0) : (i32) -> i32
  %h14 = func.call @hide_i32(%i32_m6) : (i32) -> i32
  %v16 = arith.ceildivsi %h13, %h14 : i32
  %want16 = arith.constant 0 : i32
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_i32(%v16, %want16, %code16, %s15) : (i32, i32, i32, i32) -> i32
  %h15 = func.call @hide_i32(%i32_m1) : (i32) -> i32
  %h16 = func.call @hide_i32(%i32_6) : (i32) -> i32
  %v17 = arith.ceildivsi %h15, %h16 : i32
  %want17 = arith.constant 0 : i32
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_i32(%v17, %want17, %code17, %s16) : (i32, i32, i32, i32) -> i32
  %h17 = func.call @hide_i16(%i16_m32767) : (i16) -> i16
  %h18 = func.call @hide_i16(%i16_m1) : (i16) -> i16
  %v18 = arith.floordivsi %h17, %h18 : i16
  %want18 = arith.constant 32767 : i16
  %code18 = arith.constant 18 : i32
  %s18 = func.call @check_i16(%v18, %want18, %code18, %s17) : (i16, i16, i32, i32) -> i32
  %h19 = func.call @hide_i16(%i16_m32768) : (i16) -> i16
  %h20 = func.call @hide_i16(%i16_9) : (i16) -> i16
  %v19 = arith.floordivsi %h19, %h20 : i16
  %want19 = arith.constant -3641 : i16
  %code19 = arith.constant 19 : i32
  %s19 = func.call @check_i16(%v19, %want19, %code19, %s18) : (i16, i16, i32, i32) -> i32
  %h21 = func.call @hide_i16(%i16_5) : (i16) -> i16
  %h22 = func.call @hide_i16(%i16_m32768) : (i16) -> i16
  %v20 = arith.floordivsi %h21, %h22 : i16
  %want20 = arith.constant -1 : i16
  %code20 = arith.constant 20 : i32
  %s20 = func.call @check_i16(%v20, %want20, %code20, %s19) : (i16, i16, i32, i32) -> i32
  %h23 = func.call @hide_i32(%i32_m18) : (i32) -> i32
  %h24 = func.call @hide_i32(%i32_6) : (i32) -> i32
  %v21 = arith.floordivsi %h23, %h24 : i32
  %want21 = arith.constant -3 : i32
  %code21 = arith.constant 21 : i32
  %s21 = func.call @check_i32(%v21, %want21, %code21, %s20) : (i32, i32, i32, i32) -> i32
  %h25 = func.call @hide_i32(%i32_0) : (i32) -> i32
  %h26 = func.call @hide_i32(%i32_m6) : (i32) -> i32
  %v22 = arith.floordivsi %h25, %h26 : i32
  %want22 = arith.constant 0 : i32
  %code22 = arith.constant 22 : i32
  %s22 = func.call @check_i32(%v22, %want22, %code22, %s21) : (i32, i32, i32, i32) -> i32
  %h27 = func.call @hide_i64(%i64_k3) : (i64) -> i64
  %h28 = func.call @hide_i64(%i64_k3) : (i64) -> i64
  %v23 = arith.floordivsi %h27, %h28 : i64
  %want23 = arith.constant 1 : i64
  %code23 = arith.constant 23 : i32
  %s23 = func.call @check_i64(%v23, %want23, %code23, %s22) : (i64, i64, i32, i32) -> i32
  %h29 = func.call @hide_i16(%i16_m1) : (i16) -> i16
  %h30 = func.call @hide_i16(%i16_2) : (i16) -> i16
  %v24 = arith.ceildivui %h29, %h30 : i16
  %want24 = arith.constant -32768 : i16
  %code24 = arith.constant 24 : i32
  %s24 = func.call @check_i16(%v24, %want24, %code24, %s23) : (i16, i16, i32, i32) -> i32
  %h31 = func.call @hide_i16(%i16_0) : (i16) -> i16
  %h32 = func.call @hide_i16(%i16_7) : (i16) -> i16
  %v25 = arith.ceildivui %h31, %h32 : i16
  %want25 = arith.constant 0 : i16
  %code25 = arith.constant 25 : i32
  %s25 = func.call @check_i16(%v25, %want25, %code25, %s24) : (i16, i16, i32, i32) -> i32
  %h33 = func.call @hide_i64(%i64_m1) : (i64) -> i64
  %h34 = func.call @hide_i64(%i64_m2) : (i64) -> i64
  %v26 = arith.ceildivui %h33, %h34 : i64
  %want26 = arith.constant 2 : i64
  %code26 = arith.constant 26 : i32
  %s26 = func.call @check_i64(%v26, %want26, %code26, %s25) : (i64, i64, i32, i32) -> i32
  %h35 = func.call @hide_i32(%i32_m2147483647) : (i32) -> i32
  %h36 = func.call @hide_i32(%i32_m1) : (i32) -> i32
  %v27 = arith.floordivsi %h35, %h36 : i32
  %want27 = arith.constant 2147483647 : i32
  %code27 = arith.constant 27 : i32
  %s27 = func.call @check_i32(%v27, %want27, %code27, %s26) : (i32, i32, i32, i32) -> i32
  %h37 = func.call @hide_i32(%i32_2147483647) : (i32) -> i32
  %h38 = func.call @hide_i32(%i32_m1) : (i32) -> i32
  %v28 = arith.ceildivsi %h37, %h38 : i32
  %want28 = arith.constant -2147483647 : i32
  %code28 = arith.constant 28 : i32
  %s28 = func.call @check_i32(%v28, %want28, %code28, %s27) : (i32, i32, i32, i32) -> i32
  return %s28 : i32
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
