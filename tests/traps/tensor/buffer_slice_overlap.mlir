// Inserting a slice into the tensor it came from reads every old element first, whichever way the two overlap.
// RUN: stratir run %s
// RUN: stratir run -O %s
!t = tensor<67xi32>
!d = tensor<?xi32>
!m = tensor<7x7xi32>
func.func @shift(%a: !t, %from: index, %to: index, %n: index) -> !t {
  %s = tensor.extract_slice %a[%from] [%n] [1] : !t to !d
  %r = tensor.insert_slice %s into %a[%to] [%n] [1] : !d into !t
  return %r : !t
}
func.func @spread(%a: !t) -> !t {
  %s = tensor.extract_slice %a[0] [33] [1] : !t to tensor<33xi32>
  %r = tensor.insert_slice %s into %a[0] [33] [2] : tensor<33xi32> into !t
  return %r : !t
}
func.func @row_to_column(%a: !m) -> !m {
  %s = tensor.extract_slice %a[1, 0] [1, 7] [1, 1] : !m to tensor<7xi32>
  %r = tensor.insert_slice %s into %a[0, 4] [7, 1] [1, 1] : tensor<7xi32> into !m
  return %r : !m
}
func.func @exchange(%a: !t) -> !t {
  %lo = tensor.extract_slice %a[0] [30] [1] : !t to tensor<30xi32>
  %hi = tensor.extract_slice %a[37] [30] [1] : !t to tensor<30xi32>
  %b = tensor.insert_slice %hi into %a[0] [30] [1] : tensor<30xi32> into !t
  %r = tensor.insert_slice %lo into %b[37] [30] [1] : tensor<30xi32> into !t
  return %r : !t
}
func.func @put_back_after_write(%a: !t, %i: index) -> !t {
  %k500 = arith.constant 500 : i32
  %s = tensor.extract_slice %a[10] [20] [1] : !t to tensor<20xi32>
  %b = tensor.insert %k500 into %a[%i] : !t
  %r = tensor.insert_slice %s into %b[10] [20] [1] : tensor<20xi32> into !t
  return %r : !t
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<67xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<67xi32> to tensor<67xi32>
  %h2_value = arith.constant 0 : index
  %h2 = func.call @hide_index(%h2_value) : (index) -> index
  %h3_value = arith.constant 1 : index
  %h3 = func.call @hide_index(%h3_value) : (index) -> index
  %h4_value = arith.constant 66 : index
  %h4 = func.call @hide_index(%h4_value) : (index) -> index
  %r5 = func.call @shift(%in1, %h2, %h3, %h4) : (!t, index, index, index) -> !t
  %want10 = memref.get_global @want10 : memref<67xi32>
  %as6 = tensor.cast %r5 : tensor<67xi32> to tensor<?xi32>
  %as7 = memref.cast %want10 : memref<67xi32> to memref<?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_1d_i32(%as6, %as7, %code10, %ok) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in8_buffer = memref.get_global @in8 : memref<67xi32>
  %in8 = bufferization.to_tensor %in8_buffer restrict writable : memref<67xi32> to tensor<67xi32>
  %h9_value = arith.constant 3 : index
  %h9 = func.call @hide_index(%h9_value) : (index) -> index
  %h10_value = arith.constant 0 : index
  %h10 = func.call @hide_index(%h10_value) : (index) -> index
  %h11_value = arith.constant 61 : index
  %h11 = func.call @hide_index(%h11_value) : (index) -> index
  %r12 = func.call @shift(%in8, %h9, %h10, %h11) : (!t, index, index, index) -> !t
  %want11 = memref.get_global @want11 : memref<67xi32>
  %as13 = tensor.cast %r12 : tensor<67xi32> to tensor<?xi32>
  %as14 = memref.cast %want11 : memref<67xi32> to memref<?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_1d_i32(%as13, %as14, %code11, %s10) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in15_buffer = memref.get_global @in15 : memref<67xi32>
  %in15 = bufferization.to_tensor %in15_buffer restrict writable : memref<67xi32> to tensor<67xi32>
  %r16 = func.call @spread(%in15) : (!t) -> !t
  %want12 = memref.get_global @want12 : memref<67xi32>
  %as17 = tensor.cast %r16 : tensor<67xi32> to tensor<?xi32>
  %as18 = memref.cast %want12 : memref<67xi32> to memref<?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_1d_i32(%as17, %as18, %code12, %s11) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in19_buffer = memref.get_global @in19 : memref<7x7xi32>
  %in19 = bufferization.to_tensor %in19_buffer restrict writable : memref<7x7xi32> to tensor<7x7xi32>
  %r20 = func.call @row_to_column(%in19) : (!m) -> !m
  %want13 = memref.get_global @want13 : memref<7x7xi32>
  %as21 = tensor.cast %r20 : tensor<7x7xi32> to tensor<?x?xi32>
  %as22 = memref.cast %want13 : memref<7x7xi32> to memref<?x?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_2d_i32(%as21, %as22, %code13, %s12) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in23_buffer = memref.get_global @in23 : memref<67xi32>
  %in23 = bufferization.to_tensor %in23_buffer restrict writable : memref<67xi32> to tensor<67xi32>
  %r24 = func.call @exchange(%in23) : (!t) -> !t
  %want14 = memref.get_global @want14 : memref<67xi32>
  %as25 = tensor.cast %r24 : tensor<67xi32> to tensor<?xi32>
  %as26 = memref.cast %want14 : memref<67xi32> to memref<?xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_tensor_1d_i32(%as25, %as26, %code14, %s13) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in27_buffer = memref.get_global @in27 : memref<67xi32>
  %in27 = bufferization.to_tensor %in27_buffer restrict writable : memref<67xi32> to tensor<67xi32>
  %h28_value = arith.constant 15 : index
  %h28 = func.call @hide_index(%h28_value) : (index) -> index
  %r29 = func.call @put_back_after_write(%in27, %h28) : (!t, index) -> !t
  %want15 = memref.get_global @want15 : memref<67xi32>
  %as30 = tensor.cast %r29 : tensor<67xi32> to tensor<?xi32>
  %as31 = memref.cast %want15 : memref<67xi32> to memref<?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_tensor_1d_i32(%as30, %as31, %code15, %s14) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  return %s15 : i32
}

