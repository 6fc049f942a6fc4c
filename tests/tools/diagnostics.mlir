// RUN: not stratir opt %s --split-input-file -o %t 2>&1 | FileCheck %s
// RUN: not stratir opt %s --split-input-file -o %t --mlir-print-op-on-diagnostic 2>&1 | FileCheck %s --check-prefix=OP
// RUN: not stratir opt %s --split-input-file -o %t --mlir-diagnostic-verbosity-level=errors --mlir-disable-diagnostic-notes \
// RUN:   2>&1 | FileCheck %s --check-prefix=QUIET --implicit-check-not=note: --implicit-check-not=warning:

// CHECK:      a.c:1:2: error: 'arith.addi' op needs 2 operands, but has 0
// CHECK-NEXT: b.c:3:4: note: called from
// CHECK-NEXT: c.c:5:6: note: called from
// CHECK-NOT:  note
// OP:    a.c:1:2: note: see current operation: %0 = "arith.addi"()
// QUIET: a.c:1:2: error:
"arith.addi"() : () -> i32 loc(fused[callsite("f"("a.c":1:2) at callsite("b.c":3:4 at "c.c":5:6)), "other.c":7:8])

// -----

// CHECK: warning: {{.*}}stray
"arith.constant"() <{value = 1 : i32, stray}> : () -> i32
