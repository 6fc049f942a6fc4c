// RUN: stratir opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics | FileCheck %s

// Numbers with leading zeros, far ahead of the others, and used again in a nested region.
// CHECK:      %[[FAR:.*]] = "toy.far"
// CHECK-NEXT: %[[ONE:.*]] = "toy.one"
// CHECK-NEXT: %[[ZERO_ONE:.*]] = "toy.zero_one"
// CHECK:      "toy.inner"()[^bb1]
// CHECK:      "toy.use"(%[[FAR]], %[[ONE]], %[[ZERO_ONE]])[^bb2, ^bb1]
"toy.f"() ({
  %40 = "toy.far"() : () -> i32
  %1 = "toy.one"() : () -> i32
  %01 = "toy.zero_one"() : () -> i32
  %30 = "toy.nest"() ({
    %50 = "toy.inner"()[^bb1] : () -> i32
  ^bb1:
    "toy.stop"() : () -> ()
  }) : () -> i32
  %50 = "toy.use"(%40, %1, %01)[^bb1, ^bb01] : (i32, i32, i32) -> i32
^bb01:
  "toy.stop"() : () -> ()
^bb1:
  "toy.stop"() : () -> ()
}) : () -> ()

// -----

// expected-note @+1 {{it was first defined here}}
%40 = "toy.a"() : () -> i32
%30 = "toy.b"() : () -> i32
// expected-error @+1 {{`%40` is defined twice}}
%40 = "toy.c"() : () -> i32
