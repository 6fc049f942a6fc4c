// RUN: stratir opt --affine-loop-fusion %s | FileCheck %s --check-prefixes=CHECK,SHARING
// RUN: stratir opt --affine-loop-fusion=maximal %s | FileCheck %s --check-prefixes=CHECK,MAXIMAL
// RUN: stratir opt --optimize-loops=remarks %s 2>&1 | FileCheck %s --check-prefix=PAYS

// PAYS: remark: fused with the loop after it
// PAYS-NOT: remark: fused
// CHECK-LABEL: func.func @producer
// CHECK: scf.if
// CHECK: scf.for
// CHECK: memref.store %{{.*}}, %arg2
// CHECK-NOT: scf.for
// CHECK: memref.store %{{.*}}, %arg1
// CHECK: } else {
// CHECK-COUNT-2: affine.for
func.func @producer(%n: index, %a: memref<?xf32>, %b: memref<?xf32>) {
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xf32>
    affine.store %x, %b[%i] : memref<?xf32>
  }
  affine.for %i = 0 to %n {
    %x = affine.load %b[%i] : memref<?xf32>
    %y = arith.mulf %x, %x : f32
    affine.store %y, %a[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: func.func @reads_ahead
// CHECK-NOT: scf.for
func.func @reads_ahead(%n: index, %a: memref<?xf32>, %b: memref<?xf32>, %x: f32) {
  affine.for %i = 0 to %n {
    affine.store %x, %b[%i] : memref<?xf32>
  }
  affine.for %i = 0 to %n {
    %y = affine.load %b[%i + 1] : memref<?xf32>
    affine.store %y, %a[%i] : memref<?xf32>
  }
  return
}

// It is allowed, but the first loop could then not be vectorised.
// CHECK-LABEL: func.func @recurrence
// CHECK: scf.for
// CHECK-NOT: {{scf.for|affine.for}}
func.func @recurrence(%n: index, %a: memref<?xf32>, %x: f32) {
  affine.for %i = 1 to %n {
    affine.store %x, %a[%i] : memref<?xf32>
  }
  affine.for %i = 1 to %n {
    %before = affine.load %a[%i - 1] : memref<?xf32>
    %own = affine.load %a[%i] : memref<?xf32>
    %sum = arith.addf %before, %own : f32
    affine.store %sum, %a[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: func.func @unrelated
// SHARING-NOT: scf.for
// MAXIMAL: scf.for
func.func @unrelated(%n: index, %a: memref<?xf32>, %b: memref<?xf32>, %x: f32) {
  affine.for %i = 0 to %n {
    affine.store %x, %a[%i] : memref<?xf32>
  }
  affine.for %i = 0 to %n {
    affine.store %x, %b[%i] : memref<?xf32>
  }
  return
}
