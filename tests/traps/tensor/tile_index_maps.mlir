// Every tile reads where the whole op would, through maps with offsets, floordiv, mod or reversal and through tensor.extract.
// RUN: stratir run %s
// RUN: stratir run -O %s
!t = tensor<67xi32>
!s = tensor<71xi32>
func.func @maps(%a: !s) -> (!t, !t, !t, !t) {
  %e = tensor.empty() : !t
  %r:4 = linalg.generic {indexing_maps = [affine_map<(i) -> (i + 3)>, affine_map<(i) -> (i floordiv 3)>, affine_map<(i) -> ((i + 2) mod 5)>, affine_map<(i) -> (70 - i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%a, %a, %a, %a : !s, !s, !s, !s) outs(%e, %e, %e, %e : !t, !t, !t, !t) {
  ^bb0(%w: i32, %x: i32, %y: i32, %z: i32, %o: i32, %p: i32, %q: i32, %u: i32):
    %i_at = linalg.index 0 : index
    %i = arith.index_cast %i_at : index to i32
    %v = arith.addi %w, %i : i32
    linalg.yield %v, %x, %y, %z : i32, i32, i32, i32
  } -> (!t, !t, !t, !t)
  return %r#0, %r#1, %r#2, %r#3 : !t, !t, !t, !t
}
func.func @lookups(%a: !s, %start: index) -> (!t, !t, !t) {
  %c68 = arith.constant 68 : index
  %c70 = arith.constant 70 : index
  %c71 = arith.constant 71 : index
  %e = tensor.empty() : !t
  %r:3 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} outs(%e, %e, %e : !t, !t, !t) {
  ^bb0(%o: i32, %p: i32, %q: i32):
    %i = linalg.index 0 : index
    %ahead = arith.addi %i, %start : index
    %clamped = arith.minsi %ahead, %c70 : index
    %twice = arith.addi %i, %i : index
    %wrapped = arith.remui %twice, %c71 : index
    %back = arith.subi %c68, %i : index
    %x = tensor.extract %a[%clamped] : !s
    %y = tensor.extract %a[%wrapped] : !s
    %z = tensor.extract %a[%back] : !s
    linalg.yield %x, %y, %z : i32, i32, i32
  } -> (!t, !t, !t)
  return %r#0, %r#1, %r#2 : !t, !t, !t
}
func.func @column(%a: tensor<37x3xi32>, %j: index) -> tensor<37x1xi32> {
  %e = tensor.empty() : tensor<37x1xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} outs(%e : tensor<37x1xi32>) {
  ^bb0(%o: i32):
    %i = linalg.index 0 : index
    %x = tensor.extract %a[%i, %j] : tensor<37x3xi32>
    linalg.yield %x : i32
  } -> tensor<37x1xi32>
  return %r : tensor<37x1xi32>
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<71xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<71xi32> to tensor<71xi32>
  %r2:4 = func.call @maps(%in1) : (!s) -> (!t, !t, !t, !t)
  %want10 = memref.get_global @want10 : memref<67xi32>
  %as3 = tensor.cast %r2#0 : tensor<67xi32> to tensor<?xi32>
  %as4 = memref.cast %want10 : memref<67xi32> to memref<?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_1d_i32(%as3, %as4, %code10, %ok) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want11 = memref.get_global @want11 : memref<67xi32>
  %as5 = tensor.cast %r2#1 : tensor<67xi32> to tensor<?xi32>
  %as6 = memref.cast %want11 : memref<67xi32> to memref<?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_1d_i32(%as5, %as6, %code11, %s10) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want12 = memref.get_global @want12 : memref<67xi32>
  %as7 = tensor.cast %r2#2 : tensor<67xi32> to tensor<?xi32>
  %as8 = memref.cast %want12 : memref<67xi32> to memref<?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_1d_i32(%as7, %as8, %code12, %s11) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want13 = memref.get_global @want13 : memref<67xi32>
  %as9 = tensor.cast %r2#3 : tensor<67xi32> to tensor<?xi32>
  %as10 = memref.cast %want13 : memref<67xi32> to memref<?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_1d_i32(%as9, %as10, %code13, %s12) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in11_buffer = memref.get_global @in11 : memref<71xi32>
  %in11 = bufferization.to_tensor %in11_buffer restrict writable : memref<71xi32> to tensor<71xi32>
  %h12_value = arith.constant 22 : index
  %h12 = func.call @hide_index(%h12_value) : (index) -> index
  %r13:3 = func.call @lookups(%in11, %h12) : (!s, index) -> (!t, !t, !t)
  %want14 = memref.get_global @want14 : memref<67xi32>
  %as14 = tensor.cast %r13#0 : tensor<67xi32> to tensor<?xi32>
  %as15 = memref.cast %want14 : memref<67xi32> to memref<?xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_tensor_1d_i32(%as14, %as15, %code14, %s13) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want15 = memref.get_global @want15 : memref<67xi32>
  %as16 = tensor.cast %r13#1 : tensor<67xi32> to tensor<?xi32>
  %as17 = memref.cast %want15 : memref<67xi32> to memref<?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_tensor_1d_i32(%as16, %as17, %code15, %s14) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want16 = memref.get_global @want16 : memref<67xi32>
  %as18 = tensor.cast %r13#2 : tensor<67xi32> to tensor<?xi32>
  %as19 = memref.cast %want16 : memref<67xi32> to memref<?xi32>
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_tensor_1d_i32(%as18, %as19, %code16, %s15) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in20_buffer = memref.get_global @in20 : memref<37x3xi32>
  %in20 = bufferization.to_tensor %in20_buffer restrict writable : memref<37x3xi32> to tensor<37x3xi32>
  %h21_value = arith.constant 1 : index
  %h21 = func.call @hide_index(%h21_value) : (index) -> index
  %r22 = func.call @column(%in20, %h21) : (tensor<37x3xi32>, index) -> tensor<37x1xi32>
  %want17 = memref.get_global @want17 : memref<37x1xi32>
  %as23 = tensor.cast %r22 : tensor<37x1xi32> to tensor<?x?xi32>
  %as24 = memref.cast %want17 : memref<37x1xi32> to memref<?x?xi32>
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_tensor_2d_i32(%as23, %as24, %code17, %s16) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  return %s17 : i32
}

