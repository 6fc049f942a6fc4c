// RUN: stratir opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @lossless_index_round_trips
// CHECK-NEXT:  return %arg0, %arg1 : i16, index
func.func @lossless_index_round_trips(%x: i16, %i: index) -> (i16, index) {
  %0 = arith.index_cast %x : i16 to index
  %1 = arith.index_cast %0 : index to i16
  %2 = arith.index_castui %i : index to i64
  %3 = arith.index_castui %2 : i64 to index
  return %1, %3 : i16, index
}

// CHECK-LABEL: @lossy_index_round_trips
// CHECK-NEXT:  %0 = arith.index_cast %arg0 : i128 to index
// CHECK-NEXT:  %1 = arith.index_cast %0 : index to i128
// CHECK-NEXT:  %2 = arith.index_castui %arg1 : index to i32
// CHECK-NEXT:  %3 = arith.index_castui %2 : i32 to index
// CHECK-NEXT:  return %1, %3 : i128, index
func.func @lossy_index_round_trips(%x: i128, %i: index) -> (i128, index) {
  %0 = arith.index_cast %x : i128 to index
  %1 = arith.index_cast %0 : index to i128
  %2 = arith.index_castui %i : index to i32
  %3 = arith.index_castui %2 : i32 to index
  return %1, %3 : i128, index
}

// CHECK-LABEL: @index_of_extension
// CHECK-NEXT:  %0 = arith.extsi %arg0 : i8 to i32
// CHECK-NEXT:  %1 = arith.index_cast %arg0 : i8 to index
// CHECK-NEXT:  %2 = arith.index_castui %0 : i32 to index
// CHECK-NEXT:  return %1, %2 : index, index
func.func @index_of_extension(%x: i8) -> (index, index) {
  %0 = arith.extsi %x : i8 to i32
  %1 = arith.index_cast %0 : i32 to index
  %2 = arith.index_castui %0 : i32 to index
  return %1, %2 : index, index
}

// CHECK-LABEL: @chains
// CHECK-NEXT:  %0 = arith.extui %arg0 : i8 to i12
// CHECK-NEXT:  %1 = arith.trunci %arg0 : i8 to i4
// CHECK-NEXT:  return %0, %arg0, %1 : i12, i8, i4
func.func @chains(%x: i8) -> (i12, i8, i4) {
  %0 = arith.extui %x : i8 to i16
  %1 = arith.extsi %0 : i16 to i32
  %2 = arith.trunci %1 : i32 to i12
  %3 = arith.trunci %1 : i32 to i8
  %4 = arith.trunci %1 : i32 to i4
  return %2, %3, %4 : i12, i8, i4
}

// CHECK-LABEL: @truncations_share_flags
// CHECK-NEXT:  %0 = arith.trunci %arg0 overflow<nuw> : i32 to i8
// CHECK-NEXT:  return %0 : i8
func.func @truncations_share_flags(%x: i32) -> i8 {
  %0 = arith.trunci %x overflow<nuw> : i32 to i16
  %1 = arith.trunci %0 overflow<nsw, nuw> : i16 to i8
  return %1 : i8
}

// CHECK-LABEL: @upper_half
// CHECK-NEXT:  %c8_i16 = arith.constant 8 : i16
// CHECK-NEXT:  %0 = arith.shrui %arg0, %c8_i16 : i16
// CHECK-NEXT:  %1 = arith.trunci %0 : i16 to i8
// CHECK-NEXT:  return %1 : i8
func.func @upper_half(%x: i16) -> i8 {
  %k = arith.constant 8 : i16
  %0 = arith.shrsi %x, %k : i16
  %1 = arith.trunci %0 overflow<nsw> : i16 to i8
  return %1 : i8
}

// CHECK-LABEL: @high_product
// CHECK-NEXT:  %c8_i16 = arith.constant 8 : i16
// CHECK-NEXT:  %0 = arith.extsi %arg0 : i8 to i16
// CHECK-NEXT:  %1 = arith.extsi %arg1 : i8 to i16
// CHECK-NEXT:  %2 = arith.muli %0, %1 : i16
// CHECK-NEXT:  %3 = arith.shrui %2, %c8_i16 : i16
// CHECK-NEXT:  %4 = arith.trunci %3 : i16 to i8
// CHECK-NEXT:  return %4 : i8
func.func @high_product(%x: i8, %y: i8) -> i8 {
  %k = arith.constant 8 : i16
  %a = arith.extsi %x : i8 to i16
  %b = arith.extsi %y : i8 to i16
  %m = arith.muli %a, %b : i16
  %0 = arith.shrui %m, %k : i16
  %1 = arith.trunci %0 : i16 to i8
  return %1 : i8
}

