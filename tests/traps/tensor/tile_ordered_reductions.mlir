// Reductions that subtract, scale their accumulator or keep the first maximum cannot be split into partial results as sums can.
// RUN: stratir run %s
// RUN: stratir run -O %s
!m = tensor<3x67xi32>
!v = tensor<3xi32>
func.func @not_sums(%a: !m, %init: !v) -> (!v, !v, !v) {
  %k31 = arith.constant 31 : i32
  %r:3 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]} ins(%a : !m) outs(%init, %init, %init : !v, !v, !v) {
  ^bb0(%x: i32, %o: i32, %p: i32, %q: i32):
    %less = arith.subi %o, %x : i32
    %alternating = arith.subi %x, %p : i32
    %scaled = arith.muli %q, %k31 : i32
    %hash = arith.addi %scaled, %x : i32
    linalg.yield %less, %alternating, %hash : i32, i32, i32
  } -> (!v, !v, !v)
  return %r#0, %r#1, %r#2 : !v, !v, !v
}
func.func @first_maximum(%a: !m) -> (!v, !v) {
  %km1 = arith.constant -1 : i32
  %km1000 = arith.constant -1000 : i32
  %low_empty = tensor.empty() : !v
  %low = linalg.fill ins(%km1000 : i32) outs(%low_empty : !v) -> !v
  %none_empty = tensor.empty() : !v
  %none = linalg.fill ins(%km1 : i32) outs(%none_empty : !v) -> !v
  %r:2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]} ins(%a : !m) outs(%low, %none : !v, !v) {
  ^bb0(%x: i32, %best: i32, %where: i32):
    %j_at = linalg.index 1 : index
    %j = arith.index_cast %j_at : index to i32
    %c = arith.cmpi sgt, %x, %best : i32
    %b = arith.select %c, %x, %best : i32
    %w = arith.select %c, %j, %where : i32
    linalg.yield %b, %w : i32, i32
  } -> (!v, !v)
  return %r#0, %r#1 : !v, !v
}
func.func @sum_into_transposed(%a: tensor<3x37x3xi32>, %init: tensor<3x3xi32>) -> tensor<3x3xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k, j) -> (i, k, j)>, affine_map<(i, k, j) -> (j, i)>],
      iterator_types = ["parallel", "reduction", "parallel"]} ins(%a : tensor<3x37x3xi32>) outs(%init : tensor<3x3xi32>) {
  ^bb0(%x: i32, %o: i32):
    %y = arith.addi %o, %x : i32
    linalg.yield %y : i32
  } -> tensor<3x3xi32>
  return %r : tensor<3x3xi32>
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<3x67xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<3x67xi32> to tensor<3x67xi32>
  %in2_buffer = memref.get_global @in2 : memref<3xi32>
  %in2 = bufferization.to_tensor %in2_buffer restrict writable : memref<3xi32> to tensor<3xi32>
  %r3:3 = func.call @not_sums(%in1, %in2) : (!m, !v) -> (!v, !v, !v)
  %want10 = memref.get_global @want10 : memref<3xi32>
  %as4 = tensor.cast %r3#0 : tensor<3xi32> to tensor<?xi32>
  %as5 = memref.cast %want10 : memref<3xi32> to memref<?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_1d_i32(%as4, %as5, %code10, %ok) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want11 = memref.get_global @want11 : memref<3xi32>
  %as6 = tensor.cast %r3#1 : tensor<3xi32> to tensor<?xi32>
  %as7 = memref.cast %want11 : memref<3xi32> to memref<?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_1d_i32(%as6, %as7, %code11, %s10) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want12 = memref.get_global @want12 : memref<3xi32>
  %as8 = tensor.cast %r3#2 : tensor<3xi32> to tensor<?xi32>
  %as9 = memref.cast %want12 : memref<3xi32> to memref<?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_1d_i32(%as8, %as9, %code12, %s11) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in10_buffer = memref.get_global @in10 : memref<3x67xi32>
  %in10 = bufferization.to_tensor %in10_buffer restrict writable : memref<3x67xi32> to tensor<3x67xi32>
  %r11:2 = func.call @first_maximum(%in10) : (!m) -> (!v, !v)
  %want13 = memref.get_global @want13 : memref<3xi32>
  %as12 = tensor.cast %r11#0 : tensor<3xi32> to tensor<?xi32>
  %as13 = memref.cast %want13 : memref<3xi32> to memref<?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_1d_i32(%as12, %as13, %code13, %s12) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want14 = memref.get_global @want14 : memref<3xi32>
  %as14 = tensor.cast %r11#1 : tensor<3xi32> to tensor<?xi32>
  %as15 = memref.cast %want14 : memref<3xi32> to memref<?xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_tensor_1d_i32(%as14, %as15, %code14, %s13) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in16_buffer = memref.get_global @in16 : memref<3x37x3xi32>
  %in16 = bufferization.to_tensor %in16_buffer restrict writable : memref<3x37x3xi32> to tensor<3x37x3xi32>
  %in17_buffer = memref.get_global @in17 : memref<3x3xi32>
  %in17 = bufferization.to_tensor %in17_buffer restrict writable : memref<3x3xi32> to tensor<3x3xi32>
  %r18 = func.call @sum_into_transposed(%in16, %in17) : (tensor<3x37x3xi32>, tensor<3x3xi32>) -> tensor<3x3xi32>
  %want15 = memref.get_global @want15 : memref<3x3xi32>
  %as19 = tensor.cast %r18 : tensor<3x3xi32> to tensor<?x?xi32>
  %as20 = memref.cast %want15 : memref<3x3xi32> to memref<?x?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_tensor_2d_i32(%as19, %as20, %code15, %s14) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  return %s15 : i32
}

