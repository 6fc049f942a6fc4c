// RUN: stratir opt %s --convert-func-to-llvm='use-bare-ptr-memref-call-conv index-bitwidth=32' \
// RUN:   | FileCheck %s --check-prefix=BARE
// RUN: stratir opt %s --finalize-memref-to-llvm=use-aligned-alloc | FileCheck %s --check-prefix=ALIGNED
// RUN: stratir opt %s --finalize-memref-to-llvm=use-generic-functions | FileCheck %s --check-prefix=GENERIC
// RUN: stratir opt %s --convert-vector-to-llvm='reassociate-fp-reductions use-vector-alignment' \
// RUN:   | FileCheck %s --check-prefix=VECTOR
// RUN: stratir opt %s --convert-math-to-llvm=approximate-log1p | FileCheck %s --check-prefix=LOG
// RUN: stratir opt %s --convert-to-llvm=filter-dialects=math,vector | FileCheck %s --check-prefix=SOME
// RUN: not stratir opt %s --convert-arith-to-llvm=index-bitwidth=3 2>&1 | FileCheck %s --check-prefix=BAD
// RUN: stratir run %s --convert-func-to-llvm=use-bare-ptr-memref-call-conv --finalize-memref-to-llvm=use-aligned-alloc \
// RUN:   -e main --entry-point-result=f32 | FileCheck %s --check-prefix=RESULT

// BAD: it must be 0, or from 8 to 128
// RESULT: 6.000000e+00

// BARE: llvm.func @make(%arg0: i32) -> !llvm.ptr
// ALIGNED: llvm.call @aligned_alloc
// GENERIC: llvm.call @_mlir_memref_to_llvm_alloc
// SOME: func.func @make
func.func @make(%i: index) -> memref<4xf32> {
  %m = memref.alloc() {alignment = 64} : memref<4xf32>
  %all = arith.constant dense<1.5> : vector<4xf32>
  // VECTOR: llvm.store %{{[a-z0-9_]+}}, %{{[0-9]+}} : vector<4xf32>
  vector.store %all, %m[%i] : memref<4xf32>, vector<4xf32>
  return %m : memref<4xf32>
}

// BARE: llvm.func @sum(%arg0: !llvm.ptr, %arg1: i32) -> f32
func.func @sum(%m: memref<4xf32>, %i: index) -> f32 {
  %v = vector.load %m[%i] : memref<4xf32>, vector<4xf32>
  // VECTOR: "llvm.intr.vector.reduce.fadd"{{.*}}reassoc
  // SOME: "llvm.intr.vector.reduce.fadd"
  %sum = vector.reduction <add>, %v : vector<4xf32> into f32
  // GENERIC: llvm.call @_mlir_memref_to_llvm_free
  memref.dealloc %m : memref<4xf32>
  return %sum : f32
}

func.func @log(%x: f32) -> f32 {
  // LOG: llvm.fadd
  // LOG-NEXT: llvm.intr.log
  %y = math.log1p %x : f32
  return %y : f32
}

func.func @main() -> f32 {
  %zero = arith.constant 0 : index
  %m = call @make(%zero) : (index) -> memref<4xf32>
  %sum = call @sum(%m, %zero) : (memref<4xf32>, index) -> f32
  return %sum : f32
}
