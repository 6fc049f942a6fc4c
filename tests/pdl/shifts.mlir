// The patterns of pass.mlir. They are not applied to themselves, and stay.
// RUN: stratir opt %s --apply-pdl | FileCheck %s

// CHECK: pdl.pattern @multiply_to_shift
// CHECK: result 5 of
pdl.pattern @multiply_to_shift : benefit(1) {
  %x = operand
  %type = type
  %factor = attribute
  %constant = operation "arith.constant" {"value" = %factor} -> (%type : !pdl.type)
  %y = result 0 of %constant
  %product = operation "arith.muli"(%x, %y : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  %bits = apply_native_constraint "log2"(%factor : !pdl.attribute) : !pdl.attribute
  rewrite %product {
    %amount = operation "arith.constant" {"value" = %bits}
    %z = result 0 of %amount
    %shift = operation "arith.shli"(%x, %z : !pdl.value, !pdl.value)
    replace %product with %shift
  }
}

pdl.pattern @any_op_with_six_results : benefit(1) {
  %types = types
  %op = operation -> (%types : !pdl.range<type>)
  %sixth = result 5 of %op
  rewrite %op { erase %op }
}
