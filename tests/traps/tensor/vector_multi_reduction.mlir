// vector.multi_reduction reduces just the listed dimensions and combines its accumulator once, even for unit dimensions.
// RUN: stratir run %s
// RUN: stratir run -O %s
!v = vector<3x3x5xi32>
func.func @dimensions(%a: !v, %row: vector<3xi32>, %plane: vector<3x5xi32>, %s: i32) -> (vector<3xi32>, vector<3x5xi32>, vector<3x5xi32>, i32) {
  %outer = vector.multi_reduction <add>, %a, %row [0, 2] : !v to vector<3xi32>
  %middle = vector.multi_reduction <minui>, %a, %plane [1] : !v to vector<3x5xi32>
  %first = vector.multi_reduction <maxsi>, %a, %plane [0] : !v to vector<3x5xi32>
  %all = vector.multi_reduction <xor>, %a, %s [0, 1, 2] : !v to i32
  return %outer, %middle, %first, %all : vector<3xi32>, vector<3x5xi32>, vector<3x5xi32>, i32
}
func.func @unit(%a: vector<1x5x1xi32>, %acc: vector<5xi32>) -> vector<5xi32> {
  %r = vector.multi_reduction <mul>, %a, %acc [0, 2] : vector<1x5x1xi32> to vector<5xi32>
  return %r : vector<5xi32>
}
func.func @of_broadcast(%x: i32, %acc: vector<3xi32>) -> vector<3xi32> {
  %b = vector.broadcast %x : i32 to vector<3x7xi32>
  %r = vector.multi_reduction <add>, %b, %acc [1] : vector<3x7xi32> to vector<3xi32>
  return %r : vector<3xi32>
}
func.func @masked(%a: vector<3x5xi32>, %acc: vector<3xi32>, %mask: vector<3x5xi1>) -> vector<3xi32> {
  %r = vector.mask %mask { vector.multi_reduction <maxsi>, %a, %acc [1] : vector<3x5xi32> to vector<3xi32> } : vector<3x5xi1> -> vector<3xi32>
  return %r : vector<3xi32>
}
func.func @floats(%a: vector<3x5xf32>, %acc: vector<3xf32>) -> vector<3xf32> {
  %r = vector.multi_reduction <minimumf>, %a, %acc [1] : vector<3x5xf32> to vector<3xf32>
  return %r : vector<3xf32>
}

