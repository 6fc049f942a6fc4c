// A switch on a constant must match negative and 64-bit case values exactly, and a state that changes in a loop must reach every arm.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: cf.switch

func.func private @small(%k: i8) -> i32 {
  %i32_9 = arith.constant 9 : i32
  %i32_1 = arith.constant 1 : i32
  %i32_2 = arith.constant 2 : i32
  cf.switch %k : i8, [
    default: ^out(%i32_9 : i32),
    -1: ^out(%i32_1 : i32),
    -128: ^out(%i32_2 : i32)
  ]
^out(%r: i32):
  return %r : i32
}
func.func private @large(%k: i64) -> i32 {
  %i32_9 = arith.constant 9 : i32
  %i32_3 = arith.constant 3 : i32
  %i32_4 = arith.constant 4 : i32
  cf.switch %k : i64, [
    default: ^out(%i32_9 : i32),
    3: ^out(%i32_3 : i32),
    4294967299: ^out(%i32_4 : i32)
  ]
^out(%r: i32):
  return %r : i32
}
func.func @main() -> i32 {
  %i8_m1 = arith.constant -1 : i8
  %i32_0 = arith.constant 0 : i32
  %i8_m128 = arith.constant -128 : i8
  %i8_127 = arith.constant 127 : i8
  %i64_4294967299 = arith.constant 4294967299 : i64
  %i64_3 = arith.constant 3 : i64
  %i64_8589934595 = arith.constant 8589934595 : i64
  %i32_10 = arith.constant 10 : i32
  %i32_2 = arith.constant 2 : i32
  %i32_7 = arith.constant 7 : i32
  %i32_1 = arith.constant 1 : i32
  %v10 = func.call @small(%i8_m1) : (i8) -> i32
  %want10 = arith.constant 1 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %v11 = func.call @small(%i8_m128) : (i8) -> i32
  %want11 = arith.constant 2 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%v11, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %v12 = func.call @small(%i8_127) : (i8) -> i32
  %want12 = arith.constant 9 : i32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i32(%v12, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  %h1 = func.call @hide_i8(%i8_m1) : (i8) -> i8
  %v13 = func.call @small(%h1) : (i8) -> i32
  %want13 = arith.constant 1 : i32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i32(%v13, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  %v14 = func.call @large(%i64_4294967299) : (i64) -> i32
  %want14 = arith.constant 4 : i32
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i32(%v14, %want14, %code14, %s13) : (i32, i32, i32, i32) -> i32
  %v15 = func.call @large(%i64_3) : (i64) -> i32
  %want15 = arith.constant 3 : i32
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_i32(%v15, %want15, %code15, %s14) : (i32, i32, i32, i32) -> i32
  %v16 = func.call @large(%i64_8589934595) : (i64) -> i32
  %want16 = arith.constant 9 : i32
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_i32(%v16, %want16, %code16, %s15) : (i32, i32, i32, i32) -> i32
  %h2 = func.call @hide_i64(%i64_4294967299) : (i64) -> i64
  %v17 = func.call @large(%h2) : (i64) -> i32
  %want17 = arith.constant 4 : i32
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_i32(%v17, %want17, %code17, %s16) : (i32, i32, i32, i32) -> i32
  cf.br ^head(%i32_0, %i32_0 : i32, i32)
^head(%state: i32, %trace: i32):
  %t = arith.muli %trace, %i32_10 : i32
  %next = arith.addi %t, %state : i32
  cf.switch %state : i32, [
    default: ^exit,
    0: ^head(%i32_2, %next : i32, i32),
    1: ^head(%i32_7, %next : i32, i32),
    2: ^head(%i32_1, %next : i32, i32)
  ]
^exit:
  %want18 = arith.constant 217 : i32
  %code18 = arith.constant 18 : i32
  %s18 = func.call @check_i32(%next, %want18, %code18, %s17) : (i32, i32, i32, i32) -> i32
  return %s18 : i32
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
llvm.mlir.global internal @cell_i8(0 : i8) : i8
func.func private @hide_i8(%v: i8) -> i8 {
  %p = llvm.mlir.addressof @cell_i8 : !llvm.ptr
  llvm.store volatile %v, %p : i8, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i8
  return %r : i8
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
