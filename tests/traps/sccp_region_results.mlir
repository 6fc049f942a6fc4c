// The result of scf.if or scf.for comes from the values yielded or passed in, not from the condition or from the body alone.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: scf.for {{.*}} iter_args

func.func @main() -> i32 {
  %i1_0 = arith.constant false
  %i1_1 = arith.constant true
  %i32_1 = arith.constant 1 : i32
  %i32_2 = arith.constant 2 : i32
  %i32_0 = arith.constant 0 : i32
  %index_0 = arith.constant 0 : index
  %index_1 = arith.constant 1 : index
  %i32_3 = arith.constant 3 : i32
  %i32_4 = arith.constant 4 : i32
  %index_2 = arith.constant 2 : index
  %f32_0_0 = arith.constant 0.0 : f32
  %f32_m0_0 = arith.constant -0.0 : f32
  %h1 = func.call @hide_i1(%i1_0) : (i1) -> i1
  %h2 = func.call @hide_i1(%i1_1) : (i1) -> i1
  %no = arith.andi %h1, %h2 : i1
  %a = scf.if %i1_1 -> i1 {
    scf.yield %no : i1
  } else {
    scf.yield %i1_0 : i1
  }
  %b = scf.if %a -> i32 {
    scf.yield %i32_1 : i32
  } else {
    scf.yield %i32_2 : i32
  }
  %want10 = arith.constant 2 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%b, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %h3 = func.call @hide_index(%index_0) : (index) -> index
  %c = scf.for %i = %index_0 to %h3 step %index_1 iter_args(%v = %i32_3) -> i32 {
    scf.yield %i32_4 : i32
  }
  %want11 = arith.constant 3 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%c, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %h4 = func.call @hide_index(%index_2) : (index) -> index
  %d = scf.for %i = %index_0 to %h4 step %index_1 iter_args(%v = %f32_0_0) -> f32 {
    scf.yield %f32_m0_0 : f32
  }
  %want12 = arith.constant -0.0 : f32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_f32(%d, %want12, %code12, %s11) : (f32, f32, i32, i32) -> i32
  return %s12 : i32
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
func.func private @hide_index(%v: index) -> index {
  %a = arith.index_cast %v : index to i64
  %b = func.call @hide_i64(%a) : (i64) -> i64
  %r = arith.index_cast %b : i64 to index
  return %r : index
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
func.func private @check_i32(%got: i32, %want: i32, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i32(%want) : (i32) -> i32
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i32
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
