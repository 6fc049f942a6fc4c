// RUN: stratir opt %s --canonicalize | FileCheck %s

// CHECK:     arith.constant dense<[1.000000e+00, 2.000000e+00]>
// CHECK:     math.absf
// CHECK-NOT: math.absf
func.func @magnitudes() -> (vector<2xf32>, vector<2xf32>) {
  %held = arith.constant dense_resource<pair> : vector<2xf32>
  %0 = math.absf %held : vector<2xf32>
  %absent = arith.constant dense_resource<__elided__> : vector<2xf32>
  %1 = math.absf %absent : vector<2xf32>
  return %0, %1 : vector<2xf32>, vector<2xf32>
}

{-#
  dialect_resources: { builtin: { pair: "0x04000000000080BF00000040" } }
#-}
