// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s

// Local and shared variables, indexed by a number that only the running program knows, and passed to functions.

// CHECK: {{^}}10 21 30 | 5 20 30{{$}}

!ints = !memory.array<3 x i32>

llvm.mlir.global internal constant @format("%d %d %d | %d %d %d\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

func.func private @increment(%list: !memory.ptr<!ints, local>, %i: index) attributes {no_inline} {
  %at = memory.index %list[%i] : !memory.ptr<!ints, local>
  %old = memory.load %at : !memory.ptr<i32, local>
  %one = arith.constant 1 : i32
  %new = arith.addi %old, %one : i32
  memory.store %new, %at : !memory.ptr<i32, local>
  return
}

func.func private @set(%list: !memory.ptr<!ints, shared>, %i: index, %value: i32) {
  %at = memory.index %list[%i] : !memory.ptr<!ints, shared>
  memory.store %value, %at : !memory.ptr<i32, shared>
  return
}

func.func private @read(%list: !memory.ptr<!ints, local>) -> (i32, i32, i32) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %2 = arith.constant 2 : index
  %first = memory.index %list[%0] : !memory.ptr<!ints, local>
  %second = memory.index %list[%1] : !memory.ptr<!ints, local>
  %third = memory.index %list[%2] : !memory.ptr<!ints, local>
  %a = memory.load %first : !memory.ptr<i32, local>
  %b = memory.load %second : !memory.ptr<i32, local>
  %c = memory.load %third : !memory.ptr<i32, local>
  return %a, %b, %c : i32, i32, i32
}

func.func @main(%argc: i32, %argv: !llvm.ptr) -> i32 {
  %one = arith.index_cast %argc : i32 to index
  %step = arith.constant 1 : index
  %zero = arith.subi %one, %step : index
  %five = arith.constant 5 : i32
  %local = memory.declare_variable align 4 init([10 : i32, 20 : i32, 30 : i32]) : !memory.ptr<!ints, local>
  %shared = memory.declare_variable align 4 : !memory.ptr<!ints, shared>
  memory.copy %local to %shared : !memory.ptr<!ints, local>, !memory.ptr<!ints, shared>
  func.call @increment(%local, %one) : (!memory.ptr<!ints, local>, index) -> ()
  func.call @set(%shared, %zero, %five) : (!memory.ptr<!ints, shared>, index, i32) -> ()
  %l:3 = func.call @read(%local) : (!memory.ptr<!ints, local>) -> (i32, i32, i32)
  memory.copy %shared to %local : !memory.ptr<!ints, shared>, !memory.ptr<!ints, local>
  %s:3 = func.call @read(%local) : (!memory.ptr<!ints, local>) -> (i32, i32, i32)
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %printed = llvm.call @printf(%format, %l#0, %l#1, %l#2, %s#0, %s#1, %s#2) vararg(!llvm.func<i32 (ptr, ...)>)
    : (!llvm.ptr, i32, i32, i32, i32, i32, i32) -> i32
  %status = arith.constant 0 : i32
  return %status : i32
}
