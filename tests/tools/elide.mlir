// RUN: stratir opt %s --mlir-elide-elementsattrs-if-larger=2 | FileCheck %s
// RUN: stratir opt %s --mlir-print-skip-regions | FileCheck %s --check-prefix=SKIP

// CHECK: dense<[1, 2]> : tensor<2xi8>
%0 = arith.constant dense<[1, 2]> : tensor<2xi8>
// CHECK: dense_resource<__elided__> : tensor<3xi8>
%1 = arith.constant dense<[1, 2, 3]> : tensor<3xi8>
// CHECK: dense<1> : tensor<9xi8>
%2 = arith.constant dense<1> : tensor<9xi8>
// CHECK: dense_resource<__elided__> : tensor<4xi8>
%3 = arith.constant sparse<[[0]], [1]> : tensor<4xi8>

// SKIP: module {...}
