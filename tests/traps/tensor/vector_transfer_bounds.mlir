// A transfer past the end of any dimension reads the padding value and writes nothing, even where memory goes on.
// RUN: stratir run %s
// RUN: stratir run -O %s
!m = memref<5x7xi32>
!v = vector<3x4xi32>
func.func @read(%a: !m, %i: index, %j: index) -> !v {
  %k500 = arith.constant 500 : i32
  %r = vector.transfer_read %a[%i, %j], %k500 : !m, !v
  return %r : !v
}
func.func @read_at_constants(%a: !m) -> (!v, vector<2x7xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %k500 = arith.constant 500 : i32
  %k600 = arith.constant 600 : i32
  %r = vector.transfer_read %a[%c2, %c4], %k500 : !m, !v
  %rows = vector.transfer_read %a[%c4, %c0], %k600 {in_bounds = [false, true]} : !m, vector<2x7xi32>
  return %r, %rows : !v, vector<2x7xi32>
}
func.func @write_in_view(%a: !m, %v: !v, %i: index, %j: index) {
  %s = memref.subview %a[1, 1] [3, 5] [1, 1] : !m to memref<3x5xi32, strided<[7, 1], offset: 8>>
  vector.transfer_write %v, %s[%i, %j] : !v, memref<3x5xi32, strided<[7, 1], offset: 8>>
  return
}
func.func @read_of_slice(%a: tensor<37xi32>, %n: index) -> vector<8xi32> {
  %c2 = arith.constant 2 : index
  %k700 = arith.constant 700 : i32
  %s = tensor.extract_slice %a[3] [%n] [1] : tensor<37xi32> to tensor<?xi32>
  %r = vector.transfer_read %s[%c2], %k700 : tensor<?xi32>, vector<8xi32>
  return %r : vector<8xi32>
}
func.func @double_in_steps(%a: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %k0 = arith.constant 0 : i32
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %r = scf.for %i = %c0 to %n step %c16 iter_args(%t = %a) -> (tensor<?xi32>) {
    %v = vector.transfer_read %t[%i], %k0 : tensor<?xi32>, vector<16xi32>
    %w = arith.addi %v, %v : vector<16xi32>
    %u = vector.transfer_write %w, %t[%i] : vector<16xi32>, tensor<?xi32>
    scf.yield %u : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %first = arith.constant 0 : index
  %in1 = memref.get_global @in1 : memref<5x7xi32>
  %h2_value = arith.constant 1 : index
  %h2 = func.call @hide_index(%h2_value) : (index) -> index
  %h3_value = arith.constant 2 : index
  %h3 = func.call @hide_index(%h3_value) : (index) -> index
  %r4 = func.call @read(%in1, %h2, %h3) : (!m, index, index) -> !v
  %flat5 = vector.shape_cast %r4 : vector<3x4xi32> to vector<12xi32>
  %want10 = memref.get_global @want10 : memref<12xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_vector_12_i32(%flat5, %want10, %code10, %ok) : (vector<12xi32>, memref<12xi32>, i32, i32) -> i32
  %h6_value = arith.constant 3 : index
  %h6 = func.call @hide_index(%h6_value) : (index) -> index
  %h7_value = arith.constant 5 : index
  %h7 = func.call @hide_index(%h7_value) : (index) -> index
  %r8 = func.call @read(%in1, %h6, %h7) : (!m, index, index) -> !v
  %flat9 = vector.shape_cast %r8 : vector<3x4xi32> to vector<12xi32>
  %want11 = memref.get_global @want11 : memref<12xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_vector_12_i32(%flat9, %want11, %code11, %s10) : (vector<12xi32>, memref<12xi32>, i32, i32) -> i32
  %h10_value = arith.constant 4 : index
  %h10 = func.call @hide_index(%h10_value) : (index) -> index
  %h11_value = arith.constant 6 : index
  %h11 = func.call @hide_index(%h11_value) : (index) -> index
  %r12 = func.call @read(%in1, %h10, %h11) : (!m, index, index) -> !v
  %flat13 = vector.shape_cast %r12 : vector<3x4xi32> to vector<12xi32>
  %want12 = memref.get_global @want12 : memref<12xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_vector_12_i32(%flat13, %want12, %code12, %s11) : (vector<12xi32>, memref<12xi32>, i32, i32) -> i32
  %r14:2 = func.call @read_at_constants(%in1) : (!m) -> (!v, vector<2x7xi32>)
  %flat15 = vector.shape_cast %r14#0 : vector<3x4xi32> to vector<12xi32>
  %want13 = memref.get_global @want13 : memref<12xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_vector_12_i32(%flat15, %want13, %code13, %s12) : (vector<12xi32>, memref<12xi32>, i32, i32) -> i32
  %flat16 = vector.shape_cast %r14#1 : vector<2x7xi32> to vector<14xi32>
  %want14 = memref.get_global @want14 : memref<14xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_vector_14_i32(%flat16, %want14, %code14, %s13) : (vector<14xi32>, memref<14xi32>, i32, i32) -> i32
  %in17_buffer = memref.get_global @in17 : memref<12xi32>
  %in17_0 = vector.load %in17_buffer[%first] : memref<12xi32>, vector<12xi32>
  %in17 = vector.shape_cast %in17_0 : vector<12xi32> to vector<3x4xi32>
  %h18_value = arith.constant 1 : index
  %h18 = func.call @hide_index(%h18_value) : (index) -> index
  %h19_value = arith.constant 3 : index
  %h19 = func.call @hide_index(%h19_value) : (index) -> index
  func.call @write_in_view(%in1, %in17, %h18, %h19) : (!m, !v, index, index) -> ()
  %want15 = memref.get_global @want15 : memref<5x7xi32>
  %as21 = memref.cast %in1 : memref<5x7xi32> to memref<?x?xi32>
  %as22 = memref.cast %want15 : memref<5x7xi32> to memref<?x?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_memref_2d_i32(%as21, %as22, %code15, %s14) : (memref<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in23_buffer = memref.get_global @in23 : memref<37xi32>
  %in23 = bufferization.to_tensor %in23_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %h24_value = arith.constant 7 : index
  %h24 = func.call @hide_index(%h24_value) : (index) -> index
  %r25 = func.call @read_of_slice(%in23, %h24) : (tensor<37xi32>, index) -> vector<8xi32>
  %want16 = memref.get_global @want16 : memref<8xi32>
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_vector_8_i32(%r25, %want16, %code16, %s15) : (vector<8xi32>, memref<8xi32>, i32, i32) -> i32
  %in26_buffer = memref.get_global @in26 : memref<37xi32>
  %in26 = bufferization.to_tensor %in26_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %as27 = tensor.cast %in26 : tensor<37xi32> to tensor<?xi32>
  %r28 = func.call @double_in_steps(%as27) : (tensor<?xi32>) -> tensor<?xi32>
  %want17 = memref.get_global @want17 : memref<37xi32>
  %as29 = memref.cast %want17 : memref<37xi32> to memref<?xi32>
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_tensor_1d_i32(%r28, %as29, %code17, %s16) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  return %s17 : i32
}

memref.global @in1 : memref<5x7xi32> = dense<[[23, -71, -65, 44, 28, 70, -19], [-75, 48, -95, -28, -4, -44, 57], [58,
    -26, -47, 95, -90, 72, 74], [-72, 9, 33, -32, 74, 27, -75], [-85, 42, 99, 44, -12, -51, -22]]>
memref.global "private" constant @want10 : memref<12xi32> = dense<[-95, -28, -4, -44, -47, 95, -90, 72, 33, -32, 74,
    27]>
memref.global "private" constant @want11 : memref<12xi32> = dense<[27, -75, 500, 500, -51, -22, 500, 500, 500, 500, 500,
    500]>
memref.global "private" constant @want12 : memref<12xi32> = dense<[-22, 500, 500, 500, 500, 500, 500, 500, 500, 500,
    500, 500]>
memref.global "private" constant @want13 : memref<12xi32> = dense<[-90, 72, 74, 500, 74, 27, -75, 500, -12, -51, -22,
    500]>
memref.global "private" constant @want14 : memref<14xi32> = dense<[-85, 42, 99, 44, -12, -51, -22, 600, 600, 600, 600,
    600, 600, 600]>
memref.global @in17 : memref<12xi32> = dense<[0, 96, -21, 57, -81, 28, 86, -3, -54, -88, 31, 79]>
memref.global "private" constant @want15 : memref<5x7xi32> = dense<[[23, -71, -65, 44, 28, 70, -19], [-75, 48, -95, -28,
    -4, -44, 57], [58, -26, -47, 95, 0, 96, 74], [-72, 9, 33, -32, -81, 28, -75], [-85, 42, 99, 44, -12, -51, -22]]>
memref.global @in23 : memref<37xi32> = dense<[42, -7, 20, -83, -77, 27, 19, -85, 45, 36, -21, 24, -21, -5, 73, -79, 91,
    51, -71, -55, 98, 46, -90, 4, 72, 19, -81, 15, 79, -97, 20, 64, 20, -2, 97, -63, 38]>
memref.global "private" constant @want16 : memref<8xi32> = dense<[27, 19, -85, 45, 36, 700, 700, 700]>
memref.global @in26 : memref<37xi32> = dense<[42, -7, 20, -83, -77, 27, 19, -85, 45, 36, -21, 24, -21, -5, 73, -79, 91,
    51, -71, -55, 98, 46, -90, 4, 72, 19, -81, 15, 79, -97, 20, 64, 20, -2, 97, -63, 38]>
memref.global "private" constant @want17 : memref<37xi32> = dense<[84, -14, 40, -166, -154, 54, 38, -170, 90, 72, -42,
    48, -42, -10, 146, -158, 182, 102, -142, -110, 196, 92, -180, 8, 144, 38, -162, 30, 158, -194, 40, 128, 40, -4, 194,
    -126, 76]>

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
func.func private @check_vector_12_i32(%got: vector<12xi32>, %want: memref<12xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<12xi32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%s0 = %status) -> (i32) {
    %g = vector.extract %got[%i0] : i32 from vector<12xi32>
    %w = memref.load %want[%i0] : memref<12xi32>
    %r1 = func.call @check_i32(%g, %w, %code, %s0) : (i32, i32, i32, i32) -> i32
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
func.func private @check_vector_14_i32(%got: vector<14xi32>, %want: memref<14xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<14xi32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%s0 = %status) -> (i32) {
    %g = vector.extract %got[%i0] : i32 from vector<14xi32>
    %w = memref.load %want[%i0] : memref<14xi32>
    %r1 = func.call @check_i32(%g, %w, %code, %s0) : (i32, i32, i32, i32) -> i32
    scf.yield %r1 : i32
  }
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
func.func private @check_memref_2d_i32(%got: memref<?x?xi32>, %want: memref<?x?xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<?x?xi32>
  %d0 = memref.dim %got, %c0 : memref<?x?xi32>
  %t0 = func.call @check_index(%d0, %n0, %code, %status) : (index, index, i32, i32) -> i32
  %m0 = arith.minsi %d0, %n0 : index
  %n1 = memref.dim %want, %c1 : memref<?x?xi32>
  %d1 = memref.dim %got, %c1 : memref<?x?xi32>
  %t1 = func.call @check_index(%d1, %n1, %code, %t0) : (index, index, i32, i32) -> i32
  %m1 = arith.minsi %d1, %n1 : index
  %r0 = scf.for %i0 = %c0 to %m0 step %c1 iter_args(%s0 = %t1) -> (i32) {
    %r1 = scf.for %i1 = %c0 to %m1 step %c1 iter_args(%s1 = %s0) -> (i32) {
      %g = memref.load %got[%i0, %i1] : memref<?x?xi32>
      %w = memref.load %want[%i0, %i1] : memref<?x?xi32>
      %r2 = func.call @check_i32(%g, %w, %code, %s1) : (i32, i32, i32, i32) -> i32
      scf.yield %r2 : i32
    }
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
func.func private @check_vector_8_i32(%got: vector<8xi32>, %want: memref<8xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<8xi32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%s0 = %status) -> (i32) {
    %g = vector.extract %got[%i0] : i32 from vector<8xi32>
    %w = memref.load %want[%i0] : memref<8xi32>
    %r1 = func.call @check_i32(%g, %w, %code, %s0) : (i32, i32, i32, i32) -> i32
    scf.yield %r1 : i32
  }
  return %r0 : i32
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