memref.global @in1 : memref<3x67xi32> = dense<[[33, 43, -10, 50, 20, 99, 28, -33, 98, 32, 42, -81, 70, 82, 63, 100, 100,
    91, -50, -83, 14, 59, -64, 47, -80, -20, -87, -30, 5, -34, -33, -57, -84, 100, -17, -86, -90, -9, -34, -30, 8, 57,
    -50, 32, 40, -23, -73, 94, 5, -50, -47, -76, -83, 56, -43, -20, 48, -24, 53, -37, 29, 7, 48, -38, -65, 53, -16],
    [67, -88, -64, -26, 58, 82, -7, 100, -84, 77, 30, -6, 75, -4, 33, 85, -79, -10, -65, -2, -36, 53, -42, 42, 92, 90,
    -38, -54, 8, 68, -35, 86, -44, 55, -26, 49, -63, 66, 13, 15, 95, 19, 56, -78, -58, 84, 1, -98, 16, 66, -83, -33,
    -63, -9, 16, -33, 76, 54, -34, 64, 94, 95, 37, -18, 100, 81, 41], [-2, -8, -44, -95, 35, 87, -23, 60, -30, 25, 3,
    88, 51, -57, -34, -15, 4, -82, -32, 80, -27, -42, -50, -84, 8, -92, 19, -50, 98, 59, -76, -22, 93, 92, -42, -80,
    -43, 6, -98, 4, 14, -30, 36, 80, -7, -93, -38, 11, 65, 2, -52, -76, -17, -90, 22, -83, -6, -47, 40, -58, -79, -84,
    0, -26, 90, 100, 100]]>
memref.global @in2 : memref<3xi32> = dense<[-46, 72, -3]>
memref.global "private" constant @want10 : memref<3xi32> = dense<[-95, -887, 539]>
memref.global "private" constant @want11 : memref<3xi32> = dense<[-447, -857, 501]>
memref.global "private" constant @want12 : memref<3xi32> = dense<[439469921, -1575075737, -1832827883]>
memref.global @in10 : memref<3x67xi32> = dense<[[33, 43, -10, 50, 20, 99, 28, -33, 98, 32, 42, -81, 70, 82, 63, 100,
    100, 91, -50, -83, 14, 59, -64, 47, -80, -20, -87, -30, 5, -34, -33, -57, -84, 100, -17, -86, -90, -9, -34, -30, 8,
    57, -50, 32, 40, -23, -73, 94, 5, -50, -47, -76, -83, 56, -43, -20, 48, -24, 53, -37, 29, 7, 48, -38, -65, 53, -16],
    [67, -88, -64, -26, 58, 82, -7, 100, -84, 77, 30, -6, 75, -4, 33, 85, -79, -10, -65, -2, -36, 53, -42, 42, 92, 90,
    -38, -54, 8, 68, -35, 86, -44, 55, -26, 49, -63, 66, 13, 15, 95, 19, 56, -78, -58, 84, 1, -98, 16, 66, -83, -33,
    -63, -9, 16, -33, 76, 54, -34, 64, 94, 95, 37, -18, 100, 81, 41], [-2, -8, -44, -95, 35, 87, -23, 60, -30, 25, 3,
    88, 51, -57, -34, -15, 4, -82, -32, 80, -27, -42, -50, -84, 8, -92, 19, -50, 98, 59, -76, -22, 93, 92, -42, -80,
    -43, 6, -98, 4, 14, -30, 36, 80, -7, -93, -38, 11, 65, 2, -52, -76, -17, -90, 22, -83, -6, -47, 40, -58, -79, -84,
    0, -26, 90, 100, 100]]>
