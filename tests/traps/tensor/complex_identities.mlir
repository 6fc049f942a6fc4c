// Without fast math complex arithmetic keeps signed zeros and roundings: x + 0 and (x + y) - y are not x.
// RUN: stratir run %s
// RUN: stratir run -O %s
!z = complex<f32>
func.func @conjugate_product(%a: f32, %b: f32, %c: f32, %d: f32) -> (f32, f32) {
  %x = complex.create %a, %b : !z
  %y = complex.create %c, %d : !z
  %k = complex.conj %y : !z
  %r = complex.mul %x, %k : !z
  %re = complex.re %r : !z
  %im = complex.im %r : !z
  return %re, %im : f32, f32
}
func.func @negated_difference(%a: f32, %b: f32, %c: f32, %d: f32) -> (f32, f32) {
  %x = complex.create %a, %b : !z
  %y = complex.create %c, %d : !z
  %s = complex.sub %x, %y : !z
  %r = complex.neg %s : !z
  %re = complex.re %r : !z
  %im = complex.im %r : !z
  return %re, %im : f32, f32
}
func.func @plus_zero(%a: f32, %b: f32) -> (f32, f32) {
  %x = complex.create %a, %b : !z
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : !z
  %r = complex.add %x, %zero : !z
  %re = complex.re %r : !z
  %im = complex.im %r : !z
  return %re, %im : f32, f32
}
func.func @there_and_back(%a: f32, %b: f32, %c: f32, %d: f32) -> (f32, f32) {
  %x = complex.create %a, %b : !z
  %y = complex.create %c, %d : !z
  %s = complex.add %x, %y : !z
  %r = complex.sub %s, %y : !z
  %re = complex.re %r : !z
  %im = complex.im %r : !z
  return %re, %im : f32, f32
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %h1_value = arith.constant 2.0 : f32
  %h1 = func.call @hide_f32(%h1_value) : (f32) -> f32
  %h2_value = arith.constant 3.0 : f32
  %h2 = func.call @hide_f32(%h2_value) : (f32) -> f32
  %h3_value = arith.constant 5.0 : f32
  %h3 = func.call @hide_f32(%h3_value) : (f32) -> f32
  %h4_value = arith.constant -7.0 : f32
  %h4 = func.call @hide_f32(%h4_value) : (f32) -> f32
  %r5:2 = func.call @conjugate_product(%h1, %h2, %h3, %h4) : (f32, f32, f32, f32) -> (f32, f32)
  %want10 = arith.constant -11.0 : f32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_f32(%r5#0, %want10, %code10, %ok) : (f32, f32, i32, i32) -> i32
  %want11 = arith.constant 29.0 : f32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_f32(%r5#1, %want11, %code11, %s10) : (f32, f32, i32, i32) -> i32
  %h6_value = arith.constant 2.0 : f32
  %h6 = func.call @hide_f32(%h6_value) : (f32) -> f32
  %h7_value = arith.constant 3.0 : f32
  %h7 = func.call @hide_f32(%h7_value) : (f32) -> f32
  %h8_value = arith.constant 2.0 : f32
  %h8 = func.call @hide_f32(%h8_value) : (f32) -> f32
  %h9_value = arith.constant 3.0 : f32
  %h9 = func.call @hide_f32(%h9_value) : (f32) -> f32
  %r10:2 = func.call @negated_difference(%h6, %h7, %h8, %h9) : (f32, f32, f32, f32) -> (f32, f32)
  %want12 = arith.constant -0.0 : f32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_f32(%r10#0, %want12, %code12, %s11) : (f32, f32, i32, i32) -> i32
  %want13 = arith.constant -0.0 : f32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_f32(%r10#1, %want13, %code13, %s12) : (f32, f32, i32, i32) -> i32
  %h11_value = arith.constant -0.0 : f32
  %h11 = func.call @hide_f32(%h11_value) : (f32) -> f32
  %h12_value = arith.constant 1.0 : f32
  %h12 = func.call @hide_f32(%h12_value) : (f32) -> f32
  %r13:2 = func.call @plus_zero(%h11, %h12) : (f32, f32) -> (f32, f32)
  %want14 = arith.constant 0.0 : f32
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_f32(%r13#0, %want14, %code14, %s13) : (f32, f32, i32, i32) -> i32
  %want15 = arith.constant 1.0 : f32
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_f32(%r13#1, %want15, %code15, %s14) : (f32, f32, i32, i32) -> i32
  %h14_value = arith.constant 1.0 : f32
  %h14 = func.call @hide_f32(%h14_value) : (f32) -> f32
  %h15_value = arith.constant 3.0 : f32
  %h15 = func.call @hide_f32(%h15_value) : (f32) -> f32
  %h16_value = arith.constant 1.0e+20 : f32
  %h16 = func.call @hide_f32(%h16_value) : (f32) -> f32
  %h17_value = arith.constant 2.0 : f32
  %h17 = func.call @hide_f32(%h17_value) : (f32) -> f32
  %r18:2 = func.call @there_and_back(%h14, %h15, %h16, %h17) : (f32, f32, f32, f32) -> (f32, f32)
  %want16 = arith.constant 0.0 : f32
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_f32(%r18#0, %want16, %code16, %s15) : (f32, f32, i32, i32) -> i32
  %want17 = arith.constant 3.0 : f32
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_f32(%r18#1, %want17, %code17, %s16) : (f32, f32, i32, i32) -> i32
  return %s17 : i32
}

// Harness: hide_* are opaque to the optimiser; check_* compares shapes and bits
// (any NaN matches any NaN) and keeps the first failing code.
llvm.mlir.global internal @cell_f32(0.0 : f32) : f32
func.func private @hide_f32(%v: f32) -> f32 {
  %p = llvm.mlir.addressof @cell_f32 : !llvm.ptr
  llvm.store volatile %v, %p : f32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> f32
  return %r : f32
}
func.func private @check_f32(%got: f32, %want: f32, %code: i32, %status: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %g = arith.bitcast %got : f32 to i32
  %w = arith.bitcast %want : f32 to i32
  %bits = arith.cmpi eq, %g, %w : i32
  %got_nan = arith.cmpf uno, %got, %got : f32
  %want_nan = arith.cmpf uno, %want, %want : f32
  %nans = arith.andi %got_nan, %want_nan : i1
  %same = arith.ori %bits, %nans : i1
  %now = arith.select %same, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
