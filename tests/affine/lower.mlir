// RUN: stratir opt %s --lower-affine | FileCheck %s --implicit-check-not=affine.
// RUN: stratir opt %s --affine-expand-index-ops --mlir-print-local-scope | FileCheck %s --check-prefix=EXPAND

// The terms that the inner loop does not change are added first.
// CHECK-LABEL: @sum_order
// CHECK: scf.for %[[I:.*]] =
// CHECK: scf.for %[[J:.*]] =
// CHECK: %[[FIXED:.*]] = arith.addi %arg1, %c5
// CHECK: %[[ROW:.*]] = arith.addi %[[FIXED]], %[[I]]
// CHECK: arith.subi %[[ROW]], %[[J]]
func.func @sum_order(%m: memref<?xindex>, %n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.store %j, %m[-%j + %i + symbol(%n) + 5] : memref<?xindex>
    }
  }
  return
}

// CHECK-LABEL: @divisions
// CHECK: arith.shrsi %arg1, %c3
// CHECK: arith.andi %arg1, %c7
// CHECK: arith.floordivsi %arg1
// CHECK: arith.divui %arg2
// CHECK: arith.remui %arg2
func.func @divisions(%m: memref<?x?x?x?x?xindex>, %n: index) {
  affine.for %i = 0 to %n {
    affine.store %i, %m[%n floordiv 8, %n mod 8, %n floordiv 5, %i floordiv 5, %i mod 5] : memref<?x?x?x?x?xindex>
  }
  return
}

// CHECK-LABEL: @transfers
// CHECK: vector.load %arg0[%arg2]
// CHECK: vector.store %{{.*}}, %arg0[%c4]
// CHECK: memref.prefetch %arg0[%arg2], read, locality<1>, instr
// CHECK: memref.dma_start %arg0[%arg2], %arg0[%arg3], %arg4, %arg1[%{{.*}}], %arg2, %arg3
// CHECK: memref.dma_wait %arg1[%{{.*}}], %arg4
func.func @transfers(%m: memref<8xf32>, %t: memref<1xi32>, %i: index, %j: index, %n: index) {
  %0 = affine.vector_load %m[%i] : memref<8xf32>, vector<4xf32>
  affine.vector_store %0, %m[4] : memref<8xf32>, vector<4xf32>
  affine.prefetch %m[%i], read, locality<1>, instr : memref<8xf32>
  affine.dma_start %m[%i], %m[%j], %t[0], %n, %i, %j : memref<8xf32>, memref<8xf32>, memref<1xi32>
  affine.dma_wait %t[0], %n : memref<1xi32>
  return
}

// EXPAND-LABEL: @indices
// EXPAND: affine.apply affine_map<(d0) -> (d0 floordiv 3)>(%arg2)
// EXPAND: affine.apply affine_map<(d0) -> (d0 mod 3)>(%arg2)
// EXPAND: arith.muli %arg2, %arg1
// EXPAND: affine.store
func.func @indices(%m: memref<?x?xindex>, %n: index) {
  affine.for %i = 0 to %n {
    %0:2 = affine.delinearize_index %i into (3) : index, index
    %1 = affine.linearize_index [%i, %0#1] by (%n) : index
    affine.store %1, %m[%0#0, %0#1] : memref<?x?xindex>
  }
  return
}
