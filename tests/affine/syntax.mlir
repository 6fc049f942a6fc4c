// RUN: stratir opt %s | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt | FileCheck %s
// RUN: stratir opt %s --emit-bytecode -o %t.mlirbc
// RUN: stratir opt %t.mlirbc | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic --mlir-print-local-scope | FileCheck %s --check-prefix=GENERIC

// CHECK-LABEL: @loops
func.func @loops(%n: index, %x: f32) {
  // CHECK: affine.for %arg2 = -2 to %arg0 step 3 {
  affine.for %i = -2 to %n step 3 {
    // CHECK: affine.for %arg3 = max #{{.*}}(%arg2) to min #{{.*}}(%arg2)[%arg0] iter_args(%arg4 = %arg1) -> (f32) {
    %0 = affine.for %j = max affine_map<(i) -> (0, i)>(%i) to min affine_map<(i)[n] -> (i + 3, n)>(%i)[%n] iter_args(%a = %x) -> f32 {
      // CHECK: affine.if #set(%arg3)[%arg0] -> f32 {
      %1 = affine.if affine_set<(j)[n] : (j >= 0, n == j)>(%j)[%n] -> f32 { affine.yield %a : f32 } else { affine.yield %x : f32 }
      affine.yield %1 : f32
    }
  }
  // CHECK: affine.parallel (%arg2, %arg3) = (0, 0) to (4, symbol(%arg0)) {
  affine.parallel (%i, %j) = (0, 0) to (4, symbol(%n)) {
    // CHECK: affine.parallel (%arg4) = (max(%arg2, 1)) to (min(%arg3 + 2, symbol(%arg0))) step (2) reduce ("addf") -> (f32) {
    %0 = affine.parallel (%k) = (max(%i, 1)) to (min(%j + 2, symbol(%n))) step (2) reduce ("addf") -> f32 {
      affine.yield %x : f32
    }
  }
  return
}

// A name that comes twice is one operand, even after a line that differs only in its names.
// GENERIC-LABEL: "accesses"
// GENERIC: "affine.load"({{.*}}) <{map = affine_map<(d0, d1) -> (d0, d1)>}>
// GENERIC-NEXT: "affine.load"({{.*}}) <{map = affine_map<(d0) -> (d0, d0)>}>
// CHECK-LABEL: @accesses
func.func @accesses(%m: memref<8x8xf32>, %t: memref<1xi32>, %i: index, %j: index) {
  %0 = affine.load %m[%i, %j] : memref<8x8xf32>
  %1 = affine.load %m[%i, %i] : memref<8x8xf32>
  %2 = affine.load %m[%j, %i] : memref<8x8xf32>
  // CHECK: affine.store %0, %arg0[%arg2 * 2 + symbol(%arg3), (%arg2 - 1) mod 8] : memref<8x8xf32>
  affine.store %0, %m[symbol(%j) + 2 * %i, (%i - 1) mod 8] : memref<8x8xf32>
  // CHECK: affine.vector_load %arg0[0, %arg2] : memref<8x8xf32>, vector<4xf32>
  %3 = affine.vector_load %m[0, %i] : memref<8x8xf32>, vector<4xf32>
  // CHECK: affine.vector_store %3, %arg0[1, %arg2] : memref<8x8xf32>, vector<4xf32>
  affine.vector_store %3, %m[1, %i] : memref<8x8xf32>, vector<4xf32>
  // CHECK: affine.prefetch %arg0[%arg2 + 1, 0], write, locality<2>, data : memref<8x8xf32>
  affine.prefetch %m[%i + 1, 0], write, locality<2>, data : memref<8x8xf32>
  // CHECK: affine.dma_start %arg0[%arg2, 0], %arg0[%arg3, 0], %arg1[0], %arg2, %arg3, %arg2 : memref<8x8xf32>, memref<8x8xf32>, memref<1xi32>
  affine.dma_start %m[%i, 0], %m[%j, 0], %t[0], %i, %j, %i : memref<8x8xf32>, memref<8x8xf32>, memref<1xi32>
  // CHECK: affine.dma_wait %arg1[0], %arg2 : memref<1xi32>
  affine.dma_wait %t[0], %i : memref<1xi32>
  return
}

// GENERIC-LABEL: "indices"
// GENERIC: <{disjoint, operandSegmentSizes
// GENERIC: <{disjoint = false, operandSegmentSizes
// CHECK-LABEL: @indices
func.func @indices(%i: index, %n: index) {
  // CHECK: affine.delinearize_index %arg0 into (4, %arg1) : index, index, index
  %0:3 = affine.delinearize_index %i into (4, %n) : index, index, index
  // CHECK: affine.linearize_index disjoint [%0#1, %0#2] by (4, %arg1) : index
  %1 = affine.linearize_index disjoint [%0#1, %0#2] by (4, %n) : index
  // CHECK: affine.linearize_index [%arg0, %arg1] by (3) : index
  %2 = affine.linearize_index [%i, %n] by (3) : index
  return
}

// Each of these is a symbol, though it is defined in a loop.
// CHECK-LABEL: @symbols
func.func @symbols(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    %c0 = arith.constant 0 : index
    %twice = arith.addi %n, %n : index
    %size = memref.dim %m, %c0 : memref<?xf32>
    %new = memref.alloc(%twice) : memref<?xf32>
    %given = memref.dim %new, %c0 : memref<?xf32>
    %least = affine.min affine_map<()[a, b] -> (a floordiv b, b)>()[%twice, %size]
    affine.for %j = %given to %least {}
  }
  return
}
