// Loop-carried tensors that trade places, start equal or keep the previous iteration stay separate values.
// RUN: stratir run %s
// RUN: stratir run -O %s
!t = tensor<37xi32>
func.func @swap(%a: !t, %b: !t, %n: index) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a, %y = %b) -> (!t, !t) {
    %v = arith.index_cast %i : index to i32
    %z = tensor.insert %v into %x[%i] : !t
    scf.yield %y, %z : !t, !t
  }
  return %r#0, %r#1 : !t, !t
}
func.func @fibonacci(%a: !t, %n: index) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a, %y = %a) -> (!t, !t) {
    %z = linalg.add ins(%x, %y : !t, !t) outs(%x : !t) -> !t
    scf.yield %y, %z : !t, !t
  }
  return %r#0, %r#1 : !t, !t
}
func.func @keep_previous(%a: !t, %n: index) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%now = %a, %before = %a) -> (!t, !t) {
    %v = tensor.extract %before[%c3] : !t
    %w = tensor.extract %now[%c3] : !t
    %s = arith.addi %v, %w : i32
    %next = tensor.insert %s into %now[%c3] : !t
    scf.yield %next, %now : !t, !t
  }
  return %r#0, %r#1 : !t, !t
}
func.func @yield_twice(%a: !t, %b: !t, %n: index) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c36 = arith.constant 36 : index
  %k700 = arith.constant 700 : i32
  %k800 = arith.constant 800 : i32
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a, %y = %b) -> (!t, !t) {
    %z = tensor.insert %k700 into %x[%i] : !t
    %d = linalg.sub ins(%z, %y : !t, !t) outs(%z : !t) -> !t
    scf.yield %d, %d : !t, !t
  }
  %last = tensor.insert %k800 into %r#0[%c36] : !t
  return %last, %r#1 : !t, !t
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<37xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %in2_buffer = memref.get_global @in2 : memref<37xi32>
  %in2 = bufferization.to_tensor %in2_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %h3_value = arith.constant 7 : index
  %h3 = func.call @hide_index(%h3_value) : (index) -> index
  %r4:2 = func.call @swap(%in1, %in2, %h3) : (!t, !t, index) -> (!t, !t)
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
  %r12:2 = func.call @swap(%in9, %in10, %h11) : (!t, !t, index) -> (!t, !t)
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
  %h18_value = arith.constant 9 : index
  %h18 = func.call @hide_index(%h18_value) : (index) -> index
  %r19:2 = func.call @fibonacci(%in17, %h18) : (!t, index) -> (!t, !t)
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
  %h25_value = arith.constant 6 : index
  %h25 = func.call @hide_index(%h25_value) : (index) -> index
  %r26:2 = func.call @keep_previous(%in24, %h25) : (!t, index) -> (!t, !t)
  %want16 = memref.get_global @want16 : memref<37xi32>
  %as27 = tensor.cast %r26#0 : tensor<37xi32> to tensor<?xi32>
  %as28 = memref.cast %want16 : memref<37xi32> to memref<?xi32>
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_tensor_1d_i32(%as27, %as28, %code16, %s15) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want17 = memref.get_global @want17 : memref<37xi32>
  %as29 = tensor.cast %r26#1 : tensor<37xi32> to tensor<?xi32>
  %as30 = memref.cast %want17 : memref<37xi32> to memref<?xi32>
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_tensor_1d_i32(%as29, %as30, %code17, %s16) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in31_buffer = memref.get_global @in31 : memref<37xi32>
  %in31 = bufferization.to_tensor %in31_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %in32_buffer = memref.get_global @in32 : memref<37xi32>
  %in32 = bufferization.to_tensor %in32_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %h33_value = arith.constant 3 : index
  %h33 = func.call @hide_index(%h33_value) : (index) -> index
  %r34:2 = func.call @yield_twice(%in31, %in32, %h33) : (!t, !t, index) -> (!t, !t)
  %want18 = memref.get_global @want18 : memref<37xi32>
  %as35 = tensor.cast %r34#0 : tensor<37xi32> to tensor<?xi32>
  %as36 = memref.cast %want18 : memref<37xi32> to memref<?xi32>
  %code18 = arith.constant 18 : i32
  %s18 = func.call @check_tensor_1d_i32(%as35, %as36, %code18, %s17) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want19 = memref.get_global @want19 : memref<37xi32>
  %as37 = tensor.cast %r34#1 : tensor<37xi32> to tensor<?xi32>
  %as38 = memref.cast %want19 : memref<37xi32> to memref<?xi32>
  %code19 = arith.constant 19 : i32
  %s19 = func.call @check_tensor_1d_i32(%as37, %as38, %code19, %s18) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  return %s19 : i32
}

memref.global @in1 : memref<37xi32> = dense<[83, -18, -76, 67, 99, 9, -74, -50, 61, -4, -82, -93, 81, -32, -8, -78, -64,
    -13, 4, 38, 54, 76, 34, -99, -56, -6, -49, 93, -31, 43, 73, 86, 21, 32, -91, -23, -57]>
memref.global @in2 : memref<37xi32> = dense<[-21, -8, -13, -26, 4, 76, -6, 35, 97, -74, 19, 72, 4, 53, -26, 78, 44, -79,
    19, 49, -63, -15, 49, -33, 82, -96, 37, -63, 56, 47, -96, -26, -20, 32, 17, 64, 28]>
