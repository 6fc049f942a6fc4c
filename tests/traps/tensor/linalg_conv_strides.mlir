// Convolutions apply each stride and dilation to its own axis, do not flip the filter, and add to their initial value.
// RUN: stratir run %s
// RUN: stratir run -O %s
func.func @nhwc(%x: tensor<1x9x12x2xi32>, %w: tensor<2x3x2x3xi32>, %init: tensor<1x3x3x3xi32>) -> tensor<1x3x3x3xi32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[3, 2]> : tensor<2xi64>}
      ins(%x, %w : tensor<1x9x12x2xi32>, tensor<2x3x2x3xi32>) outs(%init : tensor<1x3x3x3xi32>) -> tensor<1x3x3x3xi32>
  return %r : tensor<1x3x3x3xi32>
}
func.func @pointwise(%x: tensor<1x2x5x7xi32>, %w: tensor<2x2x1x1xi32>, %init: tensor<1x2x3x3xi32>) -> tensor<1x2x3x3xi32> {
  %r = linalg.conv_2d_nchw_fchw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%x, %w : tensor<1x2x5x7xi32>, tensor<2x2x1x1xi32>) outs(%init : tensor<1x2x3x3xi32>) -> tensor<1x2x3x3xi32>
  return %r : tensor<1x2x3x3xi32>
}
func.func @depthwise(%x: tensor<1x?x2xi8>, %w: tensor<3x2xi8>, %init: tensor<1x?x2xi32>) -> tensor<1x?x2xi32> {
  %r = linalg.depthwise_conv_1d_nwc_wc {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%x, %w : tensor<1x?x2xi8>, tensor<3x2xi8>) outs(%init : tensor<1x?x2xi32>) -> tensor<1x?x2xi32>
  return %r : tensor<1x?x2xi32>
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<1x9x12x2xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<1x9x12x2xi32> to tensor<1x9x12x2xi32>
  %in2_buffer = memref.get_global @in2 : memref<2x3x2x3xi32>
  %in2 = bufferization.to_tensor %in2_buffer restrict writable : memref<2x3x2x3xi32> to tensor<2x3x2x3xi32>
  %in3_buffer = memref.get_global @in3 : memref<1x3x3x3xi32>
  %in3 = bufferization.to_tensor %in3_buffer restrict writable : memref<1x3x3x3xi32> to tensor<1x3x3x3xi32>
  %r4 = func.call @nhwc(%in1, %in2, %in3) : (tensor<1x9x12x2xi32>, tensor<2x3x2x3xi32>, tensor<1x3x3x3xi32>) -> tensor<1x3x3x3xi32>
  %want10 = memref.get_global @want10 : memref<1x3x3x3xi32>
  %as5 = tensor.cast %r4 : tensor<1x3x3x3xi32> to tensor<?x?x?x?xi32>
  %as6 = memref.cast %want10 : memref<1x3x3x3xi32> to memref<?x?x?x?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_4d_i32(%as5, %as6, %code10, %ok) : (tensor<?x?x?x?xi32>, memref<?x?x?x?xi32>, i32, i32) -> i32
  %in7_buffer = memref.get_global @in7 : memref<1x2x5x7xi32>
  %in7 = bufferization.to_tensor %in7_buffer restrict writable : memref<1x2x5x7xi32> to tensor<1x2x5x7xi32>
  %in8_buffer = memref.get_global @in8 : memref<2x2x1x1xi32>
  %in8 = bufferization.to_tensor %in8_buffer restrict writable : memref<2x2x1x1xi32> to tensor<2x2x1x1xi32>
  %in9_buffer = memref.get_global @in9 : memref<1x2x3x3xi32>
  %in9 = bufferization.to_tensor %in9_buffer restrict writable : memref<1x2x3x3xi32> to tensor<1x2x3x3xi32>
  %r10 = func.call @pointwise(%in7, %in8, %in9) : (tensor<1x2x5x7xi32>, tensor<2x2x1x1xi32>, tensor<1x2x3x3xi32>) -> tensor<1x2x3x3xi32>
  %want11 = memref.get_global @want11 : memref<1x2x3x3xi32>
  %as11 = tensor.cast %r10 : tensor<1x2x3x3xi32> to tensor<?x?x?x?xi32>
  %as12 = memref.cast %want11 : memref<1x2x3x3xi32> to memref<?x?x?x?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_4d_i32(%as11, %as12, %code11, %s10) : (tensor<?x?x?x?xi32>, memref<?x?x?x?xi32>, i32, i32) -> i32
  %in13_buffer = memref.get_global @in13 : memref<1x80x2xi8>
  %in13 = bufferization.to_tensor %in13_buffer restrict writable : memref<1x80x2xi8> to tensor<1x80x2xi8>
  %as14 = tensor.cast %in13 : tensor<1x80x2xi8> to tensor<1x?x2xi8>
  %in15_buffer = memref.get_global @in15 : memref<3x2xi8>
  %in15 = bufferization.to_tensor %in15_buffer restrict writable : memref<3x2xi8> to tensor<3x2xi8>
  %in16_buffer = memref.get_global @in16 : memref<1x37x2xi32>
  %in16 = bufferization.to_tensor %in16_buffer restrict writable : memref<1x37x2xi32> to tensor<1x37x2xi32>
  %as17 = tensor.cast %in16 : tensor<1x37x2xi32> to tensor<1x?x2xi32>
  %r18 = func.call @depthwise(%as14, %in15, %as17) : (tensor<1x?x2xi8>, tensor<3x2xi8>, tensor<1x?x2xi32>) -> tensor<1x?x2xi32>
  %want12 = memref.get_global @want12 : memref<1x37x2xi32>
  %as19 = tensor.cast %r18 : tensor<1x?x2xi32> to tensor<?x?x?xi32>
  %as20 = memref.cast %want12 : memref<1x37x2xi32> to memref<?x?x?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_3d_i32(%as19, %as20, %code12, %s11) : (tensor<?x?x?xi32>, memref<?x?x?xi32>, i32, i32) -> i32
  return %s12 : i32
}

