// RUN: stratir opt --affine-super-vectorize --canonicalize %s | FileCheck %s

// Arguments may overlap, so the old loop is kept. The new ones take four registers, then one, then single elements.
// CHECK-LABEL: @scale
// CHECK: memref.extract_aligned_pointer_as_index
// CHECK: scf.if
// CHECK: vector.load {{.*}} vector<16xf32>
// CHECK: vector.store {{.*}} vector<16xf32>
// CHECK: vector.store {{.*}} vector<4xf32>
// CHECK: memref.store
// CHECK: } else {
// CHECK-NOT: vector
// CHECK: memref.store
func.func @scale(%n: index, %a: memref<?xf32>, %b: memref<?xf32>, %s: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%i] : memref<?xf32>
    %y = arith.mulf %x, %s : f32
    memref.store %y, %b[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @distance_four
// CHECK-NOT: scf.if
// CHECK-NOT: vector<8x
// CHECK-NOT: vector<16x
// CHECK: vector.load {{.*}} vector<4xi32>
func.func @distance_four(%n: index, %a: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%i] : memref<?xi32>
    %j = arith.addi %i, %c4 : index
    memref.store %x, %a[%j] : memref<?xi32>
  }
  return
}

// CHECK-LABEL: @distance_three
// CHECK-NOT: vector
// CHECK: return
func.func @distance_three(%n: index, %a: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%i] : memref<?xi32>
    %j = arith.addi %i, %c3 : index
    memref.store %x, %a[%j] : memref<?xi32>
  }
  return
}

// CHECK-LABEL: @sums
// CHECK-NOT: vector.load
// CHECK: arith.addf %{{.*}}, %{{.*}} : f32
// CHECK: arith.addf {{.*}} fastmath<reassoc> : vector<16xf32>
// CHECK: vector.reduction <add>
func.func @sums(%n: index, %a: memref<?xf32>, %start: f32) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ordered = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %start) -> f32 {
    %x = memref.load %a[%i] : memref<?xf32>
    %next = arith.addf %sum, %x : f32
    scf.yield %next : f32
  }
  %any_order = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %start) -> f32 {
    %x = memref.load %a[%i] : memref<?xf32>
    %next = arith.addf %sum, %x fastmath<reassoc> : f32
    scf.yield %next : f32
  }
  return %ordered, %any_order : f32, f32
}

// A part of the sum may overflow where the whole does not.
// CHECK-LABEL: @promise
// CHECK: arith.addi %{{[a-z0-9]*}}, %{{[a-z0-9]*}} : vector<16xi32>
func.func @promise(%n: index, %a: memref<?xi32>, %start: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %start) -> i32 {
    %x = memref.load %a[%i] : memref<?xi32>
    %next = arith.addi %sum, %x overflow<nsw> : i32
    scf.yield %next : i32
  }
  return %total : i32
}

// A memref holds each i1 in a byte, and a vector does not.
// CHECK-LABEL: @flags
// CHECK-NOT: vector.store
// CHECK: return
func.func @flags(%n: index, %a: memref<?xf32>, %b: memref<?xi1>, %limit: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%i] : memref<?xf32>
    %is_less = arith.cmpf olt, %x, %limit : f32
    memref.store %is_less, %b[%i] : memref<?xi1>
  }
  return
}

// CHECK-LABEL: @copies
// CHECK: memref.copy
// CHECK: vector.store {{.*}} vector<16xf32>
// CHECK-NOT: memref.copy
func.func @copies(%a: memref<?x32xf32>, %next: memref<?x32xf32, strided<[32, 1], offset: ?>>,
                  %padded: memref<?x32xf32, strided<[34, 1]>>) {
  memref.copy %a, %next : memref<?x32xf32> to memref<?x32xf32, strided<[32, 1], offset: ?>>
  memref.copy %a, %padded : memref<?x32xf32> to memref<?x32xf32, strided<[34, 1]>>
  return
}

// CHECK-LABEL: gpu.module
// CHECK-NOT: vector
gpu.module @device {
  func.func @fill(%n: index, %a: memref<?xf32>, %x: f32) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %i = %c0 to %n step %c1 {
      memref.store %x, %a[%i] : memref<?xf32>
    }
    return
  }
}
