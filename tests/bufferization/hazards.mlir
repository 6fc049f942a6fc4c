// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s
// RUN: stratir run --convert-elementwise-to-linalg --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline %s --repeat=2 | FileCheck %s
!t = tensor<4xi32>

// A trip sees the shared tensor as it was, and not as other trips have left it.
func.func private @rotate(%t: !t) -> !t {
  %r = scf.forall (%i) in (4) shared_outs(%x = %t) -> !t {
    %before = affine.apply affine_map<(i) -> ((i + 3) mod 4)>(%i)
    %part = tensor.extract_slice %x[%before] [1] [1] : !t to tensor<1xi32>
    scf.forall.in_parallel { tensor.parallel_insert_slice %part into %x[%i] [1] [1] : tensor<1xi32> into !t }
  }
  return %r : !t
}

func.func private @exchange(%a: !t, %b: !t) -> (!t, !t) {
  %r:2 = scf.forall (%i) in (4) shared_outs(%x = %a, %y = %b) -> (!t, !t) {
    %p = tensor.extract_slice %x[%i] [1] [1] : !t to tensor<1xi32>
    %q = tensor.extract_slice %y[%i] [1] [1] : !t to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %q into %x[%i] [1] [1] : tensor<1xi32> into !t
      tensor.parallel_insert_slice %p into %y[%i] [1] [1] : tensor<1xi32> into !t
    }
  }
  return %r#0, %r#1 : !t, !t
}

// The loop's first value is overwritten in its body, and the blocks pass one tensor twice.
func.func private @through_blocks(%t: !t, %n: index) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9 : i32
  cf.br ^head(%c0, %t, %t : index, !t, !t)
^head(%i: index, %x: !t, %y: !t):
  %goes_on = arith.cmpi ult, %i, %n : index
  cf.cond_br %goes_on, ^body, ^exit
^body:
  %nines = linalg.fill ins(%nine : i32) outs(%t : !t) -> !t
  %sum = arith.addi %x, %nines : !t
  %next = arith.addi %i, %c1 : index
  cf.br ^head(%next, %y, %sum : index, !t, !t)
^exit:
  %r = arith.subi %y, %x : !t
  return %r : !t
}

// A tensor does not change with the buffer that it was made from.
func.func private @snapshot() -> !t {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%one : i32) outs(%m : memref<4xi32>)
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to !t
  memref.store %two, %m[%c0] : memref<4xi32>
  %copy = bufferization.alloc_tensor() copy(%t) : !t
  return %copy : !t
}

// CHECK:      [4, 1, 2, 3]
// CHECK-NEXT: [4, 1, 2, 3]
// CHECK-NEXT: [1, 2, 3, 4]
// CHECK-NEXT: [9, 9, 9, 9]
// CHECK-NEXT: [1, 1, 1, 1]
func.func @main() -> (!t, !t, !t, !t, !t) {
  %c3 = arith.constant 3 : index
  %t = arith.constant dense<[1, 2, 3, 4]> : !t
  %rotate = func.constant @rotate : (!t) -> !t
  %rotated = func.call_indirect %rotate(%t) : (!t) -> !t
  %swapped:2 = call @exchange(%t, %rotated) : (!t, !t) -> (!t, !t)
  %passed = call @through_blocks(%t, %c3) : (!t, index) -> !t
  %kept = call @snapshot() : () -> !t
  return %rotated, %swapped#0, %swapped#1, %passed, %kept : !t, !t, !t, !t, !t
}
