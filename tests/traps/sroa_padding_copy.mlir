// Bytes copied into the padding of a struct slot must come back out when the whole slot is copied again.
// RUN: stratir run -O --mlir-print-ir-after=optimize %s 2>&1 | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-NOT: llvm.alloca

!padded = !llvm.struct<(i8, i32)>
llvm.mlir.global internal @src(1234605616436508424 : i64) {alignment = 8 : i64} : i64
llvm.mlir.global internal @dst(0 : i64) {alignment = 8 : i64} : i64
llvm.func @main() -> i32 {
  %i32_1 = llvm.mlir.constant(1 : i32) : i32
  %i64_8 = llvm.mlir.constant(8 : i64) : i64
  %i32_0 = llvm.mlir.constant(0 : i32) : i32
  %mid = llvm.alloca %i32_1 x !padded {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %src = llvm.mlir.addressof @src : !llvm.ptr
  %dst = llvm.mlir.addressof @dst : !llvm.ptr
  "llvm.intr.memcpy"(%mid, %src, %i64_8) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy"(%dst, %mid, %i64_8) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %v10 = llvm.load %dst : !llvm.ptr -> i64
  %want10 = llvm.mlir.constant(1234605616436508424 : i64) : i64
  %code10 = llvm.mlir.constant(10 : i32) : i32
  %s10 = llvm.call @check_i64(%v10, %want10, %code10, %i32_0) : (i64, i64, i32, i32) -> i32
  llvm.return %s10 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i64(0 : i64) : i64
llvm.func internal @hide_i64(%v: i64) -> i64 {
  %p = llvm.mlir.addressof @cell_i64 : !llvm.ptr
  llvm.store volatile %v, %p : i64, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i64
  llvm.return %r : i64
}
llvm.func internal @check_i64(%got: i64, %want: i64, %code: i32, %status: i32) -> i32 {
  %h = llvm.call @hide_i64(%want) : (i64) -> i64
  %zero = llvm.mlir.constant(0 : i32) : i32
  %ok = llvm.icmp "eq" %got, %h : i64
  %now = llvm.select %ok, %zero, %code : i1, i32
  %clean = llvm.icmp "eq" %status, %zero : i32
  %r = llvm.select %clean, %now, %status : i1, i32
  llvm.return %r : i32
}
