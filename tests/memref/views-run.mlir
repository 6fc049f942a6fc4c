// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s
// RUN: stratir run --canonicalize %s | FileCheck %s
// RUN: stratir run --expand-strided-metadata %s | FileCheck %s
// RUN: stratir run --fold-memref-alias-ops %s | FileCheck %s
// RUN: stratir run --memref-expand --expand-realloc %s | FileCheck %s
// RUN: stratir opt --expand-strided-metadata %s | FileCheck %s --check-prefix=GONE --implicit-check-not=memref.subview \
// RUN:   --implicit-check-not=_shape
// RUN: stratir opt --fold-memref-alias-ops %s | FileCheck %s --check-prefix=GONE --implicit-check-not=memref.subview \
// RUN:   --implicit-check-not=_shape
// RUN: stratir opt --memref-expand --expand-realloc %s | FileCheck %s --check-prefix=GONE \
// RUN:   --implicit-check-not=memref.reshape --implicit-check-not=memref.realloc

// Each element is its own position, so each load shows where a view leads.

// GONE: func.func @main

llvm.mlir.global internal constant @format("%d\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

func.func @print(%value: i32) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  return
}

memref.global @numbers : memref<24xi32> =
    dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23]>

!grid = memref<?x?xi32, strided<[?, ?], offset: ?>>
!row = memref<?xi32, strided<[?], offset: ?>>

// Where the last size is 1, the stride of the joined dimension is the outer one.
func.func @joined(%grid: !grid, %at: index) {
  %row = memref.collapse_shape %grid [[0, 1]] : !grid into !row
  %0 = memref.load %row[%at] : !row
  call @print(%0) : (i32) -> ()
  return
}

func.func @chain(%all: memref<24xi32>, %one: index, %two: index) {
  %0 = memref.expand_shape %all [[0, 1]] output_shape [4, 6] : memref<24xi32> into memref<4x6xi32>
  %1 = memref.subview %0[%one, 5] [3, 3] [1, -2] : memref<4x6xi32> to memref<3x3xi32, strided<[6, -2], offset: ?>>
  %2 = memref.subview %1[0, %one] [2, 1] [%two, 1]
      : memref<3x3xi32, strided<[6, -2], offset: ?>> to memref<2xi32, strided<[?], offset: ?>>
  %3 = memref.load %2[%one] : memref<2xi32, strided<[?], offset: ?>>
  call @print(%3) : (i32) -> ()
  return
}

func.func @rows(%all: memref<24xi32>, %one: index) {
  %0 = memref.expand_shape %all [[0, 1, 2]] output_shape [2, 3, 4] : memref<24xi32> into memref<2x3x4xi32>
  %1 = memref.collapse_shape %0 [[0, 1], [2]] : memref<2x3x4xi32> into memref<6x4xi32>
  %2 = memref.subview %1[3, 1] [2, 3] [2, 1] : memref<6x4xi32> to memref<2x3xi32, strided<[8, 1], offset: 13>>
  %3 = vector.load %2[%one, %one] : memref<2x3xi32, strided<[8, 1], offset: 13>>, vector<2xi32>
  %4 = vector.reduction <add>, %3 : vector<2xi32> into i32
  call @print(%4) : (i32) -> ()
  return
}

func.func @reshaped(%all: memref<24xi32>, %one: index, %two: index) {
  %shape = memref.alloca() : memref<3xi8>
  %three = arith.constant 3 : i8
  %four = arith.constant 4 : i8
  memref.store %three, %shape[%one] : memref<3xi8>
  memref.store %four, %shape[%two] : memref<3xi8>
  %0 = memref.reshape %all(%shape) : (memref<24xi32>, memref<3xi8>) -> memref<2x?x?xi32>
  memref.store %three, %shape[%two] : memref<3xi8>
  %1 = memref.load %0[%one, %two, %one] : memref<2x?x?xi32>
  call @print(%1) : (i32) -> ()
  %last = arith.constant 2 : index
  %2 = memref.dim %0, %last : memref<2x?x?xi32>
  %3 = arith.index_cast %2 : index to i32
  call @print(%3) : (i32) -> ()
  return
}

// A buffer that shrinks must still get the alignment that is asked for.
func.func @resized(%all: memref<24xi32>, %size: index, %at: index) {
  %old = memref.alloc() : memref<24xi32>
  memref.copy %all, %old : memref<24xi32> to memref<24xi32>
  %middle = memref.realloc %old(%size) : memref<24xi32> to memref<?xi32>
  %new = memref.realloc %middle {alignment = 4096} : memref<?xi32> to memref<8xi32>
  %0 = memref.load %new[%at] : memref<8xi32>
  call @print(%0) : (i32) -> ()
  %address = memref.extract_aligned_pointer_as_index %new : memref<8xi32> -> index
  %page = arith.constant 4096 : index
  %1 = arith.remui %address, %page : index
  %2 = arith.index_cast %1 : index to i32
  call @print(%2) : (i32) -> ()
  memref.dealloc %new : memref<8xi32>
  return
}

// CHECK: {{^}}15{{$}}
// CHECK-NEXT: {{^}}7{{$}}
// CHECK-NEXT: {{^}}21{{$}}
// CHECK-NEXT: {{^}}45{{$}}
// CHECK-NEXT: {{^}}21{{$}}
// CHECK-NEXT: {{^}}4{{$}}
// CHECK-NEXT: {{^}}2{{$}}
// CHECK-NEXT: {{^}}0{{$}}
// CHECK-NEXT: {{^}}2{{$}}
// CHECK-NEXT: {{^}}0{{$}}
func.func @main() {
  %all = memref.get_global @numbers : memref<24xi32>
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %column = memref.reinterpret_cast %all to offset: [3], sizes: [4, 1], strides: [6, 1] : memref<24xi32> to !grid
  call @joined(%column, %two) : (!grid, index) -> ()
  %square = memref.reinterpret_cast %all to offset: [3], sizes: [2, 2], strides: [4, 2] : memref<24xi32> to !grid
  call @joined(%square, %two) : (!grid, index) -> ()
  call @chain(%all, %one, %two) : (memref<24xi32>, index, index) -> ()
  call @rows(%all, %one) : (memref<24xi32>, index) -> ()
  call @reshaped(%all, %one, %two) : (memref<24xi32>, index, index) -> ()
  %few = arith.constant 3 : index
  %many = arith.constant 100 : index
  call @resized(%all, %few, %two) : (memref<24xi32>, index, index) -> ()
  call @resized(%all, %many, %two) : (memref<24xi32>, index, index) -> ()
  return
}