memref.global @in1 : memref<1x9x12x2xi32> = dense<[[[[6, 8], [-9, -2], [3, 9], [3, -7], [2, -2], [5, 6], [-2, 3], [9,
    6], [1, 0], [4, 1], [4, -1], [6, 8]], [[6, -4], [-6, 6], [-6, -4], [-6, 5], [5, 7], [-2, -8], [7, -1], [-3, 9], [-3,
    -6], [4, -7], [5, -7], [4, 8]], [[-4, 6], [-5, -5], [2, 3], [-8, -5], [7, -2], [7, -8], [-7, 3], [9, 2], [5, 0], [6,
    3], [-6, 3], [-2, 8]], [[1, 9], [-6, 2], [-1, -8], [-8, 5], [-4, 4], [2, -2], [-8, 2], [0, 3], [-3, -5], [-8, -5],
    [-8, -3], [-1, 7]], [[4, -8], [4, 7], [-8, -7], [8, 6], [-8, -4], [4, 0], [9, -4], [2, 1], [-4, 8], [4, 6], [-3,
    -3], [-6, 8]], [[8, 6], [-7, 1], [-5, -4], [-9, -8], [-5, 8], [2, 6], [-2, 9], [-1, 1], [9, 6], [2, -2], [2, -1],
    [7, -8]], [[-7, -9], [8, 5], [0, -7], [-5, 5], [-9, 0], [-9, -8], [-4, -2], [3, -7], [-5, 7], [-9, 3], [-2, 0], [0,
    9]], [[6, 4], [2, -7], [-7, 5], [-1, -4], [5, 0], [6, 7], [-2, -1], [-5, 3], [-4, 2], [-2, 0], [1, -2], [0, -9]],
    [[-6, 8], [8, 3], [-6, 7], [4, 0], [-4, 2], [3, -3], [2, -3], [-5, 4], [-6, 6], [1, -5], [-3, 8], [0, 6]]]]>
memref.global @in2 : memref<2x3x2x3xi32> = dense<[[[[9, 7, 1], [-9, 3, 8]], [[3, -6, -1], [-8, -5, 9]], [[0, -6, 4], [2,
    0, -5]]], [[[5, -3, -2], [0, -2, -8]], [[2, 9, -9], [-1, 4, 8]], [[-9, -8, 9], [6, 3, 2]]]]>
memref.global @in3 : memref<1x3x3x3xi32> = dense<[[[[64, -11, 42], [53, -31, 47], [28, -24, 52]], [[67, -88, -68], [69,
    38, 69], [19, -80, 79]], [[-28, 53, 86], [16, -24, -92], [-31, 94, 74]]]]>
memref.global "private" constant @want10 : memref<1x3x3x3xi32> = dense<[[[[50, -38, 51], [106, -112, -3], [-3, -31, 3]],
    [[82, -200, -41], [99, 7, 73], [-72, -40, -33]], [[70, 79, 63], [111, 156, -40], [-37, 113, 199]]]]>
