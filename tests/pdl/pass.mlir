// RUN: stratir opt %s '--apply-pdl=file="%S/shifts.mlir"' | FileCheck %s
// RUN: stratir opt %s '--pass-pipeline=builtin.module(func.func(apply-pdl{file="%S/shifts.mlir"}))' | FileCheck %s
// RUN: stratir opt %s --split-input-file --mlir-disable-threading '--apply-pdl=file="%S/shifts.mlir"' | FileCheck %s
// RUN: stratir opt %S/shifts.mlir --emit-bytecode -o %t
// RUN: stratir opt %s '--apply-pdl=file="%t" file="%s"' 2>&1 | FileCheck %s --check-prefixes=EMPTY,CHECK
// RUN: not stratir opt %s '--apply-pdl=file="%S/missing.mlir"' 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not stratir opt %s --apply-pdl=file=rules.pdll 2>&1 | FileCheck %s --check-prefix=PDLL

// The patterns are checked even if the pipeline has nothing to run them on.
// RUN: not stratir opt %s '--pass-pipeline=builtin.module(llvm.func(apply-pdl{file="%S/ops.mlir"}))' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REFUSED

// EMPTY:        pass.mlir:0:0: warning: there is no 'pdl.pattern' here
// MISSING:      error: cannot read the patterns in `{{.*}}missing.mlir`
// PDLL:         error: `rules.pdll` is PDLL: compile it with `mlir-pdll -x=mlir` first
// REFUSED:      ops.mlir:{{[0-9]+}}:3: error: 'pdl.apply_native_constraint' op names the unknown native constraint `no`
// REFUSED-NEXT: apply_native_constraint "no"

// CHECK-LABEL: func.func @eight
// CHECK:         arith.shli %arg0, %c3_i32
func.func @eight(%a: i32) -> i32 {
  %c8 = arith.constant 8 : i32
  %0 = arith.muli %c8, %a : i32
  return %0 : i32
}

// -----

// CHECK-LABEL: func.func @six_and_two
// CHECK:         %[[SIX:.*]] = arith.muli %arg0, %c6_i64
// CHECK:         arith.shli %[[SIX]], %c1_i64
func.func @six_and_two(%a: i64) -> i64 {
  %c6 = arith.constant 6 : i64
  %c2 = arith.constant 2 : i64
  %0 = arith.muli %a, %c6 : i64
  %1 = arith.muli %0, %c2 : i64
  return %1 : i64
}
