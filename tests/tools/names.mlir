// RUN: stratir opt %s --allow-unregistered-dialect --keep-names --inline --cse | FileCheck %s
// RUN: stratir opt %s --allow-unregistered-dialect --mlir-use-nameloc-as-prefix -o %t
// RUN: stratir opt %t --allow-unregistered-dialect --keep-names --mlir-print-op-generic | FileCheck %s --check-prefix=LOC
// RUN: stratir opt %s --allow-unregistered-dialect --keep-names --mlir-print-debuginfo --mlir-print-local-scope \
// RUN:   | FileCheck %s --check-prefix=PLACE

func.func private @square(%x: i32) -> i32 {
  %area = arith.muli %x, %x : i32
  return %area : i32
}

// CHECK-LABEL: func.func @kept(%width: i32, %arg1: i32)
// CHECK-NEXT:    %area = arith.muli %width, %width
// CHECK-NEXT:    %area_0 = arith.muli %arg1, %arg1
// CHECK-NEXT:    %lo, %hi = arith.mului_extended %area, %area_0
// CHECK-NEXT:    %pair:2 = "demo.pair"(%lo)
// CHECK-NEXT:    %0 = arith.addi %pair#1, %hi
// PLACE: func.func @kept(%width: i32 loc("width"("late":1:2))
// PLACE: %lo, %hi = {{.*}} loc(fused<"results">["lo"("late":1:2), "hi"("late":1:2)])
func.func @kept(%width: i32 loc(#late), %arg7: i32) -> i32 {
  %a = call @square(%width) : (i32) -> i32
  %b = call @square(%arg7) : (i32) -> i32
  %lo, %hi = arith.mului_extended %a, %b : i32 loc(#late)
  %pair:2 = "demo.pair"(%lo) : (i32) -> (i32, i32)
  %7 = arith.addi %pair#1, %hi : i32
  return %7 : i32
}

// Each is legal, and differs from the others and from the numbered ones.
// LOC: ^bb0(%_0: i32, %_1: i32, %a_b: i32, %a_b_{{[0-9]+}}: i32, %arg5_{{[0-9]+}}: i32, %C3A922A0: i32, %arg{{[0-9]+}}: i32):
func.func @odd(%0: i32 loc("0"), %1: i32 loc("\01"), %2: i32 loc("a b"), %3: i32 loc("a_b"), %4: i32 loc("arg5"),
               %5: i32 loc("é\22\0A\00"), %6: i32) {
  return
}

#late = loc("late":1:2)
