// RUN: stratir run %s | FileCheck %s
// RUN: stratir run --scf-for-to-while %s | FileCheck %s
// RUN: stratir run --scf-forall-to-for %s | FileCheck %s
// RUN: stratir run --scf-forall-to-parallel %s | FileCheck %s
// RUN: stratir opt %s "--pass-pipeline=builtin.module(func.func(scf-forall-to-for, scf-for-to-while))" \
// RUN:   | FileCheck %s --check-prefix=WHILE --implicit-check-not=scf.for
// RUN: stratir opt %s --scf-forall-to-parallel | FileCheck %s --check-prefix=PARALLEL --implicit-check-not=scf.forall

// WHILE-COUNT-5: scf.while
// PARALLEL-COUNT-2: scf.parallel

llvm.mlir.global internal constant @format("%d\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

func.func @print(%value: i32) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  return
}

// The next value of each counter would overflow.
func.func @near_the_limit(%lower: i8, %upper: i8, %step: i8) {
  %none = arith.constant 0 : i32
  %signed = scf.for %i = %lower to %upper step %step iter_args(%sum = %none) -> i32 : i8 {
    %wide = arith.extsi %i : i8 to i32
    %more = arith.addi %sum, %wide : i32
    scf.yield %more : i32
  }
  call @print(%signed) : (i32) -> ()
  %greatest = arith.constant 255 : i8
  %hundred = arith.constant 100 : i8
  scf.for unsigned %i = %step to %greatest step %hundred : i8 {
    %wide = arith.extui %i : i8 to i32
    func.call @print(%wide) : (i32) -> ()
  }
  return
}

// CHECK: {{^}}-72{{$}}
// CHECK-NEXT: {{^}}100{{$}}
// CHECK-NEXT: {{^}}200{{$}}
// CHECK-NEXT: {{^}}11{{$}}
// CHECK-NEXT: {{^}}14{{$}}
// CHECK-NEXT: {{^}}21{{$}}
// CHECK-NEXT: {{^}}24{{$}}
// CHECK-NEXT: {{^}}7{{$}}
func.func @main() {
  %least = arith.constant -124 : i8
  %greatest = arith.constant 127 : i8
  %step = arith.constant 100 : i8
  call @near_the_limit(%least, %greatest, %step) : (i8, i8, i8) -> ()
  %end = arith.constant 30 : index
  scf.forall (%i, %j) = (10, 1) to (%end, 5) step (10, 3) {
    %sum = arith.addi %i, %j : index
    %value = arith.index_cast %sum : index to i32
    func.call @print(%value) : (i32) -> ()
  }
  scf.forall () in () {
    %value = arith.constant 7 : i32
    func.call @print(%value) : (i32) -> ()
  }
  return
}
