// remf is C fmod: it is exact and takes the sign of the dividend, folded or not.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: arith.remf
// CHECK-NOT: arith.remf

func.func @main() -> i32 {
  %f64_11_0 = arith.constant 11.0 : f64
  %f64_4_0 = arith.constant 4.0 : f64
  %i32_0 = arith.constant 0 : i32
  %f64_m11_0 = arith.constant -11.0 : f64
  %f64_m4_0 = arith.constant -4.0 : f64
  %f64_m8_0 = arith.constant -8.0 : f64
  %f64_1_0e300 = arith.constant 1.0e300 : f64
  %f64_7_0 = arith.constant 7.0 : f64
  %f32_1_5 = arith.constant 1.5 : f32
  %f32_0x7F800000 = arith.constant 0x7F800000 : f32
  %v10 = arith.remf %f64_11_0, %f64_4_0 : f64
  %want10 = arith.constant 3.0 : f64
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_f64(%v10, %want10, %code10, %i32_0) : (f64, f64, i32, i32) -> i32
  %h1 = func.call @hide_f64(%f64_11_0) : (f64) -> f64
  %v11 = arith.remf %h1, %f64_4_0 : f64
  %want11 = arith.constant 3.0 : f64
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_f64(%v11, %want11, %code11, %s10) : (f64, f64, i32, i32) -> i32
  %v12 = arith.remf %f64_m11_0, %f64_4_0 : f64
  %want12 = arith.constant -3.0 : f64
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_f64(%v12, %want12, %code12, %s11) : (f64, f64, i32, i32) -> i32
  %v13 = arith.remf %f64_11_0, %f64_m4_0 : f64
  %want13 = arith.constant 3.0 : f64
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_f64(%v13, %want13, %code13, %s12) : (f64, f64, i32, i32) -> i32
  %v14 = arith.remf %f64_m8_0, %f64_4_0 : f64
  %want14 = arith.constant -0.0 : f64
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_f64(%v14, %want14, %code14, %s13) : (f64, f64, i32, i32) -> i32
  %v15 = arith.remf %f64_1_0e300, %f64_7_0 : f64
  %want15 = arith.constant 1.0 : f64
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_f64(%v15, %want15, %code15, %s14) : (f64, f64, i32, i32) -> i32
  %v16 = arith.remf %f32_1_5, %f32_0x7F800000 : f32
  %want16 = arith.constant 1.5 : f32
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_f32(%v16, %want16, %code16, %s15) : (f32, f32, i32, i32) -> i32
  return %s16 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_f64(0.0 : f64) : f64
func.func private @hide_f64(%v: f64) -> f64 {
  %p = llvm.mlir.addressof @cell_f64 : !llvm.ptr
  llvm.store volatile %v, %p : f64, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> f64
  return %r : f64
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
func.func private @check_f32(%got: f32, %want: f32, %code: i32, %status: i32) -> i32 {
  %g = arith.bitcast %got : f32 to i32
  %w = arith.bitcast %want : f32 to i32
  %h = func.call @hide_i32(%w) : (i32) -> i32
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %g, %h : i32
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
func.func private @check_f64(%got: f64, %want: f64, %code: i32, %status: i32) -> i32 {
  %g = arith.bitcast %got : f64 to i64
  %w = arith.bitcast %want : f64 to i64
  %h = func.call @hide_i64(%w) : (i64) -> i64
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %g, %h : i64
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
