// RUN: stratir opt %s --cse --canonicalize | FileCheck %s

// CHECK-LABEL: @unused
// CHECK-NEXT: return
func.func @unused(%x: i32) {
  %a = memory.declare_variable align 4 init(1 : i32) : !memory.ptr<i32, local>
  %b = memory.declare_variable align 4 : !memory.ptr<i32, shared>
  %c = memory.declare_variable align 4 : !memory.ptr<i32, global<0>>
  %d = memory.declare_variable align 4 : !memory.ptr<i32, local>
  memory.store %x, %d : !memory.ptr<i32, local>
  return
}

// CHECK-LABEL: @never_merged
// CHECK: return %0, %1, %2, %3
func.func @never_merged() -> (!memory.ptr<i32, local>, !memory.ptr<i32, local>, !memory.ptr<i32, shared>, !memory.ptr<i32, shared>) {
  %a = memory.declare_variable align 4 : !memory.ptr<i32, local>
  %b = memory.declare_variable align 4 : !memory.ptr<i32, local>
  %c = memory.declare_variable align 4 : !memory.ptr<i32, shared>
  %d = memory.declare_variable align 4 : !memory.ptr<i32, shared>
  return %a, %b, %c, %d : !memory.ptr<i32, local>, !memory.ptr<i32, local>, !memory.ptr<i32, shared>, !memory.ptr<i32, shared>
}

// CHECK-LABEL: @globals_may_alias
// CHECK: memory.load
// CHECK: memory.store
// CHECK: memory.load
func.func @globals_may_alias(%x: i32) -> (i32, i32) {
  %a = memory.declare_variable align 4 : !memory.ptr<i32, global<0>>
  %b = memory.declare_variable align 4 : !memory.ptr<i32, global<1>>
  %0 = memory.load %a : !memory.ptr<i32, global<0>>
  memory.store %x, %b : !memory.ptr<i32, global<1>>
  %1 = memory.load %a : !memory.ptr<i32, global<0>>
  return %0, %1 : i32, i32
}
