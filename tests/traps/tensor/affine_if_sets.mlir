// affine.if tests its constraints over the integers, with negative values, and guards what its regions do.
// Bit N of each element says whether set N held.
// RUN: stratir run %s
// RUN: stratir run -O %s
func.func @classify(%out: memref<37xi32>, %s: index) {
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %k4 = arith.constant 4 : i32
  %k8 = arith.constant 8 : i32
  %k16 = arith.constant 16 : i32
  %k32 = arith.constant 32 : i32
  %k64 = arith.constant 64 : i32
  affine.for %i = -18 to 19 {
    %b0 = affine.if affine_set<(i)[s] : (i * 2 - s == 0)>(%i)[%s] -> i32 {
      %with = arith.ori %k0, %k1 : i32
      affine.yield %with : i32
    } else {
      affine.yield %k0 : i32
    }
    %b1 = affine.if affine_set<(i)[s] : (i * 3 - 7 >= 0, 11 - i >= 0)>(%i)[%s] -> i32 {
      %with = arith.ori %b0, %k2 : i32
      affine.yield %with : i32
    } else {
      affine.yield %b0 : i32
    }
    %b2 = affine.if affine_set<(i)[s] : (i * -3 - 7 >= 0)>(%i)[%s] -> i32 {
      %with = arith.ori %b1, %k4 : i32
      affine.yield %with : i32
    } else {
      affine.yield %b1 : i32
    }
    %b3 = affine.if affine_set<(i)[s] : ((i + s) mod 4 - 3 == 0)>(%i)[%s] -> i32 {
      %with = arith.ori %b2, %k8 : i32
      affine.yield %with : i32
    } else {
      affine.yield %b2 : i32
    }
    %b4 = affine.if affine_set<(i)[s] : (i floordiv 5 + 1 == 0)>(%i)[%s] -> i32 {
      %with = arith.ori %b3, %k16 : i32
      affine.yield %with : i32
    } else {
      affine.yield %b3 : i32
    }
    %b5 = affine.if affine_set<(i)[s] : (i * 4 - s * 2 - 1 == 0)>(%i)[%s] -> i32 {
      %with = arith.ori %b4, %k32 : i32
      affine.yield %with : i32
    } else {
      affine.yield %b4 : i32
    }
    %b6 = affine.if affine_set<(i)[s] : (i - 18 >= 0)>(%i)[%s] -> i32 {
      %with = arith.ori %b5, %k64 : i32
      affine.yield %with : i32
    } else {
      affine.yield %b5 : i32
    }
    affine.store %b6, %out[%i + 18] : memref<37xi32>
  }
  return
}
func.func @guarded(%a: memref<37xi32>, %n: index, %by: i32) {
  %k1000 = arith.constant 1000 : i32
  affine.for %i = 0 to 37 {
    affine.if affine_set<(i)[n] : (i - n >= 0)>(%i)[%n] {
      %q = arith.divsi %k1000, %by : i32
      affine.store %q, %a[%i] : memref<37xi32>
    } else {
      affine.if affine_set<(i) : (i - 1 >= 0)>(%i) {
        %x = affine.load %a[%i - 1] : memref<37xi32>
        %y = affine.load %a[%i] : memref<37xi32>
        %z = arith.addi %x, %y : i32
        affine.store %z, %a[%i] : memref<37xi32>
      }
    }
  }
  return
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1 = memref.get_global @in1 : memref<37xi32>
  %h2_value = arith.constant -6 : index
  %h2 = func.call @hide_index(%h2_value) : (index) -> index
  func.call @classify(%in1, %h2) : (memref<37xi32>, index) -> ()
  %want10 = memref.get_global @want10 : memref<37xi32>
  %as4 = memref.cast %in1 : memref<37xi32> to memref<?xi32>
  %as5 = memref.cast %want10 : memref<37xi32> to memref<?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_memref_1d_i32(%as4, %as5, %code10, %ok) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in6 = memref.get_global @in6 : memref<37xi32>
  %h7_value = arith.constant 7 : index
  %h7 = func.call @hide_index(%h7_value) : (index) -> index
  func.call @classify(%in6, %h7) : (memref<37xi32>, index) -> ()
  %want11 = memref.get_global @want11 : memref<37xi32>
  %as9 = memref.cast %in6 : memref<37xi32> to memref<?xi32>
  %as10 = memref.cast %want11 : memref<37xi32> to memref<?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_memref_1d_i32(%as9, %as10, %code11, %s10) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in11 = memref.get_global @in11 : memref<37xi32>
  %h12_value = arith.constant 37 : index
  %h12 = func.call @hide_index(%h12_value) : (index) -> index
  %h13_value = arith.constant 0 : i32
  %h13 = func.call @hide_i32(%h13_value) : (i32) -> i32
  func.call @guarded(%in11, %h12, %h13) : (memref<37xi32>, index, i32) -> ()
  %want12 = memref.get_global @want12 : memref<37xi32>
  %as15 = memref.cast %in11 : memref<37xi32> to memref<?xi32>
  %as16 = memref.cast %want12 : memref<37xi32> to memref<?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_memref_1d_i32(%as15, %as16, %code12, %s11) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in17 = memref.get_global @in17 : memref<37xi32>
  %h18_value = arith.constant 21 : index
  %h18 = func.call @hide_index(%h18_value) : (index) -> index
  %h19_value = arith.constant 8 : i32
  %h19 = func.call @hide_i32(%h19_value) : (i32) -> i32
  func.call @guarded(%in17, %h18, %h19) : (memref<37xi32>, index, i32) -> ()
  %want13 = memref.get_global @want13 : memref<37xi32>
  %as21 = memref.cast %in17 : memref<37xi32> to memref<?xi32>
  %as22 = memref.cast %want13 : memref<37xi32> to memref<?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_memref_1d_i32(%as21, %as22, %code13, %s12) : (memref<?xi32>, memref<?xi32>, i32, i32) -> i32
  return %s13 : i32
}

