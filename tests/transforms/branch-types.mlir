// RUN: stratir opt %s --mem2reg --simplify-cfg --canonicalize | FileCheck %s

// The branches of `llvm` pass only LLVM's types.

// CHECK-LABEL: @bypass
// CHECK: llvm.cond_br %arg0, ^bb1, ^bb2{{$}}
func.func @bypass(%c: i1, %a: index, %b: index) -> index {
  llvm.cond_br %c, ^yes, ^no
^yes:
  cf.br ^end(%a : index)
^no:
  cf.br ^end(%b : index)
^end(%r: index):
  return %r : index
}

// CHECK-LABEL: @promote
// CHECK: memref.load
func.func @promote(%c: i1, %a: index, %b: index) -> index {
  %slot = memref.alloca() : memref<index>
  memref.store %a, %slot[] : memref<index>
  llvm.cond_br %c, ^yes, ^end
^yes:
  memref.store %b, %slot[] : memref<index>
  llvm.br ^end
^end:
  %r = memref.load %slot[] : memref<index>
  return %r : index
}

// CHECK-LABEL: @decided_switch
// CHECK-NOT: llvm.br {{.*}}index
func.func @decided_switch(%c: i1, %a: index, %b: index) -> index {
  %one = llvm.mlir.constant(1 : i32) : i32
  cf.cond_br %c, ^pick, ^end(%b : index)
^pick:
  llvm.switch %one : i32, ^end(%a : index) [1: ^end(%a : index)]
^end(%r: index):
  return %r : index
}
