// An outs operand that the body reads, or that the op only partly covers, is an input and survives fusion.
// RUN: stratir run %s
// RUN: stratir run -O %s
!t = tensor<37xi32>
func.func @producer_reads_outs(%a: !t, %b: !t) -> !t {
  %p = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%a : !t) outs(%b : !t) {
  ^bb0(%x: i32, %o: i32):
    %y = arith.subi %o, %x : i32
    linalg.yield %y : i32
  } -> !t
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (36 - i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%p : !t) outs(%a : !t) {
  ^bb0(%x: i32, %o: i32):
    %y = arith.muli %x, %o : i32
    linalg.yield %y : i32
  } -> !t
  return %r : !t
}
func.func @fill_as_input_and_outs(%a: !t, %v: i32) -> !t {
  %f_empty = tensor.empty() : !t
  %f = linalg.fill ins(%v : i32) outs(%f_empty : !t) -> !t
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%a, %f : !t, !t) outs(%f : !t) {
  ^bb0(%x: i32, %y: i32, %o: i32):
    %p = arith.muli %x, %y : i32
    %q = arith.subi %p, %o : i32
    linalg.yield %q : i32
  } -> !t
  return %r : !t
}
func.func @map_reads_outs(%a: !t, %b: !t) -> (!t, !t) {
  %r = linalg.map ins(%a : !t) outs(%b : !t) (%x: i32, %o: i32) {
    %y = arith.subi %o, %x : i32
    linalg.yield %y : i32
  }
  return %r, %b : !t, !t
}
func.func @writes_diagonal_only(%a: tensor<7xi32>, %m: tensor<7x7xi32>) -> (tensor<7x7xi32>, tensor<7x7xi32>) {
  %p = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>],
      iterator_types = ["parallel"]} ins(%a : tensor<7xi32>) outs(%m : tensor<7x7xi32>) {
  ^bb0(%x: i32, %o: i32):
    %y = arith.addi %x, %o : i32
    linalg.yield %y : i32
  } -> tensor<7x7xi32>
  return %p, %m : tensor<7x7xi32>, tensor<7x7xi32>
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %in1_buffer = memref.get_global @in1 : memref<37xi32>
  %in1 = bufferization.to_tensor %in1_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %in2_buffer = memref.get_global @in2 : memref<37xi32>
  %in2 = bufferization.to_tensor %in2_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %r3 = func.call @producer_reads_outs(%in1, %in2) : (!t, !t) -> !t
  %want10 = memref.get_global @want10 : memref<37xi32>
  %as4 = tensor.cast %r3 : tensor<37xi32> to tensor<?xi32>
  %as5 = memref.cast %want10 : memref<37xi32> to memref<?xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_tensor_1d_i32(%as4, %as5, %code10, %ok) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in6_buffer = memref.get_global @in6 : memref<37xi32>
  %in6 = bufferization.to_tensor %in6_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %h7_value = arith.constant 6 : i32
  %h7 = func.call @hide_i32(%h7_value) : (i32) -> i32
  %r8 = func.call @fill_as_input_and_outs(%in6, %h7) : (!t, i32) -> !t
  %want11 = memref.get_global @want11 : memref<37xi32>
  %as9 = tensor.cast %r8 : tensor<37xi32> to tensor<?xi32>
  %as10 = memref.cast %want11 : memref<37xi32> to memref<?xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_tensor_1d_i32(%as9, %as10, %code11, %s10) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in11_buffer = memref.get_global @in11 : memref<37xi32>
  %in11 = bufferization.to_tensor %in11_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %in12_buffer = memref.get_global @in12 : memref<37xi32>
  %in12 = bufferization.to_tensor %in12_buffer restrict writable : memref<37xi32> to tensor<37xi32>
  %r13:2 = func.call @map_reads_outs(%in11, %in12) : (!t, !t) -> (!t, !t)
  %want12 = memref.get_global @want12 : memref<37xi32>
  %as14 = tensor.cast %r13#0 : tensor<37xi32> to tensor<?xi32>
  %as15 = memref.cast %want12 : memref<37xi32> to memref<?xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_tensor_1d_i32(%as14, %as15, %code12, %s11) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %want13 = memref.get_global @want13 : memref<37xi32>
  %as16 = tensor.cast %r13#1 : tensor<37xi32> to tensor<?xi32>
  %as17 = memref.cast %want13 : memref<37xi32> to memref<?xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_tensor_1d_i32(%as16, %as17, %code13, %s12) : (tensor<?xi32>, memref<?xi32>, i32, i32) -> i32
  %in18_buffer = memref.get_global @in18 : memref<7xi32>
  %in18 = bufferization.to_tensor %in18_buffer restrict writable : memref<7xi32> to tensor<7xi32>
  %in19_buffer = memref.get_global @in19 : memref<7x7xi32>
  %in19 = bufferization.to_tensor %in19_buffer restrict writable : memref<7x7xi32> to tensor<7x7xi32>
  %r20:2 = func.call @writes_diagonal_only(%in18, %in19) : (tensor<7xi32>, tensor<7x7xi32>) -> (tensor<7x7xi32>, tensor<7x7xi32>)
  %want14 = memref.get_global @want14 : memref<7x7xi32>
  %as21 = tensor.cast %r20#0 : tensor<7x7xi32> to tensor<?x?xi32>
  %as22 = memref.cast %want14 : memref<7x7xi32> to memref<?x?xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_tensor_2d_i32(%as21, %as22, %code14, %s13) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  %want15 = memref.get_global @want15 : memref<7x7xi32>
  %as23 = tensor.cast %r20#1 : tensor<7x7xi32> to tensor<?x?xi32>
  %as24 = memref.cast %want15 : memref<7x7xi32> to memref<?x?xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_tensor_2d_i32(%as23, %as24, %code15, %s14) : (tensor<?x?xi32>, memref<?x?xi32>, i32, i32) -> i32
  return %s15 : i32
}

