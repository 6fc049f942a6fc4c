// Float identities must keep the sign of zero and must not assume operands are finite.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-DAG: arith.addf
// CHECK-DAG: arith.subf
// CHECK-DAG: arith.mulf

func.func @main() -> i32 {
  %f32_m0_0 = arith.constant -0.0 : f32
  %f32_0_0 = arith.constant 0.0 : f32
  %i32_0 = arith.constant 0 : i32
  %f32_m6_0 = arith.constant -6.0 : f32
  %f32_1_0 = arith.constant 1.0 : f32
  %i1_0 = arith.constant false
  %f32_3_0e38 = arith.constant 3.0e38 : f32
  %f32_6_0 = arith.constant 6.0 : f32
  %h1 = func.call @hide_f32(%f32_m0_0) : (f32) -> f32
  %v10 = arith.addf %h1, %f32_0_0 : f32
  %want10 = arith.constant 0.0 : f32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_f32(%v10, %want10, %code10, %i32_0) : (f32, f32, i32, i32) -> i32
  %h2 = func.call @hide_f32(%f32_m0_0) : (f32) -> f32
  %v11 = arith.addf %h2, %f32_m0_0 : f32
  %want11 = arith.constant -0.0 : f32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_f32(%v11, %want11, %code11, %s10) : (f32, f32, i32, i32) -> i32
  %h3 = func.call @hide_f32(%f32_m0_0) : (f32) -> f32
  %v12 = arith.subf %h3, %f32_m0_0 : f32
  %want12 = arith.constant 0.0 : f32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_f32(%v12, %want12, %code12, %s11) : (f32, f32, i32, i32) -> i32
  %h4 = func.call @hide_f32(%f32_0_0) : (f32) -> f32
  %v13 = arith.subf %f32_0_0, %h4 : f32
  %want13 = arith.constant 0.0 : f32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_f32(%v13, %want13, %code13, %s12) : (f32, f32, i32, i32) -> i32
  %h5 = func.call @hide_f32(%f32_m6_0) : (f32) -> f32
  %v14 = arith.mulf %h5, %f32_0_0 : f32
  %want14 = arith.constant -0.0 : f32
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_f32(%v14, %want14, %code14, %s13) : (f32, f32, i32, i32) -> i32
  %v15 = arith.negf %f32_0_0 : f32
  %want15 = arith.constant -0.0 : f32
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_f32(%v15, %want15, %code15, %s14) : (f32, f32, i32, i32) -> i32
  %v16 = arith.divf %f32_1_0, %f32_m0_0 : f32
  %want16 = arith.constant 0xFF800000 : f32
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_f32(%v16, %want16, %code16, %s15) : (f32, f32, i32, i32) -> i32
  %h6 = func.call @hide_i1(%i1_0) : (i1) -> i1
  %v17 = arith.select %h6, %f32_0_0, %f32_m0_0 : f32
  %want17 = arith.constant -0.0 : f32
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_f32(%v17, %want17, %code17, %s16) : (f32, f32, i32, i32) -> i32
  %h7 = func.call @hide_f32(%f32_3_0e38) : (f32) -> f32
  %h8 = func.call @hide_f32(%f32_6_0) : (f32) -> f32
  %inf = arith.mulf %h7, %h8 : f32
  %d = arith.subf %inf, %inf : f32
  %v18 = arith.cmpf uno, %d, %d : f32
  %want18 = arith.constant true
  %code18 = arith.constant 18 : i32
  %s18 = func.call @check_i1(%v18, %want18, %code18, %s17) : (i1, i1, i32, i32) -> i32
  %m = arith.mulf %inf, %f32_0_0 : f32
  %v19 = arith.cmpf uno, %m, %m : f32
  %want19 = arith.constant true
  %code19 = arith.constant 19 : i32
  %s19 = func.call @check_i1(%v19, %want19, %code19, %s18) : (i1, i1, i32, i32) -> i32
  return %s19 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_f32(0.0 : f32) : f32
func.func private @hide_f32(%v: f32) -> f32 {
  %p = llvm.mlir.addressof @cell_f32 : !llvm.ptr
  llvm.store volatile %v, %p : f32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> f32
  return %r : f32
}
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
func.func private @check_i1(%got: i1, %want: i1, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i1(%want) : (i1) -> i1
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i1
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