memref.global @in1 : memref<71xi32> = dense<[-35, 58, -15, 78, -15, -81, -75, -84, 65, 7, 88, 83, -17, 64, -11, -2, 50,
    -9, -87, 88, 44, 33, -18, 57, -13, 34, 8, -44, -17, -78, -28, -36, -77, 70, -57, -35, 0, -31, -53, -16, -34, -63,
    18, -21, -69, -16, 44, -22, 18, 33, -58, -24, 15, -97, 52, 55, 97, 98, 91, -76, 35, 20, 70, -47, 44, -58, 3, -14,
    -56, 89, 19]>
memref.global "private" constant @want10 : memref<67xi32> = dense<[78, -14, -79, -72, -80, 70, 13, 95, 91, -8, 74, 0,
    10, 63, 5, -72, 104, 61, 51, 1, 77, 8, 56, 31, -20, 8, -52, -1, -8, -48, 100, -26, -3, 33, 3, -18, 20, 3, -25, 57,
    19, -28, 26, 87, 22, 63, 79, -11, 24, 64, -47, 103, 107, 150, 152, 146, -20, 92, 78, 129, 13, 105, 4, 66, 50, 9,
    155]>
memref.global "private" constant @want11 : memref<67xi32> = dense<[-35, -35, -35, 58, 58, 58, -15, -15, -15, 78, 78, 78,
    -15, -15, -15, -81, -81, -81, -75, -75, -75, -84, -84, -84, 65, 65, 65, 7, 7, 7, 88, 88, 88, 83, 83, 83, -17, -17,
    -17, 64, 64, 64, -11, -11, -11, -2, -2, -2, 50, 50, 50, -9, -9, -9, -87, -87, -87, 88, 88, 88, 44, 44, 44, 33, 33,
    33, -18]>
memref.global "private" constant @want12 : memref<67xi32> = dense<[-15, 78, -15, -35, 58, -15, 78, -15, -35, 58, -15,
    78, -15, -35, 58, -15, 78, -15, -35, 58, -15, 78, -15, -35, 58, -15, 78, -15, -35, 58, -15, 78, -15, -35, 58, -15,
    78, -15, -35, 58, -15, 78, -15, -35, 58, -15, 78, -15, -35, 58, -15, 78, -15, -35, 58, -15, 78, -15, -35, 58, -15,
    78, -15, -35, 58, -15, 78]>
memref.global "private" constant @want13 : memref<67xi32> = dense<[19, 89, -56, -14, 3, -58, 44, -47, 70, 20, 35, -76,
    91, 98, 97, 55, 52, -97, 15, -24, -58, 33, 18, -22, 44, -16, -69, -21, 18, -63, -34, -16, -53, -31, 0, -35, -57, 70,
    -77, -36, -28, -78, -17, -44, 8, 34, -13, 57, -18, 33, 44, 88, -87, -9, 50, -2, -11, 64, -17, 83, 88, 7, 65, -84,
    -75, -81, -15]>
memref.global @in11 : memref<71xi32> = dense<[-35, 58, -15, 78, -15, -81, -75, -84, 65, 7, 88, 83, -17, 64, -11, -2, 50,
    -9, -87, 88, 44, 33, -18, 57, -13, 34, 8, -44, -17, -78, -28, -36, -77, 70, -57, -35, 0, -31, -53, -16, -34, -63,
    18, -21, -69, -16, 44, -22, 18, 33, -58, -24, 15, -97, 52, 55, 97, 98, 91, -76, 35, 20, 70, -47, 44, -58, 3, -14,
    -56, 89, 19]>
