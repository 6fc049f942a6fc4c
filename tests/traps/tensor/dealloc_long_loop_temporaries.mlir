// Temporaries of a long loop neither pile up on the stack nor get shared with the iteration that still needs one.
// RUN: stratir run %s
// RUN: stratir run -O %s
!t = tensor<67xi32>
// 100,003 iterations: one 268-byte stack slot for each would overflow an 8 MiB stack.
func.func @temporary(%a: !t, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c61 = arith.constant 61 : index
  %c67 = arith.constant 67 : index
  %k0 = arith.constant 0 : i32
  %k3 = arith.constant 3 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %k0) -> (i32) {
    %j = arith.remui %i, %c67 : index
    %k = arith.remui %i, %c61 : index
    %b = tensor.insert %s into %a[%j] : !t
    %x = tensor.extract %b[%k] : !t
    %t = arith.muli %s, %k3 : i32
    %u = arith.addi %t, %x : i32
    scf.yield %u : i32
  }
  return %r : i32
}
func.func @escapes_to_next_iteration(%a: !t, %n: index) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c66 = arith.constant 66 : index
  %c67 = arith.constant 67 : index
  %k1 = arith.constant 1 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a) -> (!t) {
    %y = tensor.generate {
    ^bb0(%j: index):
      %p = arith.addi %j, %c66 : index
      %q = arith.remui %p, %c67 : index
      %v = tensor.extract %x[%q] : !t
      %w = arith.addi %v, %k1 : i32
      tensor.yield %w : i32
    } : !t
    scf.yield %y : !t
  }
  return %r : !t
}
func.func @staged_vector(%m: memref<?x?xi32>, %n: index) -> vector<4x16xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %k1 = arith.constant 1 : i32
  %zero = arith.constant dense<0> : vector<4x16xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> (vector<4x16xi32>) {
    %j = arith.remui %i, %c3 : index
    %v = vector.transfer_read %m[%j, %j], %k1 : memref<?x?xi32>, vector<4x16xi32>
    %u = arith.addi %s, %v : vector<4x16xi32>
    scf.yield %u : vector<4x16xi32>
  }
  return %r : vector<4x16xi32>
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<67xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<67xi32> to tensor<67xi32>
  %h2_value = arith.constant 100003 : index
  %h2 = func.call @hide_index(%h2_value) : (index) -> index
  %r3 = func.call @temporary(%in1, %h2) : (!t, index) -> i32
  %want10 = arith.constant -626427915 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%r3, %want10, %code10, %ok) : (i32, i32, i32, i32) -> i32
  %in4_buffer = memref.get_global @in4 : memref<67xi32>
  %in4 = bufferization.to_tensor %in4_buffer restrict writable : memref<67xi32> to tensor<67xi32>
  %h5_value = arith.constant 1009 : index
  %h5 = func.call @hide_index(%h5_value) : (index) -> index
  %r6 = func.call @escapes_to_next_iteration(%in4, %h5) : (!t, index) -> !t
  %want11 = memref.get_global @want11 : memref<67xi32>
  %as7 = tensor.cast %r6 : tensor<67xi32> to tensor<?xi32>
  %as8 = memref.cast %want11 : memref<67xi32> to memref<?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_1d_i32(%as7, %as8, %code11, %s10) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in9 = memref.get_global @in9 : memref<5x17xi32>
  %as10 = memref.cast %in9 : memref<5x17xi32> to memref<?x?xi32>
  %h11_value = arith.constant 100003 : index
  %h11 = func.call @hide_index(%h11_value) : (index) -> index
  %r12 = func.call @staged_vector(%as10, %h11) : (memref<?x?xi32>, index) -> vector<4x16xi32>
  %flat13 = vector.shape_cast %r12 : vector<4x16xi32> to vector<64xi32>
  %want12 = memref.get_global @want12 : memref<64xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_vector_64_i32(%flat13, %want12, %code12, %s11) : (vector<64xi32>, memref<64xi32>, i32, i32) -> i32
  return %s12 : i32
}

