// Moving a reshape across a linalg op keeps linalg.index, permutations and broadcasts pointing at the same elements.
// RUN: stratir run %s
// RUN: stratir run -O %s
!m = tensor<6x7xi32>
!c = tensor<2x3x7xi32>
func.func @index_then_expand(%a: !m) -> !c {
  %k1000 = arith.constant 1000 : i32
  %e = tensor.empty() : !m
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%a : !m) outs(%e : !m) {
  ^bb0(%x: i32, %o: i32):
    %i_at = linalg.index 0 : index
    %i = arith.index_cast %i_at : index to i32
    %u = arith.muli %i, %k1000 : i32
    %y = arith.addi %u, %x : i32
    linalg.yield %y : i32
  } -> !m
  %r = tensor.expand_shape %p [[0, 1], [2]] output_shape [2, 3, 7] : !m into !c
  return %r : !c
}
func.func @collapse_then_index(%a: tensor<?x?x7xi32>, %b: tensor<7xi32>) -> tensor<7x?xi32> {
  %c0 = arith.constant 0 : index
  %k1000 = arith.constant 1000 : i32
  %flat = tensor.collapse_shape %a [[0, 1], [2]] : tensor<?x?x7xi32> into tensor<?x7xi32>
  %n = tensor.dim %flat, %c0 : tensor<?x7xi32>
  %e = tensor.empty(%n) : tensor<7x?xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%flat, %b : tensor<?x7xi32>, tensor<7xi32>) outs(%e : tensor<7x?xi32>) {
  ^bb0(%x: i32, %y: i32, %o: i32):
    %j_at = linalg.index 1 : index
    %j = arith.index_cast %j_at : index to i32
    %u = arith.muli %j, %k1000 : i32
    %v = arith.addi %u, %x : i32
    %w = arith.subi %v, %y : i32
    linalg.yield %w : i32
  } -> tensor<7x?xi32>
  return %r : tensor<7x?xi32>
}
func.func @rotate_then_expand(%a: tensor<4x4x4xi32>) -> tensor<4x2x2x4xi32> {
  %e = tensor.empty() : tensor<4x4x4xi32>
  %p = linalg.transpose ins(%a : tensor<4x4x4xi32>) outs(%e : tensor<4x4x4xi32>) permutation = [1, 2, 0]
  %q = linalg.transpose ins(%p : tensor<4x4x4xi32>) outs(%e : tensor<4x4x4xi32>) permutation = [0, 2, 1]
  %r = tensor.expand_shape %q [[0], [1, 2], [3]] output_shape [4, 2, 2, 4] : tensor<4x4x4xi32> into tensor<4x2x2x4xi32>
  return %r : tensor<4x2x2x4xi32>
}
func.func @broadcast_then_rotate(%a: tensor<4x4xi32>) -> tensor<16x4xi32> {
  %e = tensor.empty() : tensor<4x4x4xi32>
  %p = linalg.broadcast ins(%a : tensor<4x4xi32>) outs(%e : tensor<4x4x4xi32>) dimensions = [1]
  %q = linalg.transpose ins(%p : tensor<4x4x4xi32>) outs(%e : tensor<4x4x4xi32>) permutation = [2, 0, 1]
  %r = tensor.collapse_shape %q [[0, 1], [2]] : tensor<4x4x4xi32> into tensor<16x4xi32>
  return %r : tensor<16x4xi32>
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<6x7xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<6x7xi32> to tensor<6x7xi32>
  %r2 = func.call @index_then_expand(%in1) : (!m) -> !c
  %want10 = memref.get_global @want10 : memref<2x3x7xi32>
  %as3 = tensor.cast %r2 : tensor<2x3x7xi32> to tensor<?x?x?xi32>
  %as4 = memref.cast %want10 : memref<2x3x7xi32> to memref<?x?x?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_3d_i32(%as3, %as4, %code10, %ok) : (tensor<?x?x?xi32>, memref<?x?x?xi32>, i32, i32) -> i32
  %in5_buffer = memref.get_global @in5 : memref<3x5x7xi32>
  %in5 = bufferization.to_tensor %in5_buffer restrict writable : memref<3x5x7xi32> to tensor<3x5x7xi32>
  %as6 = tensor.cast %in5 : tensor<3x5x7xi32> to tensor<?x?x7xi32>
  %in7_buffer = memref.get_global @in7 : memref<7xi32>
  %in7 = bufferization.to_tensor %in7_buffer restrict writable : memref<7xi32> to tensor<7xi32>
  %r8 = func.call @collapse_then_index(%as6, %in7) : (tensor<?x?x7xi32>, tensor<7xi32>) -> tensor<7x?xi32>
  %want11 = memref.get_global @want11 : memref<7x15xi32>
  %as9 = tensor.cast %r8 : tensor<7x?xi32> to tensor<?x?xi32>
  %as10 = memref.cast %want11 : memref<7x15xi32> to memref<?x?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_2d_i32(%as9, %as10, %code11, %s10) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in11_buffer = memref.get_global @in11 : memref<4x4x4xi32>
  %in11 = bufferization.to_tensor %in11_buffer restrict writable : memref<4x4x4xi32> to tensor<4x4x4xi32>
  %r12 = func.call @rotate_then_expand(%in11) : (tensor<4x4x4xi32>) -> tensor<4x2x2x4xi32>
  %want12 = memref.get_global @want12 : memref<4x2x2x4xi32>
  %as13 = tensor.cast %r12 : tensor<4x2x2x4xi32> to tensor<?x?x?x?xi32>
  %as14 = memref.cast %want12 : memref<4x2x2x4xi32> to memref<?x?x?x?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_4d_i32(%as13, %as14, %code12, %s11) : (tensor<?x?x?x?xi32>, memref<?x?x?x?xi32>, i32, i32) -> i32
  %in15_buffer = memref.get_global @in15 : memref<4x4xi32>
  %in15 = bufferization.to_tensor %in15_buffer restrict writable : memref<4x4xi32> to tensor<4x4xi32>
  %r16 = func.call @broadcast_then_rotate(%in15) : (tensor<4x4xi32>) -> tensor<16x4xi32>
  %want13 = memref.get_global @want13 : memref<16x4xi32>
  %as17 = tensor.cast %r16 : tensor<16x4xi32> to tensor<?x?xi32>
  %as18 = memref.cast %want13 : memref<16x4xi32> to memref<?x?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_2d_i32(%as17, %as18, %code13, %s12) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  return %s13 : i32
}

