// vector.contract follows its maps, its combining kind and its mask, and sign-extends narrow operands before multiplying.
// RUN: stratir run %s
// RUN: stratir run -O %s
!s = vector<3x3xi32>
func.func @all_transposed(%a: !s, %b: !s, %c: !s) -> !s {
  %r = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (j, i)>],
      iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %c : !s, !s into !s
  return %r : !s
}
func.func @two_reductions(%a: !s, %b: !s, %c: i32) -> i32 {
  %r = vector.contract {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]} %a, %b, %c : !s, !s into i32
  return %r : i32
}
func.func @widening(%a: vector<3x5xi8>, %b: vector<5x3xi8>, %c: !s) -> !s {
  %r = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %c : vector<3x5xi8>, vector<5x3xi8> into !s
  return %r : !s
}
func.func @masked(%a: !s, %b: !s, %c: !s, %mask: vector<3x3x3xi1>) -> !s {
  %r = vector.mask %mask { vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %c : !s, !s into !s } : vector<3x3x3xi1> -> !s
  return %r : !s
}
func.func @maximum_then_add(%a: !s, %b: !s, %c: !s) -> (!s, !s) {
  %r = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<maxsi>} %a, %b, %c : !s, !s into !s
  %zero = arith.constant dense<0> : !s
  %m = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<maxsi>} %a, %b, %zero : !s, !s into !s
  %s = arith.addi %m, %c : !s
  return %r, %s : !s, !s
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %first = arith.constant 0 : index
  %in1_buffer = memref.get_global @in1 : memref<9xi32>
  %in1_0 = vector.load %in1_buffer[%first] : memref<9xi32>, vector<9xi32>
  %in1 = vector.shape_cast %in1_0 : vector<9xi32> to vector<3x3xi32>
  %in2_buffer = memref.get_global @in2 : memref<9xi32>
  %in2_0 = vector.load %in2_buffer[%first] : memref<9xi32>, vector<9xi32>
  %in2 = vector.shape_cast %in2_0 : vector<9xi32> to vector<3x3xi32>
  %in3_buffer = memref.get_global @in3 : memref<9xi32>
  %in3_0 = vector.load %in3_buffer[%first] : memref<9xi32>, vector<9xi32>
  %in3 = vector.shape_cast %in3_0 : vector<9xi32> to vector<3x3xi32>
  %r4 = func.call @all_transposed(%in1, %in2, %in3) : (!s, !s, !s) -> !s
  %flat5 = vector.shape_cast %r4 : vector<3x3xi32> to vector<9xi32>
  %want10 = memref.get_global @want10 : memref<9xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_vector_9_i32(%flat5, %want10, %code10, %ok) : (vector<9xi32>, memref<9xi32>, i32, i32) -> i32
  %h6_value = arith.constant 9 : i32
  %h6 = func.call @hide_i32(%h6_value) : (i32) -> i32
  %r7 = func.call @two_reductions(%in1, %in2, %h6) : (!s, !s, i32) -> i32
  %want11 = arith.constant -19765 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%r7, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %in8_buffer = memref.get_global @in8 : memref<15xi8>
  %in8_0 = vector.load %in8_buffer[%first] : memref<15xi8>, vector<15xi8>
  %in8 = vector.shape_cast %in8_0 : vector<15xi8> to vector<3x5xi8>
  %in9_buffer = memref.get_global @in9 : memref<15xi8>
  %in9_0 = vector.load %in9_buffer[%first] : memref<15xi8>, vector<15xi8>
  %in9 = vector.shape_cast %in9_0 : vector<15xi8> to vector<5x3xi8>
  %r10 = func.call @widening(%in8, %in9, %in3) : (vector<3x5xi8>, vector<5x3xi8>, !s) -> !s
  %flat11 = vector.shape_cast %r10 : vector<3x3xi32> to vector<9xi32>
  %want12 = memref.get_global @want12 : memref<9xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_vector_9_i32(%flat11, %want12, %code12, %s11) : (vector<9xi32>, memref<9xi32>, i32, i32) -> i32
  %in12_buffer = memref.get_global @in12 : memref<27xi8>
  %in12_0 = vector.load %in12_buffer[%first] : memref<27xi8>, vector<27xi8>
  %in12_1 = arith.trunci %in12_0 : vector<27xi8> to vector<27xi1>
  %in12 = vector.shape_cast %in12_1 : vector<27xi1> to vector<3x3x3xi1>
  %r13 = func.call @masked(%in1, %in2, %in3, %in12) : (!s, !s, !s, vector<3x3x3xi1>) -> !s
  %flat14 = vector.shape_cast %r13 : vector<3x3xi32> to vector<9xi32>
  %want13 = memref.get_global @want13 : memref<9xi32>
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_vector_9_i32(%flat14, %want13, %code13, %s12) : (vector<9xi32>, memref<9xi32>, i32, i32) -> i32
  %r15:2 = func.call @maximum_then_add(%in1, %in2, %in3) : (!s, !s, !s) -> (!s, !s)
  %flat16 = vector.shape_cast %r15#0 : vector<3x3xi32> to vector<9xi32>
  %want14 = memref.get_global @want14 : memref<9xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_vector_9_i32(%flat16, %want14, %code14, %s13) : (vector<9xi32>, memref<9xi32>, i32, i32) -> i32
  %flat17 = vector.shape_cast %r15#1 : vector<3x3xi32> to vector<9xi32>
  %want15 = memref.get_global @want15 : memref<9xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_vector_9_i32(%flat17, %want15, %code15, %s14) : (vector<9xi32>, memref<9xi32>, i32, i32) -> i32
  return %s15 : i32
}

memref.global @in1 : memref<9xi32> = dense<[-35, -59, -47, 17, 83, 95, 60, 80, 78]>
memref.global @in2 : memref<9xi32> = dense<[91, 8, -19, 27, 30, 16, 61, -87, -85]>
memref.global @in3 : memref<9xi32> = dense<[-41, -15, -32, 51, 63, -13, -26, -27, 60]>
memref.global "private" constant @want10 : memref<9xi32> = dense<[-4230, -6240, -5031, 576, 2240, 2816, -8740, -17647,
    -17702]>
memref.global @in8 : memref<15xi8> = dense<[-62, -87, -90, 111, -92, -106, 26, 74, -115, -76, 43, 102, -103, 121, 119]>
memref.global @in9 : memref<15xi8> = dense<[126, 98, 83, 18, -37, -19, -7, -105, -35, -13, -80, 66, -114, -2, -127]>
memref.global "private" constant @want12 : memref<9xi32> = dense<[256, -2118, 18635, -3196, -9705, -9833, -7190, 1310,
    -1831]>
memref.global @in12 : memref<27xi8> = dense<[1, 0, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 0, 0, 1, 1, 0, 1, 1, 0, 1, 0, 1, 1, 1,
    1, 0]>
memref.global "private" constant @want13 : memref<9xi32> = dense<[-3226, -1785, 4628, 5846, -8202, -8411, 10192, -4413,
    200]>
memref.global "private" constant @want14 : memref<9xi32> = dense<[-41, 4089, 3995, 5795, 2490, 1328, 5460, 2400, 1280]>
memref.global "private" constant @want15 : memref<9xi32> = dense<[-41, 4074, 3963, 5846, 2553, 1315, 5434, 2373, 1340]>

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
func.func private @check_vector_9_i32(%got: vector<9xi32>, %want: memref<9xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<9xi32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%s0 = %status) -> (i32) {
    %g = vector.extract %got[%i0] : i32 from vector<9xi32>
    %w = memref.load %want[%i0] : memref<9xi32>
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
