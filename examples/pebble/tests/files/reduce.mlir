// A tool that calls `opt_main` reduces its own dialect, with its own constants.
// RUN: pebble-opt --reduce %s --test='grep -q pebble.mul' -o - | FileCheck %s

// CHECK:      module {
// CHECK-NEXT:   %[[C:.*]] = pebble.constant
// CHECK-NEXT:   pebble.mul %[[C]], %[[C]]
// CHECK-NEXT: }
%one = pebble.constant 1 : i32
%sum = pebble.add %one, %one
%product = pebble.mul %sum, %one
pebble.print %product
