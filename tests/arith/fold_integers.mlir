// RUN: stratir opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @merged_flags_that_hold
// CHECK-NEXT:  %c17_i8 = arith.constant 17 : i8
// CHECK-NEXT:  %0 = arith.addi %arg0, %c17_i8 overflow<nsw> : i8
// CHECK-NEXT:  return %0 : i8
func.func @merged_flags_that_hold(%x: i8) -> i8 {
  %a = arith.constant 9 : i8
  %b = arith.constant 8 : i8
  %0 = arith.addi %x, %a overflow<nsw, nuw> : i8
  %1 = arith.addi %0, %b overflow<nsw> : i8
  return %1 : i8
}

// CHECK-LABEL: @merged_constant_overflows
// CHECK-NEXT:  %c-86_i8 = arith.constant -86 : i8
// CHECK-NEXT:  %0 = arith.addi %arg0, %c-86_i8 overflow<nuw> : i8
// CHECK-NEXT:  return %0 : i8
func.func @merged_constant_overflows(%x: i8) -> i8 {
  %a = arith.constant 90 : i8
  %b = arith.constant 80 : i8
  %0 = arith.addi %x, %a overflow<nsw, nuw> : i8
  %1 = arith.addi %0, %b overflow<nsw, nuw> : i8
  return %1 : i8
}

// CHECK-LABEL: @merged_differences
// CHECK-NEXT:  %c13_i32 = arith.constant 13 : i32
// CHECK-NEXT:  %c7_i32 = arith.constant 7 : i32
// CHECK-NEXT:  %0 = arith.addi %arg0, %c7_i32 : i32
// CHECK-NEXT:  %1 = arith.subi %arg0, %c13_i32 : i32
// CHECK-NEXT:  %2 = arith.subi %c13_i32, %arg0 : i32
// CHECK-NEXT:  return %0, %1, %2 : i32, i32, i32
func.func @merged_differences(%x: i32) -> (i32, i32, i32) {
  %a = arith.constant 3 : i32
  %b = arith.constant 10 : i32
  %0 = arith.subi %a, %x : i32
  %1 = arith.subi %b, %0 : i32
  %2 = arith.subi %x, %a : i32
  %3 = arith.subi %2, %b : i32
  %4 = arith.addi %0, %b : i32
  return %1, %3, %4 : i32, i32, i32
}

// CHECK-LABEL: @merged_factors
// CHECK-NEXT:  %c9 = arith.constant 9 : index
// CHECK-NEXT:  %0 = arith.muli %arg0, %c9 : index
// CHECK-NEXT:  return %0 : index
func.func @merged_factors(%x: index) -> index {
  %a = arith.constant 3 : index
  %0 = arith.muli %a, %x : index
  %1 = arith.muli %0, %a : index
  return %1 : index
}

// CHECK-LABEL: @negations
// CHECK-NEXT:  %c0_i32 = arith.constant 0 : i32
// CHECK-NEXT:  %0 = arith.subi %arg0, %arg1 : i32
// CHECK-NEXT:  %1 = arith.subi %c0_i32, %arg1 overflow<nsw> : i32
// CHECK-NEXT:  return %0, %1 : i32, i32
func.func @negations(%x: i32, %y: i32) -> (i32, i32) {
  %m = arith.constant -1 : i32
  %0 = arith.muli %y, %m overflow<nsw> : i32
  %1 = arith.addi %0, %x overflow<nsw> : i32
  %2 = arith.subi %x, %y overflow<nsw> : i32
  %3 = arith.subi %2, %x overflow<nsw> : i32
  return %1, %3 : i32, i32
}

// CHECK-LABEL: @cancellations
// CHECK-NEXT:  %0 = arith.muli %arg0, %arg1 overflow<nuw> : i32
// CHECK-NEXT:  %1 = arith.divsi %0, %arg1 : i32
// CHECK-NEXT:  return %arg1, %arg0, %arg0, %1 : i32, i32, i32, i32
func.func @cancellations(%x: i32, %y: i32) -> (i32, i32, i32, i32) {
  %0 = arith.addi %x, %y : i32
  %1 = arith.subi %0, %x : i32
  %2 = arith.xori %x, %y : i32
  %3 = arith.xori %y, %2 : i32
  %4 = arith.muli %x, %y overflow<nuw> : i32
  %5 = arith.divui %4, %y : i32
  %6 = arith.divsi %4, %y : i32
  return %1, %3, %5, %6 : i32, i32, i32, i32
}

// CHECK-LABEL: @undefined_stays
// CHECK-NEXT:  %c-128_i8 = arith.constant -128 : i8
// CHECK-NEXT:  %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT:  %c0_i8 = arith.constant 0 : i8
// CHECK-NEXT:  %0 = arith.divsi %c-128_i8, %c-1_i8 : i8
// CHECK-NEXT:  %1 = arith.remui %c-1_i8, %c0_i8 : i8
// CHECK-NEXT:  %2 = arith.shli %c-1_i8, %c-128_i8 : i8
// CHECK-NEXT:  return %0, %1, %2 : i8, i8, i8
func.func @undefined_stays() -> (i8, i8, i8) {
  %min = arith.constant -128 : i8
  %m = arith.constant -1 : i8
  %z = arith.constant 0 : i8
  %0 = arith.divsi %min, %m : i8
  %1 = arith.remui %m, %z : i8
  %2 = arith.shli %m, %min : i8
  return %0, %1, %2 : i8, i8, i8
}

