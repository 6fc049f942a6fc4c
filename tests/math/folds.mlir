// RUN: stratir opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @ceil_keeps_sign(
// CHECK: constant -0.0
func.func @ceil_keeps_sign() -> f32 {
  %a = arith.constant -0.5 : f32
  %r = math.ceil %a : f32
  return %r : f32
}

// CHECK-LABEL: @round(
// CHECK: dense<[3.000000e+00, -3.000000e+00]>
func.func @round() -> vector<2xf16> {
  %a = arith.constant dense<[2.5, -2.5]> : vector<2xf16>
  %r = math.round %a : vector<2xf16>
  return %r : vector<2xf16>
}

// CHECK-LABEL: @roundeven(
// CHECK: constant 2.0
func.func @roundeven() -> f64 {
  %a = arith.constant 2.5 : f64
  %r = math.roundeven %a : f64
  return %r : f64
}

// CHECK-LABEL: @sqrt(
// CHECK: constant 1.5
func.func @sqrt() -> f32 {
  %a = arith.constant 2.25 : f32
  %r = math.sqrt %a : f32
  return %r : f32
}

// CHECK-LABEL: @negative_sqrt(
// CHECK: math.sqrt
func.func @negative_sqrt() -> f32 {
  %a = arith.constant -1.0 : f32
  %r = math.sqrt %a : f32
  return %r : f32
}

// CHECK-LABEL: @log2(
// CHECK: constant 3.0
func.func @log2() -> f32 {
  %a = arith.constant 8.0 : f32
  %r = math.log2 %a : f32
  return %r : f32
}

// CHECK-LABEL: @negative_log(
// CHECK: math.log
func.func @negative_log() -> f64 {
  %a = arith.constant -1.0 : f64
  %r = math.log %a : f64
  return %r : f64
}

// CHECK-LABEL: @half_exp(
// CHECK: math.exp
func.func @half_exp() -> f16 {
  %a = arith.constant 1.0 : f16
  %r = math.exp %a : f16
  return %r : f16
}

// CHECK-LABEL: @denormal(
// CHECK: return %false
func.func @denormal() -> i1 {
  %a = arith.constant 0x00000001 : f32
  %r = math.isnormal %a : f32
  return %r : i1
}

// CHECK-LABEL: @ctlz(
// CHECK: return %c8_i8
func.func @ctlz() -> i8 {
  %a = arith.constant 0 : i8
  %r = math.ctlz %a : i8
  return %r : i8
}

// CHECK-LABEL: @cttz(
// CHECK: return %c8_i8
func.func @cttz() -> i8 {
  %a = arith.constant 0 : i8
  %r = math.cttz %a : i8
  return %r : i8
}

// CHECK-LABEL: @absi(
// CHECK: return %c-128_i8
func.func @absi() -> i8 {
  %a = arith.constant -128 : i8
  %r = math.absi %a : i8
  return %r : i8
}

// CHECK-LABEL: @powf(
// CHECK: constant 1.024000e+03
func.func @powf() -> f64 {
  %a = arith.constant 2.0 : f64
  %b = arith.constant 10.0 : f64
  %r = math.powf %a, %b : f64
  return %r : f64
}

// CHECK-LABEL: @copysign(
// CHECK: constant -2.0
func.func @copysign() -> f32 {
  %a = arith.constant 2.0 : f32
  %b = arith.constant -0.0 : f32
  %r = math.copysign %a, %b : f32
  return %r : f32
}

// CHECK-LABEL: @ipowi(
// CHECK: return %c-13_i8
func.func @ipowi() -> i8 {
  %a = arith.constant 3 : i8
  %b = arith.constant 5 : i8
  %r = math.ipowi %a, %b : i8
  return %r : i8
}

// CHECK-LABEL: @negative_power(
// CHECK: return %c-1_i8
func.func @negative_power() -> i8 {
  %a = arith.constant -1 : i8
  %b = arith.constant -3 : i8
  %r = math.ipowi %a, %b : i8
  return %r : i8
}

// CHECK-LABEL: @fraction(
// CHECK: return %c0_i8
func.func @fraction() -> i8 {
  %a = arith.constant 2 : i8
  %b = arith.constant -1 : i8
  %r = math.ipowi %a, %b : i8
  return %r : i8
}

// CHECK-LABEL: @zero_to_negative(
// CHECK: math.ipowi
func.func @zero_to_negative() -> i8 {
  %a = arith.constant 0 : i8
  %b = arith.constant -1 : i8
  %r = math.ipowi %a, %b : i8
  return %r : i8
}
