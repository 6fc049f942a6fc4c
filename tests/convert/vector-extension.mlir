// RUN: stratir opt %s --convert-to-llvm | FileCheck %s

// This becomes a vector of one lane, on which `llvm.signext` would be invalid.
// CHECK: func.func @mask(
func.func @mask(%bit: vector<i1> {llvm.signext}) {
  return
}