memref.global @in1 : memref<67xi32> = dense<[42, 26, -61, -73, 48, 2, -70, 98, 35, 47, 84, 37, 69, 43, -89, -42, -6,
    -40, 97, 43, -12, 74, -92, 99, 11, -96, 83, 72, 5, -21, 58, -97, -23, 67, -54, -85, -89, -42, 99, -40, 25, 23, -58,
    21, 37, -90, 90, 79, 10, 28, -82, 90, -62, 99, 56, 82, -33, 46, 47, -96, 40, 20, -45, -79, -63, -80, -72]>
memref.global @in4 : memref<67xi32> = dense<[42, 26, -61, -73, 48, 2, -70, 98, 35, 47, 84, 37, 69, 43, -89, -42, -6,
    -40, 97, 43, -12, 74, -92, 99, 11, -96, 83, 72, 5, -21, 58, -97, -23, 67, -54, -85, -89, -42, 99, -40, 25, 23, -58,
    21, 37, -90, 90, 79, 10, 28, -82, 90, -62, 99, 56, 82, -33, 46, 47, -96, 40, 20, -45, -79, -63, -80, -72]>
memref.global "private" constant @want11 : memref<67xi32> = dense<[930, 946, 929, 937, 1051, 1035, 948, 936, 1057, 1011,
    939, 1107, 1044, 1056, 1093, 1046, 1078, 1052, 920, 967, 1003, 969, 1106, 1052, 997, 1083, 917, 1108, 1020, 913,
    1092, 1081, 1014, 988, 1067, 912, 986, 1076, 955, 924, 920, 967, 1108, 969, 1034, 1032, 951, 1030, 1046, 919, 1099,
    1088, 1019, 1037, 927, 1099, 947, 1108, 1065, 1091, 976, 1055, 1056, 913, 1049, 1029, 964]>
memref.global @in9 : memref<5x17xi32> = dense<[[48, 9, -91, -63, 53, 84, -34, 70, -11, 55, -2, -47, 81, -57, -36, 72,
    -49], [1, 42, 38, -11, -53, -18, 30, 97, -16, -77, 26, 46, 68, -67, -72, 88, -91], [44, -82, 7, -92, -46, -61, -49,
    -47, -33, 48, -24, -31, 18, 93, 85, 65, -35], [29, -51, 84, 93, -85, -17, 30, -30, 51, 92, -69, 37, 81, 96, -18,
    -71, -18], [25, -24, 18, -48, -75, -87, 63, 51, 70, -92, -71, -65, -27, -77, 50, -46, -89]]>
memref.global "private" constant @want12 : memref<64xi32> = dense<[3233446, -1500021, -4933523, -5900181, -466623,
    2233462, 999986, 3400138, -3733419, 1666755, 2066706, 3800029, 3300147, -2133433, 566642, -599940, 100003, 4733470,
    -4633388, -2466727, -2800109, -3233416, 1133386, 5200201, -1233374, -2133453, 2533410, 5333486, 4766830, -1766769,
    -833422, 1800124, 366718, -1533446, 833357, -8800268, -46, 666619, -300055, -2933439, -400041, -2866676, -466700,
    -900049, 5466794, 966779, -2499965, 1600097, 200033, -1066739, 1233442, 633439, -5700199, 1566681, 2733418, 1366664,
    -1333309, 733440, -4433491, 366711, 166751, 4900194, -2100060, -5300177]>

// Harness: the public globals @inN and hide_* are opaque to the optimiser; check_* compares shapes and bits
// (any NaN matches any NaN) and keeps the first failing code.
llvm.mlir.global internal @cell_i64(0 : i64) : i64
func.func private @hide_i64(%v: i64) -> i64 {
  %p = llvm.mlir.addressof @cell_i64 : !llvm.ptr
  llvm.store volatile %v, %p : i64, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i64
  return %r : i64
}
func.func private @hide_index(%v: index) -> index {
  %a = arith.index_cast %v : index to i64
  %b = func.call @hide_i64(%a) : (i64) -> i64
  %r = arith.index_cast %b : i64 to index
  return %r : index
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
func.func private @check_vector_64_i32(%got: vector<64xi32>, %want: memref<64xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<64xi32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%s0 = %status) -> (i32) {
    %g = vector.extract %got[%i0] : i32 from vector<64xi32>
    %w = memref.load %want[%i0] : memref<64xi32>
    %r1 = func.call @check_i32(%g, %w, %code, %s0) : (i32, i32, i32, i32) -> i32
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
