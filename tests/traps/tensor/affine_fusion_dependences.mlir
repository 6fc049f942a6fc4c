// Two loops fuse only if no read moves ahead of its write, no write ahead of an earlier read, and no iteration is lost or repeated.
// RUN: stratir run %s
// RUN: stratir run -O %s
!m = memref<37xi32>
func.func @reads_ahead(%a: !m, %out: !m) {
  %k3 = arith.constant 3 : i32
  affine.for %i = 0 to 37 {
    %x = affine.load %a[%i] : !m
    %y = arith.muli %x, %k3 : i32
    affine.store %y, %a[%i] : !m
  }
  affine.for %i = 0 to 36 {
    %x = affine.load %a[%i] : !m
    %y = affine.load %a[%i + 1] : !m
    %z = arith.subi %y, %x : i32
    affine.store %z, %out[%i] : !m
  }
  return
}
func.func @consumer_takes_part(%a: !m, %kept: !m, %out: !m) {
  %k1000 = arith.constant 1000 : i32
  affine.for %i = 0 to 37 {
    %x = affine.load %a[%i] : !m
    %y = arith.addi %x, %k1000 : i32
    affine.store %y, %kept[%i] : !m
  }
  affine.for %i = 0 to 18 {
    %x = affine.load %kept[%i * 2] : !m
    affine.store %x, %out[%i] : !m
  }
  return
}
func.func @needs_the_total(%a: !m, %out: !m) {
  %k0 = arith.constant 0 : i32
  %total = memref.alloc() : memref<1xi32>
  affine.store %k0, %total[0] : memref<1xi32>
  affine.for %i = 0 to 37 {
    %x = affine.load %a[%i] : !m
    %s = affine.load %total[0] : memref<1xi32>
    %n = arith.addi %s, %x : i32
    affine.store %n, %total[0] : memref<1xi32>
  }
  affine.for %i = 0 to 37 {
    %x = affine.load %a[%i] : !m
    %s = affine.load %total[0] : memref<1xi32>
    %n = arith.subi %s, %x : i32
    affine.store %n, %out[%i] : !m
  }
  return
}
func.func @running_sum_then_reverse(%a: !m, %out: !m) {
  %k0 = arith.constant 0 : i32
  %t = memref.alloc() : !m
  affine.store %k0, %t[0] : !m
  affine.for %i = 1 to 37 {
    %x = affine.load %a[%i] : !m
    %s = affine.load %t[%i - 1] : !m
    %n = arith.addi %s, %x : i32
    affine.store %n, %t[%i] : !m
  }
  affine.for %i = 0 to 37 {
    %x = affine.load %t[36 - %i] : !m
    affine.store %x, %out[%i] : !m
  }
  return
}
func.func @consumer_overwrites_input(%a: !m) {
  %t = memref.alloc() : !m
  affine.for %i = 0 to 37 {
    %x = affine.load %a[%i] : !m
    %pivot = affine.load %a[5] : !m
    %y = arith.subi %x, %pivot : i32
    affine.store %y, %t[%i] : !m
  }
  affine.for %i = 0 to 37 {
    %x = affine.load %t[%i] : !m
    affine.store %x, %a[%i] : !m
  }
  return
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1 = memref.get_global @in1 : memref<37xi32>
  %in2 = memref.get_global @in2 : memref<37xi32>
  func.call @reads_ahead(%in1, %in2) : (!m, !m) -> ()
  %want10 = memref.get_global @want10 : memref<37xi32>
  %as4 = memref.cast %in2 : memref<37xi32> to memref<?xi32>
  %as5 = memref.cast %want10 : memref<37xi32> to memref<?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_memref_1d_i32(%as4, %as5, %code10, %ok) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want11 = memref.get_global @want11 : memref<37xi32>
  %as6 = memref.cast %in1 : memref<37xi32> to memref<?xi32>
  %as7 = memref.cast %want11 : memref<37xi32> to memref<?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_memref_1d_i32(%as6, %as7, %code11, %s10) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in8 = memref.get_global @in8 : memref<37xi32>
  %in9 = memref.get_global @in9 : memref<37xi32>
  %in10 = memref.get_global @in10 : memref<37xi32>
  func.call @consumer_takes_part(%in8, %in9, %in10) : (!m, !m, !m) -> ()
  %want12 = memref.get_global @want12 : memref<37xi32>
  %as12 = memref.cast %in9 : memref<37xi32> to memref<?xi32>
  %as13 = memref.cast %want12 : memref<37xi32> to memref<?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_memref_1d_i32(%as12, %as13, %code12, %s11) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want13 = memref.get_global @want13 : memref<37xi32>
  %as14 = memref.cast %in10 : memref<37xi32> to memref<?xi32>
  %as15 = memref.cast %want13 : memref<37xi32> to memref<?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_memref_1d_i32(%as14, %as15, %code13, %s12) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in16 = memref.get_global @in16 : memref<37xi32>
  func.call @needs_the_total(%in8, %in16) : (!m, !m) -> ()
  %want14 = memref.get_global @want14 : memref<37xi32>
  %as18 = memref.cast %in16 : memref<37xi32> to memref<?xi32>
  %as19 = memref.cast %want14 : memref<37xi32> to memref<?xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_memref_1d_i32(%as18, %as19, %code14, %s13) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in20 = memref.get_global @in20 : memref<37xi32>
  func.call @running_sum_then_reverse(%in8, %in20) : (!m, !m) -> ()
  %want15 = memref.get_global @want15 : memref<37xi32>
  %as22 = memref.cast %in20 : memref<37xi32> to memref<?xi32>
  %as23 = memref.cast %want15 : memref<37xi32> to memref<?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_memref_1d_i32(%as22, %as23, %code15, %s14) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  func.call @consumer_overwrites_input(%in8) : (!m) -> ()
  %want16 = memref.get_global @want16 : memref<37xi32>
  %as25 = memref.cast %in8 : memref<37xi32> to memref<?xi32>
  %as26 = memref.cast %want16 : memref<37xi32> to memref<?xi32>
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_memref_1d_i32(%as25, %as26, %code16, %s15) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  return %s16 : i32
}

