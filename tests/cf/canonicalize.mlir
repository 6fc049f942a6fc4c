// RUN: stratir opt %s --canonicalize | FileCheck %s

func.func private @use(i32)

func.func private @flag(i1)

// CHECK-LABEL: @constant_condition
// CHECK-NEXT:  %false = arith.constant false
// CHECK-NEXT:  cf.assert %false, "never"
// CHECK-NEXT:  return %arg1 : i32
func.func @constant_condition(%x: i32, %y: i32) -> i32 {
  %false = arith.constant false
  %true = arith.constant true
  cf.assert %true, "always"
  cf.assert %false, "never"
  cf.cond_br %false, ^a(%x : i32), ^a(%y : i32)
^a(%z: i32):
  return %z : i32
}

// CHECK-LABEL: @forwarding
// CHECK-NEXT:  cf.cond_br %arg0 weights([3, 4]), ^bb2(%arg2 : i32), ^bb1
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:  call @use(%arg1) : (i32) -> ()
// CHECK-NEXT:  cf.br ^bb2(%arg1 : i32)
// CHECK-NEXT:  ^bb2(%0: i32):
// CHECK-NEXT:  call @use(%0) : (i32) -> ()
// CHECK-NEXT:  cf.br ^bb2(%arg1 : i32)
func.func @forwarding(%c: i1, %x: i32, %y: i32) {
  cf.cond_br %c weights([3, 4]), ^a(%x, %y : i32, i32), ^c
^a(%p: i32, %q: i32):
  cf.br ^b(%q, %p : i32, i32)
^b(%r: i32, %s: i32):
  cf.br ^d(%r : i32)
^c:
  func.call @use(%x) : (i32) -> ()
  cf.br ^b(%x, %x : i32, i32)
^d(%t: i32):
  func.call @use(%t) : (i32) -> ()
  cf.br ^d(%x : i32)
}

// CHECK-LABEL: @identical_successors
// CHECK-NEXT:  %0 = arith.select %arg0, %arg1, %arg2 : i32
// CHECK-NEXT:  return %arg1, %0 : i32, i32
func.func @identical_successors(%c: i1, %x: i32, %y: i32) -> (i32, i32) {
  cf.cond_br %c, ^a(%x, %x : i32, i32), ^a(%x, %y : i32, i32)
^a(%p: i32, %q: i32):
  return %p, %q : i32, i32
}

// CHECK-LABEL: @same_condition
// CHECK-NEXT:  %true = arith.constant true
// CHECK-NEXT:  %false = arith.constant false
// CHECK-NEXT:  cf.cond_br %arg0, ^bb1, ^bb2
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:  call @flag(%true) : (i1) -> ()
// CHECK-NEXT:  call @use(%arg1) : (i32) -> ()
// CHECK-NEXT:  return
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:  call @flag(%false) : (i1) -> ()
// CHECK-NEXT:  return
func.func @same_condition(%c: i1, %x: i32) {
  cf.cond_br %c, ^a, ^b
^a:
  func.call @flag(%c) : (i1) -> ()
  cf.cond_br %c, ^c, ^b
^b:
  func.call @flag(%c) : (i1) -> ()
  return
^c:
  func.call @use(%x) : (i32) -> ()
  return
}

// CHECK-LABEL: @unreachable_successor
// CHECK-NEXT:  return %arg1 : i32
func.func @unreachable_successor(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^a, ^b
^a:
  ub.unreachable
^b:
  return %x : i32
}

// CHECK-LABEL: @cycle_of_empty_blocks
// CHECK-NEXT:  cf.br ^bb1
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:  cf.br ^bb1
func.func @cycle_of_empty_blocks(%c: i1) {
  cf.cond_br %c, ^a, ^b
^a:
  cf.br ^b
^b:
  cf.br ^c
^c:
  cf.br ^a
}

// CHECK-LABEL: @constant_switch
// CHECK-NEXT:  return %arg1 : i32
func.func @constant_switch(%x: i32, %y: i32) -> i32 {
  %k = arith.constant -1 : i8
  cf.switch %k : i8, [default: ^a(%x : i32), 255: ^a(%y : i32), 255: ^a(%x : i32)]
^a(%z: i32):
  return %z : i32
}

// CHECK-LABEL: @cases_like_default
// CHECK-NEXT:  cf.switch %arg0 : i32, [
// CHECK-NEXT:  default: ^bb1,
// CHECK-NEXT:  2: ^bb2
// CHECK-NEXT:  ]
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:  return
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:  call @use(%arg0) : (i32) -> ()
// CHECK-NEXT:  return
func.func @cases_like_default(%x: i32) {
  cf.switch %x : i32, [default: ^a, 1: ^a, 2: ^b, 3: ^c]
^a:
  return
^b:
  func.call @use(%x) : (i32) -> ()
  return
^c:
  cf.br ^a
}

// CHECK-LABEL: @hidden_case_stays_hidden
// CHECK-NEXT:  return
func.func @hidden_case_stays_hidden(%x: i32) {
  cf.switch %x : i32, [default: ^a, 1: ^a, 1: ^b]
^a:
  return
^b:
  func.call @use(%x) : (i32) -> ()
  return
}

// CHECK-LABEL: @switch_after_switch
// CHECK-NEXT:  cf.switch %arg0 : i32, [
// CHECK-NEXT:  default: ^bb1,
// CHECK-NEXT:  1: ^bb2(%arg1 : i32)
// CHECK-NEXT:  ]
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:  cf.switch %arg0 : i32, [
// CHECK-NEXT:  default: ^bb2(%arg0 : i32),
// CHECK-NEXT:  2: ^bb2(%arg2 : i32)
// CHECK-NEXT:  ]
// CHECK-NEXT:  ^bb2(%0: i32):
// CHECK-NEXT:  return %0 : i32
func.func @switch_after_switch(%x: i32, %y: i32, %z: i32) -> i32 {
  cf.switch %x : i32, [default: ^a, 1: ^b]
^a:
  cf.switch %x : i32, [default: ^c(%x : i32), 1: ^c(%y : i32), 2: ^c(%z : i32)]
^b:
  cf.switch %x : i32, [default: ^c(%z : i32), 1: ^c(%y : i32)]
^c(%r: i32):
  return %r : i32
}
