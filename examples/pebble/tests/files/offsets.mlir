// RUN: pebble-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @twice(
// CHECK-SAME:      %[[X:.*]]: i32)
// CHECK-NEXT:    %[[THREE:.*]] = pebble.constant 3
// CHECK-NEXT:    %[[SUM:.*]] = pebble.add %[[X]], %[[THREE]]
// CHECK-NEXT:    return %[[SUM]]
func.func @twice(%x: i32) -> i32 {
  %one = pebble.constant 1 : i32
  %two = pebble.constant 2 : i32
  %y = pebble.add %x, %one
  %z = pebble.add %y, %two
  return %z : i32
}
