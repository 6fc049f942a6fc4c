// memset repeats its byte across integer and float slots, and a short or zero-length memset or memcpy leaves the other bytes alone.
// RUN: stratir run -O --mlir-print-ir-after=optimize %s 2>&1 | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-NOT: llvm.intr.memcpy

llvm.func @main() -> i32 {
  %i32_1 = llvm.mlir.constant(1 : i32) : i32
  %i8_m91 = llvm.mlir.constant(-91 : i8) : i8
  %i64_8 = llvm.mlir.constant(8 : i64) : i64
  %i32_0 = llvm.mlir.constant(0 : i32) : i32
  %i8_64 = llvm.mlir.constant(64 : i8) : i8
  %i64_4 = llvm.mlir.constant(4 : i64) : i64
  %i32_305419896 = llvm.mlir.constant(305419896 : i32) : i32
  %i8_0 = llvm.mlir.constant(0 : i8) : i8
  %i64_2 = llvm.mlir.constant(2 : i64) : i64
  %i8_9 = llvm.mlir.constant(9 : i8) : i8
  %i64_0 = llvm.mlir.constant(0 : i64) : i64
  %i32_168496141 = llvm.mlir.constant(168496141 : i32) : i32
  %i32_m1 = llvm.mlir.constant(-1 : i32) : i32
  %i64_3 = llvm.mlir.constant(3 : i64) : i64
  %i8_18 = llvm.mlir.constant(18 : i8) : i8
  %a = llvm.alloca %i32_1 x i64 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %b = llvm.alloca %i32_1 x f32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %c = llvm.alloca %i32_1 x i32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %d = llvm.alloca %i32_1 x i32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %e = llvm.alloca %i32_1 x i32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %f = llvm.alloca %i32_1 x i24 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %g = llvm.alloca %i32_1 x f32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %h1 = llvm.call @hide_i8(%i8_m91) : (i8) -> i8
  "llvm.intr.memset"(%a, %h1, %i64_8) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %v10 = llvm.load %a : !llvm.ptr -> i64
  %want10 = llvm.mlir.constant(-6510615555426900571 : i64) : i64
  %code10 = llvm.mlir.constant(10 : i32) : i32
  %s10 = llvm.call @check_i64(%v10, %want10, %code10, %i32_0) : (i64, i64, i32, i32) -> i32
  "llvm.intr.memset"(%b, %i8_64, %i64_4) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %v11 = llvm.load %b : !llvm.ptr -> f32
  %want11 = llvm.mlir.constant(0x40404040 : f32) : f32
  %code11 = llvm.mlir.constant(11 : i32) : i32
  %s11 = llvm.call @check_f32(%v11, %want11, %code11, %s10) : (f32, f32, i32, i32) -> i32
  llvm.store %i32_305419896, %c : i32, !llvm.ptr
  "llvm.intr.memset"(%c, %i8_0, %i64_2) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  "llvm.intr.memset"(%c, %i8_9, %i64_0) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %v12 = llvm.load %c : !llvm.ptr -> i32
  %want12 = llvm.mlir.constant(305397760 : i32) : i32
  %code12 = llvm.mlir.constant(12 : i32) : i32
  %s12 = llvm.call @check_i32(%v12, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  %h2 = llvm.call @hide_i32(%i32_168496141) : (i32) -> i32
  llvm.store %h2, %d : i32, !llvm.ptr
  llvm.store %i32_m1, %e : i32, !llvm.ptr
  "llvm.intr.memcpy"(%e, %d, %i64_3) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %v13 = llvm.load %e : !llvm.ptr -> i32
  %want13 = llvm.mlir.constant(-16053235 : i32) : i32
  %code13 = llvm.mlir.constant(13 : i32) : i32
  %s13 = llvm.call @check_i32(%v13, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  %h3 = llvm.call @hide_i8(%i8_18) : (i8) -> i8
  "llvm.intr.memset"(%f, %h3, %i64_3) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %v14 = llvm.load %f : !llvm.ptr -> i24
  %want14 = llvm.mlir.constant(1184274 : i24) : i24
  %code14 = llvm.mlir.constant(14 : i32) : i32
  %s14 = llvm.call @check_i24(%v14, %want14, %code14, %s13) : (i24, i24, i32, i32) -> i32
  "llvm.intr.memcpy"(%g, %d, %i64_4) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.store %i32_0, %d : i32, !llvm.ptr
  %v15 = llvm.load %g : !llvm.ptr -> f32
  %want15 = llvm.mlir.constant(0x0A0B0C0D : f32) : f32
  %code15 = llvm.mlir.constant(15 : i32) : i32
  %s15 = llvm.call @check_f32(%v15, %want15, %code15, %s14) : (f32, f32, i32, i32) -> i32
  llvm.return %s15 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i24(0 : i24) : i24
llvm.func internal @hide_i24(%v: i24) -> i24 {
  %p = llvm.mlir.addressof @cell_i24 : !llvm.ptr
  llvm.store volatile %v, %p : i24, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i24
  llvm.return %r : i24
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
llvm.mlir.global internal @cell_i8(0 : i8) : i8
llvm.func internal @hide_i8(%v: i8) -> i8 {
  %p = llvm.mlir.addressof @cell_i8 : !llvm.ptr
  llvm.store volatile %v, %p : i8, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i8
  llvm.return %r : i8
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
llvm.func internal @check_i24(%got: i24, %want: i24, %code: i32, %status: i32) -> i32 {
  %h = llvm.call @hide_i24(%want) : (i24) -> i24
  %zero = llvm.mlir.constant(0 : i32) : i32
  %ok = llvm.icmp "eq" %got, %h : i24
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
