// RUN: stratir opt %s --inline='simplify=false' | FileCheck %s

func.func private @use(memref<4xi32>)
func.func private @use_any(memref<?xi32>) -> i32
func.func private @fixed() {
  %0 = memref.alloca() : memref<4xi32>
  call @use(%0) : (memref<4xi32>) -> ()
  return
}
func.func private @sized(%n: index) -> i32 {
  %0 = memref.alloca(%n) : memref<?xi32>
  %1 = call @use_any(%0) : (memref<?xi32>) -> i32
  return %1 : i32
}

// CHECK-LABEL: func.func @in_loop
// CHECK-NEXT:    memref.alloca() : memref<4xi32>
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      call @use(
// CHECK-NEXT:      memref.alloca_scope
// CHECK-NEXT:        memref.alloca(%{{.*}}) : memref<?xi32>
func.func @in_loop(%n: index) {
  scf.for %i = %n to %n step %n {
    func.call @fixed() : () -> ()
    %0 = func.call @sized(%i) : (index) -> i32
  }
  return
}

// Trips that run at once cannot share a buffer.
// CHECK-LABEL: func.func @in_parallel
// CHECK-NEXT:    scf.parallel
// CHECK-NEXT:      memref.alloca_scope
// CHECK-NEXT:        memref.alloca()
func.func @in_parallel(%n: index) {
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    func.call @fixed() : () -> ()
  }
  return
}
