// RUN: stratir opt %s --mem2reg=region-simplify | FileCheck %s
// RUN: stratir opt %s --mem2reg=region-simplify=false | FileCheck %s --check-prefix=KEPT

// CHECK-LABEL: func @unreachable
// CHECK-NEXT:    return %arg0
// CHECK-NEXT:  }
// KEPT-NOT:  memref.alloca
// KEPT:      ^bb1:
func.func @unreachable(%x: i32) -> i32 {
  %m = memref.alloca() : memref<i32>
  memref.store %x, %m[] : memref<i32>
  %y = memref.load %m[] : memref<i32>
  return %y : i32
^dead:
  return %x : i32
}