// CHECK-LABEL: @dense_and_splat
// CHECK-NEXT:  %cst = arith.constant dense<[3, -4]> : vector<2xi8>
// CHECK-NEXT:  %cst_0 = arith.constant dense<[2, -7]> : vector<2xi8>
// CHECK-NEXT:  return %cst, %cst_0 : vector<2xi8>, vector<2xi8>
func.func @dense_and_splat() -> (vector<2xi8>, vector<2xi8>) {
  %a = arith.constant dense<[7, -7]> : vector<2xi8>
  %b = arith.constant dense<2> : vector<2xi8>
  %0 = arith.floordivsi %a, %b : vector<2xi8>
  %1 = arith.cmpi slt, %a, %b : vector<2xi8>
  %2 = arith.select %1, %a, %b : vector<2xi1>, vector<2xi8>
  return %0, %2 : vector<2xi8>, vector<2xi8>
}

// CHECK-LABEL: @unknown_shape
// CHECK-NEXT:  %cst = arith.constant dense<0> : vector<[2]xi8>
// CHECK-NEXT:  %0 = arith.subi %arg0, %arg0 : tensor<?xi8>
// CHECK-NEXT:  return %0, %cst : tensor<?xi8>, vector<[2]xi8>
func.func @unknown_shape(%t: tensor<?xi8>, %v: vector<[2]xi8>) -> (tensor<?xi8>, vector<[2]xi8>) {
  %0 = arith.subi %t, %t : tensor<?xi8>
  %1 = arith.subi %v, %v : vector<[2]xi8>
  return %0, %1 : tensor<?xi8>, vector<[2]xi8>
}

// CHECK-LABEL: @wide
// CHECK-NEXT:  %c340282366920938463463374607431768211456_i200 = arith.constant 340282366920938463463374607431768211456 : i200
// CHECK-NEXT:  return %c340282366920938463463374607431768211456_i200 : i200
func.func @wide() -> i200 {
  %a = arith.constant 18446744073709551616 : i200
  %0 = arith.muli %a, %a : i200
  return %0 : i200
}

// CHECK-LABEL: @extended
// CHECK-NEXT:  %c-100_i8 = arith.constant -100 : i8
// CHECK-NEXT:  %c0_i8 = arith.constant 0 : i8
// CHECK-NEXT:  %0 = arith.cmpi slt, %arg0, %c0_i8 : i8
// CHECK-NEXT:  %1 = arith.extsi %0 : i1 to i8
// CHECK-NEXT:  %2 = arith.addi %arg0, %arg1 : i8
// CHECK-NEXT:  return %1, %c-100_i8, %2 : i8, i8, i8
func.func @extended(%x: i8, %y: i8) -> (i8, i8, i8) {
  %one = arith.constant 1 : i8
  %k = arith.constant -56 : i8
  %0:2 = arith.mulsi_extended %x, %one : i8
  %1:2 = arith.mului_extended %k, %k : i8
  %2:2 = arith.addui_extended %x, %y : i8, i1
  return %0#1, %1#1, %2#0 : i8, i8, i8
}

// CHECK-LABEL: @narrowed
// CHECK-NEXT:  %0 = arith.andi %arg0, %arg1 : i8
// CHECK-NEXT:  %1 = arith.extsi %0 : i8 to i32
// CHECK-NEXT:  %2 = arith.cmpi eq, %arg0, %arg1 : i8
// CHECK-NEXT:  return %1, %2 : i32, i1
func.func @narrowed(%x: i8, %y: i8) -> (i32, i1) {
  %0 = arith.extsi %x : i8 to i32
  %1 = arith.extsi %y : i8 to i32
  %2 = arith.andi %0, %1 : i32
  %3 = arith.cmpi ne, %0, %1 : i32
  %t = arith.constant true
  %4 = arith.xori %3, %t : i1
  return %2, %4 : i32, i1
}

// CHECK-LABEL: @selects
// CHECK-NEXT:  %true = arith.constant true
// CHECK-NEXT:  %0 = arith.select %arg0, %arg2, %arg1 : i32
// CHECK-NEXT:  %1 = arith.xori %arg0, %true : i1
// CHECK-NEXT:  %2 = arith.extui %1 : i1 to i32
// CHECK-NEXT:  return %0, %2, %arg2 : i32, i32, i32
func.func @selects(%c: i1, %x: i32, %y: i32, %z: i32) -> (i32, i32, i32) {
  %t = arith.constant true
  %0 = arith.xori %c, %t : i1
  %1 = arith.select %c, %y, %z : i32
  %2 = arith.select %0, %x, %1 : i32
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %3 = arith.select %c, %k0, %k1 : i32
  %4 = arith.cmpi eq, %x, %y : i32
  %5 = arith.select %4, %x, %y : i32
  return %2, %3, %5 : i32, i32, i32
}

// CHECK-LABEL: @constant_goes_right
// CHECK-NEXT:  %c4_i32 = arith.constant 4 : i32
// CHECK-NEXT:  %0 = arith.cmpi ugt, %arg0, %c4_i32 : i32
// CHECK-NEXT:  return %0 : i1
func.func @constant_goes_right(%x: i32) -> i1 {
  %k = arith.constant 4 : i32
  %0 = arith.cmpi ult, %k, %x : i32
  return %0 : i1
}
