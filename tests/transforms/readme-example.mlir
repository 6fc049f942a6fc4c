// RUN: stratir opt -O %S/../../examples/sum_of_squares.mlir | FileCheck %s --implicit-check-not=llvm.alloca
// RUN: stratir run -O %S/../../examples/sum_of_squares.mlir | FileCheck %s --check-prefix=RUNS

// RUNS: 285

// CHECK:      ^bb1(%[[I:.*]]: i32, %[[SUM:.*]]: i32):
// CHECK-NEXT:   llvm.icmp "slt" %[[I]], %arg0
// CHECK:        llvm.mul %[[I]], %[[I]]
// CHECK:        llvm.return %[[SUM]]