memref.global @in1 : memref<37xi32> = dense<[-50, -12, -4, -57, 32, 10, -22, -58, -29, -43, -46, -92, 25, -38, -14, 85,
    2, -19, 22, 61, 40, 74, 83, 64, -70, 34, 30, 33, 60, 48, -25, -10, -55, 25, 35, -92, -5]>
memref.global @in2 : memref<37xi32> = dense<0>
memref.global "private" constant @want10 : memref<37xi32> = dense<[114, 24, -159, 267, -66, -96, -108, 87, -42, -9,
    -138, 351, -189, 72, 297, -249, -63, 123, 117, -63, 102, 27, -57, -402, 312, -12, 9, 81, -36, -219, 45, -135, 240,
    30, -381, 261, 0]>
memref.global "private" constant @want11 : memref<37xi32> = dense<[-150, -36, -12, -171, 96, 30, -66, -174, -87, -129,
    -138, -276, 75, -114, -42, 255, 6, -57, 66, 183, 120, 222, 249, 192, -210, 102, 90, 99, 180, 144, -75, -30, -165,
    75, 105, -276, -15]>
memref.global @in8 : memref<37xi32> = dense<[58, -75, 61, -31, 36, -14, -98, 84, 70, 75, 14, 57, 52, -51, 67, 80, -45,
    90, -95, -46, -89, 77, -35, 9, -58, 65, 10, 24, -31, 29, 72, -10, 76, 47, 17, 85, 12]>
memref.global @in9 : memref<37xi32> = dense<0>
memref.global @in10 : memref<37xi32> = dense<0>
memref.global "private" constant @want12 : memref<37xi32> = dense<[1058, 925, 1061, 969, 1036, 986, 902, 1084, 1070,
    1075, 1014, 1057, 1052, 949, 1067, 1080, 955, 1090, 905, 954, 911, 1077, 965, 1009, 942, 1065, 1010, 1024, 969,
    1029, 1072, 990, 1076, 1047, 1017, 1085, 1012]>
memref.global "private" constant @want13 : memref<37xi32> = dense<[1058, 1061, 1036, 902, 1070, 1014, 1052, 1067, 955,
    905, 911, 965, 942, 1010, 969, 1072, 1076, 1017, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]>
memref.global @in16 : memref<37xi32> = dense<0>
memref.global "private" constant @want14 : memref<37xi32> = dense<[531, 664, 528, 620, 553, 603, 687, 505, 519, 514,
    575, 532, 537, 640, 522, 509, 634, 499, 684, 635, 678, 512, 624, 580, 647, 524, 579, 565, 620, 560, 517, 599, 513,
    542, 572, 504, 577]>
memref.global @in20 : memref<37xi32> = dense<0>
memref.global "private" constant @want15 : memref<37xi32> = dense<[531, 519, 434, 417, 370, 294, 304, 232, 203, 234,
    210, 200, 135, 193, 184, 219, 142, 231, 277, 372, 282, 327, 247, 180, 231, 179, 122, 108, 33, -37, -121, -23, -9,
    -45, -14, -75, 0]>
memref.global "private" constant @want16 : memref<37xi32> = dense<[72, -61, 75, -17, 50, 0, -84, 98, 84, 89, 28, 71, 66,
    -37, 81, 94, -31, 104, -81, -32, -75, 91, -21, 23, -44, 79, 24, 38, -17, 43, 86, 4, 90, 61, 31, 99, 26]>

// Harness: the public globals @inN are opaque to the optimiser; check_* compares shapes and bits
// (any NaN matches any NaN) and keeps the first failing code.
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
