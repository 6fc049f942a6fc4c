// Reshaping a slice follows its logical element order, also when the slice is strided or arrives as an argument.
// RUN: stratir run %s
// RUN: stratir run -O %s
!m = tensor<7x11xi32>
func.func @flatten_window(%a: !m) -> tensor<20xi32> {
  %s = tensor.extract_slice %a[1, 2] [4, 5] [1, 1] : !m to tensor<4x5xi32>
  %r = tensor.collapse_shape %s [[0, 1]] : tensor<4x5xi32> into tensor<20xi32>
  return %r : tensor<20xi32>
}
func.func @fold_column(%a: !m, %j: index) -> (tensor<2x3xi32>, !m) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k500 = arith.constant 500 : i32
  %s = tensor.extract_slice %a[1, %j] [6, 1] [1, 1] : !m to tensor<6xi32>
  %e = tensor.expand_shape %s [[0, 1]] output_shape [2, 3] : tensor<6xi32> into tensor<2x3xi32>
  %r = tensor.insert %k500 into %e[%c1, %c0] : tensor<2x3xi32>
  return %r, %a : tensor<2x3xi32>, !m
}
func.func @reshape_strided(%a: !m, %rows: index, %columns: index) -> tensor<?x?xi32> {
  %s = tensor.extract_slice %a[0, 1] [3, 4] [3, 2] : !m to tensor<3x4xi32>
  %shape = tensor.from_elements %rows, %columns : tensor<2xindex>
  %r = tensor.reshape %s(%shape) : (tensor<3x4xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}
func.func @flatten(%a: tensor<?x?xi32>) -> tensor<?xi32> attributes {no_inline} {
  %r = tensor.collapse_shape %a [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  return %r : tensor<?xi32>
}
func.func @flatten_in_callee(%a: !m, %rows: index, %columns: index) -> tensor<?xi32> {
  %s = tensor.extract_slice %a[2, 3] [%rows, %columns] [1, 1] : !m to tensor<?x?xi32>
  %r = func.call @flatten(%s) : (tensor<?x?xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<7x11xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<7x11xi32> to tensor<7x11xi32>
  %r2 = func.call @flatten_window(%in1) : (!m) -> tensor<20xi32>
  %want10 = memref.get_global @want10 : memref<20xi32>
  %as3 = tensor.cast %r2 : tensor<20xi32> to tensor<?xi32>
  %as4 = memref.cast %want10 : memref<20xi32> to memref<?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_1d_i32(%as3, %as4, %code10, %ok) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in5_buffer = memref.get_global @in5 : memref<7x11xi32>
  %in5 = bufferization.to_tensor %in5_buffer restrict writable : memref<7x11xi32> to tensor<7x11xi32>
  %h6_value = arith.constant 4 : index
  %h6 = func.call @hide_index(%h6_value) : (index) -> index
  %r7:2 = func.call @fold_column(%in5, %h6) : (!m, index) -> (tensor<2x3xi32>, !m)
  %want11 = memref.get_global @want11 : memref<2x3xi32>
  %as8 = tensor.cast %r7#0 : tensor<2x3xi32> to tensor<?x?xi32>
  %as9 = memref.cast %want11 : memref<2x3xi32> to memref<?x?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_2d_i32(%as8, %as9, %code11, %s10) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %want12 = memref.get_global @want12 : memref<7x11xi32>
  %as10 = tensor.cast %r7#1 : tensor<7x11xi32> to tensor<?x?xi32>
  %as11 = memref.cast %want12 : memref<7x11xi32> to memref<?x?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_2d_i32(%as10, %as11, %code12, %s11) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in12_buffer = memref.get_global @in12 : memref<7x11xi32>
  %in12 = bufferization.to_tensor %in12_buffer restrict writable : memref<7x11xi32> to tensor<7x11xi32>
  %h13_value = arith.constant 2 : index
  %h13 = func.call @hide_index(%h13_value) : (index) -> index
  %h14_value = arith.constant 6 : index
  %h14 = func.call @hide_index(%h14_value) : (index) -> index
  %r15 = func.call @reshape_strided(%in12, %h13, %h14) : (!m, index, index) -> tensor<?x?xi32>
  %want13 = memref.get_global @want13 : memref<2x6xi32>
  %as16 = memref.cast %want13 : memref<2x6xi32> to memref<?x?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_2d_i32(%r15, %as16, %code13, %s12) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in17_buffer = memref.get_global @in17 : memref<7x11xi32>
  %in17 = bufferization.to_tensor %in17_buffer restrict writable : memref<7x11xi32> to tensor<7x11xi32>
  %h18_value = arith.constant 4 : index
  %h18 = func.call @hide_index(%h18_value) : (index) -> index
  %h19_value = arith.constant 5 : index
  %h19 = func.call @hide_index(%h19_value) : (index) -> index
  %r20 = func.call @flatten_in_callee(%in17, %h18, %h19) : (!m, index, index) -> tensor<?xi32>
  %want14 = memref.get_global @want14 : memref<20xi32>
  %as21 = memref.cast %want14 : memref<20xi32> to memref<?xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_tensor_1d_i32(%r20, %as21, %code14, %s13) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in22_buffer = memref.get_global @in22 : memref<7x11xi32>
  %in22 = bufferization.to_tensor %in22_buffer restrict writable : memref<7x11xi32> to tensor<7x11xi32>
  %h23_value = arith.constant 5 : index
  %h23 = func.call @hide_index(%h23_value) : (index) -> index
  %h24_value = arith.constant 1 : index
  %h24 = func.call @hide_index(%h24_value) : (index) -> index
  %r25 = func.call @flatten_in_callee(%in22, %h23, %h24) : (!m, index, index) -> tensor<?xi32>
  %want15 = memref.get_global @want15 : memref<5xi32>
  %as26 = memref.cast %want15 : memref<5xi32> to memref<?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_tensor_1d_i32(%r25, %as26, %code15, %s14) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  return %s15 : i32
}

memref.global @in1 : memref<7x11xi32> = dense<[[37, -97, 46, 27, -75, -8, 12, -85, -19, -82, 95], [-81, -60, 35, -98,
    -33, 96, -41, 32, -20, -98, -55], [44, 44, -31, 6, -95, 26, -96, -3, -85, 16, -23], [-25, -64, -45, 5, 8, -15, -91,
    41, -9, -16, 37], [83, -54, 77, 88, 96, 46, -8, 51, -83, -65, -27], [81, 56, -85, 80, 86, 93, 68, 29, -93, -27, 78],
    [82, 26, 5, -11, 4, 75, 98, 74, -32, -17, 75]]>
memref.global "private" constant @want10 : memref<20xi32> = dense<[35, -98, -33, 96, -41, -31, 6, -95, 26, -96, -45, 5,
    8, -15, -91, 77, 88, 96, 46, -8]>
memref.global @in5 : memref<7x11xi32> = dense<[[37, -97, 46, 27, -75, -8, 12, -85, -19, -82, 95], [-81, -60, 35, -98,
    -33, 96, -41, 32, -20, -98, -55], [44, 44, -31, 6, -95, 26, -96, -3, -85, 16, -23], [-25, -64, -45, 5, 8, -15, -91,
    41, -9, -16, 37], [83, -54, 77, 88, 96, 46, -8, 51, -83, -65, -27], [81, 56, -85, 80, 86, 93, 68, 29, -93, -27, 78],
    [82, 26, 5, -11, 4, 75, 98, 74, -32, -17, 75]]>
memref.global "private" constant @want11 : memref<2x3xi32> = dense<[[-33, -95, 8], [500, 86, 4]]>
memref.global "private" constant @want12 : memref<7x11xi32> = dense<[[37, -97, 46, 27, -75, -8, 12, -85, -19, -82, 95],
    [-81, -60, 35, -98, -33, 96, -41, 32, -20, -98, -55], [44, 44, -31, 6, -95, 26, -96, -3, -85, 16, -23], [-25, -64,
    -45, 5, 8, -15, -91, 41, -9, -16, 37], [83, -54, 77, 88, 96, 46, -8, 51, -83, -65, -27], [81, 56, -85, 80, 86, 93,
    68, 29, -93, -27, 78], [82, 26, 5, -11, 4, 75, 98, 74, -32, -17, 75]]>
memref.global @in12 : memref<7x11xi32> = dense<[[37, -97, 46, 27, -75, -8, 12, -85, -19, -82, 95], [-81, -60, 35, -98,
    -33, 96, -41, 32, -20, -98, -55], [44, 44, -31, 6, -95, 26, -96, -3, -85, 16, -23], [-25, -64, -45, 5, 8, -15, -91,
    41, -9, -16, 37], [83, -54, 77, 88, 96, 46, -8, 51, -83, -65, -27], [81, 56, -85, 80, 86, 93, 68, 29, -93, -27, 78],
    [82, 26, 5, -11, 4, 75, 98, 74, -32, -17, 75]]>
memref.global "private" constant @want13 : memref<2x6xi32> = dense<[[-97, 27, -8, -85, -64, 5], [-15, 41, 26, -11, 75,
    74]]>
memref.global @in17 : memref<7x11xi32> = dense<[[37, -97, 46, 27, -75, -8, 12, -85, -19, -82, 95], [-81, -60, 35, -98,
    -33, 96, -41, 32, -20, -98, -55], [44, 44, -31, 6, -95, 26, -96, -3, -85, 16, -23], [-25, -64, -45, 5, 8, -15, -91,
    41, -9, -16, 37], [83, -54, 77, 88, 96, 46, -8, 51, -83, -65, -27], [81, 56, -85, 80, 86, 93, 68, 29, -93, -27, 78],
    [82, 26, 5, -11, 4, 75, 98, 74, -32, -17, 75]]>
memref.global "private" constant @want14 : memref<20xi32> = dense<[6, -95, 26, -96, -3, 5, 8, -15, -91, 41, 88, 96, 46,
    -8, 51, 80, 86, 93, 68, 29]>
memref.global @in22 : memref<7x11xi32> = dense<[[37, -97, 46, 27, -75, -8, 12, -85, -19, -82, 95], [-81, -60, 35, -98,
    -33, 96, -41, 32, -20, -98, -55], [44, 44, -31, 6, -95, 26, -96, -3, -85, 16, -23], [-25, -64, -45, 5, 8, -15, -91,
    41, -9, -16, 37], [83, -54, 77, 88, 96, 46, -8, 51, -83, -65, -27], [81, 56, -85, 80, 86, 93, 68, 29, -93, -27, 78],
    [82, 26, 5, -11, 4, 75, 98, 74, -32, -17, 75]]>
memref.global "private" constant @want15 : memref<5xi32> = dense<[6, 5, 88, 80, -11]>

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
