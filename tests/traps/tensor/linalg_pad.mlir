// Padding keeps its own value and position through a second pad, a slice, dynamic amounts and a body that reads its indices.
// RUN: stratir run %s
// RUN: stratir run -O %s
!m = tensor<3x5xi32>
!d = tensor<?x?xi32>
func.func @twice(%a: !m, %v: i32, %w: i32) -> tensor<7x9xi32> {
  %p = tensor.pad %a low[1, 0] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : i32
  } : !m to tensor<4x7xi32>
  %r = tensor.pad %p low[2, 1] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %w : i32
  } : tensor<4x7xi32> to tensor<7x9xi32>
  return %r : tensor<7x9xi32>
}
func.func @indexed(%a: !m, %low: index, %high: index) -> !d {
  %c1000 = arith.constant 1000 : index
  %r = tensor.pad %a low[%low, 1] high[1, %high] {
  ^bb0(%i: index, %j: index):
    %p = arith.muli %i, %c1000 : index
    %q = arith.addi %p, %j : index
    %v = arith.index_cast %q : index to i32
    tensor.yield %v : i32
  } : !m to !d
  return %r : !d
}
func.func @window(%a: !m, %row: index, %column: index) -> tensor<2x3xi32> {
  %k500 = arith.constant 500 : i32
  %p = tensor.pad %a low[3, 2] high[3, 4] {
  ^bb0(%i: index, %j: index):
    tensor.yield %k500 : i32
  } : !m to tensor<9x11xi32>
  %r = tensor.extract_slice %p[%row, %column] [2, 3] [1, 2] : tensor<9x11xi32> to tensor<2x3xi32>
  return %r : tensor<2x3xi32>
}
func.func @pad_of_slice_inserted(%a: !m, %into: tensor<6x8xi32>) -> tensor<6x8xi32> {
  %k0 = arith.constant 0 : i32
  %s = tensor.extract_slice %a[0, 0] [2, 3] [1, 1] : !m to tensor<2x3xi32>
  %p = tensor.pad %s low[0, 0] high[1, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %k0 : i32
  } : tensor<2x3xi32> to !m
  %r = tensor.insert_slice %p into %into[1, 2] [3, 5] [2, 1] : !m into tensor<6x8xi32>
  return %r : tensor<6x8xi32>
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<3x5xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<3x5xi32> to tensor<3x5xi32>
  %h2_value = arith.constant 500 : i32
  %h2 = func.call @hide_i32(%h2_value) : (i32) -> i32
  %h3_value = arith.constant 600 : i32
  %h3 = func.call @hide_i32(%h3_value) : (i32) -> i32
  %r4 = func.call @twice(%in1, %h2, %h3) : (!m, i32, i32) -> tensor<7x9xi32>
  %want10 = memref.get_global @want10 : memref<7x9xi32>
  %as5 = tensor.cast %r4 : tensor<7x9xi32> to tensor<?x?xi32>
  %as6 = memref.cast %want10 : memref<7x9xi32> to memref<?x?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_2d_i32(%as5, %as6, %code10, %ok) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in7_buffer = memref.get_global @in7 : memref<3x5xi32>
  %in7 = bufferization.to_tensor %in7_buffer restrict writable : memref<3x5xi32> to tensor<3x5xi32>
  %h8_value = arith.constant 2 : index
  %h8 = func.call @hide_index(%h8_value) : (index) -> index
  %h9_value = arith.constant 3 : index
  %h9 = func.call @hide_index(%h9_value) : (index) -> index
  %r10 = func.call @indexed(%in7, %h8, %h9) : (!m, index, index) -> !d
  %want11 = memref.get_global @want11 : memref<6x9xi32>
  %as11 = memref.cast %want11 : memref<6x9xi32> to memref<?x?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_2d_i32(%r10, %as11, %code11, %s10) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in12_buffer = memref.get_global @in12 : memref<3x5xi32>
  %in12 = bufferization.to_tensor %in12_buffer restrict writable : memref<3x5xi32> to tensor<3x5xi32>
  %h13_value = arith.constant 0 : index
  %h13 = func.call @hide_index(%h13_value) : (index) -> index
  %h14_value = arith.constant 0 : index
  %h14 = func.call @hide_index(%h14_value) : (index) -> index
  %r15 = func.call @indexed(%in12, %h13, %h14) : (!m, index, index) -> !d
  %want12 = memref.get_global @want12 : memref<4x6xi32>
  %as16 = memref.cast %want12 : memref<4x6xi32> to memref<?x?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_2d_i32(%r15, %as16, %code12, %s11) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in17_buffer = memref.get_global @in17 : memref<3x5xi32>
  %in17 = bufferization.to_tensor %in17_buffer restrict writable : memref<3x5xi32> to tensor<3x5xi32>
  %h18_value = arith.constant 2 : index
  %h18 = func.call @hide_index(%h18_value) : (index) -> index
  %h19_value = arith.constant 1 : index
  %h19 = func.call @hide_index(%h19_value) : (index) -> index
  %r20 = func.call @window(%in17, %h18, %h19) : (!m, index, index) -> tensor<2x3xi32>
  %want13 = memref.get_global @want13 : memref<2x3xi32>
  %as21 = tensor.cast %r20 : tensor<2x3xi32> to tensor<?x?xi32>
  %as22 = memref.cast %want13 : memref<2x3xi32> to memref<?x?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_2d_i32(%as21, %as22, %code13, %s12) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in23_buffer = memref.get_global @in23 : memref<3x5xi32>
  %in23 = bufferization.to_tensor %in23_buffer restrict writable : memref<3x5xi32> to tensor<3x5xi32>
  %h24_value = arith.constant 0 : index
  %h24 = func.call @hide_index(%h24_value) : (index) -> index
  %h25_value = arith.constant 0 : index
  %h25 = func.call @hide_index(%h25_value) : (index) -> index
  %r26 = func.call @window(%in23, %h24, %h25) : (!m, index, index) -> tensor<2x3xi32>
  %want14 = memref.get_global @want14 : memref<2x3xi32>
  %as27 = tensor.cast %r26 : tensor<2x3xi32> to tensor<?x?xi32>
  %as28 = memref.cast %want14 : memref<2x3xi32> to memref<?x?xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_tensor_2d_i32(%as27, %as28, %code14, %s13) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in29_buffer = memref.get_global @in29 : memref<3x5xi32>
  %in29 = bufferization.to_tensor %in29_buffer restrict writable : memref<3x5xi32> to tensor<3x5xi32>
  %h30_value = arith.constant 5 : index
  %h30 = func.call @hide_index(%h30_value) : (index) -> index
  %h31_value = arith.constant 4 : index
  %h31 = func.call @hide_index(%h31_value) : (index) -> index
  %r32 = func.call @window(%in29, %h30, %h31) : (!m, index, index) -> tensor<2x3xi32>
  %want15 = memref.get_global @want15 : memref<2x3xi32>
  %as33 = tensor.cast %r32 : tensor<2x3xi32> to tensor<?x?xi32>
  %as34 = memref.cast %want15 : memref<2x3xi32> to memref<?x?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_tensor_2d_i32(%as33, %as34, %code15, %s14) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in35_buffer = memref.get_global @in35 : memref<3x5xi32>
  %in35 = bufferization.to_tensor %in35_buffer restrict writable : memref<3x5xi32> to tensor<3x5xi32>
  %h36_value = arith.constant 7 : index
  %h36 = func.call @hide_index(%h36_value) : (index) -> index
  %h37_value = arith.constant 6 : index
  %h37 = func.call @hide_index(%h37_value) : (index) -> index
  %r38 = func.call @window(%in35, %h36, %h37) : (!m, index, index) -> tensor<2x3xi32>
  %want16 = memref.get_global @want16 : memref<2x3xi32>
  %as39 = tensor.cast %r38 : tensor<2x3xi32> to tensor<?x?xi32>
  %as40 = memref.cast %want16 : memref<2x3xi32> to memref<?x?xi32>
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_tensor_2d_i32(%as39, %as40, %code16, %s15) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in41_buffer = memref.get_global @in41 : memref<3x5xi32>
  %in41 = bufferization.to_tensor %in41_buffer restrict writable : memref<3x5xi32> to tensor<3x5xi32>
  %in42_buffer = memref.get_global @in42 : memref<6x8xi32>
  %in42 = bufferization.to_tensor %in42_buffer restrict writable : memref<6x8xi32> to tensor<6x8xi32>
  %r43 = func.call @pad_of_slice_inserted(%in41, %in42) : (!m, tensor<6x8xi32>) -> tensor<6x8xi32>
  %want17 = memref.get_global @want17 : memref<6x8xi32>
  %as44 = tensor.cast %r43 : tensor<6x8xi32> to tensor<?x?xi32>
  %as45 = memref.cast %want17 : memref<6x8xi32> to memref<?x?xi32>
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_tensor_2d_i32(%as44, %as45, %code17, %s16) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  return %s17 : i32
}

