// Lanes past the end of the data add nothing to a reduction and are never divided by, whatever the body computes.
// RUN: stratir run %s
// RUN: stratir run -O %s
!d = tensor<?xi32>
!s = tensor<i32>
!f = tensor<f32>
func.func @integers(%a: !d) -> (!s, !s, !s, !s, !s) {
  %k3 = arith.constant 3 : i32
  %k7 = arith.constant 7 : i32
  %km1 = arith.constant -1 : i32
  %km1000 = arith.constant -1000 : i32
  %low_empty = tensor.empty() : !s
  %low = linalg.fill ins(%km1000 : i32) outs(%low_empty : !s) -> !s
  %ones_empty = tensor.empty() : !s
  %ones = linalg.fill ins(%km1 : i32) outs(%ones_empty : !s) -> !s
  %three_empty = tensor.empty() : !s
  %three = linalg.fill ins(%k3 : i32) outs(%three_empty : !s) -> !s
  %r:5 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>, affine_map<(i) -> ()>, affine_map<(i) -> ()>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]} ins(%a : !d) outs(%low, %ones, %ones, %three, %three : !s, !s, !s, !s, !s) {
  ^bb0(%x: i32, %max: i32, %min: i32, %and: i32, %product: i32, %sum: i32):
    %p = arith.maxsi %max, %x : i32
    %q = arith.minui %min, %x : i32
    %u = arith.andi %and, %x : i32
    %v = arith.muli %product, %x : i32
    %more = arith.addi %x, %k7 : i32
    %w = arith.addi %sum, %more : i32
    linalg.yield %p, %q, %u, %v, %w : i32, i32, i32, i32, i32
  } -> (!s, !s, !s, !s, !s)
  return %r#0, %r#1, %r#2, %r#3, %r#4 : !s, !s, !s, !s, !s
}
func.func @quotients(%a: !d) -> !d {
  %k100000 = arith.constant 100000 : i32
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} outs(%a : !d) {
  ^bb0(%x: i32):
    %y = arith.divsi %k100000, %x : i32
    linalg.yield %y : i32
  } -> !d
  return %r : !d
}
func.func @floats(%a: tensor<67xf32>, %zeros: tensor<67xf32>) -> (!f, !f) {
  %ninf = arith.constant 0xFF800000 : f32
  %nzero = arith.constant -0.0 : f32
  %low_empty = tensor.empty() : !f
  %low = linalg.fill ins(%ninf : f32) outs(%low_empty : !f) -> !f
  %z_empty = tensor.empty() : !f
  %z = linalg.fill ins(%nzero : f32) outs(%z_empty : !f) -> !f
  %top = linalg.reduce { arith.maximumf } ins(%a : tensor<67xf32>) outs(%low : !f) dimensions = [0]
  %sum = linalg.reduce { arith.addf } ins(%zeros : tensor<67xf32>) outs(%z : !f) dimensions = [0]
  return %top, %sum : !f, !f
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<67xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<67xi32> to tensor<67xi32>
  %as2 = tensor.cast %in1 : tensor<67xi32> to tensor<?xi32>
  %r3:5 = func.call @integers(%as2) : (!d) -> (!s, !s, !s, !s, !s)
  %want10 = memref.get_global @want10 : memref<i32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_0d_i32(%r3#0, %want10, %code10, %ok) : (tensor<i32>, memref<i32>, i32, i32) -> i32
  %want11 = memref.get_global @want11 : memref<i32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_0d_i32(%r3#1, %want11, %code11, %s10) : (tensor<i32>, memref<i32>, i32, i32) -> i32
  %want12 = memref.get_global @want12 : memref<i32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_0d_i32(%r3#2, %want12, %code12, %s11) : (tensor<i32>, memref<i32>, i32, i32) -> i32
  %want13 = memref.get_global @want13 : memref<i32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_0d_i32(%r3#3, %want13, %code13, %s12) : (tensor<i32>, memref<i32>, i32, i32) -> i32
  %want14 = memref.get_global @want14 : memref<i32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_tensor_0d_i32(%r3#4, %want14, %code14, %s13) : (tensor<i32>, memref<i32>, i32, i32) -> i32
  %in4_buffer = memref.get_global @in4 : memref<3xi32>
  %in4 = bufferization.to_tensor %in4_buffer restrict writable : memref<3xi32> to tensor<3xi32>
  %as5 = tensor.cast %in4 : tensor<3xi32> to tensor<?xi32>
  %r6:5 = func.call @integers(%as5) : (!d) -> (!s, !s, !s, !s, !s)
  %want15 = memref.get_global @want15 : memref<i32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_tensor_0d_i32(%r6#0, %want15, %code15, %s14) : (tensor<i32>, memref<i32>, i32, i32) -> i32
  %want16 = memref.get_global @want16 : memref<i32>
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_tensor_0d_i32(%r6#1, %want16, %code16, %s15) : (tensor<i32>, memref<i32>, i32, i32) -> i32
  %want17 = memref.get_global @want17 : memref<i32>
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_tensor_0d_i32(%r6#2, %want17, %code17, %s16) : (tensor<i32>, memref<i32>, i32, i32) -> i32
  %want18 = memref.get_global @want18 : memref<i32>
  %code18 = arith.constant 18 : i32
  %s18 = func.call @check_tensor_0d_i32(%r6#3, %want18, %code18, %s17) : (tensor<i32>, memref<i32>, i32, i32) -> i32
  %want19 = memref.get_global @want19 : memref<i32>
  %code19 = arith.constant 19 : i32
  %s19 = func.call @check_tensor_0d_i32(%r6#4, %want19, %code19, %s18) : (tensor<i32>, memref<i32>, i32, i32) -> i32
  %in7_buffer = memref.get_global @in7 : memref<37xi32>
  %in7 = bufferization.to_tensor %in7_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %as8 = tensor.cast %in7 : tensor<37xi32> to tensor<?xi32>
  %r9 = func.call @quotients(%as8) : (!d) -> !d
  %want20 = memref.get_global @want20 : memref<37xi32>
  %as10 = memref.cast %want20 : memref<37xi32> to memref<?xi32>
  %code20 = arith.constant 20 : i32
  %s20 = func.call @check_tensor_1d_i32(%r9, %as10, %code20, %s19) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in11_buffer = memref.get_global @in11 : memref<67xf32>
  %in11 = bufferization.to_tensor %in11_buffer restrict writable : memref<67xf32> to tensor<67xf32>
  %in12_buffer = memref.get_global @in12 : memref<67xf32>
  %in12 = bufferization.to_tensor %in12_buffer restrict writable : memref<67xf32> to tensor<67xf32>
  %r13:2 = func.call @floats(%in11, %in12) : (tensor<67xf32>, tensor<67xf32>) -> (!f, !f)
  %want21 = memref.get_global @want21 : memref<f32>
  %code21 = arith.constant 21 : i32
  %s21 = func.call @check_tensor_0d_f32(%r13#0, %want21, %code21, %s20) : (tensor<f32>, memref<f32>, i32, i32) -> i32
  %want22 = memref.get_global @want22 : memref<f32>
  %code22 = arith.constant 22 : i32
  %s22 = func.call @check_tensor_0d_f32(%r13#1, %want22, %code22, %s21) : (tensor<f32>, memref<f32>, i32, i32) -> i32
  %in14_buffer = memref.get_global @in14 : memref<67xf32>
  %in14 = bufferization.to_tensor %in14_buffer restrict writable : memref<67xf32> to tensor<67xf32>
  %in15_buffer = memref.get_global @in15 : memref<67xf32>
  %in15 = bufferization.to_tensor %in15_buffer restrict writable : memref<67xf32> to tensor<67xf32>
  %r16:2 = func.call @floats(%in14, %in15) : (tensor<67xf32>, tensor<67xf32>) -> (!f, !f)
  %want23 = memref.get_global @want23 : memref<f32>
  %code23 = arith.constant 23 : i32
  %s23 = func.call @check_tensor_0d_f32(%r16#0, %want23, %code23, %s22) : (tensor<f32>, memref<f32>, i32, i32) -> i32
  %want24 = memref.get_global @want24 : memref<f32>
  %code24 = arith.constant 24 : i32
  %s24 = func.call @check_tensor_0d_f32(%r16#1, %want24, %code24, %s23) : (tensor<f32>, memref<f32>, i32, i32) -> i32
  return %s24 : i32
}

memref.global @in1 : memref<67xi32> = dense<[-15, -27, -89, -95, -77, -97, -13, -23, -67, -41, -9, -29, -29, -45, -51,
    -31, -95, -11, -89, -37, -53, -61, -51, -61, -61, -77, -71, -43, -65, -19, -51, -85, -19, -11, -87, -9, -35, -7,
    -33, -51, -3, -85, -7, -43, -41, -39, -41, -89, -29, -83, -3, -11, -47, -95, -97, -37, -55, -55, -49, -81, -61, -95,
    -43, -15, -13, -73, -41]>
memref.global "private" constant @want10 : memref<i32> = dense<-3>
memref.global "private" constant @want11 : memref<i32> = dense<-97>
memref.global "private" constant @want12 : memref<i32> = dense<-127>
memref.global "private" constant @want13 : memref<i32> = dense<-174222735>
memref.global "private" constant @want14 : memref<i32> = dense<-2779>
memref.global @in4 : memref<3xi32> = dense<[-97, -93, -15]>
memref.global "private" constant @want15 : memref<i32> = dense<-15>
memref.global "private" constant @want16 : memref<i32> = dense<-97>
memref.global "private" constant @want17 : memref<i32> = dense<-127>
memref.global "private" constant @want18 : memref<i32> = dense<-405945>
memref.global "private" constant @want19 : memref<i32> = dense<-181>
memref.global @in7 : memref<37xi32> = dense<[-51, -6, -31, -30, -8, -97, -29, -55, -43, -26, -47, -50, -20, -11, -73,
    -20, -23, -62, -86, -6, -45, -75, -67, -39, -80, -77, -13, -81, -6, -85, -67, -62, -77, -73, -76, -61, -51]>
memref.global "private" constant @want20 : memref<37xi32> = dense<[-1960, -16666, -3225, -3333, -12500, -1030, -3448,
    -1818, -2325, -3846, -2127, -2000, -5000, -9090, -1369, -5000, -4347, -1612, -1162, -16666, -2222, -1333, -1492,
    -2564, -1250, -1298, -7692, -1234, -16666, -1176, -1492, -1612, -1298, -1369, -1315, -1639, -1960]>
memref.global @in11 : memref<67xf32> = dense<[-95.0, -36.0, -74.0, -94.0, -6.0, -33.0, -92.0, -71.0, -22.0, -15.0,
    -18.0, -45.0, -9.0, -35.0, -36.0, -37.0, -92.0, -44.0, -6.0, -97.0, -29.0, -7.0, -74.0, -20.0, -30.0, -32.0, -89.0,
    -5.0, -65.0, -70.0, -63.0, -30.0, -38.0, -25.0, -57.0, -59.0, -56.0, -92.0, -71.0, -86.0, -53.0, -78.0, -38.0,
    -58.0, -8.0, -60.0, -19.0, -83.0, -42.0, -85.0, -43.0, -93.0, -14.0, -41.0, -6.0, -68.0, -7.0, -82.0, -5.0, -20.0,
    -46.0, -75.0, -21.0, -41.0, -81.0, -28.0, -32.0]>
memref.global @in12 : memref<67xf32> = dense<-0.0>
memref.global "private" constant @want21 : memref<f32> = dense<-5.0>
memref.global "private" constant @want22 : memref<f32> = dense<-0.0>
memref.global @in14 : memref<67xf32> = dense<0xFF800000>
memref.global @in15 : memref<67xf32> = dense<[-0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0,
    -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0,
    -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0,
    -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, 0.0]>
memref.global "private" constant @want23 : memref<f32> = dense<0xFF800000>
memref.global "private" constant @want24 : memref<f32> = dense<0.0>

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
func.func private @check_tensor_0d_i32(%got: tensor<i32>, %want: memref<i32>, %code: i32, %status: i32) -> i32 {
  %g = tensor.extract %got[] : tensor<i32>
  %w = memref.load %want[] : memref<i32>
  %r0 = func.call @check_i32(%g, %w, %code, %status) : (i32, i32, i32, i32) -> i32
  return %r0 : i32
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
func.func private @check_tensor_0d_f32(%got: tensor<f32>, %want: memref<f32>, %code: i32, %status: i32) -> i32 {
  %g = tensor.extract %got[] : tensor<f32>
  %w = memref.load %want[] : memref<f32>
  %r0 = func.call @check_f32(%g, %w, %code, %status) : (f32, f32, i32, i32) -> i32
  return %r0 : i32
}
