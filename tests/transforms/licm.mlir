// RUN: stratir opt %s --loop-invariant-code-motion | FileCheck %s

func.func private @use(index)
llvm.func @opaque(i32)

// CHECK-LABEL: @nest
// CHECK-NEXT: arith.muli
// CHECK-NEXT: scf.if
// CHECK: scf.for
// CHECK-NEXT: arith.addi
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.divui
func.func @nest(%n: index, %c: i1) {
  scf.for %i = %n to %n step %n {
    scf.for %j = %n to %n step %n {
      %square = arith.muli %n, %n : index
      %chosen = scf.if %c -> index {
        scf.yield %square : index
      } else {
        scf.yield %n : index
      }
      %row = arith.addi %chosen, %i : index
      %may_trap = arith.divui %row, %n : index
      func.call @use(%may_trap) : (index) -> ()
    }
  }
  return
}

// CHECK-LABEL: @loads
// CHECK: llvm.load %arg0
// CHECK-NEXT: scf.for
// CHECK-NEXT: llvm.alloca
// CHECK-NEXT: llvm.load
// CHECK: scf.for
// CHECK-NEXT: llvm.load %arg0
func.func @loads(%p: !llvm.ptr, %n: index, %x: i32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %ten = arith.constant 10 : index
  %slot = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  scf.for %i = %zero to %ten step %one {
    %fresh = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
    %kept = llvm.load %p : !llvm.ptr -> i32
    %changed = llvm.load %slot : !llvm.ptr -> i32
    llvm.store %kept, %slot : i32, !llvm.ptr
  }
  scf.for %i = %zero to %n step %one {
    %may_not_run = llvm.load %p : !llvm.ptr -> i32
  }
  return
}

// CHECK-LABEL: @blocks
// CHECK-NEXT: llvm.load %arg0
// CHECK-NEXT: llvm.mul
// CHECK-NEXT: llvm.br ^bb1
// CHECK: ^bb1(
// CHECK-NEXT: llvm.add
// CHECK-NEXT: llvm.cond_br
// CHECK: ^bb2:
// CHECK-NEXT: llvm.load %arg1
llvm.func @blocks(%p: !llvm.ptr, %q: !llvm.ptr, %x: i32, %c: i1) {
  llvm.br ^outer(%x : i32)
^outer(%i: i32):
  %sure = llvm.load %p : !llvm.ptr -> i32
  llvm.cond_br %c, ^inner, ^exit
^inner:
  %unsure = llvm.load %q : !llvm.ptr -> i32
  %square = llvm.mul %sure, %sure : i32
  %next = llvm.add %i, %square : i32
  llvm.cond_br %c, ^inner, ^outer(%next : i32)
^exit:
  llvm.return
}

// The call may never return.
// CHECK-LABEL: @after_a_call
// CHECK: llvm.call
// CHECK-NEXT: llvm.load
llvm.func @after_a_call(%x: i32) {
  %slot = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  llvm.br ^loop
^loop:
  llvm.call @opaque(%x) : (i32) -> ()
  %0 = llvm.load %slot : !llvm.ptr -> i32
  llvm.br ^loop
}

// CHECK-LABEL: @two_entries
// CHECK: ^bb1:
// CHECK-NEXT: llvm.mul
llvm.func @two_entries(%x: i32, %c: i1) {
  llvm.cond_br %c, ^left, ^right
^left:
  %0 = llvm.mul %x, %x : i32
  llvm.br ^right
^right:
  llvm.br ^left
}

// CHECK-LABEL: @one_loop_after_another
// CHECK: ^bb2:
// CHECK-NEXT: llvm.mul
// CHECK-NEXT: llvm.br ^bb3
llvm.func @one_loop_after_another(%x: i32, %c: i1) {
  llvm.br ^first(%x : i32)
^first(%i: i32):
  %next = llvm.add %i, %x : i32
  llvm.cond_br %c, ^first(%next : i32), ^between
^between:
  llvm.br ^second
^second:
  %0 = llvm.mul %next, %next : i32
  llvm.br ^second
}

// The regions of one loop take turns, so each sees what the other has written.
// CHECK-LABEL: func.func @written_in_the_other_region
// CHECK:         %[[LIMIT:[0-9]+]] = memref.load
// CHECK-NEXT:    scf.while
// CHECK-NEXT:      %[[COUNT:[0-9]+]] = memref.load
// CHECK-NEXT:      arith.cmpi slt, %[[COUNT]], %[[LIMIT]]
func.func @written_in_the_other_region(%start: i32, %end: i32, %step: i32) {
  %counter = memref.alloca() : memref<i32>
  %bound = memref.alloca() : memref<i32>
  memref.store %start, %counter[] : memref<i32>
  memref.store %end, %bound[] : memref<i32>
  %last = scf.while : () -> i32 {
    %limit = memref.load %bound[] : memref<i32>
    %count = memref.load %counter[] : memref<i32>
    %goes_on = arith.cmpi slt, %count, %limit : i32
    scf.condition(%goes_on) %count : i32
  } do {
  ^body(%count: i32):
    %next = arith.addi %count, %step : i32
    memref.store %next, %counter[] : memref<i32>
    scf.yield
  }
  return
}