memref.global @in1 : memref<37xi32> = dense<0>
memref.global "private" constant @want10 : memref<37xi32> = dense<[4, 4, 4, 12, 4, 4, 4, 12, 4, 4, 4, 12, 4, 20, 20, 29,
    16, 16, 0, 8, 0, 2, 2, 10, 2, 2, 2, 10, 2, 2, 0, 8, 0, 0, 0, 8, 64]>
memref.global @in6 : memref<37xi32> = dense<0>
memref.global "private" constant @want11 : memref<37xi32> = dense<[4, 4, 12, 4, 4, 4, 12, 4, 4, 4, 12, 4, 4, 20, 28, 20,
    16, 16, 8, 0, 0, 2, 10, 2, 2, 2, 10, 2, 2, 2, 8, 0, 0, 0, 8, 0, 64]>
memref.global @in11 : memref<37xi32> = dense<[48, 23, -67, -35, 20, -14, -5, 43, 92, -61, 78, 98, 70, 77, 24, 83, 90,
    -20, 86, 19, -78, -29, 23, 7, -30, 87, 62, -25, -62, 46, -90, -63, -91, 45, 44, -88, -59]>
memref.global "private" constant @want12 : memref<37xi32> = dense<[48, 71, 4, -31, -11, -25, -30, 13, 105, 44, 122, 220,
    290, 367, 391, 474, 564, 544, 630, 649, 571, 542, 565, 572, 542, 629, 691, 666, 604, 650, 560, 497, 406, 451, 495,
    407, 348]>
memref.global @in17 : memref<37xi32> = dense<[-50, 83, 12, 42, -29, 17, -82, -3, -64, 66, -74, 15, 97, 27, 34, -35, 26,
    -25, 55, -56, -13, -31, 74, 73, -10, 5, 94, -19, -82, 37, 16, -33, 50, -98, -26, 30, -30]>
memref.global "private" constant @want13 : memref<37xi32> = dense<[-50, 33, 45, 87, 58, 75, -7, -10, -74, -8, -82, -67,
    30, 57, 91, 56, 82, 57, 112, 56, 43, 125, 125, 125, 125, 125, 125, 125, 125, 125, 125, 125, 125, 125, 125, 125,
    125]>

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
llvm.mlir.global internal @cell_i32(0 : i32) : i32
func.func private @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  return %r : i32
}
