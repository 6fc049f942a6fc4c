// RUN: stratir opt %s --dead-stores | FileCheck %s

llvm.func @opaque(!llvm.ptr)

// CHECK-LABEL: @overwritten_on_each_path
// CHECK-NEXT: llvm.cond_br
// CHECK-COUNT-2: llvm.store
llvm.func @overwritten_on_each_path(%p: !llvm.ptr, %x: i32, %y: i32, %wide: i64, %c: i1) {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.cond_br %c, ^left, ^right
^left:
  llvm.store %y, %p : i32, !llvm.ptr
  llvm.return
^right:
  llvm.store %wide, %p : i64, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @observed
// CHECK-COUNT-5: llvm.store
llvm.func @observed(%p: !llvm.ptr, %q: !llvm.ptr, %x: i32, %y: i32, %narrow: i8) {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.call @opaque(%q) : (!llvm.ptr) -> ()
  llvm.store %y, %p : i32, !llvm.ptr
  %0 = llvm.load %q : !llvm.ptr -> i32
  llvm.store volatile %x, %p : i32, !llvm.ptr
  llvm.store %0, %p : i32, !llvm.ptr
  llvm.store %narrow, %p : i8, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @already_there
// CHECK-NEXT: llvm.load
// CHECK-NEXT: llvm.store %arg2, %arg1
// CHECK-NEXT: llvm.store %{{.*}}, %arg0
// CHECK-NEXT: llvm.return
llvm.func @already_there(%p: !llvm.ptr, %q: !llvm.ptr, %x: i32) {
  %0 = llvm.load %p : !llvm.ptr -> i32
  llvm.store %0, %p : i32, !llvm.ptr
  llvm.store %x, %q : i32, !llvm.ptr
  llvm.store %0, %p : i32, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @never_read
// CHECK-NEXT: llvm.return
llvm.func @never_read(%p: !llvm.ptr, %x: i32) {
  %slot = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  "llvm.intr.memcpy"(%slot, %p, %x) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  %element = llvm.getelementptr %slot[%x] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  llvm.store %x, %element : i32, !llvm.ptr
  llvm.intr.lifetime.end %slot : !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @variable_ends
// CHECK: llvm.load
// CHECK-NOT: llvm.store
// CHECK: llvm.return
llvm.func @variable_ends(%x: i32) -> i32 {
  %private = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  %escaped = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  %0 = llvm.load %private : !llvm.ptr -> i32
  llvm.store %x, %private : i32, !llvm.ptr
  llvm.call @opaque(%escaped) : (!llvm.ptr) -> ()
  llvm.store %x, %escaped : i32, !llvm.ptr
  llvm.intr.lifetime.end %escaped : !llvm.ptr
  llvm.return %0 : i32
}

// The second store overwrites the first one's SSA pointer only after that has moved on.
// CHECK-LABEL: @moving_pointer
// CHECK-COUNT-2: llvm.store
llvm.func @moving_pointer(%start: !llvm.ptr, %x: i32, %y: i32, %c: i1) {
  llvm.br ^loop(%start : !llvm.ptr)
^loop(%p: !llvm.ptr):
  llvm.cond_br %c, ^body, ^exit
^body:
  llvm.store %x, %p : i32, !llvm.ptr
  %next = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.br ^loop(%next : !llvm.ptr)
^exit:
  llvm.store %y, %p : i32, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @read_on_the_next_trip
// CHECK: llvm.store
func.func @read_on_the_next_trip(%x: i32, %n: index) {
  %slot = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  scf.for %i = %n to %n step %n {
    %0 = llvm.load %slot : !llvm.ptr -> i32
    %1 = arith.addi %0, %x : i32
    llvm.store %1, %slot : i32, !llvm.ptr
  }
  return
}
