// RUN: stratir opt %s --allow-unregistered-dialect --verify-roundtrip | FileCheck %s

// CHECK: 0x3FFB999999999999999999999999999A : f128
// CHECK-SAME: 0x3FFBCCCCCCCCCCCCCCCD : f80
// CHECK-SAME: dense<[0x3FFB999999999999999999999999999A, 1.500000e+00]> : tensor<2xf128>
// CHECK-SAME: array<f80: 0xBFFBCCCCCCCCCCCCCCCD>
"demo.op"() {a = 0.1 : f128, b = 0.1 : f80, c = dense<[0.1, 1.5]> : tensor<2xf128>, d = array<f80: -0.1>} : () -> ()

// Just above the midpoint between 1 and the next `f32`, which is the nearest `f64`.
// CHECK: 1.00000012 : f32
// CHECK-SAME: dense<[1.00000012, -1.00000012]>
"demo.op"() {a = 1.0000000596046447753906251 : f32, b = dense<[1.0000000596046447753906251, -1.0000000596046447753906251]> : tensor<2xf32>} : () -> ()

// A wide float that equals an `f64` is written with all its digits.
// CHECK: 0.100000000000000005551115123125782702 : f128
// CHECK-SAME: 0.100000000000000005551 : f80
"demo.op"() {a = 0.100000000000000005551115123125782702 : f128, b = 0.100000000000000005551 : f80} : () -> ()
