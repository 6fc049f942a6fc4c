// RUN: stratir opt %s --convert-to-llvm | FileCheck %s

// CHECK: llvm.mlir.global external @stratir.buffer.3()
// CHECK: llvm.mlir.global internal @stratir.shared.spaces.0()
// CHECK-LABEL: llvm.func @spaces
// CHECK: %[[LOCAL:.*]] = llvm.alloca
// CHECK: llvm.br
// CHECK: llvm.store %{{.*}}, %[[LOCAL]]
// CHECK: llvm.mlir.addressof @stratir.shared.spaces.0
// CHECK: llvm.mlir.addressof @stratir.buffer.3
func.func @spaces(%i: index) {
  cf.br ^again
^again:
  %local = memory.declare_variable align 4 init(7 : i32) : !memory.ptr<i32, local>
  %shared = memory.declare_variable align 4 : !memory.ptr<i32, shared>
  %global = memory.declare_variable align 4 : !memory.ptr<!memory.array<? x i32>, global<3>>
  %item = memory.index %global[%i] : !memory.ptr<!memory.array<? x i32>, global<3>>
  memory.copy %local to %shared : !memory.ptr<i32, local>, !memory.ptr<i32, shared>
  memory.copy %shared to %item : !memory.ptr<i32, shared>, !memory.ptr<i32, global<3>>
  cf.br ^again
}
