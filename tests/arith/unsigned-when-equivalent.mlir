// RUN: stratir opt %s --arith-unsigned-when-equivalent | FileCheck %s

// CHECK-LABEL: @never_negative
// CHECK: arith.divui %{{.*}} exact {demo.kept} : i32
// CHECK-NEXT: arith.ceildivui
// CHECK-NEXT: arith.divui
// CHECK-NEXT: arith.remui
// CHECK-NEXT: arith.minui
// CHECK-NEXT: arith.maxui
// CHECK-NEXT: arith.extui %{{.*}} : i32 to i64
// CHECK-NEXT: arith.cmpi ult
// CHECK-NEXT: arith.cmpi uge
// CHECK-NEXT: arith.cmpi eq
func.func @never_negative(%a: i8, %b: i8) {
  %x = arith.extui %a : i8 to i32
  %y = arith.extui %b : i8 to i32
  %0 = arith.divsi %x, %y exact {demo.kept} : i32
  %1 = arith.ceildivsi %0, %y : i32
  %2 = arith.floordivsi %1, %y : i32
  %3 = arith.remsi %2, %y : i32
  %4 = arith.minsi %3, %y : i32
  %5 = arith.maxsi %4, %y : i32
  %6 = arith.extsi %5 : i32 to i64
  %7 = arith.cmpi slt, %x, %y : i32
  %8 = arith.cmpi sge, %x, %y : i32
  %9 = arith.cmpi eq, %x, %y : i32
  return
}

// CHECK-LABEL: @maybe_negative
// CHECK: arith.divsi
// CHECK-NEXT: arith.remsi
// CHECK-NEXT: arith.maxsi
// CHECK-NEXT: arith.cmpi slt
func.func @maybe_negative(%a: i8, %b: i32) {
  %x = arith.extui %a : i8 to i32
  %0 = arith.divsi %x, %b : i32
  %1 = arith.remsi %x, %b : i32
  %2 = arith.maxsi %x, %b : i32
  %3 = arith.cmpi slt, %x, %b : i32
  return
}

// CHECK-LABEL: @counter
// CHECK: arith.remui
func.func @counter(%buffer: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %n = memref.dim %buffer, %c0 : memref<?xindex>
  scf.for %i = %c0 to %n step %c3 {
    %rest = arith.remsi %i, %n : index
    memref.store %rest, %buffer[%i] : memref<?xindex>
  }
  return
}
