// A product widens its operands first, with the stated signedness, and a generic that only resembles one is left as written.
// RUN: stratir run %s
// RUN: stratir run -O %s
!a = tensor<3x37xi8>
!b = tensor<37x3xi8>
!c = tensor<3x3xi32>
func.func @bytes(%a: !a, %b: !b, %c: !c) -> (!c, !c, !c, !c) {
  %signed = linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c) -> !c
  %unsigned = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : !a, !b) outs(%c : !c) -> !c
  %mixed = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (j, i)>],
      iterator_types = ["parallel", "parallel", "reduction"]} ins(%a, %b : !a, !b) outs(%c : !c) {
  ^bb0(%x: i8, %y: i8, %o: i32):
    %p = arith.extui %x : i8 to i32
    %q = arith.extsi %y : i8 to i32
    %m = arith.muli %p, %q : i32
    %s = arith.addi %o, %m : i32
    linalg.yield %s : i32
  } -> !c
  %narrow = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]} ins(%a, %b : !a, !b) outs(%c : !c) {
  ^bb0(%x: i8, %y: i8, %o: i32):
    %m = arith.muli %x, %y : i8
    %w = arith.extsi %m : i8 to i32
    %s = arith.addi %o, %w : i32
    linalg.yield %s : i32
  } -> !c
  return %signed, %unsigned, %mixed, %narrow : !c, !c, !c, !c
}
func.func @one_row(%a: tensor<1x37xi8>, %b: !b, %c: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %r = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : tensor<1x37xi8>, !b) outs(%c : tensor<1x3xf32>) -> tensor<1x3xf32>
  return %r : tensor<1x3xf32>
}
func.func @zero_points(%a: !a, %b: !b, %za: i32, %zb: i32, %c: !c) -> !c {
  %r = linalg.quantized_matmul ins(%a, %b, %za, %zb : !a, !b, i32, i32) outs(%c : !c) -> !c
  return %r : !c
}
func.func @halves(%a: tensor<3x37xf16>, %b: tensor<3x37xf16>, %c: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %r = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%a, %b : tensor<3x37xf16>, tensor<3x37xf16>) outs(%c : tensor<3x3xf32>) -> tensor<3x3xf32>
  return %r : tensor<3x3xf32>
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<3x37xi8>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<3x37xi8> to tensor<3x37xi8>
  %in2_buffer = memref.get_global @in2 : memref<37x3xi8>
  %in2 = bufferization.to_tensor %in2_buffer restrict writable : memref<37x3xi8> to tensor<37x3xi8>
  %in3_buffer = memref.get_global @in3 : memref<3x3xi32>
  %in3 = bufferization.to_tensor %in3_buffer restrict writable : memref<3x3xi32> to tensor<3x3xi32>
  %r4:4 = func.call @bytes(%in1, %in2, %in3) : (!a, !b, !c) -> (!c, !c, !c, !c)
  %want10 = memref.get_global @want10 : memref<3x3xi32>
  %as5 = tensor.cast %r4#0 : tensor<3x3xi32> to tensor<?x?xi32>
  %as6 = memref.cast %want10 : memref<3x3xi32> to memref<?x?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_2d_i32(%as5, %as6, %code10, %ok) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %want11 = memref.get_global @want11 : memref<3x3xi32>
  %as7 = tensor.cast %r4#1 : tensor<3x3xi32> to tensor<?x?xi32>
  %as8 = memref.cast %want11 : memref<3x3xi32> to memref<?x?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_2d_i32(%as7, %as8, %code11, %s10) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %want12 = memref.get_global @want12 : memref<3x3xi32>
  %as9 = tensor.cast %r4#2 : tensor<3x3xi32> to tensor<?x?xi32>
  %as10 = memref.cast %want12 : memref<3x3xi32> to memref<?x?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_2d_i32(%as9, %as10, %code12, %s11) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %want13 = memref.get_global @want13 : memref<3x3xi32>
  %as11 = tensor.cast %r4#3 : tensor<3x3xi32> to tensor<?x?xi32>
  %as12 = memref.cast %want13 : memref<3x3xi32> to memref<?x?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_2d_i32(%as11, %as12, %code13, %s12) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in13_buffer = memref.get_global @in13 : memref<1x37xi8>
  %in13 = bufferization.to_tensor %in13_buffer restrict writable : memref<1x37xi8> to tensor<1x37xi8>
  %in14_buffer = memref.get_global @in14 : memref<37x3xi8>
  %in14 = bufferization.to_tensor %in14_buffer restrict writable : memref<37x3xi8> to tensor<37x3xi8>
  %in15_buffer = memref.get_global @in15 : memref<1x3xf32>
  %in15 = bufferization.to_tensor %in15_buffer restrict writable : memref<1x3xf32> to tensor<1x3xf32>
  %r16 = func.call @one_row(%in13, %in14, %in15) : (tensor<1x37xi8>, !b, tensor<1x3xf32>) -> tensor<1x3xf32>
  %want14 = memref.get_global @want14 : memref<1x3xf32>
  %as17 = tensor.cast %r16 : tensor<1x3xf32> to tensor<?x?xf32>
  %as18 = memref.cast %want14 : memref<1x3xf32> to memref<?x?xf32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_tensor_2d_f32(%as17, %as18, %code14, %s13) : (tensor<?x?xf32>, memref<?x?xf32>, i32, i32) -> i32
  %in19_buffer = memref.get_global @in19 : memref<3x37xi8>
  %in19 = bufferization.to_tensor %in19_buffer restrict writable : memref<3x37xi8> to tensor<3x37xi8>
  %in20_buffer = memref.get_global @in20 : memref<37x3xi8>
  %in20 = bufferization.to_tensor %in20_buffer restrict writable : memref<37x3xi8> to tensor<37x3xi8>
  %h21_value = arith.constant 100 : i32
  %h21 = func.call @hide_i32(%h21_value) : (i32) -> i32
  %h22_value = arith.constant -77 : i32
  %h22 = func.call @hide_i32(%h22_value) : (i32) -> i32
  %in23_buffer = memref.get_global @in23 : memref<3x3xi32>
  %in23 = bufferization.to_tensor %in23_buffer restrict writable : memref<3x3xi32> to tensor<3x3xi32>
  %r24 = func.call @zero_points(%in19, %in20, %h21, %h22, %in23) : (!a, !b, i32, i32, !c) -> !c
  %want15 = memref.get_global @want15 : memref<3x3xi32>
  %as25 = tensor.cast %r24 : tensor<3x3xi32> to tensor<?x?xi32>
  %as26 = memref.cast %want15 : memref<3x3xi32> to memref<?x?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_tensor_2d_i32(%as25, %as26, %code15, %s14) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in27_buffer = memref.get_global @in27 : memref<3x37xf16>
  %in27 = bufferization.to_tensor %in27_buffer restrict writable : memref<3x37xf16> to tensor<3x37xf16>
  %in28_buffer = memref.get_global @in28 : memref<3x37xf16>
  %in28 = bufferization.to_tensor %in28_buffer restrict writable : memref<3x37xf16> to tensor<3x37xf16>
  %in29_buffer = memref.get_global @in29 : memref<3x3xf32>
  %in29 = bufferization.to_tensor %in29_buffer restrict writable : memref<3x3xf32> to tensor<3x3xf32>
  %r30 = func.call @halves(%in27, %in28, %in29) : (tensor<3x37xf16>, tensor<3x37xf16>, tensor<3x3xf32>) -> tensor<3x3xf32>
  %want16 = memref.get_global @want16 : memref<3x3xf32>
  %as31 = tensor.cast %r30 : tensor<3x3xf32> to tensor<?x?xf32>
  %as32 = memref.cast %want16 : memref<3x3xf32> to memref<?x?xf32>
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_tensor_2d_f32(%as31, %as32, %code16, %s15) : (tensor<?x?xf32>, memref<?x?xf32>, i32, i32) -> i32
  return %s16 : i32
}

