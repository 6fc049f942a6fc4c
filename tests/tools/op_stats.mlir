// RUN: stratir opt %s -o %t --allow-unregistered-dialect --print-op-stats 2>&1 | FileCheck %s
// RUN: stratir opt %s -o %t --allow-unregistered-dialect --print-op-stats=json 2>&1 | FileCheck %s --check-prefix=JSON

// CHECK:      Operations encountered:
// CHECK-NEXT: -----------------------
// CHECK-NEXT: arith.constant , 2
// CHECK-NEXT: builtin.module , 1
// CHECK-NEXT: demo."odd" , 1
// JSON:      {
// JSON-NEXT:   "arith.constant" : 2,
// JSON-NEXT:   "builtin.module" : 1,
// JSON-NEXT:   "demo.\u0022odd\u0022" : 1
// JSON-NEXT: }
"demo.\22odd\22"() ({
  %0 = arith.constant 0 : i8
  %1 = arith.constant 1 : i8
}) : () -> ()
