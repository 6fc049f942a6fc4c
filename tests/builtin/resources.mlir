// RUN: stratir opt %s --allow-unregistered-dialect | FileCheck %s --implicit-check-not=unused
// RUN: stratir opt %s --allow-unregistered-dialect | stratir opt --allow-unregistered-dialect | FileCheck %s
// RUN: stratir opt %s --allow-unregistered-dialect --mlir-print-local-scope \
// RUN:   | FileCheck %s --check-prefix=LOCAL --implicit-check-not=_resources

// A blob may come before its use.
{-# dialect_resources: {builtin: {early: "0x0100000007", unused: "0x0100000008"}} #-}

// CHECK: {a = dense_resource<"late one"> : tensor<?xi16>, b = dense_resource<early> : vector<1xi8>}
// LOCAL: dense_resource<early>
"t.op"() {a = dense_resource<"late one"> : tensor<?xi16>, b = dense_resource<early> : vector<1xi8>} : () -> ()
// CHECK: {a = dense_resource<undefined> : tensor<2xf32>, b = dense_resource<empty> : tensor<0xf32>}
"t.op"() {a = dense_resource<undefined> : tensor<2xf32>, b = dense_resource<empty> : tensor<0xf32>} : () -> ()

// Blobs are written in order of first use, and external resources by tool.
// CHECK:      {-#
// CHECK-NEXT:   dialect_resources: {
// CHECK-NEXT:     builtin: {
// CHECK-NEXT:       "late one": "0x40000000AABB",
// CHECK-NEXT:       early: "0x0100000007",
// CHECK-NEXT:       empty: "0x00000000"
// CHECK-NEXT:     }
// CHECK-NEXT:   },
// CHECK-NEXT:   external_resources: {
// CHECK-NEXT:     tool: {
// CHECK-NEXT:       flag: true,
// CHECK-NEXT:       blob: "0x0400000001"
// CHECK-NEXT:     },
// CHECK-NEXT:     other: {
// CHECK-NEXT:       "a key": "text"
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT: #-}
{-#
  external_resources: {tool: {flag: true}, nothing: {}, other: {"a key": "text"}, tool: {blob: "0x0400000001"}},
  dialect_resources: {builtin: {empty: "0x04000000", "late one": "0x40000000aabb"}}
#-}
