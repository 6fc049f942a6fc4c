// A constant tensor used as a destination is unchanged for its other users and for the next call.
// RUN: stratir run %s
// RUN: stratir run -O %s
!t = tensor<5xi32>
func.func @table() -> !t {
  %c = arith.constant dense<[3, 1, 4, 1, 5]> : !t
  return %c : !t
}
func.func @bump(%i: index) -> !t {
  %k10 = arith.constant 10 : i32
  %c = arith.constant dense<[3, 1, 4, 1, 5]> : !t
  %x = tensor.extract %c[%i] : !t
  %y = arith.addi %x, %k10 : i32
  %r = tensor.insert %y into %c[%i] : !t
  return %r : !t
}
func.func @bump_returned(%i: index) -> (!t, !t) {
  %k77 = arith.constant 77 : i32
  %c = func.call @table() : () -> !t
  %r = tensor.insert %k77 into %c[%i] : !t
  %again = func.call @table() : () -> !t
  return %r, %again : !t, !t
}
func.func @row_sums(%a: tensor<5x37xi32>) -> !t {
  %zero = arith.constant dense<0> : !t
  %r = linalg.reduce { arith.addi } ins(%a : tensor<5x37xi32>) outs(%zero : !t) dimensions = [1]
  return %r : !t
}
func.func @through_view(%i: index, %pick: i1, %other: tensor<2x2xi32>) -> (tensor<2x2xi32>, !t) {
  %c0 = arith.constant 0 : index
  %k88 = arith.constant 88 : i32
  %c = arith.constant dense<[3, 1, 4, 1, 5]> : !t
  %s = tensor.extract_slice %c[%i] [4] [1] : !t to tensor<4xi32>
  %m = tensor.expand_shape %s [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  %p = arith.select %pick, %m, %other : tensor<2x2xi32>
  %r = tensor.insert %k88 into %p[%i, %c0] : tensor<2x2xi32>
  return %r, %c : tensor<2x2xi32>, !t
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %h1_value = arith.constant 2 : index
  %h1 = func.call @hide_index(%h1_value) : (index) -> index
  %r2 = func.call @bump(%h1) : (index) -> !t
  %want10 = memref.get_global @want10 : memref<5xi32>
  %as3 = tensor.cast %r2 : tensor<5xi32> to tensor<?xi32>
  %as4 = memref.cast %want10 : memref<5xi32> to memref<?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_1d_i32(%as3, %as4, %code10, %ok) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %h5_value = arith.constant 2 : index
  %h5 = func.call @hide_index(%h5_value) : (index) -> index
  %r6 = func.call @bump(%h5) : (index) -> !t
  %want11 = memref.get_global @want11 : memref<5xi32>
  %as7 = tensor.cast %r6 : tensor<5xi32> to tensor<?xi32>
  %as8 = memref.cast %want11 : memref<5xi32> to memref<?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_1d_i32(%as7, %as8, %code11, %s10) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %h9_value = arith.constant 4 : index
  %h9 = func.call @hide_index(%h9_value) : (index) -> index
  %r10:2 = func.call @bump_returned(%h9) : (index) -> (!t, !t)
  %want12 = memref.get_global @want12 : memref<5xi32>
  %as11 = tensor.cast %r10#0 : tensor<5xi32> to tensor<?xi32>
  %as12 = memref.cast %want12 : memref<5xi32> to memref<?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_1d_i32(%as11, %as12, %code12, %s11) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want13 = memref.get_global @want13 : memref<5xi32>
  %as13 = tensor.cast %r10#1 : tensor<5xi32> to tensor<?xi32>
  %as14 = memref.cast %want13 : memref<5xi32> to memref<?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_1d_i32(%as13, %as14, %code13, %s12) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in15_buffer = memref.get_global @in15 : memref<5x37xi32>
  %in15 = bufferization.to_tensor %in15_buffer restrict writable : memref<5x37xi32> to tensor<5x37xi32>
  %r16 = func.call @row_sums(%in15) : (tensor<5x37xi32>) -> !t
  %want14 = memref.get_global @want14 : memref<5xi32>
  %as17 = tensor.cast %r16 : tensor<5xi32> to tensor<?xi32>
  %as18 = memref.cast %want14 : memref<5xi32> to memref<?xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_tensor_1d_i32(%as17, %as18, %code14, %s13) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in19_buffer = memref.get_global @in19 : memref<5x37xi32>
  %in19 = bufferization.to_tensor %in19_buffer restrict writable : memref<5x37xi32> to tensor<5x37xi32>
  %r20 = func.call @row_sums(%in19) : (tensor<5x37xi32>) -> !t
  %want15 = memref.get_global @want15 : memref<5xi32>
  %as21 = tensor.cast %r20 : tensor<5xi32> to tensor<?xi32>
  %as22 = memref.cast %want15 : memref<5xi32> to memref<?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_tensor_1d_i32(%as21, %as22, %code15, %s14) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %h23_value = arith.constant 1 : index
  %h23 = func.call @hide_index(%h23_value) : (index) -> index
  %h24_value = arith.constant true
  %h24 = func.call @hide_i1(%h24_value) : (i1) -> i1
  %in25_buffer = memref.get_global @in25 : memref<2x2xi32>
  %in25 = bufferization.to_tensor %in25_buffer restrict writable : memref<2x2xi32> to tensor<2x2xi32>
  %r26:2 = func.call @through_view(%h23, %h24, %in25) : (index, i1, tensor<2x2xi32>) -> (tensor<2x2xi32>, !t)
  %want16 = memref.get_global @want16 : memref<2x2xi32>
  %as27 = tensor.cast %r26#0 : tensor<2x2xi32> to tensor<?x?xi32>
  %as28 = memref.cast %want16 : memref<2x2xi32> to memref<?x?xi32>
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_tensor_2d_i32(%as27, %as28, %code16, %s15) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %want17 = memref.get_global @want17 : memref<5xi32>
  %as29 = tensor.cast %r26#1 : tensor<5xi32> to tensor<?xi32>
  %as30 = memref.cast %want17 : memref<5xi32> to memref<?xi32>
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_tensor_1d_i32(%as29, %as30, %code17, %s16) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %r31 = func.call @table() : () -> !t
  %want18 = memref.get_global @want18 : memref<5xi32>
  %as32 = tensor.cast %r31 : tensor<5xi32> to tensor<?xi32>
  %as33 = memref.cast %want18 : memref<5xi32> to memref<?xi32>
  %code18 = arith.constant 18 : i32
  %s18 = func.call @check_tensor_1d_i32(%as32, %as33, %code18, %s17) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  return %s18 : i32
}

memref.global "private" constant @want10 : memref<5xi32> = dense<[3, 1, 14, 1, 5]>
memref.global "private" constant @want11 : memref<5xi32> = dense<[3, 1, 14, 1, 5]>
memref.global "private" constant @want12 : memref<5xi32> = dense<[3, 1, 4, 1, 77]>
memref.global "private" constant @want13 : memref<5xi32> = dense<[3, 1, 4, 1, 5]>
memref.global @in15 : memref<5x37xi32> = dense<[[-92, -71, -46, -90, -63, 81, 64, 85, 95, -34, -22, 94, 64, -87, 82, 54,
    -28, 70, 40, 53, -91, -24, -92, -17, 94, -97, 32, 25, -60, -52, -88, -43, -43, 11, 14, -31, 5], [-6, -86, 13, 55,
    19, -73, 8, -31, 2, -63, 44, 23, 86, -46, 66, -40, -61, -89, 40, -82, -76, 52, -89, 32, -60, -93, 73, -5, -26, 76,
    -79, -52, 66, -10, 64, -54, -42], [-77, -26, 91, 33, -79, -85, -60, -37, 89, 0, 85, 58, -54, 41, -51, -92, 42, 85,
    -13, 92, -83, -72, 27, 29, 96, 33, -83, -12, -64, -92, 89, 63, -75, 81, 5, 71, -60], [-18, -88, -21, 68, 18, -53,
    -47, 81, 59, -12, -31, -9, 21, 5, 37, 40, 57, -84, -84, -33, 81, -67, 3, 5, 44, -96, -8, -61, -81, 31, -11, 37, 34,
    -30, 73, -93, 86], [78, -79, 5, 23, -63, 55, -31, 51, -22, -1, 79, 66, -70, -25, 2, 56, -84, -84, -64, 42, -51, -9,
    -98, 49, 42, -97, -13, -1, -80, 33, 29, 92, -5, -15, 90, -37, -29]]>
memref.global "private" constant @want14 : memref<5xi32> = dense<[-208, -444, -5, -147, -166]>
memref.global @in19 : memref<5x37xi32> = dense<[[-92, -71, -46, -90, -63, 81, 64, 85, 95, -34, -22, 94, 64, -87, 82, 54,
    -28, 70, 40, 53, -91, -24, -92, -17, 94, -97, 32, 25, -60, -52, -88, -43, -43, 11, 14, -31, 5], [-6, -86, 13, 55,
    19, -73, 8, -31, 2, -63, 44, 23, 86, -46, 66, -40, -61, -89, 40, -82, -76, 52, -89, 32, -60, -93, 73, -5, -26, 76,
    -79, -52, 66, -10, 64, -54, -42], [-77, -26, 91, 33, -79, -85, -60, -37, 89, 0, 85, 58, -54, 41, -51, -92, 42, 85,
    -13, 92, -83, -72, 27, 29, 96, 33, -83, -12, -64, -92, 89, 63, -75, 81, 5, 71, -60], [-18, -88, -21, 68, 18, -53,
    -47, 81, 59, -12, -31, -9, 21, 5, 37, 40, 57, -84, -84, -33, 81, -67, 3, 5, 44, -96, -8, -61, -81, 31, -11, 37, 34,
    -30, 73, -93, 86], [78, -79, 5, 23, -63, 55, -31, 51, -22, -1, 79, 66, -70, -25, 2, 56, -84, -84, -64, 42, -51, -9,
    -98, 49, 42, -97, -13, -1, -80, 33, 29, 92, -5, -15, 90, -37, -29]]>
memref.global "private" constant @want15 : memref<5xi32> = dense<[-208, -444, -5, -147, -166]>
memref.global @in25 : memref<2x2xi32> = dense<[[-36, 31], [17, 46]]>
memref.global "private" constant @want16 : memref<2x2xi32> = dense<[[1, 4], [88, 5]]>
memref.global "private" constant @want17 : memref<5xi32> = dense<[3, 1, 4, 1, 5]>
memref.global "private" constant @want18 : memref<5xi32> = dense<[3, 1, 4, 1, 5]>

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
llvm.mlir.global internal @cell_i1(false) : i1
func.func private @hide_i1(%v: i1) -> i1 {
  %p = llvm.mlir.addressof @cell_i1 : !llvm.ptr
  llvm.store volatile %v, %p : i1, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i1
  return %r : i1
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
