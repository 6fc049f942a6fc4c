// Pooling takes only the shape of its window, keeps signed and unsigned apart, and is right when every input is negative.
// RUN: stratir run %s
// RUN: stratir run -O %s
!x = tensor<1x7x9x2xi8>
!o = tensor<1x3x3x2xi32>
func.func @bytes(%x: !x, %init: i32) -> (!o, !o, !o) {
  %k0 = arith.constant 0 : i32
  %w = tensor.empty() : tensor<2x3xi32>
  %c_empty = tensor.empty() : !o
  %c = linalg.fill ins(%init : i32) outs(%c_empty : !o) -> !o
  %zero_empty = tensor.empty() : !o
  %zero = linalg.fill ins(%k0 : i32) outs(%zero_empty : !o) -> !o
  %max = linalg.pooling_nhwc_max {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[2, 3]> : tensor<2xi64>}
      ins(%x, %w : !x, tensor<2x3xi32>) outs(%c : !o) -> !o
  %unsigned = linalg.pooling_nhwc_max_unsigned {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[2, 3]> : tensor<2xi64>}
      ins(%x, %w : !x, tensor<2x3xi32>) outs(%zero : !o) -> !o
  %sum = linalg.pooling_nhwc_sum {strides = dense<[1, 3]> : tensor<2xi64>, dilations = dense<[4, 1]> : tensor<2xi64>}
      ins(%x, %w : !x, tensor<2x3xi32>) outs(%c : !o) -> !o
  return %max, %unsigned, %sum : !o, !o, !o
}
func.func @padded(%x: tensor<1x73x1xf32>) -> tensor<1x37x1xf32> {
  %ninf = arith.constant 0xFF800000 : f32
  %w = tensor.empty() : tensor<3xf32>
  %c_empty = tensor.empty() : tensor<1x37x1xf32>
  %c = linalg.fill ins(%ninf : f32) outs(%c_empty : tensor<1x37x1xf32>) -> tensor<1x37x1xf32>
  %p = tensor.pad %x low[0, 1, 0] high[0, 1, 0] {
  ^bb0(%n: index, %i: index, %k: index):
    tensor.yield %ninf : f32
  } : tensor<1x73x1xf32> to tensor<1x75x1xf32>
  %r = linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>}
      ins(%p, %w : tensor<1x75x1xf32>, tensor<3xf32>) outs(%c : tensor<1x37x1xf32>) -> tensor<1x37x1xf32>
  return %r : tensor<1x37x1xf32>
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<1x7x9x2xi8>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<1x7x9x2xi8> to tensor<1x7x9x2xi8>
  %h2_value = arith.constant -200 : i32
  %h2 = func.call @hide_i32(%h2_value) : (i32) -> i32
  %r3:3 = func.call @bytes(%in1, %h2) : (!x, i32) -> (!o, !o, !o)
  %want10 = memref.get_global @want10 : memref<1x3x3x2xi32>
  %as4 = tensor.cast %r3#0 : tensor<1x3x3x2xi32> to tensor<?x?x?x?xi32>
  %as5 = memref.cast %want10 : memref<1x3x3x2xi32> to memref<?x?x?x?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_4d_i32(%as4, %as5, %code10, %ok) : (tensor<?x?x?x?xi32>, memref<?x?x?x?xi32>, i32, i32) -> i32
  %want11 = memref.get_global @want11 : memref<1x3x3x2xi32>
  %as6 = tensor.cast %r3#1 : tensor<1x3x3x2xi32> to tensor<?x?x?x?xi32>
  %as7 = memref.cast %want11 : memref<1x3x3x2xi32> to memref<?x?x?x?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_4d_i32(%as6, %as7, %code11, %s10) : (tensor<?x?x?x?xi32>, memref<?x?x?x?xi32>, i32, i32) -> i32
  %want12 = memref.get_global @want12 : memref<1x3x3x2xi32>
  %as8 = tensor.cast %r3#2 : tensor<1x3x3x2xi32> to tensor<?x?x?x?xi32>
  %as9 = memref.cast %want12 : memref<1x3x3x2xi32> to memref<?x?x?x?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_4d_i32(%as8, %as9, %code12, %s11) : (tensor<?x?x?x?xi32>, memref<?x?x?x?xi32>, i32, i32) -> i32
  %in10_buffer = memref.get_global @in10 : memref<1x73x1xf32>
  %in10 = bufferization.to_tensor %in10_buffer restrict writable : memref<1x73x1xf32> to tensor<1x73x1xf32>
  %r11 = func.call @padded(%in10) : (tensor<1x73x1xf32>) -> tensor<1x37x1xf32>
  %want13 = memref.get_global @want13 : memref<1x37x1xf32>
  %as12 = tensor.cast %r11 : tensor<1x37x1xf32> to tensor<?x?x?xf32>
  %as13 = memref.cast %want13 : memref<1x37x1xf32> to memref<?x?x?xf32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_3d_f32(%as12, %as13, %code13, %s12) : (tensor<?x?x?xf32>, memref<?x?x?xf32>, i32, i32) -> i32
  return %s13 : i32
}

