// A store narrower than its slot changes only its own bytes, including when the old value comes from another block.
// RUN: stratir run -O --mlir-print-ir-after=optimize %s 2>&1 | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-NOT: llvm.alloca
// CHECK: llvm.or

llvm.func @main() -> i32 {
  %i32_1 = llvm.mlir.constant(1 : i32) : i32
  %i64_k1 = llvm.mlir.constant(72623859790382856 : i64) : i64
  %i16_m2 = llvm.mlir.constant(-2 : i16) : i16
  %i32_0 = llvm.mlir.constant(0 : i32) : i32
  %f64_1_0 = llvm.mlir.constant(1.0 : f64) : f64
  %i32_5 = llvm.mlir.constant(5 : i32) : i32
  %i1_0 = llvm.mlir.constant(false) : i1
  %i32_286331153 = llvm.mlir.constant(286331153 : i32) : i32
  %i32_572662306 = llvm.mlir.constant(572662306 : i32) : i32
  %i8_m128 = llvm.mlir.constant(-128 : i8) : i8
  %a = llvm.alloca %i32_1 x i64 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %b = llvm.alloca %i32_1 x i32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %c = llvm.alloca %i32_1 x f64 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %h1 = llvm.call @hide_i64(%i64_k1) : (i64) -> i64
  llvm.store %h1, %a : i64, !llvm.ptr
  %h2 = llvm.call @hide_i16(%i16_m2) : (i16) -> i16
  llvm.store %h2, %a : i16, !llvm.ptr
  %v10 = llvm.load %a : !llvm.ptr -> i64
  %want10 = llvm.mlir.constant(72623859790446590 : i64) : i64
  %code10 = llvm.mlir.constant(10 : i32) : i32
  %s10 = llvm.call @check_i64(%v10, %want10, %code10, %i32_0) : (i64, i64, i32, i32) -> i32
  llvm.store %f64_1_0, %c : f64, !llvm.ptr
  %h3 = llvm.call @hide_i32(%i32_5) : (i32) -> i32
  llvm.store %h3, %c : i32, !llvm.ptr
  %v11 = llvm.load %c : !llvm.ptr -> f64
  %want11 = llvm.mlir.constant(0x3FF0000000000005 : f64) : f64
  %code11 = llvm.mlir.constant(11 : i32) : i32
  %s11 = llvm.call @check_f64(%v11, %want11, %code11, %s10) : (f64, f64, i32, i32) -> i32
  %h4 = llvm.call @hide_i1(%i1_0) : (i1) -> i1
  llvm.cond_br %h4, ^left, ^right
^left:
  llvm.store %i32_286331153, %b : i32, !llvm.ptr
  llvm.br ^patch
^right:
  llvm.store %i32_572662306, %b : i32, !llvm.ptr
  llvm.br ^patch
^patch:
  llvm.store %i8_m128, %b : i8, !llvm.ptr
  llvm.br ^read
^read:
  %v12 = llvm.load %b : !llvm.ptr -> i32
  %want12 = llvm.mlir.constant(572662400 : i32) : i32
  %code12 = llvm.mlir.constant(12 : i32) : i32
  %s12 = llvm.call @check_i32(%v12, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  llvm.return %s12 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i1(false) : i1
llvm.func internal @hide_i1(%v: i1) -> i1 {
  %p = llvm.mlir.addressof @cell_i1 : !llvm.ptr
  llvm.store volatile %v, %p : i1, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i1
  llvm.return %r : i1
}
llvm.mlir.global internal @cell_i16(0 : i16) : i16
llvm.func internal @hide_i16(%v: i16) -> i16 {
  %p = llvm.mlir.addressof @cell_i16 : !llvm.ptr
  llvm.store volatile %v, %p : i16, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i16
  llvm.return %r : i16
}
llvm.mlir.global internal @cell_i32(0 : i32) : i32
llvm.func internal @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.mlir.global internal @cell_i64(0 : i64) : i64
llvm.func internal @hide_i64(%v: i64) -> i64 {
  %p = llvm.mlir.addressof @cell_i64 : !llvm.ptr
  llvm.store volatile %v, %p : i64, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i64
  llvm.return %r : i64
}
llvm.func internal @check_f64(%got: f64, %want: f64, %code: i32, %status: i32) -> i32 {
  %g = llvm.bitcast %got : f64 to i64
  %w = llvm.bitcast %want : f64 to i64
  %h = llvm.call @hide_i64(%w) : (i64) -> i64
  %zero = llvm.mlir.constant(0 : i32) : i32
  %ok = llvm.icmp "eq" %g, %h : i64
  %now = llvm.select %ok, %zero, %code : i1, i32
  %clean = llvm.icmp "eq" %status, %zero : i32
  %r = llvm.select %clean, %now, %status : i1, i32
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
llvm.func internal @check_i64(%got: i64, %want: i64, %code: i32, %status: i32) -> i32 {
  %h = llvm.call @hide_i64(%want) : (i64) -> i64
  %zero = llvm.mlir.constant(0 : i32) : i32
  %ok = llvm.icmp "eq" %got, %h : i64
  %now = llvm.select %ok, %zero, %code : i1, i32
  %clean = llvm.icmp "eq" %status, %zero : i32
  %r = llvm.select %clean, %now, %status : i1, i32
  llvm.return %r : i32
}
