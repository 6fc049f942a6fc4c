// Two equal loads must stay apart across an aliasing store, a call, a store nested in a region, or a store on one incoming path.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: memref.store
// CHECK: memref.load

memref.global "private" @data : memref<2xi32> = dense<5>
func.func @set_seven() attributes {no_inline} {
  %i32_7 = arith.constant 7 : i32
  %index_1 = arith.constant 1 : index
  %m = memref.get_global @data : memref<2xi32>
  memref.store %i32_7, %m[%index_1] : memref<2xi32>
  return
}
func.func @reads(%m: memref<2xi32>, %alias: memref<2xi32>, %i: index, %c: i1) -> (i32, i32, i32, i32, i32) {
  %index_1 = arith.constant 1 : index
  %i32_6 = arith.constant 6 : i32
  %i32_8 = arith.constant 8 : i32
  %i32_9 = arith.constant 9 : i32
  %a = memref.load %m[%index_1] : memref<2xi32>
  memref.store %i32_6, %alias[%i] : memref<2xi32>
  %b = memref.load %m[%index_1] : memref<2xi32>
  func.call @set_seven() : () -> ()
  %d = memref.load %m[%index_1] : memref<2xi32>
  scf.if %c {
    memref.store %i32_8, %m[%index_1] : memref<2xi32>
  }
  %e = memref.load %m[%index_1] : memref<2xi32>
  cf.cond_br %c, ^write, ^join
^write:
  memref.store %i32_9, %m[%index_1] : memref<2xi32>
  cf.br ^join
^join:
  %f = memref.load %m[%index_1] : memref<2xi32>
  return %a, %b, %d, %e, %f : i32, i32, i32, i32, i32
}
func.func @main() -> i32 {
  %index_1 = arith.constant 1 : index
  %index_0 = arith.constant 0 : index
  %i32_0 = arith.constant 0 : i32
  %i1_1 = arith.constant true
  %m = memref.get_global @data : memref<2xi32>
  %h1 = func.call @hide_index(%index_1) : (index) -> index
  %i = arith.addi %h1, %index_0 : index
  %v10 = memref.load %m[%index_1] : memref<2xi32>
  %want10 = arith.constant 5 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %h2 = func.call @hide_i1(%i1_1) : (i1) -> i1
  %r:5 = func.call @reads(%m, %m, %i, %h2) : (memref<2xi32>, memref<2xi32>, index, i1) -> (i32, i32, i32, i32, i32)
  %want11 = arith.constant 5 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%r#0, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %want12 = arith.constant 6 : i32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i32(%r#1, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  %want13 = arith.constant 7 : i32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i32(%r#2, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  %want14 = arith.constant 8 : i32
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i32(%r#3, %want14, %code14, %s13) : (i32, i32, i32, i32) -> i32
  %want15 = arith.constant 9 : i32
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_i32(%r#4, %want15, %code15, %s14) : (i32, i32, i32, i32) -> i32
  return %s15 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i1(false) : i1
func.func private @hide_i1(%v: i1) -> i1 {
  %p = llvm.mlir.addressof @cell_i1 : !llvm.ptr
  llvm.store volatile %v, %p : i1, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i1
  return %r : i1
}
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