memref.global @in1 : memref<67xi32> = dense<[3, 22, 95, -94, 33, -29, 80, -61, 78, 26, -78, 20, 82, 56, 18, -59, 91, 13,
    10, 70, 72, -45, -29, -27, 89, -61, 82, 98, -96, -61, 21, -37, 87, 6, -52, 97, 3, -43, -75, 20, 78, 85, -83, -4,
    -87, 27, -26, -90, 30, -65, 61, -8, -98, -29, -20, 26, -46, -19, -36, 37, 36, -20, -1, 19, 50, 55, -37]>
memref.global "private" constant @want10 : memref<67xi32> = dense<[3, 3, 22, 95, -94, 33, -29, 80, -61, 78, 26, -78, 20,
    82, 56, 18, -59, 91, 13, 10, 70, 72, -45, -29, -27, 89, -61, 82, 98, -96, -61, 21, -37, 87, 6, -52, 97, 3, -43, -75,
    20, 78, 85, -83, -4, -87, 27, -26, -90, 30, -65, 61, -8, -98, -29, -20, 26, -46, -19, -36, 37, 36, -20, -1, 19, 50,
    55]>
memref.global @in8 : memref<67xi32> = dense<[3, 22, 95, -94, 33, -29, 80, -61, 78, 26, -78, 20, 82, 56, 18, -59, 91, 13,
    10, 70, 72, -45, -29, -27, 89, -61, 82, 98, -96, -61, 21, -37, 87, 6, -52, 97, 3, -43, -75, 20, 78, 85, -83, -4,
    -87, 27, -26, -90, 30, -65, 61, -8, -98, -29, -20, 26, -46, -19, -36, 37, 36, -20, -1, 19, 50, 55, -37]>
memref.global "private" constant @want11 : memref<67xi32> = dense<[-94, 33, -29, 80, -61, 78, 26, -78, 20, 82, 56, 18,
    -59, 91, 13, 10, 70, 72, -45, -29, -27, 89, -61, 82, 98, -96, -61, 21, -37, 87, 6, -52, 97, 3, -43, -75, 20, 78, 85,
    -83, -4, -87, 27, -26, -90, 30, -65, 61, -8, -98, -29, -20, 26, -46, -19, -36, 37, 36, -20, -1, 19, -20, -1, 19, 50,
    55, -37]>
