// RUN: stratir opt --allow-unregistered-dialect --optimize-loops %s | FileCheck %s
// RUN: stratir opt --allow-unregistered-dialect --scf-parallel-loop-tiling=parallel-loop-tile-sizes=4,8 --canonicalize %s | FileCheck %s --check-prefix=TILE
// RUN: stratir opt --allow-unregistered-dialect --scf-parallel-loop-fusion %s | FileCheck %s --check-prefix=FUSE
// RUN: stratir opt --allow-unregistered-dialect --affine-parallelize %s | FileCheck %s --check-prefix=FIND

func.func private @work(index, index)

// CHECK-LABEL: func.func @calls
// CHECK-COUNT-2: scf.for
// CHECK-COUNT-2: } {loops.independent}
// TILE-LABEL: func.func @calls
// TILE: scf.parallel (%[[I:.*]], %[[J:.*]]) = (%c0, %c0) to (%arg0, %arg0) step (%c4, %c8)
// TILE: scf.parallel (%{{.*}}, %{{.*}}) = (%[[I]], %[[J]]) to
func.func @calls(%n: index) {
  scf.forall (%i, %j) in (%n, %n) {
    func.call @work(%i, %j) : (index, index) -> ()
  }
  return
}

// The mark moves inward with its loop.
// CHECK-LABEL: func.func @column_sums
// CHECK: vector.store
// CHECK: } {loops.independent}
// CHECK: memref.store
// CHECK-NEXT: }
// CHECK-NEXT: }{{$}}
func.func @column_sums(%n: index, %a: memref<?x?xi32>) -> memref<?xi32> {
  %sums = memref.alloc(%n) : memref<?xi32>
  affine.parallel (%j) = (0) to (symbol(%n)) {
    affine.for %i = 0 to %n {
      %x = affine.load %a[%i, %j] : memref<?x?xi32>
      %old = affine.load %sums[%j] : memref<?xi32>
      %new = arith.addi %old, %x : i32
      affine.store %new, %sums[%j] : memref<?xi32>
    }
  }
  return %sums : memref<?xi32>
}

// A sum of floats keeps its order.
// CHECK-LABEL: func.func @total
// CHECK: scf.for {{.*}} iter_args(%[[OLD:.*]] = %arg2)
// CHECK-NEXT: %[[X:.*]] = memref.load
// CHECK-NEXT: arith.addf %[[OLD]], %[[X]] : f32
// CHECK-NOT: loops.independent
func.func @total(%n: index, %a: memref<?xf32>, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%start) -> f32 {
    %x = memref.load %a[%i] : memref<?xf32>
    scf.reduce(%x : f32) {
    ^bb0(%left: f32, %right: f32):
      %sum = arith.addf %left, %right : f32
      scf.reduce.return %sum : f32
    }
  }
  return %total : f32
}

// CHECK-LABEL: func.func @for_a_device
// CHECK-NOT: scf.for {{%}}
// CHECK: scf.forall
// CHECK-NOT: vector
func.func @for_a_device(%n: index, %a: memref<?x?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.forall (%i) in (%n) {
    scf.for %j = %c0 to %n step %c1 {
      memref.store %x, %a[%i, %j] : memref<?x?xf32>
    }
  } {mapping = [#device.thread<x>]}
  return
}

// The third loop could follow the others only one trip after another.
// CHECK-LABEL: func.func @neighbours
// FUSE-LABEL: func.func @neighbours
// FUSE: scf.if
// FUSE: scf.parallel
// FUSE-NEXT: memref.store
// FUSE-NEXT: memref.load
// FUSE: scf.parallel
// FUSE: } else {
func.func @neighbours(%n: index, %a: memref<?xf32>, %b: memref<?xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c1) to (%n) step (%c1) {
    memref.store %x, %a[%i] : memref<?xf32>
  }
  scf.parallel (%i) = (%c1) to (%n) step (%c1) {
    %y = memref.load %a[%i] : memref<?xf32>
    memref.store %y, %b[%i] : memref<?xf32>
  }
  scf.parallel (%i) = (%c1) to (%n) step (%c1) {
    %before = arith.subi %i, %c1 : index
    %y = memref.load %b[%before] : memref<?xf32>
    memref.store %y, %a[%i] : memref<?xf32>
  }
  return
}

// FIND-LABEL: func.func @running_rows
// FIND: scf.for
// FIND: scf.parallel
func.func @running_rows(%n: index, %a: memref<?x?xf32>) {
  affine.for %i = 1 to %n {
    affine.for %j = 0 to %n {
      %x = affine.load %a[%i - 1, %j] : memref<?x?xf32>
      affine.store %x, %a[%i, %j] : memref<?x?xf32>
    }
  }
  return
}
