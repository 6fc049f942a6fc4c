// Fusion keeps every rounding and wrap-around between the ops: no fused multiply-add, no skipped narrow type.
// RUN: stratir run %s
// RUN: stratir run -O %s
!f = tensor<37xf32>
!h = tensor<37xf16>
!t = tensor<37xi32>
!b = tensor<37xi8>
func.func @multiply_then_subtract(%a: !f, %c: !f) -> !f {
  %e = tensor.empty() : !f
  %p = linalg.mul ins(%a, %a : !f, !f) outs(%e : !f) -> !f
  %r = linalg.sub ins(%p, %c : !f, !f) outs(%e : !f) -> !f
  return %r : !f
}
func.func @through_half(%a: !f) -> !f {
  %eh = tensor.empty() : !h
  %e = tensor.empty() : !f
  %p = linalg.copy ins(%a : !f) outs(%eh : !h) -> !h
  %r = linalg.copy ins(%p : !h) outs(%e : !f) -> !f
  return %r : !f
}
func.func @through_byte(%a: !t) -> (!t, !f) {
  %eb = tensor.empty() : !b
  %e = tensor.empty() : !t
  %ef = tensor.empty() : !f
  %p = linalg.copy ins(%a : !t) outs(%eb : !b) -> !b
  %s = linalg.copy ins(%p : !b) outs(%e : !t) -> !t
  %u = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%p : !b) outs(%ef : !f) -> !f
  return %s, %u : !t, !f
}
func.func @divide_by_splat(%a: !f) -> !f {
  %e = tensor.empty() : !f
  %seven = arith.constant dense<7.0> : !f
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%a, %seven : !f, !f) outs(%e : !f) {
  ^bb0(%x: f32, %y: f32, %o: f32):
    %z = arith.divf %x, %y : f32
    linalg.yield %z : f32
  } -> !f
  return %r : !f
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<37xf32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<37xf32> to tensor<37xf32>
  %in2_buffer = memref.get_global @in2 : memref<37xf32>
  %in2 = bufferization.to_tensor %in2_buffer restrict writable : memref<37xf32> to tensor<37xf32>
  %r3 = func.call @multiply_then_subtract(%in1, %in2) : (!f, !f) -> !f
  %want10 = memref.get_global @want10 : memref<37xf32>
  %as4 = tensor.cast %r3 : tensor<37xf32> to tensor<?xf32>
  %as5 = memref.cast %want10 : memref<37xf32> to memref<?xf32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_1d_f32(%as4, %as5, %code10, %ok) : (tensor<?xf32>, memref<?xf32>, i32, i32) -> i32
  %in6_buffer = memref.get_global @in6 : memref<37xf32>
  %in6 = bufferization.to_tensor %in6_buffer restrict writable : memref<37xf32> to tensor<37xf32>
  %r7 = func.call @through_half(%in6) : (!f) -> !f
  %want11 = memref.get_global @want11 : memref<37xf32>
  %as8 = tensor.cast %r7 : tensor<37xf32> to tensor<?xf32>
  %as9 = memref.cast %want11 : memref<37xf32> to memref<?xf32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_1d_f32(%as8, %as9, %code11, %s10) : (tensor<?xf32>, memref<?xf32>, i32, i32) -> i32
  %in10_buffer = memref.get_global @in10 : memref<37xi32>
  %in10 = bufferization.to_tensor %in10_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %r11:2 = func.call @through_byte(%in10) : (!t) -> (!t, !f)
  %want12 = memref.get_global @want12 : memref<37xi32>
  %as12 = tensor.cast %r11#0 : tensor<37xi32> to tensor<?xi32>
  %as13 = memref.cast %want12 : memref<37xi32> to memref<?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_1d_i32(%as12, %as13, %code12, %s11) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want13 = memref.get_global @want13 : memref<37xf32>
  %as14 = tensor.cast %r11#1 : tensor<37xf32> to tensor<?xf32>
  %as15 = memref.cast %want13 : memref<37xf32> to memref<?xf32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_1d_f32(%as14, %as15, %code13, %s12) : (tensor<?xf32>, memref<?xf32>, i32, i32) -> i32
  %in16_buffer = memref.get_global @in16 : memref<37xf32>
  %in16 = bufferization.to_tensor %in16_buffer restrict writable : memref<37xf32> to tensor<37xf32>
  %r17 = func.call @divide_by_splat(%in16) : (!f) -> !f
  %want14 = memref.get_global @want14 : memref<37xf32>
  %as18 = tensor.cast %r17 : tensor<37xf32> to tensor<?xf32>
  %as19 = memref.cast %want14 : memref<37xf32> to memref<?xf32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_tensor_1d_f32(%as18, %as19, %code14, %s13) : (tensor<?xf32>, memref<?xf32>, i32, i32) -> i32
  return %s14 : i32
}

