// RUN: stratir run %s
// RUN: stratir run -O %s

// Each decomposed op is compared with what it should give. The result counts the elements that differ.

#same = affine_map<(i) -> (i)>
#none = affine_map<(i) -> ()>

func.func private @count_differences(%a: tensor<?xf32>, %b: tensor<?xf32>, %before: i32) -> i32 {
  %tolerance = arith.constant 0.01 : f32
  %start = tensor.from_elements %before : tensor<i32>
  %count = linalg.generic {indexing_maps = [#same, #same, #none], iterator_types = ["reduction"]}
      ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%start : tensor<i32>) {
  ^bb0(%x: f32, %y: f32, %sum: i32):
    %difference = arith.subf %x, %y : f32
    %distance = math.absf %difference : f32
    %is_far = arith.cmpf ugt, %distance, %tolerance : f32
    %one_more = arith.extui %is_far : i1 to i32
    %next = arith.addi %sum, %one_more : i32
    linalg.yield %next : i32
  } -> tensor<i32>
  %result = tensor.extract %count[] : tensor<i32>
  return %result : i32
}

func.func private @softmax(%before: i32) -> i32 {
  %x = arith.constant dense<[[1000.0, -1000.0], [1001.0, -1000.0]]> : tensor<2x2xf32>
  %wanted = arith.constant dense<[[0.269, 0.5], [0.731, 0.5]]> : tensor<2x2xf32>
  %got = linalg.softmax dimension(0) ins(%x : tensor<2x2xf32>) outs(%x : tensor<2x2xf32>) -> tensor<2x2xf32>
  %got_flat = tensor.collapse_shape %got [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  %got_open = tensor.cast %got_flat : tensor<4xf32> to tensor<?xf32>
  %wanted_flat = tensor.collapse_shape %wanted [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  %wanted_open = tensor.cast %wanted_flat : tensor<4xf32> to tensor<?xf32>
  %count = call @count_differences(%got_open, %wanted_open, %before) : (tensor<?xf32>, tensor<?xf32>, i32) -> i32
  return %count : i32
}

func.func private @tiles(%before: i32) -> i32 {
  %x = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %wanted = arith.constant dense<[[[1.0, 2.0], [4.0, 5.0]], [[3.0, 9.0], [6.0, 9.0]]]> : tensor<2x2x2xf32>
  %nine = arith.constant 9.0 : f32
  %room = tensor.empty() : tensor<2x2x2xf32>
  %got = linalg.pack %x padding_value(%nine : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %room : tensor<2x3xf32> -> tensor<2x2x2xf32>
  %plain = tensor.empty() : tensor<2x3xf32>
  %back = linalg.unpack %wanted outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %plain : tensor<2x2x2xf32> -> tensor<2x3xf32>
  %got_flat1 = tensor.collapse_shape %got [[0, 1, 2]] : tensor<2x2x2xf32> into tensor<8xf32>
  %got_open1 = tensor.cast %got_flat1 : tensor<8xf32> to tensor<?xf32>
  %wanted_flat1 = tensor.collapse_shape %wanted [[0, 1, 2]] : tensor<2x2x2xf32> into tensor<8xf32>
  %wanted_open1 = tensor.cast %wanted_flat1 : tensor<8xf32> to tensor<?xf32>
  %count1 = call @count_differences(%got_open1, %wanted_open1, %before) : (tensor<?xf32>, tensor<?xf32>, i32) -> i32
  %back_flat2 = tensor.collapse_shape %back [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %back_open2 = tensor.cast %back_flat2 : tensor<6xf32> to tensor<?xf32>
  %x_flat2 = tensor.collapse_shape %x [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %x_open2 = tensor.cast %x_flat2 : tensor<6xf32> to tensor<?xf32>
  %count2 = call @count_differences(%back_open2, %x_open2, %count1) : (tensor<?xf32>, tensor<?xf32>, i32) -> i32
  return %count2 : i32
}

func.func private @winograd_2_3(%before: i32) -> i32 {
  %filter = tensor.generate {
  ^bb0(%n: index, %row: index, %column: index, %channel: index):
    %number = affine.apply affine_map<(i, j) -> ((i * 3 + j * 2) mod 7)>(%row, %column)
    %word = arith.index_cast %number : index to i32
    %real = arith.sitofp %word : i32 to f32
    tensor.yield %real : f32
  } : tensor<1x3x3x1xf32>
  %image = tensor.generate {
  ^bb0(%n: index, %row: index, %column: index, %channel: index):
    %number = affine.apply affine_map<(i, j) -> ((i * 5 + j * 2) mod 7)>(%row, %column)
    %word = arith.index_cast %number : index to i32
    %real = arith.sitofp %word : i32 to f32
    tensor.yield %real : f32
  } : tensor<1x6x6x1xf32>
  %start = arith.constant dense<1.0> : tensor<1x4x4x1xf32>
  %wanted = linalg.conv_2d_nhwc_fhwc ins(%image, %filter : tensor<1x6x6x1xf32>, tensor<1x3x3x1xf32>) outs(%start : tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
  %small = tensor.empty() : tensor<4x4x1x1xf32>
  %large = tensor.empty() : tensor<4x4x2x2x1x1xf32>
  %g = linalg.winograd_filter_transform fmr(F_2_3) ins(%filter : tensor<1x3x3x1xf32>) outs(%small : tensor<4x4x1x1xf32>) -> tensor<4x4x1x1xf32>
  %d = linalg.winograd_input_transform fmr(F_2_3) ins(%image : tensor<1x6x6x1xf32>) outs(%large : tensor<4x4x2x2x1x1xf32>) -> tensor<4x4x2x2x1x1xf32>
  %weights = linalg.broadcast ins(%g : tensor<4x4x1x1xf32>) outs(%large : tensor<4x4x2x2x1x1xf32>) dimensions = [2, 3]
  %products = arith.mulf %weights, %d : tensor<4x4x2x2x1x1xf32>
  %got = linalg.winograd_output_transform fmr(F_2_3) ins(%products : tensor<4x4x2x2x1x1xf32>) outs(%start : tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
  %got_flat = tensor.collapse_shape %got [[0, 1, 2, 3]] : tensor<1x4x4x1xf32> into tensor<16xf32>
  %got_open = tensor.cast %got_flat : tensor<16xf32> to tensor<?xf32>
  %wanted_flat = tensor.collapse_shape %wanted [[0, 1, 2, 3]] : tensor<1x4x4x1xf32> into tensor<16xf32>
  %wanted_open = tensor.cast %wanted_flat : tensor<16xf32> to tensor<?xf32>
  %count = call @count_differences(%got_open, %wanted_open, %before) : (tensor<?xf32>, tensor<?xf32>, i32) -> i32
  return %count : i32
}

func.func private @winograd_4_3(%before: i32) -> i32 {
  %filter = tensor.generate {
  ^bb0(%n: index, %row: index, %column: index, %channel: index):
    %number = affine.apply affine_map<(i, j) -> ((i * 3 + j * 2) mod 7)>(%row, %column)
    %word = arith.index_cast %number : index to i32
    %real = arith.sitofp %word : i32 to f32
    tensor.yield %real : f32
  } : tensor<1x3x3x1xf32>
  %image = tensor.generate {
  ^bb0(%n: index, %row: index, %column: index, %channel: index):
    %number = affine.apply affine_map<(i, j) -> ((i * 5 + j * 2) mod 7)>(%row, %column)
    %word = arith.index_cast %number : index to i32
    %real = arith.sitofp %word : i32 to f32
    tensor.yield %real : f32
  } : tensor<1x10x10x1xf32>
  %start = arith.constant dense<1.0> : tensor<1x8x8x1xf32>
  %wanted = linalg.conv_2d_nhwc_fhwc ins(%image, %filter : tensor<1x10x10x1xf32>, tensor<1x3x3x1xf32>) outs(%start : tensor<1x8x8x1xf32>) -> tensor<1x8x8x1xf32>
  %small = tensor.empty() : tensor<6x6x1x1xf32>
  %large = tensor.empty() : tensor<6x6x2x2x1x1xf32>
  %g = linalg.winograd_filter_transform fmr(F_4_3) ins(%filter : tensor<1x3x3x1xf32>) outs(%small : tensor<6x6x1x1xf32>) -> tensor<6x6x1x1xf32>
  %d = linalg.winograd_input_transform fmr(F_4_3) ins(%image : tensor<1x10x10x1xf32>) outs(%large : tensor<6x6x2x2x1x1xf32>) -> tensor<6x6x2x2x1x1xf32>
  %weights = linalg.broadcast ins(%g : tensor<6x6x1x1xf32>) outs(%large : tensor<6x6x2x2x1x1xf32>) dimensions = [2, 3]
  %products = arith.mulf %weights, %d : tensor<6x6x2x2x1x1xf32>
  %got = linalg.winograd_output_transform fmr(F_4_3) ins(%products : tensor<6x6x2x2x1x1xf32>) outs(%start : tensor<1x8x8x1xf32>) -> tensor<1x8x8x1xf32>
  %got_flat = tensor.collapse_shape %got [[0, 1, 2, 3]] : tensor<1x8x8x1xf32> into tensor<64xf32>
  %got_open = tensor.cast %got_flat : tensor<64xf32> to tensor<?xf32>
  %wanted_flat = tensor.collapse_shape %wanted [[0, 1, 2, 3]] : tensor<1x8x8x1xf32> into tensor<64xf32>
  %wanted_open = tensor.cast %wanted_flat : tensor<64xf32> to tensor<?xf32>
  %count = call @count_differences(%got_open, %wanted_open, %before) : (tensor<?xf32>, tensor<?xf32>, i32) -> i32
  return %count : i32
}

func.func private @winograd_2_5(%before: i32) -> i32 {
  %filter = tensor.generate {
  ^bb0(%n: index, %row: index, %column: index, %channel: index):
    %number = affine.apply affine_map<(i, j) -> ((i * 3 + j * 2) mod 7)>(%row, %column)
    %word = arith.index_cast %number : index to i32
    %real = arith.sitofp %word : i32 to f32
    tensor.yield %real : f32
  } : tensor<1x5x5x1xf32>
  %image = tensor.generate {
  ^bb0(%n: index, %row: index, %column: index, %channel: index):
    %number = affine.apply affine_map<(i, j) -> ((i * 5 + j * 2) mod 7)>(%row, %column)
    %word = arith.index_cast %number : index to i32
    %real = arith.sitofp %word : i32 to f32
    tensor.yield %real : f32
  } : tensor<1x8x8x1xf32>
  %start = arith.constant dense<1.0> : tensor<1x4x4x1xf32>
  %wanted = linalg.conv_2d_nhwc_fhwc ins(%image, %filter : tensor<1x8x8x1xf32>, tensor<1x5x5x1xf32>) outs(%start : tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
  %small = tensor.empty() : tensor<6x6x1x1xf32>
  %large = tensor.empty() : tensor<6x6x2x2x1x1xf32>
  %g = linalg.winograd_filter_transform fmr(F_2_5) ins(%filter : tensor<1x5x5x1xf32>) outs(%small : tensor<6x6x1x1xf32>) -> tensor<6x6x1x1xf32>
  %d = linalg.winograd_input_transform fmr(F_2_5) ins(%image : tensor<1x8x8x1xf32>) outs(%large : tensor<6x6x2x2x1x1xf32>) -> tensor<6x6x2x2x1x1xf32>
  %weights = linalg.broadcast ins(%g : tensor<6x6x1x1xf32>) outs(%large : tensor<6x6x2x2x1x1xf32>) dimensions = [2, 3]
  %products = arith.mulf %weights, %d : tensor<6x6x2x2x1x1xf32>
  %got = linalg.winograd_output_transform fmr(F_2_5) ins(%products : tensor<6x6x2x2x1x1xf32>) outs(%start : tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
  %got_flat = tensor.collapse_shape %got [[0, 1, 2, 3]] : tensor<1x4x4x1xf32> into tensor<16xf32>
  %got_open = tensor.cast %got_flat : tensor<16xf32> to tensor<?xf32>
  %wanted_flat = tensor.collapse_shape %wanted [[0, 1, 2, 3]] : tensor<1x4x4x1xf32> into tensor<16xf32>
  %wanted_open = tensor.cast %wanted_flat : tensor<16xf32> to tensor<?xf32>
  %count = call @count_differences(%got_open, %wanted_open, %before) : (tensor<?xf32>, tensor<?xf32>, i32) -> i32
  return %count : i32
}

func.func private @winograd_4_3_of_columns(%before: i32) -> i32 {
  %filter = tensor.generate {
  ^bb0(%n: index, %row: index, %column: index, %channel: index):
    %number = affine.apply affine_map<(i, j) -> ((i * 3 + j * 2) mod 7)>(%row, %column)
    %word = arith.index_cast %number : index to i32
    %real = arith.sitofp %word : i32 to f32
    tensor.yield %real : f32
  } : tensor<1x3x1x1xf32>
  %image = tensor.generate {
  ^bb0(%n: index, %row: index, %column: index, %channel: index):
    %number = affine.apply affine_map<(i, j) -> ((i * 5 + j * 2) mod 7)>(%row, %column)
    %word = arith.index_cast %number : index to i32
    %real = arith.sitofp %word : i32 to f32
    tensor.yield %real : f32
  } : tensor<1x10x2x1xf32>
  %start = arith.constant dense<1.0> : tensor<1x8x2x1xf32>
  %wanted = linalg.conv_2d_nhwc_fhwc ins(%image, %filter : tensor<1x10x2x1xf32>, tensor<1x3x1x1xf32>) outs(%start : tensor<1x8x2x1xf32>) -> tensor<1x8x2x1xf32>
  %small = tensor.empty() : tensor<6x1x1x1xf32>
  %large = tensor.empty() : tensor<6x1x2x2x1x1xf32>
  %g = linalg.winograd_filter_transform fmr(F_4_3) ins(%filter : tensor<1x3x1x1xf32>) outs(%small : tensor<6x1x1x1xf32>) -> tensor<6x1x1x1xf32>
  %d = linalg.winograd_input_transform fmr(F_4_3) ins(%image : tensor<1x10x2x1xf32>) outs(%large : tensor<6x1x2x2x1x1xf32>) -> tensor<6x1x2x2x1x1xf32>
  %weights = linalg.broadcast ins(%g : tensor<6x1x1x1xf32>) outs(%large : tensor<6x1x2x2x1x1xf32>) dimensions = [2, 3]
  %products = arith.mulf %weights, %d : tensor<6x1x2x2x1x1xf32>
  %got = linalg.winograd_output_transform fmr(F_4_3) ins(%products : tensor<6x1x2x2x1x1xf32>) outs(%start : tensor<1x8x2x1xf32>) -> tensor<1x8x2x1xf32>
  %got_flat = tensor.collapse_shape %got [[0, 1, 2, 3]] : tensor<1x8x2x1xf32> into tensor<16xf32>
  %got_open = tensor.cast %got_flat : tensor<16xf32> to tensor<?xf32>
  %wanted_flat = tensor.collapse_shape %wanted [[0, 1, 2, 3]] : tensor<1x8x2x1xf32> into tensor<16xf32>
  %wanted_open = tensor.cast %wanted_flat : tensor<16xf32> to tensor<?xf32>
  %count = call @count_differences(%got_open, %wanted_open, %before) : (tensor<?xf32>, tensor<?xf32>, i32) -> i32
  return %count : i32
}

func.func @main() -> i32 {
  %0 = arith.constant 0 : i32
  %1 = call @softmax(%0) : (i32) -> i32
  %2 = call @tiles(%1) : (i32) -> i32
  %3 = call @winograd_2_3(%2) : (i32) -> i32
  %4 = call @winograd_4_3(%3) : (i32) -> i32
  %5 = call @winograd_2_5(%4) : (i32) -> i32
  %6 = call @winograd_4_3_of_columns(%5) : (i32) -> i32
  return %6 : i32
}
