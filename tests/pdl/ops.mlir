// RUN: stratir opt %s --verify-roundtrip | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC

// CHECK-LABEL: pdl.pattern @every_op : benefit(32767) attributes {note} {
// CHECK-NEXT:    %0 = type {a} : i32
// CHECK-NEXT:    %1 = types
// CHECK-NEXT:    %2 = types : [i1, f32]
// CHECK-NEXT:    %3 = operand : %0
// CHECK-NEXT:    %4 = operands : %2 {b}
// CHECK-NEXT:    %5 = attribute : %0 attributes {c}
// CHECK-NEXT:    %6 = attribute = 3 : i8
// CHECK-NEXT:    %7 = operation "demo.in"(%3, %4 : !pdl.value, !pdl.range<value>) {"a b" = %5, "c" = %6} -> (%1 : !pdl.range<type>) {d}
// CHECK-NEXT:    %8 = result 1 of %7
// CHECK-NEXT:    %9 = results of %7
// CHECK-NEXT:    %10 = results 0 of %7 -> !pdl.value
// CHECK-NEXT:    %11 = operation(%8, %9, %10 : !pdl.value, !pdl.range<value>, !pdl.value)
// CHECK-NEXT:    apply_native_constraint "no"(%11 : !pdl.operation) {isNegated = true}
// CHECK-NEXT:    %12:2 = apply_native_constraint "two"(%5 : !pdl.attribute) : !pdl.type, !pdl.range<attribute>
// CHECK-NEXT:    rewrite %11 {
// CHECK-NEXT:      %13 = range : !pdl.range<type>
// CHECK-NEXT:      %14 = range %13, %12#0 : !pdl.range<type>, !pdl.type {e}
// CHECK-NEXT:      %15 = apply_native_rewrite "make" : !pdl.range<operation>
// CHECK-NEXT:      apply_native_rewrite "take"(%15 : !pdl.range<operation>)
// CHECK-NEXT:      %16 = operation "demo.out" -> (%14 : !pdl.range<type>)
// CHECK-NEXT:      replace %11 with %16
// CHECK-NEXT:      replace %7 with(%3, %4 : !pdl.value, !pdl.range<value>)
// CHECK-NEXT:      erase %16
// CHECK-NEXT:    } attributes {f}
// GENERIC: "pdl.pattern"() <{benefit = 32767 : i16, sym_name = "every_op"}>
// GENERIC: <{attributeValueNames = ["a b", "c"], opName = "demo.in", operandSegmentSizes = array<i32: 2, 2, 1>}> {d}
// GENERIC: <{isNegated = false, name = "two"}>
// GENERIC: "pdl.replace"({{.*}}) <{operandSegmentSizes = array<i32: 1, 0, 2>}>
pdl.pattern @every_op : benefit(32767) attributes {note} {
  %i32 = type {a} : i32
  %any = types
  %pair = types : [i1, f32]
  %x = operand : %i32
  %rest = operands : %pair {b}
  %typed = attribute : %i32 attributes {c}
  %three = attribute = 3 : i8
  %in = operation "demo.in"(%x, %rest : !pdl.value, !pdl.range<value>) {"a b" = %typed, "c" = %three} -> (%any : !pdl.range<type>) {d}
  %second = result 1 of %in
  %all = results of %in
  %group = results 0 of %in -> !pdl.value
  %root = operation(%second, %all, %group : !pdl.value, !pdl.range<value>, !pdl.value)
  apply_native_constraint "no"(%root : !pdl.operation) {isNegated = true}
  %two:2 = apply_native_constraint "two"(%typed : !pdl.attribute) : !pdl.type, !pdl.range<attribute>
  rewrite %root {
    %none = range : !pdl.range<type>
    %types = range %none, %two#0 : !pdl.range<type>, !pdl.type {e}
    %ops = apply_native_rewrite "make" : !pdl.range<operation>
    apply_native_rewrite "take"(%ops : !pdl.range<operation>)
    %out = operation "demo.out" -> (%types : !pdl.range<type>)
    replace %root with %out
    replace %in with (%x, %rest : !pdl.value, !pdl.range<value>)
    erase %out
  } attributes {f}
}

// CHECK-LABEL: pdl.pattern : benefit(0) {
// CHECK:         rewrite with "outside"(%0 : !pdl.operation)
pdl.pattern : benefit(0) {
  %op = pdl.operation "demo.op"
  pdl.rewrite with "outside"(%op : !pdl.operation)
}
