// Each level of a recursion keeps its own tensor, even when only a deeper or mutually recursive call writes it.
// RUN: stratir run %s
// RUN: stratir run -O %s
!t = tensor<37xi32>
func.func @descend(%a: !t, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i32
  %k3 = arith.constant 3 : i32
  %k1000 = arith.constant 1000 : i32
  %stop = arith.cmpi eq, %n, %c0 : index
  %r = scf.if %stop -> (i32) {
    scf.yield %k0 : i32
  } else {
    %m = arith.subi %n, %c1 : index
    %b = tensor.insert %k1000 into %a[%n] : !t
    %deep = func.call @descend(%b, %m) : (!t, index) -> i32
    %mine = tensor.extract %b[%m] : !t
    %t = arith.muli %deep, %k3 : i32
    %s = arith.addi %t, %mine : i32
    scf.yield %s : i32
  }
  return %r : i32
}
func.func @ping(%a: !t, %n: index) -> !t {
  %c0 = arith.constant 0 : index
  %stop = arith.cmpi eq, %n, %c0 : index
  %r = scf.if %stop -> (!t) {
    scf.yield %a : !t
  } else {
    %b = func.call @pong(%a, %n) : (!t, index) -> !t
    %e = tensor.empty() : !t
    %d = linalg.add ins(%b, %a : !t, !t) outs(%e : !t) -> !t
    scf.yield %d : !t
  }
  return %r : !t
}
func.func @pong(%a: !t, %n: index) -> !t {
  %c1 = arith.constant 1 : index
  %m = arith.subi %n, %c1 : index
  %v = arith.index_cast %n : index to i32
  %b = tensor.insert %v into %a[%n] : !t
  %r = func.call @ping(%b, %m) : (!t, index) -> !t
  return %r : !t
}
func.func @write_after_identity(%a: !t, %zero: index) -> (!t, i32) {
  %k900 = arith.constant 900 : i32
  %same = func.call @ping(%a, %zero) : (!t, index) -> !t
  %w = tensor.insert %k900 into %same[%zero] : !t
  %old = tensor.extract %a[%zero] : !t
  return %w, %old : !t, i32
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<37xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %h2_value = arith.constant 9 : index
  %h2 = func.call @hide_index(%h2_value) : (index) -> index
  %r3 = func.call @descend(%in1, %h2) : (!t, index) -> i32
  %want10 = arith.constant 320999 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%r3, %want10, %code10, %ok) : (i32, i32, i32, i32) -> i32
  %in4_buffer = memref.get_global @in4 : memref<37xi32>
  %in4 = bufferization.to_tensor %in4_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %h5_value = arith.constant 5 : index
  %h5 = func.call @hide_index(%h5_value) : (index) -> index
  %r6 = func.call @ping(%in4, %h5) : (!t, index) -> !t
  %want11 = memref.get_global @want11 : memref<37xi32>
  %as7 = tensor.cast %r6 : tensor<37xi32> to tensor<?xi32>
  %as8 = memref.cast %want11 : memref<37xi32> to memref<?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_1d_i32(%as7, %as8, %code11, %s10) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in9_buffer = memref.get_global @in9 : memref<37xi32>
  %in9 = bufferization.to_tensor %in9_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %h10_value = arith.constant 0 : index
  %h10 = func.call @hide_index(%h10_value) : (index) -> index
  %r11:2 = func.call @write_after_identity(%in9, %h10) : (!t, index) -> (!t, i32)
  %want12 = memref.get_global @want12 : memref<37xi32>
  %as12 = tensor.cast %r11#0 : tensor<37xi32> to tensor<?xi32>
  %as13 = memref.cast %want12 : memref<37xi32> to memref<?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_1d_i32(%as12, %as13, %code12, %s11) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want13 = arith.constant 82 : i32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i32(%r11#1, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  return %s13 : i32
}

memref.global @in1 : memref<37xi32> = dense<[82, -80, -60, -11, 36, 53, 37, -92, -34, -8, 81, 95, 71, 0, 91, -67, 12,
    -13, 61, 45, -53, -94, -45, -52, -86, 22, 44, 76, 71, -13, -92, -46, -9, -87, 21, 94, 69]>
memref.global @in4 : memref<37xi32> = dense<[82, -80, -60, -11, 36, 53, 37, -92, -34, -8, 81, 95, 71, 0, 91, -67, 12,
    -13, 61, 45, -53, -94, -45, -52, -86, 22, 44, 76, 71, -13, -92, -46, -9, -87, 21, 94, 69]>
memref.global "private" constant @want11 : memref<37xi32> = dense<[492, -399, -236, -24, 88, 78, 222, -552, -204, -48,
    486, 570, 426, 0, 546, -402, 72, -78, 366, 270, -318, -564, -270, -312, -516, 132, 264, 456, 426, -78, -552, -276,
    -54, -522, 126, 564, 414]>
memref.global @in9 : memref<37xi32> = dense<[82, -80, -60, -11, 36, 53, 37, -92, -34, -8, 81, 95, 71, 0, 91, -67, 12,
    -13, 61, 45, -53, -94, -45, -52, -86, 22, 44, 76, 71, -13, -92, -46, -9, -87, 21, 94, 69]>
memref.global "private" constant @want12 : memref<37xi32> = dense<[900, -80, -60, -11, 36, 53, 37, -92, -34, -8, 81, 95,
    71, 0, 91, -67, 12, -13, 61, 45, -53, -94, -45, -52, -86, 22, 44, 76, 71, -13, -92, -46, -9, -87, 21, 94, 69]>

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
