// RUN: stratir opt %s --plan-buffers | FileCheck %s
// RUN: stratir opt %s --plan-buffers | stratir run --entry-point-result=i32 | FileCheck %s --check-prefix=SUM

// The third takes the place of the first.
// CHECK: memref.global "private" @__arena_of_shared_0 : memref<512xi8> = uninitialized
// CHECK-LABEL: func.func @shared
// CHECK: memref.atomic_rmw assign
// CHECK: arith.constant 0 : index
// CHECK-NEXT: memref.view
// CHECK: arith.constant 256 : index
// CHECK-NEXT: memref.view
// CHECK: arith.constant 0 : index
// CHECK-NEXT: memref.view
// CHECK: memref.atomic_rmw assign
func.func @shared() {
  %a = memref.alloc() {alignment = 64} : memref<64xf32>
  %b = memref.alloc() {alignment = 64} : memref<64xf32>
  %c = memref.alloc() {alignment = 64} : memref<64xf32>
  memref.copy %a, %b : memref<64xf32> to memref<64xf32>
  memref.dealloc %a : memref<64xf32>
  memref.copy %b, %c : memref<64xf32> to memref<64xf32>
  memref.dealloc %b : memref<64xf32>
  memref.dealloc %c : memref<64xf32>
  return
}

// Trips that may run at once each need their own, and a result is the caller's.
// CHECK-LABEL: func.func @unplanned
// CHECK-NOT: memref.view
// CHECK: return
func.func @unplanned(%n: index) -> memref<64xf32> {
  %result = memref.alloc() {alignment = 64} : memref<64xf32>
  scf.for %i = %n to %n step %n {
    %own = memref.alloc() {alignment = 64} : memref<64xf32>
    memref.dealloc %own : memref<64xf32>
  } {loops.independent}
  return %result : memref<64xf32>
}

// An inner call finds the arena taken.
// SUM: {{^}}15
func.func @sum_to(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %cell = memref.alloc() {alignment = 64} : memref<i32>
  memref.store %n, %cell[] : memref<i32>
  %goes_on = arith.cmpi sgt, %n, %zero : i32
  %rest = scf.if %goes_on -> i32 {
    %less = arith.subi %n, %one : i32
    %inner = func.call @sum_to(%less) : (i32) -> i32
    scf.yield %inner : i32
  } else {
    scf.yield %zero : i32
  }
  %own = memref.load %cell[] : memref<i32>
  memref.dealloc %cell : memref<i32>
  %sum = arith.addi %own, %rest : i32
  return %sum : i32
}

func.func @main() -> i32 {
  %five = arith.constant 5 : i32
  %sum = func.call @sum_to(%five) : (i32) -> i32
  return %sum : i32
}