memref.global @in1 : memref<6x7xi32> = dense<[[50, 71, 74, -69, -51, 58, -47], [-53, -60, 48, -61, 14, -8, -43], [80,
    -73, -37, -48, 10, 73, 40], [-64, 45, -95, -79, -27, 97, -40], [40, 7, 68, -56, -8, 3, -44], [27, -7, 50, -60, 92,
    25, 18]]>
memref.global "private" constant @want10 : memref<2x3x7xi32> = dense<[[[50, 71, 74, -69, -51, 58, -47], [947, 940, 1048,
    939, 1014, 992, 957], [2080, 1927, 1963, 1952, 2010, 2073, 2040]], [[2936, 3045, 2905, 2921, 2973, 3097, 2960],
    [4040, 4007, 4068, 3944, 3992, 4003, 3956], [5027, 4993, 5050, 4940, 5092, 5025, 5018]]]>
memref.global @in5 : memref<3x5x7xi32> = dense<[[[64, 20, -3, -72, -50, -47, -7], [11, 94, 13, -71, 50, -73, 78], [-13,
    34, -92, 93, -89, 21, 2], [72, 20, 49, -13, 64, 38, 49], [83, -38, -90, -13, -38, 97, 79]], [[36, -98, -67, 12, -96,
    -3, -54], [19, 60, 43, 89, 95, 58, -61], [-90, -86, -44, 88, 32, -10, 36], [83, -33, 80, 25, 35, 7, -33], [-32, -36,
    89, 64, 36, -65, 54]], [[-11, 49, 86, -11, 12, 16, 34], [-66, 44, 70, -73, 27, -12, 41], [-99, 61, 54, 55, -17, -52,
    -88], [34, -58, -38, 81, -76, 29, -53], [63, -56, 50, 54, -54, 68, -29]]]>
