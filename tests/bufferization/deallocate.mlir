// RUN: stratir opt %s --buffer-deallocation-pipeline | FileCheck %s --implicit-check-not=memref.dealloc --implicit-check-not=memref.copy
!m = memref<4xf32>
func.func private @use(!m)
memref.global "private" @kept : memref<!m> = uninitialized

// CHECK-LABEL: @after_last_use
// CHECK:         call @use(%assume_align)
// CHECK-NEXT:    memref.dealloc %alloc :
// CHECK-NEXT:    call @use(%arg0)
func.func @after_last_use(%other: !m) {
  %m = memref.alloc() : !m
  %view = memref.assume_alignment %m, 4 : !m
  call @use(%view) : (!m) -> ()
  call @use(%other) : (!m) -> ()
  return
}

// CHECK-LABEL: @sometimes
// CHECK-NEXT:    %[[R:.*]]:2 = scf.if %arg0 -> (memref<4xf32>, i1)
// CHECK:           scf.yield %alloc, %true
// CHECK:           scf.yield %arg1, %false
// CHECK:         scf.if %[[R]]#1 -> (memref<4xf32>)
// CHECK:           memref.copy %[[R]]#0
func.func @sometimes(%c: i1, %other: !m) -> !m {
  %r = scf.if %c -> !m {
    %m = memref.alloc() : !m
    scf.yield %m : !m
  } else {
    scf.yield %other : !m
  }
  return %r : !m
}

// CHECK-LABEL: @on_one_edge
// CHECK:         cf.cond_br %arg0, ^[[YES:.*]], ^[[NO:.*]]
// CHECK:         memref.dealloc
// CHECK:       ^[[YES]]:
// CHECK:         cf.br ^bb1(%alloc, %true
// CHECK:       ^[[NO]]:
// CHECK-NEXT:    memref.dealloc %alloc
func.func @on_one_edge(%c: i1) {
  %m = memref.alloc() : !m
  cf.cond_br %c, ^use, ^end
^use:
  call @use(%m) : (!m) -> ()
  cf.br ^end
^end:
  return
}

// CHECK-LABEL: @frees
// CHECK:         memref.dealloc %arg0
func.func private @frees(%m: !m) {
  memref.dealloc %m : !m
  return
}

func.func private @same(%m: !m) -> !m {
  return %m : !m
}

// CHECK-LABEL: @left_alone
// CHECK:         memref.dealloc
func.func @left_alone(%other: !m) {
  %freed = memref.alloc() : !m
  memref.dealloc %freed : !m
  %given = memref.alloc() : !m
  call @frees(%given) : (!m) -> ()
  %stored = memref.alloc() : !m
  %kept = memref.get_global @kept : memref<!m>
  memref.store %stored, %kept[] : memref<!m>
  %manual = memref.alloc() {bufferization.manual_deallocation} : !m
  %borrowed = call @same(%other) : (!m) -> !m
  return
}
