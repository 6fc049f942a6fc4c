// RUN: stratir opt %s --allow-unregistered-dialect | FileCheck %s

// Whether the dialect allows these cannot be known, so they pass. mlir-opt refuses them.
// CHECK: memref<4x!t.element, #t.space<shared>>
%0 = "t.op"() : () -> memref<4x!t.element, #t.space<shared>>
