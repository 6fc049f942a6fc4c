// RUN: stratir opt %s --canonicalize=test-convergence --mlir-print-local-scope | FileCheck %s

func.func private @use(index)

// CHECK-LABEL: @composes
func.func @composes(%m: memref<?x?xf32>, %n: index) {
  %c3 = arith.constant 3 : index
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 8 {
      // CHECK-NOT: affine.apply
      %flat = affine.apply affine_map<(i, j) -> (i * 8 + j)>(%i, %j)
      %moved = affine.apply affine_map<(d)[s, t] -> (d mod 8 + s + t)>(%flat)[%c3, %n]
      // CHECK: affine.load %arg0[%arg2, %arg3 + symbol(%arg1) + 3]
      %x = affine.load %m[%flat floordiv 8, %moved] : memref<?x?xf32>
      affine.store %x, %m[0, 0] : memref<?x?xf32>
    }
  }
  return
}

// The counter is negative at first, so the remainder is needed.
// CHECK-LABEL: @negative_counter
func.func @negative_counter() {
  affine.for %i = -1 to 4 {
    // CHECK: (d0 mod 8)
    %0 = affine.apply affine_map<(i) -> (i mod 8)>(%i)
    func.call @use(%0) : (index) -> ()
  }
  return
}

// CHECK-LABEL: @extremes
func.func @extremes(%a: index, %b: index) -> (index, index, index) {
  // CHECK-DAG: arith.constant -4 : index
  %c = arith.constant -7 : index
  %0 = affine.min affine_map<(d) -> (d floordiv 2, d ceildiv 2)>(%c)
  // CHECK-DAG: affine.apply affine_map<()[s0] -> (s0 + 2)>()[%arg0]
  %1 = affine.max affine_map<(d) -> (d, d + 2)>(%a)
  // CHECK-DAG: affine.min affine_map<()[s0, s1] -> (5, s0, s1)>()[%arg0, %arg1]
  %inner = affine.min affine_map<()[s, t] -> (s, t, 9)>()[%a, %b]
  %2 = affine.min affine_map<()[s] -> (5, s)>()[%inner]
  return %0, %1, %2 : index, index, index
}

// CHECK-LABEL: @short_loops
// CHECK-NEXT: call @use(%arg0)
// CHECK-NEXT: return %arg0
func.func @short_loops(%n: index) -> index {
  %0 = affine.for %i = %n to %n iter_args(%a = %n) -> index {
    func.call @use(%a) : (index) -> ()
    affine.yield %i : index
  }
  affine.for %i = %n to affine_map<()[n] -> (n + 4)>()[%n] step 4 {
    func.call @use(%i) : (index) -> ()
  }
  return %0 : index
}

// CHECK-LABEL: @carried
// CHECK-NEXT: %0 = affine.for %arg2 = 0 to %arg0 iter_args(%arg3 = %arg0) -> (index)
// CHECK: return %arg1, %0
func.func @carried(%n: index, %x: f32) -> (f32, index) {
  %0:2 = affine.for %i = 0 to %n iter_args(%same = %x, %last = %n) -> (f32, index) {
    affine.yield %same, %i : f32, index
  }
  return %0#0, %0#1 : f32, index
}

// CHECK-LABEL: @conditions
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%arg0) {
// CHECK-NEXT: call @use
// CHECK-NEXT: }
// CHECK-NEXT: }
func.func @conditions() {
  affine.for %i = 0 to 4 {
    affine.if affine_set<(i) : (i >= 0, i >= 2, i <= 3)>(%i) { func.call @use(%i) : (index) -> () } else {}
    affine.if affine_set<(i) : (i == 4)>(%i) { func.call @use(%i) : (index) -> () }
  }
  return
}

// Only the promise shows that no index has carried.
// CHECK-LABEL: @round_trips
// CHECK-NEXT: %0 = affine.linearize_index [%arg0, %arg1] by (5, 8)
// CHECK-NEXT: %1:2 = affine.delinearize_index %0 into (5, 8)
// CHECK-NEXT: return %arg1, %1#1, %0
func.func @round_trips(%a: index, %b: index) -> (index, index, index) {
  %c8 = arith.constant 8 : index
  %0 = affine.linearize_index disjoint [%a, %b] by (5, %c8) : index
  %1:2 = affine.delinearize_index %0 into (8) : index, index
  %2 = affine.linearize_index [%a, %b] by (5, 8) : index
  %3:2 = affine.delinearize_index %2 into (5, %c8) : index, index
  %4 = affine.linearize_index [%3#0, %3#1] by (8) : index
  return %1#1, %3#1, %4 : index, index, index
}

// In a graph region, ops can form a cycle, which must not be composed forever.
// CHECK-LABEL: module @cycle
// CHECK: memref.alloc
module @cycle {
  %0 = affine.apply affine_map<(d) -> (d + 1)>(%1)
  %1 = affine.apply affine_map<(d) -> (d + 1)>(%0)
  %2 = affine.apply affine_map<(d) -> (d + 1)>(%1)
  %3 = memref.alloc(%2) : memref<?xf32>
  memref.copy %3, %4 : memref<?xf32> to memref<?xf32>
  %4 = memref.alloc(%0) : memref<?xf32>
}
