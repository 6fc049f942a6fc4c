// RUN: stratir opt %s --allow-unregistered-dialect --mlir-print-local-scope | FileCheck %s
// RUN: stratir opt %s --allow-unregistered-dialect --mlir-print-op-generic \
// RUN:   | stratir opt --allow-unregistered-dialect --mlir-print-local-scope | FileCheck %s

// Precedence, and the simplifications that happen as an expression is read.
// CHECK: {a = affine_map<() -> ()>}
"t.op"() {a = affine_map<() -> ()>} : () -> ()
// CHECK: {a = affine_map<(d0, d1)[s0] -> (d0 - d1 * 2 - s0 mod 3)>}
"t.op"() {a = affine_map<(i, j)[n] -> (i + -j * 2 - n mod 3)>} : () -> ()
// CHECK: {a = affine_map<(d0)[s0] -> (d0, d0 * s0, 7)>}
"t.op"() {a = affine_map<(i)[n] -> (--i, n * i, 2 * 3 + 1)>} : () -> ()
// CHECK: {a = affine_map<(d0) -> (((d0 + 1) ceildiv 4) * 4)>}
"t.op"() {a = affine_map<(i) -> ((i + 1) ceildiv 4 * 4)>} : () -> ()
// CHECK: {a = affine_map<(d0) -> (d0 mod 8)>}
"t.op"() {a = affine_map<(i) -> (i - i floordiv 8 * 8)>} : () -> ()

// An operator's name can name a dimension.
// CHECK: {a = affine_map<(d0) -> (d0 mod 2)>}
"t.op"() {a = affine_map<(mod)[] -> (mod mod 2)>} : () -> ()

// Every constraint is compared with 0.
// CHECK: {a = affine_set<(d0)[s0] : (-d0 + s0 >= 0, d0 - 1 >= 0, d0 - 2 == 0)>}
"t.op"() {a = affine_set<(i)[n] : (i <= n, i >= 1, i == 2)>} : () -> ()
// CHECK: {a = affine_set<(d0) : (0 == 0)>}
"t.op"() {a = affine_set<(i) : ()>} : () -> ()

// Layouts.
// CHECK: {a = memref<4xf32>}
"t.op"() {a = memref<4xf32, affine_map<(i)[n] -> (i)>, 0>} : () -> ()
// CHECK: {a = memref<4xf32, affine_map<(d0) -> (d0 + 1)>, 3>}
"t.op"() {a = memref<4xf32, affine_map<(d0) -> (d0 + 1)>, 3>} : () -> ()
// CHECK: {a = memref<4x?xf32, strided<[?, -1], offset: 2>, "shared">}
"t.op"() {a = memref<4x?xf32, strided<[?, -1], offset: 2>, "shared">} : () -> ()
