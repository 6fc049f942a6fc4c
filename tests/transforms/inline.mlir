// RUN: stratir opt %s --inline --split-input-file --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

// CHECK-NOT:   @square
// CHECK-LABEL: func.func @straight
// CHECK-NEXT:    arith.muli %arg0, %arg0 : i32 loc(callsite("a.c":1:1 at "a.c":2:2))
// CHECK-NEXT:    return
func.func private @square(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32 loc("a.c":1:1)
  return %0 : i32
}
func.func @straight(%x: i32) -> i32 {
  %0 = call @square(%x) : (i32) -> i32 loc("a.c":2:2)
  return %0 : i32
}

// -----

func.func private @effect()
func.func private @branches(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^yes, ^no
^yes:
  call @effect() : () -> ()
  return %x : i32
^no:
  return %y : i32
}

// CHECK-LABEL: func.func @in_body
// CHECK-NEXT:    cf.cond_br %arg0
// CHECK-NOT:     call @branches
func.func @in_body(%c: i1, %x: i32, %y: i32) -> i32 {
  %0 = call @branches(%c, %x, %y) : (i1, i32, i32) -> i32
  return %0 : i32
}

// CHECK-LABEL: func.func @in_single_block
// CHECK:         func.call @branches
func.func @in_single_block(%c: i1, %x: i32, %n: i32) {
  scf.for %i = %x to %n step %x : i32 {
    %0 = func.call @branches(%c, %x, %i) : (i1, i32, i32) -> i32
  }
  return
}

// -----

// CHECK-LABEL: func.func private @ping
// CHECK-NEXT:    call @pong
// CHECK-LABEL: func.func private @pong
// CHECK-NEXT:    call @ping
func.func private @ping() {
  call @pong() : () -> ()
  return
}
func.func private @pong() {
  call @ping() : () -> ()
  return
}

// -----

// CHECK-LABEL: func.func private @address_taken
func.func private @address_taken() {
  return
}
func.func private @refuses() attributes {no_inline} {
  return
}

// CHECK-LABEL: func.func @preferences
// CHECK-NEXT:    constant @address_taken
// CHECK-NEXT:    call @refuses
// CHECK-NEXT:    call @address_taken() {no_inline}
// CHECK-NEXT:    return
func.func @preferences() -> (() -> ()) {
  %f = constant @address_taken : () -> ()
  call @refuses() : () -> ()
  call @address_taken() : () -> ()
  call @address_taken() {no_inline} : () -> ()
  return %f : () -> ()
}

// -----

// CHECK-LABEL: func.func @argument_location
// CHECK:       ^bb1(%{{.*}}: i32 loc(callsite("a.c":1:1 at "a.c":2:2))):
func.func private @spins(%x: i32) {
  cf.br ^loop(%x : i32)
^loop(%i: i32 loc("a.c":1:1)):
  %next = call @step(%i) : (i32) -> i32
  cf.br ^loop(%next : i32)
}
func.func private @step(i32) -> i32
func.func @argument_location(%x: i32) {
  call @spins(%x) : (i32) -> () loc("a.c":2:2)
  return
}
