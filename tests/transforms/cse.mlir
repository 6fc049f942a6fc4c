// RUN: stratir opt %s --cse --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func.func @dominance
// CHECK-NEXT:    %[[SUM:.*]] = arith.addi %arg1, %arg2
// CHECK:       ^bb1:
// CHECK-NEXT:    %[[LEFT:.*]] = arith.muli %[[SUM]], %arg1
// CHECK-NEXT:    return %[[LEFT]]
// CHECK:       ^bb2:
// CHECK-NEXT:    %[[RIGHT:.*]] = arith.muli %[[SUM]], %arg1
// CHECK-NEXT:    return %[[RIGHT]]
func.func @dominance(%c: i1, %a: i32, %b: i32) -> i32 {
  %sum = arith.addi %a, %b : i32
  cf.cond_br %c, ^left, ^right
^left:
  %swapped = arith.addi %b, %a : i32
  %l = arith.muli %swapped, %a : i32
  return %l : i32
^right:
  %r = arith.muli %sum, %a : i32
  return %r : i32
}

// CHECK-LABEL:   func.func @flags_differ
// CHECK-COUNT-2: arith.addi
func.func @flags_differ(%a: i32) -> (i32, i32) {
  %strict = arith.addi %a, %a overflow<nsw> : i32
  %wrapping = arith.addi %a, %a : i32
  return %strict, %wrapping : i32, i32
}

// A load is kept after any write, and where another path may have written.
// CHECK-LABEL: func.func @loads
// CHECK-NEXT:    %[[FIRST:.*]] = llvm.load
// CHECK:       ^bb1:
// CHECK-NEXT:    llvm.store %[[FIRST]], %arg2
// CHECK-NEXT:    %[[AFTER:.*]] = llvm.load
// CHECK-NEXT:    llvm.store %[[AFTER]], %arg2
// CHECK:       ^bb2:
// CHECK-NEXT:    %[[JOINED:.*]] = llvm.load
// CHECK-NEXT:    return %[[FIRST]], %[[JOINED]]
func.func @loads(%c: i1, %p: !llvm.ptr, %q: !llvm.ptr) -> (i32, i32) {
  %first = llvm.load %p : !llvm.ptr -> i32
  cf.cond_br %c, ^write, ^join
^write:
  %same = llvm.load %p : !llvm.ptr -> i32
  llvm.store %same, %q : i32, !llvm.ptr
  %after = llvm.load %p : !llvm.ptr -> i32
  llvm.store %after, %q : i32, !llvm.ptr
  cf.br ^join
^join:
  %joined = llvm.load %p : !llvm.ptr -> i32
  return %first, %joined : i32, i32
}

// An unknown op may be isolated, so nothing inside it is replaced from outside.
// CHECK-LABEL:   func.func @unknown_region
// CHECK-COUNT-2: arith.constant 1
func.func @unknown_region() -> i32 {
  %outer = arith.constant 1 : i32
  "demo.region"() ({
    %inner = arith.constant 1 : i32
    "demo.use"(%inner) : (i32) -> ()
  }) : () -> ()
  return %outer : i32
}
