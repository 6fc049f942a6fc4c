// RUN: stratir opt %s --canonicalize | FileCheck %s
// RUN: stratir opt %s --scf-for-to-while | FileCheck %s --check-prefix=WHILE

// What a trip of a loop allocates on the stack must not outlast what used to end it.

func.func private @fill(memref<?xi8>)
func.func private @fill_four(memref<4xi8>)

// CHECK-LABEL: func.func @scope_around_a_loop
// CHECK:         memref.alloca_scope
// CHECK-NEXT:      scf.for
// WHILE-LABEL: func.func @scope_around_a_loop
// WHILE:         } do {
// WHILE:           memref.alloca_scope
// WHILE-NEXT:        memref.alloca(%arg0)
func.func @scope_around_a_loop(%n: index, %out: memref<?xi8>) {
  %one = arith.constant 1 : index
  memref.alloca_scope {
    scf.for %i = %one to %n step %one {
      %0 = memref.alloca(%n) : memref<?xi8>
      memref.copy %0, %out : memref<?xi8> to memref<?xi8>
    }
  }
  return
}

// CHECK-LABEL: func.func @loops_of_one_trip
// CHECK:         scf.for
// CHECK:         scf.parallel
// CHECK:         scf.forall
// WHILE-LABEL: func.func @loops_of_one_trip
// WHILE-NEXT:    memref.alloca() : memref<4xi8>
// WHILE-NOT:     memref.alloca_scope
func.func @loops_of_one_trip(%n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %one step %one {
    %0 = memref.alloca() : memref<4xi8>
    func.call @fill_four(%0) : (memref<4xi8>) -> ()
  }
  scf.parallel (%i) = (%zero) to (%one) step (%one) {
    %0 = memref.alloca(%n) : memref<?xi8>
    func.call @fill(%0) : (memref<?xi8>) -> ()
  }
  scf.forall (%i) in (1) {
    %0 = memref.alloca(%n) : memref<?xi8>
    func.call @fill(%0) : (memref<?xi8>) -> ()
  }
  return
}

// An `llvm.alloca` outlasts the trip that made it.
// WHILE-LABEL: func.func @until_the_return
// WHILE-NOT:     memref.alloca_scope
func.func @until_the_return(%n: i32, %first: !llvm.ptr) -> i32 {
  %0 = scf.for %i = %n to %n step %n iter_args(%last = %first) -> !llvm.ptr : i32 {
    %1 = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
    llvm.store %i, %1 : i32, !llvm.ptr
    scf.yield %1 : !llvm.ptr
  }
  %2 = llvm.load %0 : !llvm.ptr -> i32
  return %2 : i32
}
