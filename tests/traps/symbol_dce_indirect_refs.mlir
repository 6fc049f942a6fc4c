// Private symbols reached only through a global initialiser, a constructor list or a libc callback must survive with their bodies unspecialised.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-DAG: llvm.mlir.global_ctors
// CHECK-DAG: llvm.func internal @{{.*}}(%arg0: !llvm.ptr, %arg1: !llvm.ptr) -> i32

llvm.func @qsort(!llvm.ptr, i64, i64, !llvm.ptr)
llvm.mlir.global internal @keys(dense<[9, 2, 5]> : tensor<3xi32>) {sym_visibility = "private"} : !llvm.array<3 x i32>
llvm.mlir.global internal @bias(0 : i32) {sym_visibility = "private"} : i32
llvm.mlir.global internal @handler() {sym_visibility = "private"} : !llvm.ptr {
  %f = llvm.mlir.addressof @add_bias : !llvm.ptr
  llvm.return %f : !llvm.ptr
}
llvm.mlir.global_ctors ctors = [@setup], priorities = [65535 : i32], data = [#llvm.zero]
llvm.func internal @setup() attributes {sym_visibility = "private"} {
  %i32_30 = llvm.mlir.constant(30 : i32) : i32
  %p = llvm.mlir.addressof @bias : !llvm.ptr
  llvm.store %i32_30, %p : i32, !llvm.ptr
  llvm.return
}
llvm.func internal @add_bias(%x: i32) -> i32 attributes {sym_visibility = "private"} {
  %p = llvm.mlir.addressof @bias : !llvm.ptr
  %b = llvm.load %p : !llvm.ptr -> i32
  %r = llvm.add %x, %b : i32
  llvm.return %r : i32
}
llvm.func internal @compare(%p: !llvm.ptr, %q: !llvm.ptr) -> i32 attributes {sym_visibility = "private"} {
  %a = llvm.load %p : !llvm.ptr -> i32
  %b = llvm.load %q : !llvm.ptr -> i32
  %r = llvm.sub %a, %b : i32
  llvm.return %r : i32
}
llvm.func @main() -> i32 {
  %i32_8 = llvm.mlir.constant(8 : i32) : i32
  %i32_0 = llvm.mlir.constant(0 : i32) : i32
  %i64_3 = llvm.mlir.constant(3 : i64) : i64
  %i64_4 = llvm.mlir.constant(4 : i64) : i64
  %slot = llvm.mlir.addressof @handler : !llvm.ptr
  %f = llvm.load volatile %slot : !llvm.ptr -> !llvm.ptr
  %v10 = llvm.call %f(%i32_8) : !llvm.ptr, (i32) -> i32
  %want10 = llvm.mlir.constant(38 : i32) : i32
  %code10 = llvm.mlir.constant(10 : i32) : i32
  %s10 = llvm.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %keys = llvm.mlir.addressof @keys : !llvm.ptr
  %cmp = llvm.mlir.addressof @compare : !llvm.ptr
  %v11 = llvm.call @compare(%keys, %keys) : (!llvm.ptr, !llvm.ptr) -> i32
  %want11 = llvm.mlir.constant(0 : i32) : i32
  %code11 = llvm.mlir.constant(11 : i32) : i32
  %s11 = llvm.call @check_i32(%v11, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  llvm.call @qsort(%keys, %i64_3, %i64_4, %cmp) : (!llvm.ptr, i64, i64, !llvm.ptr) -> ()
  %v12 = llvm.load %keys : !llvm.ptr -> i32
  %want12 = llvm.mlir.constant(2 : i32) : i32
  %code12 = llvm.mlir.constant(12 : i32) : i32
  %s12 = llvm.call @check_i32(%v12, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  llvm.return %s12 : i32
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
