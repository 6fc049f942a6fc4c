// RUN: stratir opt %s --buffer-deallocation-pipeline | FileCheck %s
// RUN: stratir run %s --buffer-deallocation-pipeline --entry-point-result=i32 | FileCheck %s --check-prefix=RESULT

// A function must return a buffer of its own, here with the offset and strides of a slice.
// CHECK-LABEL: func.func @lower_right
// CHECK-NEXT:    memref.subview
// CHECK-NEXT:    %[[WHOLE:.*]] = memref.alloc() : memref<9xi32>
// CHECK-NEXT:    memref.reinterpret_cast %[[WHOLE]] to offset: [4], sizes: [2, 2], strides: [3, 1]
// CHECK:       func.func @main
// CHECK:         memref.dealloc
func.func @lower_right(%all: memref<3x3xi32>) -> memref<2x2xi32, strided<[3, 1], offset: 4>> {
  %part = memref.subview %all[1, 1] [2, 2] [1, 1] : memref<3x3xi32> to memref<2x2xi32, strided<[3, 1], offset: 4>>
  return %part : memref<2x2xi32, strided<[3, 1], offset: 4>>
}

memref.global "private" constant @digits : memref<3x3xi32> = dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]>

// RESULT: 8
func.func @main() -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %all = memref.get_global @digits : memref<3x3xi32>
  %part = call @lower_right(%all) : (memref<3x3xi32>) -> memref<2x2xi32, strided<[3, 1], offset: 4>>
  %digit = memref.load %part[%one, %zero] : memref<2x2xi32, strided<[3, 1], offset: 4>>
  return %digit : i32
}
