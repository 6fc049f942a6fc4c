// RUN: stratir opt %s --canonicalize --cse --control-flow-sink | FileCheck %s

!open = tensor<?x?xf32>
#same = affine_map<(i) -> (i)>
#diagonal = affine_map<(i) -> (i, i)>

// CHECK-LABEL: @nothing_to_do
// CHECK-NEXT: return %arg0
func.func @nothing_to_do(%a: !open, %b: !open, %m: memref<4xf32>, %none: memref<0xf32>) -> !open {
  %unused = linalg.exp ins(%a : !open) outs(%b : !open) -> !open
  linalg.copy ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  linalg.exp ins(%none : memref<0xf32>) outs(%none : memref<0xf32>)
  %0 = linalg.transpose ins(%a : !open) outs(%b : !open) permutation = [1, 0]
  %1 = linalg.transpose ins(%0 : !open) outs(%b : !open) permutation = [1, 0]
  return %1 : !open
}

// CHECK-LABEL: @copy_of_a_diagonal_stays
// CHECK-NEXT: linalg.generic
func.func @copy_of_a_diagonal_stays(%a: !open, %b: !open) -> !open {
  %0 = linalg.generic {indexing_maps = [#diagonal, #diagonal], iterator_types = ["parallel"]} ins(%a : !open) outs(%b : !open) {
  ^bb0(%new: f32, %old: f32):
    linalg.yield %new : f32
  } -> !open
  return %0 : !open
}

// CHECK-LABEL: @sizes_spread
// CHECK: linalg.matmul ins(%arg0, %{{.*}} : tensor<2x3xf32>, tensor<3x5xf32>) outs(%{{.*}} : tensor<2x5xf32>)
func.func @sizes_spread(%a: tensor<2x3xf32>, %b: !open, %c: !open) -> tensor<?x5xf32> {
  %0 = tensor.cast %a : tensor<2x3xf32> to !open
  %1 = linalg.matmul ins(%0, %b : !open, !open) outs(%c : !open) -> !open
  %2 = tensor.cast %1 : !open to tensor<?x5xf32>
  return %2 : tensor<?x5xf32>
}

// The second copy would be invalid without its casts.
// CHECK-LABEL: @memref_casts
// CHECK: linalg.copy ins(%arg0 : memref<4xf32>) outs(%arg2 : memref<?xf32>)
// CHECK: linalg.copy ins(%{{.*}} : memref<?xf32>) outs(%{{.*}} : memref<?xf32>)
func.func @memref_casts(%a: memref<4xf32>, %b: memref<5xf32>, %c: memref<?xf32>) {
  %0 = memref.cast %a : memref<4xf32> to memref<?xf32>
  %1 = memref.cast %b : memref<5xf32> to memref<?xf32>
  linalg.copy ins(%0 : memref<?xf32>) outs(%c : memref<?xf32>)
  linalg.copy ins(%0 : memref<?xf32>) outs(%1 : memref<?xf32>)
  return
}

// CHECK-LABEL: @fills
// CHECK: [[SIZE:%.*]] = tensor.dim %arg1
// CHECK: [[FLAT:%.*]] = tensor.collapse_shape %arg2
// CHECK: [[FILLED:%.*]] = linalg.fill ins(%arg0 : f32) outs([[FLAT]]
// CHECK: return %arg0, [[SIZE]], [[FILLED]]
func.func @fills(%x: f32, %a: !open, %b: !open) -> (f32, index, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %0 = linalg.fill ins(%x : f32) outs(%a : !open) -> !open
  %element = tensor.extract %0[%c0, %c0] : !open
  %size = tensor.dim %0, %c0 : !open
  %1 = linalg.transpose ins(%0 : !open) outs(%b : !open) permutation = [1, 0]
  %2 = tensor.collapse_shape %1 [[0, 1]] : !open into tensor<?xf32>
  return %element, %size, %2 : f32, index, tensor<?xf32>
}

// CHECK-LABEL: @broadcasts
// CHECK-NEXT: linalg.broadcast ins(%arg0 : tensor<3xf32>) outs(%arg2 : tensor<2x3x4xf32>) dimensions = [0, 2]
func.func @broadcasts(%a: tensor<3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = linalg.broadcast ins(%a : tensor<3xf32>) outs(%b : tensor<3x4xf32>) dimensions = [1]
  %1 = linalg.broadcast ins(%0 : tensor<3x4xf32>) outs(%c : tensor<2x3x4xf32>) dimensions = [0]
  return %1 : tensor<2x3x4xf32>
}

// CHECK-LABEL: @tiles
// CHECK: linalg.pack %arg0 inner_dims_pos = [0] inner_tiles = [4] into %{{.*}} : tensor<8xf32> -> tensor<?x4xf32>
// CHECK: return %{{.*}}, %arg0
func.func @tiles(%a: tensor<8xf32>, %b: !open, %c: tensor<8xf32>, %zero: f32) -> (!open, tensor<8xf32>) {
  %c4 = arith.constant 4 : index
  %0 = linalg.pack %a padding_value(%zero : f32) inner_dims_pos = [0] inner_tiles = [%c4] into %b : tensor<8xf32> -> !open
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [%c4] into %c : !open -> tensor<8xf32>
  return %0, %1 : !open, tensor<8xf32>
}

// Each counter belongs to its own op, and stays directly in that.
// CHECK-LABEL: @counters
// CHECK: linalg.index 0
// CHECK-NEXT: scf.if
// CHECK: linalg.generic
// CHECK: linalg.index 0
func.func @counters(%a: memref<?xindex>, %b: memref<?xindex>, %flag: i1) {
  linalg.generic {indexing_maps = [#same], iterator_types = ["parallel"]} outs(%a : memref<?xindex>) {
  ^bb0(%old: index):
    %outer = linalg.index 0 : index
    scf.if %flag {
      linalg.generic {indexing_maps = [#same], iterator_types = ["parallel"]} outs(%b : memref<?xindex>) {
      ^bb0(%unused: index):
        %inner = linalg.index 0 : index
        %sum = arith.addi %outer, %inner : index
        linalg.yield %sum : index
      }
    }
    linalg.yield %old : index
  }
  return
}
