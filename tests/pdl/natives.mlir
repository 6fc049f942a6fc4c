// RUN: stratir opt %s --allow-unregistered-dialect --apply-pdl=keep-patterns=false | FileCheck %s

// Each op becomes a `demo.is` with what its function gives, or stays if that does not hold.
// CHECK-LABEL: module
// CHECK-NEXT: "demo.is"() {it = -56 : i8}
"demo.add"() {a = 100 : i8, b = 100 : i8} : () -> ()
// CHECK-NEXT: "demo.is"() {it = 3.500000e+00 : f32}
"demo.add"() {a = 1.5 : f32, b = 2.0 : f32} : () -> ()
// CHECK-NEXT: "demo.is"() {it = dense<[6, 7]> : vector<2xi8>}
"demo.add"() {a = dense<[1, 2]> : vector<2xi8>, b = dense<5> : vector<2xi8>} : () -> ()
// CHECK-NEXT: "demo.add"
"demo.add"() {a = 1 : i8, b = 1 : i16} : () -> ()
// CHECK-NEXT: "demo.add"
"demo.add"() {a = "a", b = "b"} : () -> ()
// CHECK-NEXT: "demo.is"() {it = -2 : i8}
"demo.sub"() {a = 1 : i8, b = 3 : i8} : () -> ()
// CHECK-NEXT: "demo.is"() {it = 42 : index}
"demo.mul"() {a = 6 : index, b = 7 : index} : () -> ()
// CHECK-NEXT: "demo.is"() {it = -3 : i8}
"demo.div"() {a = -7 : i8, b = 2 : i8} : () -> ()
// CHECK-NEXT: "demo.is"() {it = 124 : ui8}
"demo.div"() {a = 249 : ui8, b = 2 : ui8} : () -> ()
// CHECK-NEXT: "demo.is"() {it = 2.500000e-01 : f64}
"demo.div"() {a = 1.0 : f64, b = 4.0 : f64} : () -> ()
// CHECK-NEXT: "demo.div"
"demo.div"() {a = 1 : i8, b = 0 : i8} : () -> ()
// CHECK-NEXT: "demo.div"
"demo.div"() {a = -128 : i8, b = -1 : i8} : () -> ()
// CHECK-NEXT: "demo.div"
"demo.div"() {a = 4294967296 : index, b = 2 : index} : () -> ()
// CHECK-NEXT: "demo.is"() {it = -1 : i8}
"demo.rem"() {a = -7 : i8, b = 2 : i8} : () -> ()
// CHECK-NEXT: "demo.is"() {it = 2 : i8}
"demo.and"() {a = 6 : i8, b = 3 : i8} : () -> ()
// CHECK-NEXT: "demo.and"
"demo.and"() {a = 1.0 : f32, b = 1.0 : f32} : () -> ()
// CHECK-NEXT: "demo.is"() {it = 7 : i8}
"demo.or"() {a = 6 : i8, b = 3 : i8} : () -> ()
// CHECK-NEXT: "demo.is"() {it = 5 : i8}
"demo.xor"() {a = 6 : i8, b = 3 : i8} : () -> ()
// CHECK-NEXT: "demo.is"() {it = 12 : i8}
"demo.shl"() {a = 3 : i8, b = 2 : i8} : () -> ()
// CHECK-NEXT: "demo.shl"
"demo.shl"() {a = 3 : i8, b = 8 : i8} : () -> ()
// CHECK-NEXT: "demo.is"() {it = -5 : i8}
"demo.neg"() {a = 5 : i8} : () -> ()
// CHECK-NEXT: "demo.is"() {it = -0.000000e+00 : f32}
"demo.neg"() {a = 0.0 : f32} : () -> ()
// CHECK-NEXT: "demo.is"() {it = 6 : i8}
"demo.log2"() {a = 64 : i8} : () -> ()
// CHECK-NEXT: "demo.log2"
"demo.log2"() {a = -128 : i8} : () -> ()
// CHECK-NEXT: "demo.log2"
"demo.log2"() {a = 6 : i8} : () -> ()
// CHECK-NEXT: "demo.is"() {it = -3 : i32}
"demo.cast"() {a = -3 : i8} : () -> i32
// CHECK-NEXT: "demo.is"() {it = 2.530000e+02 : f32}
"demo.cast"() {a = 253 : ui8} : () -> f32
// CHECK-NEXT: "demo.is"() {it = dense<2> : vector<2xi8>}
"demo.cast"() {a = 2.9 : f32} : () -> vector<2xi8>
// CHECK-NEXT: "demo.cast"
"demo.cast"() {a = 300.0 : f32} : () -> i8
// CHECK-NEXT: "demo.cast"
"demo.cast"() {a = dense<1> : vector<2xi8>} : () -> i8
// CHECK-NEXT: "demo.is"() {it = true}
"demo.less"() {a = -1 : i8, b = 0 : i8} : () -> ()
// CHECK-NEXT: "demo.less"
"demo.less"() {a = 255 : ui8, b = 0 : ui8} : () -> ()
// CHECK-NEXT: "demo.less"
"demo.less"() {a = 0x7FC00000 : f32, b = 1.0 : f32} : () -> ()
// CHECK-NEXT: "demo.is"() {it = true}
"demo.equal"() {a = "x", b = "x"} : () -> ()
// CHECK-NEXT: "demo.equal"
"demo.equal"() {a = 0.0 : f32, b = -0.0 : f32} : () -> ()

