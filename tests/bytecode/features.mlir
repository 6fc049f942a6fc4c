// RUN: stratir opt %s --allow-unregistered-dialect --mlir-print-debuginfo -o %t
// RUN: stratir opt %s --allow-unregistered-dialect --emit-bytecode \
// RUN:   | stratir opt --allow-unregistered-dialect --mlir-print-debuginfo | diff - %t
// RUN: stratir opt %S/stable/features.mlirbc --allow-unregistered-dialect --mlir-print-debuginfo \
// RUN:   --mlir-print-local-scope | FileCheck %s
// RUN: not stratir opt %S/stable/features.mlirbc 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: features.mlirbc:0:0: error: at byte {{[0-9]+}}: unknown op `t.

"t.numbers"() {
  narrow = [0 : i0, true, -3 : si4, 255 : ui8, -1 : i9, -9223372036854775808 : i64, 18446744073709551615 : ui64, 7 : index],
  wide = [0 : i65, -1 : i65, 18446744073709551616 : i128, 5 : i4096],
  floats = [1.5 : f4E2M1FN, 1.0 : f8E4M3FN, -2.0 : bf16, 0.5 : tf32, 0x7FC00001 : f32, -0.0, 3.0 : f80, -3.0 : f128],
  arrays = [array<i1: true, false>, array<i16: -1, 2>, array<f64: 1.0>, array<i8>],
  bits = [dense<true> : tensor<9xi1>, dense<[true, false, true, true, false, false, false, false, true]> : tensor<9xi1>],
  dense = [dense<> : tensor<0xi32>, dense<[1, 2]> : vector<2xi3>, dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>, dense<0> : tensor<2xi0>],
  sparse = sparse<[[0, 1]], [5]> : tensor<2x2xi32>
} : () -> ()

"t.strings"() <"opaque properties"> {
  "a \22name\22\0A" = "NUL \00, not UTF-8 \FF, 文字",
  typed = "text" : i32,
  lists = [dense<["a", "b"]> : tensor<2x!t.string>, dense<"same"> : tensor<3x!t.string>],
  symbols = [@a, @a::@b::@"c d"],
  opaque = #t.thing<"x" // distinct 1
  >
} : () -> ()

"t.types"() : () -> (
  none, f16, complex<i8>, tuple<>, (si8) -> (ui8, index), vector<f32>, vector<2x[4]xi1>, tensor<*xf64>, tensor<?x0xi8, "encoded">,
  memref<4xf32>, memref<?x4xf32, strided<[?, 1], offset: 2>, 3>, memref<4xi8, affine_map<(d0) -> (d0 * 2)>>, memref<*xi8>,
  memref<*xi8, 1>, !llvm.struct<"node", (ptr, struct<"node">)>
)

// A distinct attribute keeps its identity, also inside those that are stored as text.
#file = #llvm.di_file<"a.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = true, emissionKind = Full, splitDebugFilename = "a.dwo">
#domain = #llvm.alias_scope_domain<id = distinct[1]<>>
"t.distinct"() {
  a = [distinct[1]<>, distinct[2]<>, distinct[3]<[distinct[2]<>]>, #unit, #llvm.di_module<scope = #unit>],
  b = [#domain, #llvm.alias_scope<id = distinct[4]<>, domain = #domain>]
} : () -> ()

// CHECK: "t.locations"
// CHECK-NEXT: %arg0: i8 loc(unknown), %arg1: i8 loc("a":4000000000:70000)
// CHECK-NEXT: loc(callsite("f"("a":1:2 to :9) at "b":3:4 to 5:6))
// CHECK-NEXT: loc(fused<"why">["a":1:1, "name"])
"t.locations"() ({
^entry(%a: i8 loc(unknown), %b: i8 loc("a":4000000000:70000)):
  "t.op"() {at = loc("a":7:8), nowhere = loc(unknown)} : () -> () loc(callsite("f"("a":1:2 to :9) at "b":3:4 to 5:6))
}) : () -> () loc(fused<"why">["a":1:1, "name"])

"t.resources"() {
  a = [dense_resource<small> : tensor<1xi8>, dense_resource<declared> : tensor<1xi8>, dense_resource<aligned> : tensor<1xi32>]
} : () -> ()

{-#
  dialect_resources: {builtin: {small: "0x0100000007", aligned: "0x1000000001020304"}},
  external_resources: {tool: {flag: true, text: "a\0Ab", blob: "0x08000000FF"}}
#-}
