// RUN: stratir opt --math-polynomial-approximation --canonicalize %s | FileCheck %s
// RUN: stratir opt --math-polynomial-approximation --convert-to-llvm %s | FileCheck %s --check-prefix=LLVM

// The errors are measured in crates/stratir-cli/tests/polynomials.rs.

// CHECK-LABEL: @gravity
// CHECK: %[[INVERSE:.*]] = arith.divf
// CHECK-NEXT: %[[ROOT:.*]] = math.sqrt %[[INVERSE]]
// CHECK-NEXT: arith.mulf %[[INVERSE]], %[[ROOT]]
func.func @gravity(%x: vector<4xf64>) -> vector<4xf64> {
  %exponent = arith.constant dense<-1.5> : vector<4xf64>
  %power = math.powf %x, %exponent : vector<4xf64>
  return %power : vector<4xf64>
}

// CHECK-LABEL: @inverse_cube
// CHECK: %[[SQUARE:.*]] = arith.mulf %arg0, %arg0
// CHECK-NEXT: %[[CUBE:.*]] = arith.mulf %arg0, %[[SQUARE]]
// CHECK-NEXT: arith.divf %{{.*}}, %[[CUBE]]
func.func @inverse_cube(%x: f32) -> f32 {
  %exponent = arith.constant -3 : i32
  %power = math.fpowi %x, %exponent : f32, i32
  return %power : f32
}

// CHECK-LABEL: @left_to_the_library
// CHECK: math.sin
// CHECK-NEXT: math.powf
// CHECK-NEXT: math.fpowi
// CHECK-NEXT: math.exp
func.func @left_to_the_library(%x: f64, %single: f32, %count: i32, %half: f16) -> (f64, f64, f32, f16) {
  %exponent = arith.constant 0.3 : f64
  %sine = math.sin %x : f64
  %power = math.powf %x, %exponent : f64
  %product = math.fpowi %single, %count : f32, i32
  %small = math.exp %half : f16
  return %sine, %power, %product, %small : f64, f64, f32, f16
}

// A polynomial calls no `fma` on a processor that lacks the instruction, and a plain `math.fma` still rounds once.
// LLVM-LABEL: @fused
// LLVM: llvm.intr.fmuladd
// LLVM-NOT: llvm.intr.exp
// LLVM: llvm.intr.fma(
// LLVM-NEXT: llvm.return
func.func @fused(%x: f64) -> f64 {
  %power = math.exp %x : f64
  %result = math.fma %power, %x, %x : f64
  return %result : f64
}