memref.global @in1 : memref<3x37xi8> = dense<[[-128, -128, 35, -120, -76, -67, 58, -108, 61, 66, -79, -53, 75, 31, 31,
    -44, -91, 65, 89, -54, -31, 5, 88, 30, 19, 102, 85, 65, -49, 49, 76, -49, -18, 44, 120, -27, 67], [-48, 118, 7, 70,
    -72, -107, -44, 53, 78, 76, 79, -116, 44, -60, -105, 91, -47, -126, -99, -30, 57, 116, -23, -76, 70, 62, -109, 119,
    -112, 39, -89, -26, -83, -38, -45, 115, 116], [123, -20, -62, 114, -114, -76, 56, -51, 14, -116, -83, 101, -96, -67,
    -63, 31, -109, 74, -96, 71, -94, 15, -65, -17, 78, 126, 92, 23, 1, 19, 26, 113, 18, -125, -87, 33, -48]]>
memref.global @in2 : memref<37x3xi8> = dense<[[-128, -11, -39], [-128, 74, 87], [-64, 18, 9], [-29, 47, -94], [-41, -57,
    118], [55, 19, 96], [27, 11, 121], [58, -110, -115], [-87, 1, 57], [-78, -94, -7], [56, 111, -16], [77, -38, -25],
    [-35, -93, 40], [-62, 81, 64], [87, 94, -93], [123, -38, -83], [-54, 35, -105], [-76, 7, 8], [-27, 87, 40], [87,
    -55, -108], [7, 3, 110], [102, 62, -61], [-6, -35, -55], [121, -81, -128], [-83, -75, -9], [-12, 112, 22], [-92,
    101, 89], [127, -57, -125], [-124, 121, -19], [46, -29, -103], [-128, -120, 107], [99, 65, -6], [31, 12, 42], [-6,
    -25, -101], [-48, 86, -67], [109, -31, 63], [-57, -104, -58]]>
