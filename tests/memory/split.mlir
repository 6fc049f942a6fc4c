// RUN: stratir opt %s --sroa | FileCheck %s

!mixed = !memory.struct<i8, i16, i8, i64, !memory.array<2 x i8>>

// CHECK-LABEL: @shares
// CHECK-NEXT: memory.declare_variable align 32 init(1 : i8) : !memory.ptr<i8, local>
// CHECK-NEXT: memory.declare_variable align 4 init(3 : i8) : !memory.ptr<i8, local>
// CHECK-NEXT: %[[A:.*]] = memory.declare_variable align 16 init([5 : i8, 6 : i8]) : !memory.ptr<!memory.array<2 x i8>, local>
// CHECK-NEXT: memory.index %[[A]][%arg0]
func.func @shares(%i: index) -> (i8, i8, i8) {
  %v = memory.declare_variable align 32 init([1 : i8, 2 : i16, 3 : i8, 4, [5 : i8, 6 : i8]]) : !memory.ptr<!mixed, local>
  %f0 = memory.field %v[0] : !memory.ptr<!mixed, local>
  %f2 = memory.field %v[2] : !memory.ptr<!mixed, local>
  %f4 = memory.field %v[4] : !memory.ptr<!mixed, local>
  %e = memory.index %f4[%i] : !memory.ptr<!memory.array<2 x i8>, local>
  %0 = memory.load %f0 : !memory.ptr<i8, local>
  %1 = memory.load %f2 : !memory.ptr<i8, local>
  %2 = memory.load %e : !memory.ptr<i8, local>
  return %0, %1, %2 : i8, i8, i8
}

// CHECK-LABEL: @copy_out
// CHECK: %[[A:.*]] = memory.declare_variable align 4 init(1 : i32)
// CHECK: %[[B:.*]] = memory.declare_variable align 4 init(2 : i32)
// CHECK: %[[E:.*]] = memory.index %arg0[%c0]
// CHECK: memory.copy %[[A]] to %[[E]]
// CHECK: %[[F:.*]] = memory.index %arg0[%c1]
// CHECK: memory.copy %[[B]] to %[[F]]
func.func @copy_out(%out: !memory.ptr<!memory.array<2 x i32>, shared>) {
  %v = memory.declare_variable align 4 init([1 : i32, 2 : i32]) : !memory.ptr<!memory.array<2 x i32>, local>
  memory.copy %v to %out : !memory.ptr<!memory.array<2 x i32>, local>, !memory.ptr<!memory.array<2 x i32>, shared>
  return
}

// CHECK-LABEL: @kept
// CHECK: memory.declare_variable align 4 : !memory.ptr<!memory.array<2 x i32>, local>
// CHECK: memory.declare_variable align 4 : !memory.ptr<!memory.array<4000000000 x i32>, local>
func.func @kept() -> i32 {
  %c2 = arith.constant 2 : index
  %outside = memory.declare_variable align 4 : !memory.ptr<!memory.array<2 x i32>, local>
  %huge = memory.declare_variable align 4 : !memory.ptr<!memory.array<4000000000 x i32>, local>
  %whole = memory.load %huge : !memory.ptr<!memory.array<4000000000 x i32>, local>
  %e = memory.index %outside[%c2] : !memory.ptr<!memory.array<2 x i32>, local>
  %0 = memory.load %e : !memory.ptr<i32, local>
  return %0 : i32
}

// CHECK-LABEL: @foreign_aggregate
// CHECK-NEXT: memory.declare_variable align 8 init(2 : i64) : !memory.ptr<i64, local>
func.func @foreign_aggregate() -> i64 {
  %v = memory.declare_variable align 8 init([1 : i8, 2]) : !memory.ptr<!llvm.struct<(i8, i64)>, local>
  %f = memory.field %v[1] : !memory.ptr<!llvm.struct<(i8, i64)>, local>
  %0 = memory.load %f : !memory.ptr<i64, local>
  return %0 : i64
}
