// RUN: stratir opt %s --linalg-scalarize-small-tensors --canonicalize | FileCheck %s
// RUN: stratir opt %s --optimize-for-cpu | FileCheck %s --check-prefix=BUFFERS

// CHECK-LABEL: func.func @adaptive
// CHECK: scf.while {{.*}} : (f32, f32) -> (f32, f32)
// CHECK: scf.if {{.*}} -> (f32, f32)
func.func @adaptive(%start: tensor<2xf32>, %limit: f32, %is_fast: i1) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %last = scf.while (%x = %start) : (tensor<2xf32>) -> tensor<2xf32> {
    %first = tensor.extract %x[%c0] : tensor<2xf32>
    %is_below = arith.cmpf olt, %first, %limit : f32
    scf.condition(%is_below) %x : tensor<2xf32>
  } do {
  ^bb0(%x: tensor<2xf32>):
    %next = scf.if %is_fast -> tensor<2xf32> {
      %grown = linalg.exp ins(%x : tensor<2xf32>) outs(%x : tensor<2xf32>) -> tensor<2xf32>
      scf.yield %grown : tensor<2xf32>
    } else {
      %grown = linalg.square ins(%x : tensor<2xf32>) outs(%x : tensor<2xf32>) -> tensor<2xf32>
      scf.yield %grown : tensor<2xf32>
    }
    scf.yield %next : tensor<2xf32>
  }
  return %last : tensor<2xf32>
}

// A tensor that is written at a computed index stays in memory.
// CHECK-LABEL: func.func @indexed
// CHECK: scf.for {{.*}} -> (tensor<4xindex>)
func.func @indexed(%start: tensor<4xindex>, %count: index) -> tensor<4xindex> {
  %c1 = arith.constant 1 : index
  %last = scf.for %at = %c1 to %count step %c1 iter_args(%x = %start) -> tensor<4xindex> {
    %next = tensor.insert %at into %x[%at] : tensor<4xindex>
    scf.yield %next : tensor<4xindex>
  }
  return %last : tensor<4xindex>
}

// Neither branch allocates.
// BUFFERS-LABEL: func.func @switching
// BUFFERS: scf.for
// BUFFERS-NOT: memref.alloc()
// BUFFERS: return
func.func @switching(%start: tensor<12xf32>, %flags: tensor<100xi1>) -> tensor<12xf32> {
  %c1 = arith.constant 1 : index
  %count = arith.constant 100 : index
  %empty = tensor.empty() : tensor<12xf32>
  %last = scf.for %at = %c1 to %count step %c1 iter_args(%x = %start) -> tensor<12xf32> {
    %flag = tensor.extract %flags[%at] : tensor<100xi1>
    %next = scf.if %flag -> tensor<12xf32> {
      %square = linalg.square ins(%x : tensor<12xf32>) outs(%empty : tensor<12xf32>) -> tensor<12xf32>
      scf.yield %square : tensor<12xf32>
    } else {
      scf.yield %x : tensor<12xf32>
    }
    scf.yield %next : tensor<12xf32>
  }
  return %last : tensor<12xf32>
}
