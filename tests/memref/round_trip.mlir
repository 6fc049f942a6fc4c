// RUN: stratir opt %s | stratir opt | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt | FileCheck %s

memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 64 : i64}
memref.global @scratch : memref<2xf32> = uninitialized
memref.global @elsewhere : memref<f32>

func.func @allocate(%n: index, %x: f32) {
  %a = memref.alloc(%n) {alignment = 16 : i64} : memref<?xf32>
  %b = memref.alloca()[%n] : memref<4xf32, strided<[1], offset: ?>>
  %c = memref.realloc %a(%n) : memref<?xf32> to memref<?xf32>
  memref.dealloc %c : memref<?xf32>
  %g = memref.get_global @table : memref<2xi32>
  memref.alloca_scope {
  }
  %r = memref.alloca_scope -> f32 {
    memref.alloca_scope.return %x : f32
  }
  return
}

func.func @access(%m: memref<4xf32>, %far: memref<4xf32, 1>, %tag: memref<i32>, %i: index) {
  %x = memref.load %m[%i] {nontemporal = true} : memref<4xf32>
  memref.store %x, %m[%i] {alignment = 4 : i64} : memref<4xf32>
  memref.prefetch %m[%i], write, locality<2>, data : memref<4xf32>
  memref.copy %m, %far : memref<4xf32> to memref<4xf32, 1>
  %old = memref.atomic_rmw addf %x, %m[%i] : (f32, memref<4xf32>) -> f32
  %older = memref.generic_atomic_rmw %m[%i] : memref<4xf32> {
  ^bb0(%now: f32):
    memref.atomic_yield %now : f32
  }
  memref.dma_start %m[%i], %far[%i], %i, %tag[], %i, %i : memref<4xf32>, memref<4xf32, 1>, memref<i32>
  memref.dma_wait %tag[], %i : memref<i32>
  return
}

func.func @views(%m: memref<4x6xf32>, %bytes: memref<64xi8>, %shape: memref<1xindex>, %i: index) {
  %0 = memref.cast %m : memref<4x6xf32> to memref<*xf32>
  %1 = memref.memory_space_cast %m : memref<4x6xf32> to memref<4x6xf32, 3>
  %2 = memref.assume_alignment %m, 16 : memref<4x6xf32>
  %3:2 = memref.distinct_objects %m, %bytes : memref<4x6xf32>, memref<64xi8>
  %4 = memref.subview %m[1, %i] [1, 3] [1, 2] : memref<4x6xf32> to memref<3xf32, strided<[2], offset: ?>>
  %5 = memref.reinterpret_cast %0 to offset: [2], sizes: [%i], strides: [3] : memref<*xf32> to memref<?xf32, strided<[3], offset: 2>>
  %6 = memref.view %bytes[%i][%i] : memref<64xi8> to memref<?x2xf32>
  %7 = memref.reshape %m(%shape) : (memref<4x6xf32>, memref<1xindex>) -> memref<24xf32>
  %8 = memref.expand_shape %m [[0], [1, 2]] output_shape [4, 2, 3] : memref<4x6xf32> into memref<4x2x3xf32>
  %9 = memref.collapse_shape %m [[0, 1]] : memref<4x6xf32> into memref<24xf32>
  %10 = memref.transpose %m (i, j) -> (j, i) : memref<4x6xf32> to memref<6x4xf32, strided<[1, 6]>>
  %11 = memref.dim %0, %i : memref<*xf32>
  %12 = memref.rank %0 : memref<*xf32>
  %13 = memref.extract_aligned_pointer_as_index %m : memref<4x6xf32> -> index
  %14:6 = memref.extract_strided_metadata %m : memref<4x6xf32> -> memref<f32>, index, index, index, index, index
  return
}

