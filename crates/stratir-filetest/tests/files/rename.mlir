// RUN: sed -e '/^\/\//d' -e s/addi/muli/ %s \
// RUN:   | FileCheck %s --implicit-check-not=addi

// CHECK-LABEL: func.func @square
// CHECK-SAME:    (%[[X:.*]]: i32)
// CHECK-NEXT:    %[[RESULT:.*]] = arith.muli %[[X]], %[[X]]
// CHECK-NEXT:    return %[[RESULT]]
func.func @square(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}