memref.global @in7 : memref<7xi32> = dense<[47, 89, -34, 51, 57, -33, -68]>
memref.global "private" constant @want11 : memref<7x15xi32> = dense<[[17, 964, 1940, 3025, 4036, 4989, 5972, 6863, 8036,
    8921, 9942, 10887, 11854, 12987, 14016], [-69, 1005, 1945, 2931, 3873, 4813, 5971, 6825, 7878, 8875, 9960, 10955,
    11972, 12853, 13855], [31, 1047, 1942, 3083, 3944, 4967, 6077, 6990, 8114, 9123, 10120, 11104, 12088, 12996, 14084],
    [-123, 878, 2042, 2936, 3936, 4961, 6038, 7037, 7974, 9013, 9938, 10876, 12004, 13030, 14003], [-107, 993, 1854,
    3007, 3905, 4847, 6038, 6975, 7978, 8979, 9955, 10970, 11926, 12867, 13889], [-14, 960, 2054, 3071, 4130, 5030,
    6091, 7023, 8040, 8968, 10049, 11021, 11981, 13062, 14101], [61, 1146, 2070, 3117, 4147, 5014, 6007, 7104, 8035,
    9122, 10102, 11109, 11980, 13015, 14039]]>
memref.global @in11 : memref<4x4x4xi32> = dense<[[[-48, -73, -22, -50], [22, -19, 73, -49], [-30, 93, 4, 22], [-34, 92,
    -41, -48]], [[27, -53, -20, -96], [-36, 91, -90, 85], [45, -67, 83, -77], [-78, -92, -95, 31]], [[2, -66, 88, -3],
    [92, 56, 62, -78], [-41, 15, 6, 98], [-74, -75, 30, -54]], [[59, 91, 22, -55], [47, -64, -67, 47], [82, 21, 20,
    -69], [-98, -72, 86, -95]]]>
memref.global "private" constant @want12 : memref<4x2x2x4xi32> = dense<[[[[-48, -73, -22, -50], [27, -53, -20, -96]],
    [[2, -66, 88, -3], [59, 91, 22, -55]]], [[[22, -19, 73, -49], [-36, 91, -90, 85]], [[92, 56, 62, -78], [47, -64,
    -67, 47]]], [[[-30, 93, 4, 22], [45, -67, 83, -77]], [[-41, 15, 6, 98], [82, 21, 20, -69]]], [[[-34, 92, -41, -48],
    [-78, -92, -95, 31]], [[-74, -75, 30, -54], [-98, -72, 86, -95]]]]>
memref.global @in15 : memref<4x4xi32> = dense<[[-63, -8, 56, 98], [5, 44, -36, 85], [40, -31, -99, -3], [2, 80, -62,
    89]]>
memref.global "private" constant @want13 : memref<16x4xi32> = dense<[[-63, -63, -63, -63], [5, 5, 5, 5], [40, 40, 40,
    40], [2, 2, 2, 2], [-8, -8, -8, -8], [44, 44, 44, 44], [-31, -31, -31, -31], [80, 80, 80, 80], [56, 56, 56, 56],
    [-36, -36, -36, -36], [-99, -99, -99, -99], [-62, -62, -62, -62], [98, 98, 98, 98], [85, 85, 85, 85], [-3, -3, -3,
    -3], [89, 89, 89, 89]]>

