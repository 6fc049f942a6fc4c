// RUN: stratir opt %s --control-flow-sink --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func.func @innermost
// CHECK-NEXT:    arith.subi
// CHECK-NEXT:    memref.load
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      arith.addi
// CHECK-NEXT:      "demo.use"
// CHECK-NEXT:      scf.if
// CHECK-NEXT:        arith.muli
// CHECK-NEXT:        arith.divsi
// CHECK-NEXT:        "demo.use"
func.func @innermost(%x: i32, %c: i1, %m: memref<i32>) {
  %sum = arith.addi %x, %x : i32
  %product = arith.muli %sum, %x : i32
  %quotient = arith.divsi %product, %x : i32
  %both = arith.subi %x, %x : i32
  %loaded = memref.load %m[] : memref<i32>
  scf.if %c {
    "demo.use"(%sum, %both, %loaded) : (i32, i32, i32) -> ()
    scf.if %c {
      "demo.use"(%quotient) : (i32) -> ()
    }
  } else {
    "demo.use"(%both) : (i32) -> ()
  }
  return
}

// CHECK-LABEL: func.func @up_to_a_loop
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      arith.addi
// CHECK-NEXT:      scf.for
// CHECK-NEXT:        scf.if
// CHECK-NEXT:          arith.index_cast
// CHECK-NEXT:          "demo.use"
func.func @up_to_a_loop(%x: i32, %c: i1, %n: index) {
  %sum = arith.addi %x, %x : i32
  scf.if %c {
    scf.for %i = %n to %n step %n {
      %counter = arith.index_cast %i : index to i32
      scf.if %c {
        "demo.use"(%sum, %counter) : (i32, i32) -> ()
      }
    }
  }
  return
}

// CHECK-LABEL: func.func @cycle_of_blocks
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    cf.br
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      arith.muli
// CHECK:       ^bb2:
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      arith.subi
func.func @cycle_of_blocks(%x: i32, %c: i1) {
  %sum = arith.addi %x, %x : i32
  %later = arith.subi %x, %x : i32
  cf.br ^loop
^loop:
  %product = arith.muli %x, %x : i32
  scf.if %c {
    "demo.use"(%sum, %product) : (i32, i32) -> ()
  }
  cf.cond_br %c, ^loop, ^end
^end:
  scf.if %c {
    "demo.use"(%later) : (i32) -> ()
  }
  return
}

// CHECK-LABEL: func.func @with_regions
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      gpu.shuffle
// CHECK:         scf.while
// CHECK:         gpu.shuffle
// CHECK-NEXT:    scf.if %arg1 {
// CHECK-NEXT:      scf.if %arg1 -> (i32) {
// CHECK-NEXT:        arith.addi
func.func @with_regions(%x: i32, %c: i1) {
  %sum = arith.addi %x, %x : i32
  %chosen = scf.if %c -> i32 { scf.yield %sum : i32 } else { scf.yield %x : i32 }
  %together = scf.if %c -> i32 {
    %inner, %valid = gpu.shuffle xor %x, %x, %x : i32
    scf.yield %inner : i32
  } else { scf.yield %x : i32 }
  %endless = scf.while : () -> i32 { scf.condition(%c) %x : i32 } do { ^bb0(%y: i32): scf.yield }
  %shuffled, %valid = gpu.shuffle xor %x, %x, %x : i32
  scf.if %c {
    "demo.use"(%chosen, %together, %endless, %shuffled) : (i32, i32, i32, i32) -> ()
  }
  return
}