memref.global "private" constant @want14 : memref<67xi32> = dense<[-18, 57, -13, 34, 8, -44, -17, -78, -28, -36, -77,
    70, -57, -35, 0, -31, -53, -16, -34, -63, 18, -21, -69, -16, 44, -22, 18, 33, -58, -24, 15, -97, 52, 55, 97, 98, 91,
    -76, 35, 20, 70, -47, 44, -58, 3, -14, -56, 89, 19, 19, 19, 19, 19, 19, 19, 19, 19, 19, 19, 19, 19, 19, 19, 19, 19,
    19, 19]>
memref.global "private" constant @want15 : memref<67xi32> = dense<[-35, -15, -15, -75, 65, 88, -17, -11, 50, -87, 44,
    -18, -13, 8, -17, -28, -77, -57, 0, -53, -34, 18, -69, 44, 18, -58, 15, 52, 97, 91, 35, 70, 44, 3, -56, 19, 58, 78,
    -81, -84, 7, 83, 64, -2, -9, 88, 33, 57, 34, -44, -78, -36, 70, -35, -31, -16, -63, -21, -16, -22, 33, -24, -97, 55,
    98, -76, 20]>
memref.global "private" constant @want16 : memref<67xi32> = dense<[-56, -14, 3, -58, 44, -47, 70, 20, 35, -76, 91, 98,
    97, 55, 52, -97, 15, -24, -58, 33, 18, -22, 44, -16, -69, -21, 18, -63, -34, -16, -53, -31, 0, -35, -57, 70, -77,
    -36, -28, -78, -17, -44, 8, 34, -13, 57, -18, 33, 44, 88, -87, -9, 50, -2, -11, 64, -17, 83, 88, 7, 65, -84, -75,
    -81, -15, 78, -15]>
memref.global @in20 : memref<37x3xi32> = dense<[[-33, -34, -28], [44, 19, 46], [-95, -50, -31], [-80, -25, 60], [-97,
    44, -17], [82, 44, 5], [7, 45, 84], [-30, -76, -1], [-11, 33, 42], [48, 90, 38], [27, -77, -41], [-65, -42, 69],
    [-12, -34, 59], [-12, -14, 38], [-61, 84, 41], [81, 53, -91], [-6, -97, -33], [83, -99, -63], [-35, 70, -85], [-76,
    -43, -48], [14, 80, 68], [-39, 59, -19], [-72, -39, -18], [-19, -14, -33], [-64, 5, -13], [-50, 88, 73], [-72, -39,
    -93], [-83, 73, 5], [-43, 87, -39], [87, 14, 51], [76, 9, 88], [20, 14, -34], [-79, -14, -45], [-96, -30, 55], [50,
    -93, -23], [-42, -54, -44], [31, 56, -41]]>
memref.global "private" constant @want17 : memref<37x1xi32> = dense<[[-34], [19], [-50], [-25], [44], [44], [45], [-76],
    [33], [90], [-77], [-42], [-34], [-14], [84], [53], [-97], [-99], [70], [-43], [80], [59], [-39], [-14], [5], [88],
    [-39], [73], [87], [14], [9], [14], [-14], [-30], [-93], [-54], [56]]>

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
func.func private @check_tensor_1d_i32(%got: tensor<?xi32>, %want: memref<?xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<?xi32>
  %d0 = tensor.dim %got, %c0 : tensor<?xi32>
  %t0 = func.call @check_index(%d0, %n0, %code, %status) : (index, index, i32, i32) -> i32
  %m0 = arith.minsi %d0, %n0 : index
  %r0 = scf.for %i0 = %c0 to %m0 step %c1 iter_args(%s0 = %t0) -> (i32) {
    %g = tensor.extract %got[%i0] : tensor<?xi32>
    %w = memref.load %want[%i0] : memref<?xi32>
    %r1 = func.call @check_i32(%g, %w, %code, %s0) : (i32, i32, i32, i32) -> i32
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
func.func private @check_tensor_2d_i32(%got: tensor<?x?xi32>, %want: memref<?x?xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<?x?xi32>
  %d0 = tensor.dim %got, %c0 : tensor<?x?xi32>
  %t0 = func.call @check_index(%d0, %n0, %code, %status) : (index, index, i32, i32) -> i32
  %m0 = arith.minsi %d0, %n0 : index
  %n1 = memref.dim %want, %c1 : memref<?x?xi32>
  %d1 = tensor.dim %got, %c1 : tensor<?x?xi32>
  %t1 = func.call @check_index(%d1, %n1, %code, %t0) : (index, index, i32, i32) -> i32
  %m1 = arith.minsi %d1, %n1 : index
  %r0 = scf.for %i0 = %c0 to %m0 step %c1 iter_args(%s0 = %t1) -> (i32) {
    %r1 = scf.for %i1 = %c0 to %m1 step %c1 iter_args(%s1 = %s0) -> (i32) {
      %g = tensor.extract %got[%i0, %i1] : tensor<?x?xi32>
      %w = memref.load %want[%i0, %i1] : memref<?x?xi32>
      %r2 = func.call @check_i32(%g, %w, %code, %s1) : (i32, i32, i32, i32) -> i32
      scf.yield %r2 : i32
    }
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
