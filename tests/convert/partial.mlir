// RUN: stratir opt %s --convert-arith-to-llvm | FileCheck %s
// RUN: stratir opt %s --convert-arith-to-llvm --convert-cf-to-llvm --convert-func-to-llvm --reconcile-unrealized-casts | FileCheck %s --check-prefix=ALL

// CHECK: func.func @twice(%arg0: index) -> index
// CHECK: unrealized_conversion_cast %arg0 : index to i64
// CHECK: llvm.add
// CHECK: unrealized_conversion_cast %{{.*}} : i64 to index
// ALL: llvm.func @twice(%arg0: i64) -> i64
// ALL-NOT: unrealized_conversion_cast
func.func @twice(%x: index) -> index {
  %y = arith.addi %x, %x : index
  cf.br ^next(%y : index)
^next(%z: index):
  return %z : index
}

// What names a function that cannot be lowered stays too.
// ALL: func.func private @of_tensors
// ALL: func.constant @of_tensors
func.func private @of_tensors(tensor<f32>)
func.func @address() {
  %f = func.constant @of_tensors : (tensor<f32>) -> ()
  return
}
