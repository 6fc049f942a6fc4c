// With a 64-bit index, a round trip through a narrower type must lose the upper bits.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: arith.index_cast {{.*}} : index to i{{8|16|32}}

func.func @main() -> i32 {
  %i32_m5 = arith.constant -5 : i32
  %i32_0 = arith.constant 0 : i32
  %index_106496 = arith.constant 106496 : index
  %index_12884901895 = arith.constant 12884901895 : index
  %i128_k4 = arith.constant 36893488147419103241 : i128
  %v10 = arith.index_castui %i32_m5 : i32 to index
  %want10 = arith.constant 4294967291 : index
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_index(%v10, %want10, %code10, %i32_0) : (index, index, i32, i32) -> i32
  %v11 = arith.index_cast %i32_m5 : i32 to index
  %want11 = arith.constant -5 : index
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_index(%v11, %want11, %code11, %s10) : (index, index, i32, i32) -> i32
  %h1 = func.call @hide_index(%index_106496) : (index) -> index
  %a = arith.index_cast %h1 : index to i16
  %v12 = arith.index_cast %a : i16 to index
  %want12 = arith.constant -24576 : index
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_index(%v12, %want12, %code12, %s11) : (index, index, i32, i32) -> i32
  %h2 = func.call @hide_index(%index_12884901895) : (index) -> index
  %b = arith.index_castui %h2 : index to i32
  %v13 = arith.index_castui %b : i32 to index
  %want13 = arith.constant 7 : index
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_index(%v13, %want13, %code13, %s12) : (index, index, i32, i32) -> i32
  %h3 = func.call @hide_i128(%i128_k4) : (i128) -> i128
  %c = arith.index_cast %h3 : i128 to index
  %v14 = arith.index_cast %c : index to i128
  %want14 = arith.constant 9 : i128
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i128(%v14, %want14, %code14, %s13) : (i128, i128, i32, i32) -> i32
  return %s14 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i128(0 : i128) : i128
func.func private @hide_i128(%v: i128) -> i128 {
  %p = llvm.mlir.addressof @cell_i128 : !llvm.ptr
  llvm.store volatile %v, %p : i128, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i128
  return %r : i128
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
func.func private @check_i128(%got: i128, %want: i128, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i128(%want) : (i128) -> i128
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i128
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
