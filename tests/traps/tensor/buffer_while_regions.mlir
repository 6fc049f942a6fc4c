// scf.while may reorder, repeat and drop tensors between its regions, and its results are the values of the last test.
// RUN: stratir run %s
// RUN: stratir run -O %s
!t = tensor<37xi32>
func.func @crossed(%a: !t, %b: !t, %n: index) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k500 = arith.constant 500 : i32
  %r:3 = scf.while (%x = %a, %y = %b, %i = %c0) : (!t, !t, index) -> (index, !t, !t) {
    %go = arith.cmpi slt, %i, %n : index
    %z = tensor.insert %k500 into %x[%i] : !t
    scf.condition(%go) %i, %y, %z : index, !t, !t
  } do {
  ^bb0(%j: index, %p: !t, %q: !t):
    %d = linalg.sub ins(%p, %q : !t, !t) outs(%p : !t) -> !t
    %next = arith.addi %j, %c1 : index
    scf.yield %d, %q, %next : !t, !t, index
  }
  return %r#1, %r#2 : !t, !t
}
func.func @old_and_new(%a: !t, %n: index) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:3 = scf.while (%x = %a, %i = %c0) : (!t, index) -> (!t, !t, index) {
    %go = arith.cmpi slt, %i, %n : index
    %z = linalg.add ins(%x, %a : !t, !t) outs(%x : !t) -> !t
    scf.condition(%go) %x, %z, %i : !t, !t, index
  } do {
  ^bb0(%old: !t, %new: !t, %j: index):
    %v = tensor.extract %old[%j] : !t
    %w = tensor.insert %v into %new[%j] : !t
    %next = arith.addi %j, %c1 : index
    scf.yield %w, %next : !t, index
  }
  return %r#0, %r#1 : !t, !t
}
func.func @forwarded_twice(%a: !t, %b: !t, %n: index) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c36 = arith.constant 36 : index
  %k1 = arith.constant 1 : i32
  %k600 = arith.constant 600 : i32
  %r:3 = scf.while (%x = %a, %i = %c0) : (!t, index) -> (!t, !t, index) {
    %go = arith.cmpi slt, %i, %n : index
    %v = scf.if %go -> (!t) {
      %w = tensor.insert %k600 into %x[%i] : !t
      scf.yield %w : !t
    } else {
      %w = linalg.sub ins(%x, %b : !t, !t) outs(%x : !t) -> !t
      scf.yield %w : !t
    }
    scf.condition(%go) %v, %v, %i : !t, !t, index
  } do {
  ^bb0(%p: !t, %q: !t, %j: index):
    %u = tensor.insert %k1 into %p[%c36] : !t
    %d = linalg.add ins(%u, %q : !t, !t) outs(%u : !t) -> !t
    %next = arith.addi %j, %c1 : index
    scf.yield %d, %next : !t, index
  }
  return %r#1 : !t
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<37xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %in2_buffer = memref.get_global @in2 : memref<37xi32>
  %in2 = bufferization.to_tensor %in2_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %h3_value = arith.constant 4 : index
  %h3 = func.call @hide_index(%h3_value) : (index) -> index
  %r4:2 = func.call @crossed(%in1, %in2, %h3) : (!t, !t, index) -> (!t, !t)
  %want10 = memref.get_global @want10 : memref<37xi32>
  %as5 = tensor.cast %r4#0 : tensor<37xi32> to tensor<?xi32>
  %as6 = memref.cast %want10 : memref<37xi32> to memref<?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_1d_i32(%as5, %as6, %code10, %ok) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want11 = memref.get_global @want11 : memref<37xi32>
  %as7 = tensor.cast %r4#1 : tensor<37xi32> to tensor<?xi32>
  %as8 = memref.cast %want11 : memref<37xi32> to memref<?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_1d_i32(%as7, %as8, %code11, %s10) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in9_buffer = memref.get_global @in9 : memref<37xi32>
  %in9 = bufferization.to_tensor %in9_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %in10_buffer = memref.get_global @in10 : memref<37xi32>
  %in10 = bufferization.to_tensor %in10_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %h11_value = arith.constant 0 : index
  %h11 = func.call @hide_index(%h11_value) : (index) -> index
  %r12:2 = func.call @crossed(%in9, %in10, %h11) : (!t, !t, index) -> (!t, !t)
  %want12 = memref.get_global @want12 : memref<37xi32>
  %as13 = tensor.cast %r12#0 : tensor<37xi32> to tensor<?xi32>
  %as14 = memref.cast %want12 : memref<37xi32> to memref<?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_1d_i32(%as13, %as14, %code12, %s11) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want13 = memref.get_global @want13 : memref<37xi32>
  %as15 = tensor.cast %r12#1 : tensor<37xi32> to tensor<?xi32>
  %as16 = memref.cast %want13 : memref<37xi32> to memref<?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_1d_i32(%as15, %as16, %code13, %s12) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in17_buffer = memref.get_global @in17 : memref<37xi32>
  %in17 = bufferization.to_tensor %in17_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %h18_value = arith.constant 5 : index
  %h18 = func.call @hide_index(%h18_value) : (index) -> index
  %r19:2 = func.call @old_and_new(%in17, %h18) : (!t, index) -> (!t, !t)
  %want14 = memref.get_global @want14 : memref<37xi32>
  %as20 = tensor.cast %r19#0 : tensor<37xi32> to tensor<?xi32>
  %as21 = memref.cast %want14 : memref<37xi32> to memref<?xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_tensor_1d_i32(%as20, %as21, %code14, %s13) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want15 = memref.get_global @want15 : memref<37xi32>
  %as22 = tensor.cast %r19#1 : tensor<37xi32> to tensor<?xi32>
  %as23 = memref.cast %want15 : memref<37xi32> to memref<?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_tensor_1d_i32(%as22, %as23, %code15, %s14) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in24_buffer = memref.get_global @in24 : memref<37xi32>
  %in24 = bufferization.to_tensor %in24_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %in25_buffer = memref.get_global @in25 : memref<37xi32>
  %in25 = bufferization.to_tensor %in25_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %h26_value = arith.constant 3 : index
  %h26 = func.call @hide_index(%h26_value) : (index) -> index
  %r27 = func.call @forwarded_twice(%in24, %in25, %h26) : (!t, !t, index) -> !t
  %want16 = memref.get_global @want16 : memref<37xi32>
  %as28 = tensor.cast %r27 : tensor<37xi32> to tensor<?xi32>
  %as29 = memref.cast %want16 : memref<37xi32> to memref<?xi32>
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_tensor_1d_i32(%as28, %as29, %code16, %s15) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  return %s16 : i32
}

