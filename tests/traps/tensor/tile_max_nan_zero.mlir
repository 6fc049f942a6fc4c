// maximumf and minimumf spread NaN and order the zeros, maxnumf skips NaN, and a compare with select is neither.
// RUN: stratir run %s
// RUN: stratir run -O %s
!m = tensor<6x37xf32>
!v = tensor<6xf32>
!t = tensor<37xf32>
func.func @extremes(%a: !m) -> (!v, !v) {
  %ninf = arith.constant 0xFF800000 : f32
  %pinf = arith.constant 0x7F800000 : f32
  %low_empty = tensor.empty() : !v
  %low = linalg.fill ins(%ninf : f32) outs(%low_empty : !v) -> !v
  %high_empty = tensor.empty() : !v
  %high = linalg.fill ins(%pinf : f32) outs(%high_empty : !v) -> !v
  %max = linalg.reduce { arith.maximumf } ins(%a : !m) outs(%low : !v) dimensions = [1]
  %min = linalg.reduce { arith.minimumf } ins(%a : !m) outs(%high : !v) dimensions = [1]
  return %max, %min : !v, !v
}
func.func @skipping_nan(%a: !m, %init: f32) -> !v {
  %start_empty = tensor.empty() : !v
  %start = linalg.fill ins(%init : f32) outs(%start_empty : !v) -> !v
  %r = linalg.reduce { arith.maxnumf } ins(%a : !m) outs(%start : !v) dimensions = [1]
  return %r : !v
}
func.func @elementwise(%a: !t, %b: !t) -> (!t, !t) {
  %e = tensor.empty() : !t
  %max = linalg.max ins(%a, %b : !t, !t) outs(%e : !t) -> !t
  %pick = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%a, %b : !t, !t) outs(%e : !t) {
  ^bb0(%x: f32, %y: f32, %o: f32):
    %c = arith.cmpf ogt, %x, %y : f32
    %z = arith.select %c, %x, %y : f32
    linalg.yield %z : f32
  } -> !t
  return %max, %pick : !t, !t
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<6x37xf32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<6x37xf32> to tensor<6x37xf32>
  %r2:2 = func.call @extremes(%in1) : (!m) -> (!v, !v)
  %want10 = memref.get_global @want10 : memref<6xf32>
  %as3 = tensor.cast %r2#0 : tensor<6xf32> to tensor<?xf32>
  %as4 = memref.cast %want10 : memref<6xf32> to memref<?xf32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_1d_f32(%as3, %as4, %code10, %ok) : (tensor<?xf32>, memref<?xf32>, i32, i32) -> i32
  %want11 = memref.get_global @want11 : memref<6xf32>
  %as5 = tensor.cast %r2#1 : tensor<6xf32> to tensor<?xf32>
  %as6 = memref.cast %want11 : memref<6xf32> to memref<?xf32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_1d_f32(%as5, %as6, %code11, %s10) : (tensor<?xf32>, memref<?xf32>, i32, i32) -> i32
  %in7_buffer = memref.get_global @in7 : memref<6x37xf32>
  %in7 = bufferization.to_tensor %in7_buffer restrict writable : memref<6x37xf32> to tensor<6x37xf32>
  %h8_value = arith.constant 0x7FC00000 : f32
  %h8 = func.call @hide_f32(%h8_value) : (f32) -> f32
  %r9 = func.call @skipping_nan(%in7, %h8) : (!m, f32) -> !v
  %want12 = memref.get_global @want12 : memref<6xf32>
  %as10 = tensor.cast %r9 : tensor<6xf32> to tensor<?xf32>
  %as11 = memref.cast %want12 : memref<6xf32> to memref<?xf32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_1d_f32(%as10, %as11, %code12, %s11) : (tensor<?xf32>, memref<?xf32>, i32, i32) -> i32
  %in12_buffer = memref.get_global @in12 : memref<37xf32>
  %in12 = bufferization.to_tensor %in12_buffer restrict writable : memref<37xf32> to tensor<37xf32>
  %in13_buffer = memref.get_global @in13 : memref<37xf32>
  %in13 = bufferization.to_tensor %in13_buffer restrict writable : memref<37xf32> to tensor<37xf32>
  %r14:2 = func.call @elementwise(%in12, %in13) : (!t, !t) -> (!t, !t)
  %want13 = memref.get_global @want13 : memref<37xf32>
  %as15 = tensor.cast %r14#0 : tensor<37xf32> to tensor<?xf32>
  %as16 = memref.cast %want13 : memref<37xf32> to memref<?xf32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_1d_f32(%as15, %as16, %code13, %s12) : (tensor<?xf32>, memref<?xf32>, i32, i32) -> i32
  %want14 = memref.get_global @want14 : memref<37xf32>
  %as17 = tensor.cast %r14#1 : tensor<37xf32> to tensor<?xf32>
  %as18 = memref.cast %want14 : memref<37xf32> to memref<?xf32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_tensor_1d_f32(%as17, %as18, %code14, %s13) : (tensor<?xf32>, memref<?xf32>, i32, i32) -> i32
  return %s14 : i32
}

