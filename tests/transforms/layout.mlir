// RUN: stratir opt -O --split-input-file %s | FileCheck %s

// With no target, fields are still told apart by their indices.
// CHECK-LABEL: llvm.func @by_field
// CHECK-NEXT:    llvm.return %arg1
!nest = !llvm.struct<(ptr, struct<(i32, i64)>)>
llvm.func @by_field(%p: !llvm.ptr, %x: i64, %y: i32) -> i64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %s = llvm.alloca %one x !nest : (i32) -> !llvm.ptr
  %deep = llvm.getelementptr %s[0, 1, 1] : (!llvm.ptr) -> !llvm.ptr, !nest
  %inner = llvm.getelementptr %s[0, 1] : (!llvm.ptr) -> !llvm.ptr, !nest
  %again = llvm.getelementptr %inner[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
  llvm.store %x, %deep : i64, !llvm.ptr
  llvm.store %p, %s : !llvm.ptr, !llvm.ptr
  llvm.store %y, %inner : i32, !llvm.ptr
  %r = llvm.load %again : !llvm.ptr -> i64
  llvm.return %r : i64
}

// Byte 8 starts the second field on some targets, and is in the middle of it on others.
// CHECK-LABEL: llvm.func @by_byte
// CHECK:         llvm.store
// CHECK:         llvm.load
llvm.func @by_byte(%x: i64) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %s = llvm.alloca %one x !llvm.struct<(i32, i64)> : (i32) -> !llvm.ptr
  %field = llvm.getelementptr %s[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
  llvm.store %x, %field : i64, !llvm.ptr
  %bytes = llvm.getelementptr %s[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %r = llvm.load %bytes : !llvm.ptr -> i32
  llvm.return %r : i32
}

// Nor is the size of a pointer known, so the second store may overwrite the first.
// CHECK-LABEL: llvm.func @pointers
// CHECK:         %[[READ:.*]] = llvm.load
// CHECK-NEXT:    llvm.return %[[READ]]
llvm.func @pointers(%list: !llvm.ptr, %p: !llvm.ptr, %x: i32) -> i32 {
  %bytes = llvm.getelementptr %list[4] : (!llvm.ptr) -> !llvm.ptr, i8
  %second = llvm.getelementptr %list[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  llvm.store %x, %bytes : i32, !llvm.ptr
  llvm.store %p, %second : !llvm.ptr, !llvm.ptr
  %r = llvm.load %bytes : !llvm.ptr -> i32
  llvm.return %r : i32
}

// Nor is which byte comes first.
// CHECK-LABEL: llvm.func @first_byte
// CHECK:         llvm.load
llvm.func @first_byte(%x: i32) -> i8 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %s = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %s : i32, !llvm.ptr
  %r = llvm.load %s : !llvm.ptr -> i8
  llvm.return %r : i8
}

// With no padding, every target has the same offsets.
// CHECK-LABEL: llvm.func @no_padding
// CHECK-NEXT:    llvm.return %arg0
llvm.func @no_padding(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %s = llvm.alloca %one x !llvm.struct<(f32, i32)> : (i32) -> !llvm.ptr
  %field = llvm.getelementptr %s[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(f32, i32)>
  llvm.store %x, %field : i32, !llvm.ptr
  %bytes = llvm.getelementptr %s[4] : (!llvm.ptr) -> !llvm.ptr, i8
  %r = llvm.load %bytes : !llvm.ptr -> i32
  llvm.return %r : i32
}

// -----

// A triple settles the offsets.
module attributes {llvm.target_triple = "i686-linux-gnu"} {
  // CHECK-LABEL: llvm.func @at_four
  // CHECK-NEXT:    llvm.return %arg0
  llvm.func @at_four(%x: i64) -> i64 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %s = llvm.alloca %one x !llvm.struct<(i32, i64)> : (i32) -> !llvm.ptr
    %field = llvm.getelementptr %s[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
    llvm.store %x, %field : i64, !llvm.ptr
    %bytes = llvm.getelementptr %s[4] : (!llvm.ptr) -> !llvm.ptr, i8
    %r = llvm.load %bytes : !llvm.ptr -> i64
    llvm.return %r : i64
  }

  // In 32 bits these two indices are the same.
  // CHECK-LABEL: func.func @same_element
  // CHECK-NOT:     return %arg1
  // CHECK:         return
  func.func @same_element(%m: memref<?xi8>, %x: i8, %y: i8) -> i8 {
    %zero = arith.constant 0 : index
    %wrapped = arith.constant 4294967296 : index
    memref.store %x, %m[%zero] : memref<?xi8>
    memref.store %y, %m[%wrapped] : memref<?xi8>
    %r = memref.load %m[%zero] : memref<?xi8>
    return %r : i8
  }
}

// -----

// An empty layout states nothing, so the triple decides.
module attributes {llvm.data_layout = "", llvm.target_triple = "x86_64-linux-gnu"} {
  // CHECK-LABEL: llvm.func @at_eight
  // CHECK-NEXT:    llvm.return %arg0
  llvm.func @at_eight(%x: i64) -> i64 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %s = llvm.alloca %one x !llvm.struct<(i32, i64)> : (i32) -> !llvm.ptr
    %field = llvm.getelementptr %s[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
    llvm.store %x, %field : i64, !llvm.ptr
    %bytes = llvm.getelementptr %s[8] : (!llvm.ptr) -> !llvm.ptr, i8
    %r = llvm.load %bytes : !llvm.ptr -> i64
    llvm.return %r : i64
  }
}
