// Unrolled, peeled or folded loops pass every carried value on in step, through the remainder and through zero trips.
// RUN: stratir run %s
// RUN: stratir run -O %s
func.func @rotate(%a: memref<67xi32>, %n: index) -> (i32, i32, i32) {
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %k3 = arith.constant 3 : i32
  %r:3 = affine.for %i = 1 to %n step 2 iter_args(%x = %k1, %y = %k2, %z = %k3) -> (i32, i32, i32) {
    %v = affine.load %a[%i] : memref<67xi32>
    %p = arith.muli %x, %k3 : i32
    %q = arith.addi %p, %v : i32
    affine.yield %y, %z, %q : i32, i32, i32
  }
  return %r#0, %r#1, %r#2 : i32, i32, i32
}
func.func @last_index(%n: index, %outer: index) -> (index, index, index) {
  %c100 = arith.constant 100 : index
  %c200 = arith.constant 200 : index
  %c300 = arith.constant 300 : index
  %r:3 = affine.for %i = -3 to %n step 5 iter_args(%x = %c100, %y = %c200, %z = %c300) -> (index, index, index) {
    affine.yield %i, %x, %outer : index, index, index
  }
  return %r#0, %r#1, %r#2 : index, index, index
}
func.func @only_moves(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
  %r:2 = affine.for %i = 0 to 37 iter_args(%x = %a, %y = %b) -> (i32, i32) {
    affine.yield %y, %x : i32, i32
  }
  %s:2 = affine.for %i = 0 to 3 step 2 iter_args(%x = %a, %y = %a) -> (i32, i32) {
    affine.yield %b, %x : i32, i32
  }
  return %r#0, %r#1, %s#0, %s#1 : i32, i32, i32, i32
}
func.func @inner_starts_from_outer(%a: memref<67xi32>) -> i32 {
  %k1 = arith.constant 1 : i32
  %k3 = arith.constant 3 : i32
  %r = affine.for %i = 0 to 7 iter_args(%s = %k1) -> (i32) {
    %in = affine.for %j = 0 to 37 iter_args(%u = %s) -> (i32) {
      %v = affine.load %a[%i * 5 + %j] : memref<67xi32>
      %w = arith.subi %v, %u : i32
      affine.yield %w : i32
    }
    %t = arith.muli %in, %k3 : i32
    affine.yield %t : i32
  }
  return %r : i32
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1 = memref.get_global @in1 : memref<67xi32>
  %h2_value = arith.constant 67 : index
  %h2 = func.call @hide_index(%h2_value) : (index) -> index
  %r3:3 = func.call @rotate(%in1, %h2) : (memref<67xi32>, index) -> (i32, i32, i32)
  %want10 = arith.constant 123763 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%r3#0, %want10, %code10, %ok) : (i32, i32, i32, i32) -> i32
  %want11 = arith.constant 2581744 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%r3#1, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %want12 = arith.constant 1728454 : i32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i32(%r3#2, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  %h4_value = arith.constant 4 : index
  %h4 = func.call @hide_index(%h4_value) : (index) -> index
  %r5:3 = func.call @rotate(%in1, %h4) : (memref<67xi32>, index) -> (i32, i32, i32)
  %want13 = arith.constant 3 : i32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i32(%r5#0, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  %want14 = arith.constant -34 : i32
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i32(%r5#1, %want14, %code14, %s13) : (i32, i32, i32, i32) -> i32
  %want15 = arith.constant 50 : i32
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_i32(%r5#2, %want15, %code15, %s14) : (i32, i32, i32, i32) -> i32
  %h6_value = arith.constant 1 : index
  %h6 = func.call @hide_index(%h6_value) : (index) -> index
  %r7:3 = func.call @rotate(%in1, %h6) : (memref<67xi32>, index) -> (i32, i32, i32)
  %want16 = arith.constant 1 : i32
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_i32(%r7#0, %want16, %code16, %s15) : (i32, i32, i32, i32) -> i32
  %want17 = arith.constant 2 : i32
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_i32(%r7#1, %want17, %code17, %s16) : (i32, i32, i32, i32) -> i32
  %want18 = arith.constant 3 : i32
  %code18 = arith.constant 18 : i32
  %s18 = func.call @check_i32(%r7#2, %want18, %code18, %s17) : (i32, i32, i32, i32) -> i32
  %h8_value = arith.constant 37 : index
  %h8 = func.call @hide_index(%h8_value) : (index) -> index
  %h9_value = arith.constant 9 : index
  %h9 = func.call @hide_index(%h9_value) : (index) -> index
  %r10:3 = func.call @last_index(%h8, %h9) : (index, index) -> (index, index, index)
  %want19 = arith.constant 32 : index
  %code19 = arith.constant 19 : i32
  %s19 = func.call @check_index(%r10#0, %want19, %code19, %s18) : (index, index, i32, i32) -> i32
  %want20 = arith.constant 27 : index
  %code20 = arith.constant 20 : i32
  %s20 = func.call @check_index(%r10#1, %want20, %code20, %s19) : (index, index, i32, i32) -> i32
  %want21 = arith.constant 9 : index
  %code21 = arith.constant 21 : i32
  %s21 = func.call @check_index(%r10#2, %want21, %code21, %s20) : (index, index, i32, i32) -> i32
  %h11_value = arith.constant -3 : index
  %h11 = func.call @hide_index(%h11_value) : (index) -> index
  %h12_value = arith.constant 9 : index
  %h12 = func.call @hide_index(%h12_value) : (index) -> index
  %r13:3 = func.call @last_index(%h11, %h12) : (index, index) -> (index, index, index)
  %want22 = arith.constant 100 : index
  %code22 = arith.constant 22 : i32
  %s22 = func.call @check_index(%r13#0, %want22, %code22, %s21) : (index, index, i32, i32) -> i32
  %want23 = arith.constant 200 : index
  %code23 = arith.constant 23 : i32
  %s23 = func.call @check_index(%r13#1, %want23, %code23, %s22) : (index, index, i32, i32) -> i32
  %want24 = arith.constant 300 : index
  %code24 = arith.constant 24 : i32
  %s24 = func.call @check_index(%r13#2, %want24, %code24, %s23) : (index, index, i32, i32) -> i32
  %h14_value = arith.constant 4 : i32
  %h14 = func.call @hide_i32(%h14_value) : (i32) -> i32
  %h15_value = arith.constant 5 : i32
  %h15 = func.call @hide_i32(%h15_value) : (i32) -> i32
  %r16:4 = func.call @only_moves(%h14, %h15) : (i32, i32) -> (i32, i32, i32, i32)
  %want25 = arith.constant 5 : i32
  %code25 = arith.constant 25 : i32
  %s25 = func.call @check_i32(%r16#0, %want25, %code25, %s24) : (i32, i32, i32, i32) -> i32
  %want26 = arith.constant 4 : i32
  %code26 = arith.constant 26 : i32
  %s26 = func.call @check_i32(%r16#1, %want26, %code26, %s25) : (i32, i32, i32, i32) -> i32
  %want27 = arith.constant 5 : i32
  %code27 = arith.constant 27 : i32
  %s27 = func.call @check_i32(%r16#2, %want27, %code27, %s26) : (i32, i32, i32, i32) -> i32
  %want28 = arith.constant 5 : i32
  %code28 = arith.constant 28 : i32
  %s28 = func.call @check_i32(%r16#3, %want28, %code28, %s27) : (i32, i32, i32, i32) -> i32
  %r17 = func.call @inner_starts_from_outer(%in1) : (memref<67xi32>) -> i32
  %want29 = arith.constant -1096401 : i32
  %code29 = arith.constant 29 : i32
  %s29 = func.call @check_i32(%r17, %want29, %code29, %s28) : (i32, i32, i32, i32) -> i32
  return %s29 : i32
}

memref.global @in1 : memref<67xi32> = dense<[13, -37, 88, 44, -49, 35, 43, 87, -2, -36, -28, -34, 53, 43, -64, 64, 13,
    9, 94, 74, -88, -68, -86, -90, 10, -61, 7, 92, -28, -82, 46, 70, -83, -26, -49, 20, -37, 41, -65, 78, -68, -95, -77,
    -47, -64, -19, -76, 25, -15, 42, -24, 24, 4, -68, -93, 51, -93, -39, 48, -78, 46, -77, -56, 40, -51, 85, -50]>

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
llvm.mlir.global internal @cell_i32(0 : i32) : i32
func.func private @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  return %r : i32
}
