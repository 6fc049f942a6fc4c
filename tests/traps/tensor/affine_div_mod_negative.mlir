// floordiv rounds down, ceildiv up and mod is never negative, also when composed, simplified or divided by a symbol.
// RUN: stratir run %s
// RUN: stratir run -O %s
func.func @table(%out: memref<9x37xindex>) {
  affine.for %i = -18 to 19 {
    %v0 = affine.apply affine_map<(i) -> (i floordiv 4)>(%i)
    affine.store %v0, %out[0, %i + 18] : memref<9x37xindex>
    %v1 = affine.apply affine_map<(i) -> (i ceildiv 4)>(%i)
    affine.store %v1, %out[1, %i + 18] : memref<9x37xindex>
    %v2 = affine.apply affine_map<(i) -> (i mod 4)>(%i)
    affine.store %v2, %out[2, %i + 18] : memref<9x37xindex>
    %v3 = affine.apply affine_map<(i) -> ((i * 6 + 3) floordiv 4)>(%i)
    affine.store %v3, %out[3, %i + 18] : memref<9x37xindex>
    %v4 = affine.apply affine_map<(i) -> ((-i) floordiv 3 + i floordiv 3)>(%i)
    affine.store %v4, %out[4, %i + 18] : memref<9x37xindex>
    %v5 = affine.apply affine_map<(i) -> ((i mod 12) mod 8)>(%i)
    affine.store %v5, %out[5, %i + 18] : memref<9x37xindex>
    %v6 = affine.apply affine_map<(i) -> ((i floordiv 3) ceildiv 5)>(%i)
    affine.store %v6, %out[6, %i + 18] : memref<9x37xindex>
    %v7 = affine.apply affine_map<(i) -> (((i - (i + 2)) floordiv 8) mod 8 + i)>(%i)
    affine.store %v7, %out[7, %i + 18] : memref<9x37xindex>
    %v8 = affine.apply affine_map<(i) -> ((i * 4 + 2) ceildiv 4 - (i mod 6) floordiv 2)>(%i)
    affine.store %v8, %out[8, %i + 18] : memref<9x37xindex>
  }
  return
}
func.func @by_symbol(%x: index, %s: index) -> (index, index, index, index) {
  %f = affine.apply affine_map<(x)[s] -> (x floordiv s)>(%x)[%s]
  %c = affine.apply affine_map<(x)[s] -> (x ceildiv s)>(%x)[%s]
  %m = affine.apply affine_map<(x)[s] -> (x mod s)>(%x)[%s]
  %n = affine.apply affine_map<()[s] -> (((s * 3) ceildiv 2 + s * 7 + 1) ceildiv s)>()[%s]
  return %f, %c, %m, %n : index, index, index, index
}
func.func @rejoin(%hi: index, %lo: index) -> (index, index) {
  %flat = affine.linearize_index [%hi, %lo] by (5, 8) : index
  %r:2 = affine.delinearize_index %flat into (5, 8) : index, index
  return %r#0, %r#1 : index, index
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1 = memref.get_global @in1 : memref<9x37xindex>
  func.call @table(%in1) : (memref<9x37xindex>) -> ()
  %want10 = memref.get_global @want10 : memref<9x37xindex>
  %as3 = memref.cast %in1 : memref<9x37xindex> to memref<?x?xindex>
  %as4 = memref.cast %want10 : memref<9x37xindex> to memref<?x?xindex>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_memref_2d_index(%as3, %as4, %code10, %ok) : (memref<?x?xindex>, memref<?x?xindex>, i32, i32) -> i32
  %h5_value = arith.constant -7 : index
  %h5 = func.call @hide_index(%h5_value) : (index) -> index
  %h6_value = arith.constant 3 : index
  %h6 = func.call @hide_index(%h6_value) : (index) -> index
  %r7:4 = func.call @by_symbol(%h5, %h6) : (index, index) -> (index, index, index, index)
  %want11 = arith.constant -3 : index
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_index(%r7#0, %want11, %code11, %s10) : (index, index, i32, i32) -> i32
  %want12 = arith.constant -2 : index
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_index(%r7#1, %want12, %code12, %s11) : (index, index, i32, i32) -> i32
  %want13 = arith.constant 2 : index
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_index(%r7#2, %want13, %code13, %s12) : (index, index, i32, i32) -> i32
  %want14 = arith.constant 9 : index
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_index(%r7#3, %want14, %code14, %s13) : (index, index, i32, i32) -> i32
  %h8_value = arith.constant -12 : index
  %h8 = func.call @hide_index(%h8_value) : (index) -> index
  %h9_value = arith.constant 4 : index
  %h9 = func.call @hide_index(%h9_value) : (index) -> index
  %r10:4 = func.call @by_symbol(%h8, %h9) : (index, index) -> (index, index, index, index)
  %want15 = arith.constant -3 : index
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_index(%r10#0, %want15, %code15, %s14) : (index, index, i32, i32) -> i32
  %want16 = arith.constant -3 : index
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_index(%r10#1, %want16, %code16, %s15) : (index, index, i32, i32) -> i32
  %want17 = arith.constant 0 : index
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_index(%r10#2, %want17, %code17, %s16) : (index, index, i32, i32) -> i32
  %want18 = arith.constant 9 : index
  %code18 = arith.constant 18 : i32
  %s18 = func.call @check_index(%r10#3, %want18, %code18, %s17) : (index, index, i32, i32) -> i32
  %h11_value = arith.constant 7 : index
  %h11 = func.call @hide_index(%h11_value) : (index) -> index
  %h12_value = arith.constant 1 : index
  %h12 = func.call @hide_index(%h12_value) : (index) -> index
  %r13:4 = func.call @by_symbol(%h11, %h12) : (index, index) -> (index, index, index, index)
  %want19 = arith.constant 7 : index
  %code19 = arith.constant 19 : i32
  %s19 = func.call @check_index(%r13#0, %want19, %code19, %s18) : (index, index, i32, i32) -> i32
  %want20 = arith.constant 7 : index
  %code20 = arith.constant 20 : i32
  %s20 = func.call @check_index(%r13#1, %want20, %code20, %s19) : (index, index, i32, i32) -> i32
  %want21 = arith.constant 0 : index
  %code21 = arith.constant 21 : i32
  %s21 = func.call @check_index(%r13#2, %want21, %code21, %s20) : (index, index, i32, i32) -> i32
  %want22 = arith.constant 10 : index
  %code22 = arith.constant 22 : i32
  %s22 = func.call @check_index(%r13#3, %want22, %code22, %s21) : (index, index, i32, i32) -> i32
  %h14_value = arith.constant 1 : index
  %h14 = func.call @hide_index(%h14_value) : (index) -> index
  %h15_value = arith.constant 19 : index
  %h15 = func.call @hide_index(%h15_value) : (index) -> index
  %r16:2 = func.call @rejoin(%h14, %h15) : (index, index) -> (index, index)
  %want23 = arith.constant 3 : index
  %code23 = arith.constant 23 : i32
  %s23 = func.call @check_index(%r16#0, %want23, %code23, %s22) : (index, index, i32, i32) -> i32
  %want24 = arith.constant 3 : index
  %code24 = arith.constant 24 : i32
  %s24 = func.call @check_index(%r16#1, %want24, %code24, %s23) : (index, index, i32, i32) -> i32
  return %s24 : i32
}

memref.global @in1 : memref<9x37xindex> = dense<0>
memref.global "private" constant @want10 : memref<9x37xindex> = dense<[[-5, -5, -4, -4, -4, -4, -3, -3, -3, -3, -2, -2,
    -2, -2, -1, -1, -1, -1, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4], [-4, -4, -4, -3, -3, -3, -3, -2,
    -2, -2, -2, -1, -1, -1, -1, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5], [2, 3, 0, 1, 2, 3, 0,
    1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2], [-27, -25, -24, -22, -21,
    -19, -18, -16, -15, -13, -12, -10, -9, -7, -6, -4, -3, -1, 0, 2, 3, 5, 6, 8, 9, 11, 12, 14, 15, 17, 18, 20, 21, 23,
    24, 26, 27], [0, -1, -1, 0, -1, -1, 0, -1, -1, 0, -1, -1, 0, -1, -1, 0, -1, -1, 0, -1, -1, 0, -1, -1, 0, -1, -1, 0,
    -1, -1, 0, -1, -1, 0, -1, -1, 0], [6, 7, 0, 1, 2, 3, 0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 0, 1, 2, 3, 4, 5, 6, 7, 0,
    1, 2, 3, 0, 1, 2, 3, 4, 5, 6], [-1, -1, -1, -1, -1, -1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1,
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2], [-11, -10, -9, -8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
    11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25], [-17, -16, -16, -15, -15, -14, -11, -10, -10, -9, -9,
    -8, -5, -4, -4, -3, -3, -2, 1, 2, 2, 3, 3, 4, 7, 8, 8, 9, 9, 10, 13, 14, 14, 15, 15, 16, 19]]>

// Harness: the public globals @inN and hide_* are opaque to the optimiser; check_* compares shapes and bits
// (any NaN matches any NaN) and keeps the first failing code.
func.func private @check_index(%got: index, %want: index, %code: i32, %status: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.cmpi eq, %got, %want : index
  %now = arith.select %same, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
func.func private @check_memref_2d_index(%got: memref<?x?xindex>, %want: memref<?x?xindex>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<?x?xindex>
  %d0 = memref.dim %got, %c0 : memref<?x?xindex>
  %t0 = func.call @check_index(%d0, %n0, %code, %status) : (index, index, i32, i32) -> i32
  %m0 = arith.minsi %d0, %n0 : index
  %n1 = memref.dim %want, %c1 : memref<?x?xindex>
  %d1 = memref.dim %got, %c1 : memref<?x?xindex>
  %t1 = func.call @check_index(%d1, %n1, %code, %t0) : (index, index, i32, i32) -> i32
  %m1 = arith.minsi %d1, %n1 : index
  %r0 = scf.for %i0 = %c0 to %m0 step %c1 iter_args(%s0 = %t1) -> (i32) {
    %r1 = scf.for %i1 = %c0 to %m1 step %c1 iter_args(%s1 = %s0) -> (i32) {
      %g = memref.load %got[%i0, %i1] : memref<?x?xindex>
      %w = memref.load %want[%i0, %i1] : memref<?x?xindex>
      %r2 = func.call @check_index(%g, %w, %code, %s1) : (index, index, i32, i32) -> i32
      scf.yield %r2 : i32
    }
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
