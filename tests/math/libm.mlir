// RUN: stratir opt %s --convert-math-to-libm | FileCheck %s --check-prefix=CALLS
// RUN: stratir run %s | FileCheck %s
// RUN: stratir run --convert-math-to-libm %s | FileCheck %s

// CALLS-DAG: func.func private @sqrtf(f32) -> f32 attributes {llvm.readnone}
// CALLS-DAG: func.func private @pow(f64, f64) -> f64 attributes {llvm.readnone}
// CALLS-NOT: math.
// CALLS:     func.func @main
// CALLS-NOT: math.

func.func private @cos(f64) -> f64

llvm.mlir.global internal constant @format("%d\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

func.func @print(%value: i32) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  return
}

func.func @show(%value: f64) {
  %scale = arith.constant 1000.0 : f64
  %scaled = arith.mulf %value, %scale : f64
  %0 = arith.fptosi %scaled : f64 to i32
  call @print(%0) : (i32) -> ()
  return
}

// CHECK: {{^}}500{{$}}
// CHECK-NEXT: {{^}}8000{{$}}
// CHECK-NEXT: {{^}}9000{{$}}
// CHECK-NEXT: {{^}}841{{$}}
// CHECK-NEXT: {{^}}540{{$}}
func.func @main() {
  %four = arith.constant 4.0 : f32
  %0 = math.rsqrt %four : f32
  %1 = arith.extf %0 : f32 to f64
  call @show(%1) : (f64) -> ()
  %bases = arith.constant dense<[2.0, 3.0]> : vector<2xf64>
  %exponents = arith.constant dense<[3.0, 2.0]> : vector<2xf64>
  %2 = math.powf %bases, %exponents : vector<2xf64>
  %3:2 = vector.to_elements %2 : vector<2xf64>
  call @show(%3#0) : (f64) -> ()
  call @show(%3#1) : (f64) -> ()
  %one = arith.constant 1.0 : f64
  %sin, %cos = math.sincos %one : f64
  call @show(%sin) : (f64) -> ()
  call @show(%cos) : (f64) -> ()
  return
}
