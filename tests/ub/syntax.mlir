// RUN: stratir opt %s | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt | FileCheck %s

// CHECK-LABEL: func.func @poison() -> (i32, vector<2xf32>) {
// CHECK-NEXT:  %0 = ub.poison : i32
// CHECK-NEXT:  %1 = ub.poison {note} : vector<2xf32>
// CHECK-NEXT:  return %0, %1 : i32, vector<2xf32>
func.func @poison() -> (i32, vector<2xf32>) {
  %0 = ub.poison : i32
  %1 = ub.poison {note} <#ub.poison> : vector<2xf32>
  return %0, %1 : i32, vector<2xf32>
}

// CHECK-LABEL: func.func @unreachable() {
// CHECK-NEXT:  ub.unreachable {note}
func.func @unreachable() {
  ub.unreachable {note}
}
