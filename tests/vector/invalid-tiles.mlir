// RUN: stratir opt %s --split-input-file --verify-diagnostics

func.func @f(%m: memref<?x?xf32>, %i: index, %p: f32, %k: vector<3xi1>) {
  // expected-error @below {{a mask that suits its op}}
  %0 = vector.mask %k { vector.transfer_read %m[%i, %i], %p : memref<?x?xf32>, vector<4xf32> } : vector<3xi1> -> vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<3xf32>, %k: vector<3xi1>) {
  // expected-error @below {{cannot mask this `arith.addf`}}
  %0 = vector.mask %k { arith.addf %v, %v : vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  return
}

// -----

func.func @f(%p: f32, %v: vector<3xf32>, %k: vector<3xi1>) {
  // expected-error @below {{cannot give a pass-through}}
  %0 = vector.mask %k, %p { vector.reduction <add>, %v : vector<3xf32> into f32 } : vector<3xi1> -> f32
  return
}

// -----

func.func @f(%p: f32, %v: vector<3xf32>, %k: vector<3xi1>) {
  // expected-error @below {{must yield just the results}}
  %0 = vector.mask %k {
    %1 = vector.reduction <add>, %v : vector<3xf32> into f32
    vector.yield %p : f32
  } : vector<3xi1> -> f32
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %p: f32) {
  // expected-error @below {{different dimensions or 0}}
  %0 = vector.transfer_read %m[%i, %i], %p {permutation_map = affine_map<(i, j) -> (i, i)>} : memref<?x?xf32>, vector<2x3xf32>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %v: vector<3xf32>) {
  // expected-error @below {{different dimensions, not}}
  vector.transfer_write %v, %m[%i, %i] {permutation_map = affine_map<(i, j) -> (0)>} : vector<3xf32>, memref<?x?xf32>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %v: vector<3xf32>) {
  // expected-error @below {{one `in_bounds` flag for each result}}
  vector.transfer_write %v, %m[%i, %i] {in_bounds = []} : vector<3xf32>, memref<?x?xf32>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %p: f32) {
  // expected-error @below {{needs a `permutation_map`}}
  %0 = vector.transfer_read %m[%i, %i], %p : memref<?x?xf32>, vector<2x2x2xf32>
  return
}

// -----

func.func @f(%a: vector<2x3xf32>, %v: vector<3xf32>) {
  // expected-error @below {{agree on the size of d0, but has 2 and 3}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>],
      iterator_types = ["reduction", "parallel"]} %a, %v, %v : vector<2x3xf32>, vector<3xf32> into vector<3xf32>
  return
}

// -----

func.func @f(%p: f32, %v: vector<3xf32>) {
  // expected-error @below {{cannot combine f32 by `xor`}}
  %0 = vector.outerproduct %v, %p, %v {kind = #vector.kind<xor>} : vector<3xf32>, f32
  return
}

// -----

func.func @f(%a: vector<2x3xf32>, %v: vector<3xf32>) {
  // expected-error @below {{dimensions that are not reduced}}
  %0 = vector.multi_reduction <add>, %a, %v [1] : vector<2x3xf32> to vector<3xf32>
  return
}

// -----

func.func @f(%a: vector<2x3xf32>, %v: vector<3xf32>) {
  // expected-error @below {{below 2, not -1}}
  %0:2 = vector.scan <add>, %a, %v {inclusive = true, reduction_dim = -1} : vector<2x3xf32>, vector<3xf32>
  return
}

// -----

func.func @f(%a: vector<2x3xf32>) {
  // expected-error @below {{names each dimension once}}
  %0 = vector.transpose %a, [1, 1] : vector<2x3xf32> to vector<3x3xf32>
  return
}

// -----

func.func @f(%v: vector<3xf32>) {
  // expected-error @below {{cannot take 9223372036854775807 elements from 1 on}}
  %0 = vector.extract_strided_slice %v {offsets = [1], sizes = [9223372036854775807], strides = [1]} : vector<3xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%a: vector<2x3xf32>, %v: vector<3xf32>) {
  // expected-error @below {{cannot take 3 elements from 1 on}}
  %0 = vector.insert_strided_slice %v, %a {offsets = [0, 1], strides = [1]} : vector<3xf32> into vector<2x3xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{all bounds to be 0 if one is}}
  %0 = vector.constant_mask [0, 1] : vector<2x3xi1>
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @below {{one bound for each dimension}}
  %0 = vector.create_mask %i : vector<2x3xi1>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %a: vector<2x3xf32>, %k: vector<3xi1>) {
  // expected-error @below {{a mask of its vector's shape}}
  vector.maskedstore %m[%i, %i], %k, %a : memref<?x?xf32>, vector<3xi1>, vector<2x3xf32>
  return
}

// -----

func.func @f(%v: vector<3xf32>) {
  // expected-error @below {{an even size, not 3}}
  %0:2 = vector.deinterleave %v : vector<3xf32> -> vector<1xf32>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>) {
  // expected-error @below {{whose sizes are known}}
  %0 = vector.type_cast %m : memref<?x?xf32> to memref<vector<2x3xf32>>
  return
}

// -----

func.func @f(%p: f32) {
  // expected-error @below {{along with a string}}
  vector.print %p : f32 str "p"
  return
}