memref.global @in1 : memref<37xi32> = dense<[26, -63, 9, -46, 40, -34, -45, -30, 12, -65, 54, 10, -73, -37, 9, -15, 49,
    81, -20, 10, -8, -49, 58, 11, -2, 8, 7, -49, 10, 58, -90, -67, -99, 77, -23, -56, 77]>
memref.global @in2 : memref<37xi32> = dense<[2, 42, -59, -62, -83, -55, -33, 83, -17, -44, -35, -89, -47, 85, 99, -73,
    72, 28, -49, -3, 84, -50, -15, 30, 69, 82, -93, -2, -73, 69, -46, -88, -73, 13, -80, 32, -82]>
memref.global "private" constant @want10 : memref<37xi32> = dense<[-4134, -5544, -513, 2944, 1040, 714, -1980, -330,
    -996, -3055, -5400, 740, -5183, -703, -657, 15, 4508, -1053, 580, -530, -184, 2842, 5220, 1342, -52, -792, -623,
    -1029, -290, 6554, -1080, 1407, 12177, -1232, 1564, -5880, -1848]>
memref.global @in6 : memref<37xi32> = dense<[26, -63, 9, -46, 40, -34, -45, -30, 12, -65, 54, 10, -73, -37, 9, -15, 49,
    81, -20, 10, -8, -49, 58, 11, -2, 8, 7, -49, 10, 58, -90, -67, -99, 77, -23, -56, 77]>
memref.global "private" constant @want11 : memref<37xi32> = dense<[150, -384, 48, -282, 234, -210, -276, -186, 66, -396,
    318, 54, -444, -228, 48, -96, 288, 480, -126, 54, -54, -300, 342, 60, -18, 42, 36, -300, 54, 342, -546, -408, -600,
    456, -144, -342, 456]>
memref.global @in11 : memref<37xi32> = dense<[26, -63, 9, -46, 40, -34, -45, -30, 12, -65, 54, 10, -73, -37, 9, -15, 49,
    81, -20, 10, -8, -49, 58, 11, -2, 8, 7, -49, 10, 58, -90, -67, -99, 77, -23, -56, 77]>
memref.global @in12 : memref<37xi32> = dense<[2, 42, -59, -62, -83, -55, -33, 83, -17, -44, -35, -89, -47, 85, 99, -73,
    72, 28, -49, -3, 84, -50, -15, 30, 69, 82, -93, -2, -73, 69, -46, -88, -73, 13, -80, 32, -82]>
memref.global "private" constant @want12 : memref<37xi32> = dense<[-24, 105, -68, -16, -123, -21, 12, 113, -29, 21, -89,
    -99, 26, 122, 90, -58, 23, -53, -29, -13, 92, -1, -73, 19, 71, 74, -100, 47, -83, 11, 44, -21, 26, -64, -57, 88,
    -159]>
memref.global "private" constant @want13 : memref<37xi32> = dense<[2, 42, -59, -62, -83, -55, -33, 83, -17, -44, -35,
    -89, -47, 85, 99, -73, 72, 28, -49, -3, 84, -50, -15, 30, 69, 82, -93, -2, -73, 69, -46, -88, -73, 13, -80, 32,
    -82]>
memref.global @in18 : memref<7xi32> = dense<[-25, -7, 65, 12, -66, -10, 51]>
memref.global @in19 : memref<7x7xi32> = dense<[[34, -7, 56, 27, -99, -72, 21], [19, -26, -19, 68, -9, 16, -9], [-80, 90,
    7, 24, -97, -87, 60], [-93, 87, -50, 98, -82, -70, 68], [9, -9, -21, -88, -65, -4, 41], [61, 81, 80, 4, -26, -68,
    -72], [93, -26, 18, -77, 83, 4, 0]]>
memref.global "private" constant @want14 : memref<7x7xi32> = dense<[[9, -7, 56, 27, -99, -72, 21], [19, -33, -19, 68,
    -9, 16, -9], [-80, 90, 72, 24, -97, -87, 60], [-93, 87, -50, 110, -82, -70, 68], [9, -9, -21, -88, -131, -4, 41],
    [61, 81, 80, 4, -26, -78, -72], [93, -26, 18, -77, 83, 4, 51]]>
memref.global "private" constant @want15 : memref<7x7xi32> = dense<[[34, -7, 56, 27, -99, -72, 21], [19, -26, -19, 68,
    -9, 16, -9], [-80, 90, 7, 24, -97, -87, 60], [-93, 87, -50, 98, -82, -70, 68], [9, -9, -21, -88, -65, -4, 41], [61,
    81, 80, 4, -26, -68, -72], [93, -26, 18, -77, 83, 4, 0]]>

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
llvm.mlir.global internal @cell_i32(0 : i32) : i32
func.func private @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  return %r : i32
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
