// A producer with several results or users gives each use the right result through the right map.
// RUN: stratir run %s
// RUN: stratir run -O %s
!m = tensor<9x9xi32>
func.func @used_straight_and_transposed(%a: !m) -> (!m, !m) {
  %k3 = arith.constant 3 : i32
  %e = tensor.empty() : !m
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%a : !m) outs(%e : !m) {
  ^bb0(%x: i32, %o: i32):
    %y = arith.muli %x, %k3 : i32
    linalg.yield %y : i32
  } -> !m
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%p, %p : !m, !m) outs(%e : !m) {
  ^bb0(%x: i32, %y: i32, %o: i32):
    %z = arith.subi %x, %y : i32
    linalg.yield %z : i32
  } -> !m
  return %r, %p : !m, !m
}
func.func @second_result_transposed(%a: !m, %b: !m) -> (!m, !m) {
  %k1000 = arith.constant 1000 : i32
  %e = tensor.empty() : !m
  %p:2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>],
      iterator_types = ["parallel", "parallel"]} ins(%a, %b : !m, !m) outs(%e, %e : !m, !m) {
  ^bb0(%x: i32, %y: i32, %o: i32, %q: i32):
    %s = arith.addi %x, %y : i32
    %d = arith.subi %x, %y : i32
    linalg.yield %s, %d : i32, i32
  } -> (!m, !m)
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%p#1, %p#0 : !m, !m) outs(%e : !m) {
  ^bb0(%x: i32, %y: i32, %o: i32):
    %t = arith.muli %x, %k1000 : i32
    %z = arith.addi %t, %y : i32
    linalg.yield %z : i32
  } -> !m
  return %r, %p#1 : !m, !m
}
func.func @diagonal_consumer(%a: !m) -> (tensor<9xi32>, !m) {
  %k2 = arith.constant 2 : i32
  %k500 = arith.constant 500 : i32
  %e = tensor.empty() : !m
  %e1 = tensor.empty() : tensor<9xi32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%a : !m) outs(%e : !m) {
  ^bb0(%x: i32, %o: i32):
    %y = arith.addi %x, %k500 : i32
    linalg.yield %y : i32
  } -> !m
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%p : !m) outs(%e1 : tensor<9xi32>) {
  ^bb0(%x: i32, %o: i32):
    %y = arith.muli %x, %k2 : i32
    linalg.yield %y : i32
  } -> tensor<9xi32>
  return %r, %p : tensor<9xi32>, !m
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<9x9xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<9x9xi32> to tensor<9x9xi32>
  %r2:2 = func.call @used_straight_and_transposed(%in1) : (!m) -> (!m, !m)
  %want10 = memref.get_global @want10 : memref<9x9xi32>
  %as3 = tensor.cast %r2#0 : tensor<9x9xi32> to tensor<?x?xi32>
  %as4 = memref.cast %want10 : memref<9x9xi32> to memref<?x?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_2d_i32(%as3, %as4, %code10, %ok) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %want11 = memref.get_global @want11 : memref<9x9xi32>
  %as5 = tensor.cast %r2#1 : tensor<9x9xi32> to tensor<?x?xi32>
  %as6 = memref.cast %want11 : memref<9x9xi32> to memref<?x?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_2d_i32(%as5, %as6, %code11, %s10) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in7_buffer = memref.get_global @in7 : memref<9x9xi32>
  %in7 = bufferization.to_tensor %in7_buffer restrict writable : memref<9x9xi32> to tensor<9x9xi32>
  %in8_buffer = memref.get_global @in8 : memref<9x9xi32>
  %in8 = bufferization.to_tensor %in8_buffer restrict writable : memref<9x9xi32> to tensor<9x9xi32>
  %r9:2 = func.call @second_result_transposed(%in7, %in8) : (!m, !m) -> (!m, !m)
  %want12 = memref.get_global @want12 : memref<9x9xi32>
  %as10 = tensor.cast %r9#0 : tensor<9x9xi32> to tensor<?x?xi32>
  %as11 = memref.cast %want12 : memref<9x9xi32> to memref<?x?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_2d_i32(%as10, %as11, %code12, %s11) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %want13 = memref.get_global @want13 : memref<9x9xi32>
  %as12 = tensor.cast %r9#1 : tensor<9x9xi32> to tensor<?x?xi32>
  %as13 = memref.cast %want13 : memref<9x9xi32> to memref<?x?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_2d_i32(%as12, %as13, %code13, %s12) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in14_buffer = memref.get_global @in14 : memref<9x9xi32>
  %in14 = bufferization.to_tensor %in14_buffer restrict writable : memref<9x9xi32> to tensor<9x9xi32>
  %r15:2 = func.call @diagonal_consumer(%in14) : (!m) -> (tensor<9xi32>, !m)
  %want14 = memref.get_global @want14 : memref<9xi32>
  %as16 = tensor.cast %r15#0 : tensor<9xi32> to tensor<?xi32>
  %as17 = memref.cast %want14 : memref<9xi32> to memref<?xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_tensor_1d_i32(%as16, %as17, %code14, %s13) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want15 = memref.get_global @want15 : memref<9x9xi32>
  %as18 = tensor.cast %r15#1 : tensor<9x9xi32> to tensor<?x?xi32>
  %as19 = memref.cast %want15 : memref<9x9xi32> to memref<?x?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_tensor_2d_i32(%as18, %as19, %code15, %s14) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  return %s15 : i32
}