// CHECK-LABEL: @bitcasts
// CHECK-NEXT:  %cst = arith.constant dense<[1065353216, -1073741824]> : vector<2xi32>
// CHECK-NEXT:  %0 = arith.bitcast %arg0 : f16 to bf16
// CHECK-NEXT:  return %0, %arg0, %cst : bf16, f16, vector<2xi32>
func.func @bitcasts(%x: f16) -> (bf16, f16, vector<2xi32>) {
  %0 = arith.bitcast %x : f16 to i16
  %1 = arith.bitcast %0 : i16 to bf16
  %2 = arith.bitcast %0 : i16 to f16
  %k = arith.constant dense<[1.0, -2.0]> : vector<2xf32>
  %3 = arith.bitcast %k : vector<2xf32> to vector<2xi32>
  return %1, %2, %3 : bf16, f16, vector<2xi32>
}

// CHECK-LABEL: @numbers
// CHECK-NEXT:  %c255 = arith.constant 255 : index
// CHECK-NEXT:  %cst = arith.constant -2.500000e+00 : f32
// CHECK-NEXT:  %cst_0 = arith.constant 2.550000e+02 : f32
// CHECK-NEXT:  %c-2_i8 = arith.constant -2 : i8
// CHECK-NEXT:  %0 = arith.fptoui %cst : f32 to i8
// CHECK-NEXT:  return %cst_0, %c-2_i8, %0, %c255 : f32, i8, i8, index
func.func @numbers() -> (f32, i8, i8, index) {
  %a = arith.constant -1 : i8
  %f = arith.constant -2.5 : f32
  %0 = arith.uitofp %a : i8 to f32
  %1 = arith.fptosi %f : f32 to i8
  %2 = arith.fptoui %f : f32 to i8
  %3 = arith.index_castui %a : i8 to index
  return %0, %1, %2, %3 : f32, i8, i8, index
}

// CHECK-LABEL: @only_exact_truncations
// CHECK-NEXT:  %cst = arith.constant 1.000000e-01 : f64
// CHECK-NEXT:  %cst_0 = arith.constant 5.000000e-01 : f32
// CHECK-NEXT:  %0 = arith.truncf %cst : f64 to f32
// CHECK-NEXT:  return %cst_0, %0 : f32, f32
func.func @only_exact_truncations() -> (f32, f32) {
  %a = arith.constant 0.5 : f64
  %b = arith.constant 0.1 : f64
  %0 = arith.truncf %a : f64 to f32
  %1 = arith.truncf %b : f64 to f32
  return %0, %1 : f32, f32
}

// CHECK-LABEL: @float_round_trips
// CHECK-NEXT:  %0 = arith.truncf %arg0 : f32 to f16
// CHECK-NEXT:  %1 = arith.truncf %arg0 : f32 to f16
// CHECK-NEXT:  %2 = arith.extf %1 : f16 to f32
// CHECK-NEXT:  return %arg0, %0, %2, %arg0 : f32, f16, f32, f32
func.func @float_round_trips(%x: f32, %b: bf16) -> (f32, f16, f32, f32) {
  %0 = arith.extf %x : f32 to f64
  %1 = arith.truncf %0 : f64 to f32
  %2 = arith.truncf %0 : f64 to f16
  %3 = arith.truncf %x : f32 to f16
  %4 = arith.extf %3 : f16 to f32
  %5 = arith.truncf %x fastmath<contract> : f32 to bf16
  %6 = arith.extf %5 fastmath<contract> : bf16 to f32
  return %1, %2, %4, %6 : f32, f16, f32, f32
}

// CHECK-LABEL: @wider_format_with_less_range
// CHECK-NEXT:  %0 = arith.extf %arg0 : f8E8M0FNU to f16
// CHECK-NEXT:  %1 = arith.truncf %0 : f16 to f8E8M0FNU
// CHECK-NEXT:  return %1 : f8E8M0FNU
func.func @wider_format_with_less_range(%x: f8E8M0FNU) -> f8E8M0FNU {
  %0 = arith.extf %x : f8E8M0FNU to f16
  %1 = arith.truncf %0 : f16 to f8E8M0FNU
  return %1 : f8E8M0FNU
}

// CHECK-LABEL: @no_double_rounding
// CHECK-NEXT:  %0 = arith.sitofp %arg0 : i32 to f32
// CHECK-NEXT:  %1 = arith.sitofp %arg1 : i64 to f64
// CHECK-NEXT:  %2 = arith.truncf %1 : f64 to f32
// CHECK-NEXT:  return %0, %2 : f32, f32
func.func @no_double_rounding(%x: i32, %y: i64) -> (f32, f32) {
  %0 = arith.sitofp %x : i32 to f64
  %1 = arith.truncf %0 : f64 to f32
  %2 = arith.sitofp %y : i64 to f64
  %3 = arith.truncf %2 : f64 to f32
  return %1, %3 : f32, f32
}
