// RUN: stratir opt %s --mem2reg | FileCheck %s

// CHECK-LABEL: @if_without_else
// CHECK-NOT: alloca
// CHECK: %[[R:.*]] = scf.if %arg0 -> (i32) {
// CHECK-NEXT: scf.yield %arg2
// CHECK-NEXT: } else {
// CHECK-NEXT: scf.yield %arg1
// CHECK: return %[[R]]
func.func @if_without_else(%c: i1, %x: i32, %y: i32) -> i32 {
  %one = arith.constant 1 : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  scf.if %c {
    llvm.store %y, %p : i32, !llvm.ptr
  }
  %r = llvm.load %p : !llvm.ptr -> i32
  return %r : i32
}

// CHECK-LABEL: @if_in_for
// CHECK-NOT: alloca
// CHECK: %[[R:.*]] = scf.for %[[I:.*]] = {{.*}} iter_args(%[[A:.*]] = %arg1)
// CHECK-NEXT: %[[N:.*]] = scf.if
// CHECK-NEXT: %[[S:.*]] = arith.addi %[[A]], %[[I]]
// CHECK-NEXT: scf.yield %[[S]]
// CHECK-NEXT: } else {
// CHECK-NEXT: scf.yield %[[I]]
// CHECK: scf.yield %[[N]]
// CHECK: return %[[R]]
func.func @if_in_for(%c: i1, %x: i32, %n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  scf.for %i = %one to %n step %one : i32 {
    scf.if %c {
      %old = llvm.load %p : !llvm.ptr -> i32
      %new = arith.addi %old, %i : i32
      llvm.store %new, %p : i32, !llvm.ptr
    } else {
      llvm.store %i, %p : i32, !llvm.ptr
    }
  }
  %r = llvm.load %p : !llvm.ptr -> i32
  return %r : i32
}

// CHECK-LABEL: @while
// CHECK-NOT: alloca
// CHECK: %[[R:.*]] = scf.while (%[[A:.*]] = %arg0) : (i32) -> i32 {
// CHECK-NEXT: %[[GO:.*]] = arith.cmpi slt, %[[A]], %arg1
// CHECK-NEXT: scf.condition(%[[GO]]) %[[A]]
// CHECK: ^bb0(%[[B:.*]]: i32):
// CHECK-NEXT: %[[S:.*]] = arith.addi %[[B]],
// CHECK-NEXT: scf.yield %[[S]]
// CHECK: return %[[R]]
func.func @while(%x: i32, %n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  scf.while : () -> () {
    %now = llvm.load %p : !llvm.ptr -> i32
    %go = arith.cmpi slt, %now, %n : i32
    scf.condition(%go)
  } do {
    %old = llvm.load %p : !llvm.ptr -> i32
    %new = arith.addi %old, %one : i32
    llvm.store %new, %p : i32, !llvm.ptr
    scf.yield
  }
  %r = llvm.load %p : !llvm.ptr -> i32
  return %r : i32
}

// CHECK-LABEL: @blocks_in_switch
// CHECK-NOT: alloca
// CHECK: %[[R:.*]] = scf.index_switch %arg1 -> i32
// CHECK: %[[E:.*]] = scf.execute_region -> i32 {
// CHECK-NEXT: cf.cond_br %arg0, ^bb1, ^bb2(%arg2 : i32)
// CHECK: cf.br ^bb2(%arg3 : i32)
// CHECK-NEXT: ^bb2(%[[J:.*]]: i32):
// CHECK-NEXT: scf.yield %[[J]]
// CHECK: scf.yield %[[E]]
// CHECK: default {
// CHECK-NEXT: scf.yield %arg2
// CHECK: return %[[R]]
func.func @blocks_in_switch(%c: i1, %i: index, %x: i32, %y: i32) -> i32 {
  %one = arith.constant 1 : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  scf.index_switch %i
  case 3 {
    scf.execute_region {
      cf.cond_br %c, ^write, ^end
    ^write:
      llvm.store %y, %p : i32, !llvm.ptr
      cf.br ^end
    ^end:
      scf.yield
    }
    scf.yield
  }
  default {}
  %r = llvm.load %p : !llvm.ptr -> i32
  return %r : i32
}

// CHECK-LABEL: @written_in_parallel
// CHECK-COUNT-2: llvm.alloca
func.func @written_in_parallel(%n: index, %x: i32) -> (i32, i32) {
  %one = arith.constant 1 : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %q = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    llvm.store %x, %p : i32, !llvm.ptr
  }
  scf.forall (%i) in (%n) {
    llvm.store %x, %q : i32, !llvm.ptr
  }
  %r = llvm.load %p : !llvm.ptr -> i32
  %s = llvm.load %q : !llvm.ptr -> i32
  return %r, %s : i32, i32
}

// CHECK-LABEL: @foreign_return
// CHECK: llvm.alloca
func.func @foreign_return(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  scf.execute_region {
    llvm.store %x, %p : i32, !llvm.ptr
    llvm.return
  }
  %r = llvm.load %p : !llvm.ptr -> i32
  return %r : i32
}