memref.global @in1 : memref<37xi32> = dense<[-58, 11, -36, 65, 25, 59, -32, 70, -64, 0, 61, -65, -35, 89, -56, 63, -87,
    -88, -57, 63, 7, -51, 88, 27, -19, -35, -8, 70, -57, -81, -4, -69, -78, -88, -25, -98, 90]>
memref.global @in2 : memref<37xi32> = dense<[-8, 59, 5, 80, -41, -37, 60, -52, 10, 90, 27, -18, -27, -73, 62, -40, -68,
    -72, -81, 65, 57, 83, -18, -75, -56, 74, -69, 33, -42, 88, -98, -67, -62, 9, -44, -86, 51]>
memref.global "private" constant @want10 : memref<37xi32> = dense<[-1516, 989, -459, 500, -157, -251, 216, -314, 212,
    180, -129, 159, 51, -413, 292, -269, 125, 120, 9, -59, 93, 319, -300, -231, -55, 253, -114, -144, 87, 419, -184, 73,
    110, 282, -13, 122, -168]>
memref.global "private" constant @want11 : memref<37xi32> = dense<[2524, -1478, 959, -450, 500, 406, -340, 506, -350,
    -270, 224, -271, -94, 664, -466, 435, -231, -224, -42, 120, -136, -504, 494, 360, 73, -397, 167, 251, -159, -669,
    274, -144, -204, -467, 7, -232, 297]>
