// A nest with a dependence that runs backwards in the inner loop may not be interchanged, tiled or jammed.
// The inner loops walk down columns, so interchange looks profitable.
// RUN: stratir run %s
// RUN: stratir run -O %s
!m = memref<37x5xi32>
func.func @flow(%a: !m) {
  %k1 = arith.constant 1 : i32
  affine.for %j = 1 to 5 {
    affine.for %i = 0 to 36 {
      %x = affine.load %a[%i + 1, %j - 1] : !m
      %y = arith.addi %x, %k1 : i32
      affine.store %y, %a[%i, %j] : !m
    }
  }
  return
}
func.func @symbolic(%a: !m, %p: index, %q: index) {
  affine.for %j = 0 to 4 {
    affine.for %i = 1 to 37 {
      %from = affine.apply affine_map<(i)[p, q] -> (i - p * q)>(%i)[%p, %q]
      %x = affine.load %a[%from, %j + 1] : !m
      affine.store %x, %a[%i, %j] : !m
    }
  }
  return
}
func.func @last_writer_wins(%a: !m, %out: memref<41xi32>) {
  affine.for %j = 0 to 5 {
    affine.for %i = 0 to 37 {
      %x = affine.load %a[%i, %j] : !m
      affine.store %x, %out[%i + %j] : memref<41xi32>
    }
  }
  return
}
func.func @distance_three(%a: memref<67xi32>) {
  affine.for %i = 3 to 67 {
    %x = affine.load %a[%i - 3] : memref<67xi32>
    %y = affine.load %a[%i] : memref<67xi32>
    %z = arith.addi %x, %y : i32
    affine.store %z, %a[%i] : memref<67xi32>
  }
  return
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1 = memref.get_global @in1 : memref<37x5xi32>
  func.call @flow(%in1) : (!m) -> ()
  %want10 = memref.get_global @want10 : memref<37x5xi32>
  %as3 = memref.cast %in1 : memref<37x5xi32> to memref<?x?xi32>
  %as4 = memref.cast %want10 : memref<37x5xi32> to memref<?x?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_memref_2d_i32(%as3, %as4, %code10, %ok) : (memref<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %h5_value = arith.constant 1 : index
  %h5 = func.call @hide_index(%h5_value) : (index) -> index
  %h6_value = arith.constant 1 : index
  %h6 = func.call @hide_index(%h6_value) : (index) -> index
  func.call @symbolic(%in1, %h5, %h6) : (!m, index, index) -> ()
  %want11 = memref.get_global @want11 : memref<37x5xi32>
  %as8 = memref.cast %in1 : memref<37x5xi32> to memref<?x?xi32>
  %as9 = memref.cast %want11 : memref<37x5xi32> to memref<?x?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_memref_2d_i32(%as8, %as9, %code11, %s10) : (memref<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %in10 = memref.get_global @in10 : memref<41xi32>
  func.call @last_writer_wins(%in1, %in10) : (!m, memref<41xi32>) -> ()
  %want12 = memref.get_global @want12 : memref<41xi32>
  %as12 = memref.cast %in10 : memref<41xi32> to memref<?xi32>
  %as13 = memref.cast %want12 : memref<41xi32> to memref<?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_memref_1d_i32(%as12, %as13, %code12, %s11) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in14 = memref.get_global @in14 : memref<67xi32>
  func.call @distance_three(%in14) : (memref<67xi32>) -> ()
  %want13 = memref.get_global @want13 : memref<67xi32>
  %as16 = memref.cast %in14 : memref<67xi32> to memref<?xi32>
  %as17 = memref.cast %want13 : memref<67xi32> to memref<?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_memref_1d_i32(%as16, %as17, %code13, %s12) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  return %s13 : i32
}

memref.global @in1 : memref<37x5xi32> = dense<[[-98, 87, -33, 95, -80], [99, 86, -93, -75, 9], [-40, 22, -16, -6, 76],
    [37, 91, -6, -17, -3], [27, 73, 83, 82, 59], [-86, -84, -70, -62, 90], [98, -41, 20, -36, -34], [-39, -61, 4, -41,
    -34], [-87, -36, 14, -66, 96], [-54, 57, 28, -92, -90], [-94, -65, -68, 31, -23], [46, -88, 6, 49, 27], [-47, 99,
    14, 87, 24], [63, -20, 35, 93, -5], [-47, 76, -20, 65, -72], [-15, -58, -7, -16, -87], [-36, -37, 89, 51, 93], [-38,
    -97, 87, -99, 26], [97, -79, -26, 55, -29], [20, 15, -84, -6, -11], [-83, 85, -68, -56, 69], [68, -39, -95, 95,
    -17], [76, 91, 21, -67, 81], [37, -70, -15, 23, -44], [-32, 30, 86, 70, 9], [66, -79, 82, 71, -4], [53, -28, -80,
    14, 90], [-31, -74, -54, -57, 50], [79, -39, 39, -8, 44], [-75, 65, 68, 46, -87], [6, -17, -10, 52, 0], [-22, 39,
    94, -7, -94], [-85, 67, 46, 69, -80], [67, 93, 11, -8, -75], [-97, -52, -56, 84, -41], [41, 35, 27, 2, -21], [-82,
    -49, 53, -27, -72]]>
memref.global "private" constant @want10 : memref<37x5xi32> = dense<[[-98, 100, -38, 40, 31], [99, -39, 39, 30, -82],
    [-40, 38, 29, -83, 102], [37, 28, -84, 101, -35], [27, -85, 100, -36, -83], [-86, 99, -37, -84, -50], [98, -38, -85,
    -51, -90], [-39, -86, -52, -91, 50], [-87, -53, -92, 49, -43], [-54, -93, 48, -44, 67], [-94, 47, -45, 66, -43],
    [46, -46, 65, -44, -11], [-47, 64, -45, -12, -32], [63, -46, -13, -33, -34], [-47, -14, -34, -35, 101], [-15, -35,
    -36, 100, 24], [-36, -37, 99, 23, -79], [-38, 98, 22, -80, 72], [97, 21, -81, 71, 80], [20, -82, 70, 79, 41], [-83,
    69, 78, 40, -28], [68, 77, 39, -29, 70], [76, 38, -30, 69, 57], [37, -31, 68, 56, -27], [-32, 67, 55, -28, 83], [66,
    54, -29, 82, -71], [53, -30, 81, -72, 10], [-31, 80, -73, 9, -18], [79, -74, 8, -19, -81], [-75, 7, -20, -82, 71],
    [6, -21, -83, 70, -93], [-22, -84, 69, -94, 45], [-85, 68, -95, 44, -78], [67, -96, 43, -79, -46], [-97, 42, -80,
    -47, 55], [41, -81, -48, 54, -26], [-82, -49, 53, -27, -72]]>
memref.global "private" constant @want11 : memref<37x5xi32> = dense<[[-98, 100, -38, 40, 31], [100, -38, 40, 31, -82],
    [-39, 39, 30, -82, 102], [38, 29, -83, 102, -35], [28, -84, 101, -35, -83], [-85, 100, -36, -83, -50], [99, -37,
    -84, -50, -90], [-38, -85, -51, -90, 50], [-86, -52, -91, 50, -43], [-53, -92, 49, -43, 67], [-93, 48, -44, 67,
    -43], [47, -45, 66, -43, -11], [-46, 65, -44, -11, -32], [64, -45, -12, -32, -34], [-46, -13, -33, -34, 101], [-14,
    -34, -35, 101, 24], [-35, -36, 100, 24, -79], [-37, 99, 23, -79, 72], [98, 22, -80, 72, 80], [21, -81, 71, 80, 41],
    [-82, 70, 79, 41, -28], [69, 78, 40, -28, 70], [77, 39, -29, 70, 57], [38, -30, 69, 57, -27], [-31, 68, 56, -27,
    83], [67, 55, -28, 83, -71], [54, -29, 82, -71, 10], [-30, 81, -72, 10, -18], [80, -73, 9, -18, -81], [-74, 8, -19,
    -81, 71], [7, -20, -82, 71, -93], [-21, -83, 70, -93, 45], [-84, 69, -94, 45, -78], [68, -95, 44, -78, -46], [-96,
    43, -79, -46, 55], [42, -80, -47, 55, -26], [-81, -48, 54, -26, -72]]>
memref.global @in10 : memref<41xi32> = dense<0>
memref.global "private" constant @want12 : memref<41xi32> = dense<[-98, 100, -38, 40, 31, -82, 102, -35, -83, -50, -90,
    50, -43, 67, -43, -11, -32, -34, 101, 24, -79, 72, 80, 41, -28, 70, 57, -27, 83, -71, 10, -18, -81, 71, -93, 45,
    -78, -46, 55, -26, -72]>
memref.global @in14 : memref<67xi32> = dense<[41, 79, -15, 10, 60, -95, -99, -71, 48, 97, 12, -96, -64, 56, -15, 71, 44,
    20, -66, -65, -28, 59, -7, 89, 5, 74, -68, -65, -47, -23, 63, -64, -48, 30, 60, 68, 13, -7, 46, 80, 9, -98, -4, 61,
    -27, -53, 55, -27, -15, 51, -11, -74, -82, 51, 52, 91, -25, 98, -61, -52, 28, -9, -46, -15, -31, 14, 65]>
memref.global "private" constant @want13 : memref<67xi32> = dense<[41, 79, -15, 51, 139, -110, -48, 68, -62, 49, 80,
    -158, -15, 136, -173, 56, 180, -153, -10, 115, -181, 49, 108, -92, 54, 182, -160, -11, 135, -183, 52, 71, -231, 82,
    131, -163, 95, 124, -117, 175, 133, -215, 171, 194, -242, 118, 249, -269, 103, 300, -280, 29, 218, -229, 81, 309,
    -254, 179, 248, -306, 207, 239, -352, 192, 208, -338, 257]>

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
func.func private @check_index(%got: index, %want: index, %code: i32, %status: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.cmpi eq, %got, %want : index
  %now = arith.select %same, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
func.func private @check_memref_2d_i32(%got: memref<?x?xi32>, %want: memref<?x?xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<?x?xi32>
  %d0 = memref.dim %got, %c0 : memref<?x?xi32>
  %t0 = func.call @check_index(%d0, %n0, %code, %status) : (index, index, i32, i32) -> i32
  %m0 = arith.minsi %d0, %n0 : index
  %n1 = memref.dim %want, %c1 : memref<?x?xi32>
  %d1 = memref.dim %got, %c1 : memref<?x?xi32>
  %t1 = func.call @check_index(%d1, %n1, %code, %t0) : (index, index, i32, i32) -> i32
  %m1 = arith.minsi %d1, %n1 : index
  %r0 = scf.for %i0 = %c0 to %m0 step %c1 iter_args(%s0 = %t1) -> (i32) {
    %r1 = scf.for %i1 = %c0 to %m1 step %c1 iter_args(%s1 = %s0) -> (i32) {
      %g = memref.load %got[%i0, %i1] : memref<?x?xi32>
      %w = memref.load %want[%i0, %i1] : memref<?x?xi32>
      %r2 = func.call @check_i32(%g, %w, %code, %s1) : (i32, i32, i32, i32) -> i32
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
