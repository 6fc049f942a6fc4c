// RUN: stratir opt %s | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt | FileCheck %s

// CHECK-LABEL: func.func @branches(%arg0: i1, %arg1: i32) {
// CHECK-NEXT:  cf.assert %arg0, "must \22hold\22" {note}
// CHECK-NEXT:  cf.br ^bb1(%arg1, %arg0 : i32, i1) {note}
// CHECK-NEXT:  ^bb1(%0: i32, %1: i1):
// CHECK-NEXT:  cf.cond_br %1 weights([1, 2]), ^bb1(%0, %arg0 : i32, i1), ^bb2
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:  cf.cond_br %arg0, ^bb2, ^bb1(%arg1, %arg0 : i32, i1) {note}
func.func @branches(%c: i1, %x: i32) {
  cf.assert %c, "must \"hold\"" {note}
  cf.br ^a(%x, %c : i32, i1) {note}
^a(%y: i32, %d: i1):
  cf.cond_br %d weights([1, 2]), ^a(%y, %c : i32, i1), ^b
^b:
  cf.cond_br %c, ^b, ^a(%x, %c : i32, i1) {note}
}

// CHECK-LABEL: func.func @switches(%arg0: i8, %arg1: i1, %arg2: i128, %arg3: ui8) {
// CHECK-NEXT:  cf.switch %arg0 : i8, [
// CHECK-NEXT:  default: ^bb1(%arg0 : i8),
// CHECK-NEXT:  255: ^bb2,
// CHECK-NEXT:  200: ^bb1(%arg0 : i8),
// CHECK-NEXT:  44: ^bb2
// CHECK-NEXT:  ] {note}
// CHECK-NEXT:  ^bb1(%0: i8):
// CHECK-NEXT:  cf.switch %arg1 : i1, [
// CHECK-NEXT:  default: ^bb2,
// CHECK-NEXT:  1: ^bb2,
// CHECK-NEXT:  1: ^bb3
// CHECK-NEXT:  ]
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:  cf.switch %arg2 : i128, [
// CHECK-NEXT:  default: ^bb2,
// CHECK-NEXT:  7: ^bb3
// CHECK-NEXT:  ]
// CHECK-NEXT:  ^bb3:
// CHECK-NEXT:  cf.switch %arg3 : ui8, [
// CHECK-NEXT:  default: ^bb2]
func.func @switches(%a: i8, %b: i1, %c: i128, %u: ui8) {
  cf.switch %a : i8, [default: ^a(%a : i8), -1: ^b, 200: ^a(%a : i8), 300: ^b] {note}
^a(%x: i8):
  cf.switch %b : i1, [default: ^b, 1: ^b, 1: ^c]
^b:
  cf.switch %c : i128, [default: ^b, 7: ^c]
^c:
  cf.switch %u : ui8, [default: ^b]
}
