// RUN: stratir opt %s --buffer-loop-hoisting | FileCheck %s --check-prefix=LOOPS
// RUN: stratir opt %s --buffer-hoisting | FileCheck %s --check-prefix=CHOICES
// RUN: stratir opt %s --promote-buffers-to-stack | FileCheck %s --check-prefix=STACK
// RUN: stratir opt %s --buffer-results-to-out-params=hoist-static-allocs | FileCheck %s --check-prefix=OUT
// RUN: stratir opt %s --convert-bufferization-to-memref | FileCheck %s --check-prefix=MEMREF
// RUN: stratir opt %s --empty-tensor-to-alloc-tensor | FileCheck %s --check-prefix=EMPTY
// RUN: stratir opt %s --one-shot-bufferize | FileCheck %s --check-prefix=INSIDE
!m = memref<4xf32>
func.func private @use(!m)

// LOOPS-LABEL: @in_a_loop
// LOOPS-NEXT:    memref.alloc() {temporary}
// LOOPS-NEXT:    scf.for
// LOOPS:           memref.alloc() {carried}
// LOOPS-NEXT:      scf.forall
// LOOPS-NEXT:        memref.alloc() {parallel}
// STACK-LABEL: @in_a_loop
// STACK:         memref.alloca() : memref<4xf32>
// STACK:         memref.alloc() {carried}
// STACK:         memref.alloc() : memref<257xf32>
func.func @in_a_loop(%n: index, %first: !m) {
  %last = scf.for %i = %n to %n step %n iter_args(%old = %first) -> !m {
    %temporary = memref.alloc() {temporary} : !m
    func.call @use(%temporary) : (!m) -> ()
    %new = memref.alloc() {carried} : !m
    scf.forall (%j) in (%n) {
      %own = memref.alloc() {parallel} : !m
    }
    scf.yield %new : !m
  }
  %large = memref.alloc() : memref<257xf32>
  return
}

// CHOICES-LABEL: @in_a_choice
// CHOICES-NEXT:    memref.alloc() : memref<4xf32>
// CHOICES-NEXT:    scf.if
// CHOICES-NEXT:      memref.alloc(%arg1)
func.func @in_a_choice(%c: i1, %n: index) {
  scf.if %c {
    %fixed = memref.alloc() : !m
    %open = memref.alloc(%n) : memref<?xf32>
  }
  return
}

// OUT-LABEL: @makes(%arg0: index, %arg1: memref<4xf32>) -> index
// OUT-NEXT:    call @use(%arg1)
// OUT-NEXT:    return %arg0
func.func private @makes(%n: index) -> (!m, index) {
  %m = memref.alloc() : !m
  call @use(%m) : (!m) -> ()
  return %m, %n : !m, index
}

// OUT-LABEL: @takes
// OUT-NEXT:    %alloc = memref.alloc()
// OUT-NEXT:    call @makes(%arg0, %alloc)
// MEMREF-LABEL: @takes
// MEMREF:         memref.copy
// MEMREF:         arith.cmpi eq
// MEMREF:         scf.if
// MEMREF-NEXT:      memref.dealloc
func.func @takes(%n: index, %c: i1) -> i1 {
  %m, %same = call @makes(%n) : (index) -> (!m, index)
  %copy = bufferization.clone %m : !m to !m
  %is_kept = bufferization.dealloc (%m : !m) if (%c) retain (%copy : !m)
  return %is_kept : i1
}

// EMPTY: bufferization.alloc_tensor(%arg1) : tensor<?xf32>
// INSIDE-LABEL: @on_tensors(%arg0: tensor<?xf32>
// INSIDE-NEXT:    bufferization.to_buffer %arg0 read_only : tensor<?xf32> to memref<?xf32, strided<[?], offset: ?>>
// INSIDE:         %[[RESULT:.*]] = bufferization.to_tensor %alloc : memref<?xf32> to tensor<?xf32>
// INSIDE-NEXT:    return %[[RESULT]]
func.func @on_tensors(%t: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %empty = tensor.empty(%n) : tensor<?xf32>
  %copy = linalg.copy ins(%t : tensor<?xf32>) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  return %copy : tensor<?xf32>
}
