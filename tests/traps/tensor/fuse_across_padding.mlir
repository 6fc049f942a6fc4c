// An elementwise op applies to the padding only when it comes after the pad, and a slice takes just its own part.
// RUN: stratir run %s
// RUN: stratir run -O %s
!t = tensor<37xi32>
!p = tensor<42xi32>
func.func @divide_then_pad(%a: !t) -> !p {
  %k0 = arith.constant 0 : i32
  %k10000 = arith.constant 10000 : i32
  %e = tensor.empty() : !t
  %q = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%a : !t) outs(%e : !t) {
  ^bb0(%x: i32, %o: i32):
    %y = arith.divsi %k10000, %x : i32
    linalg.yield %y : i32
  } -> !t
  %r = tensor.pad %q low[2] high[3] {
  ^bb0(%i: index):
    tensor.yield %k0 : i32
  } : !t to !p
  return %r : !p
}
func.func @pad_then_add(%a: !t) -> !p {
  %k0 = arith.constant 0 : i32
  %e = tensor.empty() : !p
  %p = tensor.pad %a low[2] high[3] {
  ^bb0(%i: index):
    tensor.yield %k0 : i32
  } : !t to !p
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%p : !p) outs(%e : !p) {
  ^bb0(%x: i32, %o: i32):
    %i_at = linalg.index 0 : index
    %i = arith.index_cast %i_at : index to i32
    %y = arith.addi %x, %i : i32
    linalg.yield %y : i32
  } -> !p
  return %r : !p
}
func.func @index_then_slice(%a: !t, %from: index) -> tensor<11xi32> {
  %e = tensor.empty() : !t
  %q = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%a : !t) outs(%e : !t) {
  ^bb0(%x: i32, %o: i32):
    %i_at = linalg.index 0 : index
    %i = arith.index_cast %i_at : index to i32
    %y = arith.muli %x, %i : i32
    linalg.yield %y : i32
  } -> !t
  %r = tensor.extract_slice %q[%from] [11] [3] : !t to tensor<11xi32>
  return %r : tensor<11xi32>
}
func.func @pad_of_fill(%v: i32, %w: i32) -> !p {
  %f_empty = tensor.empty() : !t
  %f = linalg.fill ins(%v : i32) outs(%f_empty : !t) -> !t
  %r = tensor.pad %f low[4] high[1] {
  ^bb0(%i: index):
    tensor.yield %w : i32
  } : !t to !p
  return %r : !p
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<37xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %r2 = func.call @divide_then_pad(%in1) : (!t) -> !p
  %want10 = memref.get_global @want10 : memref<42xi32>
  %as3 = tensor.cast %r2 : tensor<42xi32> to tensor<?xi32>
  %as4 = memref.cast %want10 : memref<42xi32> to memref<?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_1d_i32(%as3, %as4, %code10, %ok) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in5_buffer = memref.get_global @in5 : memref<37xi32>
  %in5 = bufferization.to_tensor %in5_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %r6 = func.call @pad_then_add(%in5) : (!t) -> !p
  %want11 = memref.get_global @want11 : memref<42xi32>
  %as7 = tensor.cast %r6 : tensor<42xi32> to tensor<?xi32>
  %as8 = memref.cast %want11 : memref<42xi32> to memref<?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_1d_i32(%as7, %as8, %code11, %s10) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in9_buffer = memref.get_global @in9 : memref<37xi32>
  %in9 = bufferization.to_tensor %in9_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %h10_value = arith.constant 4 : index
  %h10 = func.call @hide_index(%h10_value) : (index) -> index
  %r11 = func.call @index_then_slice(%in9, %h10) : (!t, index) -> tensor<11xi32>
  %want12 = memref.get_global @want12 : memref<11xi32>
  %as12 = tensor.cast %r11 : tensor<11xi32> to tensor<?xi32>
  %as13 = memref.cast %want12 : memref<11xi32> to memref<?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_1d_i32(%as12, %as13, %code12, %s11) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %h14_value = arith.constant 5 : i32
  %h14 = func.call @hide_i32(%h14_value) : (i32) -> i32
  %h15_value = arith.constant -6 : i32
  %h15 = func.call @hide_i32(%h15_value) : (i32) -> i32
  %r16 = func.call @pad_of_fill(%h14, %h15) : (i32, i32) -> !p
  %want13 = memref.get_global @want13 : memref<42xi32>
  %as17 = tensor.cast %r16 : tensor<42xi32> to tensor<?xi32>
  %as18 = memref.cast %want13 : memref<42xi32> to memref<?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_1d_i32(%as17, %as18, %code13, %s12) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  return %s13 : i32
}

memref.global @in1 : memref<37xi32> = dense<[19, 40, 20, 57, 19, 90, 51, 18, 87, 94, 48, 41, 6, 80, 59, 88, 48, 24, 12,
    86, 92, 52, 18, 64, 98, 72, 65, 25, 62, 62, 89, 91, 35, 98, 31, 77, 54]>
memref.global "private" constant @want10 : memref<42xi32> = dense<[0, 0, 526, 250, 500, 175, 526, 111, 196, 555, 114,
    106, 208, 243, 1666, 125, 169, 113, 208, 416, 833, 116, 108, 192, 555, 156, 102, 138, 153, 400, 161, 161, 112, 109,
    285, 102, 322, 129, 185, 0, 0, 0]>
memref.global @in5 : memref<37xi32> = dense<[19, 40, 20, 57, 19, 90, 51, 18, 87, 94, 48, 41, 6, 80, 59, 88, 48, 24, 12,
    86, 92, 52, 18, 64, 98, 72, 65, 25, 62, 62, 89, 91, 35, 98, 31, 77, 54]>
memref.global "private" constant @want11 : memref<42xi32> = dense<[0, 1, 21, 43, 24, 62, 25, 97, 59, 27, 97, 105, 60,
    54, 20, 95, 75, 105, 66, 43, 32, 107, 114, 75, 42, 89, 124, 99, 93, 54, 92, 93, 121, 124, 69, 133, 67, 114, 92, 39,
    40, 41]>
memref.global @in9 : memref<37xi32> = dense<[19, 40, 20, 57, 19, 90, 51, 18, 87, 94, 48, 41, 6, 80, 59, 88, 48, 24, 12,
    86, 92, 52, 18, 64, 98, 72, 65, 25, 62, 62, 89, 91, 35, 98, 31, 77, 54]>
memref.global "private" constant @want12 : memref<11xi32> = dense<[76, 126, 480, 1040, 768, 1634, 396, 1800, 1736, 2821,
    1054]>
memref.global "private" constant @want13 : memref<42xi32> = dense<[-6, -6, -6, -6, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5,
    5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, -6]>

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
llvm.mlir.global internal @cell_i32(0 : i32) : i32
func.func private @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  return %r : i32
}
