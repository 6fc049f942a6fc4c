// RUN: stratir opt %s --canonicalize | FileCheck %s

module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>} {
  // CHECK-LABEL: @constants
  // CHECK: return %c2147483647, %true, %c4294967295_i64, %c1
  func.func @constants() -> (index, i1, i64, index) {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %ones = arith.constant -1 : index
    %half = arith.constant 65536 : index
    %quotient = arith.divui %ones, %c2 : index
    %low, %high = arith.mului_extended %half, %half : index
    %square = arith.muli %half, %half : index
    %wraps = arith.cmpi eq, %square, %c0 : index
    %wide = arith.index_castui %ones : index to i64
    return %quotient, %wraps, %wide, %high : index, i1, i64, index
  }

  // CHECK-LABEL: @round_trip
  // CHECK-NEXT: arith.index_cast
  // CHECK-NEXT: arith.index_cast
  func.func @round_trip(%a: i64) -> i64 {
    %narrow = arith.index_cast %a : i64 to index
    %back = arith.index_cast %narrow : index to i64
    return %back : i64
  }

  // CHECK-LABEL: @flags
  // CHECK: arith.addi %arg0, %c4000000000 : index
  func.func @flags(%a: index) -> index {
    %large = arith.constant 2000000000 : index
    %once = arith.addi %a, %large overflow<nsw> : index
    %twice = arith.addi %once, %large overflow<nsw> : index
    return %twice : index
  }
}

module attributes {dlti.dl_spec = #dlti.dl_spec<index = 16 : i64>} {
  // CHECK-LABEL: @sixteen_bits
  // CHECK: index.castu
  func.func @sixteen_bits() -> i32 {
    %ones = index.constant -1
    %wide = index.castu %ones : index to i32
    return %wide : i32
  }
}
