// RUN: stratir opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @removed
// CHECK-NEXT:    return
func.func @removed(%x: f64, %v: vector<4xi32>, %m: vector<4xi1>, %n: i32) {
  llvm.intr.sqrt(%x) : (f64) -> f64
  "llvm.intr.vp.sdiv"(%v, %v, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  llvm.intr.experimental.constrained.fptrunc %x dynamic ignore : f64 to f32
  llvm.intr.experimental.constrained.fptrunc %x tonearest maytrap : f64 to f32
  return
}

// A strict conversion may raise an exception that the program goes on to test.
// CHECK-LABEL: func.func @kept
// CHECK-NEXT:    constrained.fptrunc
// CHECK-NEXT:    llvm.intr.memset
// CHECK-NEXT:    llvm.intr.assume
// CHECK-NEXT:    llvm.intr.stacksave
func.func @kept(%x: f64, %p: !llvm.ptr, %byte: i8, %c: i1) {
  llvm.intr.experimental.constrained.fptrunc %x tonearest strict : f64 to f32
  "llvm.intr.memset"(%p, %byte, %byte) <{isVolatile = false}> : (!llvm.ptr, i8, i8) -> ()
  llvm.intr.assume %c : i1
  llvm.intr.stacksave : !llvm.ptr
  return
}