memref.global @in1 : memref<3x5xi32> = dense<[[7, -23, -40, -71, 18], [-10, -36, -3, 70, 40], [-64, 82, -27, -40, 37]]>
memref.global "private" constant @want10 : memref<7x9xi32> = dense<[[600, 600, 600, 600, 600, 600, 600, 600, 600], [600,
    600, 600, 600, 600, 600, 600, 600, 600], [600, 500, 500, 500, 500, 500, 500, 500, 600], [600, 7, -23, -40, -71, 18,
    500, 500, 600], [600, -10, -36, -3, 70, 40, 500, 500, 600], [600, -64, 82, -27, -40, 37, 500, 500, 600], [600, 600,
    600, 600, 600, 600, 600, 600, 600]]>
memref.global @in7 : memref<3x5xi32> = dense<[[7, -23, -40, -71, 18], [-10, -36, -3, 70, 40], [-64, 82, -27, -40, 37]]>
memref.global "private" constant @want11 : memref<6x9xi32> = dense<[[0, 1, 2, 3, 4, 5, 6, 7, 8], [1000, 1001, 1002,
    1003, 1004, 1005, 1006, 1007, 1008], [2000, 7, -23, -40, -71, 18, 2006, 2007, 2008], [3000, -10, -36, -3, 70, 40,
    3006, 3007, 3008], [4000, -64, 82, -27, -40, 37, 4006, 4007, 4008], [5000, 5001, 5002, 5003, 5004, 5005, 5006, 5007,
    5008]]>
