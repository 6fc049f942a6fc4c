// create_mask clamps each bound to its dimension, however large or negative, and masked-off lanes keep their old value.
// RUN: stratir run %s
// RUN: stratir run -O %s
!k = vector<3x5xi1>
func.func @folded(%n: index) -> (!k, vector<5xi1>, vector<5x3xi1>, vector<2x2xi1>) {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %cm1 = arith.constant -1 : index
  %none = vector.create_mask %cm1, %c4 : !k
  %m = vector.create_mask %c2, %n : !k
  %row = vector.extract %m[2] : vector<5xi1> from !k
  %t = vector.transpose %m, [1, 0] : !k to vector<5x3xi1>
  %c = vector.constant_mask [2, 3] : !k
  %s = vector.extract_strided_slice %c {offsets = [1, 2], sizes = [2, 2], strides = [1, 1]} : !k to vector<2x2xi1>
  return %none, %row, %t, %s : !k, vector<5xi1>, vector<5x3xi1>, vector<2x2xi1>
}
func.func @tail(%a: memref<?xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %ones = arith.constant dense<1000> : vector<16xi32>
  scf.for %i = %c0 to %n step %c16 {
    %left = arith.subi %n, %i : index
    %m = vector.create_mask %left : vector<16xi1>
    %v = vector.maskedload %a[%i], %m, %ones : memref<?xi32>, vector<16xi1>, vector<16xi32> into vector<16xi32>
    %w = arith.addi %v, %ones : vector<16xi32>
    vector.maskedstore %a[%i], %m, %w : memref<?xi32>, vector<16xi1>, vector<16xi32>
  }
  return
}
func.func @plane(%rows: index, %columns: index) -> !k {
  %m = vector.create_mask %rows, %columns : !k
  return %m : !k
}
func.func @line(%n: index) -> vector<13xi1> {
  %m = vector.create_mask %n : vector<13xi1>
  return %m : vector<13xi1>
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %h1_value = arith.constant 4 : index
  %h1 = func.call @hide_index(%h1_value) : (index) -> index
  %r2:4 = func.call @folded(%h1) : (index) -> (!k, vector<5xi1>, vector<5x3xi1>, vector<2x2xi1>)
  %flat3 = vector.shape_cast %r2#0 : vector<3x5xi1> to vector<15xi1>
  %want10 = memref.get_global @want10 : memref<15xi1>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_vector_15_i1(%flat3, %want10, %code10, %ok) : (vector<15xi1>, memref<15xi1>, i32, i32) -> i32
  %want11 = memref.get_global @want11 : memref<5xi1>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_vector_5_i1(%r2#1, %want11, %code11, %s10) : (vector<5xi1>, memref<5xi1>, i32, i32) -> i32
  %flat4 = vector.shape_cast %r2#2 : vector<5x3xi1> to vector<15xi1>
  %want12 = memref.get_global @want12 : memref<15xi1>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_vector_15_i1(%flat4, %want12, %code12, %s11) : (vector<15xi1>, memref<15xi1>, i32, i32) -> i32
  %flat5 = vector.shape_cast %r2#3 : vector<2x2xi1> to vector<4xi1>
  %want13 = memref.get_global @want13 : memref<4xi1>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_vector_4_i1(%flat5, %want13, %code13, %s12) : (vector<4xi1>, memref<4xi1>, i32, i32) -> i32
  %in6 = memref.get_global @in6 : memref<48xi32>
  %as7 = memref.cast %in6 : memref<48xi32> to memref<?xi32>
  %h8_value = arith.constant 37 : index
  %h8 = func.call @hide_index(%h8_value) : (index) -> index
  func.call @tail(%as7, %h8) : (memref<?xi32>, index) -> ()
  %want14 = memref.get_global @want14 : memref<48xi32>
  %as10 = memref.cast %in6 : memref<48xi32> to memref<?xi32>
  %as11 = memref.cast %want14 : memref<48xi32> to memref<?xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_memref_1d_i32(%as10, %as11, %code14, %s13) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %h12_value = arith.constant 2 : index
  %h12 = func.call @hide_index(%h12_value) : (index) -> index
  %h13_value = arith.constant 9 : index
  %h13 = func.call @hide_index(%h13_value) : (index) -> index
  %r14 = func.call @plane(%h12, %h13) : (index, index) -> !k
  %flat15 = vector.shape_cast %r14 : vector<3x5xi1> to vector<15xi1>
  %want15 = memref.get_global @want15 : memref<15xi1>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_vector_15_i1(%flat15, %want15, %code15, %s14) : (vector<15xi1>, memref<15xi1>, i32, i32) -> i32
  %h16_value = arith.constant 7 : index
  %h16 = func.call @hide_index(%h16_value) : (index) -> index
  %h17_value = arith.constant 1 : index
  %h17 = func.call @hide_index(%h17_value) : (index) -> index
  %r18 = func.call @plane(%h16, %h17) : (index, index) -> !k
  %flat19 = vector.shape_cast %r18 : vector<3x5xi1> to vector<15xi1>
  %want16 = memref.get_global @want16 : memref<15xi1>
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_vector_15_i1(%flat19, %want16, %code16, %s15) : (vector<15xi1>, memref<15xi1>, i32, i32) -> i32
  %h20_value = arith.constant -1 : index
  %h20 = func.call @hide_index(%h20_value) : (index) -> index
  %h21_value = arith.constant 3 : index
  %h21 = func.call @hide_index(%h21_value) : (index) -> index
  %r22 = func.call @plane(%h20, %h21) : (index, index) -> !k
  %flat23 = vector.shape_cast %r22 : vector<3x5xi1> to vector<15xi1>
  %want17 = memref.get_global @want17 : memref<15xi1>
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_vector_15_i1(%flat23, %want17, %code17, %s16) : (vector<15xi1>, memref<15xi1>, i32, i32) -> i32
  %h24_value = arith.constant 5 : index
  %h24 = func.call @hide_index(%h24_value) : (index) -> index
  %r25 = func.call @line(%h24) : (index) -> vector<13xi1>
  %want18 = memref.get_global @want18 : memref<13xi1>
  %code18 = arith.constant 18 : i32
  %s18 = func.call @check_vector_13_i1(%r25, %want18, %code18, %s17) : (vector<13xi1>, memref<13xi1>, i32, i32) -> i32
  %h26_value = arith.constant -3 : index
  %h26 = func.call @hide_index(%h26_value) : (index) -> index
  %r27 = func.call @line(%h26) : (index) -> vector<13xi1>
  %want19 = memref.get_global @want19 : memref<13xi1>
  %code19 = arith.constant 19 : i32
  %s19 = func.call @check_vector_13_i1(%r27, %want19, %code19, %s18) : (vector<13xi1>, memref<13xi1>, i32, i32) -> i32
  %h28_value = arith.constant 256 : index
  %h28 = func.call @hide_index(%h28_value) : (index) -> index
  %r29 = func.call @line(%h28) : (index) -> vector<13xi1>
  %want20 = memref.get_global @want20 : memref<13xi1>
  %code20 = arith.constant 20 : i32
  %s20 = func.call @check_vector_13_i1(%r29, %want20, %code20, %s19) : (vector<13xi1>, memref<13xi1>, i32, i32) -> i32
  %h30_value = arith.constant 4294967298 : index
  %h30 = func.call @hide_index(%h30_value) : (index) -> index
  %r31 = func.call @line(%h30) : (index) -> vector<13xi1>
  %want21 = memref.get_global @want21 : memref<13xi1>
  %code21 = arith.constant 21 : i32
  %s21 = func.call @check_vector_13_i1(%r31, %want21, %code21, %s20) : (vector<13xi1>, memref<13xi1>, i32, i32) -> i32
  %h32_value = arith.constant -4294967292 : index
  %h32 = func.call @hide_index(%h32_value) : (index) -> index
  %r33 = func.call @line(%h32) : (index) -> vector<13xi1>
  %want22 = memref.get_global @want22 : memref<13xi1>
  %code22 = arith.constant 22 : i32
  %s22 = func.call @check_vector_13_i1(%r33, %want22, %code22, %s21) : (vector<13xi1>, memref<13xi1>, i32, i32) -> i32
  return %s22 : i32
}

memref.global "private" constant @want10 : memref<15xi1> = dense<false>
memref.global "private" constant @want11 : memref<5xi1> = dense<false>
memref.global "private" constant @want12 : memref<15xi1> = dense<[true, true, false, true, true, false, true, true,
    false, true, true, false, false, false, false]>
memref.global "private" constant @want13 : memref<4xi1> = dense<[true, false, false, false]>
memref.global @in6 : memref<48xi32> = dense<[12, -92, -44, -63, -41, -13, 57, 59, 29, 69, 16, 26, 34, 16, 56, -40, -38,
    14, -50, -31, -49, 18, -49, 70, 16, -61, -24, 41, 60, 62, 31, 90, -29, -31, 86, -31, 53, -59, -69, 55, 91, -87, 90,
    -83, 98, -20, -89, -1]>
memref.global "private" constant @want14 : memref<48xi32> = dense<[1012, 908, 956, 937, 959, 987, 1057, 1059, 1029,
    1069, 1016, 1026, 1034, 1016, 1056, 960, 962, 1014, 950, 969, 951, 1018, 951, 1070, 1016, 939, 976, 1041, 1060,
    1062, 1031, 1090, 971, 969, 1086, 969, 1053, -59, -69, 55, 91, -87, 90, -83, 98, -20, -89, -1]>
memref.global "private" constant @want15 : memref<15xi1> = dense<[true, true, true, true, true, true, true, true, true,
    true, false, false, false, false, false]>
memref.global "private" constant @want16 : memref<15xi1> = dense<[true, false, false, false, false, true, false, false,
    false, false, true, false, false, false, false]>
memref.global "private" constant @want17 : memref<15xi1> = dense<false>
memref.global "private" constant @want18 : memref<13xi1> = dense<[true, true, true, true, true, false, false, false,
    false, false, false, false, false]>
memref.global "private" constant @want19 : memref<13xi1> = dense<false>
memref.global "private" constant @want20 : memref<13xi1> = dense<true>
memref.global "private" constant @want21 : memref<13xi1> = dense<true>
memref.global "private" constant @want22 : memref<13xi1> = dense<false>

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
func.func private @check_i1(%got: i1, %want: i1, %code: i32, %status: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.cmpi eq, %got, %want : i1
  %now = arith.select %same, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
func.func private @check_vector_15_i1(%got: vector<15xi1>, %want: memref<15xi1>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<15xi1>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%s0 = %status) -> (i32) {
    %g = vector.extract %got[%i0] : i1 from vector<15xi1>
    %w = memref.load %want[%i0] : memref<15xi1>
    %r1 = func.call @check_i1(%g, %w, %code, %s0) : (i1, i1, i32, i32) -> i32
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
func.func private @check_vector_5_i1(%got: vector<5xi1>, %want: memref<5xi1>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<5xi1>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%s0 = %status) -> (i32) {
    %g = vector.extract %got[%i0] : i1 from vector<5xi1>
    %w = memref.load %want[%i0] : memref<5xi1>
    %r1 = func.call @check_i1(%g, %w, %code, %s0) : (i1, i1, i32, i32) -> i32
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
func.func private @check_vector_4_i1(%got: vector<4xi1>, %want: memref<4xi1>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<4xi1>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%s0 = %status) -> (i32) {
    %g = vector.extract %got[%i0] : i1 from vector<4xi1>
    %w = memref.load %want[%i0] : memref<4xi1>
    %r1 = func.call @check_i1(%g, %w, %code, %s0) : (i1, i1, i32, i32) -> i32
    scf.yield %r1 : i32
  }
  return %r0 : i32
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
func.func private @check_vector_13_i1(%got: vector<13xi1>, %want: memref<13xi1>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<13xi1>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%s0 = %status) -> (i32) {
    %g = vector.extract %got[%i0] : i1 from vector<13xi1>
    %w = memref.load %want[%i0] : memref<13xi1>
    %r1 = func.call @check_i1(%g, %w, %code, %s0) : (i1, i1, i32, i32) -> i32
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
