// RUN: stratir opt %s --apply-pdl=keep-patterns=false | FileCheck %s
// RUN: stratir opt %s --apply-pdl --trace-patterns -o %t 2>&1 | FileCheck %s --check-prefix=TRACE

// CHECK: arith.shli %arg0, %c4_i32
// TRACE: pattern `MultiplyToShift` failed: `log2` does not hold: it is no integer that is a power of two (shift.pdll:6:14)
func.func @f(%a: i32) -> (i32, i32) {
  %c16 = arith.constant 16 : i32
  %c17 = arith.constant 17 : i32
  %0 = arith.muli %a, %c16 : i32
  %1 = arith.muli %a, %c17 : i32
  return %0, %1 : i32, i32
}

// The PDLL example of docs/pdl.md, as `mlir-pdll -x=mlir` writes it.
module {
  pdl.pattern @MultiplyToShift : benefit(0) {
    %0 = operand loc(#loc2)
    %1 = operands loc(#loc3)
    %2 = attribute loc(#loc4)
    %3 = types loc(#loc3)
    %4 = operation "arith.constant"(%1 : !pdl.range<value>)  {"value" = %2} -> (%3 : !pdl.range<type>) loc(#loc3)
    %5 = result 0 of %4 loc(#loc3)
    %6 = types loc(#loc5)
    %7 = operation "arith.muli"(%0, %5 : !pdl.value, !pdl.value)  -> (%6 : !pdl.range<type>) loc(#loc5)
    %8 = apply_native_constraint "log2"(%2 : !pdl.attribute) : !pdl.attribute loc(#loc6)
    rewrite %7 {
      %9 = operation "arith.constant"  {"value" = %8} loc(#loc8)
      %10 = result 0 of %9 loc(#loc8)
      %11 = operation "arith.shli"(%0, %10 : !pdl.value, !pdl.value)  loc(#loc9)
      replace %7 with %11 loc(#loc7)
    } loc(#loc7)
  } loc(#loc1)
} loc(#loc)
#loc = loc("shift.pdll":1:1)
#loc1 = loc("shift.pdll":4:1)
#loc2 = loc("shift.pdll":5:32)
#loc3 = loc("shift.pdll":5:42)
#loc4 = loc("shift.pdll":5:70)
#loc5 = loc("shift.pdll":5:17)
#loc6 = loc("shift.pdll":6:14)
#loc7 = loc("shift.pdll":7:3)
#loc8 = loc("shift.pdll":7:42)
#loc9 = loc("shift.pdll":7:24)
