// RUN: stratir opt %s --canonicalize | FileCheck %s

// CHECK-DAG: %[[ZEROS:.*]] = arith.constant 31 : index
// CHECK-DAG: %[[ONES:.*]] = arith.constant 32 : index
// CHECK-NOT: scf.for
// CHECK:     return %[[ZEROS]], %[[ONES]]
module attributes {llvm.target_triple = "wasm32-unknown-unknown"} {
  func.func private @trip()
  func.func @counts() -> (index, index) {
    %one = arith.constant 1 : index
    %all = arith.constant -1 : index
    %0 = math.ctlz %one : index
    %1 = math.ctpop %all : index
    %negative = arith.constant 0x80000000 : index
    scf.for %i = %one to %negative step %one {
      func.call @trip() : () -> ()
    }
    return %0, %1 : index, index
  }
}
