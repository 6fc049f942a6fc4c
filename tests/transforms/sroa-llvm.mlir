// RUN: stratir opt %s --sroa --canonicalize | FileCheck %s

!nested = !llvm.struct<(i32, array<100 x i16>)>

module attributes {llvm.target_triple = "x86_64-unknown-linux-gnu"} {

llvm.func @escape(!llvm.ptr)

// Only the parts in use are allocated, each as aligned as it was.
// CHECK-LABEL: llvm.func @nested
// CHECK-DAG:     llvm.alloca %{{.*}} x i32 {alignment = 16 : i64}
// CHECK-DAG:     llvm.alloca %{{.*}} x i16 {alignment = 16 : i64}
// CHECK-NOT:     llvm.getelementptr
llvm.func @nested(%x: i32) -> i16 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x !nested {alignment = 16 : i64} : (i32) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  %array = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !nested
  %element = llvm.getelementptr %array[2] : (!llvm.ptr) -> !llvm.ptr, i16
  %r = llvm.load %element : !llvm.ptr -> i16
  llvm.return %r : i16
}

// CHECK-LABEL:   llvm.func @stays_whole
// CHECK-COUNT-4: x !llvm.struct<(i32, array<100 x i16>)>
llvm.func @stays_whole(%i: i32, %wide: i64) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %escaping = llvm.alloca %one x !nested : (i32) -> !llvm.ptr
  %indexed = llvm.alloca %one x !nested : (i32) -> !llvm.ptr
  %straddled = llvm.alloca %one x !nested : (i32) -> !llvm.ptr
  %left = llvm.alloca %one x !nested : (i32) -> !llvm.ptr
  %a = llvm.getelementptr %escaping[0, 1] : (!llvm.ptr) -> !llvm.ptr, !nested
  llvm.call @escape(%a) : (!llvm.ptr) -> ()
  %b = llvm.getelementptr %indexed[0, 1, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !nested
  llvm.store %i, %b : i32, !llvm.ptr
  llvm.store volatile %wide, %straddled : i64, !llvm.ptr
  %c = llvm.getelementptr %left[0, 1] : (!llvm.ptr) -> !llvm.ptr, !nested
  %back = llvm.getelementptr %c[-1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %i, %back : i32, !llvm.ptr
  llvm.return
}

// Four bytes into the array is a multiple of 8 only while the array starts at offset 4.
// CHECK-LABEL: llvm.func @claimed_alignment
// CHECK:         x !llvm.struct<(i32, array<100 x i16>)>
llvm.func @claimed_alignment(%wide: i64) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x !nested {alignment = 16 : i64} : (i32) -> !llvm.ptr
  %element = llvm.getelementptr %p[0, 1, 2] : (!llvm.ptr) -> !llvm.ptr, !nested
  llvm.store %wide, %element {alignment = 8 : i64} : i64, !llvm.ptr
  llvm.return
}

// The three bytes of padding are copied in and out again.
// CHECK-LABEL:   llvm.func @padding
// CHECK:         x i8
// CHECK-COUNT-6: llvm.intr.memcpy
llvm.func @padding(%from: !llvm.ptr, %to: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %eight = llvm.mlir.constant(8 : i64) : i64
  %p = llvm.alloca %one x !llvm.struct<(i8, i32)> : (i32) -> !llvm.ptr
  "llvm.intr.memcpy"(%p, %from, %eight) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy"(%to, %p, %eight) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return
}

}