memref.global "private" constant @want13 : memref<3xi32> = dense<100>
memref.global "private" constant @want14 : memref<3xi32> = dense<[15, 7, 65]>
memref.global @in16 : memref<3x37x3xi32> = dense<[[[30, -32, -42], [22, 57, -83], [23, 67, 36], [14, -72, -16], [-7,
    -82, -45], [27, 10, 38], [-35, -70, -68], [-35, -29, -88], [94, 11, -64], [-52, 88, -24], [30, -90, -2], [-43, 43,
    -32], [11, 94, 53], [-62, -16, -27], [49, 39, -25], [85, -18, -61], [-4, -11, -62], [64, -27, 21], [0, -19, -30],
    [-80, 54, -13], [-95, -30, -41], [-94, -49, 9], [-90, -95, -89], [-82, 18, -78], [-65, -7, -99], [32, 31, -20], [9,
    46, -85], [83, 81, -82], [-20, 96, 71], [67, 13, -36], [57, -52, 49], [-60, 18, -58], [73, -33, 31], [-62, -55, 60],
    [-32, 27, 38], [-56, -31, 88], [-38, 62, 52]], [[8, -58, 80], [-84, -34, 59], [76, 89, -34], [-28, 51, 45], [74, 11,
    -99], [52, 69, 2], [-16, 72, -79], [-16, 79, -54], [48, 48, -39], [93, -2, -23], [36, 61, -69], [-91, 8, 50], [85,
    49, -90], [-42, 39, 92], [5, 81, 9], [4, 70, 20], [-16, -92, 18], [-81, -62, -46], [9, 39, 1], [-41, -48, -15],
    [-82, 30, -45], [-89, 84, -36], [82, -55, 18], [-27, -36, 95], [94, 52, 64], [12, -59, 17], [84, -99, 95], [-86,
    -75, -69], [91, -90, 82], [44, -91, -7], [-30, -45, -70], [71, -47, -73], [-20, -34, -9], [99, -50, -84], [87, 31,
    -18], [23, 69, 64], [31, -17, 84]], [[40, -37, 94], [47, -48, 17], [90, 53, -70], [57, 52, -62], [-57, -34, 25],
    [-37, 94, -70], [63, 97, 30], [-49, 11, -69], [70, -63, 27], [-49, 7, -94], [96, -43, -61], [38, -2, -77], [31, 23,
    -15], [-65, 4, 79], [-82, 83, -31], [-10, 88, 93], [-5, -60, 77], [1, -41, -48], [-51, -89, -64], [3, 1, -34], [-13,
    -16, 75], [72, -47, -43], [-22, 35, -44], [-53, 38, -64], [-63, 36, 93], [-84, 97, -71], [-15, 19, -92], [45, 86,
    66], [15, 49, -23], [-83, 20, 74], [-10, -75, -68], [82, 98, 90], [-49, 32, -49], [-84, 0, 55], [41, -97, 81], [80,
    -10, 69], [-55, -48, -39]]]>
memref.global @in17 : memref<3x3xi32> = dense<[[73, 80, 34], [-17, -66, -39], [19, -64, -93]]>
memref.global "private" constant @want15 : memref<3x3xi32> = dense<[[-169, 539, -31], [20, -28, 274], [-705, -128,
    -236]]>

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
func.func private @check_tensor_1d_i32(%got: tensor<?xi32>, %want: memref<?xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<?xi32>
  %d0 = tensor.dim %got, %c0 : tensor<?xi32>
  %t0 = func.call @check_index(%d0, %n0, %code, %status) : (index, index, i32, i32) -> i32
  %m0 = arith.minsi %d0, %n0 : index
  %r0 = scf.for %i0 = %c0 to %m0 step %c1 iter_args(%s0 = %t0) -> (i32) {
    %g = tensor.extract %got[%i0] : tensor<?xi32>
    %w = memref.load %want[%i0] : memref<?xi32>
    %r1 = func.call @check_i32(%g, %w, %code, %s0) : (i32, i32, i32, i32) -> i32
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
