// Merging two operations must not keep a no-wrap flag that the merged operation can violate (seen only by a poison-aware run or after LLVM opt).
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: arith.addi %{{[a-z0-9_-]+}}, %{{[a-z0-9_-]+}} : i

func.func @main() -> i32 {
  %i8_m100 = arith.constant -100 : i8
  %i8_90 = arith.constant 90 : i8
  %i8_80 = arith.constant 80 : i8
  %i32_0 = arith.constant 0 : i32
  %i8_0 = arith.constant 0 : i8
  %h1 = func.call @hide_i8(%i8_m100) : (i8) -> i8
  %a = arith.addi %h1, %i8_90 overflow<nsw> : i8
  %b = arith.addi %a, %i8_80 overflow<nsw> : i8
  %want10 = arith.constant 70 : i8
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i8(%b, %want10, %code10, %i32_0) : (i8, i8, i32, i32) -> i32
  %h2 = func.call @hide_i8(%i8_m100) : (i8) -> i8
  %h3 = func.call @hide_i8(%i8_0) : (i8) -> i8
  %x = arith.addi %h2, %h3 : i8
  %c = arith.addi %x, %i8_90 overflow<nsw> : i8
  %d = arith.addi %c, %i8_80 overflow<nsw> : i8
  %v11 = arith.cmpi sgt, %d, %x : i8
  %want11 = arith.constant true
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i1(%v11, %want11, %code11, %s10) : (i1, i1, i32, i32) -> i32
  return %s11 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i1(false) : i1
func.func private @hide_i1(%v: i1) -> i1 {
  %p = llvm.mlir.addressof @cell_i1 : !llvm.ptr
  llvm.store volatile %v, %p : i1, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i1
  return %r : i1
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
func.func private @check_i8(%got: i8, %want: i8, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i8(%want) : (i8) -> i8
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i8
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
