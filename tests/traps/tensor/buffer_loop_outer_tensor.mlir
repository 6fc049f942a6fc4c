// A tensor from outside a loop has the same value in every iteration, however the body uses it as a destination.
// RUN: stratir run %s
// RUN: stratir run -O %s
!t = tensor<37xi32>
func.func @insert_each_time(%a: !t) -> i32 {
  %c1 = arith.constant 1 : index
  %c37 = arith.constant 37 : index
  %k0 = arith.constant 0 : i32
  %k1000 = arith.constant 1000 : i32
  %r = scf.for %i = %c1 to %c37 step %c1 iter_args(%s = %k0) -> (i32) {
    %b = tensor.insert %k1000 into %a[%i] : !t
    %j = arith.subi %i, %c1 : index
    %x = tensor.extract %b[%j] : !t
    %n = arith.addi %s, %x : i32
    scf.yield %n : i32
  }
  return %r : i32
}
func.func @scratch_shared_with_invariant(%a: !t, %v: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c37 = arith.constant 37 : index
  %k0 = arith.constant 0 : i32
  %e = tensor.empty() : !t
  %base = linalg.fill ins(%v : i32) outs(%e : !t) -> !t
  %r = scf.for %i = %c0 to %c37 step %c1 iter_args(%s = %k0) -> (i32) {
    %d = linalg.sub ins(%base, %a : !t, !t) outs(%e : !t) -> !t
    %x = tensor.extract %d[%i] : !t
    %n = arith.addi %s, %x : i32
    scf.yield %n : i32
  }
  return %r : i32
}
func.func @init_read_in_body(%a: !t) -> !t {
  %c1 = arith.constant 1 : index
  %c37 = arith.constant 37 : index
  %r = scf.for %i = %c1 to %c37 step %c1 iter_args(%x = %a) -> (!t) {
    %j = arith.subi %i, %c1 : index
    %v = tensor.extract %a[%j] : !t
    %y = tensor.insert %v into %x[%i] : !t
    scf.yield %y : !t
  }
  return %r : !t
}
func.func @inner_loop_restarts(%v: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c37 = arith.constant 37 : index
  %k0 = arith.constant 0 : i32
  %start = tensor.splat %v : !t
  %r = scf.for %i = %c0 to %c5 step %c1 iter_args(%s = %k0) -> (i32) {
    %in = scf.for %j = %c0 to %c37 step %c1 iter_args(%x = %start) -> (!t) {
      %p = tensor.extract %x[%j] : !t
      %w = arith.index_cast %j : index to i32
      %q = arith.addi %p, %w : i32
      %y = tensor.insert %q into %x[%j] : !t
      scf.yield %y : !t
    }
    %z = tensor.extract %in[%i] : !t
    %n = arith.addi %s, %z : i32
    scf.yield %n : i32
  }
  return %r : i32
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<37xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %r2 = func.call @insert_each_time(%in1) : (!t) -> i32
  %want10 = arith.constant 493 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%r2, %want10, %code10, %ok) : (i32, i32, i32, i32) -> i32
  %in3_buffer = memref.get_global @in3 : memref<37xi32>
  %in3 = bufferization.to_tensor %in3_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %h4_value = arith.constant 11 : i32
  %h4 = func.call @hide_i32(%h4_value) : (i32) -> i32
  %r5 = func.call @scratch_shared_with_invariant(%in3, %h4) : (!t, i32) -> i32
  %want11 = arith.constant -9 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%r5, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %in6_buffer = memref.get_global @in6 : memref<37xi32>
  %in6 = bufferization.to_tensor %in6_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %r7 = func.call @init_read_in_body(%in6) : (!t) -> !t
  %want12 = memref.get_global @want12 : memref<37xi32>
  %as8 = tensor.cast %r7 : tensor<37xi32> to tensor<?xi32>
  %as9 = memref.cast %want12 : memref<37xi32> to memref<?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_1d_i32(%as8, %as9, %code12, %s11) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %h10_value = arith.constant 7 : i32
  %h10 = func.call @hide_i32(%h10_value) : (i32) -> i32
  %r11 = func.call @inner_loop_restarts(%h10) : (i32) -> i32
  %want13 = arith.constant 45 : i32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i32(%r11, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  return %s13 : i32
}

memref.global @in1 : memref<37xi32> = dense<[-5, 22, 15, 35, 63, 96, 52, 96, 14, -86, -49, 6, -37, 22, -11, 30, 29, 97,
    -44, 25, -64, 75, 24, -1, 94, 3, -22, -3, -25, 30, -65, 18, -39, 48, 1, 49, -77]>
memref.global @in3 : memref<37xi32> = dense<[-5, 22, 15, 35, 63, 96, 52, 96, 14, -86, -49, 6, -37, 22, -11, 30, 29, 97,
    -44, 25, -64, 75, 24, -1, 94, 3, -22, -3, -25, 30, -65, 18, -39, 48, 1, 49, -77]>
memref.global @in6 : memref<37xi32> = dense<[-5, 22, 15, 35, 63, 96, 52, 96, 14, -86, -49, 6, -37, 22, -11, 30, 29, 97,
    -44, 25, -64, 75, 24, -1, 94, 3, -22, -3, -25, 30, -65, 18, -39, 48, 1, 49, -77]>
memref.global "private" constant @want12 : memref<37xi32> = dense<[-5, -5, 22, 15, 35, 63, 96, 52, 96, 14, -86, -49, 6,
    -37, 22, -11, 30, 29, 97, -44, 25, -64, 75, 24, -1, 94, 3, -22, -3, -25, 30, -65, 18, -39, 48, 1, 49]>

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
llvm.mlir.global internal @cell_i32(0 : i32) : i32
func.func private @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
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
