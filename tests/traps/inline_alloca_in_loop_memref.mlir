// Inlining a callee with a 64 KiB memref.alloca into a 4096-trip loop must not make the stack grow on each trip.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: scf.for
// CHECK-NOT: memref.alloca(
// CHECK: {{scf.yield|memref.alloca_scope}}

func.func private @scratch(%v: i32, %at: index) -> i32 {
  %index_5 = arith.constant 5 : index
  %buf = memref.alloca() : memref<16384xi32>
  memref.store %v, %buf[%at] : memref<16384xi32>
  %r = memref.load %buf[%index_5] : memref<16384xi32>
  return %r : i32
}
func.func @main() -> i32 {
  %index_5 = arith.constant 5 : index
  %index_0 = arith.constant 0 : index
  %i32_0 = arith.constant 0 : i32
  %i32_4096 = arith.constant 4096 : i32
  %i32_1 = arith.constant 1 : i32
  %h1 = func.call @hide_index(%index_5) : (index) -> index
  %at = arith.addi %h1, %index_0 : index
  %h2 = func.call @hide_i32(%i32_4096) : (i32) -> i32
  %sum = scf.for %i = %i32_0 to %h2 step %i32_1 iter_args(%acc = %i32_0) -> i32 : i32 {
    %v = func.call @scratch(%i, %at) : (i32, index) -> i32
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  %want10 = arith.constant 8386560 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%sum, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  return %s10 : i32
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
