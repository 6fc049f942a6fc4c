// RUN: stratir opt %s --irdl-file=%S/money.irdl --split-input-file --verify-diagnostics --apply-pdl | FileCheck %s

// A dialect is lowered one op at a time, though its ops have operands of the wrong type in between.
// CHECK-LABEL: func.func @lowered
// CHECK-NEXT:    %[[SUM:.*]] = arith.constant 25 : i32
// CHECK-NEXT:    return %[[SUM]]
func.func @lowered() -> i32 {
  %0 = "money.coin"() {worth = 5} : () -> !money.cents
  %1 = "money.coin"() {worth = 20} : () -> !money.cents
  %2 = "money.add"(%0, %1) : (!money.cents, !money.cents) -> !money.cents
  %3 = "money.count"(%2) : (!money.cents) -> i32
  return %3 : i32
}

pdl.pattern : benefit(1) {
  %cents = type : !money.cents
  %worth = attribute
  %coin = operation "money.coin" {"worth" = %worth} -> (%cents : !pdl.type)
  rewrite %coin {
    %i32 = type : i32
    %value = apply_native_rewrite "cast"(%worth, %i32 : !pdl.attribute, !pdl.type) : !pdl.attribute
    %constant = operation "arith.constant" {"value" = %value}
    replace %coin with %constant
  }
}

pdl.pattern : benefit(1) {
  %terms = operands
  %type = type
  %add = operation "money.add"(%terms : !pdl.range<value>) -> (%type : !pdl.type)
  rewrite %add { %new = operation "arith.addi"(%terms : !pdl.range<value>)  replace %add with %new }
}

pdl.pattern : benefit(1) {
  %amount = operand
  %type = type
  %count = operation "money.count"(%amount : !pdl.value) -> (%type : !pdl.type)
  rewrite %count { replace %count with (%amount : !pdl.value) }
}

// -----

// The groups and the inferred types of a loaded op serve as those of any other.
// CHECK-LABEL: func.func @groups
// CHECK-NEXT:    %[[SUM:.*]] = "money.add"(%arg0, %arg1)
// CHECK-NEXT:    "money.trade"(%arg2, %arg2, %arg2, %[[SUM]]) {operandSegmentSizes = array<i32: 3, 1>}
func.func @groups(%a: !money.cents, %b: !money.cents, %c: !money.cents) {
  "money.trade"(%a, %b, %c, %c, %c) {fair, operandSegmentSizes = array<i32: 2, 3>}
      : (!money.cents, !money.cents, !money.cents, !money.cents, !money.cents) -> ()
  return
}

pdl.pattern : benefit(1) {
  %given = operands
  %taken = operands
  %fair = attribute
  %trade = operation "money.trade"(%given, %taken : !pdl.range<value>, !pdl.range<value>) {"fair" = %fair}
  rewrite %trade {
    %add = operation "money.add"(%given : !pdl.range<value>)
    %sum = result 0 of %add
    %new = operation "money.trade"(%taken, %sum : !pdl.range<value>, !pdl.value)
    erase %trade
  }
}

// -----

func.func @left_behind() -> i32 {
  %0 = "money.coin"() {worth = 5} : () -> !money.cents
  // expected-error @+2 {{'money.count' op}}
  // expected-note @+1 {{a pattern changed this op, and none went on to replace it}}
  %1 = "money.count"(%0) : (!money.cents) -> i32
  return %1 : i32
}

pdl.pattern : benefit(1) {
  %type = type
  %worth = attribute
  %coin = operation "money.coin" {"worth" = %worth} -> (%type : !pdl.type)
  rewrite %coin { %new = operation "arith.constant" {"value" = %worth}  replace %coin with %new }
}
