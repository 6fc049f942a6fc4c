// RUN: stratir opt %s --allow-unregistered-dialect --mlir-print-local-scope | FileCheck %s
// RUN: stratir opt %s --allow-unregistered-dialect --mlir-print-op-generic \
// RUN:   | stratir opt --allow-unregistered-dialect --mlir-print-local-scope | FileCheck %s

// Numbers.
// CHECK: {a = -1 : i8}
"t.op"() {a = 255 : i8} : () -> ()
// CHECK: {a = 16 : i64}
"t.op"() {a = 0x10} : () -> ()
// CHECK: {a = true}
"t.op"() {a = 1 : i1} : () -> ()
// CHECK: {a = -1 : si1}
"t.op"() {a = -1 : si1} : () -> ()
// CHECK: {a = 340282366920938463463374607431768211455 : ui128}
"t.op"() {a = 340282366920938463463374607431768211455 : ui128} : () -> ()
// CHECK: {a = 1.500000e+00 : f64}
"t.op"() {a = 1.5} : () -> ()
// CHECK: {a = 0x7C00 : f16}
"t.op"() {a = 0x7C00 : f16} : () -> ()
// CHECK: {a = [1, 1.000000e+00, 0x7FF0000000000000 : f64, 1 : index, unit]}
"t.op"() {a = [1, 1.000000e+00, 0x7FF0000000000000 : f64, 1 : index, unit]} : () -> ()

// Strings, symbols and dictionaries.
// CHECK: {a = "a\0A\22\C3\A9"}
"t.op"() {a = "a\n\"é"} : () -> ()
// CHECK: {a = "a" : i32}
"t.op"() {a = "a" : i32} : () -> ()
// CHECK: {a = @a::@"b c"}
"t.op"() {a = @a::@"b c"} : () -> ()
// CHECK: {a = [{"a b", b = 1 : i64}]}
"t.op"() {a = [{b = 1, "a b"}]} : () -> ()
// CHECK: {a = [distinct[0]<1 : i64>, distinct[1]<>, distinct[0]<1 : i64>]}
"t.op"() {a = [distinct[7]<1>, distinct[3]<>, distinct[7]<1>]} : () -> ()

// Types.
// CHECK: {a = tensor<0x4x?xf8E4M3FN, "encoding">}
"t.op"() {a = tensor<0x4 x ? x f8E4M3FN, "encoding">} : () -> ()
// CHECK: {a = tensor<*xcomplex<f32>>}
"t.op"() {a = tensor<*xcomplex<f32>>} : () -> ()
// CHECK: {a = vector<[2]x4xindex>}
"t.op"() {a = vector<[2]x4xindex>} : () -> ()
// CHECK: {a = memref<*xvector<f16>, 1 : i32>}
"t.op"() {a = memref<*xvector<f16>, 1 : i32>} : () -> ()
// CHECK: {a = tuple<none, tuple<>>}
"t.op"() {a = tuple<none, tuple<>>} : () -> ()
// CHECK: {a = (i1) -> ((i2) -> i3)}
"t.op"() {a = (i1) -> ((i2) -> (i3))} : () -> ()

// What belongs to unregistered dialects is kept as text.
// CHECK: {a = !t.name<(a -> b)>}
"t.op"() {a = !t<name<(a -> b)>>} : () -> ()
// CHECK: {a = #t<"x // y"> : i32}
"t.op"() {a = #t<"x // y"> : i32} : () -> ()

// Locations.
// CHECK: {a = loc("f":1:2 to :5)}
"t.op"() {a = loc("f":1:2 to 1:5)} : () -> ()
// CHECK: {a = loc("f":3:0)}
"t.op"() {a = loc("f":3)} : () -> ()
// CHECK: {a = loc(callsite("a" at "b"("f":1:1)))}
"t.op"() {a = loc(callsite("a"(unknown) at "b"("f":1:1)))} : () -> ()
// CHECK: {a = loc(fused["a", "b"])}
"t.op"() {a = loc(fused["a", unknown, fused["b", "a"]])} : () -> ()
// CHECK: {a = loc(fused<"m">["a", fused["b", "c"]])}
"t.op"() {a = loc(fused<"m">[fused<"m">["a"], fused["b", "c"]])} : () -> ()
