// RUN: stratir opt %s --expand-strided-metadata | FileCheck %s
// RUN: stratir opt %s "--pass-pipeline=builtin.module(func.func(expand-strided-metadata))" | FileCheck %s

// CHECK-LABEL: func.func @static_row
// CHECK-NEXT:    %[[BASE:[a-z_]*]], {{.*}} = memref.extract_strided_metadata %arg0
// CHECK-NEXT:    memref.reinterpret_cast %[[BASE]] to offset: [4], sizes: [4], strides: [1]
func.func @static_row(%m: memref<4x4xf32>) -> memref<4xf32, strided<[1], offset: 4>> {
  %0 = memref.subview %m[1, 0] [1, 4] [1, 1] : memref<4x4xf32> to memref<4xf32, strided<[1], offset: 4>>
  return %0 : memref<4xf32, strided<[1], offset: 4>>
}

// CHECK-LABEL: func.func @from_the_allocation
// CHECK-NOT:     extract_strided_metadata
// CHECK:         return %c0, %c4, %arg0, %arg0, %c1 :
func.func @from_the_allocation(%n: index) -> (index, index, index, index, index) {
  %m = memref.alloc(%n) : memref<4x?xf32>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
      : memref<4x?xf32> -> memref<f32>, index, index, index, index, index
  return %offset, %sizes#0, %sizes#1, %strides#0, %strides#1 : index, index, index, index, index
}

// Each side of a cast tells something.
// CHECK-LABEL: func.func @through_a_cast
// CHECK:         return %c3, %c5 :
func.func @through_a_cast(%m: memref<3x?xf32>) -> (index, index) {
  %0 = memref.cast %m : memref<3x?xf32> to memref<?x5xf32>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %0
      : memref<?x5xf32> -> memref<f32>, index, index, index, index, index
  return %sizes#0, %sizes#1 : index, index
}

// A `memref.view` moves the pointer, and a subview does not.
// CHECK-LABEL: func.func @pointers
// CHECK-NEXT:    %[[VIEW:.*]] = memref.view
// CHECK-NEXT:    memref.extract_aligned_pointer_as_index %[[VIEW]]
func.func @pointers(%bytes: memref<64xi8>, %shift: index) -> index {
  %0 = memref.view %bytes[%shift][] : memref<64xi8> to memref<4xf32>
  %1 = memref.subview %0[1] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 1>>
  %2 = memref.extract_aligned_pointer_as_index %1 : memref<2xf32, strided<[1], offset: 1>> -> index
  return %2 : index
}

// CHECK-LABEL: func.func @negative_offset
// CHECK:         memref.reinterpret_cast {{.*}} to offset: [%c-3], sizes: [2], strides: [-1]
// CHECK-NEXT:    memref.cast
func.func @negative_offset(%m: memref<8xf32, strided<[-1]>>) -> memref<2xf32, strided<[-1], offset: -3>> {
  %0 = memref.subview %m[3] [2] [1] : memref<8xf32, strided<[-1]>> to memref<2xf32, strided<[-1], offset: -3>>
  return %0 : memref<2xf32, strided<[-1], offset: -3>>
}
