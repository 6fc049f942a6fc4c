// What a launch can pass: scalars, views, and buffers that overlap.
//
// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s

!any = memref<?xi32, strided<[?], offset: ?>>
!pair = !memory.struct<i8, i64>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    memref.global "private" @calls : memref<i32> = dense<100>

    gpu.func @scalars(%a: i1, %b: i8, %c: i64, %d: f64, %e: index, %f: vector<2xf32>, %g: !pair, %out: memref<?xi32>) kernel {
      %c0 = arith.constant 0 : index
      %c32 = arith.constant 32 : i64
      %high = arith.shrsi %c, %c32 : i64
      %last = vector.extract %f[1] : f32 from vector<2xf32>
      %field = memory.extract %g[1] : !pair
      %0 = arith.extui %a : i1 to i32
      %1 = arith.extsi %b : i8 to i32
      %2 = arith.trunci %high : i64 to i32
      %3 = arith.fptosi %d : f64 to i32
      %4 = arith.index_cast %e : index to i32
      %5 = arith.fptosi %last : f32 to i32
      %6 = arith.trunci %field : i64 to i32
      %all = vector.from_elements %0, %1, %2, %3, %4, %5, %6, %0 : vector<8xi32>
      vector.store %all, %out[%c0] : memref<?xi32>, vector<8xi32>
      gpu.return
    }

    // It sees its own store through the other argument, if they overlap.
    gpu.func @mark(%first: !any, %second: !any) kernel {
      %i = gpu.thread_id x
      %before = memref.load %second[%i] : !any
      %twice = arith.addi %before, %before : i32
      memref.store %twice, %first[%i] : !any
      gpu.barrier
      %after = memref.load %second[%i] : !any
      %sum = arith.addi %twice, %after : i32
      gpu.barrier
      memref.store %sum, %first[%i] : !any
      gpu.return
    }

    gpu.func @narrow(%bytes: memref<7xi8>, %flags: memref<7xi1>, %indices: memref<7xindex>) kernel {
      %c3 = arith.constant 3 : index
      %i = gpu.thread_id x
      %shifted = arith.subi %i, %c3 : index
      %byte = arith.index_cast %shifted : index to i8
      %flag = arith.trunci %byte : i8 to i1
      memref.store %byte, %bytes[%i] : memref<7xi8>
      memref.store %flag, %flags[%i] : memref<7xi1>
      memref.store %shifted, %indices[%i] : memref<7xindex>
      gpu.return
    }

    gpu.func @count() kernel {
      %one = arith.constant 1 : i32
      %calls = memref.get_global @calls : memref<i32>
      memref.atomic_rmw addi %one, %calls[] : (i32, memref<i32>) -> i32
      gpu.return
    }

    gpu.func @tell(%empty: memref<?xi32>, %pointer: !memory.ptr<i32, local>) kernel {
      %calls = memref.get_global @calls : memref<i32>
      %count = memref.load %calls[] : memref<i32>
      memory.store %count, %pointer : !memory.ptr<i32, local>
      gpu.return
    }
  }

  llvm.func @printf(!llvm.ptr, ...) -> i32
  llvm.mlir.global private constant @format("%d \00")
  func.func private @print(%numbers: memref<?xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = memref.dim %numbers, %c0 : memref<?xi32>
    %format = llvm.mlir.addressof @format : !llvm.ptr
    scf.for %i = %c0 to %count step %c1 {
      %number = memref.load %numbers[%i] : memref<?xi32>
      llvm.call @printf(%format, %number) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
    }
    return
  }

  memref.global "private" constant @digits : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

  // Marks two views of 4 numbers, far into an allocation, and prints the 8 numbers there.
  func.func private @overlap(%first: index, %second: index, %stride: index) {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %large = memref.alloc() : memref<100000xi32>
    %digits = memref.get_global @digits : memref<8xi32>
    %window = memref.subview %large[90001] [8] [1] : memref<100000xi32> to memref<8xi32, strided<[1], offset: 90001>>
    memref.copy %digits, %window : memref<8xi32> to memref<8xi32, strided<[1], offset: 90001>>
    %x = memref.subview %window[%first] [%c4] [%stride] : memref<8xi32, strided<[1], offset: 90001>> to !any
    %y = memref.subview %window[%second] [%c4] [%stride] : memref<8xi32, strided<[1], offset: 90001>> to !any
    gpu.launch_func @kernels::@mark blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1) args(%x : !any, %y : !any)
    %near = memref.alloca() : memref<8xi32>
    memref.copy %window, %near : memref<8xi32, strided<[1], offset: 90001>> to memref<8xi32>
    %all = memref.cast %near : memref<8xi32> to memref<?xi32>
    func.call @print(%all) : (memref<?xi32>) -> ()
    return
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %c7 = arith.constant 7 : index
    %c8 = arith.constant 8 : index
    %back = arith.constant -1 : index
    %out = memref.alloc(%c8) : memref<?xi32>

    // CHECK: 1 -5 -3 77 -1 9 42 1
    %a = arith.constant true
    %b = arith.constant -5 : i8
    %c = arith.constant -12884901888 : i64
    %d = arith.constant 77.5 : f64
    %f = arith.constant dense<[8.0, 9.0]> : vector<2xf32>
    %g = memory.constant([1 : i8, 42 : i64]) : !pair
    gpu.launch_func @kernels::@scalars blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%a : i1, %b : i8, %c : i64, %d : f64, %back : index, %f : vector<2xf32>, %g : !pair, %out : memref<?xi32>)
    func.call @print(%out) : (memref<?xi32>) -> ()

    // Apart, the same, interleaved, and the same backwards.
    // CHECK-SAME: 15 18 21 24 5 6 7 8
    // CHECK-SAME: 4 8 12 16 5 6 7 8
    // CHECK-SAME: 6 2 12 4 18 6 24 8
    // CHECK-SAME: 1 2 3 4 20 24 28 32
    func.call @overlap(%c0, %c4, %c1) : (index, index, index) -> ()
    func.call @overlap(%c0, %c0, %c1) : (index, index, index) -> ()
    func.call @overlap(%c0, %c1, %c2) : (index, index, index) -> ()
    func.call @overlap(%c7, %c7, %back) : (index, index, index) -> ()

    %bytes = memref.alloca() : memref<7xi8>
    %flags = memref.alloca() : memref<7xi1>
    %indices = memref.alloca() : memref<7xindex>
    %one = arith.constant 1 : i32
    %seven = arith.constant 7 : i32
    gpu.launch_func @kernels::@narrow blocks in (%one, %one, %one) threads in (%seven, %one, %one) : i32
        args(%bytes : memref<7xi8>, %flags : memref<7xi1>, %indices : memref<7xindex>)
    scf.for %i = %c0 to %c7 step %c1 {
      %byte = memref.load %bytes[%i] : memref<7xi8>
      %flag = memref.load %flags[%i] : memref<7xi1>
      %index = memref.load %indices[%i] : memref<7xindex>
      %halved = arith.floordivsi %index, %c2 : index
      %x = arith.extsi %byte : i8 to i32
      %y = arith.index_cast %halved : index to i32
      %chosen = arith.select %flag, %x, %y : i32
      memref.store %chosen, %out[%i] : memref<?xi32>
    }

    // A global lasts from launch to launch. One of these grids is empty.
    scf.for %blocks = %c0 to %c4 step %c1 {
      gpu.launch_func @kernels::@count blocks in (%blocks, %c1, %c1) threads in (%c2, %c1, %c2)
    }
    %empty = memref.alloc(%c0) : memref<?xi32>
    %told = memory.declare_variable align 4 : !memory.ptr<i32, local>
    gpu.launch_func @kernels::@tell blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%empty : memref<?xi32>, %told : !memory.ptr<i32, local>)
    %count = memory.load %told : !memory.ptr<i32, local>
    memref.store %count, %out[%c7] : memref<?xi32>

    // CHECK-SAME: -3 -1 -1 0 1 1 3 124
    func.call @print(%out) : (memref<?xi32>) -> ()
    return
  }
}
