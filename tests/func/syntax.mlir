// RUN: stratir opt %s | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt | FileCheck %s

// CHECK-LABEL: func.func private @declared(i32 {a.b}, f32) -> (i1 {a.c = 1 : i8}, index)
func.func private @declared(i32 {a.b}, f32) -> (i1 {a.c = 1 : i8}, index)

// CHECK-LABEL: func.func nested @higher() -> ((i32) -> i32)
func.func nested @higher() -> ((i32) -> i32)

// CHECK-LABEL: func.func @identity(%arg0: i32 {a.b}) -> i32 attributes {no_inline, other} {
// CHECK-NEXT:  return %arg0 : i32
func.func @identity(%arg0: i32 {a.b}) -> i32 attributes {no_inline, other} {
  return %arg0 : i32
}

// CHECK-LABEL: func.func @calls(%arg0: i32, %arg1: f32) {
// CHECK-NEXT:  %0:2 = call @declared(%arg0, %arg1) {no_inline} : (i32, f32) -> (i1, index)
// CHECK-NEXT:  %f = constant @identity : (i32) -> i32
// CHECK-NEXT:  %1 = call_indirect %f(%arg0) {arg_attrs = [{a.b}]} : (i32) -> i32
// CHECK-NEXT:  call @calls(%1, %arg1) : (i32, f32) -> ()
// CHECK-NEXT:  return {note}
func.func @calls(%arg0: i32, %arg1: f32) {
  %0:2 = call @declared(%arg0, %arg1) {no_inline} : (i32, f32) -> (i1, index)
  %f = constant @identity : (i32) -> i32
  %1 = call_indirect %f(%arg0) {arg_attrs = [{a.b}]} : (i32) -> i32
  call @calls(%1, %arg1) : (i32, f32) -> ()
  return {note}
}
