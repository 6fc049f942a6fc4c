// Gather, scatter, expand and compress add the base offset, skip masked lanes entirely, and are contiguous only when they are.
// RUN: stratir run %s
// RUN: stratir run -O %s
!m = memref<37xi32>
!v = vector<8xi32>
!k = vector<8xi1>
func.func @gather(%a: !m, %base: index, %at: !v, %mask: !k, %else: !v) -> !v {
  %r = vector.gather %a[%base] [%at], %mask, %else : !m, !v, !k, !v into !v
  return %r : !v
}
func.func @nearly_contiguous(%a: !m, %mask: !k, %else: !v) -> (!v, !v) {
  %c3 = arith.constant 3 : index
  %from_one = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 8]> : !v
  %swapped = arith.constant dense<[0, 1, 2, 4, 3, 5, 6, 7]> : !v
  %r = vector.gather %a[%c3] [%from_one], %mask, %else : !m, !v, !k, !v into !v
  %s = vector.gather %a[%c3] [%swapped], %mask, %else : !m, !v, !k, !v into !v
  return %r, %s : !v, !v
}
func.func @in_a_row(%a: memref<3x11xi32>, %i: index, %at: vector<2x3xindex>, %mask: vector<2x3xi1>, %else: vector<2x3xi32>) -> vector<2x3xi32> {
  %c1 = arith.constant 1 : index
  %r = vector.gather %a[%i, %c1] [%at], %mask, %else : memref<3x11xi32>, vector<2x3xindex>, vector<2x3xi1>, vector<2x3xi32> into vector<2x3xi32>
  return %r : vector<2x3xi32>
}
func.func @scatter(%a: !m, %base: index, %at: !v, %mask: !k, %v: !v) -> (i32, i32) {
  %c14 = arith.constant 14 : index
  %before = memref.load %a[%c14] : !m
  vector.scatter %a[%base] [%at], %mask, %v : !m, !v, !k, !v
  %after = memref.load %a[%c14] : !m
  return %before, %after : i32, i32
}
func.func @expand_and_compress(%a: !m, %mask: !k, %v: !v) -> !v {
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %r = vector.expandload %a[%c32], %mask, %v : !m, !k, !v into !v
  vector.compressstore %a[%c2], %mask, %v : !m, !k, !v
  return %r : !v
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %first = arith.constant 0 : index
  %in1 = memref.get_global @in1 : memref<37xi32>
  %h2_value = arith.constant 5 : index
  %h2 = func.call @hide_index(%h2_value) : (index) -> index
  %in3_buffer = memref.get_global @in3 : memref<8xi32>
  %in3 = vector.load %in3_buffer[%first] : memref<8xi32>, vector<8xi32>
  %in4_buffer = memref.get_global @in4 : memref<8xi8>
  %in4_0 = vector.load %in4_buffer[%first] : memref<8xi8>, vector<8xi8>
  %in4 = arith.trunci %in4_0 : vector<8xi8> to vector<8xi1>
  %in5_buffer = memref.get_global @in5 : memref<8xi32>
  %in5 = vector.load %in5_buffer[%first] : memref<8xi32>, vector<8xi32>
  %r6 = func.call @gather(%in1, %h2, %in3, %in4, %in5) : (!m, index, !v, !k, !v) -> !v
  %want10 = memref.get_global @want10 : memref<8xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_vector_8_i32(%r6, %want10, %code10, %ok) : (vector<8xi32>, memref<8xi32>, i32, i32) -> i32
  %r7:2 = func.call @nearly_contiguous(%in1, %in4, %in5) : (!m, !k, !v) -> (!v, !v)
  %want11 = memref.get_global @want11 : memref<8xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_vector_8_i32(%r7#0, %want11, %code11, %s10) : (vector<8xi32>, memref<8xi32>, i32, i32) -> i32
  %want12 = memref.get_global @want12 : memref<8xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_vector_8_i32(%r7#1, %want12, %code12, %s11) : (vector<8xi32>, memref<8xi32>, i32, i32) -> i32
  %in8 = memref.get_global @in8 : memref<3x11xi32>
  %h9_value = arith.constant 2 : index
  %h9 = func.call @hide_index(%h9_value) : (index) -> index
  %in10_buffer = memref.get_global @in10 : memref<6xindex>
  %in10_0 = vector.load %in10_buffer[%first] : memref<6xindex>, vector<6xindex>
  %in10 = vector.shape_cast %in10_0 : vector<6xindex> to vector<2x3xindex>
  %in11_buffer = memref.get_global @in11 : memref<6xi8>
  %in11_0 = vector.load %in11_buffer[%first] : memref<6xi8>, vector<6xi8>
  %in11_1 = arith.trunci %in11_0 : vector<6xi8> to vector<6xi1>
  %in11 = vector.shape_cast %in11_1 : vector<6xi1> to vector<2x3xi1>
  %in12_buffer = memref.get_global @in12 : memref<6xi32>
  %in12_0 = vector.load %in12_buffer[%first] : memref<6xi32>, vector<6xi32>
  %in12 = vector.shape_cast %in12_0 : vector<6xi32> to vector<2x3xi32>
  %r13 = func.call @in_a_row(%in8, %h9, %in10, %in11, %in12) : (memref<3x11xi32>, index, vector<2x3xindex>, vector<2x3xi1>, vector<2x3xi32>) -> vector<2x3xi32>
  %flat14 = vector.shape_cast %r13 : vector<2x3xi32> to vector<6xi32>
  %want13 = memref.get_global @want13 : memref<6xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_vector_6_i32(%flat14, %want13, %code13, %s12) : (vector<6xi32>, memref<6xi32>, i32, i32) -> i32
  %h15_value = arith.constant 5 : index
  %h15 = func.call @hide_index(%h15_value) : (index) -> index
  %r16:2 = func.call @scatter(%in1, %h15, %in3, %in4, %in5) : (!m, index, !v, !k, !v) -> (i32, i32)
  %want14 = arith.constant -56 : i32
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i32(%r16#0, %want14, %code14, %s13) : (i32, i32, i32, i32) -> i32
  %want15 = arith.constant 519 : i32
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_i32(%r16#1, %want15, %code15, %s14) : (i32, i32, i32, i32) -> i32
  %want16 = memref.get_global @want16 : memref<37xi32>
  %as17 = memref.cast %in1 : memref<37xi32> to memref<?xi32>
  %as18 = memref.cast %want16 : memref<37xi32> to memref<?xi32>
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_memref_1d_i32(%as17, %as18, %code16, %s15) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %r19 = func.call @expand_and_compress(%in1, %in4, %in5) : (!m, !k, !v) -> !v
  %want17 = memref.get_global @want17 : memref<8xi32>
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_vector_8_i32(%r19, %want17, %code17, %s16) : (vector<8xi32>, memref<8xi32>, i32, i32) -> i32
  %want18 = memref.get_global @want18 : memref<37xi32>
  %as20 = memref.cast %in1 : memref<37xi32> to memref<?xi32>
  %as21 = memref.cast %want18 : memref<37xi32> to memref<?xi32>
  %code18 = arith.constant 18 : i32
  %s18 = func.call @check_memref_1d_i32(%as20, %as21, %code18, %s17) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  return %s18 : i32
}

memref.global @in1 : memref<37xi32> = dense<[94, 87, -73, 3, 18, 89, -81, -40, 7, 79, -24, 65, 7, -97, -56, 95, 3, 18,
    86, -89, 36, -52, 58, -75, 64, -19, 85, 82, -74, -73, 16, -29, 31, -70, 36, -59, -42]>
memref.global @in3 : memref<8xi32> = dense<[9, 1073741824, 0, 31, 4, -1073741824, 9, 17]>
memref.global @in4 : memref<8xi8> = dense<[1, 0, 1, 1, 1, 0, 0, 1]>
memref.global @in5 : memref<8xi32> = dense<[519, 522, 546, 556, 585, 567, 589, 525]>
memref.global "private" constant @want10 : memref<8xi32> = dense<[-56, 522, 89, -42, 79, 567, 589, 58]>
memref.global "private" constant @want11 : memref<8xi32> = dense<[18, 522, -81, -40, 7, 567, 589, 65]>
memref.global "private" constant @want12 : memref<8xi32> = dense<[3, 522, 89, -40, -81, 567, 589, -24]>
memref.global @in8 : memref<3x11xi32> = dense<[[38, -79, -57, 2, 31, 38, -60, 52, -68, -94, -51], [-8, -41, -89, 34, -2,
    63, 14, -37, -60, 36, -19], [-88, -53, -3, -17, -27, -8, 57, -22, 74, -58, -27]]>
memref.global @in10 : memref<6xindex> = dense<[9, 0, 4, 4, 7, 2]>
memref.global @in11 : memref<6xi8> = dense<[1, 1, 0, 1, 0, 1]>
memref.global @in12 : memref<6xi32> = dense<[38, -95, -87, 5, -47, 86]>
memref.global "private" constant @want13 : memref<6xi32> = dense<[-27, -53, -87, -8, -47, -17]>
memref.global "private" constant @want16 : memref<37xi32> = dense<[94, 87, -73, 3, 18, 546, -81, -40, 7, 585, -24, 65,
    7, -97, 519, 95, 3, 18, 86, -89, 36, -52, 525, -75, 64, -19, 85, 82, -74, -73, 16, -29, 31, -70, 36, -59, 556]>
memref.global "private" constant @want17 : memref<8xi32> = dense<[31, 522, -70, 36, -59, 567, 589, 556]>
memref.global "private" constant @want18 : memref<37xi32> = dense<[94, 87, 519, 546, 556, 585, 525, -40, 7, 585, -24,
    65, 7, -97, 519, 95, 3, 18, 86, -89, 36, -52, 525, -75, 64, -19, 85, 82, -74, -73, 16, -29, 31, -70, 36, -59, 556]>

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
func.func private @check_vector_6_i32(%got: vector<6xi32>, %want: memref<6xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<6xi32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%s0 = %status) -> (i32) {
    %g = vector.extract %got[%i0] : i32 from vector<6xi32>
    %w = memref.load %want[%i0] : memref<6xi32>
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
