// RUN: stratir opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @cases
// CHECK-NEXT:    %[[FLAG:.*]] = arith.constant 9
// CHECK-NEXT:    return %[[FLAG]]
func.func @cases(%other: i32) -> i32 {
  %flag = arith.constant 9 : i32
  "cf.switch"(%flag)[^no, ^no, ^yes] <{
    case_operand_segments = array<i32: 0, 0>, case_values = dense_resource<cases> : vector<2xi32>,
    operandSegmentSizes = array<i32: 1, 0, 0>
  }> : (i32) -> ()
^yes:
  return %flag : i32
^no:
  return %other : i32
}

{-#
  dialect_resources: { builtin: { cases: "0x040000000700000009000000" } }
#-}
