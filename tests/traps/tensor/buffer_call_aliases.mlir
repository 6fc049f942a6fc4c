// Tensors stay independent across a call that gets one twice, returns its argument, or returns one value twice.
// RUN: stratir run %s
// RUN: stratir run -O %s
!t = tensor<37xi32>
func.func @tail(%a: !t) -> tensor<30xi32> attributes {no_inline} {
  %s = tensor.extract_slice %a[7] [30] [1] : !t to tensor<30xi32>
  return %s : tensor<30xi32>
}
func.func @write_returned_slice(%a: !t, %i: index) -> (tensor<30xi32>, i32) {
  %c0 = arith.constant 0 : index
  %k500 = arith.constant 500 : i32
  %s = func.call @tail(%a) : (!t) -> tensor<30xi32>
  %w = tensor.insert %k500 into %s[%c0] : tensor<30xi32>
  %old = tensor.extract %a[%i] : !t
  return %w, %old : tensor<30xi32>, i32
}
func.func @write_one_read_other(%x: !t, %y: !t, %i: index) -> (!t, i32) attributes {no_inline} {
  %k600 = arith.constant 600 : i32
  %w = tensor.insert %k600 into %x[%i] : !t
  %v = tensor.extract %y[%i] : !t
  return %w, %v : !t, i32
}
func.func @pass_twice(%a: !t, %i: index) -> (!t, i32) {
  %r:2 = func.call @write_one_read_other(%a, %a, %i) : (!t, !t, index) -> (!t, i32)
  return %r#0, %r#1 : !t, i32
}
func.func @write_both(%x: !t, %y: !t, %i: index) -> (!t, !t) attributes {no_inline} {
  %k601 = arith.constant 601 : i32
  %k602 = arith.constant 602 : i32
  %p = tensor.insert %k601 into %x[%i] : !t
  %q = tensor.insert %k602 into %y[%i] : !t
  return %p, %q : !t, !t
}
func.func @pass_twice_to_writer(%a: !t, %i: index) -> (!t, !t) {
  %r:2 = func.call @write_both(%a, %a, %i) : (!t, !t, index) -> (!t, !t)
  return %r#0, %r#1 : !t, !t
}
func.func @twins(%v: i32) -> (!t, !t) attributes {no_inline} {
  %f_empty = tensor.empty() : !t
  %f = linalg.fill ins(%v : i32) outs(%f_empty : !t) -> !t
  return %f, %f : !t, !t
}
func.func @write_one_twin(%v: i32, %i: index) -> (i32, i32) {
  %c4 = arith.constant 4 : index
  %k700 = arith.constant 700 : i32
  %r:2 = func.call @twins(%v) : (i32) -> (!t, !t)
  %w = tensor.insert %k700 into %r#0[%c4] : !t
  %x = tensor.extract %w[%i] : !t
  %y = tensor.extract %r#1[%i] : !t
  return %x, %y : i32, i32
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<37xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %h2_value = arith.constant 7 : index
  %h2 = func.call @hide_index(%h2_value) : (index) -> index
  %r3:2 = func.call @write_returned_slice(%in1, %h2) : (!t, index) -> (tensor<30xi32>, i32)
  %want10 = memref.get_global @want10 : memref<30xi32>
  %as4 = tensor.cast %r3#0 : tensor<30xi32> to tensor<?xi32>
  %as5 = memref.cast %want10 : memref<30xi32> to memref<?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_1d_i32(%as4, %as5, %code10, %ok) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want11 = arith.constant -35 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%r3#1, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %in6_buffer = memref.get_global @in6 : memref<37xi32>
  %in6 = bufferization.to_tensor %in6_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %h7_value = arith.constant 9 : index
  %h7 = func.call @hide_index(%h7_value) : (index) -> index
  %r8:2 = func.call @pass_twice(%in6, %h7) : (!t, index) -> (!t, i32)
  %want12 = memref.get_global @want12 : memref<37xi32>
  %as9 = tensor.cast %r8#0 : tensor<37xi32> to tensor<?xi32>
  %as10 = memref.cast %want12 : memref<37xi32> to memref<?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_1d_i32(%as9, %as10, %code12, %s11) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want13 = arith.constant 87 : i32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i32(%r8#1, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  %in11_buffer = memref.get_global @in11 : memref<37xi32>
  %in11 = bufferization.to_tensor %in11_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %h12_value = arith.constant 9 : index
  %h12 = func.call @hide_index(%h12_value) : (index) -> index
  %r13:2 = func.call @pass_twice_to_writer(%in11, %h12) : (!t, index) -> (!t, !t)
  %want14 = memref.get_global @want14 : memref<37xi32>
  %as14 = tensor.cast %r13#0 : tensor<37xi32> to tensor<?xi32>
  %as15 = memref.cast %want14 : memref<37xi32> to memref<?xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_tensor_1d_i32(%as14, %as15, %code14, %s13) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want15 = memref.get_global @want15 : memref<37xi32>
  %as16 = tensor.cast %r13#1 : tensor<37xi32> to tensor<?xi32>
  %as17 = memref.cast %want15 : memref<37xi32> to memref<?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_tensor_1d_i32(%as16, %as17, %code15, %s14) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %h18_value = arith.constant 12 : i32
  %h18 = func.call @hide_i32(%h18_value) : (i32) -> i32
  %h19_value = arith.constant 4 : index
  %h19 = func.call @hide_index(%h19_value) : (index) -> index
  %r20:2 = func.call @write_one_twin(%h18, %h19) : (i32, index) -> (i32, i32)
  %want16 = arith.constant 700 : i32
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_i32(%r20#0, %want16, %code16, %s15) : (i32, i32, i32, i32) -> i32
  %want17 = arith.constant 12 : i32
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_i32(%r20#1, %want17, %code17, %s16) : (i32, i32, i32, i32) -> i32
  return %s17 : i32
}

memref.global @in1 : memref<37xi32> = dense<[-75, 45, -17, -72, -68, -81, -24, -35, -61, 87, 67, 36, -48, -92, -98, 96,
    -67, -64, -94, -95, -41, -59, 22, -61, 28, 46, -20, 0, -85, -28, 1, 35, -70, -78, 13, 88, 85]>
memref.global "private" constant @want10 : memref<30xi32> = dense<[500, -61, 87, 67, 36, -48, -92, -98, 96, -67, -64,
    -94, -95, -41, -59, 22, -61, 28, 46, -20, 0, -85, -28, 1, 35, -70, -78, 13, 88, 85]>
memref.global @in6 : memref<37xi32> = dense<[-75, 45, -17, -72, -68, -81, -24, -35, -61, 87, 67, 36, -48, -92, -98, 96,
    -67, -64, -94, -95, -41, -59, 22, -61, 28, 46, -20, 0, -85, -28, 1, 35, -70, -78, 13, 88, 85]>
memref.global "private" constant @want12 : memref<37xi32> = dense<[-75, 45, -17, -72, -68, -81, -24, -35, -61, 600, 67,
    36, -48, -92, -98, 96, -67, -64, -94, -95, -41, -59, 22, -61, 28, 46, -20, 0, -85, -28, 1, 35, -70, -78, 13, 88,
    85]>
memref.global @in11 : memref<37xi32> = dense<[-75, 45, -17, -72, -68, -81, -24, -35, -61, 87, 67, 36, -48, -92, -98, 96,
    -67, -64, -94, -95, -41, -59, 22, -61, 28, 46, -20, 0, -85, -28, 1, 35, -70, -78, 13, 88, 85]>
memref.global "private" constant @want14 : memref<37xi32> = dense<[-75, 45, -17, -72, -68, -81, -24, -35, -61, 601, 67,
    36, -48, -92, -98, 96, -67, -64, -94, -95, -41, -59, 22, -61, 28, 46, -20, 0, -85, -28, 1, 35, -70, -78, 13, 88,
    85]>
memref.global "private" constant @want15 : memref<37xi32> = dense<[-75, 45, -17, -72, -68, -81, -24, -35, -61, 602, 67,
    36, -48, -92, -98, 96, -67, -64, -94, -95, -41, -59, 22, -61, 28, 46, -20, 0, -85, -28, 1, 35, -70, -78, 13, 88,
    85]>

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
llvm.mlir.global internal @cell_i32(0 : i32) : i32
func.func private @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  return %r : i32
}
