// An i1 true is -1 to signed operations and 1 to unsigned ones, and i1 sums wrap.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: arith.extsi {{.*}} : i1 to

func.func @main() -> i32 {
  %i1_1 = arith.constant true
  %i32_0 = arith.constant 0 : i32
  %i1_0 = arith.constant false
  %i32_6 = arith.constant 6 : i32
  %i8_1 = arith.constant 1 : i8
  %v10 = arith.addi %i1_1, %i1_1 : i1
  %want10 = arith.constant false
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i1(%v10, %want10, %code10, %i32_0) : (i1, i1, i32, i32) -> i32
  %v11 = arith.subi %i1_0, %i1_1 : i1
  %want11 = arith.constant true
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i1(%v11, %want11, %code11, %s10) : (i1, i1, i32, i32) -> i32
  %v12 = arith.maxsi %i1_1, %i1_0 : i1
  %want12 = arith.constant false
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i1(%v12, %want12, %code12, %s11) : (i1, i1, i32, i32) -> i32
  %h1 = func.call @hide_i1(%i1_0) : (i1) -> i1
  %v13 = arith.minsi %h1, %i1_1 : i1
  %want13 = arith.constant true
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i1(%v13, %want13, %code13, %s12) : (i1, i1, i32, i32) -> i32
  %h2 = func.call @hide_i1(%i1_0) : (i1) -> i1
  %v14 = arith.maxsi %h2, %i1_1 : i1
  %want14 = arith.constant false
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i1(%v14, %want14, %code14, %s13) : (i1, i1, i32, i32) -> i32
  %h3 = func.call @hide_i1(%i1_0) : (i1) -> i1
  %v15 = arith.maxui %h3, %i1_1 : i1
  %want15 = arith.constant true
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_i1(%v15, %want15, %code15, %s14) : (i1, i1, i32, i32) -> i32
  %h4 = func.call @hide_i1(%i1_1) : (i1) -> i1
  %h5 = func.call @hide_i1(%i1_1) : (i1) -> i1
  %t = arith.andi %h4, %h5 : i1
  %v16 = arith.cmpi slt, %i1_1, %i1_0 : i1
  %want16 = arith.constant true
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_i1(%v16, %want16, %code16, %s15) : (i1, i1, i32, i32) -> i32
  %v17 = arith.cmpi sgt, %t, %i1_0 : i1
  %want17 = arith.constant false
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_i1(%v17, %want17, %code17, %s16) : (i1, i1, i32, i32) -> i32
  %v18 = arith.extsi %i1_1 : i1 to i32
  %want18 = arith.constant -1 : i32
  %code18 = arith.constant 18 : i32
  %s18 = func.call @check_i32(%v18, %want18, %code18, %s17) : (i32, i32, i32, i32) -> i32
  %v19 = arith.sitofp %i1_1 : i1 to f32
  %want19 = arith.constant -1.0 : f32
  %code19 = arith.constant 19 : i32
  %s19 = func.call @check_f32(%v19, %want19, %code19, %s18) : (f32, f32, i32, i32) -> i32
  %v20 = arith.index_cast %i1_1 : i1 to index
  %want20 = arith.constant -1 : index
  %code20 = arith.constant 20 : i32
  %s20 = func.call @check_index(%v20, %want20, %code20, %s19) : (index, index, i32, i32) -> i32
  %v21 = arith.trunci %i32_6 : i32 to i1
  %want21 = arith.constant false
  %code21 = arith.constant 21 : i32
  %s21 = func.call @check_i1(%v21, %want21, %code21, %s20) : (i1, i1, i32, i32) -> i32
  %lo, %hi = arith.mulsi_extended %t, %i1_1 : i1
  %want22 = arith.constant true
  %code22 = arith.constant 22 : i32
  %s22 = func.call @check_i1(%lo, %want22, %code22, %s21) : (i1, i1, i32, i32) -> i32
  %want23 = arith.constant false
  %code23 = arith.constant 23 : i32
  %s23 = func.call @check_i1(%hi, %want23, %code23, %s22) : (i1, i1, i32, i32) -> i32
  %wide = arith.extsi %t : i1 to i8
  %v24 = arith.cmpi eq, %wide, %i8_1 : i8
  %want24 = arith.constant false
  %code24 = arith.constant 24 : i32
  %s24 = func.call @check_i1(%v24, %want24, %code24, %s23) : (i1, i1, i32, i32) -> i32
  return %s24 : i32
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
func.func private @check_i32(%got: i32, %want: i32, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i32(%want) : (i32) -> i32
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i32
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
