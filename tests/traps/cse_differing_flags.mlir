// A plain operation must not be replaced by an earlier twin carrying nsw or nnan (seen only by a poison-aware run or after LLVM opt).
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-DAG: arith.addi %{{[a-z0-9_]+}}, %{{[a-z0-9_]+}} : i
// CHECK-DAG: arith.mulf %{{[a-z0-9_]+}}, %{{[a-z0-9_]+}} : f

func.func @main() -> i32 {
  %i32_2147483647 = arith.constant 2147483647 : i32
  %i32_0 = arith.constant 0 : i32
  %i32_1 = arith.constant 1 : i32
  %i1_0 = arith.constant false
  %i32_3 = arith.constant 3 : i32
  %f32_0x7FC00000 = arith.constant 0x7FC00000 : f32
  %f32_3_0 = arith.constant 3.0 : f32
  %h1 = func.call @hide_i32(%i32_2147483647) : (i32) -> i32
  %h2 = func.call @hide_i32(%i32_0) : (i32) -> i32
  %x = arith.addi %h1, %h2 : i32
  %strict = arith.addi %x, %i32_1 overflow<nsw> : i32
  %plain = arith.addi %x, %i32_1 : i32
  %h3 = func.call @hide_i1(%i1_0) : (i1) -> i1
  %v10 = arith.select %h3, %strict, %i32_3 : i32
  %want10 = arith.constant 3 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %v11 = arith.cmpi slt, %plain, %x : i32
  %want11 = arith.constant true
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i1(%v11, %want11, %code11, %s10) : (i1, i1, i32, i32) -> i32
  %h4 = func.call @hide_f32(%f32_0x7FC00000) : (f32) -> f32
  %f = arith.negf %h4 : f32
  %fast = arith.mulf %f, %f32_3_0 fastmath<nnan> : f32
  %exact = arith.mulf %f, %f32_3_0 : f32
  %h5 = func.call @hide_i1(%i1_0) : (i1) -> i1
  %v12 = arith.select %h5, %fast, %f32_3_0 : f32
  %want12 = arith.constant 3.0 : f32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_f32(%v12, %want12, %code12, %s11) : (f32, f32, i32, i32) -> i32
  %v13 = arith.cmpf uno, %exact, %exact : f32
  %want13 = arith.constant true
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i1(%v13, %want13, %code13, %s12) : (i1, i1, i32, i32) -> i32
  return %s13 : i32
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
func.func private @check_i32(%got: i32, %want: i32, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i32(%want) : (i32) -> i32
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i32
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
