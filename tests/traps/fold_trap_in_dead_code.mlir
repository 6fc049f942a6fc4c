// Constant divisions by zero, MIN/-1, over-wide shifts and out-of-range accesses on a path never taken must neither stop the compiler nor affect the live path.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-NOT: arith.divsi
// CHECK: scf.if

func.func @main() -> i32 {
  %i64_41 = arith.constant 41 : i64
  %index_1 = arith.constant 1 : index
  %i1_0 = arith.constant false
  %i64_9 = arith.constant 9 : i64
  %i64_0 = arith.constant 0 : i64
  %i64_k5 = arith.constant -9223372036854775808 : i64
  %i64_m1 = arith.constant -1 : i64
  %i64_64 = arith.constant 64 : i64
  %f32_0x7FC00000 = arith.constant 0x7FC00000 : f32
  %index_77 = arith.constant 77 : index
  %i32_0 = arith.constant 0 : i32
  %buf = memref.alloca() : memref<2xi64>
  memref.store %i64_41, %buf[%index_1] : memref<2xi64>
  %h1 = func.call @hide_i1(%i1_0) : (i1) -> i1
  %r = scf.if %h1 -> i64 {
    %a = arith.divsi %i64_9, %i64_0 : i64
    %b = arith.remui %i64_9, %i64_0 : i64
    %c = arith.divsi %i64_k5, %i64_m1 : i64
    %d = arith.remsi %i64_k5, %i64_m1 : i64
    %e = arith.ceildivsi %i64_9, %i64_0 : i64
    %f = arith.floordivsi %i64_k5, %i64_m1 : i64
    %g = arith.shli %i64_9, %i64_64 : i64
    %i = arith.shrsi %i64_9, %i64_m1 : i64
    %j = arith.fptosi %f32_0x7FC00000 : f32 to i64
    %k = memref.load %buf[%index_77] : memref<2xi64>
    %t0 = arith.xori %a, %b : i64
    %t1 = arith.xori %t0, %c : i64
    %t2 = arith.xori %t1, %d : i64
    %t3 = arith.xori %t2, %e : i64
    %t4 = arith.xori %t3, %f : i64
    %t5 = arith.xori %t4, %g : i64
    %t6 = arith.xori %t5, %i : i64
    %t7 = arith.xori %t6, %j : i64
    %t8 = arith.xori %t7, %k : i64
    scf.yield %t8 : i64
  } else {
    %live = memref.load %buf[%index_1] : memref<2xi64>
    scf.yield %live : i64
  }
  %want10 = arith.constant 41 : i64
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i64(%r, %want10, %code10, %i32_0) : (i64, i64, i32, i32) -> i32
  return %s10 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i1(false) : i1
func.func private @hide_i1(%v: i1) -> i1 {
  %p = llvm.mlir.addressof @cell_i1 : !llvm.ptr
  llvm.store volatile %v, %p : i1, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i1
  return %r : i1
}
llvm.mlir.global internal @cell_i64(0 : i64) : i64
func.func private @hide_i64(%v: i64) -> i64 {
  %p = llvm.mlir.addressof @cell_i64 : !llvm.ptr
  llvm.store volatile %v, %p : i64, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i64
  return %r : i64
}
func.func private @check_i64(%got: i64, %want: i64, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i64(%want) : (i64) -> i64
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i64
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