memref.global @in1 : memref<37xf32> = dense<[1.095581, 1.322876, 1.2806396, 1.2606201, 1.4161377, 1.0113525, 1.2020264,
    1.9210205, 1.1590576, 1.6392822, 1.322876, 1.8052979, 1.6993408, 1.0853271, 1.5882568, 1.5875244, 1.397583,
    1.6712646, 1.1324463, 1.5592041, 1.5311279, 1.7288818, 1.2042236, 1.0340576, 1.5345459, 1.0650635, 1.3841553,
    1.4871826, 1.7823486, 1.4407959, 1.9095459, 1.5582275, 1.4466553, 1.2528076, 1.0750732, 1.5831299, 1.4527588]>
memref.global @in2 : memref<37xf32> = dense<[1.2002969, 1.7499999, 1.640037, 1.5891621, 2.005445, 1.022833, 1.4448664,
    3.6903188, 1.3434136, 2.6872454, 1.7499999, 3.2590995, 2.8877583, 1.177934, 2.522559, 2.520233, 1.9532373,
    2.7931247, 1.2824336, 2.4311166, 2.3443518, 2.9890316, 1.4501536, 1.0692742, 2.3548303, 1.1343592, 1.9158849,
    2.2117112, 3.1767657, 2.075892, 3.6463647, 2.4280722, 2.0928106, 1.569526, 1.1557815, 2.5062993, 2.1105072]>
memref.global "private" constant @want10 : memref<37xf32> = dense<9.536743e-07>
memref.global @in6 : memref<37xf32> = dense<[1.095581, 1.322876, 1.2806396, 1.2606201, 1.4161377, 1.0113525, 1.2020264,
    1.9210205, 1.1590576, 1.6392822, 1.322876, 1.8052979, 1.6993408, 1.0853271, 1.5882568, 1.5875244, 1.397583,
    1.6712646, 1.1324463, 1.5592041, 1.5311279, 1.7288818, 1.2042236, 1.0340576, 1.5345459, 1.0650635, 1.3841553,
    1.4871826, 1.7823486, 1.4407959, 1.9095459, 1.5582275, 1.4466553, 1.2528076, 1.0750732, 1.5831299, 1.4527588]>
memref.global "private" constant @want11 : memref<37xf32> = dense<[1.0957031, 1.3232422, 1.2802734, 1.2607422,
    1.4160156, 1.0117188, 1.2021484, 1.9208984, 1.1591797, 1.6396484, 1.3232422, 1.8056641, 1.6992188, 1.0849609,
    1.5878906, 1.5878906, 1.3974609, 1.6708984, 1.1328125, 1.5595703, 1.53125, 1.7285156, 1.2041016, 1.0341797,
    1.5341797, 1.0654297, 1.3837891, 1.4873047, 1.7822266, 1.4404297, 1.9091797, 1.5585938, 1.4462891, 1.2529297,
    1.0751953, 1.5830078, 1.453125]>
