// RUN: stratir opt %s --canonicalize=region-simplify=aggressive --allow-unregistered-dialect --split-input-file | FileCheck %s
// RUN: stratir opt %s --canonicalize --allow-unregistered-dialect --split-input-file | FileCheck %s --check-prefix=NORMAL

func.func private @use(i32)

// CHECK-LABEL: func @differing_values
// CHECK-NEXT:    %[[V:.*]] = arith.select %arg0, %arg1, %arg2
// CHECK:         call @use(%[[V]])
// CHECK-NOT:     call
// NORMAL-LABEL: func @differing_values
// NORMAL:         call @use(%arg1)
// NORMAL:         call @use(%arg2)
func.func @differing_values(%c: i1, %x: i32, %y: i32) {
  cf.cond_br %c, ^a, ^b
^a:
  call @use(%x) : (i32) -> ()
  return
^b:
  call @use(%y) : (i32) -> ()
  return
}

// The tests merge too, once the blocks after them have.
// CHECK-LABEL: func @tails
// CHECK:         cf.switch %arg0 : i32, [
// CHECK-NEXT:      default: ^[[END:.*]],
// CHECK-NEXT:      1: ^[[TEST:.*]](%arg2 : i32),
// CHECK-NEXT:      2: ^[[TEST]](%arg3 : i32)
// CHECK:       ^[[TEST]](%[[V:.*]]: i32):
// CHECK-NEXT:    call @use(%arg0)
// CHECK-NEXT:    cf.cond_br %arg1, ^[[TAIL:.*]](%[[V]] : i32), ^[[END]]
// CHECK-NEXT:  ^[[TAIL]](%[[W:.*]]: i32):
// CHECK-NEXT:    call @use(%[[W]])
// CHECK-NOT:     call
func.func @tails(%k: i32, %c: i1, %x: i32, %y: i32) {
  cf.switch %k : i32, [default: ^end, 1: ^a, 2: ^b]
^a:
  call @use(%k) : (i32) -> ()
  cf.cond_br %c, ^a2, ^end
^a2:
  call @use(%x) : (i32) -> ()
  cf.br ^end
^b:
  call @use(%k) : (i32) -> ()
  cf.cond_br %c, ^b2, ^end
^b2:
  call @use(%y) : (i32) -> ()
  cf.br ^end
^end:
  return
}

// CHECK-LABEL: func @other_order
// CHECK:         "toy.sub"
// CHECK:         "toy.sub"
func.func @other_order(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^a, ^b
^a:
  %p = "toy.read"() : () -> i32
  %q = "toy.sub"(%p, %x) : (i32, i32) -> i32
  return %q : i32
^b:
  %r = "toy.read"() : () -> i32
  %s = "toy.sub"(%x, %r) : (i32, i32) -> i32
  return %s : i32
}

// -----

// CHECK-LABEL: func @barriers
// CHECK:         gpu.barrier
// CHECK:         gpu.barrier
func.func @barriers(%c: i1) {
  cf.cond_br %c, ^a, ^b
^a:
  gpu.barrier
  return
^b:
  gpu.barrier
  return
}

llvm.func @vote() attributes {convergent}
llvm.func @plain()

// CHECK-LABEL: func @convergent_calls
// CHECK:         llvm.call @vote
// CHECK:         llvm.call @vote
// CHECK:         llvm.call @plain
// CHECK:         llvm.call @plain
llvm.func @convergent_calls(%k: i32) {
  llvm.switch %k : i32, ^a [1: ^b, 2: ^c, 3: ^d]
^a:
  llvm.call @vote() : () -> ()
  llvm.return
^b:
  llvm.call @vote() : () -> ()
  llvm.return
^c:
  llvm.call @plain() {convergent} : () -> ()
  llvm.return
^d:
  llvm.call @plain() {convergent} : () -> ()
  llvm.return
}

// A marker must name its allocation.
// CHECK-LABEL: func @markers
// CHECK:         llvm.intr.lifetime.end
// CHECK:         llvm.intr.lifetime.end
llvm.func @markers(%c: i1, %n: i32) {
  %p = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
  %q = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
  llvm.cond_br %c, ^a, ^b
^a:
  llvm.intr.lifetime.end %p : !llvm.ptr
  llvm.return
^b:
  llvm.intr.lifetime.end %q : !llvm.ptr
  llvm.return
}
