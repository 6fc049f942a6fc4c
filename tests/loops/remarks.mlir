// RUN: stratir opt --lower-affine --canonicalize --optimize-loops=remarks %s 2>&1 | FileCheck %s

// CHECK: remark: interchanged with the loop inside it
// CHECK: remark: unrolled 4 times, and jammed
// CHECK: remark: repeated accesses within a trip are merged
// CHECK: remark: elements kept in values: 8
// CHECK: remark: vectorised, with 2 lanes
// CHECK: remark: kept as it was for when its memrefs overlap
func.func @product(%n: index, %a: memref<?x?xf64>, %b: memref<?x?xf64>, %c: memref<?x?xf64>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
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

// CHECK: remark: not vectorised: a loop around it is the better choice
// CHECK: remark: vectorised as an outer loop, with 8 lanes
func.func @row_sums(%n: index, %a: memref<?x?xf64>, %sums: memref<?xf64>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %x = affine.load %a[%i, %j] : memref<?x?xf64>
      %old = affine.load %sums[%i] : memref<?xf64>
      %new = arith.addf %old, %x : f64
      affine.store %new, %sums[%i] : memref<?xf64>
    }
  }
  return
}

// CHECK: remark: not interchanged: that might reverse a dependence
func.func @skewed(%n: index, %a: memref<?x?xf64>) {
  affine.for %j = 0 to %n {
    affine.for %i = 0 to %n {
      %x = affine.load %a[%i + 1, %j] : memref<?x?xf64>
      affine.store %x, %a[%i, %j + 1] : memref<?x?xf64>
    }
  }
  return
}

// CHECK: remark: split around the trip that writes what all trips read
// CHECK: remark: vectorised, with 16 lanes
func.func @add_pivot(%n: index, %k: index, %a: memref<?xi32>) {
  affine.for %i = 0 to %n {
    %pivot = affine.load %a[%k] : memref<?xi32>
    %old = affine.load %a[%i] : memref<?xi32>
    %new = arith.addi %old, %pivot : i32
    affine.store %new, %a[%i] : memref<?xi32>
  }
  return
}

// CHECK: remark: not vectorised: it has too few trips
// CHECK: remark: unrolled fully
func.func @three(%a: memref<3xf32>, %x: f32) {
  affine.for %i = 0 to 3 {
    affine.store %x, %a[%i] : memref<3xf32>
  }
  return
}

// CHECK: remark: elements passed on to the next trip: 1
func.func @running_sum(%n: index, %a: memref<?xf32>) {
  affine.for %i = 1 to %n {
    %before = affine.load %a[%i - 1] : memref<?xf32>
    %own = affine.load %a[%i] : memref<?xf32>
    %sum = arith.addf %before, %own : f32
    affine.store %sum, %a[%i] : memref<?xf32>
  }
  return
}

func.func private @unknown()

// CHECK: remarks.mlir:[[@LINE+2]]:3: remark: left alone: it has effects other than
func.func @calls(%n: index) {
  affine.for %i = 0 to %n {
    func.call @unknown() : () -> ()
  }
  return
}
