// RUN: stratir opt %s | stratir opt | FileCheck %s

// An alias keeps the fields that are zero or empty.
// CHECK: alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>
// CHECK-SAME: #sdy.op_sharding_rule<([i])->([j]) {i=4, j=4}, custom>
func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.custom_call @mine(%x) {
    output_operand_aliases = [
      #stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>],
    sdy.sharding_rule = #sdy.op_sharding_rule<([i])->([j]) {i=4, j=4}, custom>
  } : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
