// RUN: stratir opt %s --symbol-privatize=exclude=main,table | FileCheck %s
// RUN: stratir opt %s --pass-pipeline='builtin.module(symbol-privatize{exclude={main}},symbol-dce)' \
// RUN:   | FileCheck %s --check-prefix=DCE --implicit-check-not=@

// CHECK: func.func @main
// CHECK: func.func private @helper
// CHECK: memref.global @table
// CHECK: module @inner attributes {sym_visibility = "private"}
// CHECK:   func.func @untouched
// DCE: func.func @main
func.func @main() { return }
func.func nested @helper() { return }
memref.global @table : memref<i32> = dense<0>
module @inner { func.func @untouched() { return } }