memref.global @in1 : memref<1x7x9x2xi8> = dense<[[[[-78, -95], [2, -15], [19, -50], [-84, -86], [-54, -62], [-34, -49],
    [-19, -82], [-62, -62], [-80, -66]], [[-87, -109], [-50, -109], [-114, 1], [-23, 21], [-51, -26], [-43, 5], [-105,
    -36], [1, -122], [-76, 3]], [[-41, -28], [-79, 24], [-17, -92], [30, 19], [-94, -53], [-99, -55], [-80, -44], [-26,
    -39], [17, -15]], [[2, 17], [11, -102], [-58, -94], [-38, -12], [-57, -66], [27, 0], [-124, -118], [8, -4], [-95,
    -8]], [[-14, -3], [-103, -109], [2, -124], [-43, -90], [-48, -117], [-10, -114], [-4, -16], [-96, 26], [-25, -14]],
    [[27, 24], [34, -100], [-10, -65], [-32, -102], [-10, -97], [7, -30], [-17, -16], [-95, -12], [-79, -36]], [[25,
    40], [36, 18], [-26, -43], [10, -17], [37, -103], [-9, 34], [28, -91], [36, -18], [-43, -22]]]]>
memref.global "private" constant @want10 : memref<1x3x3x2xi32> = dense<[[[[30, 19], [2, 24], [19, -15]], [[30, 19],
    [-26, 26], [17, -14]], [[28, 40], [37, 26], [2, 34]]]]>
memref.global "private" constant @want11 : memref<1x3x3x2xi32> = dense<[[[[237, 228], [230, 241], [239, 241]], [[252,
    253], [230, 217], [246, 242]], [[252, 253], [208, 238], [247, 242]]]]>
memref.global "private" constant @want12 : memref<1x3x3x2xi32> = dense<[[[[-372, -596], [-473, -718], [-486, -414]],
    [[-400, -558], [-352, -429], [-571, -419]], [[-302, -281], [-325, -375], [-268, -429]]]]>
memref.global @in10 : memref<1x73x1xf32> = dense<[[[-97.0], [-13.0], [-48.0], [-5.0], [-45.0], [-98.0], [-45.0],
    [-67.0], [-34.0], [-70.0], [-12.0], [-42.0], [-7.0], [-79.0], [-55.0], [-83.0], [-92.0], [-22.0], [-79.0], [-66.0],
    [-55.0], [-37.0], [-59.0], [-45.0], [-85.0], [-2.0], [-85.0], [-28.0], [-18.0], [-62.0], [-6.0], [-25.0], [-76.0],
    [-62.0], [-1.0], [-56.0], [-8.0], [-11.0], [-22.0], [-2.0], [-24.0], [0x7FC00000], [-21.0], [-34.0], [-30.0],
    [-44.0], [-68.0], [-48.0], [-57.0], [-63.0], [-23.0], [-84.0], [-26.0], [-12.0], [-4.0], [-23.0], [-8.0], [-13.0],
    [-43.0], [-71.0], [-64.0], [-16.0], [-20.0], [-61.0], [-93.0], [-72.0], [-40.0], [-86.0], [-88.0], [-43.0], [-21.0],
    [-47.0], [-55.0]]]>
memref.global "private" constant @want13 : memref<1x37x1xf32> = dense<[[[-13.0], [-5.0], [-5.0], [-45.0], [-34.0],
    [-12.0], [-7.0], [-55.0], [-22.0], [-22.0], [-37.0], [-37.0], [-2.0], [-2.0], [-18.0], [-6.0], [-25.0], [-1.0],
    [-8.0], [-2.0], [0x7FC00000], [0x7FC00000], [-30.0], [-44.0], [-48.0], [-23.0], [-12.0], [-4.0], [-8.0], [-13.0],
    [-16.0], [-16.0], [-61.0], [-40.0], [-43.0], [-21.0], [-47.0]]]>

// Harness: the public globals @inN and hide_* are opaque to the optimiser; check_* compares shapes and bits
// (any NaN matches any NaN) and keeps the first failing code.
llvm.mlir.global internal @cell_i32(0 : i32) : i32
func.func private @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  return %r : i32
}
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
func.func private @check_tensor_3d_f32(%got: tensor<?x?x?xf32>, %want: memref<?x?x?xf32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n0 = memref.dim %want, %c0 : memref<?x?x?xf32>
  %d0 = tensor.dim %got, %c0 : tensor<?x?x?xf32>
  %t0 = func.call @check_index(%d0, %n0, %code, %status) : (index, index, i32, i32) -> i32
  %m0 = arith.minsi %d0, %n0 : index
  %n1 = memref.dim %want, %c1 : memref<?x?x?xf32>
  %d1 = tensor.dim %got, %c1 : tensor<?x?x?xf32>
  %t1 = func.call @check_index(%d1, %n1, %code, %t0) : (index, index, i32, i32) -> i32
  %m1 = arith.minsi %d1, %n1 : index
  %n2 = memref.dim %want, %c2 : memref<?x?x?xf32>
  %d2 = tensor.dim %got, %c2 : tensor<?x?x?xf32>
  %t2 = func.call @check_index(%d2, %n2, %code, %t1) : (index, index, i32, i32) -> i32
  %m2 = arith.minsi %d2, %n2 : index
  %r0 = scf.for %i0 = %c0 to %m0 step %c1 iter_args(%s0 = %t2) -> (i32) {
    %r1 = scf.for %i1 = %c0 to %m1 step %c1 iter_args(%s1 = %s0) -> (i32) {
      %r2 = scf.for %i2 = %c0 to %m2 step %c1 iter_args(%s2 = %s1) -> (i32) {
        %g = tensor.extract %got[%i0, %i1, %i2] : tensor<?x?x?xf32>
        %w = memref.load %want[%i0, %i1, %i2] : memref<?x?x?xf32>
        %r3 = func.call @check_f32(%g, %w, %code, %s2) : (f32, f32, i32, i32) -> i32
        scf.yield %r3 : i32
      }
      scf.yield %r2 : i32
    }
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