memref.global @in15 : memref<67xi32> = dense<[3, 22, 95, -94, 33, -29, 80, -61, 78, 26, -78, 20, 82, 56, 18, -59, 91,
    13, 10, 70, 72, -45, -29, -27, 89, -61, 82, 98, -96, -61, 21, -37, 87, 6, -52, 97, 3, -43, -75, 20, 78, 85, -83, -4,
    -87, 27, -26, -90, 30, -65, 61, -8, -98, -29, -20, 26, -46, -19, -36, 37, 36, -20, -1, 19, 50, 55, -37]>
memref.global "private" constant @want12 : memref<67xi32> = dense<[3, 22, 22, -94, 95, -29, -94, -61, 33, 26, -29, 20,
    80, 56, -61, -59, 78, 13, 26, 70, -78, -45, 20, -27, 82, -61, 56, 98, 18, -61, -59, -37, 91, 6, 13, 97, 10, -43, 70,
    20, 72, 85, -45, -4, -29, 27, -27, -90, 89, -65, -61, -8, 82, -29, 98, 26, -96, -19, -61, 37, 21, -20, -37, 19, 87,
    55, -37]>
memref.global @in19 : memref<7x7xi32> = dense<[[16, -91, -29, -77, -38, 67, 38], [17, 65, -89, -97, 30, -43, -61], [-21,
    76, 6, 34, 12, -20, -2], [-99, 38, -31, 91, -75, 26, 64], [-43, 67, 73, 5, -79, -37, 65], [86, 83, -22, -50, 31, 18,
    -71], [-95, -75, 94, -91, -69, -9, 62]]>
memref.global "private" constant @want13 : memref<7x7xi32> = dense<[[16, -91, -29, -77, 17, 67, 38], [17, 65, -89, -97,
    65, -43, -61], [-21, 76, 6, 34, -89, -20, -2], [-99, 38, -31, 91, -97, 26, 64], [-43, 67, 73, 5, 30, -37, 65], [86,
    83, -22, -50, -43, 18, -71], [-95, -75, 94, -91, -61, -9, 62]]>
memref.global @in23 : memref<67xi32> = dense<[3, 22, 95, -94, 33, -29, 80, -61, 78, 26, -78, 20, 82, 56, 18, -59, 91,
    13, 10, 70, 72, -45, -29, -27, 89, -61, 82, 98, -96, -61, 21, -37, 87, 6, -52, 97, 3, -43, -75, 20, 78, 85, -83, -4,
    -87, 27, -26, -90, 30, -65, 61, -8, -98, -29, -20, 26, -46, -19, -36, 37, 36, -20, -1, 19, 50, 55, -37]>
memref.global "private" constant @want14 : memref<67xi32> = dense<[-43, -75, 20, 78, 85, -83, -4, -87, 27, -26, -90, 30,
    -65, 61, -8, -98, -29, -20, 26, -46, -19, -36, 37, 36, -20, -1, 19, 50, 55, -37, 21, -37, 87, 6, -52, 97, 3, 3, 22,
    95, -94, 33, -29, 80, -61, 78, 26, -78, 20, 82, 56, 18, -59, 91, 13, 10, 70, 72, -45, -29, -27, 89, -61, 82, 98,
    -96, -61]>
memref.global @in27 : memref<67xi32> = dense<[3, 22, 95, -94, 33, -29, 80, -61, 78, 26, -78, 20, 82, 56, 18, -59, 91,
    13, 10, 70, 72, -45, -29, -27, 89, -61, 82, 98, -96, -61, 21, -37, 87, 6, -52, 97, 3, -43, -75, 20, 78, 85, -83, -4,
    -87, 27, -26, -90, 30, -65, 61, -8, -98, -29, -20, 26, -46, -19, -36, 37, 36, -20, -1, 19, 50, 55, -37]>
memref.global "private" constant @want15 : memref<67xi32> = dense<[3, 22, 95, -94, 33, -29, 80, -61, 78, 26, -78, 20,
    82, 56, 18, -59, 91, 13, 10, 70, 72, -45, -29, -27, 89, -61, 82, 98, -96, -61, 21, -37, 87, 6, -52, 97, 3, -43, -75,
    20, 78, 85, -83, -4, -87, 27, -26, -90, 30, -65, 61, -8, -98, -29, -20, 26, -46, -19, -36, 37, 36, -20, -1, 19, 50,
    55, -37]>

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
