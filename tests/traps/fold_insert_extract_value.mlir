// extractvalue must see the latest insertion that covers its position, whether that insertion is deeper, shallower or equal.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-NOT: llvm.{{insertvalue|extractvalue}}

!inner = !llvm.array<2 x i32>
!outer = !llvm.struct<(i32, !inner)>
llvm.func @main() -> i32 {
  %i32_1 = llvm.mlir.constant(1 : i32) : i32
  %i32_2 = llvm.mlir.constant(2 : i32) : i32
  %i32_0 = llvm.mlir.constant(0 : i32) : i32
  %i32_3 = llvm.mlir.constant(3 : i32) : i32
  %i32_4 = llvm.mlir.constant(4 : i32) : i32
  %z = llvm.mlir.zero : !outer
  %zi = llvm.mlir.zero : !inner
  %h1 = llvm.call @hide_i32(%i32_1) : (i32) -> i32
  %a = llvm.insertvalue %h1, %z[1, 0] : !outer
  %h2 = llvm.call @hide_i32(%i32_2) : (i32) -> i32
  %i0 = llvm.insertvalue %h2, %zi[1] : !inner
  %b = llvm.insertvalue %i0, %a[1] : !outer
  %v10 = llvm.extractvalue %b[1, 0] : !outer
  %want10 = llvm.mlir.constant(0 : i32) : i32
  %code10 = llvm.mlir.constant(10 : i32) : i32
  %s10 = llvm.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %v11 = llvm.extractvalue %b[1, 1] : !outer
  %want11 = llvm.mlir.constant(2 : i32) : i32
  %code11 = llvm.mlir.constant(11 : i32) : i32
  %s11 = llvm.call @check_i32(%v11, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %h3 = llvm.call @hide_i32(%i32_3) : (i32) -> i32
  %c = llvm.insertvalue %h3, %b[1, 1] : !outer
  %h4 = llvm.call @hide_i32(%i32_4) : (i32) -> i32
  %d = llvm.insertvalue %h4, %c[0] : !outer
  %part = llvm.extractvalue %d[1] : !outer
  %v12 = llvm.extractvalue %part[1] : !inner
  %want12 = llvm.mlir.constant(3 : i32) : i32
  %code12 = llvm.mlir.constant(12 : i32) : i32
  %s12 = llvm.call @check_i32(%v12, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  %v13 = llvm.extractvalue %part[0] : !inner
  %want13 = llvm.mlir.constant(0 : i32) : i32
  %code13 = llvm.mlir.constant(13 : i32) : i32
  %s13 = llvm.call @check_i32(%v13, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  %v14 = llvm.extractvalue %a[1, 0] : !outer
  %want14 = llvm.mlir.constant(1 : i32) : i32
  %code14 = llvm.mlir.constant(14 : i32) : i32
  %s14 = llvm.call @check_i32(%v14, %want14, %code14, %s13) : (i32, i32, i32, i32) -> i32
  %v15 = llvm.extractvalue %d[0] : !outer
  %want15 = llvm.mlir.constant(4 : i32) : i32
  %code15 = llvm.mlir.constant(15 : i32) : i32
  %s15 = llvm.call @check_i32(%v15, %want15, %code15, %s14) : (i32, i32, i32, i32) -> i32
  llvm.return %s15 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i32(0 : i32) : i32
llvm.func internal @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  llvm.return %r : i32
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
