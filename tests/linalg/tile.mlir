// RUN: stratir opt --linalg-tile="tile-sizes=4,8,16 fuse-producers" --cse %s | FileCheck %s
// RUN: stratir opt --linalg-tile="tile-sizes=4,8 forall" %s | FileCheck %s --check-prefix=FORALL

// The fill runs once for each tile of the result, and the other producer for each tile of its terms.
// CHECK-LABEL: func.func @product
// CHECK-NOT: linalg.
// CHECK: scf.for %{{.*}} step %c4
// CHECK: scf.for %{{.*}} step %c8
// CHECK: linalg.fill {{.*}} -> tensor<4x?xf32>
// CHECK: scf.for %{{.*}} step %c16
// CHECK: linalg.abs {{.*}} -> tensor<4x16xf32>
// CHECK: linalg.matmul ins(%{{.*}}, %{{.*}} : tensor<4x16xf32>, tensor<16x?xf32>)
// CHECK: tensor.insert_slice
// FORALL-LABEL: func.func @product
// FORALL: scf.forall
// FORALL: linalg.matmul ins(%{{.*}}, %{{.*}} : tensor<4x32xf32>, tensor<32x?xf32>)
// FORALL: tensor.parallel_insert_slice
func.func @product(%a: tensor<12x32xf32>, %b: tensor<32x21xf32>, %zero: f32) -> tensor<12x21xf32> {
  %room = tensor.empty() : tensor<12x32xf32>
  %positive = linalg.abs ins(%a : tensor<12x32xf32>) outs(%room : tensor<12x32xf32>) -> tensor<12x32xf32>
  %empty = tensor.empty() : tensor<12x21xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<12x21xf32>) -> tensor<12x21xf32>
  %c = linalg.matmul ins(%positive, %b : tensor<12x32xf32>, tensor<32x21xf32>) outs(%zeros : tensor<12x21xf32>)
    -> tensor<12x21xf32>
  return %c : tensor<12x21xf32>
}

// CHECK-LABEL: func.func @convolution
// CHECK: scf.for %[[I:.*]] = %c0 to %c8 step %c4
// CHECK: scf.for %[[J:.*]] = %c0 to %c16 step %c8
// CHECK: memref.subview %arg0[%[[I]], %[[J]]] [6, 10] [1, 1]
// CHECK: linalg.conv_2d
func.func @convolution(%image: memref<10x18xf32>, %window: memref<3x3xf32>, %out: memref<8x16xf32>) {
  linalg.conv_2d ins(%image, %window : memref<10x18xf32>, memref<3x3xf32>) outs(%out : memref<8x16xf32>)
  return
}

// The reversed loop stays whole.
// CHECK-LABEL: func.func @indices
// CHECK: scf.for %[[J:.*]] = %c0 to %c16 step %c8
// CHECK-NOT: scf.for
// CHECK: %[[WITHIN:.*]] = linalg.index 1
// CHECK: arith.addi %[[WITHIN]], %[[J]]
func.func @indices(%a: tensor<16x16xindex>) -> tensor<16x16xindex> {
  %b = linalg.generic {indexing_maps = [affine_map<(i, j) -> (15 - i, j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<16x16xindex>) outs(%a : tensor<16x16xindex>) {
  ^bb0(%x: index, %old: index):
    %j = linalg.index 1 : index
    %new = arith.muli %x, %j : index
    linalg.yield %new : index
  } -> tensor<16x16xindex>
  return %b : tensor<16x16xindex>
}

// Only the first of its loops can be cut without changing the order.
// CHECK-LABEL: func.func @alternating
// CHECK: scf.for %{{.*}} step %c4
// CHECK-NOT: scf.for
func.func @alternating(%a: tensor<16x16xi32>, %start: tensor<i32>) -> tensor<i32> {
  %total = linalg.reduce ins(%a : tensor<16x16xi32>) outs(%start : tensor<i32>) dimensions = [0, 1]
    (%x: i32, %old: i32) {
      %new = arith.subi %x, %old : i32
      linalg.yield %new : i32
    }
  return %total : tensor<i32>
}
