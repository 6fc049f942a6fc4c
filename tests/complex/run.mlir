// RUN: stratir run %s
// RUN: stratir run -O %s
// RUN: stratir run --convert-complex-to-standard %s
// RUN: stratir run --convert-complex-to-llvm %s

!z = complex<f32>

func.func private @is_near(%got: f32, %wanted: f32) -> i1 {
  %tolerance = arith.constant 2.0e-6 : f32
  %difference = arith.subf %got, %wanted : f32
  %error = arith.divf %difference, %wanted : f32
  %size = math.absf %error : f32
  %is_small = arith.cmpf olt, %size, %tolerance : f32
  %is_equal = arith.cmpf oeq, %got, %wanted : f32
  %0 = arith.ori %is_small, %is_equal : i1
  return %0 : i1
}

// The exit status is the number of the last check that fails.
func.func private @check(%got: !z, %re: f32, %im: f32, %number: i32, %status: i32) -> i32 attributes {no_inline} {
  %got_re = complex.re %got : !z
  %got_im = complex.im %got : !z
  %0 = call @is_near(%got_re, %re) : (f32, f32) -> i1
  %1 = call @is_near(%got_im, %im) : (f32, f32) -> i1
  %2 = arith.andi %0, %1 : i1
  %3 = arith.select %2, %status, %number : i32
  return %3 : i32
}

memref.global @pair : memref<2x!z> = dense<[(3.0, 4.0), (1.0, 1.0)]>
memref.global @splat : memref<3x!z> = dense<(5.0, 6.0)>
memref.global @single : memref<!z> = dense<(7.0, 8.0)>

