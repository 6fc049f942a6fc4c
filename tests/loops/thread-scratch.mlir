// The lowering of a large transposition needs a buffer on the stack. Each thread must have its own.
// RUN: stratir opt %s --optimize-for-cpu=kernels --convert-to-llvm | FileCheck %s
// RUN: stratir run -O --threads=4 --entry-point-result=i32 %s | FileCheck %s --check-prefix=WRONG

// CHECK-LABEL: llvm.func @main
// CHECK-NOT: llvm.alloca
// CHECK: llvm.call @stratir.threads.first
// CHECK: llvm.alloca
// WRONG: {{^}}0{{$}}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 4000 : index
  %zero = arith.constant 0 : i32
  %all = memref.alloc() : memref<4000x32x32xi32>
  scf.for %i = %c0 to %n step %c1 {
    %number = arith.index_cast %i : index to i32
    %square = vector.broadcast %number : i32 to vector<32x32xi32>
    vector.store %square, %all[%i, %c0, %c0] : memref<4000x32x32xi32>, vector<32x32xi32>
  }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %square = vector.load %all[%i, %c0, %c0] : memref<4000x32x32xi32>, vector<32x32xi32>
    %turned = vector.transpose %square, [1, 0] : vector<32x32xi32> to vector<32x32xi32>
    vector.store %turned, %all[%i, %c0, %c0] : memref<4000x32x32xi32>, vector<32x32xi32>
  }
  %wrong = scf.for %i = %c0 to %n step %c1 iter_args(%count = %zero) -> i32 {
    %number = arith.index_cast %i : index to i32
    %first = memref.load %all[%i, %c0, %c0] : memref<4000x32x32xi32>
    %differs = arith.cmpi ne, %number, %first : i32
    %more = arith.extui %differs : i1 to i32
    %sum = arith.addi %count, %more : i32
    scf.yield %sum : i32
  }
  memref.dealloc %all : memref<4000x32x32xi32>
  return %wrong : i32
}
