// Trip counts must be right when the span overflows the signed type, the step exceeds the span, or the loop is unsigned (no induction value wraps).
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: scf.for unsigned

func.func @main() -> i32 {
  %i8_m100 = arith.constant -100 : i8
  %i8_60 = arith.constant 60 : i8
  %i8_100 = arith.constant 100 : i8
  %i32_0 = arith.constant 0 : i32
  %i32_1 = arith.constant 1 : i32
  %i8_m128 = arith.constant -128 : i8
  %i8_127 = arith.constant 127 : i8
  %i8_1 = arith.constant 1 : i8
  %i32_m2000000000 = arith.constant -2000000000 : i32
  %i32_1000000000 = arith.constant 1000000000 : i32
  %i32_2000000000 = arith.constant 2000000000 : i32
  %index_k11 = arith.constant -9223372036854775808 : index
  %index_k12 = arith.constant 4611686018427387903 : index
  %index_k13 = arith.constant 4611686018427387904 : index
  %index_0 = arith.constant 0 : index
  %index_4294967297 = arith.constant 4294967297 : index
  %index_4294967296 = arith.constant 4294967296 : index
  %index_3 = arith.constant 3 : index
  %index_4 = arith.constant 4 : index
  %index_k19 = arith.constant -4611686018427387913 : index
  %index_1 = arith.constant 1 : index
  %i8_0 = arith.constant 0 : i8
  %i8_m56 = arith.constant -56 : i8
  %i16_10 = arith.constant 10 : i16
  %i16_m30000 = arith.constant -30000 : i16
  %i16_20000 = arith.constant 20000 : i16
  %i8_m3 = arith.constant -3 : i8
  %i8_5 = arith.constant 5 : i8
  %n0 = scf.for %i = %i8_m100 to %i8_60 step %i8_100 iter_args(%acc = %i32_0) -> i32 : i8 {
    %next = arith.addi %acc, %i32_1 : i32
    scf.yield %next : i32
  }
  %want10 = arith.constant 2 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%n0, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %n1 = scf.for %i = %i8_m128 to %i8_127 step %i8_1 iter_args(%acc = %i32_0) -> i32 : i8 {
    %next = arith.addi %acc, %i32_1 : i32
    scf.yield %next : i32
  }
  %want11 = arith.constant 255 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%n1, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %n2 = scf.for %i = %i32_m2000000000 to %i32_1000000000 step %i32_2000000000 iter_args(%acc = %i32_0) -> i32 : i32 {
    %next = arith.addi %acc, %i32_1 : i32
    scf.yield %next : i32
  }
  %want12 = arith.constant 2 : i32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i32(%n2, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  %n3 = scf.for %i = %index_k11 to %index_k12 step %index_k13 iter_args(%acc = %i32_0) -> i32 {
    %next = arith.addi %acc, %i32_1 : i32
    scf.yield %next : i32
  }
  %want13 = arith.constant 3 : i32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i32(%n3, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  %n4 = scf.for %i = %index_0 to %index_4294967297 step %index_4294967296 iter_args(%acc = %i32_0) -> i32 {
    %next = arith.addi %acc, %i32_1 : i32
    scf.yield %next : i32
  }
  %want14 = arith.constant 2 : i32
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i32(%n4, %want14, %code14, %s13) : (i32, i32, i32, i32) -> i32
  %n5 = scf.for %i = %index_3 to %index_4 step %index_k13 iter_args(%acc = %i32_0) -> i32 {
    %next = arith.addi %acc, %i32_1 : i32
    scf.yield %next : i32
  }
  %want15 = arith.constant 1 : i32
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_i32(%n5, %want15, %code15, %s14) : (i32, i32, i32, i32) -> i32
  %n6 = scf.for %i = %index_k13 to %index_k19 step %index_1 iter_args(%acc = %i32_0) -> i32 {
    %next = arith.addi %acc, %i32_1 : i32
    scf.yield %next : i32
  }
  %want16 = arith.constant 0 : i32
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_i32(%n6, %want16, %code16, %s15) : (i32, i32, i32, i32) -> i32
  %n7 = scf.for unsigned %i = %i8_0 to %i8_m56 step %i8_100 iter_args(%acc = %i32_0) -> i32 : i8 {
    %next = arith.addi %acc, %i32_1 : i32
    scf.yield %next : i32
  }
  %want17 = arith.constant 2 : i32
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_i32(%n7, %want17, %code17, %s16) : (i32, i32, i32, i32) -> i32
  %n8 = scf.for unsigned %i = %i16_10 to %i16_m30000 step %i16_20000 iter_args(%acc = %i32_0) -> i32 : i16 {
    %next = arith.addi %acc, %i32_1 : i32
    scf.yield %next : i32
  }
  %want18 = arith.constant 2 : i32
  %code18 = arith.constant 18 : i32
  %s18 = func.call @check_i32(%n8, %want18, %code18, %s17) : (i32, i32, i32, i32) -> i32
  %n9 = scf.for unsigned %i = %i8_m3 to %i8_5 step %i8_1 iter_args(%acc = %i32_0) -> i32 : i8 {
    %next = arith.addi %acc, %i32_1 : i32
    scf.yield %next : i32
  }
  %want19 = arith.constant 0 : i32
  %code19 = arith.constant 19 : i32
  %s19 = func.call @check_i32(%n9, %want19, %code19, %s18) : (i32, i32, i32, i32) -> i32
  return %s19 : i32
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