memref.global @in10 : memref<37xi32> = dense<[-853, -844, 711, -428, 655, 296, -608, 619, -376, -131, 833, 538, -133,
    778, -509, -725, 642, -622, -812, -794, -751, 299, 777, 209, -541, -705, 694, 135, 585, 461, -471, -910, -443, 310,
    685, -749, -810]>
memref.global "private" constant @want12 : memref<37xi32> = dense<[-85, -76, -57, 84, -113, 40, -96, 107, -120, 125, 65,
    26, 123, 10, 3, 43, -126, -110, -44, -26, 17, 43, 9, -47, -29, 63, -74, -121, 73, -51, 41, 114, 69, 54, -83, 19,
    -42]>
memref.global "private" constant @want13 : memref<37xf32> = dense<[171.0, 180.0, 199.0, 84.0, 143.0, 40.0, 160.0, 107.0,
    136.0, 125.0, 65.0, 26.0, 123.0, 10.0, 3.0, 43.0, 130.0, 146.0, 212.0, 230.0, 17.0, 43.0, 9.0, 209.0, 227.0, 63.0,
    182.0, 135.0, 73.0, 205.0, 41.0, 114.0, 69.0, 54.0, 173.0, 19.0, 214.0]>
memref.global @in16 : memref<37xf32> = dense<[1.095581, 1.322876, 1.2806396, 1.2606201, 1.4161377, 1.0113525, 1.2020264,
    1.9210205, 1.1590576, 1.6392822, 1.322876, 1.8052979, 1.6993408, 1.0853271, 1.5882568, 1.5875244, 1.397583,
    1.6712646, 1.1324463, 1.5592041, 1.5311279, 1.7288818, 1.2042236, 1.0340576, 1.5345459, 1.0650635, 1.3841553,
    1.4871826, 1.7823486, 1.4407959, 1.9095459, 1.5582275, 1.4466553, 1.2528076, 1.0750732, 1.5831299, 1.4527588]>
memref.global "private" constant @want14 : memref<37xf32> = dense<[0.15651157, 0.18898228, 0.18294851, 0.1800886,
    0.20230539, 0.14447893, 0.17171805, 0.2744315, 0.16557966, 0.23418318, 0.18898228, 0.2578997, 0.24276297,
    0.15504673, 0.22689383, 0.2267892, 0.19965471, 0.2387521, 0.16177805, 0.22274344, 0.21873257, 0.24698313,
    0.17203195, 0.14772251, 0.21922085, 0.15215193, 0.19773647, 0.21245466, 0.25462124, 0.20582798, 0.27279228,
    0.22260393, 0.20666504, 0.17897251, 0.15358189, 0.2261614, 0.20753697]>

// Harness: the public globals @inN are opaque to the optimiser; check_* compares shapes and bits
// (any NaN matches any NaN) and keeps the first failing code.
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
func.func private @check_index(%got: index, %want: index, %code: i32, %status: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.cmpi eq, %got, %want : index
  %now = arith.select %same, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
func.func private @check_tensor_1d_f32(%got: tensor<?xf32>, %want: memref<?xf32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<?xf32>
  %d0 = tensor.dim %got, %c0 : tensor<?xf32>
  %t0 = func.call @check_index(%d0, %n0, %code, %status) : (index, index, i32, i32) -> i32
  %m0 = arith.minsi %d0, %n0 : index
  %r0 = scf.for %i0 = %c0 to %m0 step %c1 iter_args(%s0 = %t0) -> (i32) {
    %g = tensor.extract %got[%i0] : tensor<?xf32>
    %w = memref.load %want[%i0] : memref<?xf32>
    %r1 = func.call @check_f32(%g, %w, %code, %s0) : (f32, f32, i32, i32) -> i32
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
func.func private @check_i32(%got: i32, %want: i32, %code: i32, %status: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.cmpi eq, %got, %want : i32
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
