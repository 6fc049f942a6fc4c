// RUN: stratir opt --affine-loop-tile="tile-sizes=4,8 remarks" --canonicalize %s 2>&1 | FileCheck %s
// RUN: stratir opt --affine-loop-tile="cache-size=16 remarks" %s 2>&1 | FileCheck %s --check-prefix=CACHE

// CHECK: tile.mlir:{{[0-9]+}}:3: remark: not tiled: its bounds or its dependences do not allow that

// CACHE: remark: tiled, with the sizes [32, 32]
// CHECK-LABEL: func.func @even
// CHECK: scf.for %[[I:.*]] = %c0 to %c64 step %c4
// CHECK: scf.for %[[J:.*]] = %c0 to %c64 step %c8
// CHECK: %[[LAST_I:.*]] = arith.addi %[[I]], %c4
// CHECK: %[[LAST_J:.*]] = arith.addi %[[J]], %c8
// CHECK: scf.for %{{.*}} = %[[I]] to %[[LAST_I]] step %c1
// CHECK: scf.for %{{.*}} = %[[J]] to %[[LAST_J]] step %c1
// CHECK-NOT: affine.for
func.func @even(%a: memref<64x64xf64>) -> memref<64x64xf64> {
  %b = memref.alloc() : memref<64x64xf64>
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      %x = affine.load %a[%j, %i] : memref<64x64xf64>
      affine.store %x, %b[%i, %j] : memref<64x64xf64>
    }
  }
  return %b : memref<64x64xf64>
}

// The matrices may overlap, and then the loops run as they were written.
// CHECK-LABEL: func.func @triangle
// CHECK: scf.if
// CHECK: scf.for %[[I:.*]] = %c0 to %arg0 step %c4
// CHECK: scf.for %[[J:.*]] = %c0 to %arg0 step %c8
// CHECK: scf.for %[[ROW:.*]] = %[[I]] to
// CHECK: %[[FIRST:.*]] = arith.maxsi %[[J]], %[[ROW]]
// CHECK: scf.for %{{.*}} = %[[FIRST]] to
// CHECK: } else {
// CHECK-NEXT: affine.for
func.func @triangle(%n: index, %a: memref<?x?xf32>, %b: memref<?x?xf32>) {
  affine.for %i = 0 to %n {
    affine.for %j = affine_map<(i) -> (i)>(%i) to %n {
      %x = affine.load %a[%j, %i] : memref<?x?xf32>
      affine.store %x, %b[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func @skewed
// CHECK-NOT: scf.for
func.func @skewed(%n: index, %a: memref<?x?xf64>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %x = affine.load %a[%i, %j + 1] : memref<?x?xf64>
      affine.store %x, %a[%i + 1, %j] : memref<?x?xf64>
    }
  }
  return
}
