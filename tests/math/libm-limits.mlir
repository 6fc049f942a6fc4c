// RUN: stratir opt %s --convert-math-to-libm --allow-unregistered-dialect --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func @types
// CHECK:         arith.extf %arg0 : f16 to f32
// CHECK-NEXT:    call @erff
// CHECK:         call @fma(
// CHECK:         math.fma %arg1
// CHECK-NEXT:    math.sin %arg2
// CHECK:         math.cos
func.func @types(%half: f16, %brain: bf16, %quad: f128) {
  %0 = math.erf %half : f16
  %1 = math.fma %half, %half, %half : f16
  %2 = math.fma %brain, %brain, %brain : bf16
  %3 = math.sin %quad : f128
  "other.region"() ({
    %4 = math.cos %half : f16
  }) : () -> ()
  return
}

// -----

func.func @exp(%x: f64) -> f64 {
  // expected-error @+1 {{the name of the C function is taken}}
  %0 = math.exp %x : f64
  return %0 : f64
}
