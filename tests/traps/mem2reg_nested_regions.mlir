// Stores inside scf.if and scf.for, direct or through a cast of the slot, count only on the paths and trips that run.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK: scf.for {{.*}} iter_args

func.func @main() -> i32 {
  %i32_1 = arith.constant 1 : i32
  %index_0 = arith.constant 0 : index
  %i1_0 = arith.constant false
  %i32_99 = arith.constant 99 : i32
  %i32_0 = arith.constant 0 : i32
  %index_1 = arith.constant 1 : index
  %i32_98 = arith.constant 98 : i32
  %index_4 = arith.constant 4 : index
  %i32_3 = arith.constant 3 : i32
  %a = memref.alloca() : memref<i32>
  %b = memref.alloca() : memref<1xi32>
  %view = memref.cast %b : memref<1xi32> to memref<?xi32>
  memref.store %i32_1, %a[] : memref<i32>
  memref.store %i32_1, %b[%index_0] : memref<1xi32>
  %h1 = func.call @hide_i1(%i1_0) : (i1) -> i1
  scf.if %h1 {
    memref.store %i32_99, %a[] : memref<i32>
  }
  %v10 = memref.load %a[] : memref<i32>
  %want10 = arith.constant 1 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %h2 = func.call @hide_index(%index_0) : (index) -> index
  scf.for %i = %index_0 to %h2 step %index_1 {
    memref.store %i32_98, %a[] : memref<i32>
  }
  %v11 = memref.load %a[] : memref<i32>
  %want11 = arith.constant 1 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%v11, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %h3 = func.call @hide_index(%index_4) : (index) -> index
  scf.for %i = %index_0 to %h3 step %index_1 {
    %v = memref.load %a[] : memref<i32>
    %w = arith.muli %v, %i32_3 : i32
    memref.store %w, %a[] : memref<i32>
    %second = arith.cmpi eq, %i, %index_1 : index
    scf.if %second {
      memref.store %w, %view[%index_0] : memref<?xi32>
    }
  }
  %v12 = memref.load %a[] : memref<i32>
  %want12 = arith.constant 81 : i32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i32(%v12, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  %v13 = memref.load %b[%index_0] : memref<1xi32>
  %want13 = arith.constant 9 : i32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i32(%v13, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  return %s13 : i32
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