memref.global @in1 : memref<9x9xi32> = dense<[[-69, -45, 85, 22, -97, 71, -54, -62, 6], [-7, 44, -56, 25, 83, 51, 78,
    -5, -5], [20, 55, -19, -88, -56, -57, 75, -47, -87], [88, 24, 49, 10, -62, 55, 89, 33, 83], [98, 31, 22, 98, 62, 38,
    -50, -16, 96], [-1, 35, -96, -66, -58, -88, 97, 31, 61], [-58, 43, -27, -56, -83, -91, 19, -47, 64], [89, 43, -64,
    -35, 50, -81, 82, 1, -86], [91, -70, 38, 34, 18, -53, 72, 90, -32]]>
memref.global "private" constant @want10 : memref<9x9xi32> = dense<[[0, -114, 195, -198, -585, 216, 12, -453, -255],
    [114, 0, -333, 3, 156, 48, 105, -144, 195], [-195, 333, 0, -411, -234, 117, 306, 51, -375], [198, -3, 411, 0, -480,
    363, 435, 204, 147], [585, -156, 234, 480, 0, 288, 99, -198, 234], [-216, -48, -117, -363, -288, 0, 564, 336, 342],
    [-12, -105, -306, -435, -99, -564, 0, -387, -24], [453, 144, -51, -204, 198, -336, 387, 0, -528], [255, -195, 375,
    -147, -234, -342, 24, 528, 0]]>
memref.global "private" constant @want11 : memref<9x9xi32> = dense<[[-207, -135, 255, 66, -291, 213, -162, -186, 18],
    [-21, 132, -168, 75, 249, 153, 234, -15, -15], [60, 165, -57, -264, -168, -171, 225, -141, -261], [264, 72, 147, 30,
    -186, 165, 267, 99, 249], [294, 93, 66, 294, 186, 114, -150, -48, 288], [-3, 105, -288, -198, -174, -264, 291, 93,
    183], [-174, 129, -81, -168, -249, -273, 57, -141, 192], [267, 129, -192, -105, 150, -243, 246, 3, -258], [273,
    -210, 114, 102, 54, -159, 216, 270, -96]]>
memref.global @in7 : memref<9x9xi32> = dense<[[-69, -45, 85, 22, -97, 71, -54, -62, 6], [-7, 44, -56, 25, 83, 51, 78,
    -5, -5], [20, 55, -19, -88, -56, -57, 75, -47, -87], [88, 24, 49, 10, -62, 55, 89, 33, 83], [98, 31, 22, 98, 62, 38,
    -50, -16, 96], [-1, 35, -96, -66, -58, -88, 97, 31, 61], [-58, 43, -27, -56, -83, -91, 19, -47, 64], [89, 43, -64,
    -35, 50, -81, 82, 1, -86], [91, -70, 38, 34, 18, -53, 72, 90, -32]]>