memref.global @in3 : memref<3x3xi32> = dense<[[71, -88, 84], [-40, 31, -72], [-39, 46, -18]]>
memref.global "private" constant @want10 : memref<3x3xi32> = dense<[[-23101, -9574, 14998], [38666, -44207, -36776],
    [18425, 15615, -3756]]>
memref.global "private" constant @want11 : memref<3x3xi32> = dense<[[531139, 509594, 597398], [713738, 615249, 710232],
    [656633, 509695, 586068]]>
memref.global "private" constant @want12 : memref<3x3xi32> = dense<[[27587, -14630, -38284], [28106, 31825, 17801],
    [-9189, -52274, -50092]]>
memref.global "private" constant @want13 : memref<3x3xi32> = dense<[[-573, -614, -618], [266, 593, 600], [-7, -1, 340]]>
memref.global @in13 : memref<1x37xi8> = dense<[[-128, -128, 35, -120, -76, -67, 58, -108, 61, 66, -79, -53, 75, 31, 31,
    -44, -91, 65, 89, -54, -31, 5, 88, 30, 19, 102, 85, 65, -49, 49, 76, -49, -18, 44, 120, -27, 67]]>
memref.global @in14 : memref<37x3xi8> = dense<[[-128, -11, -39], [-128, 74, 87], [-64, 18, 9], [-29, 47, -94], [-41,
    -57, 118], [55, 19, 96], [27, 11, 121], [58, -110, -115], [-87, 1, 57], [-78, -94, -7], [56, 111, -16], [77, -38,
    -25], [-35, -93, 40], [-62, 81, 64], [87, 94, -93], [123, -38, -83], [-54, 35, -105], [-76, 7, 8], [-27, 87, 40],
    [87, -55, -108], [7, 3, 110], [102, 62, -61], [-6, -35, -55], [121, -81, -128], [-83, -75, -9], [-12, 112, 22],
    [-92, 101, 89], [127, -57, -125], [-124, 121, -19], [46, -29, -103], [-128, -120, 107], [99, 65, -6], [31, 12, 42],
    [-6, -25, -101], [-48, 86, -67], [109, -31, 63], [-57, -104, -58]]>
