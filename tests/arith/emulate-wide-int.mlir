// RUN: stratir opt %s --arith-emulate-wide-int | FileCheck %s
// RUN: stratir opt %s "--pass-pipeline=builtin.module(func.func(arith-emulate-wide-int))" | FileCheck %s --check-prefix=NESTED
// RUN: not stratir opt %s --arith-emulate-wide-int=widest-int-supported=24 2>&1 | FileCheck %s --check-prefix=ODD
// RUN: not stratir opt %s --arith-emulate-wide-int=widest-int-supported=2 2>&1 | FileCheck %s --check-prefix=MANY

// The results are checked in the test `expansions` of the command.

// ODD: a power of two that is at least 2, not 24
// MANY: has an i256, which would take more than 64 parts of i2

// CHECK: func.func private @foreign(i64) -> i64
func.func private @foreign(i64) -> i64

// CHECK-LABEL: func.func @sum(%arg0: vector<2xi32>, %arg1: vector<6xi32>) -> (vector<2xi32>, vector<6xi32>)
// CHECK-NOT:     i64
// CHECK:         arith.addui_extended
// CHECK-NOT:     i64
// CHECK:         return
// NESTED-LABEL: func.func @sum(%arg0: i64, %arg1: vector<3xi64>)
// NESTED:         arith.addui_extended
func.func @sum(%x: i64, %v: vector<3xi64>) -> (i64, vector<3xi64>) {
  %0 = arith.addi %x, %x : i64
  return %0, %v : i64, vector<3xi64>
}

// CHECK-LABEL: func.func @very_wide(%arg0: vector<8xi32>)
func.func @very_wide(%x: i256) {
  return
}

// CHECK-LABEL: func.func @callback(%arg0: i64)
func.func @callback(%x: i64) {
  return
}

// CHECK-LABEL: func.func @main() -> i64
// CHECK:         call @foreign({{.*}}) : (i64) -> i64
// CHECK:         call @sum({{.*}}) : (vector<2xi32>, vector<6xi32>)
func.func @main() -> i64 {
  %address = func.constant @callback : (i64) -> ()
  %x = arith.constant 0x100000002 : i64
  %v = arith.constant dense_resource<lanes> : vector<3xi64>
  %0 = call @foreign(%x) : (i64) -> i64
  %1:2 = call @sum(%0, %v) : (i64, vector<3xi64>) -> (i64, vector<3xi64>)
  return %1#0 : i64
}

{-#
  dialect_resources: { builtin: { lanes: "0x08000000010000000200000003000000040000000500000006000000" } }
#-}
