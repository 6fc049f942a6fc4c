// Integers wider than 64 or 128 bits must fold on all their bits, so a low word of 0 or 1 is not an identity.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-DAG: arith.addi
// CHECK-DAG: arith.muli

func.func @main() -> i32 {
  %i128_k0 = arith.constant 18446744073709551615 : i128
  %i128_1 = arith.constant 1 : i128
  %i32_0 = arith.constant 0 : i32
  %i128_k3 = arith.constant 18446744073709551619 : i128
  %i128_k4 = arith.constant 9223372036854775813 : i128
  %i128_5 = arith.constant 5 : i128
  %i128_k6 = arith.constant 18446744073709551616 : i128
  %i128_k7 = arith.constant 18446744073709551617 : i128
  %i128_k8 = arith.constant -1267650600228229401496703205377 : i128
  %i128_k9 = arith.constant 36893488147419103232 : i128
  %i128_k10 = arith.constant -170141183460469231731687303715884105728 : i128
  %i128_100 = arith.constant 100 : i128
  %i65_k12 = arith.constant 18446744073709551615 : i65
  %i65_1 = arith.constant 1 : i65
  %i200_11 = arith.constant 11 : i200
  %i200_190 = arith.constant 190 : i200
  %i200_k16 = arith.constant 1361129467683753853853498429727072845825 : i200
  %i200_k17 = arith.constant 73786976294838206465 : i200
  %i128_0 = arith.constant 0 : i128
  %i64_m2 = arith.constant -2 : i64
  %i65_m2 = arith.constant -2 : i65
  %v10 = arith.addi %i128_k0, %i128_1 : i128
  %want10 = arith.constant 18446744073709551616 : i128
  %code10 = arith.constant 10 : i32
  %s10 = func.call @check_i128(%v10, %want10, %code10, %i32_0) : (i128, i128, i32, i32) -> i32
  %v11 = arith.muli %i128_k3, %i128_k4 : i128
  %want11 = arith.constant -170141183460469231611783467236772020209 : i128
  %code11 = arith.constant 11 : i32
  %s11 = func.call @check_i128(%v11, %want11, %code11, %s10) : (i128, i128, i32, i32) -> i32
  %h1 = func.call @hide_i128(%i128_5) : (i128) -> i128
  %v12 = arith.addi %h1, %i128_k6 : i128
  %want12 = arith.constant 18446744073709551621 : i128
  %code12 = arith.constant 12 : i32
  %s12 = func.call @check_i128(%v12, %want12, %code12, %s11) : (i128, i128, i32, i32) -> i32
  %h2 = func.call @hide_i128(%i128_5) : (i128) -> i128
  %v13 = arith.muli %h2, %i128_k7 : i128
  %want13 = arith.constant 92233720368547758085 : i128
  %code13 = arith.constant 13 : i32
  %s13 = func.call @check_i128(%v13, %want13, %code13, %s12) : (i128, i128, i32, i32) -> i32
  %v14 = arith.divsi %i128_k8, %i128_k9 : i128
  %want14 = arith.constant -34359738368 : i128
  %code14 = arith.constant 14 : i32
  %s14 = func.call @check_i128(%v14, %want14, %code14, %s13) : (i128, i128, i32, i32) -> i32
  %v15 = arith.shrsi %i128_k10, %i128_100 : i128
  %want15 = arith.constant -134217728 : i128
  %code15 = arith.constant 15 : i32
  %s15 = func.call @check_i128(%v15, %want15, %code15, %s14) : (i128, i128, i32, i32) -> i32
  %v16 = arith.addi %i65_k12, %i65_1 : i65
  %want16 = arith.constant -18446744073709551616 : i65
  %code16 = arith.constant 16 : i32
  %s16 = func.call @check_i65(%v16, %want16, %code16, %s15) : (i65, i65, i32, i32) -> i32
  %v17 = arith.shli %i200_11, %i200_190 : i200
  %want17 = arith.constant 17262029772313372100548420913821082644281477472276094910464 : i200
  %code17 = arith.constant 17 : i32
  %s17 = func.call @check_i200(%v17, %want17, %code17, %s16) : (i200, i200, i32, i32) -> i32
  %v18 = arith.muli %i200_k16, %i200_k17 : i200
  %want18 = arith.constant 100433627766186892222733760239006416511564972517446463258625 : i200
  %code18 = arith.constant 18 : i32
  %s18 = func.call @check_i200(%v18, %want18, %code18, %s17) : (i200, i200, i32, i32) -> i32
  %v19 = arith.cmpi eq, %i128_k6, %i128_0 : i128
  %want19 = arith.constant false
  %code19 = arith.constant 19 : i32
  %s19 = func.call @check_i1(%v19, %want19, %code19, %s18) : (i1, i1, i32, i32) -> i32
  %v20 = arith.extui %i64_m2 : i64 to i128
  %want20 = arith.constant 18446744073709551614 : i128
  %code20 = arith.constant 20 : i32
  %s20 = func.call @check_i128(%v20, %want20, %code20, %s19) : (i128, i128, i32, i32) -> i32
  %v21 = arith.extsi %i65_m2 : i65 to i200
  %want21 = arith.constant -2 : i200
  %code21 = arith.constant 21 : i32
  %s21 = func.call @check_i200(%v21, %want21, %code21, %s20) : (i200, i200, i32, i32) -> i32
  return %s21 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i1(false) : i1
func.func private @hide_i1(%v: i1) -> i1 {
  %p = llvm.mlir.addressof @cell_i1 : !llvm.ptr
  llvm.store volatile %v, %p : i1, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i1
  return %r : i1
}
llvm.mlir.global internal @cell_i128(0 : i128) : i128
func.func private @hide_i128(%v: i128) -> i128 {
  %p = llvm.mlir.addressof @cell_i128 : !llvm.ptr
  llvm.store volatile %v, %p : i128, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i128
  return %r : i128
}
llvm.mlir.global internal @cell_i200(0 : i200) : i200
func.func private @hide_i200(%v: i200) -> i200 {
  %p = llvm.mlir.addressof @cell_i200 : !llvm.ptr
  llvm.store volatile %v, %p : i200, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i200
  return %r : i200
}
llvm.mlir.global internal @cell_i65(0 : i65) : i65
func.func private @hide_i65(%v: i65) -> i65 {
  %p = llvm.mlir.addressof @cell_i65 : !llvm.ptr
  llvm.store volatile %v, %p : i65, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i65
  return %r : i65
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
func.func private @check_i128(%got: i128, %want: i128, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i128(%want) : (i128) -> i128
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i128
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
func.func private @check_i200(%got: i200, %want: i200, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i200(%want) : (i200) -> i200
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i200
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
func.func private @check_i65(%got: i65, %want: i65, %code: i32, %status: i32) -> i32 {
  %h = func.call @hide_i65(%want) : (i65) -> i65
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi eq, %got, %h : i65
  %now = arith.select %ok, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %r = arith.select %clean, %now, %status : i32
  return %r : i32
}
