// RUN: stratir opt %s --canonicalize | FileCheck %s

func.func private @callee(i8) -> i8

// CHECK: call @callee(%arg0) {arg_attrs = [{llvm.signext}], note, res_attrs = [{llvm.zeroext}]}
func.func @caller(%x: i8) -> i8 {
  %f = func.constant @callee : (i8) -> i8
  %0 = func.call_indirect %f(%x) {arg_attrs = [{llvm.signext}], note, res_attrs = [{llvm.zeroext}]} : (i8) -> i8
  return %0 : i8
}
