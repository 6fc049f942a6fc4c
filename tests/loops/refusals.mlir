// RUN: stratir opt --lower-affine --canonicalize --optimize-loops=remarks %s 2>&1 | FileCheck %s

// A row starts from the total of the one before, which a jammed copy would read too early.
// CHECK: remark: not jammed: that might reverse a dependence
// CHECK-NOT: jammed
func.func @chained_rows(%n: index, %a: memref<?x?xf64>, %x: memref<?xf64>) {
  affine.for %i = 1 to %n {
    %start = affine.load %x[%i - 1] : memref<?xf64>
    affine.store %start, %x[%i] : memref<?xf64>
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      %term = affine.load %a[%i, %j] : memref<?x?xf64>
      %old = affine.load %x[%i] : memref<?xf64>
      %new = arith.addf %old, %term : f64
      affine.store %new, %x[%i] : memref<?xf64>
    }
  }
  return
}

// The load follows the store in the text, but what it reads is stored in a later trip of the inner loop. So the next
// lane would read the element before this one has written it.
// CHECK: refusals.mlir:25:3: remark: not vectorised: a trip may depend on one shortly before it
// CHECK-NOT: as an outer loop
func.func @through_inner_loop(%n: index, %a: memref<?x?xf64>, %start: f64) {
  affine.for %i = 1 to %n {
    affine.for %j = 0 to %n iter_args(%carried = %start) -> f64 {
      affine.store %carried, %a[%j, %i] : memref<?x?xf64>
      %next = affine.load %a[%j + 1, %i - 1] : memref<?x?xf64>
      affine.yield %next : f64
    }
  }
  return
}
