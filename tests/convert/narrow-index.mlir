// RUN: stratir opt %s --convert-to-llvm -O | FileCheck %s
// RUN: stratir opt %s -O --convert-to-llvm -O | FileCheck %s

module attributes {llvm.target_triple = "wasm32-unknown-unknown"} {
  // CHECK: llvm.func @malloc(i32) -> !llvm.ptr
  // CHECK-LABEL: llvm.func @make(%arg0: i32) -> !llvm.struct<(ptr, ptr, i32, array<1 x i32>, array<1 x i32>)>
  func.func @make(%n: index) -> memref<?xf32> {
    %m = memref.alloc(%n) : memref<?xf32>
    return %m : memref<?xf32>
  }

  // 10^10 wraps to 1410065408.
  // CHECK-LABEL: llvm.func @wraps
  // CHECK-NEXT:    llvm.mlir.constant(408 : i32)
  func.func @wraps() -> index {
    %k = arith.constant 100000 : index
    %n = arith.constant 1000 : index
    %p = arith.muli %k, %k : index
    %h = arith.remui %p, %n : index
    return %h : index
  }

  // CHECK-LABEL: llvm.func @unsigned
  // CHECK-NEXT:    llvm.mlir.constant(2147483647 : i64)
  func.func @unsigned() -> i64 {
    %all = arith.constant -1 : index
    %one = arith.constant 1 : index
    %half = arith.shrui %all, %one : index
    %wide = arith.index_castui %half : index to i64
    return %wide : i64
  }

  // CHECK-LABEL: llvm.func @through_index
  // CHECK-NEXT:    llvm.trunc %arg0 : i64 to i32
  func.func @through_index(%x: i64) -> i64 {
    %i = arith.index_cast %x : i64 to index
    %y = arith.index_cast %i : index to i64
    return %y : i64
  }

  // CHECK-LABEL: llvm.func @width
  // CHECK-NEXT:    llvm.mlir.constant(32 : i32)
  func.func @width() -> index {
    %bits = index.sizeof
    return %bits : index
  }

  // A module inside keeps its own width.
  // CHECK: llvm.func @inner(%arg0: i64)
  module attributes {llvm.target_triple = "nvptx64-nvidia-cuda"} {
    func.func @inner(%x: index) { return }
  }
}
