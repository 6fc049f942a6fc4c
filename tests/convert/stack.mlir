// RUN: stratir opt %s --convert-to-llvm | FileCheck %s
// RUN: stratir opt %s --finalize-memref-to-llvm --convert-scf-to-cf --convert-to-llvm | FileCheck %s

func.func private @use(memref<?xi8>)
func.func private @keep(memref<i8>)

// CHECK-LABEL: llvm.func @each_trip
// CHECK:       ^bb1
// CHECK:         %[[MARK:.*]] = llvm.intr.stacksave
// CHECK-NOT:     llvm.intr.stacksave
// CHECK:         llvm.alloca
// CHECK:         llvm.call @use
// CHECK-NEXT:    llvm.intr.stackrestore %[[MARK]]
func.func @each_trip(%n: index) {
  scf.for %i = %n to %n step %n {
    %m = memref.alloca(%i) : memref<?xi8>
    func.call @use(%m) : (memref<?xi8>) -> ()
  }
  return
}

// CHECK-LABEL: llvm.func @one_place
// CHECK-COUNT-2: llvm.alloca
// CHECK:         llvm.br
// CHECK-NOT:     llvm.alloca
func.func @one_place(%again: i1, %x: i8) {
  scf.while : () -> () {
    %m = memref.alloca() : memref<i8>
    memref.store %x, %m[] : memref<i8>
    scf.condition(%again)
  } do {
    scf.yield
  }
  cf.br ^loop
^loop:
  %m = memref.alloca() : memref<i8>
  memref.store %x, %m[] : memref<i8>
  cf.cond_br %again, ^loop, ^exit
^exit:
  return
}

// A trip of `scf.while` is no scope, so what the callee keeps must last, and must be new each time.
// CHECK-LABEL: llvm.func @kept
// CHECK-NOT:     llvm.alloca
// CHECK:       ^bb1
// CHECK-NOT:     llvm.intr.stacksave
// CHECK:         llvm.call @keep
func.func @kept(%again: i1, %n: index, %x: i8) {
  scf.while : () -> () {
    %scratch = memref.alloca(%n) : memref<?xi8>
    memref.store %x, %scratch[%n] : memref<?xi8>
    %m = memref.alloca() : memref<i8>
    func.call @keep(%m) : (memref<i8>) -> ()
    scf.condition(%again)
  } do {
    scf.yield
  }
  return
}

// CHECK-LABEL: llvm.func @unranked
// CHECK:         llvm.alloca
// CHECK:       ^bb1
// CHECK-NOT:     llvm.alloca
func.func @unranked(%n: index, %m: memref<?xi8>) {
  scf.for %i = %n to %n step %n {
    %u = memref.cast %m : memref<?xi8> to memref<*xi8>
    %rank = memref.rank %u : memref<*xi8>
  }
  return
}

// An `llvm.alloca` lasts until its function returns.
// CHECK-LABEL: llvm.func @raw
// CHECK-NOT:     llvm.intr.stacksave
func.func @raw(%n: index, %list: !llvm.ptr, %one: i32) {
  scf.for %i = %n to %n step %n {
    %m = memref.alloca(%i) : memref<?xi8>
    scf.for %j = %n to %n step %n {
      %node = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
      llvm.store %node, %list : !llvm.ptr, !llvm.ptr
    }
  }
  return
}

func.func private @lent(memref<i8> {llvm.nocapture})
func.func private @fills(%m: memref<i8>, %x: i8) {
  memref.store %x, %m[] : memref<i8>
  func.call @lent(%m) : (memref<i8>) -> ()
  return
}

// CHECK-LABEL: llvm.func @passed_on
// CHECK:         llvm.alloca
// CHECK:       ^bb1
// CHECK-NOT:     llvm.alloca
func.func @passed_on(%again: i1, %x: i8) {
  scf.while : () -> () {
    %m = memref.alloca() : memref<i8>
    func.call @fills(%m, %x) : (memref<i8>, i8) -> ()
    scf.condition(%again)
  } do {
    scf.yield
  }
  return
}

// CHECK-LABEL: llvm.func @raw_and_private
// CHECK:         llvm.intr.stacksave
// CHECK:         llvm.intr.stackrestore
func.func @raw_and_private(%n: index, %one: i32) {
  scf.for %i = %n to %n step %n {
    %cell = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    llvm.store %one, %cell : i32, !llvm.ptr
  }
  return
}

// CHECK-LABEL: llvm.func @sized_in_blocks
// CHECK:         %[[MARK:.*]] = llvm.intr.stacksave
// CHECK:       ^bb1:
// CHECK-NEXT:    llvm.intr.stackrestore %[[MARK]]
// CHECK:         llvm.alloca
func.func @sized_in_blocks(%n: index, %again: i1, %x: i8) {
  cf.br ^loop
^loop:
  %m = memref.alloca(%n) : memref<?xi8>
  memref.store %x, %m[%n] : memref<?xi8>
  cf.cond_br %again, ^loop, ^end
^end:
  return
}

// The buffer of one way in would be freed at the header.
// CHECK-LABEL: llvm.func @kept_on_the_way_in
// CHECK-NOT:     llvm.intr.stackrestore
// CHECK:         llvm.return
func.func @kept_on_the_way_in(%n: index, %again: i1, %x: i8, %given: memref<?xi8>) {
  cf.cond_br %again, ^own, ^loop(%given : memref<?xi8>)
^own:
  %own = memref.alloca(%n) : memref<?xi8>
  cf.br ^loop(%own : memref<?xi8>)
^loop(%kept: memref<?xi8>):
  %m = memref.alloca(%n) : memref<?xi8>
  memref.copy %kept, %m : memref<?xi8> to memref<?xi8>
  cf.cond_br %again, ^loop(%kept : memref<?xi8>), ^end
^end:
  return
}
