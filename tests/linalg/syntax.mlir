// RUN: stratir opt %s --mlir-print-local-scope | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt --mlir-print-local-scope | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic --mlir-print-local-scope | FileCheck %s --check-prefix=BODY

!m = tensor<4x4xf32>
!v = tensor<4xf32>
#same = affine_map<(i, j) -> (i, j)>
#turned = affine_map<(i, j) -> (j, i)>
#traits = {indexing_maps = [#same], iterator_types = ["parallel", "reduction"], doc = "counts", extra}

// CHECK-LABEL: @generic
// CHECK-NEXT: linalg.generic {doc = "counts", indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "reduction"]} outs(%arg0 : memref<?x4xindex>) attrs =  {extra, more} {
// CHECK-NEXT: ^bb0(%out: index):
// CHECK-NEXT: linalg.index 1 : index
func.func @generic(%out: memref<?x4xindex>) {
  linalg.generic #traits outs(%out : memref<?x4xindex>) attrs = {more} {
  ^bb0(%old: index):
    %j = linalg.index 1 : index
    linalg.yield %j : index
  }
  return
}

// CHECK-LABEL: @short_bodies
// CHECK-NEXT: %mapped = linalg.map { arith.subf {fastmath = #arith.fastmath<fast>} } ins(
// CHECK-NEXT: %reduced = linalg.reduce { arith.subf } ins({{.*}} dimensions = [1]
// CHECK-NEXT: linalg.reduce ins(
// CHECK-NEXT: (%in: f32, %init: f32) {
// BODY-LABEL: sym_name = "short_bodies"
// BODY: "linalg.reduce"
// BODY-NEXT: ^bb0([[IN:%.*]]: f32, [[OLD:%.*]]: f32):
// BODY-NEXT: "arith.subf"([[OLD]], [[IN]])
func.func @short_bodies(%m: !m, %v: !v) {
  %0 = linalg.map { arith.subf {fastmath = #arith.fastmath<fast>} } ins(%m, %m : !m, !m) outs(%m : !m)
  %1 = linalg.reduce { arith.subf } ins(%m : !m) outs(%v : !v) dimensions = [1]
  %2 = linalg.reduce ins(%m : !m) outs(%v : !v) dimensions = [0] (%new: f32, %old: f32) {
    %other_way = arith.subf %new, %old : f32
    linalg.yield %other_way : f32
  }
  return
}

// CHECK-LABEL: @given_maps
// CHECK-NEXT: linalg.matmul ins(
// CHECK-NEXT: linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2)>,
// CHECK-NEXT: linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(
// CHECK-NEXT: linalg.elementwise kind=#linalg.elementwise_kind<exp> indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>,
#lhs = affine_map<(m, n, k) -> (m, k)>
#rhs = affine_map<(m, n, k) -> (k, n)>
#out = affine_map<(m, n, k) -> (m, n)>
func.func @given_maps(%m: !m, %v: !v) {
  %0 = linalg.matmul indexing_maps = [#lhs, #rhs, #out] ins(%m, %m : !m, !m) outs(%m : !m) -> !m
  %1 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k)>, #rhs, #out] ins(%v, %m : !v, !m) outs(%m : !m) -> !m
  %2 = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%m : !m) outs(%m : !m) -> !m
  %3 = linalg.elementwise kind=#linalg.elementwise_kind<exp> indexing_maps = [#turned, #same] ins(%m : !m) outs(%m : !m) -> !m
  return
}

// A splat gives the step of each dimension.
// BODY-LABEL: sym_name = "windows"
// BODY: "arith.extui"
// BODY-NEXT: "arith.maxui"
// BODY: linalg.memoized_indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1 * 2 + d4, d2 * 2 + d5 * 3, d3)>
func.func @windows(%in: memref<1x?x?x1xi8>, %window: memref<2x2xf32>, %out: memref<1x3x3x1xi32>) {
  linalg.pooling_nhwc_max_unsigned {strides = dense<2> : tensor<2xi64>, dilations = dense<[1, 3]> : vector<2xi64>}
      ins(%in, %window : memref<1x?x?x1xi8>, memref<2x2xf32>) outs(%out : memref<1x3x3x1xi32>)
  return
}

// BODY-LABEL: sym_name = "casts"
// BODY: "arith.uitofp"
// BODY: "arith.andi"
// BODY-NEXT: "arith.ori"
// BODY: "complex.create"
// BODY: "complex.mul"
func.func @casts(%bits: memref<4xi1>, %bit: memref<i1>, %reals: memref<4xf32>, %waves: memref<?xcomplex<f32>>) {
  linalg.copy <{cast = #linalg.type_fn<cast_unsigned>}> ins(%bits : memref<4xi1>) outs(%reals : memref<4xf32>)
  linalg.dot ins(%bits, %bits : memref<4xi1>, memref<4xi1>) outs(%bit : memref<i1>)
  linalg.conv_1d ins(%waves, %reals : memref<?xcomplex<f32>>, memref<4xf32>) outs(%waves : memref<?xcomplex<f32>>)
  return
}

// CHECK-LABEL: @tiles
// CHECK-NEXT: %pack = linalg.pack %arg0 padding_value(%arg2 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%arg3] into %arg1 : tensor<4x4xf32> -> tensor<4x?x?xf32>
// CHECK-NEXT: %unpack = linalg.unpack %pack outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%arg3] into %arg0
// CHECK-NEXT: linalg.softmax dimension(1) ins(%unpack : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
func.func @tiles(%m: !m, %tiles: tensor<4x?x?xf32>, %zero: f32, %size: index) {
  %0 = linalg.pack %m padding_value(%zero : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%size] into %tiles : !m -> tensor<4x?x?xf32>
  %1 = linalg.unpack %0 outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%size] into %m : tensor<4x?x?xf32> -> !m
  %2 = linalg.softmax dimension(1) ins(%1 : !m) outs(%m : !m) -> !m
  return
}
