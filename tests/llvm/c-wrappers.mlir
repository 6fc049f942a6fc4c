// RUN: stratir opt --llvm-request-c-wrappers %s | FileCheck %s
// RUN: stratir opt --pass-pipeline='builtin.module(func.func(llvm-request-c-wrappers))' %s | FileCheck %s
// RUN: stratir translate --mlir-to-llvmir --llvm-request-c-wrappers %s | FileCheck %s --check-prefix=LLVM

// CHECK: func.func @first(%arg0: memref<?xf32>) attributes {llvm.emit_c_interface}
// LLVM: define void @_mlir_ciface_first(ptr %0)
func.func @first(%data: memref<?xf32>) {
  return
}

// CHECK: func.func private @outside(memref<f32>) attributes {llvm.emit_c_interface}
// LLVM: declare void @_mlir_ciface_outside(ptr)
func.func private @outside(memref<f32>)

// CHECK: func.func private @abs(i32) -> i32{{$}}
// LLVM: declare i32 @abs(i32)
func.func private @abs(i32) -> i32

// CHECK: llvm.func @lowered(){{$}}
llvm.func @lowered()
