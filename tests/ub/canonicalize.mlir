// RUN: stratir opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @poison_spreads
// CHECK-NEXT:  %0 = ub.poison : i32
// CHECK-NEXT:  %1 = ub.poison : i64
// CHECK-NEXT:  %2 = ub.poison : f32
// CHECK-NEXT:  %3 = ub.poison : i1
// CHECK-NEXT:  return %0, %1, %2, %arg0, %0, %3 : i32, i64, f32, i32, i32, i1
func.func @poison_spreads(%x: i32, %f: f32, %c: i1) -> (i32, i64, f32, i32, i32, i1) {
  %p = ub.poison : i32
  %0 = arith.addi %x, %p : i32
  %1 = arith.extsi %p : i32 to i64
  %2 = arith.sitofp %p : i32 to f32
  %3 = arith.mulf %f, %2 : f32
  %4 = arith.select %c, %p, %x : i32
  %sum, %overflow = arith.addui_extended %x, %p : i32, i1
  return %0, %1, %3, %4, %sum, %overflow : i32, i64, f32, i32, i32, i1
}