// Harness: the public globals @inN are opaque to the optimiser; check_* compares shapes and bits
// (any NaN matches any NaN) and keeps the first failing code.
func.func private @check_i32(%got: i32, %want: i32, %code: i32, %status: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.cmpi eq, %got, %want : i32
  %now = arith.select %same, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
func.func private @check_index(%got: index, %want: index, %code: i32, %status: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.cmpi eq, %got, %want : index
  %now = arith.select %same, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
func.func private @check_tensor_3d_i32(%got: tensor<?x?x?xi32>, %want: memref<?x?x?xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n0 = memref.dim %want, %c0 : memref<?x?x?xi32>
  %d0 = tensor.dim %got, %c0 : tensor<?x?x?xi32>
  %t0 = func.call @check_index(%d0, %n0, %code, %status) : (index, index, i32, i32) -> i32
  %m0 = arith.minsi %d0, %n0 : index
  %n1 = memref.dim %want, %c1 : memref<?x?x?xi32>
  %d1 = tensor.dim %got, %c1 : tensor<?x?x?xi32>
  %t1 = func.call @check_index(%d1, %n1, %code, %t0) : (index, index, i32, i32) -> i32
  %m1 = arith.minsi %d1, %n1 : index
  %n2 = memref.dim %want, %c2 : memref<?x?x?xi32>
  %d2 = tensor.dim %got, %c2 : tensor<?x?x?xi32>
  %t2 = func.call @check_index(%d2, %n2, %code, %t1) : (index, index, i32, i32) -> i32
  %m2 = arith.minsi %d2, %n2 : index
  %r0 = scf.for %i0 = %c0 to %m0 step %c1 iter_args(%s0 = %t2) -> (i32) {
    %r1 = scf.for %i1 = %c0 to %m1 step %c1 iter_args(%s1 = %s0) -> (i32) {
      %r2 = scf.for %i2 = %c0 to %m2 step %c1 iter_args(%s2 = %s1) -> (i32) {
        %g = tensor.extract %got[%i0, %i1, %i2] : tensor<?x?x?xi32>
        %w = memref.load %want[%i0, %i1, %i2] : memref<?x?x?xi32>
        %r3 = func.call @check_i32(%g, %w, %code, %s2) : (i32, i32, i32, i32) -> i32
        scf.yield %r3 : i32
      }
      scf.yield %r2 : i32
    }
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
func.func private @check_tensor_2d_i32(%got: tensor<?x?xi32>, %want: memref<?x?xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<?x?xi32>
  %d0 = tensor.dim %got, %c0 : tensor<?x?xi32>
  %t0 = func.call @check_index(%d0, %n0, %code, %status) : (index, index, i32, i32) -> i32
  %m0 = arith.minsi %d0, %n0 : index
  %n1 = memref.dim %want, %c1 : memref<?x?xi32>
  %d1 = tensor.dim %got, %c1 : tensor<?x?xi32>
  %t1 = func.call @check_index(%d1, %n1, %code, %t0) : (index, index, i32, i32) -> i32
  %m1 = arith.minsi %d1, %n1 : index
  %r0 = scf.for %i0 = %c0 to %m0 step %c1 iter_args(%s0 = %t1) -> (i32) {
    %r1 = scf.for %i1 = %c0 to %m1 step %c1 iter_args(%s1 = %s0) -> (i32) {
      %g = tensor.extract %got[%i0, %i1] : tensor<?x?xi32>
      %w = memref.load %want[%i0, %i1] : memref<?x?xi32>
      %r2 = func.call @check_i32(%g, %w, %code, %s1) : (i32, i32, i32, i32) -> i32
      scf.yield %r2 : i32
    }
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
func.func private @check_tensor_4d_i32(%got: tensor<?x?x?x?xi32>, %want: memref<?x?x?x?xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %n0 = memref.dim %want, %c0 : memref<?x?x?x?xi32>
  %d0 = tensor.dim %got, %c0 : tensor<?x?x?x?xi32>
  %t0 = func.call @check_index(%d0, %n0, %code, %status) : (index, index, i32, i32) -> i32
  %m0 = arith.minsi %d0, %n0 : index
  %n1 = memref.dim %want, %c1 : memref<?x?x?x?xi32>
  %d1 = tensor.dim %got, %c1 : tensor<?x?x?x?xi32>
  %t1 = func.call @check_index(%d1, %n1, %code, %t0) : (index, index, i32, i32) -> i32
  %m1 = arith.minsi %d1, %n1 : index
  %n2 = memref.dim %want, %c2 : memref<?x?x?x?xi32>
  %d2 = tensor.dim %got, %c2 : tensor<?x?x?x?xi32>
  %t2 = func.call @check_index(%d2, %n2, %code, %t1) : (index, index, i32, i32) -> i32
  %m2 = arith.minsi %d2, %n2 : index
  %n3 = memref.dim %want, %c3 : memref<?x?x?x?xi32>
  %d3 = tensor.dim %got, %c3 : tensor<?x?x?x?xi32>
  %t3 = func.call @check_index(%d3, %n3, %code, %t2) : (index, index, i32, i32) -> i32
  %m3 = arith.minsi %d3, %n3 : index
  %r0 = scf.for %i0 = %c0 to %m0 step %c1 iter_args(%s0 = %t3) -> (i32) {
    %r1 = scf.for %i1 = %c0 to %m1 step %c1 iter_args(%s1 = %s0) -> (i32) {
      %r2 = scf.for %i2 = %c0 to %m2 step %c1 iter_args(%s2 = %s1) -> (i32) {
        %r3 = scf.for %i3 = %c0 to %m3 step %c1 iter_args(%s3 = %s2) -> (i32) {
          %g = tensor.extract %got[%i0, %i1, %i2, %i3] : tensor<?x?x?x?xi32>
          %w = memref.load %want[%i0, %i1, %i2, %i3] : memref<?x?x?x?xi32>
          %r4 = func.call @check_i32(%g, %w, %code, %s3) : (i32, i32, i32, i32) -> i32
          scf.yield %r4 : i32
        }
        scf.yield %r3 : i32
      }
      scf.yield %r2 : i32
    }
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
