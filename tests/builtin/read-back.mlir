// What is written reads back as the same IR.
// RUN: stratir opt %s --allow-unregistered-dialect --mlir-print-debuginfo | stratir opt --allow-unregistered-dialect | FileCheck %s

// CHECK: tenth = 0x3FFBCCCCCCCCCCCCCCCD : f80
"demo.wide"() {tenth = 0x3FFBCCCCCCCCCCCCCCCD : f80} : () -> ()
// CHECK: dense<[0x7FFEFFFFFFFFFFFFFFFFFFFFFFFFFFFF, 5.000000e-01]>
"demo.wide"() {list = dense<[0x7FFEFFFFFFFFFFFFFFFFFFFFFFFFFFFF, 0.5]> : vector<2xf128>} : () -> ()
// CHECK: array<f80: 0x1234>
"demo.wide"() {tiny = array<f80: 0x1234>} : () -> ()

// CHECK: <{place = loc("a":1:2)}>
"demo.late"() <{place = loc("a":1:2)}> : () -> () loc("a":1:2)

// CHECK: [#demo.dash-]
"demo.arrow"() {list = [#demo.dash-]} : () -> ()
