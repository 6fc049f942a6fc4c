// RUN: stratir opt %s -o %t --pass-pipeline='builtin.module(func.func(cse),symbol-dce)' \
// RUN:   --mlir-print-ir-before=cse --mlir-print-ir-after=dce,symbol-dce 2>&1 | FileCheck %s --implicit-check-not=Dump
// RUN: stratir opt %s -o %t -O --mlir-print-ir-after-change 2>&1 | FileCheck %s --check-prefix=CHANGE --implicit-check-not=Dump
// RUN: stratir opt %s -o %t --pass-pipeline='any(any(cse))' --mlir-print-ir-after-all --mlir-print-ir-module-scope 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SCOPE
// RUN: not stratir opt %s --mlir-print-ir-after=cs 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: stratir opt %s -o %t -O --mlir-pass-statistics --dump-pass-pipeline 2>&1 | FileCheck %s --check-prefix=COUNT

func.func @first() {
  return
}

func.func @second() {
  %0 = arith.constant 1 : i32
  return
}

// CHECK:      // -----// IR Dump Before CSE (cse) //----- //
// CHECK-NEXT: func.func @first
// CHECK:      // -----// IR Dump Before CSE (cse) //----- //
// CHECK-NEXT: func.func @second
// CHECK-NEXT:   arith.constant
// CHECK:      // -----// IR Dump After SymbolDCE (symbol-dce) //----- //
// CHECK-NEXT: module {

// CHANGE:      IR Dump After Canonicalizer (canonicalize)
// CHANGE-NEXT: func.func @second
// CHANGE-NEXT:   return
// CHANGE:      IR Dump After Optimize (optimize)

// SCOPE:      IR Dump After CSE (cse) ('func.func' operation: @first)
// SCOPE-NEXT: module {
// SCOPE:        arith.constant
// SCOPE:      IR Dump After CSE (cse) ('func.func' operation: @second)
// SCOPE-NOT:    arith.constant

// UNKNOWN: names the unknown pass `cs`; did you mean `cse`?

// COUNT:      builtin.module(optimize)
// COUNT:      canonicalize
// COUNT:        (S) 1 ops-removed
// COUNT:      optimize
// COUNT-NEXT:   (S) 1 runs
