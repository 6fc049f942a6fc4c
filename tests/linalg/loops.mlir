// RUN: stratir opt %s --convert-linalg-to-loops | FileCheck %s
// RUN: stratir opt %s --convert-linalg-to-parallel-loops | FileCheck %s --check-prefix=PARALLEL
// RUN: stratir opt %s --convert-linalg-to-affine-loops | FileCheck %s --check-prefix=AFFINE
// RUN: stratir opt %s --linalg-generalize-named-ops | FileCheck %s --check-prefix=GENERIC

// A static size is taken from whichever operand has it.
// CHECK-LABEL: @product
// CHECK: [[ROWS:%.*]] = memref.dim %arg0
// CHECK-NOT: memref.dim
// CHECK: scf.for [[M:%.*]] = %c0{{.*}} to [[ROWS]]
// CHECK-NEXT: scf.for [[N:%.*]] = %c0{{.*}} to %c5
// CHECK-NEXT: scf.for [[K:%.*]] = %c0{{.*}} to %c3
// CHECK-NEXT: memref.load %arg0{{\[}}[[M]], [[K]]]
// CHECK: memref.store %{{.*}}, %arg2{{\[}}[[M]], [[N]]]
// PARALLEL-LABEL: @product
// PARALLEL: scf.parallel (%{{.*}}, %{{.*}}) =
// PARALLEL-NEXT: scf.for
// GENERIC-LABEL: @product
// GENERIC-NEXT: linalg.generic {{.*}} iterator_types = ["parallel", "parallel", "reduction"]
// GENERIC: arith.extsi
func.func @product(%a: memref<?x?xi8>, %b: memref<3x?xi8>, %c: memref<?x5xi32>) {
  linalg.matmul ins(%a, %b : memref<?x?xi8>, memref<3x?xi8>) outs(%c : memref<?x5xi32>)
  return
}

// The window's own elements are not read.
// AFFINE-LABEL: @pool
// AFFINE: affine.load %arg0[%{{.*}}, %{{.*}} * 2 + %{{.*}}, %{{.*}}]
// AFFINE-NOT: %arg1
// AFFINE: affine.store
func.func @pool(%in: memref<1x7x1xf32>, %window: memref<3xf32>, %out: memref<1x3x1xf32>) {
  linalg.pooling_nwc_sum {strides = dense<2> : tensor<1xi64>}
      ins(%in, %window : memref<1x7x1xf32>, memref<3xf32>) outs(%out : memref<1x3x1xf32>)
  return
}

// CHECK-LABEL: @no_loops
// CHECK-NEXT: memref.store %arg0, %arg1[]
// CHECK-NEXT: linalg.fill
func.func @no_loops(%x: f32, %buffer: memref<f32>, %tensor: tensor<f32>) -> tensor<f32> {
  linalg.fill ins(%x : f32) outs(%buffer : memref<f32>)
  %0 = linalg.fill ins(%x : f32) outs(%tensor : tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// The size is no symbol.
// AFFINE-LABEL: @size_changes_in_a_loop
// AFFINE-NOT: affine.for
func.func @size_changes_in_a_loop(%x: f32, %first: index, %count: index) {
  scf.for %size = %first to %count step %first {
    %buffer = memref.alloca(%size) : memref<?xf32>
    linalg.fill ins(%x : f32) outs(%buffer : memref<?xf32>)
  }
  return
}
