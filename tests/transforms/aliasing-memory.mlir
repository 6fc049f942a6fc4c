// RUN: stratir opt %s --forward-stores --dead-stores | FileCheck %s

!pair = !memory.struct<i32, i32>

func.func private @barrier()

// CHECK-LABEL: @local
// CHECK-NEXT: call @barrier
// CHECK-NEXT: return %arg0
func.func @local(%x: i32, %y: i32) -> i32 {
  %v = memory.declare_variable align 4 init([1 : i32, 2 : i32]) : !memory.ptr<!pair, local>
  %first = memory.field %v[0] : !memory.ptr<!pair, local>
  %second = memory.field %v[1] : !memory.ptr<!pair, local>
  memory.store %x, %first : !memory.ptr<i32, local>
  memory.store %y, %second : !memory.ptr<i32, local>
  call @barrier() : () -> ()
  %0 = memory.load %first : !memory.ptr<i32, local>
  return %0 : i32
}

// CHECK-LABEL: @shared
// CHECK-COUNT-2: memory.store
// CHECK-NEXT: call @barrier
// CHECK-NEXT: %[[AGAIN:.*]] = memory.load
// CHECK-NEXT: memory.store
// CHECK-NEXT: return %arg0, %[[AGAIN]]
func.func @shared(%x: i32, %y: i32) -> (i32, i32) {
  %a = memory.declare_variable align 4 : !memory.ptr<i32, shared>
  %b = memory.declare_variable align 4 : !memory.ptr<i32, shared>
  memory.store %x, %a : !memory.ptr<i32, shared>
  memory.store %y, %b : !memory.ptr<i32, shared>
  %0 = memory.load %a : !memory.ptr<i32, shared>
  call @barrier() : () -> ()
  %1 = memory.load %a : !memory.ptr<i32, shared>
  memory.store %y, %a : !memory.ptr<i32, shared>
  return %0, %1 : i32, i32
}

// CHECK-LABEL: @globals
// CHECK: memory.load
func.func @globals(%x: i32, %y: i32) -> i32 {
  %a = memory.declare_variable align 4 : !memory.ptr<i32, global<0>>
  %b = memory.declare_variable align 4 : !memory.ptr<i32, global<1>>
  memory.store %x, %a : !memory.ptr<i32, global<0>>
  memory.store %y, %b : !memory.ptr<i32, global<1>>
  %0 = memory.load %a : !memory.ptr<i32, global<0>>
  return %0 : i32
}
