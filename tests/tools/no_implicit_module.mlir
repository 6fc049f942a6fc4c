// RUN: not stratir opt %s --no-implicit-module --split-input-file --output-split-marker=NEXT --cse --verify-roundtrip \
// RUN:   | FileCheck %s --implicit-check-not=module
// RUN: not stratir opt %s --no-implicit-module --split-input-file -o %t 2>&1 | FileCheck %s --check-prefix=ERROR

// CHECK:      func.func @f() {
// CHECK-NEXT:   return
func.func @f() {
  %dead = arith.constant 1 : i32
  return
}

// -----

// CHECK:      NEXT
// CHECK-NEXT: module {
// CHECK-NEXT:   func.func private @g()
module { func.func private @g() }

// -----

// ERROR: error: with no implicit module, a file must hold 1 op at the top, but this has 2
func.func private @g()
func.func private @h()