memref.global @in8 : memref<9x9xi32> = dense<[[65, 92, 9, 26, -56, 90, 19, -86, 38], [46, -60, -45, -35, -38, -81, -65,
    -70, 97], [13, 48, 40, -82, -81, 30, 22, 32, -88], [69, 39, 8, 89, -44, -55, 54, 12, -46], [-27, 26, 93, -95, 45,
    -85, -94, 54, -27], [-96, -38, -57, -64, -28, -89, -33, -22, 21], [11, 90, -93, 74, -29, 64, -83, -41, 10], [84,
    -30, -14, -49, -88, 19, 92, 40, -35], [86, 0, 20, -96, 68, -82, 78, -84, 91]]>
memref.global "private" constant @want12 : memref<9x9xi32> = dense<[[-134004, -52953, 7094, 19048, 124847, 95161,
    -69035, 4852, 5044], [-136961, 103984, 6899, -15010, 5045, 72970, -46987, 72925, -69908], [76033, -10897, -58979,
    40830, -71137, -39027, 66097, -50015, 17825], [-3843, 60063, -5943, -78901, 192894, -2000, -129857, 14045, 130037],
    [-40929, 121057, 25115, -17997, 17107, -30047, -54144, 138038, -49931], [-19097, 131997, -87153, 109870, 122914,
    823, -154936, -99991, 29082], [-73047, 143133, 52880, 35018, 43888, 129973, 101936, -10088, -5926], [24173, 65013,
    -79078, 20916, -70038, 52938, -5826, -38959, 173879], [-31823, -102070, 1058, 128938, 123086, 39865, 54150, -50994,
    -122941]]>
memref.global "private" constant @want13 : memref<9x9xi32> = dense<[[-134, -53, 7, 19, 125, 95, -69, 5, 5], [-137, 104,
    7, -15, 5, 73, -47, 73, -70], [76, -11, -59, 41, -71, -39, 66, -50, 18], [-4, 60, -6, -79, 193, -2, -130, 14, 130],
    [-41, 121, 25, -18, 17, -30, -54, 138, -50], [-19, 132, -87, 110, 123, 1, -155, -100, 29], [-73, 143, 53, 35, 44,
    130, 102, -10, -6], [24, 65, -79, 21, -70, 53, -6, -39, 174], [-32, -102, 1, 129, 123, 40, 54, -51, -123]]>
memref.global @in14 : memref<9x9xi32> = dense<[[-69, -45, 85, 22, -97, 71, -54, -62, 6], [-7, 44, -56, 25, 83, 51, 78,
    -5, -5], [20, 55, -19, -88, -56, -57, 75, -47, -87], [88, 24, 49, 10, -62, 55, 89, 33, 83], [98, 31, 22, 98, 62, 38,
    -50, -16, 96], [-1, 35, -96, -66, -58, -88, 97, 31, 61], [-58, 43, -27, -56, -83, -91, 19, -47, 64], [89, 43, -64,
    -35, 50, -81, 82, 1, -86], [91, -70, 38, 34, 18, -53, 72, 90, -32]]>
memref.global "private" constant @want14 : memref<9xi32> = dense<[862, 1088, 962, 1020, 1124, 824, 1038, 1002, 936]>
memref.global "private" constant @want15 : memref<9x9xi32> = dense<[[431, 455, 585, 522, 403, 571, 446, 438, 506], [493,
    544, 444, 525, 583, 551, 578, 495, 495], [520, 555, 481, 412, 444, 443, 575, 453, 413], [588, 524, 549, 510, 438,
    555, 589, 533, 583], [598, 531, 522, 598, 562, 538, 450, 484, 596], [499, 535, 404, 434, 442, 412, 597, 531, 561],
    [442, 543, 473, 444, 417, 409, 519, 453, 564], [589, 543, 436, 465, 550, 419, 582, 501, 414], [591, 430, 538, 534,
    518, 447, 572, 590, 468]]>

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