memref.global @in12 : memref<3x5xi32> = dense<[[7, -23, -40, -71, 18], [-10, -36, -3, 70, 40], [-64, 82, -27, -40, 37]]>
memref.global "private" constant @want12 : memref<4x6xi32> = dense<[[0, 7, -23, -40, -71, 18], [1000, -10, -36, -3, 70,
    40], [2000, -64, 82, -27, -40, 37], [3000, 3001, 3002, 3003, 3004, 3005]]>
memref.global @in17 : memref<3x5xi32> = dense<[[7, -23, -40, -71, 18], [-10, -36, -3, 70, 40], [-64, 82, -27, -40, 37]]>
memref.global "private" constant @want13 : memref<2x3xi32> = dense<[[500, 500, 500], [500, -23, -71]]>
memref.global @in23 : memref<3x5xi32> = dense<[[7, -23, -40, -71, 18], [-10, -36, -3, 70, 40], [-64, 82, -27, -40, 37]]>
memref.global "private" constant @want14 : memref<2x3xi32> = dense<500>
memref.global @in29 : memref<3x5xi32> = dense<[[7, -23, -40, -71, 18], [-10, -36, -3, 70, 40], [-64, 82, -27, -40, 37]]>
memref.global "private" constant @want15 : memref<2x3xi32> = dense<[[-27, 37, 500], [500, 500, 500]]>
memref.global @in35 : memref<3x5xi32> = dense<[[7, -23, -40, -71, 18], [-10, -36, -3, 70, 40], [-64, 82, -27, -40, 37]]>
memref.global "private" constant @want16 : memref<2x3xi32> = dense<500>
memref.global @in41 : memref<3x5xi32> = dense<[[7, -23, -40, -71, 18], [-10, -36, -3, 70, 40], [-64, 82, -27, -40, 37]]>
memref.global @in42 : memref<6x8xi32> = dense<[[50, -33, -5, 74, -48, -12, 63, 69], [-76, 31, 42, -39, 23, 86, -84,
    -54], [73, -92, 2, -16, 35, -47, -56, 95], [94, -57, -44, -91, 56, 65, 94, -15], [24, 17, -41, -95, 68, -67, 96,
    -83], [75, -95, -76, 1, -27, -9, 0, 10]]>
memref.global "private" constant @want17 : memref<6x8xi32> = dense<[[50, -33, -5, 74, -48, -12, 63, 69], [-76, 31, 7,
    -23, -40, 0, 0, -54], [73, -92, 2, -16, 35, -47, -56, 95], [94, -57, -10, -36, -3, 0, 0, -15], [24, 17, -41, -95,
    68, -67, 96, -83], [75, -95, 0, 0, 0, 0, 0, 10]]>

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
