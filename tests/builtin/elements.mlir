// RUN: stratir opt %s --allow-unregistered-dialect | FileCheck %s
// RUN: stratir opt %s --allow-unregistered-dialect --mlir-print-op-generic \
// RUN:   | stratir opt --allow-unregistered-dialect | FileCheck %s

// Lists, splats and empty shapes.
// CHECK{LITERAL}: {a = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}
"t.op"() {a = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>} : () -> ()
// CHECK{LITERAL}: {a = dense<[[[1]], [[2]]]> : vector<2x1x1xindex>}
"t.op"() {a = dense<[[[1]], [[2]]]> : vector<2x1x1xindex>} : () -> ()
// CHECK: {a = dense<7> : memref<3xi8>}
"t.op"() {a = dense<[7, 7, 7]> : memref<3xi8>} : () -> ()
// CHECK: {a = dense<7> : tensor<i64>}
"t.op"() {a = dense<7> : tensor<i64>} : () -> ()
// CHECK: {a = dense<7> : tensor<1000000x1000000xi64>}
"t.op"() {a = dense<7> : tensor<1000000x1000000xi64>} : () -> ()
// CHECK: {a = dense<> : tensor<2x0xf32>}
"t.op"() {a = dense<[[], []]> : tensor<2x0xf32>} : () -> ()

// The ends of each range, and odd widths.
// CHECK: {a = dense<[-1, -128]> : tensor<2xi8>}
"t.op"() {a = dense<[255, -128]> : tensor<2xi8>} : () -> ()
// CHECK: {a = dense<[18446744073709551615, 16]> : tensor<2xui64>}
"t.op"() {a = dense<[18446744073709551615, 0x10]> : tensor<2xui64>} : () -> ()
// CHECK: {a = dense<[-9223372036854775808, 9223372036854775807]> : tensor<2xsi64>}
"t.op"() {a = dense<[-9223372036854775808, 9223372036854775807]> : tensor<2xsi64>} : () -> ()
// CHECK: {a = dense<[-4, 3]> : tensor<2xi3>}
"t.op"() {a = dense<[-4, 3]> : tensor<2xi3>} : () -> ()
// CHECK: {a = dense<[-1, 18446744073709551616]> : tensor<2xi70>}
"t.op"() {a = dense<[-1, 18446744073709551616]> : tensor<2xi70>} : () -> ()
// CHECK: {a = dense<[true, false, true]> : tensor<3xui1>}
"t.op"() {a = dense<[1, 0, true]> : tensor<3xui1>} : () -> ()

// Floats and complex numbers.
// CHECK: {a = dense<[0x7FC00000, 0x7F800000, -0.000000e+00]> : tensor<3xf32>}
"t.op"() {a = dense<[0x7FC00000, 1.0e40, -0.0]> : tensor<3xf32>} : () -> ()
// CHECK: {a = dense<[1.000000e+00, 2.500000e+00]> : tensor<2xf80>}
"t.op"() {a = dense<[1., 2.5]> : tensor<2xf80>} : () -> ()
// CHECK: {a = dense<[(1,2), (3,-4)]> : tensor<2xcomplex<i16>>}
"t.op"() {a = dense<[(1, 2), (3, -4)]> : tensor<2xcomplex<i16>>} : () -> ()
// CHECK: {a = dense<(1.000000e+00,2.000000e+00)> : tensor<5xcomplex<f16>>}
"t.op"() {a = dense<(1.0, 2.0)> : tensor<5xcomplex<f16>>} : () -> ()

// Hexadecimal is little-endian, packs `i1`, and is written above 100 elements.
// CHECK: {a = dense<[1, 512]> : tensor<2xi16>}
"t.op"() {a = dense<"0x01000002"> : tensor<2xi16>} : () -> ()
// CHECK: {a = dense<1.000000e+00> : tensor<200xf32>}
"t.op"() {a = dense<"0x0000803F"> : tensor<200xf32>} : () -> ()
// CHECK: {a = dense<[true, false, true]> : tensor<3xi1>}
"t.op"() {a = dense<"0x05"> : tensor<3xi1>} : () -> ()
// CHECK: {a = dense<true> : tensor<300xi1>}
"t.op"() {a = dense<"0xFF"> : tensor<300xi1>} : () -> ()
// CHECK: {a = dense<"0xFFFEFFFFFFFFFFFFFFFFFFFF01"> : tensor<101xi1>}
"t.op"() {a = dense<"0xfffeffffffffffffffffffff01"> : tensor<101xi1>} : () -> ()

// Strings.
// CHECK{LITERAL}: {a = dense<[["a", "b\0A"], ["", "0x00"]]> : tensor<2x2x!t.string>}
"t.op"() {a = dense<[["a", "b\0A"], ["", "0x00"]]> : tensor<2x2x!t.string>} : () -> ()
// CHECK: {a = dense<"a"> : tensor<2x!t.string>}
"t.op"() {a = dense<["a", "a"]> : tensor<2x!t.string>} : () -> ()

// Sparse elements.
// CHECK{LITERAL}: {a = sparse<[[0, 0], [1, 2]], [1, 5]> : tensor<3x4xi32>}
"t.op"() {a = sparse<[[0, 0], [1, 2]], [1, 5]> : tensor<3x4xi32>} : () -> ()
// CHECK: {a = sparse<[0, 2], [1, 2]> : tensor<3xi8>}
"t.op"() {a = sparse<[0, 2], "0x0102"> : tensor<3xi8>} : () -> ()
// CHECK: {a = sparse<1, "a"> : tensor<2x2x!t.string>}
"t.op"() {a = sparse<[[1, 1]], ["a"]> : tensor<2x2x!t.string>} : () -> ()
// CHECK: {a = sparse<> : tensor<2xf32>}
"t.op"() {a = sparse<> : tensor<2xf32>} : () -> ()

// Dense arrays.
// CHECK: {a = array<i32>}
"t.op"() {a = array<i32>} : () -> ()
// CHECK: {a = array<i0: 0, 0>}
"t.op"() {a = array<i0: 0, 0>} : () -> ()
// CHECK: {a = array<ui1: true, false>}
"t.op"() {a = array<ui1: true, false>} : () -> ()
// CHECK: {a = array<i24: -1, 1>}
"t.op"() {a = array<i24: 16777215, 1>} : () -> ()
// CHECK: {a = array<bf16: 1.000000e+00, 0x7FC0>}
"t.op"() {a = array<bf16: 1.0, 0x7FC0>} : () -> ()
