// RUN: stratir opt %s --split-input-file --allow-unregistered-dialect --apply-pdl=keep-patterns=false | FileCheck %s

// A handle that is used twice stands for one thing.
// CHECK-LABEL: func.func @shared_handles
// CHECK-NEXT:    "demo.twice"(%arg0) : (i32) -> i32
// CHECK-NEXT:    "demo.add"(%arg0, %arg1)
// CHECK-NEXT:    "demo.add"(%arg0, %arg0) : (i32, i32) -> i64
func.func @shared_handles(%a: i32, %b: i32) {
  %0 = "demo.add"(%a, %a) : (i32, i32) -> i32
  %1 = "demo.add"(%a, %b) : (i32, i32) -> i32
  %2 = "demo.add"(%a, %a) : (i32, i32) -> i64
  return
}

pdl.pattern : benefit(1) {
  %type = type
  %x = operand : %type
  %add = operation "demo.add"(%x, %x : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %add {
    %twice = operation "demo.twice"(%x : !pdl.value)
    replace %add with %twice
  }
}

// -----

// The highest benefit wins, then the first in the file. A pattern with no name competes with the others.
// CHECK-LABEL: func.func @benefits
// CHECK-NEXT:    "demo.first"
// CHECK-NEXT:    "demo.marked"
// CHECK-NEXT:    "demo.marked"
func.func @benefits() {
  "demo.op"() : () -> ()
  "demo.op"() {mark} : () -> ()
  "demo.other"() <{mark}> : () -> ()
  return
}

pdl.pattern : benefit(0) {
  %op = operation "demo.op"
  rewrite %op { %new = operation "demo.low"  replace %op with %new }
}
pdl.pattern : benefit(1) {
  %op = operation "demo.op"
  rewrite %op { %new = operation "demo.first"  replace %op with %new }
}
pdl.pattern : benefit(1) {
  %op = operation "demo.op"
  rewrite %op { %new = operation "demo.second"  replace %op with %new }
}
pdl.pattern : benefit(2) {
  %any = attribute
  %op = operation {"mark" = %any}
  rewrite %op { %new = operation "demo.marked"  replace %op with %new }
}

// -----

// It matters which result an operand is.
// CHECK-LABEL: func.func @results
// CHECK-NEXT:    %[[PAIR:.*]]:2 = "demo.pair"
// CHECK-NEXT:    "demo.use"(%[[PAIR]]#0)
// CHECK-NEXT:    "demo.use"(%arg0)
// CHECK-NEXT:    return
func.func @results(%a: i32) {
  %0:2 = "demo.pair"() : () -> (i32, i32)
  "demo.use"(%0#0) : (i32) -> ()
  "demo.use"(%0#1) : (i32) -> ()
  "demo.use"(%a) : (i32) -> ()
  return
}

pdl.pattern : benefit(1) {
  %types = types : [i32, i32]
  %pair = operation "demo.pair" -> (%types : !pdl.range<type>)
  %second = result 1 of %pair
  %use = operation "demo.use"(%second : !pdl.value)
  rewrite %use { erase %use }
}

// -----

// A property with a default matches as the generic form shows it, and passes to the new op with a discardable attribute.
// CHECK-LABEL: func.func @properties
// CHECK-NEXT:    arith.muli %arg0, %arg0 {tag = 1 : i8} : i32
// CHECK-NEXT:    arith.muli %arg0, %arg0 overflow<nsw> {tag = 2 : i8} : i32
// CHECK-NEXT:    arith.addi %arg0, %arg0 {tag = 3 : i16} : i32
func.func @properties(%a: i32) -> (i32, i32, i32) {
  %0 = arith.addi %a, %a {tag = 1 : i8} : i32
  %1 = arith.addi %a, %a overflow<nsw> {tag = 2 : i8} : i32
  %2 = arith.addi %a, %a {tag = 3 : i16} : i32
  return %0, %1, %2 : i32, i32, i32
}

pdl.pattern : benefit(1) {
  %byte = type : i8
  %tag = attribute : %byte
  %flags = attribute
  %operands = operands
  %type = type
  %add = operation "arith.addi"(%operands : !pdl.range<value>) {"overflowFlags" = %flags, "tag" = %tag} -> (%type : !pdl.type)
  rewrite %add {
    %mul = operation "arith.muli"(%operands : !pdl.range<value>) {"overflowFlags" = %flags, "tag" = %tag}
    replace %add with %mul
  }
}

// -----

// What a constraint gives may be something that the op must have.
// CHECK-LABEL: func.func @constraint_results
// CHECK-NEXT:    "demo.op"() {a = 2 : i64, square = 5 : i64}
// CHECK-NEXT:    return
func.func @constraint_results() {
  "demo.op"() {a = 3, square = 9} : () -> ()
  "demo.op"() {a = 2, square = 5} : () -> ()
  return
}

pdl.pattern : benefit(1) {
  %a = attribute
  %square = apply_native_constraint "mul"(%a, %a : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  %op = operation "demo.op" {"a" = %a, "square" = %square}
  rewrite %op { erase %op }
}
