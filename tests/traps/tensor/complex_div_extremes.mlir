// complex.div neither overflows nor underflows on the way to a quotient that fits, and handles zero and infinite divisors.
// RUN: stratir run %s
// RUN: stratir run -O %s
func.func @divide_f32(%a: f32, %b: f32, %c: f32, %d: f32) -> (f32, f32) {
  %x = complex.create %a, %b : complex<f32>
  %y = complex.create %c, %d : complex<f32>
  %q = complex.div %x, %y : complex<f32>
  %re = complex.re %q : complex<f32>
  %im = complex.im %q : complex<f32>
  return %re, %im : f32, f32
}
func.func @divide_f64(%a: f64, %b: f64, %c: f64, %d: f64) -> (f64, f64) {
  %x = complex.create %a, %b : complex<f64>
  %y = complex.create %c, %d : complex<f64>
  %q = complex.div %x, %y : complex<f64>
  %re = complex.re %q : complex<f64>
  %im = complex.im %q : complex<f64>
  return %re, %im : f64, f64
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %h1_value = arith.constant 7.0 : f32
  %h1 = func.call @hide_f32(%h1_value) : (f32) -> f32
  %h2_value = arith.constant -4.0 : f32
  %h2 = func.call @hide_f32(%h2_value) : (f32) -> f32
  %h3_value = arith.constant 2.0 : f32
  %h3 = func.call @hide_f32(%h3_value) : (f32) -> f32
  %h4_value = arith.constant 3.0 : f32
  %h4 = func.call @hide_f32(%h4_value) : (f32) -> f32
  %r5:2 = func.call @divide_f32(%h1, %h2, %h3, %h4) : (f32, f32, f32, f32) -> (f32, f32)
  %want10 = arith.constant 0.15384616 : f32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @near_f32(%r5#0, %want10, %code10, %ok) : (f32, f32, i32, i32) -> i32
  %want11 = arith.constant -2.2307692 : f32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @near_f32(%r5#1, %want11, %code11, %s10) : (f32, f32, i32, i32) -> i32
  %h6_value = arith.constant 3.0e+30 : f32
  %h6 = func.call @hide_f32(%h6_value) : (f32) -> f32
  %h7_value = arith.constant 4.0e+30 : f32
  %h7 = func.call @hide_f32(%h7_value) : (f32) -> f32
  %h8_value = arith.constant 1.0e+30 : f32
  %h8 = func.call @hide_f32(%h8_value) : (f32) -> f32
  %h9_value = arith.constant -2.0e+30 : f32
  %h9 = func.call @hide_f32(%h9_value) : (f32) -> f32
  %r10:2 = func.call @divide_f32(%h6, %h7, %h8, %h9) : (f32, f32, f32, f32) -> (f32, f32)
  %want12 = arith.constant -1.0 : f32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @near_f32(%r10#0, %want12, %code12, %s11) : (f32, f32, i32, i32) -> i32
  %want13 = arith.constant 1.9999999 : f32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @near_f32(%r10#1, %want13, %code13, %s12) : (f32, f32, i32, i32) -> i32
  %h11_value = arith.constant 3.0e-30 : f32
  %h11 = func.call @hide_f32(%h11_value) : (f32) -> f32
  %h12_value = arith.constant 4.0e-30 : f32
  %h12 = func.call @hide_f32(%h12_value) : (f32) -> f32
  %h13_value = arith.constant -2.0e-30 : f32
  %h13 = func.call @hide_f32(%h13_value) : (f32) -> f32
  %h14_value = arith.constant 1.0e-30 : f32
  %h14 = func.call @hide_f32(%h14_value) : (f32) -> f32
  %r15:2 = func.call @divide_f32(%h11, %h12, %h13, %h14) : (f32, f32, f32, f32) -> (f32, f32)
  %want14 = arith.constant -0.4 : f32
  %code14 = arith.constant 14 : i32
  %s14 = func.call @near_f32(%r15#0, %want14, %code14, %s13) : (f32, f32, i32, i32) -> i32
  %want15 = arith.constant -2.2 : f32
  %code15 = arith.constant 15 : i32
  %s15 = func.call @near_f32(%r15#1, %want15, %code15, %s14) : (f32, f32, i32, i32) -> i32
  %h16_value = arith.constant 5.0e+10 : f32
  %h16 = func.call @hide_f32(%h16_value) : (f32) -> f32
  %h17_value = arith.constant 1.0e+10 : f32
  %h17 = func.call @hide_f32(%h17_value) : (f32) -> f32
  %h18_value = arith.constant 2.0 : f32
  %h18 = func.call @hide_f32(%h18_value) : (f32) -> f32
  %h19_value = arith.constant -1.0e+25 : f32
  %h19 = func.call @hide_f32(%h19_value) : (f32) -> f32
  %r20:2 = func.call @divide_f32(%h16, %h17, %h18, %h19) : (f32, f32, f32, f32) -> (f32, f32)
  %want16 = arith.constant -1.0e-15 : f32
  %code16 = arith.constant 16 : i32
  %s16 = func.call @near_f32(%r20#0, %want16, %code16, %s15) : (f32, f32, i32, i32) -> i32
  %want17 = arith.constant 5.0e-15 : f32
  %code17 = arith.constant 17 : i32
  %s17 = func.call @near_f32(%r20#1, %want17, %code17, %s16) : (f32, f32, i32, i32) -> i32
  %h21_value = arith.constant 3.0e+200 : f64
  %h21 = func.call @hide_f64(%h21_value) : (f64) -> f64
  %h22_value = arith.constant 4.0e+200 : f64
  %h22 = func.call @hide_f64(%h22_value) : (f64) -> f64
  %h23_value = arith.constant 2.0e+200 : f64
  %h23 = func.call @hide_f64(%h23_value) : (f64) -> f64
  %h24_value = arith.constant 1.0e+200 : f64
  %h24 = func.call @hide_f64(%h24_value) : (f64) -> f64
  %r25:2 = func.call @divide_f64(%h21, %h22, %h23, %h24) : (f64, f64, f64, f64) -> (f64, f64)
  %want18 = arith.constant 2.0 : f64
  %code18 = arith.constant 18 : i32
  %s18 = func.call @near_f64(%r25#0, %want18, %code18, %s17) : (f64, f64, i32, i32) -> i32
  %want19 = arith.constant 1.0 : f64
  %code19 = arith.constant 19 : i32
  %s19 = func.call @near_f64(%r25#1, %want19, %code19, %s18) : (f64, f64, i32, i32) -> i32
  %h26_value = arith.constant 1.0 : f64
  %h26 = func.call @hide_f64(%h26_value) : (f64) -> f64
  %h27_value = arith.constant 3.0 : f64
  %h27 = func.call @hide_f64(%h27_value) : (f64) -> f64
  %h28_value = arith.constant 1.0e-200 : f64
  %h28 = func.call @hide_f64(%h28_value) : (f64) -> f64
  %h29_value = arith.constant -2.0e-200 : f64
  %h29 = func.call @hide_f64(%h29_value) : (f64) -> f64
  %r30:2 = func.call @divide_f64(%h26, %h27, %h28, %h29) : (f64, f64, f64, f64) -> (f64, f64)
  %want20 = arith.constant -1.0e+200 : f64
  %code20 = arith.constant 20 : i32
  %s20 = func.call @near_f64(%r30#0, %want20, %code20, %s19) : (f64, f64, i32, i32) -> i32
  %want21 = arith.constant 1.0e+200 : f64
  %code21 = arith.constant 21 : i32
  %s21 = func.call @near_f64(%r30#1, %want21, %code21, %s20) : (f64, f64, i32, i32) -> i32
  %h31_value = arith.constant 1.0 : f32
  %h31 = func.call @hide_f32(%h31_value) : (f32) -> f32
  %h32_value = arith.constant -2.0 : f32
  %h32 = func.call @hide_f32(%h32_value) : (f32) -> f32
  %h33_value = arith.constant 0.0 : f32
  %h33 = func.call @hide_f32(%h33_value) : (f32) -> f32
  %h34_value = arith.constant 0.0 : f32
  %h34 = func.call @hide_f32(%h34_value) : (f32) -> f32
  %r35:2 = func.call @divide_f32(%h31, %h32, %h33, %h34) : (f32, f32, f32, f32) -> (f32, f32)
  %want22 = arith.constant 0x7F800000 : f32
  %code22 = arith.constant 22 : i32
  %s22 = func.call @near_f32(%r35#0, %want22, %code22, %s21) : (f32, f32, i32, i32) -> i32
  %want23 = arith.constant 0xFF800000 : f32
  %code23 = arith.constant 23 : i32
  %s23 = func.call @near_f32(%r35#1, %want23, %code23, %s22) : (f32, f32, i32, i32) -> i32
  %h36_value = arith.constant 1.0 : f32
  %h36 = func.call @hide_f32(%h36_value) : (f32) -> f32
  %h37_value = arith.constant 2.0 : f32
  %h37 = func.call @hide_f32(%h37_value) : (f32) -> f32
  %h38_value = arith.constant 0x7F800000 : f32
  %h38 = func.call @hide_f32(%h38_value) : (f32) -> f32
  %h39_value = arith.constant 0x7F800000 : f32
  %h39 = func.call @hide_f32(%h39_value) : (f32) -> f32
  %r40:2 = func.call @divide_f32(%h36, %h37, %h38, %h39) : (f32, f32, f32, f32) -> (f32, f32)
  %want24 = arith.constant 0.0 : f32
  %code24 = arith.constant 24 : i32
  %s24 = func.call @near_f32(%r40#0, %want24, %code24, %s23) : (f32, f32, i32, i32) -> i32
  %want25 = arith.constant 0.0 : f32
  %code25 = arith.constant 25 : i32
  %s25 = func.call @near_f32(%r40#1, %want25, %code25, %s24) : (f32, f32, i32, i32) -> i32
  %h41_value = arith.constant 0x7F800000 : f32
  %h41 = func.call @hide_f32(%h41_value) : (f32) -> f32
  %h42_value = arith.constant 0xFF800000 : f32
  %h42 = func.call @hide_f32(%h42_value) : (f32) -> f32
  %h43_value = arith.constant 2.0 : f32
  %h43 = func.call @hide_f32(%h43_value) : (f32) -> f32
  %h44_value = arith.constant 0.0 : f32
  %h44 = func.call @hide_f32(%h44_value) : (f32) -> f32
  %r45:2 = func.call @divide_f32(%h41, %h42, %h43, %h44) : (f32, f32, f32, f32) -> (f32, f32)
  %want26 = arith.constant 0x7F800000 : f32
  %code26 = arith.constant 26 : i32
  %s26 = func.call @near_f32(%r45#0, %want26, %code26, %s25) : (f32, f32, i32, i32) -> i32
  %want27 = arith.constant 0xFF800000 : f32
  %code27 = arith.constant 27 : i32
  %s27 = func.call @near_f32(%r45#1, %want27, %code27, %s26) : (f32, f32, i32, i32) -> i32
  return %s27 : i32
}

// Harness: hide_* are opaque to the optimiser; check_* compares shapes and bits
// (any NaN matches any NaN) and keeps the first failing code. near_* allows a few ulps and either zero.
llvm.mlir.global internal @cell_f32(0.0 : f32) : f32
func.func private @hide_f32(%v: f32) -> f32 {
  %p = llvm.mlir.addressof @cell_f32 : !llvm.ptr
  llvm.store volatile %v, %p : f32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> f32
  return %r : f32
}
func.func private @near_f32(%got: f32, %want: f32, %code: i32, %status: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %equal = arith.cmpf oeq, %got, %want : f32
  %ratio = arith.divf %got, %want : f32
  %low = arith.constant 0.999999 : f32
  %high = arith.constant 1.000001 : f32
  %above = arith.cmpf oge, %ratio, %low : f32
  %below = arith.cmpf ole, %ratio, %high : f32
  %close = arith.andi %above, %below : i1
  %bits = arith.ori %equal, %close : i1
  %got_nan = arith.cmpf uno, %got, %got : f32
  %want_nan = arith.cmpf uno, %want, %want : f32
  %nans = arith.andi %got_nan, %want_nan : i1
  %same = arith.ori %bits, %nans : i1
  %now = arith.select %same, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
llvm.mlir.global internal @cell_f64(0.0 : f64) : f64
func.func private @hide_f64(%v: f64) -> f64 {
  %p = llvm.mlir.addressof @cell_f64 : !llvm.ptr
  llvm.store volatile %v, %p : f64, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> f64
  return %r : f64
}
func.func private @near_f64(%got: f64, %want: f64, %code: i32, %status: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %equal = arith.cmpf oeq, %got, %want : f64
  %ratio = arith.divf %got, %want : f64
  %low = arith.constant 0.999999999999998 : f64
  %high = arith.constant 1.000000000000002 : f64
  %above = arith.cmpf oge, %ratio, %low : f64
  %below = arith.cmpf ole, %ratio, %high : f64
  %close = arith.andi %above, %below : i1
  %bits = arith.ori %equal, %close : i1
  %got_nan = arith.cmpf uno, %got, %got : f64
  %want_nan = arith.cmpf uno, %want, %want : f64
  %nans = arith.andi %got_nan, %want_nan : i1
  %same = arith.ori %bits, %nans : i1
  %now = arith.select %same, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
