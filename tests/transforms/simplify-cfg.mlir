// RUN: stratir opt %s --simplify-cfg | FileCheck %s

llvm.func @effect(i32)

// CHECK-LABEL: llvm.func @chain
// CHECK-NEXT:    llvm.call @effect(%arg0)
// CHECK-NEXT:    llvm.return
llvm.func @chain(%x: i32) {
  llvm.br ^a(%x : i32)
^b(%z: i32):
  llvm.call @effect(%z) : (i32) -> ()
  llvm.return
^a(%y: i32):
  llvm.br ^b(%y : i32)
}

// CHECK-LABEL: llvm.func @decided
// CHECK-NOT:     llvm.cond_br
// CHECK:         llvm.return %arg1
// CHECK-NEXT:  }
llvm.func @decided(%x: i32, %y: i32) -> i32 {
  %false = llvm.mlir.constant(false) : i1
  llvm.cond_br %false, ^yes, ^join(%y : i32)
^yes:
  llvm.call @effect(%x) : (i32) -> ()
  llvm.br ^join(%x : i32)
^join(%r: i32):
  llvm.return %r : i32
}

// CHECK-LABEL: llvm.func @empty_arms
// CHECK-NEXT:    llvm.select %arg0, %arg1, %arg2
llvm.func @empty_arms(%c: i1, %x: i32, %y: i32) -> i32 {
  llvm.cond_br %c, ^yes, ^no
^yes:
  llvm.br ^join(%x : i32)
^no:
  llvm.br ^join(%y : i32)
^join(%r: i32):
  llvm.return %r : i32
}

// CHECK-LABEL: llvm.func @unchanged_in_loop
// CHECK:       ^bb1:
// CHECK-NEXT:    llvm.call @effect(%arg1)
// CHECK-NEXT:    llvm.cond_br %arg0, ^bb1, ^bb2
llvm.func @unchanged_in_loop(%c: i1, %x: i32) {
  llvm.br ^loop(%x : i32)
^loop(%v: i32):
  llvm.call @effect(%v) : (i32) -> ()
  llvm.cond_br %c, ^loop(%v : i32), ^exit
^exit:
  llvm.return
}

// The edge that brings `false` need not ask again.
// CHECK-LABEL: llvm.func @short_circuit
// CHECK:         llvm.cond_br %arg0, ^bb1, ^[[NO:bb[0-9]]]
// CHECK:         llvm.cond_br %arg1, ^bb2, ^[[NO]]
llvm.func @short_circuit(%a: i1, %b: i1, %x: i32) {
  %false = llvm.mlir.constant(false) : i1
  llvm.cond_br %a, ^second, ^test(%false : i1)
^second:
  llvm.call @effect(%x) : (i32) -> ()
  llvm.br ^test(%b : i1)
^test(%both: i1):
  llvm.cond_br %both, ^yes, ^no
^yes:
  llvm.call @effect(%x) : (i32) -> ()
  llvm.br ^no
^no:
  llvm.return
}

// CHECK-LABEL: llvm.func @endless
// CHECK:       ^bb1:
// CHECK-NEXT:    llvm.br ^bb1
llvm.func @endless() {
  llvm.br ^a
^a:
  llvm.br ^b
^b:
  llvm.br ^a
}

// CHECK-LABEL: llvm.func @tagged
// CHECK:         llvm.blocktag <id = 0>
llvm.func @tagged() -> !llvm.ptr {
  %address = llvm.blockaddress <function = @tagged, tag = <id = 0>> : !llvm.ptr
  llvm.return %address : !llvm.ptr
^target:
  llvm.blocktag <id = 0>
  llvm.unreachable
}

// CHECK-LABEL: llvm.func @diamond
// CHECK-NEXT:    %[[SUM:.*]] = llvm.add
// CHECK-NEXT:    %[[PRODUCT:.*]] = llvm.mul
// CHECK-NEXT:    llvm.select %arg0, %[[SUM]], %[[PRODUCT]]
// CHECK-NEXT:    llvm.return
llvm.func @diamond(%c: i1, %x: i32) -> i32 {
  llvm.cond_br %c, ^yes, ^no
^yes:
  %sum = llvm.add %x, %x : i32
  llvm.br ^join(%sum : i32)
^no:
  %product = llvm.mul %x, %x : i32
  llvm.br ^join(%product : i32)
^join(%r: i32):
  llvm.return %r : i32
}

// CHECK-LABEL: llvm.func @guarded_division
// CHECK-NEXT:    llvm.cond_br
llvm.func @guarded_division(%c: i1, %x: i32, %y: i32) -> i32 {
  llvm.cond_br %c, ^divide, ^join(%x : i32)
^divide:
  %quotient = llvm.sdiv %x, %y : i32
  llvm.br ^join(%quotient : i32)
^join(%r: i32):
  llvm.return %r : i32
}

// CHECK-LABEL: llvm.func @idle_tests
// CHECK-NEXT: llvm.return
llvm.func @idle_tests(%x: i32, %y: i32) {
  llvm.br ^b0
^b0:
  %s0 = llvm.add %x, %y : i32
  %c0 = llvm.icmp "eq" %s0, %y : i32
  llvm.cond_br %c0, ^b6, ^b1
^b1:
  %s1 = llvm.add %s0, %y : i32
  %c1 = llvm.icmp "eq" %s1, %y : i32
  llvm.cond_br %c1, ^b6, ^b2
^b2:
  %s2 = llvm.add %s1, %y : i32
  %c2 = llvm.icmp "eq" %s2, %y : i32
  llvm.cond_br %c2, ^b6, ^b3
^b3:
  %s3 = llvm.add %s2, %y : i32
  %c3 = llvm.icmp "eq" %s3, %y : i32
  llvm.cond_br %c3, ^b6, ^b4
^b4:
  %s4 = llvm.add %s3, %y : i32
  %c4 = llvm.icmp "eq" %s4, %y : i32
  llvm.cond_br %c4, ^b6, ^b5
^b5:
  %s5 = llvm.add %s4, %y : i32
  %c5 = llvm.icmp "eq" %s5, %y : i32
  llvm.cond_br %c5, ^b6, ^b6
^b6:
  llvm.return
}
