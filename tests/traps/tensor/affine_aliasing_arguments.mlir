// Two memref arguments may be the same buffer or overlap, so loops over them keep their scalar order.
// RUN: stratir run %s
// RUN: stratir run -O %s
!m = memref<67xi32>
!v = memref<60xi32, strided<[1], offset: ?>>
func.func @add_one(%from: !v, %to: !v) attributes {no_inline} {
  %k1 = arith.constant 1 : i32
  affine.for %i = 0 to 60 {
    %x = affine.load %from[%i] : !v
    %y = arith.addi %x, %k1 : i32
    affine.store %y, %to[%i] : !v
  }
  return
}
func.func @overlapping(%a: !m, %p: index, %q: index) {
  %from = memref.subview %a[%p] [60] [1] : !m to !v
  %to = memref.subview %a[%q] [60] [1] : !m to !v
  func.call @add_one(%from, %to) : (!v, !v) -> ()
  return
}
func.func @accumulate(%a: !m, %sum: !m) attributes {no_inline} {
  affine.for %i = 0 to 67 {
    %x = affine.load %a[%i] : !m
    %s = affine.load %sum[40] : !m
    %n = arith.addi %s, %x : i32
    affine.store %n, %sum[40] : !m
  }
  return
}
func.func @store_store_load(%a: !m, %b: !m) -> i32 attributes {no_inline} {
  %k500 = arith.constant 500 : i32
  %k600 = arith.constant 600 : i32
  affine.store %k500, %a[2] : !m
  affine.store %k600, %b[2] : !m
  %r = affine.load %a[2] : !m
  return %r : i32
}
func.func @reverse_through_temporary(%from: !m, %to: !m) attributes {no_inline} {
  %t = memref.alloc() : !m
  affine.for %i = 0 to 67 {
    %x = affine.load %from[%i] : !m
    affine.store %x, %t[%i] : !m
  }
  affine.for %i = 0 to 67 {
    %x = affine.load %t[66 - %i] : !m
    affine.store %x, %to[%i] : !m
  }
  return
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1 = memref.get_global @in1 : memref<67xi32>
  %h2_value = arith.constant 0 : index
  %h2 = func.call @hide_index(%h2_value) : (index) -> index
  %h3_value = arith.constant 1 : index
  %h3 = func.call @hide_index(%h3_value) : (index) -> index
  func.call @overlapping(%in1, %h2, %h3) : (!m, index, index) -> ()
  %want10 = memref.get_global @want10 : memref<67xi32>
  %as5 = memref.cast %in1 : memref<67xi32> to memref<?xi32>
  %as6 = memref.cast %want10 : memref<67xi32> to memref<?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_memref_1d_i32(%as5, %as6, %code10, %ok) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in7 = memref.get_global @in7 : memref<67xi32>
  %h8_value = arith.constant 2 : index
  %h8 = func.call @hide_index(%h8_value) : (index) -> index
  %h9_value = arith.constant 7 : index
  %h9 = func.call @hide_index(%h9_value) : (index) -> index
  func.call @overlapping(%in7, %h8, %h9) : (!m, index, index) -> ()
  %want11 = memref.get_global @want11 : memref<67xi32>
  %as11 = memref.cast %in7 : memref<67xi32> to memref<?xi32>
  %as12 = memref.cast %want11 : memref<67xi32> to memref<?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_memref_1d_i32(%as11, %as12, %code11, %s10) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in13 = memref.get_global @in13 : memref<67xi32>
  %h14_value = arith.constant 5 : index
  %h14 = func.call @hide_index(%h14_value) : (index) -> index
  %h15_value = arith.constant 2 : index
  %h15 = func.call @hide_index(%h15_value) : (index) -> index
  func.call @overlapping(%in13, %h14, %h15) : (!m, index, index) -> ()
  %want12 = memref.get_global @want12 : memref<67xi32>
  %as17 = memref.cast %in13 : memref<67xi32> to memref<?xi32>
  %as18 = memref.cast %want12 : memref<67xi32> to memref<?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_memref_1d_i32(%as17, %as18, %code12, %s11) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in19 = memref.get_global @in19 : memref<67xi32>
  func.call @accumulate(%in19, %in19) : (!m, !m) -> ()
  %want13 = memref.get_global @want13 : memref<67xi32>
  %as21 = memref.cast %in19 : memref<67xi32> to memref<?xi32>
  %as22 = memref.cast %want13 : memref<67xi32> to memref<?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_memref_1d_i32(%as21, %as22, %code13, %s12) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %r23 = func.call @store_store_load(%in19, %in19) : (!m, !m) -> i32
  %want14 = arith.constant 600 : i32
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i32(%r23, %want14, %code14, %s13) : (i32, i32, i32, i32) -> i32
  %in24 = memref.get_global @in24 : memref<67xi32>
  func.call @reverse_through_temporary(%in24, %in24) : (!m, !m) -> ()
  %want15 = memref.get_global @want15 : memref<67xi32>
  %as26 = memref.cast %in24 : memref<67xi32> to memref<?xi32>
  %as27 = memref.cast %want15 : memref<67xi32> to memref<?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_memref_1d_i32(%as26, %as27, %code15, %s14) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  return %s15 : i32
}

memref.global @in1 : memref<67xi32> = dense<[80, -83, 99, 5, -50, 95, -96, 98, 82, 61, 74, 93, 7, 43, 74, -98, 79, 39,
    57, 25, 57, -38, -85, 47, -48, 45, -83, -85, 46, 93, -62, 94, 6, 82, -77, 4, -77, 64, 86, 46, -2, -50, -71, 57, 16,
    27, 93, 86, 92, 10, 57, 23, 70, 42, 7, -90, 14, -41, -79, -67, -10, -76, 27, -90, -93, -29, -31]>
