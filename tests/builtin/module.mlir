// RUN: stratir opt %s --allow-unregistered-dialect | FileCheck %s

// Ops with no module around them get one, and its block is a graph: a use may come first.
// CHECK:      module {
// CHECK-NEXT:   "demo.use"(%0) : (i32) -> ()
// CHECK-NEXT:   %0 = unrealized_conversion_cast to i32
// CHECK-NEXT:   module @inner attributes {demo.flag} {
// CHECK-NEXT:   }
"demo.use"(%late) : (i32) -> ()
%late = builtin.unrealized_conversion_cast to i32
builtin.module @inner attributes {demo.flag} {}
