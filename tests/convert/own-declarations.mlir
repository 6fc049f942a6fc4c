// RUN: stratir opt %s --convert-math-to-llvm --finalize-memref-to-llvm --convert-func-to-llvm \
// RUN:   | FileCheck %s --implicit-check-not=unrealized

// The module declares what the lowering needs, and those declarations are lowered last.
func.func private @erff(f32) -> f32
func.func private @malloc(index) -> !llvm.ptr

// CHECK-DAG: llvm.mlir.addressof @erff
// CHECK-DAG: llvm.mlir.addressof @malloc
func.func @f(%x: f32) -> (f32, memref<4xf32>) {
  %c = math.erf %x : f32
  %m = memref.alloc() : memref<4xf32>
  return %c, %m : f32, memref<4xf32>
}