pdl.pattern : benefit(1) {
  %a = attribute
  %b = attribute
  %op = operation "demo.add" {"a" = %a, "b" = %b}
  %it = apply_native_constraint "add"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %op { %is = operation "demo.is" {"it" = %it}  erase %op }
}

pdl.pattern : benefit(1) {
  %a = attribute
  %b = attribute
  %op = operation "demo.sub" {"a" = %a, "b" = %b}
  %it = apply_native_constraint "sub"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %op { %is = operation "demo.is" {"it" = %it}  erase %op }
}

pdl.pattern : benefit(1) {
  %a = attribute
  %b = attribute
  %op = operation "demo.mul" {"a" = %a, "b" = %b}
  %it = apply_native_constraint "mul"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %op { %is = operation "demo.is" {"it" = %it}  erase %op }
}

pdl.pattern : benefit(1) {
  %a = attribute
  %b = attribute
  %op = operation "demo.div" {"a" = %a, "b" = %b}
  %it = apply_native_constraint "div"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %op { %is = operation "demo.is" {"it" = %it}  erase %op }
}

pdl.pattern : benefit(1) {
  %a = attribute
  %b = attribute
  %op = operation "demo.rem" {"a" = %a, "b" = %b}
  %it = apply_native_constraint "rem"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %op { %is = operation "demo.is" {"it" = %it}  erase %op }
}

pdl.pattern : benefit(1) {
  %a = attribute
  %b = attribute
  %op = operation "demo.and" {"a" = %a, "b" = %b}
  %it = apply_native_constraint "and"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %op { %is = operation "demo.is" {"it" = %it}  erase %op }
}

pdl.pattern : benefit(1) {
  %a = attribute
  %b = attribute
  %op = operation "demo.or" {"a" = %a, "b" = %b}
  %it = apply_native_constraint "or"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %op { %is = operation "demo.is" {"it" = %it}  erase %op }
}

pdl.pattern : benefit(1) {
  %a = attribute
  %b = attribute
  %op = operation "demo.xor" {"a" = %a, "b" = %b}
  %it = apply_native_constraint "xor"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %op { %is = operation "demo.is" {"it" = %it}  erase %op }
}

pdl.pattern : benefit(1) {
  %a = attribute
  %b = attribute
  %op = operation "demo.shl" {"a" = %a, "b" = %b}
  %it = apply_native_constraint "shl"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %op { %is = operation "demo.is" {"it" = %it}  erase %op }
}

pdl.pattern : benefit(1) {
  %a = attribute
  %op = operation "demo.neg" {"a" = %a}
  %it = apply_native_constraint "neg"(%a : !pdl.attribute) : !pdl.attribute
  rewrite %op { %is = operation "demo.is" {"it" = %it}  erase %op }
}

pdl.pattern : benefit(1) {
  %a = attribute
  %op = operation "demo.log2" {"a" = %a}
  %it = apply_native_constraint "log2"(%a : !pdl.attribute) : !pdl.attribute
  rewrite %op { %is = operation "demo.is" {"it" = %it}  erase %op }
}

pdl.pattern : benefit(1) {
  %a = attribute
  %type = type
  %op = operation "demo.cast" {"a" = %a} -> (%type : !pdl.type)
  %it = apply_native_constraint "cast"(%a, %type : !pdl.attribute, !pdl.type) : !pdl.attribute
  rewrite %op { %is = operation "demo.is" {"it" = %it}  erase %op }
}

pdl.pattern : benefit(1) {
  %a = attribute
  %b = attribute
  %it = attribute = true
  %op = operation "demo.less" {"a" = %a, "b" = %b}
  apply_native_constraint "less"(%a, %b : !pdl.attribute, !pdl.attribute)
  rewrite %op { %is = operation "demo.is" {"it" = %it}  erase %op }
}

pdl.pattern : benefit(1) {
  %a = attribute
  %b = attribute
  %it = attribute = true
  %op = operation "demo.equal" {"a" = %a, "b" = %b}
  apply_native_constraint "equal"(%a, %b : !pdl.attribute, !pdl.attribute)
  rewrite %op { %is = operation "demo.is" {"it" = %it}  erase %op }
}

// CHECK-LABEL: func.func @uses
// CHECK-NEXT:    "demo.value"() {once}
// CHECK-NEXT:    "demo.shared"()
func.func @uses() -> (i8, i8, i8) {
  %0 = "demo.value"() {never} : () -> i8
  %1 = "demo.value"() {once} : () -> i8
  %2 = "demo.value"() {twice} : () -> i8
  return %1, %2, %2 : i8, i8, i8
}

pdl.pattern : benefit(2) {
  %type = type
  %op = operation "demo.value" -> (%type : !pdl.type)
  apply_native_constraint "is_unused"(%op : !pdl.operation)
  rewrite %op { erase %op }
}

pdl.pattern : benefit(1) {
  %type = type
  %op = operation "demo.value" -> (%type : !pdl.type)
  %value = result 0 of %op
  apply_native_constraint "has_one_use"(%value : !pdl.value) {isNegated = true}
  rewrite %op { %shared = operation "demo.shared"  replace %op with %shared }
}
