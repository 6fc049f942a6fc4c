// Fields sit at their aligned offsets in a padded struct and back to back in a packed one, for byte addressing and for a partial memset.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-NOT: llvm.alloca {{.*}} x !llvm.struct<packed

!padded = !llvm.struct<(i8, i32)>
!packed = !llvm.struct<packed (i8, i32)>
llvm.func @main() -> i32 {
  %i32_1 = llvm.mlir.constant(1 : i32) : i32
  %i8_1 = llvm.mlir.constant(1 : i8) : i8
  %i32_500 = llvm.mlir.constant(500 : i32) : i32
  %i32_0 = llvm.mlir.constant(0 : i32) : i32
  %i32_1144201745 = llvm.mlir.constant(1144201745 : i32) : i32
  %i32_m1 = llvm.mlir.constant(-1 : i32) : i32
  %i8_0 = llvm.mlir.constant(0 : i8) : i8
  %i64_6 = llvm.mlir.constant(6 : i64) : i64
  %a = llvm.alloca %i32_1 x !padded {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %b = llvm.alloca %i32_1 x !packed {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %c = llvm.alloca %i32_1 x !padded {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %a1 = llvm.getelementptr %a[0, 1] : (!llvm.ptr) -> !llvm.ptr, !padded
  %a4 = llvm.getelementptr %a[4] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %i8_1, %a : i8, !llvm.ptr
  %h1 = llvm.call @hide_i32(%i32_500) : (i32) -> i32
  llvm.store %h1, %a1 : i32, !llvm.ptr
  %v10 = llvm.load %a4 : !llvm.ptr -> i32
  %want10 = llvm.mlir.constant(500 : i32) : i32
  %code10 = llvm.mlir.constant(10 : i32) : i32
  %s10 = llvm.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %b1 = llvm.getelementptr %b[0, 1] : (!llvm.ptr) -> !llvm.ptr, !packed
  %b4 = llvm.getelementptr %b[4] : (!llvm.ptr) -> !llvm.ptr, i8
  %h2 = llvm.call @hide_i32(%i32_1144201745) : (i32) -> i32
  llvm.store %h2, %b1 {alignment = 1 : i64} : i32, !llvm.ptr
  %v11 = llvm.load %b4 : !llvm.ptr -> i8
  %want11 = llvm.mlir.constant(68 : i8) : i8
  %code11 = llvm.mlir.constant(11 : i32) : i32
  %s11 = llvm.call @check_i8(%v11, %want11, %code11, %s10) : (i8, i8, i32, i32) -> i32
  %c1 = llvm.getelementptr %c[0, 1] : (!llvm.ptr) -> !llvm.ptr, !padded
  %h3 = llvm.call @hide_i32(%i32_m1) : (i32) -> i32
  llvm.store %h3, %c1 : i32, !llvm.ptr
  "llvm.intr.memset"(%c, %i8_0, %i64_6) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %v12 = llvm.load %c1 : !llvm.ptr -> i32
  %want12 = llvm.mlir.constant(-65536 : i32) : i32
  %code12 = llvm.mlir.constant(12 : i32) : i32
  %s12 = llvm.call @check_i32(%v12, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  %v13 = llvm.load %c : !llvm.ptr -> i8
  %want13 = llvm.mlir.constant(0 : i8) : i8
  %code13 = llvm.mlir.constant(13 : i32) : i32
  %s13 = llvm.call @check_i8(%v13, %want13, %code13, %s12) : (i8, i8, i32, i32) -> i32
  llvm.return %s13 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i32(0 : i32) : i32
llvm.func internal @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.mlir.global internal @cell_i8(0 : i8) : i8
llvm.func internal @hide_i8(%v: i8) -> i8 {
  %p = llvm.mlir.addressof @cell_i8 : !llvm.ptr
  llvm.store volatile %v, %p : i8, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i8
  llvm.return %r : i8
}
llvm.func internal @check_i32(%got: i32, %want: i32, %code: i32, %status: i32) -> i32 {
  %h = llvm.call @hide_i32(%want) : (i32) -> i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %ok = llvm.icmp "eq" %got, %h : i32
  %now = llvm.select %ok, %zero, %code : i1, i32
  %clean = llvm.icmp "eq" %status, %zero : i32
  %r = llvm.select %clean, %now, %status : i1, i32
  llvm.return %r : i32
}
llvm.func internal @check_i8(%got: i8, %want: i8, %code: i32, %status: i32) -> i32 {
  %h = llvm.call @hide_i8(%want) : (i8) -> i8
  %zero = llvm.mlir.constant(0 : i32) : i32
  %ok = llvm.icmp "eq" %got, %h : i8
  %now = llvm.select %ok, %zero, %code : i1, i32
  %clean = llvm.icmp "eq" %status, %zero : i32
  %r = llvm.select %clean, %now, %status : i1, i32
  llvm.return %r : i32
}
