// RUN: stratir opt %s --strip-debuginfo --mlir-print-debuginfo --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=loc

// CHECK:      func.func @f(%arg0: i32 loc(unknown))
// CHECK-NEXT:   cf.br {{.*}} loc(unknown)
// CHECK-NEXT: ^bb1(%0: i32 loc(unknown))
// CHECK-NEXT:   return loc(unknown)
// CHECK-COUNT-3: } loc(unknown)
module {
  module {
    func.func @f(%x: i32 loc("x")) {
      cf.br ^next(%x : i32) loc(callsite("a.c":1:1 at "b.c":2:2))
    ^next(%y: i32):
      return
    }
  }
}
