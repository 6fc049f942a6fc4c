// RUN: stratir opt %s --dce | FileCheck %s

// The sum only feeds itself, and the unreachable block goes with its call.
// CHECK-LABEL: func.func @cycle
// CHECK-NEXT:    cf.br ^bb1
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:    cf.cond_br %arg0, ^bb1, ^bb2
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:    return
// CHECK-NEXT:  }
func.func @cycle(%c: i1, %x: i32) {
  cf.br ^loop(%x : i32)
^loop(%sum: i32):
  %next = arith.addi %sum, %x : i32
  cf.cond_br %c, ^loop(%next : i32), ^exit
^dead:
  call @cycle(%c, %next) : (i1, i32) -> ()
  cf.br ^exit
^exit:
  return
}

// CHECK-LABEL: llvm.func @effects
// CHECK-NEXT:    llvm.load volatile
// CHECK-NEXT:    llvm.return
llvm.func @effects(%p: !llvm.ptr, %n: i32) {
  %unused = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
  %plain = llvm.load %p : !llvm.ptr -> i32
  %volatile = llvm.load volatile %p : !llvm.ptr -> i32
  llvm.return
}