memref.global @in1 : memref<6x37xf32> = dense<[[0x7FC00000, 9.0, 5.0, 2.0, 6.0, 2.0, 4.0, 3.0, 2.0, 4.0, 2.0, 9.0, 9.0,
    2.0, 7.0, 4.0, 5.0, 5.0, 4.0, 9.0, 3.0, 7.0, 1.0, 3.0, 6.0, 5.0, 1.0, 7.0, 6.0, 4.0, 5.0, 7.0, 4.0, 7.0, 4.0, 7.0,
    3.0], [7.0, 9.0, 5.0, 8.0, 4.0, 4.0, 3.0, 3.0, 2.0, 1.0, 5.0, 3.0, 4.0, 3.0, 9.0, 4.0, 5.0, 1.0, 8.0, 7.0, 7.0,
    0x7FC00000, 4.0, 5.0, 7.0, 7.0, 3.0, 1.0, 5.0, 7.0, 8.0, 8.0, 9.0, 5.0, 2.0, 1.0, 2.0], [2.0, 8.0, 9.0, 1.0, 6.0,
    1.0, 9.0, 6.0, 5.0, 5.0, 8.0, 6.0, 9.0, 5.0, 8.0, 3.0, 4.0, 5.0, 2.0, 1.0, 3.0, 1.0, 5.0, 5.0, 8.0, 3.0, 7.0, 2.0,
    8.0, 8.0, 9.0, 8.0, 6.0, 9.0, 3.0, 5.0, 0x7FC00000], [-0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0,
    -0.0, -0.0, -0.0, 0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0,
    -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0], [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0,
    0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -0.0,
    0.0], [0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000,
    0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000,
    0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000,
    0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000,
    0xFF800000]]>
memref.global "private" constant @want10 : memref<6xf32> = dense<[0x7FC00000, 0x7FC00000, 0x7FC00000, 0.0, 0.0,
    0xFF800000]>
memref.global "private" constant @want11 : memref<6xf32> = dense<[0x7FC00000, 0x7FC00000, 0x7FC00000, -0.0, -0.0,
    0xFF800000]>
memref.global @in7 : memref<6x37xf32> = dense<[[0x7FC00000, 9.0, 5.0, 2.0, 6.0, 2.0, 4.0, 3.0, 2.0, 4.0, 2.0, 9.0, 9.0,
    2.0, 7.0, 4.0, 5.0, 5.0, 4.0, 9.0, 3.0, 7.0, 1.0, 3.0, 6.0, 5.0, 1.0, 7.0, 6.0, 4.0, 5.0, 7.0, 4.0, 7.0, 4.0, 7.0,
    3.0], [7.0, 9.0, 5.0, 8.0, 4.0, 4.0, 3.0, 3.0, 2.0, 1.0, 5.0, 3.0, 4.0, 3.0, 9.0, 4.0, 5.0, 1.0, 8.0, 7.0, 7.0,
    0x7FC00000, 4.0, 5.0, 7.0, 7.0, 3.0, 1.0, 5.0, 7.0, 8.0, 8.0, 9.0, 5.0, 2.0, 1.0, 2.0], [2.0, 8.0, 9.0, 1.0, 6.0,
    1.0, 9.0, 6.0, 5.0, 5.0, 8.0, 6.0, 9.0, 5.0, 8.0, 3.0, 4.0, 5.0, 2.0, 1.0, 3.0, 1.0, 5.0, 5.0, 8.0, 3.0, 7.0, 2.0,
    8.0, 8.0, 9.0, 8.0, 6.0, 9.0, 3.0, 5.0, 0x7FC00000], [0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000,
    0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000,
    0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000,
    0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000,
    0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000], [0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000,
    0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000,
    0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000,
    0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000,
    0x7FC00000, 0x7FC00000, 0x7FC00000, -7.0, 0x7FC00000, 0x7FC00000], [0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000,
    0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000,
    0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000,
    0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000,
    0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000]]>