memref.global "private" constant @want10 : memref<67xi32> = dense<[80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92,
    93, 94, 95, 96, 97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116,
    117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127, 128, 129, 130, 131, 132, 133, 134, 135, 136, 137, 138, 139,
    140, -76, 27, -90, -93, -29, -31]>
memref.global @in7 : memref<67xi32> = dense<[-80, 37, -67, 67, -18, -63, 25, 0, 15, 65, -87, 15, -87, -17, 38, 1, 59,
    -65, -53, -2, 59, 80, 6, -16, -59, -51, -9, 22, 76, 61, -6, -67, -19, 11, -30, 42, -21, 5, -79, -73, 51, 76, -8,
    -62, 40, -34, 55, -19, -77, 59, -47, -26, 60, -87, -50, 67, 69, 89, 16, -57, -53, 42, -2, -8, 12, 9, -61]>
memref.global "private" constant @want11 : memref<67xi32> = dense<[-80, 37, -67, 67, -18, -63, 25, -66, 68, -17, -62,
    26, -65, 69, -16, -61, 27, -64, 70, -15, -60, 28, -63, 71, -14, -59, 29, -62, 72, -13, -58, 30, -61, 73, -12, -57,
    31, -60, 74, -11, -56, 32, -59, 75, -10, -55, 33, -58, 76, -9, -54, 34, -57, 77, -8, -53, 35, -56, 78, -7, -52, 36,
    -55, 79, -6, -51, 37]>
memref.global @in13 : memref<67xi32> = dense<[19, 5, -45, -76, 54, -8, -80, 49, -93, -5, -11, 67, -22, -7, -79, -78, 54,
    -12, 92, -95, 71, 14, 50, -42, -78, -4, 25, 97, -80, -14, 40, 73, -4, -64, 13, -48, 75, -83, -28, 32, -19, 50, 23,
    -20, -48, -19, -46, 1, 17, 33, -12, 32, 72, -83, -79, -57, -55, -13, 37, -91, 86, 32, 7, 88, -67, -2, 28]>
memref.global "private" constant @want12 : memref<67xi32> = dense<[19, 5, -7, -79, 50, -92, -4, -10, 68, -21, -6, -78,
    -77, 55, -11, 93, -94, 72, 15, 51, -41, -77, -3, 26, 98, -79, -13, 41, 74, -3, -63, 14, -47, 76, -82, -27, 33, -18,
    51, 24, -19, -47, -18, -45, 2, 18, 34, -11, 33, 73, -82, -78, -56, -54, -12, 38, -90, 87, 33, 8, 89, -66, 7, 88,
    -67, -2, 28]>
memref.global @in19 : memref<67xi32> = dense<[-20, 60, 16, 72, -31, -52, -91, -30, -48, 76, -17, -59, 37, -77, -59, 61,
    5, 13, 37, 27, 80, 37, 18, -17, 23, 59, 33, 67, 53, 5, 20, -66, 37, 8, -38, 24, -43, 52, -14, 4, 48, -93, -70, 29,
    40, 66, -60, -48, 80, 29, -76, -80, 44, 68, -41, -30, -55, -48, 49, -96, 55, -21, 1, -74, -63, -78, 95]>
memref.global "private" constant @want13 : memref<67xi32> = dense<[-20, 60, 16, 72, -31, -52, -91, -30, -48, 76, -17,
    -59, 37, -77, -59, 61, 5, 13, 37, 27, 80, 37, 18, -17, 23, 59, 33, 67, 53, 5, 20, -66, 37, 8, -38, 24, -43, 52, -14,
    4, 243, -93, -70, 29, 40, 66, -60, -48, 80, 29, -76, -80, 44, 68, -41, -30, -55, -48, 49, -96, 55, -21, 1, -74, -63,
    -78, 95]>
memref.global @in24 : memref<67xi32> = dense<[-24, 83, 64, -19, 95, -55, 59, -15, 52, -78, -76, -55, -44, 3, 24, -45,
    -9, -20, 86, 15, 71, 99, 54, 39, 28, 84, -51, 0, -76, -5, -99, -97, 54, -48, 20, -91, 11, 60, -67, -32, -38, 97, 21,
    -98, 51, 12, -52, -34, 42, 96, 71, 57, 43, 21, -59, 82, -38, 95, 26, -67, -10, 93, 37, 51, 46, -85, -32]>
memref.global "private" constant @want15 : memref<67xi32> = dense<[-32, -85, 46, 51, 37, 93, -10, -67, 26, 95, -38, 82,
    -59, 21, 43, 57, 71, 96, 42, -34, -52, 12, 51, -98, 21, 97, -38, -32, -67, 60, 11, -91, 20, -48, 54, -97, -99, -5,
    -76, 0, -51, 84, 28, 39, 54, 99, 71, 15, 86, -20, -9, -45, 24, 3, -44, -55, -76, -78, 52, -15, 59, -55, 95, -19, 64,
    83, -24]>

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
func.func private @check_memref_1d_i32(%got: memref<?xi32>, %want: memref<?xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<?xi32>
  %d0 = memref.dim %got, %c0 : memref<?xi32>
  %t0 = func.call @check_index(%d0, %n0, %code, %status) : (index, index, i32, i32) -> i32
  %m0 = arith.minsi %d0, %n0 : index
  %r0 = scf.for %i0 = %c0 to %m0 step %c1 iter_args(%s0 = %t0) -> (i32) {
    %g = memref.load %got[%i0] : memref<?xi32>
    %w = memref.load %want[%i0] : memref<?xi32>
    %r1 = func.call @check_i32(%g, %w, %code, %s0) : (i32, i32, i32, i32) -> i32
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
