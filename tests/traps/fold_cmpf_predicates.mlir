// Every cmpf predicate must treat NaN and signed zeros correctly when folded, when given one value twice, and when negated.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-DAG: arith.cmpf oeq
// CHECK-DAG: arith.cmpf uno

// Bit i of the result is predicate i in the order written here.
func.func private @all_predicates(%a: f32, %b: f32) -> i32 {
  %i32_1 = arith.constant 1 : i32
  %i32_0 = arith.constant 0 : i32
  %i32_2 = arith.constant 2 : i32
  %i32_4 = arith.constant 4 : i32
  %i32_8 = arith.constant 8 : i32
  %i32_16 = arith.constant 16 : i32
  %i32_32 = arith.constant 32 : i32
  %i32_64 = arith.constant 64 : i32
  %i32_128 = arith.constant 128 : i32
  %i32_256 = arith.constant 256 : i32
  %i32_512 = arith.constant 512 : i32
  %i32_1024 = arith.constant 1024 : i32
  %i32_2048 = arith.constant 2048 : i32
  %i32_4096 = arith.constant 4096 : i32
  %i32_8192 = arith.constant 8192 : i32
  %oeq = arith.cmpf oeq, %a, %b : f32
  %b0 = arith.select %oeq, %i32_1, %i32_0 : i32
  %ogt = arith.cmpf ogt, %a, %b : f32
  %b1 = arith.select %ogt, %i32_2, %i32_0 : i32
  %m1 = arith.ori %b0, %b1 : i32
  %oge = arith.cmpf oge, %a, %b : f32
  %b2 = arith.select %oge, %i32_4, %i32_0 : i32
  %m2 = arith.ori %m1, %b2 : i32
  %olt = arith.cmpf olt, %a, %b : f32
  %b3 = arith.select %olt, %i32_8, %i32_0 : i32
  %m3 = arith.ori %m2, %b3 : i32
  %ole = arith.cmpf ole, %a, %b : f32
  %b4 = arith.select %ole, %i32_16, %i32_0 : i32
  %m4 = arith.ori %m3, %b4 : i32
  %one = arith.cmpf one, %a, %b : f32
  %b5 = arith.select %one, %i32_32, %i32_0 : i32
  %m5 = arith.ori %m4, %b5 : i32
  %ord = arith.cmpf ord, %a, %b : f32
  %b6 = arith.select %ord, %i32_64, %i32_0 : i32
  %m6 = arith.ori %m5, %b6 : i32
  %ueq = arith.cmpf ueq, %a, %b : f32
  %b7 = arith.select %ueq, %i32_128, %i32_0 : i32
  %m7 = arith.ori %m6, %b7 : i32
  %ugt = arith.cmpf ugt, %a, %b : f32
  %b8 = arith.select %ugt, %i32_256, %i32_0 : i32
  %m8 = arith.ori %m7, %b8 : i32
  %uge = arith.cmpf uge, %a, %b : f32
  %b9 = arith.select %uge, %i32_512, %i32_0 : i32
  %m9 = arith.ori %m8, %b9 : i32
  %ult = arith.cmpf ult, %a, %b : f32
  %b10 = arith.select %ult, %i32_1024, %i32_0 : i32
  %m10 = arith.ori %m9, %b10 : i32
  %ule = arith.cmpf ule, %a, %b : f32
  %b11 = arith.select %ule, %i32_2048, %i32_0 : i32
  %m11 = arith.ori %m10, %b11 : i32
  %une = arith.cmpf une, %a, %b : f32
  %b12 = arith.select %une, %i32_4096, %i32_0 : i32
  %m12 = arith.ori %m11, %b12 : i32
  %uno = arith.cmpf uno, %a, %b : f32
  %b13 = arith.select %uno, %i32_8192, %i32_0 : i32
  %m13 = arith.ori %m12, %b13 : i32
  return %m13 : i32
}
func.func @main() -> i32 {
  %f32_0x7FC00000 = arith.constant 0x7FC00000 : f32
  %f32_1_0 = arith.constant 1.0 : f32
  %i32_0 = arith.constant 0 : i32
  %f32_0x7F800000 = arith.constant 0x7F800000 : f32
  %f32_m0_0 = arith.constant -0.0 : f32
  %f32_0_0 = arith.constant 0.0 : f32
  %f32_m2_0 = arith.constant -2.0 : f32
  %f32_m1_0 = arith.constant -1.0 : f32
  %i1_1 = arith.constant true
  %v10 = func.call @all_predicates(%f32_0x7FC00000, %f32_1_0) : (f32, f32) -> i32
  %want10 = arith.constant 16256 : i32
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %h1 = func.call @hide_f32(%f32_1_0) : (f32) -> f32
  %v11 = func.call @all_predicates(%h1, %f32_0x7FC00000) : (f32, f32) -> i32
  %want11 = arith.constant 16256 : i32
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i32(%v11, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %h2 = func.call @hide_f32(%f32_0x7FC00000) : (f32) -> f32
  %v12 = func.call @all_predicates(%h2, %f32_0x7F800000) : (f32, f32) -> i32
  %want12 = arith.constant 16256 : i32
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i32(%v12, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  %v13 = func.call @all_predicates(%f32_m0_0, %f32_0_0) : (f32, f32) -> i32
  %want13 = arith.constant 2773 : i32
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i32(%v13, %want13, %code13, %s12) : (i32, i32, i32, i32) -> i32
  %v14 = func.call @all_predicates(%f32_m2_0, %f32_m1_0) : (f32, f32) -> i32
  %want14 = arith.constant 7288 : i32
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i32(%v14, %want14, %code14, %s13) : (i32, i32, i32, i32) -> i32
  %h3 = func.call @hide_f32(%f32_m1_0) : (f32) -> f32
  %v15 = func.call @all_predicates(%f32_1_0, %h3) : (f32, f32) -> i32
  %want15 = arith.constant 4966 : i32
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_i32(%v15, %want15, %code15, %s14) : (i32, i32, i32, i32) -> i32
  %h4 = func.call @hide_f32(%f32_0x7FC00000) : (f32) -> f32
  %nan = arith.negf %h4 : f32
  %v16 = func.call @all_predicates(%nan, %nan) : (f32, f32) -> i32
  %want16 = arith.constant 16256 : i32
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_i32(%v16, %want16, %code16, %s15) : (i32, i32, i32, i32) -> i32
  %lt = arith.cmpf olt, %nan, %f32_1_0 : f32
  %v17 = arith.xori %lt, %i1_1 : i1
  %want17 = arith.constant true
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_i1(%v17, %want17, %code17, %s16) : (i1, i1, i32, i32) -> i32
  return %s17 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_f32(0.0 : f32) : f32
func.func private @hide_f32(%v: f32) -> f32 {
  %p = llvm.mlir.addressof @cell_f32 : !llvm.ptr
  llvm.store volatile %v, %p : f32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> f32
  return %r : f32
}
llvm.mlir.global internal @cell_i1(false) : i1
func.func private @hide_i1(%v: i1) -> i1 {
  %p = llvm.mlir.addressof @cell_i1 : !llvm.ptr
  llvm.store volatile %v, %p : i1, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i1
  return %r : i1
}
llvm.mlir.global internal @cell_i32(0 : i32) : i32
func.func private @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  return %r : i32
}
func.func private @check_i1(%got: i1, %want: i1, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i1(%want) : (i1) -> i1
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i1
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
func.func private @check_i32(%got: i32, %want: i32, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i32(%want) : (i32) -> i32
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i32
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
