// A load gets a stored value only if no loop, branch, symbol or vector access can put another there.
// RUN: stratir run %s
// RUN: stratir run -O %s
!m = memref<37xi32>
func.func @sum_positive(%a: !m) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c37 = arith.constant 37 : index
  %k0 = arith.constant 0 : i32
  %k5 = arith.constant 5 : i32
  %cell = memref.alloca() : memref<1xi32>
  affine.store %k5, %cell[0] : memref<1xi32>
  scf.for %i = %c0 to %c37 step %c1 {
    %x = memref.load %a[%i] : !m
    %c = arith.cmpi sgt, %x, %k0 : i32
    scf.if %c {
      %s = affine.load %cell[0] : memref<1xi32>
      %n = arith.addi %s, %x : i32
      affine.store %n, %cell[0] : memref<1xi32>
    }
  }
  %r = affine.load %cell[0] : memref<1xi32>
  return %r : i32
}
func.func @symbols_may_meet(%a: !m, %p: index, %q: index) -> (i32, i32) {
  %k500 = arith.constant 500 : i32
  %k600 = arith.constant 600 : i32
  %k700 = arith.constant 700 : i32
  %k800 = arith.constant 800 : i32
  affine.store %k500, %a[%p] : !m
  affine.store %k600, %a[%q] : !m
  %x = affine.load %a[%p] : !m
  affine.store %k700, %a[%p + 1] : !m
  %y = affine.load %a[%q + 1] : !m
  affine.store %k800, %a[%p + 1] : !m
  return %x, %y : i32, i32
}
func.func @overwritten_only_if_loop_runs(%a: !m, %n: index) -> i32 {
  %k500 = arith.constant 500 : i32
  %k600 = arith.constant 600 : i32
  affine.store %k500, %a[3] : !m
  affine.for %i = 0 to %n {
    affine.store %k600, %a[3] : !m
  }
  %r = affine.load %a[3] : !m
  return %r : i32
}
func.func @written_on_the_way(%a: !m) {
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  affine.store %k2, %a[20] : !m
  affine.for %i = 0 to 37 {
    %x = affine.load %a[20] : !m
    %y = arith.addi %x, %k1 : i32
    affine.store %y, %a[%i] : !m
  }
  return
}
func.func @wide_store_then_narrow(%a: !m, %v: vector<4xi32>) -> vector<4xi32> {
  %k900 = arith.constant 900 : i32
  affine.vector_store %v, %a[8] : !m, vector<4xi32>
  affine.store %k900, %a[10] : !m
  %r = affine.vector_load %a[8] : !m, vector<4xi32>
  return %r : vector<4xi32>
}
func.func @narrow_store_then_wide(%a: !m, %v: vector<4xi32>) -> i32 {
  %k900 = arith.constant 900 : i32
  affine.store %k900, %a[10] : !m
  affine.vector_store %v, %a[8] : !m, vector<4xi32>
  %r = affine.load %a[10] : !m
  return %r : i32
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %first = arith.constant 0 : index
  %in1 = memref.get_global @in1 : memref<37xi32>
  %r2 = func.call @sum_positive(%in1) : (!m) -> i32
  %want10 = arith.constant 656 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%r2, %want10, %code10, %ok) : (i32, i32, i32, i32) -> i32
  %h3_value = arith.constant 4 : index
  %h3 = func.call @hide_index(%h3_value) : (index) -> index
  %h4_value = arith.constant 4 : index
  %h4 = func.call @hide_index(%h4_value) : (index) -> index
  %r5:2 = func.call @symbols_may_meet(%in1, %h3, %h4) : (!m, index, index) -> (i32, i32)
  %want11 = arith.constant 600 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%r5#0, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %want12 = arith.constant 700 : i32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i32(%r5#1, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  %h6_value = arith.constant 0 : index
  %h6 = func.call @hide_index(%h6_value) : (index) -> index
  %r7 = func.call @overwritten_only_if_loop_runs(%in1, %h6) : (!m, index) -> i32
  %want13 = arith.constant 500 : i32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i32(%r7, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  %h8_value = arith.constant 2 : index
  %h8 = func.call @hide_index(%h8_value) : (index) -> index
  %r9 = func.call @overwritten_only_if_loop_runs(%in1, %h8) : (!m, index) -> i32
  %want14 = arith.constant 600 : i32
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i32(%r9, %want14, %code14, %s13) : (i32, i32, i32, i32) -> i32
  func.call @written_on_the_way(%in1) : (!m) -> ()
  %want15 = memref.get_global @want15 : memref<37xi32>
  %as11 = memref.cast %in1 : memref<37xi32> to memref<?xi32>
  %as12 = memref.cast %want15 : memref<37xi32> to memref<?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_memref_1d_i32(%as11, %as12, %code15, %s14) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in13_buffer = memref.get_global @in13 : memref<4xi32>
  %in13 = vector.load %in13_buffer[%first] : memref<4xi32>, vector<4xi32>
  %r14 = func.call @wide_store_then_narrow(%in1, %in13) : (!m, vector<4xi32>) -> vector<4xi32>
  %want16 = memref.get_global @want16 : memref<4xi32>
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_vector_4_i32(%r14, %want16, %code16, %s15) : (vector<4xi32>, memref<4xi32>, i32, i32) -> i32
  %r15 = func.call @narrow_store_then_wide(%in1, %in13) : (!m, vector<4xi32>) -> i32
  %want17 = arith.constant -56 : i32
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_i32(%r15, %want17, %code17, %s16) : (i32, i32, i32, i32) -> i32
  return %s17 : i32
}

memref.global @in1 : memref<37xi32> = dense<[20, 57, 6, 96, -53, 17, -88, 37, -62, -97, 57, -26, -69, -85, 11, -83, 18,
    -47, 9, -13, 0, -54, 55, -66, 15, 78, -2, -2, 93, -23, 21, -23, 61, -90, -12, -35, -89]>
memref.global "private" constant @want15 : memref<37xi32> = dense<[3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3,
    3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4]>
memref.global @in13 : memref<4xi32> = dense<[-29, 4, -56, 84]>
memref.global "private" constant @want16 : memref<4xi32> = dense<[-29, 4, 900, 84]>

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
func.func private @check_vector_4_i32(%got: vector<4xi32>, %want: memref<4xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<4xi32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%s0 = %status) -> (i32) {
    %g = vector.extract %got[%i0] : i32 from vector<4xi32>
    %w = memref.load %want[%i0] : memref<4xi32>
    %r1 = func.call @check_i32(%g, %w, %code, %s0) : (i32, i32, i32, i32) -> i32
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
