// RUN: stratir opt %s --view-op-graph='print-attrs=false' 2>&1 | FileCheck %s --check-prefix=TYPES
// RUN: stratir opt %s --view-op-graph='print-result-types=false' 2>&1 | FileCheck %s --check-prefix=ATTRS
// RUN: stratir opt %s --view-op-graph='max-label-len=10' 2>&1 | FileCheck %s --check-prefix=CUT
// RUN: stratir opt %s --view-op-graph='print-data-flow-edges=false print-control-flow-edges' 2>&1 | FileCheck %s --check-prefix=EDGES

// TYPES: label="%c7_i32 = arith.constant() : i32\l"
// ATTRS: label="%c7_i32 = arith.constant() {value = 7 : i32}\l"
// CUT: label="%c7_i32 = ...\l"
// EDGES: [style=dashed];
// EDGES-NEXT: }
func.func @f() -> i32 {
  %x = arith.constant 7 : i32
  return %x : i32
}
