// A slot whose address is stored, selected, passed to a block or turned into an integer can change behind its direct loads.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: llvm.alloca
// CHECK: llvm.store

llvm.mlir.global internal @stash() : !llvm.ptr {
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.return %null : !llvm.ptr
}
llvm.func internal @write_through_stash() attributes {no_inline} {
  %i32_20 = llvm.mlir.constant(20 : i32) : i32
  %g = llvm.mlir.addressof @stash : !llvm.ptr
  %p = llvm.load %g : !llvm.ptr -> !llvm.ptr
  llvm.store %i32_20, %p : i32, !llvm.ptr
  llvm.return
}
llvm.func @main() -> i32 {
  %i32_1 = llvm.mlir.constant(1 : i32) : i32
  %i32_0 = llvm.mlir.constant(0 : i32) : i32
  %i1_0 = llvm.mlir.constant(false) : i1
  %i32_30 = llvm.mlir.constant(30 : i32) : i32
  %i32_40 = llvm.mlir.constant(40 : i32) : i32
  %i64_60 = llvm.mlir.constant(60 : i64) : i64
  %i32_50 = llvm.mlir.constant(50 : i32) : i32
  %a = llvm.alloca %i32_1 x i32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %b = llvm.alloca %i32_1 x i32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %c = llvm.alloca %i32_1 x i32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %d = llvm.alloca %i32_1 x i32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %e = llvm.alloca %i32_1 x i32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %self = llvm.alloca %i32_1 x !llvm.ptr {alignment = 8 : i64} : (i32) -> !llvm.ptr
  llvm.store %i32_1, %a : i32, !llvm.ptr
  llvm.store %i32_1, %b : i32, !llvm.ptr
  llvm.store %i32_1, %c : i32, !llvm.ptr
  llvm.store %i32_1, %d : i32, !llvm.ptr
  llvm.store %i32_1, %e : i32, !llvm.ptr
  %g = llvm.mlir.addressof @stash : !llvm.ptr
  llvm.store %a, %g : !llvm.ptr, !llvm.ptr
  llvm.call @write_through_stash() : () -> ()
  %v10 = llvm.load %a : !llvm.ptr -> i32
  %want10 = llvm.mlir.constant(20 : i32) : i32
  %code10 = llvm.mlir.constant(10 : i32) : i32
  %s10 = llvm.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %h1 = llvm.call @hide_i1(%i1_0) : (i1) -> i1
  %pick = llvm.select %h1, %b, %c : i1, !llvm.ptr
  llvm.store %i32_30, %pick : i32, !llvm.ptr
  %v11 = llvm.load %b : !llvm.ptr -> i32
  %want11 = llvm.mlir.constant(1 : i32) : i32
  %code11 = llvm.mlir.constant(11 : i32) : i32
  %s11 = llvm.call @check_i32(%v11, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %v12 = llvm.load %c : !llvm.ptr -> i32
  %want12 = llvm.mlir.constant(30 : i32) : i32
  %code12 = llvm.mlir.constant(12 : i32) : i32
  %s12 = llvm.call @check_i32(%v12, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  %n = llvm.ptrtoint %d : !llvm.ptr to i64
  %back = llvm.inttoptr %n : i64 to !llvm.ptr
  llvm.store %i32_40, %back : i32, !llvm.ptr
  %v13 = llvm.load %d : !llvm.ptr -> i32
  %want13 = llvm.mlir.constant(40 : i32) : i32
  %code13 = llvm.mlir.constant(13 : i32) : i32
  %s13 = llvm.call @check_i32(%v13, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  llvm.store %self, %self : !llvm.ptr, !llvm.ptr
  %same = llvm.load %self : !llvm.ptr -> !llvm.ptr
  llvm.store %i64_60, %same : i64, !llvm.ptr
  %v14 = llvm.load %self : !llvm.ptr -> i64
  %want14 = llvm.mlir.constant(60 : i64) : i64
  %code14 = llvm.mlir.constant(14 : i32) : i32
  %s14 = llvm.call @check_i64(%v14, %want14, %code14, %s13) : (i64, i64, i32, i32) -> i32
  llvm.br ^next(%e : !llvm.ptr)
^next(%alias: !llvm.ptr):
  llvm.store %i32_50, %alias : i32, !llvm.ptr
  %v15 = llvm.load %e : !llvm.ptr -> i32
  %want15 = llvm.mlir.constant(50 : i32) : i32
  %code15 = llvm.mlir.constant(15 : i32) : i32
  %s15 = llvm.call @check_i32(%v15, %want15, %code15, %s14) : (i32, i32, i32, i32) -> i32
  llvm.return %s15 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i1(false) : i1
llvm.func internal @hide_i1(%v: i1) -> i1 {
  %p = llvm.mlir.addressof @cell_i1 : !llvm.ptr
  llvm.store volatile %v, %p : i1, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i1
  llvm.return %r : i1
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