memref.global @in15 : memref<1x3xf32> = dense<[[-9.0, -2.0, 8.0]]>
memref.global "private" constant @want14 : memref<1x3xf32> = dense<[[531059.0, 509680.0, 597322.0]]>
memref.global @in19 : memref<3x37xi8> = dense<[[-128, -128, 35, -120, -76, -67, 58, -108, 61, 66, -79, -53, 75, 31, 31,
    -44, -91, 65, 89, -54, -31, 5, 88, 30, 19, 102, 85, 65, -49, 49, 76, -49, -18, 44, 120, -27, 67], [-48, 118, 7, 70,
    -72, -107, -44, 53, 78, 76, 79, -116, 44, -60, -105, 91, -47, -126, -99, -30, 57, 116, -23, -76, 70, 62, -109, 119,
    -112, 39, -89, -26, -83, -38, -45, 115, 116], [123, -20, -62, 114, -114, -76, 56, -51, 14, -116, -83, 101, -96, -67,
    -63, 31, -109, 74, -96, 71, -94, 15, -65, -17, 78, 126, 92, 23, 1, 19, 26, 113, 18, -125, -87, 33, -48]]>
memref.global @in20 : memref<37x3xi8> = dense<[[-128, -11, -39], [-128, 74, 87], [-64, 18, 9], [-29, 47, -94], [-41,
    -57, 118], [55, 19, 96], [27, 11, 121], [58, -110, -115], [-87, 1, 57], [-78, -94, -7], [56, 111, -16], [77, -38,
    -25], [-35, -93, 40], [-62, 81, 64], [87, 94, -93], [123, -38, -83], [-54, 35, -105], [-76, 7, 8], [-27, 87, 40],
    [87, -55, -108], [7, 3, 110], [102, 62, -61], [-6, -35, -55], [121, -81, -128], [-83, -75, -9], [-12, 112, 22],
    [-92, 101, 89], [127, -57, -125], [-124, 121, -19], [46, -29, -103], [-128, -120, 107], [99, 65, -6], [31, 12, 42],
    [-6, -25, -101], [-48, 86, -67], [109, -31, 63], [-57, -104, -58]]>
memref.global @in23 : memref<3x3xi32> = dense<[[71, -88, 84], [-40, 31, -72], [-39, 46, -18]]>
memref.global "private" constant @want15 : memref<3x3xi32> = dense<[[-281998, -293171, -224799], [-242099, -349672,
    -298441], [-271272, -298782, -274353]]>
memref.global @in27 : memref<3x37xf16> = dense<[[-70.0, 240.0, 432.0, 25.0, 189.0, -311.0, -49.0, -235.0, 248.0, 265.0,
    53.0, 200.0, -227.0, -7.0, 117.0, 191.0, -179.0, -14.0, -385.0, 457.0, 136.0, 125.0, 432.0, -230.0, 226.0, -473.0,
    -463.0, 237.0, -288.0, 237.0, 429.0, 264.0, 307.0, 382.0, 287.0, -268.0, 411.0], [-398.0, 241.0, -108.0, 212.0,
    423.0, -44.0, -28.0, -476.0, 199.0, 258.0, 256.0, 120.0, -385.0, 161.0, 263.0, 4.0, 49.0, -62.0, 372.0, 24.0, 152.0,
    198.0, -494.0, -206.0, -404.0, 435.0, 119.0, -106.0, -494.0, 297.0, -340.0, 277.0, 114.0, 424.0, 487.0, -437.0,
    -295.0], [200.0, 221.0, -398.0, 64.0, -261.0, 452.0, 441.0, 231.0, -229.0, -277.0, 307.0, -448.0, -482.0, -483.0,
    272.0, 255.0, -136.0, 302.0, -90.0, -39.0, -209.0, 321.0, 296.0, 478.0, -274.0, 59.0, -434.0, -270.0, -295.0,
    -211.0, 377.0, 15.0, 366.0, 493.0, 260.0, -424.0, -62.0]]>
