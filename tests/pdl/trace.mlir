// RUN: stratir opt %s --allow-unregistered-dialect --apply-pdl --trace-patterns -o %t 2>&1 | FileCheck %s

// CHECK:      trace.mlir:[[LINE:[0-9]+]]:8: demo.add: pattern `count` failed: the op has 2 operands, not 1 ({{.*}}trace.mlir:24:9)
// CHECK-NEXT: demo.add: pattern `argument` failed: no op defines operand #0
// CHECK-NEXT: demo.add: pattern `kind` failed: the op that defines operand #1 is 'demo.const', not 'demo.zero'
// CHECK-NEXT: demo.add: pattern `value` failed: the attribute `value` of the op that defines operand #1 is 7 : i32, not 0 : i32
// CHECK-NEXT: demo.add: pattern `same` failed: operand #1 is not operand #0
// CHECK-NEXT: demo.add: pattern `typed` failed: the type of result #0 is i32, not f32
// CHECK-NEXT: demo.add: pattern `absent` failed: the op has no attribute `fast`
// CHECK-NEXT: demo.add: pattern `native` failed: `is_unused` does not hold: it is used
// CHECK-NEXT: demo.add: pattern `user` failed: a user of result #0 is 'func.return', not 'demo.print'
// CHECK-NEXT: demo.add: pattern `{{.*}}trace.mlir:{{[0-9]+}}:1` applied
// CHECK-NOT:  pattern

func.func @f(%a: i32) -> i32 {
  %0 = "demo.const"() {value = 7 : i32} : () -> i32
  %1 = "demo.add"(%a, %0) : (i32, i32) -> i32
  return %1 : i32
}

pdl.pattern @count : benefit(2) {
  %x = operand
  %types = types
  %op = operation "demo.add"(%x : !pdl.value) -> (%types : !pdl.range<type>)
  rewrite %op { erase %op }
}

pdl.pattern @argument : benefit(2) {
  %x = operand
  %types = types
  %type = type
  %inner = operation "demo.zero" -> (%type : !pdl.type)
  %y = result 0 of %inner
  %op = operation "demo.add"(%y, %x : !pdl.value, !pdl.value) -> (%types : !pdl.range<type>)
  rewrite %op { erase %op }
}

pdl.pattern @kind : benefit(2) {
  %x = operand
  %types = types
  %type = type
  %inner = operation "demo.zero" -> (%type : !pdl.type)
  %y = result 0 of %inner
  %op = operation "demo.add"(%x, %y : !pdl.value, !pdl.value) -> (%types : !pdl.range<type>)
  rewrite %op { erase %op }
}

pdl.pattern @value : benefit(2) {
  %x = operand
  %types = types
  %zero = attribute = 0 : i32
  %type = type
  %inner = operation "demo.const" {"value" = %zero} -> (%type : !pdl.type)
  %y = result 0 of %inner
  %op = operation "demo.add"(%x, %y : !pdl.value, !pdl.value) -> (%types : !pdl.range<type>)
  rewrite %op { erase %op }
}

pdl.pattern @same : benefit(2) {
  %x = operand
  %types = types
  %op = operation "demo.add"(%x, %x : !pdl.value, !pdl.value) -> (%types : !pdl.range<type>)
  rewrite %op { erase %op }
}

pdl.pattern @typed : benefit(2) {
  %all = operands
  %f32 = type : f32
  %op = operation "demo.add"(%all : !pdl.range<value>) -> (%f32 : !pdl.type)
  rewrite %op { erase %op }
}

pdl.pattern @absent : benefit(2) {
  %all = operands
  %types = types
  %fast = attribute
  %op = operation "demo.add"(%all : !pdl.range<value>) {"fast" = %fast} -> (%types : !pdl.range<type>)
  rewrite %op { erase %op }
}

pdl.pattern @native : benefit(2) {
  %all = operands
  %types = types
  %op = operation "demo.add"(%all : !pdl.range<value>) -> (%types : !pdl.range<type>)
  apply_native_constraint "is_unused"(%op : !pdl.operation)
  rewrite %op { erase %op }
}

pdl.pattern @user : benefit(2) {
  %all = operands
  %types = types
  %op = operation "demo.add"(%all : !pdl.range<value>) -> (%types : !pdl.range<type>)
  %sum = result 0 of %op
  %print = operation "demo.print"(%sum : !pdl.value)
  rewrite %op { erase %print }
}

pdl.pattern : benefit(1) {
  %x = operand
  %types = types
  %y = operand
  %op = operation "demo.add"(%x, %y : !pdl.value, !pdl.value) -> (%types : !pdl.range<type>)
  rewrite %op { replace %op with (%x : !pdl.value) }
}
