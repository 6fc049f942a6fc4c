// scf.index_switch must compare all 64 bits of its argument.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: scf.index_switch
// CHECK-NEXT: case 6

func.func private @classify(%k: index) -> i32 {
  %i32_1 = arith.constant 1 : i32
  %i32_2 = arith.constant 2 : i32
  %r = scf.index_switch %k -> i32
  case 6 {
    scf.yield %i32_1 : i32
  }
  default {
    scf.yield %i32_2 : i32
  }
  return %r : i32
}
func.func @main() -> i32 {
  %index_6 = arith.constant 6 : index
  %i32_0 = arith.constant 0 : i32
  %index_4294967302 = arith.constant 4294967302 : index
  %h1 = func.call @hide_index(%index_6) : (index) -> index
  %v10 = func.call @classify(%h1) : (index) -> i32
  %want10 = arith.constant 1 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %h2 = func.call @hide_index(%index_4294967302) : (index) -> index
  %v11 = func.call @classify(%h2) : (index) -> i32
  %want11 = arith.constant 2 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%v11, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  return %s11 : i32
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
func.func private @hide_index(%v: index) -> index {
  %a = arith.index_cast %v : index to i64
  %b = func.call @hide_i64(%a) : (i64) -> i64
  %r = arith.index_cast %b : i64 to index
  return %r : index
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
