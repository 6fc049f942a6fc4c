// RUN: stratir opt %s --split-input-file --verify-diagnostics

func.func @f(%a: memref<4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{either tensors or memrefs}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%b : tensor<4xf32>) outs(%a : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{one indexing map for each operand: 2, not 1}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{reaches the index 4, but has a size of 4}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i + 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{reaches the negative index -1}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (2 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{overflows}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i * 9223372036854775807)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{cannot tell the size of loop d1}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{expected `iterator_types`}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["window"]} ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{needs a size of 4, not 5}}
  linalg.copy ins(%a : memref<4xf32>) outs(%b : memref<5xf32>)
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{one result for each tensor}}
  linalg.exp ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>)
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{needs 3 operands}}
  linalg.add ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
  return
}

// -----

func.func @f(%a: memref<4xi32>) {
  // expected-error @+1 {{cannot compute `exp` on i32}}
  linalg.exp ins(%a : memref<4xi32>) outs(%a : memref<4xi32>)
  return
}

// -----

func.func @f(%a: memref<4xf16>, %b: memref<4xbf16>) {
  // expected-error @+1 {{cannot convert f16 to bf16}}
  linalg.copy ins(%a : memref<4xf16>) outs(%b : memref<4xbf16>)
  return
}

// -----

func.func @f(%a: memref<4xf32>, %x: f64) {
  // expected-error @+1 {{element type: f32, not f64}}
  linalg.fill ins(%x : f64) outs(%a : memref<4xf32>)
  return
}

// -----

func.func @f(%a: tensor<4x4xf32>) {
  // expected-error @+1 {{has 0 twice in `permutation`}}
  %0 = linalg.transpose ins(%a : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) permutation = [0, 0]
  return
}

// -----

func.func @f(%a: tensor<4x4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{no dimension of rank 2}}
  %0 = linalg.broadcast ins(%b : tensor<4xf32>) outs(%a : tensor<4x4xf32>) dimensions = [2]
  return
}

// -----

func.func @f(%a: tensor<4x4xf32>) {
  // expected-error @+1 {{needs destinations of the shape [4], not [4, 4]}}
  %0 = linalg.reduce { arith.addf } ins(%a : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) dimensions = [0]
  return
}

// -----

func.func @f(%a: tensor<4x4xf32>) {
  // expected-error @+1 {{can only transpose or repeat its first input}}
  %0 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>] ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{needs a loop to sum over}}
  %0 = linalg.contract indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>] ins(%a, %a : tensor<4xf32>, tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: memref<1x4x1xf32>, %w: memref<1xf32>) {
  // expected-error @+1 {{a stride or a dilation of 0}}
  linalg.pooling_nwc_sum {strides = dense<0> : tensor<1xi64>} ins(%a, %w : memref<1x4x1xf32>, memref<1xf32>) outs(%a : memref<1x4x1xf32>)
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<2x3xf32>) {
  // expected-error @+1 {{needs a `padding_value`}}
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [3] into %b : tensor<4xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<3x2xf32>) {
  // expected-error @+1 {{of the shape [2, 2], not [3, 2]}}
  %0 = linalg.unpack %b inner_dims_pos = [0] inner_tiles = [2] into %a : tensor<3x2xf32> -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{names dimension 1}}
  linalg.softmax dimension(1) ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
  return
}

// -----

func.func @f(%a: tensor<1x5x5x1xf32>, %b: tensor<4x4x1x1xf32>) {
  // expected-error @+1 {{needs filters of 3 by 3}}
  %0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%a : tensor<1x5x5x1xf32>) outs(%b : tensor<4x4x1x1xf32>) -> tensor<4x4x1x1xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{must be directly inside a structured op}}
  %0 = linalg.index 0 : index
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{which `linalg` does not know}}
  linalg.copy {linalg.fast} ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
  return
}
