// A slot read at another type or a narrower width yields the stored little-endian bits, also when differently typed stores meet at a join.
// RUN: stratir run -O --mlir-print-ir-after=optimize %s 2>&1 | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-NOT: llvm.alloca
// CHECK: llvm.bitcast

llvm.func @main() -> i32 {
  %i32_1 = llvm.mlir.constant(1 : i32) : i32
  %f32_m1_5 = llvm.mlir.constant(-1.5 : f32) : f32
  %i32_0 = llvm.mlir.constant(0 : i32) : i32
  %i64_k3 = llvm.mlir.constant(1234605616079568896 : i64) : i64
  %i1_1 = llvm.mlir.constant(true) : i1
  %f32_1_0 = llvm.mlir.constant(1.0 : f32) : f32
  %a = llvm.alloca %i32_1 x f32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %b = llvm.alloca %i32_1 x i64 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %c = llvm.alloca %i32_1 x i32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %h1 = llvm.call @hide_f32(%f32_m1_5) : (f32) -> f32
  llvm.store %h1, %a : f32, !llvm.ptr
  %v10 = llvm.load %a : !llvm.ptr -> i32
  %want10 = llvm.mlir.constant(-1077936128 : i32) : i32
  %code10 = llvm.mlir.constant(10 : i32) : i32
  %s10 = llvm.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %h2 = llvm.call @hide_i64(%i64_k3) : (i64) -> i64
  llvm.store %h2, %b : i64, !llvm.ptr
  %v11 = llvm.load %b : !llvm.ptr -> f32
  %want11 = llvm.mlir.constant(2.5 : f32) : f32
  %code11 = llvm.mlir.constant(11 : i32) : i32
  %s11 = llvm.call @check_f32(%v11, %want11, %code11, %s10) : (f32, f32, i32, i32) -> i32
  %v12 = llvm.load %b : !llvm.ptr -> i16
  %want12 = llvm.mlir.constant(0 : i16) : i16
  %code12 = llvm.mlir.constant(12 : i32) : i32
  %s12 = llvm.call @check_i16(%v12, %want12, %code12, %s11) : (i16, i16, i32, i32) -> i32
  %h3 = llvm.call @hide_i1(%i1_1) : (i1) -> i1
  llvm.cond_br %h3, ^as_float, ^as_int
^as_float:
  llvm.store %f32_1_0, %c : f32, !llvm.ptr
  llvm.br ^join
^as_int:
  llvm.store %i32_1, %c : i32, !llvm.ptr
  llvm.br ^join
^join:
  %v13 = llvm.load %c : !llvm.ptr -> i32
  %want13 = llvm.mlir.constant(1065353216 : i32) : i32
  %code13 = llvm.mlir.constant(13 : i32) : i32
  %s13 = llvm.call @check_i32(%v13, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  llvm.return %s13 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_f32(0.0 : f32) : f32
llvm.func internal @hide_f32(%v: f32) -> f32 {
  %p = llvm.mlir.addressof @cell_f32 : !llvm.ptr
  llvm.store volatile %v, %p : f32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> f32
  llvm.return %r : f32
}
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
llvm.func internal @check_f32(%got: f32, %want: f32, %code: i32, %status: i32) -> i32 {
  %g = llvm.bitcast %got : f32 to i32
  %w = llvm.bitcast %want : f32 to i32
  %h = llvm.call @hide_i32(%w) : (i32) -> i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %ok = llvm.icmp "eq" %g, %h : i32
  %now = llvm.select %ok, %zero, %code : i1, i32
  %clean = llvm.icmp "eq" %status, %zero : i32
  %r = llvm.select %clean, %now, %status : i1, i32
  llvm.return %r : i32
}
llvm.func internal @check_i16(%got: i16, %want: i16, %code: i32, %status: i32) -> i32 {
  %h = llvm.call @hide_i16(%want) : (i16) -> i16
  %zero = llvm.mlir.constant(0 : i32) : i32
  %ok = llvm.icmp "eq" %got, %h : i16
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