func.func @main() -> i32 {
  %s0 = arith.constant 0 : i32

  %x1 = complex.constant [5.0000000e-01 : f32, -1.2500000e+00 : f32] : !z
  %y1 = complex.constant [2.0000000e+00 : f32, 3.0000000e+00 : f32] : !z
  %r1 = complex.mul %x1, %y1 : !z
  %re1 = arith.constant 4.7500000e+00 : f32
  %im1 = arith.constant -1.0000000e+00 : f32
  %n1 = arith.constant 1 : i32
  %s1 = call @check(%r1, %re1, %im1, %n1, %s0) : (!z, f32, f32, i32, i32) -> i32

  %x2 = complex.constant [3.0000000e+38 : f32, 3.0000000e+38 : f32] : !z
  %y2 = complex.constant [3.0000000e+38 : f32, -3.0000000e+38 : f32] : !z
  %r2 = complex.div %x2, %y2 : !z
  %re2 = arith.constant 0.0000000e+00 : f32
  %im2 = arith.constant 1.0000000e+00 : f32
  %n2 = arith.constant 2 : i32
  %s2 = call @check(%r2, %re2, %im2, %n2, %s1) : (!z, f32, f32, i32, i32) -> i32

  %x3 = complex.constant [3.0000000e-44 : f32, 0.0000000e+00 : f32] : !z
  %y3 = complex.constant [0.0000000e+00 : f32, 3.0000000e-44 : f32] : !z
  %r3 = complex.div %x3, %y3 : !z
  %re3 = arith.constant 0.0000000e+00 : f32
  %im3 = arith.constant -1.0000000e+00 : f32
  %n3 = arith.constant 3 : i32
  %s3 = call @check(%r3, %re3, %im3, %n3, %s2) : (!z, f32, f32, i32, i32) -> i32

  %x4 = complex.constant [1.0000000e+00 : f32, -2.0000000e+00 : f32] : !z
  %y4 = complex.constant [0.0000000e+00 : f32, 0.0000000e+00 : f32] : !z
  %r4 = complex.div %x4, %y4 : !z
  %re4 = arith.constant 0x7F800000 : f32
  %im4 = arith.constant 0xFF800000 : f32
  %n4 = arith.constant 4 : i32
  %s4 = call @check(%r4, %re4, %im4, %n4, %s3) : (!z, f32, f32, i32, i32) -> i32

  %x5 = complex.constant [5.0000000e-01 : f32, -1.2500000e+00 : f32] : !z
  %y5 = complex.constant [1.5000000e+00 : f32, 5.0000000e-01 : f32] : !z
  %r5 = complex.pow %x5, %y5 : !z
  %re5 = arith.constant -1.8670431e-01 : f32
  %im5 = arith.constant -2.8263843e+00 : f32
  %n5 = arith.constant 5 : i32
  %s5 = call @check(%r5, %re5, %im5, %n5, %s4) : (!z, f32, f32, i32, i32) -> i32

  %x6 = complex.constant [0.0000000e+00 : f32, 0.0000000e+00 : f32] : !z
  %y6 = complex.constant [0.0000000e+00 : f32, 0.0000000e+00 : f32] : !z
  %r6 = complex.pow %x6, %y6 : !z
  %re6 = arith.constant 1.0000000e+00 : f32
  %im6 = arith.constant 0.0000000e+00 : f32
  %n6 = arith.constant 6 : i32
  %s6 = call @check(%r6, %re6, %im6, %n6, %s5) : (!z, f32, f32, i32, i32) -> i32

  %x7 = complex.constant [1.0000000e+00 : f32, 0.0000000e+00 : f32] : !z
  %y7 = complex.constant [-1.0000000e+00 : f32, 0.0000000e+00 : f32] : !z
  %r7 = complex.atan2 %x7, %y7 : !z
  %re7 = arith.constant 2.3561945e+00 : f32
  %im7 = arith.constant 0.0000000e+00 : f32
  %n7 = arith.constant 7 : i32
  %s7 = call @check(%r7, %re7, %im7, %n7, %s6) : (!z, f32, f32, i32, i32) -> i32

  %x8 = complex.constant [-4.0000000e+00 : f32, -0.0000000e+00 : f32] : !z
  %r8 = complex.sqrt %x8 : !z
  %re8 = arith.constant 0.0000000e+00 : f32
  %im8 = arith.constant -2.0000000e+00 : f32
  %n8 = arith.constant 8 : i32
  %s8 = call @check(%r8, %re8, %im8, %n8, %s7) : (!z, f32, f32, i32, i32) -> i32

  %x9 = complex.constant [3.0000000e+38 : f32, 3.0000000e+38 : f32] : !z
  %r9 = complex.sqrt %x9 : !z
  %re9 = arith.constant 1.9029767e+19 : f32
  %im9 = arith.constant 7.8823876e+18 : f32
  %n9 = arith.constant 9 : i32
  %s9 = call @check(%r9, %re9, %im9, %n9, %s8) : (!z, f32, f32, i32, i32) -> i32

  %x10 = complex.constant [5.0000000e-01 : f32, -1.2500000e+00 : f32] : !z
  %r10 = complex.rsqrt %x10 : !z
  %re10 = arith.constant 7.1366779e-01 : f32
  %im10 = arith.constant 4.8317662e-01 : f32
  %n10 = arith.constant 10 : i32
  %s10 = call @check(%r10, %re10, %im10, %n10, %s9) : (!z, f32, f32, i32, i32) -> i32

  %x11 = complex.constant [3.0000000e+38 : f32, -3.0000000e+38 : f32] : !z
  %r11 = complex.sign %x11 : !z
  %re11 = arith.constant 7.0710678e-01 : f32
  %im11 = arith.constant -7.0710678e-01 : f32
  %n11 = arith.constant 11 : i32
  %s11 = call @check(%r11, %re11, %im11, %n11, %s10) : (!z, f32, f32, i32, i32) -> i32

  %x12 = complex.constant [8.9000000e+01 : f32, 8.0000000e-01 : f32] : !z
  %r12 = complex.exp %x12 : !z
  %re12 = arith.constant 3.1279434e+38 : f32
  %im12 = arith.constant 3.2206511e+38 : f32
  %n12 = arith.constant 12 : i32
  %s12 = call @check(%r12, %re12, %im12, %n12, %s11) : (!z, f32, f32, i32, i32) -> i32

  %x13 = complex.constant [1.0000000e-10 : f32, 1.0000000e-10 : f32] : !z
  %r13 = complex.expm1 %x13 : !z
  %re13 = arith.constant 1.0000000e-10 : f32
  %im13 = arith.constant 1.0000000e-10 : f32
  %n13 = arith.constant 13 : i32
  %s13 = call @check(%r13, %re13, %im13, %n13, %s12) : (!z, f32, f32, i32, i32) -> i32

  %x14 = complex.constant [3.0000000e+38 : f32, 3.0000000e+38 : f32] : !z
  %r14 = complex.log %x14 : !z
  %re14 = arith.constant 8.8943419e+01 : f32
  %im14 = arith.constant 7.8539816e-01 : f32
  %n14 = arith.constant 14 : i32
  %s14 = call @check(%r14, %re14, %im14, %n14, %s13) : (!z, f32, f32, i32, i32) -> i32

  %x15 = complex.constant [1.0000000e+00 : f32, 1.0000000e-10 : f32] : !z
  %r15 = complex.log %x15 : !z
  %re15 = arith.constant 5.0000000e-21 : f32
  %im15 = arith.constant 1.0000000e-10 : f32
  %n15 = arith.constant 15 : i32
  %s15 = call @check(%r15, %re15, %im15, %n15, %s14) : (!z, f32, f32, i32, i32) -> i32

  %x16 = complex.constant [1.0000000e-10 : f32, 1.0000000e-10 : f32] : !z
  %r16 = complex.log1p %x16 : !z
  %re16 = arith.constant 1.0000000e-10 : f32
  %im16 = arith.constant 1.0000000e-10 : f32
  %n16 = arith.constant 16 : i32
  %s16 = call @check(%r16, %re16, %im16, %n16, %s15) : (!z, f32, f32, i32, i32) -> i32

  %x17 = complex.constant [5.0000000e-01 : f32, -1.2500000e+00 : f32] : !z
  %r17 = complex.sin %x17 : !z
  %re17 = arith.constant 9.0535863e-01 : f32
  %im17 = arith.constant -1.4058163e+00 : f32
  %n17 = arith.constant 17 : i32
  %s17 = call @check(%r17, %re17, %im17, %n17, %s16) : (!z, f32, f32, i32, i32) -> i32

  %x18 = complex.constant [5.0000000e-01 : f32, -1.2500000e+00 : f32] : !z
  %r18 = complex.cos %x18 : !z
  %re18 = arith.constant 1.6572479e+00 : f32
  %im18 = arith.constant 7.6800092e-01 : f32
  %n18 = arith.constant 18 : i32
  %s18 = call @check(%r18, %re18, %im18, %n18, %s17) : (!z, f32, f32, i32, i32) -> i32

  %x19 = complex.constant [5.0000000e-01 : f32, -1.2500000e+00 : f32] : !z
  %r19 = complex.tan %x19 : !z
  %re19 = arith.constant 1.2610857e-01 : f32
  %im19 = arith.constant -9.0672480e-01 : f32
  %n19 = arith.constant 19 : i32
  %s19 = call @check(%r19, %re19, %im19, %n19, %s18) : (!z, f32, f32, i32, i32) -> i32

  %x20 = complex.constant [-2.0000000e+02 : f32, 1.0000000e+00 : f32] : !z
  %r20 = complex.tanh %x20 : !z
  %re20 = arith.constant -1.0000000e+00 : f32
  %im20 = arith.constant 0.0000000e+00 : f32
  %n20 = arith.constant 20 : i32
  %s20 = call @check(%r20, %re20, %im20, %n20, %s19) : (!z, f32, f32, i32, i32) -> i32

  %x21 = complex.constant [5.0000000e-01 : f32, -1.2500000e+00 : f32] : !z
  %r21 = complex.conj %x21 : !z
  %re21 = arith.constant 5.0000000e-01 : f32
  %im21 = arith.constant 1.2500000e+00 : f32
  %n21 = arith.constant 21 : i32
  %s21 = call @check(%r21, %re21, %im21, %n21, %s20) : (!z, f32, f32, i32, i32) -> i32

  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pair = memref.get_global @pair : memref<2x!z>
  %first = memref.load %pair[%c0] : memref<2x!z>
  %second = memref.load %pair[%c1] : memref<2x!z>

  %length = complex.abs %first : !z
  %angle = complex.angle %second : !z
  %r22 = complex.create %length, %angle : !z
  %re22 = arith.constant 5.0000000e+00 : f32
  %im22 = arith.constant 7.8539816e-01 : f32
  %n22 = arith.constant 22 : i32
  %s22 = call @check(%r22, %re22, %im22, %n22, %s21) : (!z, f32, f32, i32, i32) -> i32

  %minus_three = arith.constant -3 : i32
  %r23 = complex.powi %second, %minus_three : !z, i32
  %re23 = arith.constant -2.5000000e-01 : f32
  %im23 = arith.constant -2.5000000e-01 : f32
  %n23 = arith.constant 23 : i32
  %s23 = call @check(%r23, %re23, %im23, %n23, %s22) : (!z, f32, f32, i32, i32) -> i32

  %bits = complex.bitcast %first : !z to i64
  %c32 = arith.constant 32 : i64
  %high = arith.shrui %bits, %c32 : i64
  %r24 = complex.bitcast %high : i64 to !z
  %re24 = arith.constant 4.0000000e+00 : f32
  %im24 = arith.constant 0.0000000e+00 : f32
  %n24 = arith.constant 24 : i32
  %s24 = call @check(%r24, %re24, %im24, %n24, %s23) : (!z, f32, f32, i32, i32) -> i32

  %splat = memref.get_global @splat : memref<3x!z>
  %r25 = memref.load %splat[%c1] : memref<3x!z>
  %re25 = arith.constant 5.0000000e+00 : f32
  %im25 = arith.constant 6.0000000e+00 : f32
  %n25 = arith.constant 25 : i32
  %s25 = call @check(%r25, %re25, %im25, %n25, %s24) : (!z, f32, f32, i32, i32) -> i32

  %single = memref.get_global @single : memref<!z>
  %r26 = memref.load %single[] : memref<!z>
  %re26 = arith.constant 7.0000000e+00 : f32
  %im26 = arith.constant 8.0000000e+00 : f32
  %n26 = arith.constant 26 : i32
  %s26 = call @check(%r26, %re26, %im26, %n26, %s25) : (!z, f32, f32, i32, i32) -> i32

  %r27 = scf.for %i = %c0 to %c1 step %c1 iter_args(%sum = %first) -> !z {
    %differs = complex.neq %sum, %second : !z
    %term = arith.select %differs, %second, %sum : !z
    %next = complex.add %sum, %term : !z
    scf.yield %next : !z
  }
  %re27 = arith.constant 4.0000000e+00 : f32
  %im27 = arith.constant 5.0000000e+00 : f32
  %n27 = arith.constant 27 : i32
  %s27 = call @check(%r27, %re27, %im27, %n27, %s26) : (!z, f32, f32, i32, i32) -> i32
  return %s27 : i32
}
