// A read yields what was written only in lanes both cover; masked, clipped or shifted transfers do not cancel.
// RUN: stratir run %s
// RUN: stratir run -O %s
!t = tensor<8xi32>
!v = vector<8xi32>
!k = vector<8xi1>
func.func @clipped(%t: !t, %v: !v, %i: index) -> !v {
  %k500 = arith.constant 500 : i32
  %w = vector.transfer_write %v, %t[%i] : !v, !t
  %r = vector.transfer_read %w[%i], %k500 : !t, !v
  return %r : !v
}
func.func @masked_write_then_read(%t: !t, %v: !v, %mask: !k) -> (!v, !v) {
  %c0 = arith.constant 0 : index
  %k500 = arith.constant 500 : i32
  %k600 = arith.constant 600 : i32
  %w = vector.transfer_write %v, %t[%c0], %mask {in_bounds = [true]} : !v, !t
  %all = vector.transfer_read %w[%c0], %k500 {in_bounds = [true]} : !t, !v
  %some = vector.transfer_read %w[%c0], %k600, %mask {in_bounds = [true]} : !t, !v
  return %all, %some : !v, !v
}
func.func @second_write_masked(%t: !t, %v: !v, %u: !v, %mask: !k) -> !t {
  %c0 = arith.constant 0 : index
  %w = vector.transfer_write %v, %t[%c0] {in_bounds = [true]} : !v, !t
  %r = vector.transfer_write %u, %w[%c0], %mask {in_bounds = [true]} : !v, !t
  return %r : !t
}
func.func @shifted_write_between(%m: memref<16xi32>, %v: !v, %u: !v) -> !v {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %k0 = arith.constant 0 : i32
  vector.transfer_write %v, %m[%c0] {in_bounds = [true]} : !v, memref<16xi32>
  vector.transfer_write %u, %m[%c7] {in_bounds = [true]} : !v, memref<16xi32>
  %r = vector.transfer_read %m[%c0], %k0 {in_bounds = [true]} : memref<16xi32>, !v
  return %r : !v
}
func.func @masked_copy(%from: !t, %to: !t, %mask: !k) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k700 = arith.constant 700 : i32
  %all = vector.transfer_read %from[%c0], %k0 {in_bounds = [true]} : !t, !v
  %merged = vector.transfer_write %all, %to[%c0], %mask {in_bounds = [true]} : !v, !t
  %some = vector.transfer_read %from[%c0], %k700, %mask {in_bounds = [true]} : !t, !v
  %padded = vector.transfer_write %some, %to[%c0] {in_bounds = [true]} : !v, !t
  return %merged, %padded : !t, !t
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %first = arith.constant 0 : index
  %in1_buffer = memref.get_global @in1 : memref<8xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<8xi32> to tensor<8xi32>
  %in2_buffer = memref.get_global @in2 : memref<8xi32>
  %in2 = vector.load %in2_buffer[%first] : memref<8xi32>, vector<8xi32>
  %h3_value = arith.constant 3 : index
  %h3 = func.call @hide_index(%h3_value) : (index) -> index
  %r4 = func.call @clipped(%in1, %in2, %h3) : (!t, !v, index) -> !v
  %want10 = memref.get_global @want10 : memref<8xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_vector_8_i32(%r4, %want10, %code10, %ok) : (vector<8xi32>, memref<8xi32>, i32, i32) -> i32
  %in5 = memref.get_global @in5 : memref<16xi32>
  %in6_buffer = memref.get_global @in6 : memref<8xi32>
  %in6 = vector.load %in6_buffer[%first] : memref<8xi32>, vector<8xi32>
  %r7 = func.call @shifted_write_between(%in5, %in2, %in6) : (memref<16xi32>, !v, !v) -> !v
  %want11 = memref.get_global @want11 : memref<8xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_vector_8_i32(%r7, %want11, %code11, %s10) : (vector<8xi32>, memref<8xi32>, i32, i32) -> i32
  %in8_buffer = memref.get_global @in8 : memref<8xi32>
  %in8 = bufferization.to_tensor %in8_buffer restrict writable : memref<8xi32> to tensor<8xi32>
  %in9_buffer = memref.get_global @in9 : memref<8xi8>
  %in9_0 = vector.load %in9_buffer[%first] : memref<8xi8>, vector<8xi8>
  %in9 = arith.trunci %in9_0 : vector<8xi8> to vector<8xi1>
  %r10:2 = func.call @masked_write_then_read(%in8, %in2, %in9) : (!t, !v, !k) -> (!v, !v)
  %want12 = memref.get_global @want12 : memref<8xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_vector_8_i32(%r10#0, %want12, %code12, %s11) : (vector<8xi32>, memref<8xi32>, i32, i32) -> i32
  %want13 = memref.get_global @want13 : memref<8xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_vector_8_i32(%r10#1, %want13, %code13, %s12) : (vector<8xi32>, memref<8xi32>, i32, i32) -> i32
  %in11_buffer = memref.get_global @in11 : memref<8xi32>
  %in11 = bufferization.to_tensor %in11_buffer restrict writable : memref<8xi32> to tensor<8xi32>
  %r12 = func.call @second_write_masked(%in11, %in2, %in6, %in9) : (!t, !v, !v, !k) -> !t
  %want14 = memref.get_global @want14 : memref<8xi32>
  %as13 = tensor.cast %r12 : tensor<8xi32> to tensor<?xi32>
  %as14 = memref.cast %want14 : memref<8xi32> to memref<?xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_tensor_1d_i32(%as13, %as14, %code14, %s13) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in15_buffer = memref.get_global @in15 : memref<8xi32>
  %in15 = bufferization.to_tensor %in15_buffer restrict writable : memref<8xi32> to tensor<8xi32>
  %in16_buffer = memref.get_global @in16 : memref<8xi32>
  %in16 = bufferization.to_tensor %in16_buffer restrict writable : memref<8xi32> to tensor<8xi32>
  %r17:2 = func.call @masked_copy(%in15, %in16, %in9) : (!t, !t, !k) -> (!t, !t)
  %want15 = memref.get_global @want15 : memref<8xi32>
  %as18 = tensor.cast %r17#0 : tensor<8xi32> to tensor<?xi32>
  %as19 = memref.cast %want15 : memref<8xi32> to memref<?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_tensor_1d_i32(%as18, %as19, %code15, %s14) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want16 = memref.get_global @want16 : memref<8xi32>
  %as20 = tensor.cast %r17#1 : tensor<8xi32> to tensor<?xi32>
  %as21 = memref.cast %want16 : memref<8xi32> to memref<?xi32>
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_tensor_1d_i32(%as20, %as21, %code16, %s15) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  return %s16 : i32
}

memref.global @in1 : memref<8xi32> = dense<[16, -26, -34, 16, -44, -60, 87, -22]>
memref.global @in2 : memref<8xi32> = dense<[-66, 22, 57, -30, 7, -54, -28, -81]>
memref.global "private" constant @want10 : memref<8xi32> = dense<[-66, 22, 57, -30, 7, 500, 500, 500]>
memref.global @in5 : memref<16xi32> = dense<0>
memref.global @in6 : memref<8xi32> = dense<[-81, 5, 99, -12, -1, 51, 8, -44]>
memref.global "private" constant @want11 : memref<8xi32> = dense<[-66, 22, 57, -30, 7, -54, -28, -81]>
memref.global @in8 : memref<8xi32> = dense<[16, -26, -34, 16, -44, -60, 87, -22]>
memref.global @in9 : memref<8xi8> = dense<[1, 0, 0, 1, 1, 0, 1, 0]>
memref.global "private" constant @want12 : memref<8xi32> = dense<[-66, -26, -34, -30, 7, -60, -28, -22]>
memref.global "private" constant @want13 : memref<8xi32> = dense<[-66, 600, 600, -30, 7, 600, -28, 600]>
memref.global @in11 : memref<8xi32> = dense<[16, -26, -34, 16, -44, -60, 87, -22]>
memref.global "private" constant @want14 : memref<8xi32> = dense<[-81, 22, 57, -12, -1, -54, 8, -81]>
memref.global @in15 : memref<8xi32> = dense<[16, -26, -34, 16, -44, -60, 87, -22]>
memref.global @in16 : memref<8xi32> = dense<[-69, 55, 34, -89, -49, -73, -46, 29]>
memref.global "private" constant @want15 : memref<8xi32> = dense<[16, 55, 34, 16, -44, -73, 87, 29]>
memref.global "private" constant @want16 : memref<8xi32> = dense<[16, 700, 700, 16, -44, 700, 87, 700]>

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
