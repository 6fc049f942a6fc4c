// None of these needs a copy.
// RUN: stratir opt %s --eliminate-empty-tensors --one-shot-bufferize=bufferize-function-boundaries \
// RUN:   | FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=memref.alloc

// CHECK-LABEL: @tiles
// CHECK:         scf.for %{{.*}} step %c4 {
// CHECK-NEXT:      %[[TILE:.*]] = memref.subview %arg0
// CHECK-NEXT:      linalg.add ins(%[[TILE]], %[[TILE]] : {{.*}}) outs(%[[TILE]] :
// CHECK:         return %arg0
func.func @tiles(%t: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %c0 to %n step %c4 iter_args(%x = %t) -> tensor<?xf32> {
    %tile = tensor.extract_slice %x[%i] [4] [1] : tensor<?xf32> to tensor<4xf32>
    %twice = linalg.add ins(%tile, %tile : tensor<4xf32>, tensor<4xf32>) outs(%tile : tensor<4xf32>) -> tensor<4xf32>
    %y = tensor.insert_slice %twice into %x[%i] [4] [1] : tensor<4xf32> into tensor<?xf32>
    scf.yield %y : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @parallel_tiles
// CHECK:         scf.forall (%{{.*}}) in (8) {
// CHECK-NEXT:      %[[ROW:.*]] = memref.subview %arg0
// CHECK-NEXT:      linalg.fill {{.*}} outs(%[[ROW]] :
func.func @parallel_tiles(%t: tensor<8x4xf32>, %v: f32) -> tensor<8x4xf32> {
  %r = scf.forall (%i) in (8) shared_outs(%x = %t) -> tensor<8x4xf32> {
    %empty = tensor.empty() : tensor<4xf32>
    %row = linalg.fill ins(%v : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
    scf.forall.in_parallel { tensor.parallel_insert_slice %row into %x[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<8x4xf32> }
  }
  return %r : tensor<8x4xf32>
}

// Only one of the regions runs.
// CHECK-LABEL: @either
// CHECK:         scf.if %arg1 {
// CHECK-NEXT:      memref.store
// CHECK:         return %arg0
func.func private @either(%t: tensor<4xf32>, %c: i1, %i: index, %v: f32) -> tensor<4xf32> {
  %r = scf.if %c -> tensor<4xf32> {
    %u = tensor.insert %v into %t[%i] : tensor<4xf32>
    scf.yield %u : tensor<4xf32>
  } else {
    scf.yield %t : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @calls_in_a_loop
// CHECK:         scf.while : () -> () {
func.func @calls_in_a_loop(%t: tensor<4xf32>, %c: i1, %i: index, %v: f32) -> tensor<4xf32> {
  %r = scf.while (%x = %t) : (tensor<4xf32>) -> tensor<4xf32> {
    %first = tensor.extract %x[%i] : tensor<4xf32>
    %goes_on = arith.cmpf one, %first, %v : f32
    scf.condition(%goes_on) %x : tensor<4xf32>
  } do {
  ^bb0(%x: tensor<4xf32>):
    %y = func.call @either(%x, %c, %i, %v) : (tensor<4xf32>, i1, index, f32) -> tensor<4xf32>
    scf.yield %y : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @blocks
// CHECK:       ^bb1(%{{.*}}: memref<4xf32>):
// CHECK:         memref.store
func.func @blocks(%t: tensor<4xf32> {bufferization.buffer_layout = affine_map<(i) -> (i)>}, %c: i1, %i: index, %v: f32) -> f32 {
  cf.br ^head(%t : tensor<4xf32>)
^head(%x: tensor<4xf32>):
  cf.cond_br %c, ^body, ^exit
^body:
  %y = tensor.insert %v into %x[%i] : tensor<4xf32>
  cf.br ^head(%y : tensor<4xf32>)
^exit:
  %r = tensor.extract %x[%i] : tensor<4xf32>
  return %r : f32
}

// CHECK-LABEL: @into_a_buffer
// CHECK-NEXT:    linalg.fill {{.*}} outs(%arg0 :
// CHECK-NEXT:    return
func.func @into_a_buffer(%m: memref<4xf32>, %v: f32) {
  %empty = tensor.empty() : tensor<4xf32>
  %full = linalg.fill ins(%v : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  bufferization.materialize_in_destination %full in restrict writable %m : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: @masked
// CHECK-NEXT:    vector.transfer_write %arg1, %arg0[%arg3], %arg2
func.func @masked(%t: tensor<?xf32>, %v: vector<4xf32>, %mask: vector<4xi1>, %i: index) -> tensor<?xf32> {
  %r = vector.mask %mask { vector.transfer_write %v, %t[%i] : vector<4xf32>, tensor<?xf32> } : vector<4xi1> -> tensor<?xf32>
  return %r : tensor<?xf32>
}