// CHECK: module {
// CHECK-NEXT: memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 64 : i64}
// CHECK-NEXT: memref.global @scratch : memref<2xf32> = uninitialized
// CHECK-NEXT: memref.global @elsewhere : memref<f32>
// CHECK-NEXT: func.func @allocate(%arg0: index, %arg1: f32) {
// CHECK-NEXT: %alloc = memref.alloc(%arg0) {alignment = 16 : i64} : memref<?xf32>
// CHECK-NEXT: %alloca = memref.alloca()[%arg0] : memref<4xf32, strided<[1], offset: ?>>
// CHECK-NEXT: %0 = memref.realloc %alloc(%arg0) : memref<?xf32> to memref<?xf32>
// CHECK-NEXT: memref.dealloc %0 : memref<?xf32>
// CHECK-NEXT: %1 = memref.get_global @table : memref<2xi32>
// CHECK-NEXT: memref.alloca_scope  {
// CHECK-NEXT: }
// CHECK-NEXT: %2 = memref.alloca_scope  -> (f32) {
// CHECK-NEXT: memref.alloca_scope.return %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @access(%arg0: memref<4xf32>, %arg1: memref<4xf32, 1>, %arg2: memref<i32>, %arg3: index) {
// CHECK-NEXT: %0 = memref.load %arg0[%arg3] {nontemporal = true} : memref<4xf32>
// CHECK-NEXT: memref.store %0, %arg0[%arg3] {alignment = 4 : i64} : memref<4xf32>
// CHECK-NEXT: memref.prefetch %arg0[%arg3], write, locality<2>, data : memref<4xf32>
// CHECK-NEXT: memref.copy %arg0, %arg1 : memref<4xf32> to memref<4xf32, 1>
// CHECK-NEXT: %1 = memref.atomic_rmw addf %0, %arg0[%arg3] : (f32, memref<4xf32>) -> f32
// CHECK-NEXT: %2 = memref.generic_atomic_rmw %arg0[%arg3] : memref<4xf32> {
// CHECK-NEXT: ^bb0(%arg4: f32):
// CHECK-NEXT: memref.atomic_yield %arg4 : f32
// CHECK-NEXT: }
// CHECK-NEXT: memref.dma_start %arg0[%arg3], %arg1[%arg3], %arg3, %arg2[], %arg3, %arg3 : memref<4xf32>, memref<4xf32, 1>, memref<i32>
// CHECK-NEXT: memref.dma_wait %arg2[], %arg3 : memref<i32>
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @views(%arg0: memref<4x6xf32>, %arg1: memref<64xi8>, %arg2: memref<1xindex>, %arg3: index) {
// CHECK-NEXT: %cast = memref.cast %arg0 : memref<4x6xf32> to memref<*xf32>
// CHECK-NEXT: %memspacecast = memref.memory_space_cast %arg0 : memref<4x6xf32> to memref<4x6xf32, 3>
// CHECK-NEXT: %assume_align = memref.assume_alignment %arg0, 16 : memref<4x6xf32>
// CHECK-NEXT: %0:2 = memref.distinct_objects %arg0, %arg1 : memref<4x6xf32>, memref<64xi8>
// CHECK-NEXT: %subview = memref.subview %arg0[1, %arg3] [1, 3] [1, 2] : memref<4x6xf32> to memref<3xf32, strided<[2], offset: ?>>
// CHECK-NEXT: %reinterpret_cast = memref.reinterpret_cast %cast to offset: [2], sizes: [%arg3], strides: [3] : memref<*xf32> to memref<?xf32, strided<[3], offset: 2>>
// CHECK-NEXT: %view = memref.view %arg1[%arg3][%arg3] : memref<64xi8> to memref<?x2xf32>
// CHECK-NEXT: %reshape = memref.reshape %arg0(%arg2) : (memref<4x6xf32>, memref<1xindex>) -> memref<24xf32>
// CHECK-NEXT: %expand_shape = memref.expand_shape %arg0 {{\[\[}}0], [1, 2]] output_shape [4, 2, 3] : memref<4x6xf32> into memref<4x2x3xf32>
// CHECK-NEXT: %collapse_shape = memref.collapse_shape %arg0 {{\[\[}}0, 1]] : memref<4x6xf32> into memref<24xf32>
// CHECK-NEXT: %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<4x6xf32> to memref<6x4xf32, strided<[1, 6]>>
// CHECK-NEXT: %dim = memref.dim %cast, %arg3 : memref<*xf32>
// CHECK-NEXT: %1 = memref.rank %cast : memref<*xf32>
// CHECK-NEXT: %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<4x6xf32> -> index
// CHECK-NEXT: %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<4x6xf32> -> memref<f32>, index, index, index, index, index
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: }
