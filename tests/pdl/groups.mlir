// RUN: stratir opt %s --split-input-file --allow-unregistered-dialect --apply-pdl=keep-patterns=false | FileCheck %s

// One range takes what the single handles leave, wherever it is.
// CHECK-LABEL: func.func @one_range
// CHECK-NEXT:    "demo.out"(%arg3, %arg1, %arg2, %arg0)
// CHECK-NEXT:    "demo.out"(%arg1, %arg0)
// CHECK-NEXT:    "demo.in"(%arg0)
func.func @one_range(%a: i8, %b: i16, %c: i32, %d: i64) {
  "demo.in"(%a, %b, %c, %d) : (i8, i16, i32, i64) -> ()
  "demo.in"(%a, %b) : (i8, i16) -> ()
  "demo.in"(%a) : (i8) -> ()
  return
}

pdl.pattern : benefit(1) {
  %first = operand
  %middle = operands
  %last = operand
  %in = operation "demo.in"(%first, %middle, %last : !pdl.value, !pdl.range<value>, !pdl.value)
  rewrite %in {
    %tail = range %middle, %first : !pdl.range<value>, !pdl.value
    %out = operation "demo.out"(%last, %tail : !pdl.value, !pdl.range<value>)
    replace %in with %out
  }
}

// -----

// Several ranges follow the op's segment sizes, and a new op gets those of its handles.
// CHECK-LABEL: func.func @segments
// CHECK-NEXT:    memref.alloc(%arg0, %arg1)[%arg2] : memref<?x?xf32, strided<[?, 1]>>
func.func @segments(%a: index, %b: index, %c: index) -> memref<?x?xf32, strided<[?, 1]>> {
  %0 = memref.alloca(%a, %b)[%c] : memref<?x?xf32, strided<[?, 1]>>
  return %0 : memref<?x?xf32, strided<[?, 1]>>
}

pdl.pattern : benefit(1) {
  %sizes = operands
  %symbols = operands
  %type = type
  %stack = operation "memref.alloca"(%sizes, %symbols : !pdl.range<value>, !pdl.range<value>) -> (%type : !pdl.type)
  rewrite %stack {
    %heap = operation "memref.alloc"(%sizes, %symbols : !pdl.range<value>, !pdl.range<value>)
    replace %stack with %heap
  }
}

// -----

// An unregistered op has groups if it states sizes that add up.
// CHECK-LABEL: func.func @stated
// CHECK-NEXT:    "demo.out"(%arg2, %arg0, %arg1)
// CHECK-NEXT:    "demo.in"(%arg0, %arg1, %arg2) {operandSegmentSizes = array<i32: 5, -2>}
// CHECK-NEXT:    "demo.in"(%arg0, %arg1, %arg2) :
func.func @stated(%a: i8, %b: i8, %c: i8) {
  "demo.in"(%a, %b, %c) <{operandSegmentSizes = array<i32: 2, 1>}> : (i8, i8, i8) -> ()
  "demo.in"(%a, %b, %c) {operandSegmentSizes = array<i32: 5, -2>} : (i8, i8, i8) -> ()
  "demo.in"(%a, %b, %c) : (i8, i8, i8) -> ()
  return
}

pdl.pattern : benefit(1) {
  %left = operands
  %right = operands
  %in = operation "demo.in"(%left, %right : !pdl.range<value>, !pdl.range<value>)
  rewrite %in {
    %out = operation "demo.out"(%right, %left : !pdl.range<value>, !pdl.range<value>)
    replace %in with %out
  }
}

// -----

// A group of results is a field of a registered op, and else follows the pattern's list of types.
// CHECK-LABEL: func.func @result_groups
// CHECK-NEXT:    %[[LOW:.*]] = arith.muli %arg0, %arg1
// CHECK-NEXT:    %[[MANY:.*]]:3 = "demo.many"
// CHECK-NEXT:    "demo.last"(%[[MANY]]#2)
// CHECK-NEXT:    return %[[LOW]]
func.func @result_groups(%a: i32, %b: i32) -> i32 {
  %low, %high = arith.mulsi_extended %a, %b : i32
  %0 = "demo.copy"(%low) : (i32) -> i32
  %1:3 = "demo.many"() : () -> (i1, i8, f32)
  "demo.use"(%1#0, %1#1) : (i1, i8) -> ()
  return %0 : i32
}

pdl.pattern : benefit(1) {
  %factors = operands
  %types = types
  %type = type
  %wide = operation "arith.mulsi_extended"(%factors : !pdl.range<value>) -> (%types : !pdl.range<type>)
  %low = results 0 of %wide -> !pdl.value
  %copy = operation "demo.copy"(%low : !pdl.value) -> (%type : !pdl.type)
  rewrite %copy {
    %narrow = operation "arith.muli"(%factors : !pdl.range<value>)
    replace %copy with %narrow
  }
}

pdl.pattern : benefit(1) {
  %leading = types
  %f32 = type : f32
  %many = operation "demo.many" -> (%leading, %f32 : !pdl.range<type>, !pdl.type)
  %group = results 0 of %many -> !pdl.range<value>
  %use = operation "demo.use"(%group : !pdl.range<value>)
  rewrite %use {
    %last = results 1 of %many -> !pdl.value
    %new = operation "demo.last"(%last : !pdl.value)
    erase %use
  }
}

// -----

// PDLL writes `op<demo.add>(op<demo.zero>, op<demo.pair>)` so, if it does not know the ops.
// CHECK-LABEL: func.func @ranges_of_results
// CHECK-NEXT:    %[[ZERO:.*]] = "demo.zero"
// CHECK-NEXT:    %[[PAIR:.*]]:2 = "demo.pair"
// CHECK-NEXT:    "demo.add"(%[[ZERO]], %[[PAIR]]#0)
// CHECK-NEXT:    return
func.func @ranges_of_results() {
  %0 = "demo.zero"() : () -> i8
  %1:2 = "demo.pair"() : () -> (i8, i8)
  "demo.add"(%0, %1#0, %1#1) : (i8, i8, i8) -> ()
  "demo.add"(%0, %1#0) : (i8, i8) -> ()
  return
}

pdl.pattern : benefit(1) {
  %one = types
  %two = types
  %zero = operation "demo.zero" -> (%one : !pdl.range<type>)
  %pair = operation "demo.pair" -> (%two : !pdl.range<type>)
  %left = results of %zero
  %right = results of %pair
  %add = operation "demo.add"(%left, %right : !pdl.range<value>, !pdl.range<value>)
  rewrite %add { erase %add }
}
