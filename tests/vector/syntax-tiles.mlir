// RUN: stratir opt %s --mlir-print-local-scope | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt --mlir-print-local-scope | FileCheck %s

#matvec = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>],
  iterator_types = ["parallel", "reduction"], note
}

// CHECK-LABEL: func.func @sums
func.func @sums(%m: vector<2x3xf32>, %v: vector<3xf32>, %c: vector<2xf32>, %k: vector<2x3xi1>) {
  // CHECK-NEXT: iterator_types = ["parallel", "reduction"], kind = #vector.kind<add>} %arg0, %arg1, %arg2 {note} : vector<2x3xf32>, vector<3xf32> into vector<2xf32>
  %0 = vector.contract #matvec %m, %v, %c : vector<2x3xf32>, vector<3xf32> into vector<2xf32>
  // CHECK-NEXT: vector.outerproduct %arg2, %arg1 : vector<2xf32>, vector<3xf32>
  %1 = vector.outerproduct %c, %v : vector<2xf32>, vector<3xf32>
  // CHECK-NEXT: vector.outerproduct %arg2, %arg1, %arg0 {kind = #vector.kind<add>} : vector<2xf32>, vector<3xf32>
  %2 = vector.outerproduct %c, %v, %m : vector<2xf32>, vector<3xf32>
  // CHECK-NEXT: %3 = vector.mask %arg3 { vector.multi_reduction <mul>, %arg0, %arg2 [1] : vector<2x3xf32> to vector<2xf32> } : vector<2x3xi1> -> vector<2xf32>
  %3 = vector.mask %k {
    %inner = vector.multi_reduction <mul>, %m, %c [1] : vector<2x3xf32> to vector<2xf32>
  } : vector<2x3xi1> -> vector<2xf32>
  // CHECK-NEXT: %dest, %accumulated_value = vector.scan <add>, %arg0, %arg2 {inclusive = true, reduction_dim = 1 : i64}
  %4:2 = vector.scan <add>, %m, %c {reduction_dim = 1, inclusive = true} : vector<2x3xf32>, vector<2xf32>
  // CHECK-NEXT: vector.mask %arg3 { vector.yield } : vector<2x3xi1>
  vector.mask %k {} : vector<2x3xi1>
  return
}

// CHECK-LABEL: func.func @transfers
func.func @transfers(%m: memref<?x?xf32>, %t: tensor<?x?xf32>, %i: index, %p: f32, %k: vector<3x2xi1>) {
  // CHECK-NEXT: vector.transfer_read %arg0[%arg2, %arg2], %arg3 : memref<?x?xf32>, vector<2x3xf32>
  %0 = vector.transfer_read %m[%i, %i], %p {in_bounds = [false, false], permutation_map = affine_map<(i, j) -> (i, j)>}
      : memref<?x?xf32>, vector<2x3xf32>
  // CHECK-NEXT: = vector.transfer_write %0, %arg1[%arg2, %arg2], %arg4 {in_bounds = [true, false], permutation_map = affine_map<(d0, d1) -> (d1, d0)>} : vector<2x3xf32>, tensor<?x?xf32>
  %1 = vector.transfer_write %0, %t[%i, %i], %k {in_bounds = [true, false], permutation_map = affine_map<(i, j) -> (j, i)>}
      : vector<2x3xf32>, tensor<?x?xf32>
  return
}

// CHECK-LABEL: func.func @scalable
func.func @scalable(%v: vector<[4]xi8>) {
  // CHECK-NEXT: %vscale = vector.vscale
  %0 = vector.vscale
  // CHECK-NEXT: vector.scalable.extract %arg0[2] : vector<2xi8> from vector<[4]xi8>
  %1 = vector.scalable.extract %v[2] : vector<2xi8> from vector<[4]xi8>
  // CHECK-NEXT: vector.scalable.insert %0, %arg0[0] : vector<2xi8> into vector<[4]xi8>
  %2 = vector.scalable.insert %1, %v[0] : vector<2xi8> into vector<[4]xi8>
  // CHECK-NEXT: %res1, %res2 = vector.deinterleave %arg0 : vector<[4]xi8> -> vector<[2]xi8>
  %3:2 = vector.deinterleave %v : vector<[4]xi8> -> vector<[2]xi8>
  // CHECK-NEXT: vector.print %arg0 : vector<[4]xi8> punctuation <comma>
  vector.print %v : vector<[4]xi8> punctuation <comma>
  // CHECK-NEXT: vector.print str "done"
  vector.print str "done"
  return
}
