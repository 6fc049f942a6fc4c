// RUN: stratir opt %s --optimize-for-cpu=kernels | FileCheck %s
// RUN: stratir translate --mlir-to-llvmir -O %s | FileCheck %s --check-prefix=ALONE --implicit-check-not=stratir.threads
// RUN: stratir run %s --output=%t.plain
// RUN: stratir run -O --threads=1 %s --output=%t.one
// RUN: stratir run -O --threads=5 --remarks %s --output=%t.five 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: diff %t.plain %t.one
// RUN: diff %t.plain %t.five

// ALONE: define {{.*}} @main

// CHECK-LABEL: func.func @declared
// CHECK: call @stratir.threads.first
// CHECK: call @stratir.threads.join
func.func @declared(%a: memref<?xf32>, %n: index) attributes {no_inline} {
  %c3 = arith.constant 3 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c1) to (%n) step (%c3) {
    %own = memref.alloc(%c3) : memref<?xf32>
    %place = arith.remui %i, %c3 : index
    %whole = arith.index_cast %i : index to i32
    %x = arith.sitofp %whole : i32 to f32
    memref.store %x, %own[%place] : memref<?xf32>
    %y = memref.load %own[%c1] : memref<?xf32>
    memref.store %y, %a[%i] : memref<?xf32>
    memref.dealloc %own : memref<?xf32>
  }
  return
}

// It is called with one memref for both, for which the plain loop runs.
// CHECK-LABEL: func.func @found
// CHECK: scf.if
// CHECK: call @stratir.threads.first
// CHECK: } else {
// CHECK-NOT: call
// CHECK: return
func.func @found(%from: memref<?xf32>, %to: memref<?xf32>, %n: index) attributes {no_inline} {
  // REMARK-DAG: threads.mlir:[[@LINE+1]]:3: remark: has independent trips
  affine.for %i = 1 to %n {
    %x = affine.load %from[%i - 1] : memref<?xf32>
    %y = affine.load %to[%i] : memref<?xf32>
    %sum = arith.addf %x, %y : f32
    affine.store %sum, %to[%i] : memref<?xf32>
  }
  return
}

// The order of these updates would show in the sum.
// CHECK-LABEL: func.func @atomic
// CHECK-NOT: call
// CHECK: return
func.func @atomic(%a: memref<?xf32>, %n: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c1) to (%n) step (%c1) {
    %x = memref.load %a[%i] : memref<?xf32>
    %old = memref.atomic_rmw addf %x, %a[%c0] : (f32, memref<?xf32>) -> f32
  }
  return
}

// CHECK-LABEL: func.func @unranked
// CHECK-NOT: call
// CHECK: return
func.func @unranked(%a: memref<*xf32>, %b: memref<*xf32>, %n: index, %x: f32) attributes {no_inline} {
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c1) to (%n) step (%c1) {
    %last:2 = scf.for %j = %c1 to %i step %c1 iter_args(%p = %a, %q = %b) -> (memref<*xf32>, memref<*xf32>) {
      scf.yield %q, %p : memref<*xf32>, memref<*xf32>
    }
    %row = memref.cast %last#0 : memref<*xf32> to memref<?xf32>
    memref.store %x, %row[%i] : memref<?xf32>
  }
  return
}

func.func @main() -> memref<?xf32> {
  %n = arith.constant 100003 : index
  %half = arith.constant 0.5 : f32
  %a = memref.alloc(%n) : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  linalg.fill ins(%half : f32) outs(%a : memref<?xf32>)
  linalg.fill ins(%half : f32) outs(%b : memref<?xf32>)
  call @declared(%a, %n) : (memref<?xf32>, index) -> ()
  call @found(%a, %b, %n) : (memref<?xf32>, memref<?xf32>, index) -> ()
  call @found(%b, %b, %n) : (memref<?xf32>, memref<?xf32>, index) -> ()
  call @atomic(%b, %n) : (memref<?xf32>, index) -> ()
  memref.dealloc %a : memref<?xf32>
  return %b : memref<?xf32>
}
