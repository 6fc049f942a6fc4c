// Every subcommand knows bytecode by its magic number.
// RUN: stratir opt %s --emit-bytecode -o %t
// RUN: stratir opt %t --canonicalize | FileCheck %s
// RUN: stratir run %t

// CHECK: arith.constant 0 : i32
func.func @main() -> i32 {
  %seven = arith.constant 7 : i32
  %zero = arith.subi %seven, %seven : i32
  return %zero : i32
}
