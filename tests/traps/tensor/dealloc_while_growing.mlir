// Tensors that grow in scf.while, or are made in its test region, live until their last use and are freed once.
// RUN: stratir run %s
// RUN: stratir run -O %s
!d = tensor<?xi32>
func.func @grow(%a: !d, %limit: index) -> (!d, !d) {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %r:2 = scf.while (%x = %a) : (!d) -> (!d, !d) {
    %n = tensor.dim %x, %c0 : !d
    %go = arith.cmpi slt, %n, %limit : index
    %e = tensor.empty(%n) : !d
    %plus = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
        iterator_types = ["parallel"]} ins(%x : !d) outs(%e : !d) {
    ^bb0(%v: i32, %o: i32):
      %w = arith.addi %v, %k1 : i32
      linalg.yield %w : i32
    } -> !d
    scf.condition(%go) %x, %plus : !d, !d
  } do {
  ^bb0(%p: !d, %q: !d):
    %both = tensor.concat dim(0) %q, %p : (!d, !d) -> !d
    scf.yield %both : !d
  }
  return %r#0, %r#1 : !d, !d
}
func.func @shrink(%v: i32, %n: index) -> !d {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %full = tensor.generate %n {
  ^bb0(%i: index):
    %w = arith.index_cast %i : index to i32
    %x = arith.muli %w, %v : i32
    tensor.yield %x : i32
  } : !d
  %r = scf.while (%x = %full) : (!d) -> !d {
    %m = tensor.dim %x, %c0 : !d
    %go = arith.cmpi sgt, %m, %c5 : index
    scf.condition(%go) %x : !d
  } do {
  ^bb0(%p: !d):
    %m = tensor.dim %p, %c0 : !d
    %half = arith.divui %m, %c2 : index
    %odd = tensor.extract_slice %p[1] [%half] [2] : !d to !d
    scf.yield %odd : !d
  }
  return %r : !d
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<3xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<3xi32> to tensor<3xi32>
  %as2 = tensor.cast %in1 : tensor<3xi32> to tensor<?xi32>
  %h3_value = arith.constant 40 : index
  %h3 = func.call @hide_index(%h3_value) : (index) -> index
  %r4:2 = func.call @grow(%as2, %h3) : (!d, index) -> (!d, !d)
  %want10 = memref.get_global @want10 : memref<48xi32>
  %as5 = memref.cast %want10 : memref<48xi32> to memref<?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_1d_i32(%r4#0, %as5, %code10, %ok) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want11 = memref.get_global @want11 : memref<48xi32>
  %as6 = memref.cast %want11 : memref<48xi32> to memref<?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_1d_i32(%r4#1, %as6, %code11, %s10) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in7_buffer = memref.get_global @in7 : memref<3xi32>
  %in7 = bufferization.to_tensor %in7_buffer restrict writable : memref<3xi32> to tensor<3xi32>
  %as8 = tensor.cast %in7 : tensor<3xi32> to tensor<?xi32>
  %h9_value = arith.constant 2 : index
  %h9 = func.call @hide_index(%h9_value) : (index) -> index
  %r10:2 = func.call @grow(%as8, %h9) : (!d, index) -> (!d, !d)
  %want12 = memref.get_global @want12 : memref<3xi32>
  %as11 = memref.cast %want12 : memref<3xi32> to memref<?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_1d_i32(%r10#0, %as11, %code12, %s11) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want13 = memref.get_global @want13 : memref<3xi32>
  %as12 = memref.cast %want13 : memref<3xi32> to memref<?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_1d_i32(%r10#1, %as12, %code13, %s12) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %h13_value = arith.constant 3 : i32
  %h13 = func.call @hide_i32(%h13_value) : (i32) -> i32
  %h14_value = arith.constant 131 : index
  %h14 = func.call @hide_index(%h14_value) : (index) -> index
  %r15 = func.call @shrink(%h13, %h14) : (i32, index) -> !d
  %want14 = memref.get_global @want14 : memref<4xi32>
  %as16 = memref.cast %want14 : memref<4xi32> to memref<?xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_tensor_1d_i32(%r15, %as16, %code14, %s13) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %h17_value = arith.constant 3 : i32
  %h17 = func.call @hide_i32(%h17_value) : (i32) -> i32
  %h18_value = arith.constant 4 : index
  %h18 = func.call @hide_index(%h18_value) : (index) -> index
  %r19 = func.call @shrink(%h17, %h18) : (i32, index) -> !d
  %want15 = memref.get_global @want15 : memref<4xi32>
  %as20 = memref.cast %want15 : memref<4xi32> to memref<?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_tensor_1d_i32(%r19, %as20, %code15, %s14) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  return %s15 : i32
}

memref.global @in1 : memref<3xi32> = dense<[-75, 20, 46]>
memref.global "private" constant @want10 : memref<48xi32> = dense<[-71, 24, 50, -72, 23, 49, -72, 23, 49, -73, 22, 48,
    -72, 23, 49, -73, 22, 48, -73, 22, 48, -74, 21, 47, -72, 23, 49, -73, 22, 48, -73, 22, 48, -74, 21, 47, -73, 22, 48,
    -74, 21, 47, -74, 21, 47, -75, 20, 46]>
memref.global "private" constant @want11 : memref<48xi32> = dense<[-70, 25, 51, -71, 24, 50, -71, 24, 50, -72, 23, 49,
    -71, 24, 50, -72, 23, 49, -72, 23, 49, -73, 22, 48, -71, 24, 50, -72, 23, 49, -72, 23, 49, -73, 22, 48, -72, 23, 49,
    -73, 22, 48, -73, 22, 48, -74, 21, 47]>
memref.global @in7 : memref<3xi32> = dense<[-75, 20, 46]>
memref.global "private" constant @want12 : memref<3xi32> = dense<[-75, 20, 46]>
memref.global "private" constant @want13 : memref<3xi32> = dense<[-74, 21, 47]>
memref.global "private" constant @want14 : memref<4xi32> = dense<[93, 189, 285, 381]>
memref.global "private" constant @want15 : memref<4xi32> = dense<[0, 3, 6, 9]>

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
