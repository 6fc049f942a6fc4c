// RUN: stratir opt %s --linalg-merge-structured-ops | FileCheck %s
// RUN: stratir opt %s --linalg-mark-cold-ops | FileCheck %s --check-prefix=COLD

!row = tensor<32xf32>

// The tensor of exponentials is gone, and each is computed once.
// CHECK-LABEL: func.func @shared
// CHECK: %[[BOTH:.*]]:2 = linalg.generic {{.*}} ins(%arg0 : tensor<32xf32>)
// CHECK: math.exp
// CHECK-NOT: math.exp
// CHECK-NOT: linalg.generic
// CHECK: return %[[BOTH]]#0, %[[BOTH]]#1
func.func @shared(%x: !row) -> (!row, !row) {
  %empty = tensor.empty() : !row
  %exp = linalg.exp ins(%x : !row) outs(%empty : !row) -> !row
  %sum = linalg.add ins(%exp, %x : !row, !row) outs(%empty : !row) -> !row
  %product = linalg.mul ins(%exp, %x : !row, !row) outs(%empty : !row) -> !row
  return %sum, %product : !row, !row
}

// The exponentials are added as they are stored. The division needs the whole sum, so it stays apart.
// CHECK-LABEL: func.func @normalised
// CHECK: :2 = linalg.generic {{.*}} iterator_types = ["reduction"]
// CHECK: iterator_types = ["parallel"]
// CHECK: arith.divf
func.func @normalised(%x: !row) -> !row {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %empty = tensor.empty() : !row
  %exp = linalg.exp ins(%x : !row) outs(%empty : !row) -> !row
  %total = linalg.reduce { arith.addf } ins(%exp : !row) outs(%zero : tensor<f32>) dimensions = [0]
  %totals = linalg.broadcast ins(%total : tensor<f32>) outs(%empty : !row) dimensions = [0]
  %y = linalg.div ins(%exp, %totals : !row, !row) outs(%empty : !row) -> !row
  return %y : !row
}

// Past the insertion, the first op would need a copy of `%x`.
// CHECK-LABEL: func.func @updated
// CHECK: linalg.exp
// CHECK-NEXT: tensor.insert
// CHECK-NEXT: linalg.log
func.func @updated(%x: !row, %number: f32, %at: index) -> (!row, !row, !row) {
  %empty = tensor.empty() : !row
  %exp = linalg.exp ins(%x : !row) outs(%empty : !row) -> !row
  %new = tensor.insert %number into %x[%at] : !row
  %log = linalg.log ins(%exp : !row) outs(%empty : !row) -> !row
  return %exp, %new, %log : !row, !row, !row
}

// Beside a loop that is sure to run long, the first op is cold. Beside one that may not run, it is not.
// COLD-LABEL: func.func @prologue
// COLD: linalg.exp {loops.cold}
// COLD: linalg.log ins
// COLD-LABEL: func.func @unsure
// COLD-NOT: loops.cold
func.func @prologue(%x: !row) -> !row {
  %c1 = arith.constant 1 : index
  %steps = arith.constant 1000000 : index
  %first = linalg.exp ins(%x : !row) outs(%x : !row) -> !row
  %last = scf.for %step = %c1 to %steps step %c1 iter_args(%y = %first) -> !row {
    %next = linalg.log ins(%y : !row) outs(%y : !row) -> !row
    scf.yield %next : !row
  }
  return %last : !row
}

func.func @unsure(%x: !row, %steps: index) -> !row {
  %c1 = arith.constant 1 : index
  %first = linalg.exp ins(%x : !row) outs(%x : !row) -> !row
  %last = scf.for %step = %c1 to %steps step %c1 iter_args(%y = %first) -> !row {
    %next = linalg.log ins(%y : !row) outs(%y : !row) -> !row
    scf.yield %next : !row
  }
  return %last : !row
}

// CHECK-LABEL: func.func @unreached
// CHECK: linalg.add
// CHECK-NEXT: linalg.exp
func.func @unreached(%x: tensor<100xf32>) -> tensor<100xf32> {
  return %x : tensor<100xf32>
^dead:
  %e = tensor.empty() : tensor<100xf32>
  %a = linalg.add ins(%x, %b : tensor<100xf32>, tensor<100xf32>) outs(%e : tensor<100xf32>) -> tensor<100xf32>
  %b = linalg.exp ins(%a : tensor<100xf32>) outs(%e : tensor<100xf32>) -> tensor<100xf32>
  return %b : tensor<100xf32>
}