memref.global "private" constant @want10 : memref<37xi32> = dense<[-21, 1, -13, 3, 4, 5, -6, 35, 97, -74, 19, 72, 4, 53,
    -26, 78, 44, -79, 19, 49, -63, -15, 49, -33, 82, -96, 37, -63, 56, 47, -96, -26, -20, 32, 17, 64, 28]>
memref.global "private" constant @want11 : memref<37xi32> = dense<[0, -18, 2, 67, 4, 9, 6, -50, 61, -4, -82, -93, 81,
    -32, -8, -78, -64, -13, 4, 38, 54, 76, 34, -99, -56, -6, -49, 93, -31, 43, 73, 86, 21, 32, -91, -23, -57]>
memref.global @in9 : memref<37xi32> = dense<[83, -18, -76, 67, 99, 9, -74, -50, 61, -4, -82, -93, 81, -32, -8, -78, -64,
    -13, 4, 38, 54, 76, 34, -99, -56, -6, -49, 93, -31, 43, 73, 86, 21, 32, -91, -23, -57]>
memref.global @in10 : memref<37xi32> = dense<[-21, -8, -13, -26, 4, 76, -6, 35, 97, -74, 19, 72, 4, 53, -26, 78, 44,
    -79, 19, 49, -63, -15, 49, -33, 82, -96, 37, -63, 56, 47, -96, -26, -20, 32, 17, 64, 28]>
memref.global "private" constant @want12 : memref<37xi32> = dense<[83, -18, -76, 67, 99, 9, -74, -50, 61, -4, -82, -93,
    81, -32, -8, -78, -64, -13, 4, 38, 54, 76, 34, -99, -56, -6, -49, 93, -31, 43, 73, 86, 21, 32, -91, -23, -57]>
memref.global "private" constant @want13 : memref<37xi32> = dense<[-21, -8, -13, -26, 4, 76, -6, 35, 97, -74, 19, 72, 4,
    53, -26, 78, 44, -79, 19, 49, -63, -15, 49, -33, 82, -96, 37, -63, 56, 47, -96, -26, -20, 32, 17, 64, 28]>
memref.global @in17 : memref<37xi32> = dense<[83, -18, -76, 67, 99, 9, -74, -50, 61, -4, -82, -93, 81, -32, -8, -78,
    -64, -13, 4, 38, 54, 76, 34, -99, -56, -6, -49, 93, -31, 43, 73, 86, 21, 32, -91, -23, -57]>
memref.global "private" constant @want14 : memref<37xi32> = dense<[4565, -990, -4180, 3685, 5445, 495, -4070, -2750,
    3355, -220, -4510, -5115, 4455, -1760, -440, -4290, -3520, -715, 220, 2090, 2970, 4180, 1870, -5445, -3080, -330,
    -2695, 5115, -1705, 2365, 4015, 4730, 1155, 1760, -5005, -1265, -3135]>
memref.global "private" constant @want15 : memref<37xi32> = dense<[7387, -1602, -6764, 5963, 8811, 801, -6586, -4450,
    5429, -356, -7298, -8277, 7209, -2848, -712, -6942, -5696, -1157, 356, 3382, 4806, 6764, 3026, -8811, -4984, -534,
    -4361, 8277, -2759, 3827, 6497, 7654, 1869, 2848, -8099, -2047, -5073]>
memref.global @in24 : memref<37xi32> = dense<[83, -18, -76, 67, 99, 9, -74, -50, 61, -4, -82, -93, 81, -32, -8, -78,
    -64, -13, 4, 38, 54, 76, 34, -99, -56, -6, -49, 93, -31, 43, 73, 86, 21, 32, -91, -23, -57]>
memref.global "private" constant @want16 : memref<37xi32> = dense<[83, -18, -76, 1407, 99, 9, -74, -50, 61, -4, -82,
    -93, 81, -32, -8, -78, -64, -13, 4, 38, 54, 76, 34, -99, -56, -6, -49, 93, -31, 43, 73, 86, 21, 32, -91, -23, -57]>
memref.global "private" constant @want17 : memref<37xi32> = dense<[83, -18, -76, 871, 99, 9, -74, -50, 61, -4, -82, -93,
    81, -32, -8, -78, -64, -13, 4, 38, 54, 76, 34, -99, -56, -6, -49, 93, -31, 43, 73, 86, 21, 32, -91, -23, -57]>
memref.global @in31 : memref<37xi32> = dense<[83, -18, -76, 67, 99, 9, -74, -50, 61, -4, -82, -93, 81, -32, -8, -78,
    -64, -13, 4, 38, 54, 76, 34, -99, -56, -6, -49, 93, -31, 43, 73, 86, 21, 32, -91, -23, -57]>
memref.global @in32 : memref<37xi32> = dense<[-21, -8, -13, -26, 4, 76, -6, 35, 97, -74, 19, 72, 4, 53, -26, 78, 44,
    -79, 19, 49, -63, -15, 49, -33, 82, -96, 37, -63, 56, 47, -96, -26, -20, 32, 17, 64, 28]>
memref.global "private" constant @want18 : memref<37xi32> = dense<[0, 0, 700, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 800]>
memref.global "private" constant @want19 : memref<37xi32> = dense<[0, 0, 700, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]>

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