func.func @main() -> i32 {
  %ok = arith.constant 0 : i32
  %first = arith.constant 0 : index
  %in1_buffer = memref.get_global @in1 : memref<45xi32>
  %in1_0 = vector.load %in1_buffer[%first] : memref<45xi32>, vector<45xi32>
  %in1 = vector.shape_cast %in1_0 : vector<45xi32> to vector<3x3x5xi32>
  %in2_buffer = memref.get_global @in2 : memref<3xi32>
  %in2 = vector.load %in2_buffer[%first] : memref<3xi32>, vector<3xi32>
  %in3_buffer = memref.get_global @in3 : memref<15xi32>
  %in3_0 = vector.load %in3_buffer[%first] : memref<15xi32>, vector<15xi32>
  %in3 = vector.shape_cast %in3_0 : vector<15xi32> to vector<3x5xi32>
  %h4_value = arith.constant 77 : i32
  %h4 = func.call @hide_i32(%h4_value) : (i32) -> i32
  %r5:4 = func.call @dimensions(%in1, %in2, %in3, %h4) : (!v, vector<3xi32>, vector<3x5xi32>, i32) -> (vector<3xi32>, vector<3x5xi32>, vector<3x5xi32>, i32)
  %want10 = memref.get_global @want10 : memref<3xi32>
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_vector_3_i32(%r5#0, %want10, %code10, %ok) : (vector<3xi32>, memref<3xi32>, i32, i32) -> i32
  %flat6 = vector.shape_cast %r5#1 : vector<3x5xi32> to vector<15xi32>
  %want11 = memref.get_global @want11 : memref<15xi32>
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_vector_15_i32(%flat6, %want11, %code11, %s10) : (vector<15xi32>, memref<15xi32>, i32, i32) -> i32
  %flat7 = vector.shape_cast %r5#2 : vector<3x5xi32> to vector<15xi32>
  %want12 = memref.get_global @want12 : memref<15xi32>
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_vector_15_i32(%flat7, %want12, %code12, %s11) : (vector<15xi32>, memref<15xi32>, i32, i32) -> i32
  %want13 = arith.constant -8 : i32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i32(%r5#3, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  %in8_buffer = memref.get_global @in8 : memref<5xi32>
  %in8_0 = vector.load %in8_buffer[%first] : memref<5xi32>, vector<5xi32>
  %in8 = vector.shape_cast %in8_0 : vector<5xi32> to vector<1x5x1xi32>
  %in9_buffer = memref.get_global @in9 : memref<5xi32>
  %in9 = vector.load %in9_buffer[%first] : memref<5xi32>, vector<5xi32>
  %r10 = func.call @unit(%in8, %in9) : (vector<1x5x1xi32>, vector<5xi32>) -> vector<5xi32>
  %want14 = memref.get_global @want14 : memref<5xi32>
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_vector_5_i32(%r10, %want14, %code14, %s13) : (vector<5xi32>, memref<5xi32>, i32, i32) -> i32
  %h11_value = arith.constant 6 : i32
  %h11 = func.call @hide_i32(%h11_value) : (i32) -> i32
  %r12 = func.call @of_broadcast(%h11, %in2) : (i32, vector<3xi32>) -> vector<3xi32>
  %want15 = memref.get_global @want15 : memref<3xi32>
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_vector_3_i32(%r12, %want15, %code15, %s14) : (vector<3xi32>, memref<3xi32>, i32, i32) -> i32
  %in13_buffer = memref.get_global @in13 : memref<15xi32>
  %in13_0 = vector.load %in13_buffer[%first] : memref<15xi32>, vector<15xi32>
  %in13 = vector.shape_cast %in13_0 : vector<15xi32> to vector<3x5xi32>
  %in14_buffer = memref.get_global @in14 : memref<3xi32>
  %in14 = vector.load %in14_buffer[%first] : memref<3xi32>, vector<3xi32>
  %in15_buffer = memref.get_global @in15 : memref<15xi8>
  %in15_0 = vector.load %in15_buffer[%first] : memref<15xi8>, vector<15xi8>
  %in15_1 = arith.trunci %in15_0 : vector<15xi8> to vector<15xi1>
  %in15 = vector.shape_cast %in15_1 : vector<15xi1> to vector<3x5xi1>
  %r16 = func.call @masked(%in13, %in14, %in15) : (vector<3x5xi32>, vector<3xi32>, vector<3x5xi1>) -> vector<3xi32>
  %want16 = memref.get_global @want16 : memref<3xi32>
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_vector_3_i32(%r16, %want16, %code16, %s15) : (vector<3xi32>, memref<3xi32>, i32, i32) -> i32
  %in17_buffer = memref.get_global @in17 : memref<15xf32>
  %in17_0 = vector.load %in17_buffer[%first] : memref<15xf32>, vector<15xf32>
  %in17 = vector.shape_cast %in17_0 : vector<15xf32> to vector<3x5xf32>
  %in18_buffer = memref.get_global @in18 : memref<3xf32>
  %in18 = vector.load %in18_buffer[%first] : memref<3xf32>, vector<3xf32>
  %r19 = func.call @floats(%in17, %in18) : (vector<3x5xf32>, vector<3xf32>) -> vector<3xf32>
  %want17 = memref.get_global @want17 : memref<3xf32>
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_vector_3_f32(%r19, %want17, %code17, %s16) : (vector<3xf32>, memref<3xf32>, i32, i32) -> i32
  return %s17 : i32
}

memref.global @in1 : memref<45xi32> = dense<[-58, 53, -17, 50, 21, 1, -99, 77, 19, 3, -47, 37, -76, -19, -27, -22, 95,
    71, -38, 89, 48, 83, -6, 72, 11, 40, -82, 62, 48, 72, -12, 3, -20, -47, -7, 4, -45, -91, 19, 71, -93, -92, 3, -73,
    -54]>
memref.global @in2 : memref<3xi32> = dense<[74, -50, -53]>
memref.global @in3 : memref<15xi32> = dense<[-97, 40, -73, -45, 83, 91, -69, 79, -7, 48, -67, -40, 35, 37, 11]>
memref.global "private" constant @want10 : memref<3xi32> = dense<[235, 117, -354]>
memref.global "private" constant @want11 : memref<15xi32> = dense<[1, 37, 77, 19, 3, 40, 83, 62, 48, 11, 4, 3, 3, 19,
    11]>
memref.global "private" constant @want12 : memref<15xi32> = dense<[-12, 95, 71, 50, 89, 91, 83, 79, 72, 71, 40, 37, 62,
    48, 72]>
memref.global @in8 : memref<5xi32> = dense<[14, -29, -56, 60, 62]>
memref.global @in9 : memref<5xi32> = dense<[65, -53, -52, 78, -26]>
memref.global "private" constant @want14 : memref<5xi32> = dense<[910, 1537, 2912, 4680, -1612]>
memref.global "private" constant @want15 : memref<3xi32> = dense<[116, -8, -11]>
memref.global @in13 : memref<15xi32> = dense<[-68, -61, -85, -24, -88, -83, -73, -77, -49, -98, -81, -43, -24, -24,
    -60]>
memref.global @in14 : memref<3xi32> = dense<[-200, -150, -200]>
memref.global @in15 : memref<15xi8> = dense<[0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1]>
memref.global "private" constant @want16 : memref<3xi32> = dense<[-85, -150, -60]>
memref.global @in17 : memref<15xf32> = dense<[1.0, 2.0, 3.0, 4.0, 0x7FC00000, 0.0, 0.0, -0.0, 0.0, 0.0, 0x7F800000,
    0x7F800000, 0x7F800000, 0x7F800000, 0x7F800000]>
memref.global @in18 : memref<3xf32> = dense<[0.0, 0.0, 0x7F800000]>
memref.global "private" constant @want17 : memref<3xf32> = dense<[0x7FC00000, -0.0, 0x7F800000]>

// Harness: the public globals @inN and hide_* are opaque to the optimiser; check_* compares shapes and bits
// (any NaN matches any NaN) and keeps the first failing code.
llvm.mlir.global internal @cell_i32(0 : i32) : i32
func.func private @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  return %r : i32
}
func.func private @check_i32(%got: i32, %want: i32, %code: i32, %status: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.cmpi eq, %got, %want : i32
  %now = arith.select %same, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
func.func private @check_vector_3_i32(%got: vector<3xi32>, %want: memref<3xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<3xi32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%s0 = %status) -> (i32) {
    %g = vector.extract %got[%i0] : i32 from vector<3xi32>
    %w = memref.load %want[%i0] : memref<3xi32>
    %r1 = func.call @check_i32(%g, %w, %code, %s0) : (i32, i32, i32, i32) -> i32
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
func.func private @check_vector_15_i32(%got: vector<15xi32>, %want: memref<15xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<15xi32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%s0 = %status) -> (i32) {
    %g = vector.extract %got[%i0] : i32 from vector<15xi32>
    %w = memref.load %want[%i0] : memref<15xi32>
    %r1 = func.call @check_i32(%g, %w, %code, %s0) : (i32, i32, i32, i32) -> i32
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
func.func private @check_vector_5_i32(%got: vector<5xi32>, %want: memref<5xi32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<5xi32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%s0 = %status) -> (i32) {
    %g = vector.extract %got[%i0] : i32 from vector<5xi32>
    %w = memref.load %want[%i0] : memref<5xi32>
    %r1 = func.call @check_i32(%g, %w, %code, %s0) : (i32, i32, i32, i32) -> i32
    scf.yield %r1 : i32
  }
  return %r0 : i32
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
func.func private @check_vector_3_f32(%got: vector<3xf32>, %want: memref<3xf32>, %code: i32, %status: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n0 = memref.dim %want, %c0 : memref<3xf32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%s0 = %status) -> (i32) {
    %g = vector.extract %got[%i0] : f32 from vector<3xf32>
    %w = memref.load %want[%i0] : memref<3xf32>
    %r1 = func.call @check_f32(%g, %w, %code, %s0) : (f32, f32, i32, i32) -> i32
    scf.yield %r1 : i32
  }
  return %r0 : i32
}
