// RUN: stratir opt %s --allow-unregistered-dialect | FileCheck %s

// An op of an unknown dialect may well end stack allocations.
// CHECK: memref.alloca
"demo.recipe"() ({
  %a = memref.alloca() : memref<f32>
  "demo.yield"(%a) : (memref<f32>) -> ()
}) : () -> ()