memref.global @in28 : memref<3x37xf16> = dense<[[-265.0, 238.0, 109.0, -55.0, 256.0, -280.0, -8.0, 12.0, 81.0, -433.0,
    327.0, -425.0, -255.0, -308.0, -78.0, -108.0, -234.0, 143.0, -415.0, 175.0, -99.0, -256.0, -42.0, -373.0, -489.0,
    183.0, -204.0, 405.0, 221.0, 228.0, 297.0, -458.0, -53.0, 50.0, 52.0, 253.0, -297.0], [30.0, 445.0, 329.0, -253.0,
    -353.0, 68.0, -91.0, 30.0, -77.0, -256.0, 264.0, -75.0, -492.0, -279.0, -104.0, -185.0, -8.0, -415.0, 109.0, -153.0,
    460.0, -456.0, 79.0, -373.0, -206.0, 249.0, -426.0, -324.0, -148.0, 494.0, 384.0, -144.0, 142.0, 336.0, -245.0,
    -448.0, 212.0], [53.0, -315.0, -466.0, -485.0, 318.0, 108.0, -404.0, -85.0, 176.0, -53.0, -379.0, 485.0, 294.0,
    -406.0, 440.0, 420.0, -108.0, -19.0, -424.0, 418.0, 436.0, 266.0, -5.0, -477.0, 149.0, -154.0, 181.0, 106.0, -22.0,
    -357.0, 203.0, 220.0, 182.0, 139.0, -186.0, -309.0, 70.0]]>
memref.global @in29 : memref<3x3xf32> = dense<[[-9.0, 4.0, 7.0], [2.0, 2.0, 5.0], [0.0, -8.0, 8.0]]>
memref.global "private" constant @want16 : memref<3x3xf32> = dense<[[242322.0, 700441.0, 803726.0], [38801.0, 412520.0,
    -95369.0], [272666.0, 777252.0, -201045.0]]>

// Harness: the public globals @inN and hide_* are opaque to the optimiser; check_* compares shapes and bits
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
func.func private @check_f32(%got: f32, %want: f32, %code: i32, %status: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %g = arith.bitcast %got : f32 to i32
  %w = arith.bitcast %want : f32 to i32
  %bits = arith.cmpi eq, %g, %w : i32
  %got_nan = arith.cmpf uno, %got, %got : f32
  %want_nan = arith.cmpf uno, %want, %want : f32
  %nans = arith.andi %got_nan, %want_nan : i1
  %same = arith.ori %bits, %nans : i1
  %now = arith.select %same, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
func.func private @check_tensor_2d_f32(%got: tensor<?x?xf32>, %want: memref<?x?xf32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<?x?xf32>
  %d0 = tensor.dim %got, %c0 : tensor<?x?xf32>
  %t0 = func.call @check_index(%d0, %n0, %code, %status) : (index, index, i32, i32) -> i32
  %m0 = arith.minsi %d0, %n0 : index
  %n1 = memref.dim %want, %c1 : memref<?x?xf32>
  %d1 = tensor.dim %got, %c1 : tensor<?x?xf32>
  %t1 = func.call @check_index(%d1, %n1, %code, %t0) : (index, index, i32, i32) -> i32
  %m1 = arith.minsi %d1, %n1 : index
  %r0 = scf.for %i0 = %c0 to %m0 step %c1 iter_args(%s0 = %t1) -> (i32) {
    %r1 = scf.for %i1 = %c0 to %m1 step %c1 iter_args(%s1 = %s0) -> (i32) {
      %g = tensor.extract %got[%i0, %i1] : tensor<?x?xf32>
      %w = memref.load %want[%i0, %i1] : memref<?x?xf32>
      %r2 = func.call @check_f32(%g, %w, %code, %s1) : (f32, f32, i32, i32) -> i32
      scf.yield %r2 : i32
    }
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
llvm.mlir.global internal @cell_i32(0 : i32) : i32
func.func private @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  return %r : i32
}
