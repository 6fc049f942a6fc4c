// RUN: stratir opt --canonicalize --optimize-loops=remarks %s 2>&1 | FileCheck %s
// RUN: stratir opt --optimize-for-cpu=remarks %s 2>&1 | FileCheck %s

// CHECK: choices.mlir:[[@LINE+8]]:5: remark: distributed over 2 loops
// CHECK: remark: distributed over 2 loops
// CHECK: remark: interchanged with the loop inside it
// CHECK: remark: tiled, with the sizes [64, 16, 1024]
// CHECK: remark: unrolled 2 times, and jammed
// CHECK: remark: unrolled 4 times, and jammed
func.func @product(%n: index, %a: memref<?x?xf64>, %b: memref<?x?xf64>, %c: memref<?x?xf64>, %zero: f64) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.store %zero, %c[%i, %j] : memref<?x?xf64>
      affine.for %k = 0 to %n {
        %x = affine.load %a[%i, %k] : memref<?x?xf64>
        %y = affine.load %b[%k, %j] : memref<?x?xf64>
        %z = affine.load %c[%i, %j] : memref<?x?xf64>
        %product = arith.mulf %x, %y : f64
        %sum = arith.addf %z, %product : f64
        affine.store %sum, %c[%i, %j] : memref<?x?xf64>
      }
    }
  }
  return
}

// CHECK: remark: tiled, with the sizes [256, 64]
// CHECK-NOT: remark: tiled
func.func @transpose(%a: memref<1000x1000xf32>, %b: memref<1000x1000xf32>) {
  affine.for %i = 0 to 1000 {
    affine.for %j = 0 to 1000 {
      %x = affine.load %a[%j, %i] : memref<1000x1000xf32>
      affine.store %x, %b[%i, %j] : memref<1000x1000xf32>
    }
  }
  return
}

func.func @small_transpose(%a: memref<100x100xf32>, %b: memref<100x100xf32>) {
  affine.for %i = 0 to 100 {
    affine.for %j = 0 to 100 {
      %x = affine.load %a[%j, %i] : memref<100x100xf32>
      affine.store %x, %b[%i, %j] : memref<100x100xf32>
    }
  }
  return
}

// CHECK: remark: peeled by 1 and 1 trips, which decides tests: 3
// CHECK: remark: vectorised
func.func @edges(%n: index, %a: memref<?xf32>, %b: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = arith.subi %n, %c1 : index
  scf.for %i = %c0 to %n step %c1 {
    %before = arith.subi %i, %c1 : index
    %above_start = arith.maxsi %before, %c0 : index
    %clamped = arith.minsi %above_start, %last : index
    %x = memref.load %a[%clamped] : memref<?xf32>
    %is_inside = arith.cmpi ne, %i, %last : index
    scf.if %is_inside {
      memref.store %x, %b[%i] : memref<?xf32>
    }
  }
  return
}

// CHECK: remark: products and quotients of the counter that are carried: 2
func.func @flattened(%n: index, %width: index, %a: memref<?x?xf32>, %b: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %at = %c0 to %n step %c1 {
    %i = arith.divui %at, %width : index
    %j = arith.remui %at, %width : index
    %x = memref.load %a[%i, %j] : memref<?x?xf32>
    memref.store %x, %b[%at] : memref<?xf32>
  }
  return
}

// CHECK: remark: distributed over 2 loops
// CHECK: remark: elements passed on to the next trip: 1
// CHECK: remark: vectorised
func.func @beside_recurrence(%n: index, %a: memref<?xf32>, %b: memref<?xf32>) {
  affine.for %i = 1 to %n {
    %x = affine.load %b[%i] : memref<?xf32>
    %0 = arith.mulf %x, %x : f32
    %1 = arith.addf %0, %x : f32
    %2 = arith.mulf %1, %x : f32
    %3 = arith.addf %2, %0 : f32
    %4 = arith.mulf %3, %x : f32
    %5 = arith.addf %4, %1 : f32
    %6 = arith.mulf %5, %x : f32
    %7 = arith.divf %6, %2 : f32
    affine.store %7, %b[%i] : memref<?xf32>
    %before = affine.load %a[%i - 1] : memref<?xf32>
    %own = affine.load %a[%i] : memref<?xf32>
    %sum = arith.addf %before, %own : f32
    affine.store %sum, %a[%i] : memref<?xf32>
  }
  return
}

// CHECK: remark: 4 rows run as a wavefront, with a lag of 1
func.func @sweep(%n: index, %a: memref<?x?xf32>) {
  affine.for %i = 1 to %n {
    affine.for %j = 1 to %n {
      %left = affine.load %a[%i, %j - 1] : memref<?x?xf32>
      %above = affine.load %a[%i - 1, %j + 1] : memref<?x?xf32>
      %sum = arith.addf %left, %above : f32
      affine.store %sum, %a[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// CHECK: remark: no wavefront: a row may need more of the one above it
func.func @steep_sweep(%n: index, %a: memref<?x?xf32>) {
  affine.for %i = 1 to %n {
    affine.for %j = 1 to %n {
      %left = affine.load %a[%i, %j - 1] : memref<?x?xf32>
      %above = affine.load %a[%i - 1, %j + 2] : memref<?x?xf32>
      %sum = arith.addf %left, %above : f32
      affine.store %sum, %a[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// CHECK: remark: distributed over 2 loops
// CHECK: remark: vectorised as an outer loop
func.func @totals_then_rows(%n: index, %a: memref<?x?xf32>, %totals: memref<?xf32>, %row: memref<?xf32>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %x = affine.load %a[%i, %j] : memref<?x?xf32>
      %old = affine.load %totals[%i] : memref<?xf32>
      %new = arith.addf %old, %x : f32
      affine.store %new, %totals[%i] : memref<?xf32>
    }
    affine.for %j = 0 to %n {
      %total = affine.load %totals[%i] : memref<?xf32>
      %old = affine.load %row[%j] : memref<?xf32>
      %new = arith.addf %old, %total : f32
      affine.store %new, %row[%j] : memref<?xf32>
    }
  }
  return
}
