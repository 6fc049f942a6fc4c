// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s

// Other dialects are lowered first. This also covers the conversions between floats and wide integers.

// CHECK:      {{^}}30{{$}}
// CHECK-NEXT: {{^}}2.5{{$}}
// CHECK-NEXT: {{^}}-1.5e+30{{$}}
// CHECK-NEXT: {{^}}-7{{$}}
// CHECK-NEXT: {{^}}8{{$}}
// CHECK-NEXT: {{^}}5{{$}}

llvm.mlir.global internal constant @format("%g\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

func.func @print(%value: f64) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64) -> i32
  return
}

func.func @through_i128(%value: f64) {
  %0 = arith.fptosi %value : f64 to i128
  %1 = arith.sitofp %0 : i128 to f64
  call @print(%1) : (f64) -> ()
  return
}

func.func @greater(%a: vector<4xf32>, %b: vector<4xf32>) -> vector<4xi1> {
  %0 = arith.cmpf ogt, %a, %b : vector<4xf32>
  return %0 : vector<4xi1>
}

func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %five = arith.constant 5 : index
  %sum = scf.for %i = %zero to %five step %one iter_args(%so_far = %zero) -> index {
    %square = arith.muli %i, %i : index
    %next = arith.addi %so_far, %square : index
    scf.yield %next : index
  }
  %int = arith.index_cast %sum : index to i32
  %float = arith.sitofp %int : i32 to f64
  call @print(%float) : (f64) -> ()

  %square = arith.constant 6.25 : f64
  %root = math.sqrt %square : f64
  call @print(%root) : (f64) -> ()

  %large = arith.constant -1.5e30 : f64
  call @through_i128(%large) : (f64) -> ()
  %small = arith.constant -7.9 : f64
  call @through_i128(%small) : (f64) -> ()

  %three = arith.constant 3.0 : f64
  %eight = math.exp2 %three : f64
  call @print(%eight) : (f64) -> ()

  %a = arith.constant dense<[3.0, 1.0, 4.0, 2.0]> : vector<4xf32>
  %b = arith.constant dense<2.0> : vector<4xf32>
  %mask = call @greater(%a, %b) : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %bits = llvm.bitcast %mask : vector<4xi1> to i4
  %number = arith.uitofp %bits : i4 to f64
  call @print(%number) : (f64) -> ()
  return
}
