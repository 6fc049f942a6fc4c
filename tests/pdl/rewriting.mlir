// RUN: stratir opt %s --split-input-file --allow-unregistered-dialect --apply-pdl=keep-patterns=false \
// RUN:   --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

// Result types come from the op's own rules, and a new op has the locations of all the matched ones.
// CHECK-LABEL: func.func @inferred
// CHECK-NEXT:    %[[ZERO:.*]] = arith.constant dense<0> : vector<2xi8>
// CHECK-NEXT:    %[[LESS:.*]] = arith.cmpi slt, %arg0, %[[ZERO]] : vector<2xi8> loc(fused["outer", "inner"])
// CHECK-NEXT:    return %[[LESS]]
func.func @inferred(%a: vector<2xi8>) -> vector<2xi1> {
  %0 = "demo.sign"(%a) : (vector<2xi8>) -> i8 loc("inner")
  %1 = "demo.is_set"(%0) : (i8) -> vector<2xi1> loc("outer")
  return %1 : vector<2xi1>
}

pdl.pattern : benefit(1) {
  %x = operand
  %byte = type
  %flags = type
  %sign = operation "demo.sign"(%x : !pdl.value) -> (%byte : !pdl.type)
  %bits = result 0 of %sign
  %is_set = operation "demo.is_set"(%bits : !pdl.value) -> (%flags : !pdl.type)
  rewrite %is_set {
    // It is still used here, but its user goes too.
    erase %sign
    %zeros = attribute = dense<0> : vector<2xi8>
    %constant = operation "arith.constant" {"value" = %zeros}
    %zero = result 0 of %constant
    %slt = attribute = 2
    %less = operation "arith.cmpi"(%x, %zero : !pdl.value, !pdl.value) {"predicate" = %slt}
    replace %is_set with %less
  }
}

// -----

// A value that is itself replaced passes its uses on, and an op that two handles stand for is erased once.
// CHECK-LABEL: func.func @chain
// CHECK-NEXT:    return %arg0
func.func @chain(%a: i32) -> i32 {
  %0 = "demo.copy"(%a) : (i32) -> i32
  %1 = "demo.max"(%0, %0) : (i32, i32) -> i32
  return %1 : i32
}

pdl.pattern : benefit(1) {
  %x = operand
  %type = type
  %left = operation "demo.copy"(%x : !pdl.value) -> (%type : !pdl.type)
  %right = operation "demo.copy"(%x : !pdl.value) -> (%type : !pdl.type)
  %l = result 0 of %left
  %r = result 0 of %right
  %max = operation "demo.max"(%l, %r : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %max {
    replace %left with (%x : !pdl.value)
    replace %right with (%x : !pdl.value)
    replace %max with (%l : !pdl.value)
  }
}

// -----

// A terminator takes the place of another, an op goes with its regions, and a type may change if the users allow it.
// CHECK-LABEL: func.func @structure
// CHECK-NEXT:    %[[WIDE:.*]] = "demo.wide"() : () -> i64
// CHECK-NEXT:    "demo.use"(%[[WIDE]]) : (i64) -> ()
// CHECK-NEXT:    return %arg0
func.func @structure(%a: i32) -> i32 {
  %0 = "demo.scope"() ({
    %1 = "demo.read"() : () -> i32
    "demo.yield"(%1) : (i32) -> ()
  }) : () -> i32
  "demo.use"(%0) : (i32) -> ()
  "demo.return"(%a) : (i32) -> ()
}

pdl.pattern : benefit(1) {
  %values = operands
  %old = operation "demo.return"(%values : !pdl.range<value>)
  rewrite %old {
    %new = operation "func.return"(%values : !pdl.range<value>)
    replace %old with %new
  }
}

pdl.pattern : benefit(1) {
  %i32 = type : i32
  %scope = operation "demo.scope" -> (%i32 : !pdl.type)
  rewrite %scope {
    %i64 = type : i64
    %wide = operation "demo.wide" -> (%i64 : !pdl.type)
    replace %scope with %wide
  }
}

// -----

// A pattern whose native function says no leaves nothing behind, and the next one gets its turn.
// CHECK-LABEL: func.func @declined
// CHECK-NEXT:    "demo.effect"
// CHECK-NEXT:    "demo.quotient"() {value = 4 : i64}
// CHECK-NEXT:    "demo.trap"
// CHECK-NEXT:    return
func.func @declined() {
  "demo.divide"() {by = 3} : () -> ()
  "demo.divide"() {by = 0} : () -> ()
  return
}

pdl.pattern : benefit(2) {
  %by = attribute
  %op = operation "demo.divide" {"by" = %by}
  rewrite %op {
    %effect = operation "demo.effect"
    erase %op
    %twelve = attribute = 12
    %value = apply_native_rewrite "div"(%twelve, %by : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %quotient = operation "demo.quotient" {"value" = %value}
  }
}

pdl.pattern : benefit(1) {
  %op = operation "demo.divide"
  rewrite %op { %trap = operation "demo.trap"  replace %op with %trap }
}
