// RUN: stratir opt %s --convert-complex-to-standard=complex-range=basic | FileCheck %s
// RUN: stratir opt %s --convert-complex-to-llvm | FileCheck %s --check-prefix=LLVM --implicit-check-not=complex. --implicit-check-not=arith.

// CHECK-LABEL: @product
// CHECK-COUNT-2: arith.mulf {{.*}} fastmath<contract> : f16
// LLVM-LABEL: @product
// LLVM: llvm.extractvalue {{.*}} : !llvm.struct<(f16, f16)>
// LLVM: llvm.fmul
func.func @product(%x: complex<f16>, %y: complex<f16>) -> complex<f16> {
  %0 = complex.mul %x, %y fastmath<contract> : complex<f16>
  return %0 : complex<f16>
}

// CHECK-LABEL: @quotient
// CHECK: arith.extf {{.*}} : f16 to f32
// CHECK-NOT: arith.select
// CHECK: arith.truncf
// CHECK: complex.create
// LLVM-LABEL: @quotient
// LLVM: llvm.select
func.func @quotient(%x: complex<f16>, %y: complex<f16>) -> complex<f16> {
  %0 = complex.div %x, %y : complex<f16>
  return %0 : complex<f16>
}
