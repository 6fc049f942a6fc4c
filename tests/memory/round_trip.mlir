// RUN: stratir opt %s | stratir opt | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt | FileCheck %s

!pair = !memory.struct<i32, !memory.array<2 x f32>>

// CHECK: attributes {test.space = #memory.address_space<global<3>>}
func.func @all(%i: index) attributes {test.space = #memory.address_space<global<3>>} {
  // CHECK-NEXT: %0 = memory.declare_variable align 4 init([7 : i32, [5.000000e-01 : f32, 1.500000e+00 : f32]]) : !memory.ptr<!memory.struct<i32, !memory.array<2 x f32>>, local>
  %v = memory.declare_variable align 4 init([7 : i32, [0.5 : f32, 1.5 : f32]]) : !memory.ptr<!pair, local>
  // CHECK-NEXT: %1 = memory.declare_variable align 16 : !memory.ptr<{{.*}}, shared>
  %s = memory.declare_variable align 16 : !memory.ptr<!pair, shared>
  // CHECK-NEXT: %2 = memory.declare_variable align 4 : !memory.ptr<!memory.array<? x f32>, global<0>>
  %g = memory.declare_variable align 4 : !memory.ptr<!memory.array<? x f32>, global<0>>
  // CHECK-NEXT: %3 = memory.field %0[1] : !memory.ptr<{{.*}}, local>
  %f = memory.field %v[1] : !memory.ptr<!pair, local>
  // CHECK-NEXT: %4 = memory.index %3[%arg0] : !memory.ptr<!memory.array<2 x f32>, local>
  %e = memory.index %f[%i] : !memory.ptr<!memory.array<2 x f32>, local>
  // CHECK-NEXT: %5 = memory.load %4 : !memory.ptr<f32, local>
  %x = memory.load %e : !memory.ptr<f32, local>
  // CHECK-NEXT: memory.store %5, %4 : !memory.ptr<f32, local>
  memory.store %x, %e : !memory.ptr<f32, local>
  // CHECK-NEXT: memory.copy %0 to %1 : !memory.ptr<{{.*}}, local>, !memory.ptr<{{.*}}, shared>
  memory.copy %v to %s : !memory.ptr<!pair, local>, !memory.ptr<!pair, shared>
  // CHECK-NEXT: %6 = memory.constant([1, #ub.poison, []]) : !memory.struct<i64, f32, !memory.struct<>>
  %c = memory.constant([1, #ub.poison, []]) : !memory.struct<i64, f32, !memory.struct<>>
  // CHECK-NEXT: %7 = memory.aggregate(%5, %5) : (f32, f32) -> !memory.array<2 x f32>
  %a = memory.aggregate(%x, %x) : (f32, f32) -> !memory.array<2 x f32>
  // CHECK-NEXT: %8 = memory.extract %7[1] : !memory.array<2 x f32>
  %p = memory.extract %a[1] : !memory.array<2 x f32>
  return
}
