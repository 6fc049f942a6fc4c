// A loop that sometimes replaces its buffer frees each old one once, never a borrowed one, and never one still carried.
// RUN: stratir run %s
// RUN: stratir run -O %s
!b = memref<37xi32>
// A fresh buffer of %v, %v + 1, ...: it overwrites any buffer of this size that was freed too early.
func.func @make(%v: i32) -> !b attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c37 = arith.constant 37 : index
  %m = memref.alloc() : !b
  scf.for %i = %c0 to %c37 step %c1 {
    %x = arith.index_cast %i : index to i32
    %y = arith.addi %x, %v : i32
    memref.store %y, %m[%i] : !b
  }
  return %m : !b
}
func.func @sum(%m: !b) -> i32 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c37 = arith.constant 37 : index
  %k0 = arith.constant 0 : i32
  %r = scf.for %i = %c0 to %c37 step %c1 iter_args(%s = %k0) -> (i32) {
    %x = memref.load %m[%i] : !b
    %n = arith.addi %s, %x : i32
    scf.yield %n : i32
  }
  return %r : i32
}
func.func @replace_every_third(%start: !b, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %k9000 = arith.constant 9000 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%m = %start) -> (!b) {
    %k = arith.remui %i, %c3 : index
    %now = arith.cmpi eq, %k, %c1 : index
    %next = scf.if %now -> (!b) {
      %x = memref.load %m[%c2] : !b
      %new = func.call @make(%x) : (i32) -> !b
      scf.yield %new : !b
    } else {
      scf.yield %m : !b
    }
    scf.yield %next : !b
  }
  %noise = func.call @make(%k9000) : (i32) -> !b
  %x = func.call @sum(%r) : (!b) -> i32
  %z = func.call @sum(%noise) : (!b) -> i32
  %d = arith.subi %x, %z : i32
  return %d : i32
}
func.func @two_generations(%n: index) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %k5 = arith.constant 5 : i32
  %first = func.call @make(%k1) : (i32) -> !b
  %r:2 = affine.for %i = 0 to %n iter_args(%old = %first, %young = %first) -> (!b, !b) {
    %new = memref.alloc() : !b
    linalg.fill ins(%k5 : i32) outs(%new : !b)
    %x = memref.load %old[%c0] : !b
    %y = memref.load %young[%c0] : !b
    %s = arith.addi %x, %y : i32
    memref.store %s, %new[%c0] : !b
    affine.yield %young, %new : !b, !b
  }
  %p = func.call @sum(%r#0) : (!b) -> i32
  %q = func.call @sum(%r#1) : (!b) -> i32
  return %p, %q : i32, i32
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1 = memref.get_global @in1 : memref<37xi32>
  %h2_value = arith.constant 0 : index
  %h2 = func.call @hide_index(%h2_value) : (index) -> index
  %r3 = func.call @replace_every_third(%in1, %h2) : (!b, index) -> i32
  %want10 = arith.constant -333589 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%r3, %want10, %code10, %ok) : (i32, i32, i32, i32) -> i32
  %h4_value = arith.constant 1 : index
  %h4 = func.call @hide_index(%h4_value) : (index) -> index
  %r5 = func.call @replace_every_third(%in1, %h4) : (!b, index) -> i32
  %want11 = arith.constant -333589 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%r5, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %h6_value = arith.constant 37 : index
  %h6 = func.call @hide_index(%h6_value) : (index) -> index
  %r7 = func.call @replace_every_third(%in1, %h6) : (!b, index) -> i32
  %want12 = arith.constant -335035 : i32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i32(%r7, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  %want13 = memref.get_global @want13 : memref<37xi32>
  %as8 = memref.cast %in1 : memref<37xi32> to memref<?xi32>
  %as9 = memref.cast %want13 : memref<37xi32> to memref<?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_memref_1d_i32(%as8, %as9, %code13, %s12) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %h10_value = arith.constant 0 : index
  %h10 = func.call @hide_index(%h10_value) : (index) -> index
  %r11:2 = func.call @two_generations(%h10) : (index) -> (i32, i32)
  %want14 = arith.constant 703 : i32
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i32(%r11#0, %want14, %code14, %s13) : (i32, i32, i32, i32) -> i32
  %want15 = arith.constant 703 : i32
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_i32(%r11#1, %want15, %code15, %s14) : (i32, i32, i32, i32) -> i32
  %h12_value = arith.constant 20 : index
  %h12 = func.call @hide_index(%h12_value) : (index) -> index
  %r13:2 = func.call @two_generations(%h12) : (index) -> (i32, i32)
  %want16 = arith.constant 11126 : i32
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_i32(%r13#0, %want16, %code16, %s15) : (i32, i32, i32, i32) -> i32
  %want17 = arith.constant 17891 : i32
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_i32(%r13#1, %want17, %code17, %s16) : (i32, i32, i32, i32) -> i32
  return %s17 : i32
}

memref.global @in1 : memref<37xi32> = dense<[55, 17, -77, 59, -16, -43, -11, 90, -44, -35, -65, -87, 15, -96, 41, -39,
    -61, 61, -59, 42, 54, 74, 41, 97, -55, 81, -42, -68, 49, -2, -34, -55, 2, 99, 16, 84, -11]>
memref.global "private" constant @want13 : memref<37xi32> = dense<[55, 17, -77, 59, -16, -43, -11, 90, -44, -35, -65,
    -87, 15, -96, 41, -39, -61, 61, -59, 42, 54, 74, 41, 97, -55, 81, -42, -68, 49, -2, -34, -55, 2, 99, 16, 84, -11]>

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