memref.global @in7 : memref<1x2x5x7xi32> = dense<[[[[-70, -29, -69, 92, -98, -21, -90], [-66, 79, 79, 94, 57, 2, 78],
    [-65, 63, 48, -47, 18, 87, 34], [-61, 98, 91, -41, 31, -88, -73], [26, 19, -21, -58, 93, -27, -55]], [[87, 62, 99,
    38, -7, -23, -71], [41, 68, 5, 45, -84, -7, 79], [-33, 1, -57, 40, 25, 0, -97], [19, -29, 79, 57, -49, -99, 73],
    [95, -41, -72, 84, 34, 51, -49]]]]>
memref.global @in8 : memref<2x2x1x1xi32> = dense<[[[[71]], [[-17]]], [[[-97]], [[-41]]]]>
memref.global @in9 : memref<1x2x3x3xi32> = dense<[[[[60, -71, -36], [-4, -55, 49], [38, 33, -85]], [[-10, -50, 21],
    [-73, 97, 98], [84, -49, -10]]]]>
memref.global "private" constant @want11 : memref<1x2x3x3xi32> = dense<[[[[-6389, 5815, -5219], [-4058, -4072, 4112],
    [269, -5513, -3157]], [[3213, -10532, 11662], [7585, 3016, 777], [-6333, 2133, 7334]]]]>
memref.global @in13 : memref<1x80x2xi8> = dense<[[[-117, -12], [-43, -39], [-107, -87], [-50, 40], [13, -85], [-86, 88],
    [6, 112], [109, -102], [80, -22], [114, -39], [-80, -9], [92, -73], [0, -74], [79, -58], [0, 72], [47, -123], [43,
    -1], [-54, -102], [79, -7], [114, -113], [96, 42], [-59, 15], [-54, -83], [-29, 121], [-1, 62], [89, -109], [-45,
    -54], [-103, 2], [82, -73], [-127, 127], [114, -2], [-63, 68], [-77, 35], [74, -92], [120, 105], [-103, 16], [29,
    120], [-118, 33], [-50, -34], [82, 33], [-63, -71], [-79, 46], [82, 9], [113, 113], [51, 17], [24, -102], [86,
    -118], [48, -54], [119, -29], [17, -8], [-36, 114], [76, -116], [-70, -62], [47, -60], [-45, 22], [-68, 67], [-128,
    81], [20, -114], [-85, -1], [-119, -92], [52, 111], [119, -126], [-89, 73], [-39, -63], [-75, 0], [-126, -35], [76,
    59], [-61, 95], [-65, -125], [0, 81], [-36, -99], [-5, 84], [27, 117], [19, -82], [-108, 0], [33, 11], [-115, -75],
    [114, -13], [27, -2], [36, 44]]]>
memref.global @in15 : memref<3x2xi8> = dense<[[96, -6], [51, -28], [-86, 112]]>
memref.global @in16 : memref<1x37x2xi32> = dense<[[[92, -92], [17, -31], [-92, 94], [-98, -37], [-83, -38], [-71, 26],
    [77, 69], [28, 69], [-47, -27], [-18, 4], [-63, 72], [-54, -5], [72, 17], [-71, -67], [49, 84], [86, -75], [87, 45],
    [76, -13], [-68, -99], [14, 12], [26, 44], [84, -19], [17, 80], [-91, 38], [66, -35], [44, 71], [70, 20], [23, -9],
    [23, -96], [54, -14], [83, -86], [-91, 67], [71, 12], [-78, 44], [37, -51], [-95, 32], [73, 85]]]>
memref.global "private" constant @want12 : memref<1x37x2xi32> = dense<[[[-14206, 11404], [-21521, -4437], [13595, 2452],
    [6292, -7905], [12289, 10202], [-7420, 1592], [-4320, 3173], [-10982, 7197], [14539, -6153], [4643, 6570], [11544,
    -9616], [-7751, -4631], [-15081, -635], [-4246, 621], [-5612, 10378], [12310, 15953], [-8258, -4421], [10996,
    -9519], [-154, -735], [-13201, 832], [-7655, -15910], [-1054, -465], [10457, 14258], [15052, -5974], [19236, 5851],
    [9993, 10139], [-2808, -1596], [-7749, 15483], [-10680, 10170], [4413, 3520], [-3450, 7620], [-9471, -13391],
    [-7144, -13736], [4896, 10526], [2830, -1653], [7308, -5478], [2026, -1149]]]>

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