memref.global "private" constant @want12 : memref<6xf32> = dense<[9.0, 9.0, 9.0, 0x7FC00000, -7.0, 0xFF800000]>
memref.global @in12 : memref<37xf32> = dense<[0x7FC00000, 0.0, -0.0, 1.0, 0xFF800000, 0x7F800000, 0x7FC00000, 0.0, -0.0,
    1.0, 0xFF800000, 0x7F800000, 0x7FC00000, 0.0, -0.0, 1.0, 0xFF800000, 0x7F800000, 0x7FC00000, 0.0, -0.0, 1.0,
    0xFF800000, 0x7F800000, 0x7FC00000, 0.0, -0.0, 1.0, 0xFF800000, 0x7F800000, 0x7FC00000, 0.0, -0.0, 1.0, 0xFF800000,
    0x7F800000, 0x7FC00000]>
memref.global @in13 : memref<37xf32> = dense<[0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000,
    0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0xFF800000,
    0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000, 0x7F800000, 0x7F800000, 0x7F800000, 0x7F800000,
    0x7F800000, 0x7F800000, 0x7FC00000]>
memref.global "private" constant @want13 : memref<37xf32> = dense<[0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000,
    0x7FC00000, 0x7FC00000, 0x7FC00000, 0.0, 0.0, 1.0, 0.0, 0x7F800000, 0x7FC00000, 0.0, -0.0, 1.0, -0.0, 0x7F800000,
    0x7FC00000, 1.0, 1.0, 1.0, 1.0, 0x7F800000, 0x7FC00000, 0.0, -0.0, 1.0, 0xFF800000, 0x7F800000, 0x7FC00000,
    0x7F800000, 0x7F800000, 0x7F800000, 0x7F800000, 0x7F800000, 0x7FC00000]>
memref.global "private" constant @want14 : memref<37xf32> = dense<[0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000,
    0x7FC00000, 0x7FC00000, 0.0, 0.0, 0.0, 1.0, 0.0, 0x7F800000, -0.0, -0.0, -0.0, 1.0, -0.0, 0x7F800000, 1.0, 1.0, 1.0,
    1.0, 1.0, 0x7F800000, 0xFF800000, 0.0, -0.0, 1.0, 0xFF800000, 0x7F800000, 0x7F800000, 0x7F800000, 0x7F800000,
    0x7F800000, 0x7F800000, 0x7F800000, 0x7FC00000]>

// Harness: the public globals @inN and hide_* are opaque to the optimiser; check_* compares shapes and bits
// (any NaN matches any NaN) and keeps the first failing code.
func.func private @check_f32(%got: f32, %want: f32, %code: i32, %status: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %g = arith.bitcast %got : f32 to i32
  %w = arith.bitcast %want : f32 to i32
  %bits = arith.cmpi eq, %g, %w : i32
  %got_nan = arith.cmpf uno, %got, %got : f32
  %want_nan = arith.cmpf uno, %want, %want : f32
  %nans = arith.andi %got_nan, %want_nan : i1
  %same = arith.ori %bits, %nans : i1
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
func.func private @check_tensor_1d_f32(%got: tensor<?xf32>, %want: memref<?xf32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<?xf32>
  %d0 = tensor.dim %got, %c0 : tensor<?xf32>
  %t0 = func.call @check_index(%d0, %n0, %code, %status) : (index, index, i32, i32) -> i32
  %m0 = arith.minsi %d0, %n0 : index
  %r0 = scf.for %i0 = %c0 to %m0 step %c1 iter_args(%s0 = %t0) -> (i32) {
    %g = tensor.extract %got[%i0] : tensor<?xf32>
    %w = memref.load %want[%i0] : memref<?xf32>
    %r1 = func.call @check_f32(%g, %w, %code, %s0) : (f32, f32, i32, i32) -> i32
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
llvm.mlir.global internal @cell_f32(0.0 : f32) : f32
func.func private @hide_f32(%v: f32) -> f32 {
  %p = llvm.mlir.addressof @cell_f32 : !llvm.ptr
  llvm.store volatile %v, %p : f32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> f32
  return %r : f32
}