memref.global @in9 : memref<37xi32> = dense<[-58, 11, -36, 65, 25, 59, -32, 70, -64, 0, 61, -65, -35, 89, -56, 63, -87,
    -88, -57, 63, 7, -51, 88, 27, -19, -35, -8, 70, -57, -81, -4, -69, -78, -88, -25, -98, 90]>
memref.global @in10 : memref<37xi32> = dense<[-8, 59, 5, 80, -41, -37, 60, -52, 10, 90, 27, -18, -27, -73, 62, -40, -68,
    -72, -81, 65, 57, 83, -18, -75, -56, 74, -69, 33, -42, 88, -98, -67, -62, 9, -44, -86, 51]>
memref.global "private" constant @want12 : memref<37xi32> = dense<[-8, 59, 5, 80, -41, -37, 60, -52, 10, 90, 27, -18,
    -27, -73, 62, -40, -68, -72, -81, 65, 57, 83, -18, -75, -56, 74, -69, 33, -42, 88, -98, -67, -62, 9, -44, -86, 51]>
memref.global "private" constant @want13 : memref<37xi32> = dense<[500, 11, -36, 65, 25, 59, -32, 70, -64, 0, 61, -65,
    -35, 89, -56, 63, -87, -88, -57, 63, 7, -51, 88, 27, -19, -35, -8, 70, -57, -81, -4, -69, -78, -88, -25, -98, 90]>
memref.global @in17 : memref<37xi32> = dense<[-58, 11, -36, 65, 25, 59, -32, 70, -64, 0, 61, -65, -35, 89, -56, 63, -87,
    -88, -57, 63, 7, -51, 88, 27, -19, -35, -8, 70, -57, -81, -4, -69, -78, -88, -25, -98, 90]>
memref.global "private" constant @want14 : memref<37xi32> = dense<[-290, 55, -180, 325, 125, 354, -192, 420, -384, 0,
    366, -390, -210, 534, -336, 378, -522, -528, -342, 378, 42, -306, 528, 162, -114, -210, -48, 420, -342, -486, -24,
    -414, -468, -528, -150, -588, 540]>
memref.global "private" constant @want15 : memref<37xi32> = dense<[-348, 66, -216, 390, 150, 413, -224, 490, -448, 0,
    427, -455, -245, 623, -392, 441, -609, -616, -399, 441, 49, -357, 616, 189, -133, -245, -56, 490, -399, -567, -28,
    -483, -546, -616, -175, -686, 630]>
memref.global @in24 : memref<37xi32> = dense<[-58, 11, -36, 65, 25, 59, -32, 70, -64, 0, 61, -65, -35, 89, -56, 63, -87,
    -88, -57, 63, 7, -51, 88, 27, -19, -35, -8, 70, -57, -81, -4, -69, -78, -88, -25, -98, 90]>
memref.global @in25 : memref<37xi32> = dense<[-8, 59, 5, 80, -41, -37, 60, -52, 10, 90, 27, -18, -27, -73, 62, -40, -68,
    -72, -81, 65, 57, 83, -18, -75, -56, 74, -69, 33, -42, 88, -98, -67, -62, 9, -44, -86, 51]>
memref.global "private" constant @want16 : memref<37xi32> = dense<[4808, 2341, 1195, 440, 241, 509, -316, 612, -522,
    -90, 461, -502, -253, 785, -510, 544, -628, -632, -375, 439, -1, -491, 722, 291, -96, -354, 5, 527, -414, -736, 66,
    -485, -562, -713, -156, -698, 42]>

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
