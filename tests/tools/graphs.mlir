// RUN: stratir opt %s -o %t --allow-unregistered-dialect --view-cfg 2>&1 | FileCheck %s
// RUN: stratir opt %s -o %t --allow-unregistered-dialect --view-op-graph 2>&1 | FileCheck %s --check-prefix=OPS

func.func @"a\22\0A\00<b>&lt;"(%c: i1) {
  "demo.holder"() ({
    "demo.use"(%c) {text = #demo.raw<"日本\\N">} : (i1) -> ()
  }) : () -> ()
  cf.cond_br %c, ^next, ^next
^next:
  return
}

// CHECK:          digraph {
// CHECK{LITERAL}: label="func.func @\"a\\22\\0A\\00<b>&amp;lt;\"(%arg0: i1) {...}\l";
// CHECK-NEXT:     [[ENTRY:n[0-9]+]] [label="^bb0(%arg0: i1):\l"
// CHECK:          [[INNER:n[0-9]+]] [label="^bb0:\l"
// CHECK{LITERAL}: #demo.raw<\"日本\\\\N\">
// CHECK:          [[NEXT:n[0-9]+]] [label="^bb1:
// CHECK:          [[ENTRY]] -> [[INNER]] [style=dashed];
// CHECK-NEXT:     [[ENTRY]] -> [[NEXT]] [label=0];
// CHECK-NEXT:     [[ENTRY]] -> [[NEXT]] [label=1];

// OPS:      [[C:n[0-9]+]] [label="%arg0: i1\l", style=rounded];
// OPS:      [[USE:n[0-9]+]] [label="\"demo.use\"(%arg0)
// OPS:      [[BRANCH:n[0-9]+]] [label="cf.cond_br %arg0, ^bb1, ^bb1\l"];
// OPS:      [[C]] -> [[USE]];
// OPS-NEXT: [[C]] -> [[BRANCH]];
