// Each block sums 128 numbers, halving them in shared memory. Everything in the kernel is a variable, as a simple
// front end would write it.
//
// RUN: stratir run %s
// RUN: stratir run -O %s

!input = !memory.ptr<!memory.array<? x i32>, global<0>>
!output = !memory.ptr<!memory.array<? x i32>, global<1>>
!partial = !memory.ptr<!memory.array<128 x i32>, shared>
!counter = !memory.ptr<index, local>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    func.func private @accumulate(%into: !memory.ptr<i32, shared>, %from: !memory.ptr<i32, shared>) {
      %left = memory.load %into : !memory.ptr<i32, shared>
      %right = memory.load %from : !memory.ptr<i32, shared>
      %sum = arith.addi %left, %right : i32
      memory.store %sum, %into : !memory.ptr<i32, shared>
      return
    }

    gpu.func @reduce(%buffer0: memref<1024xi32>, %buffer1: memref<8xi32>) kernel {
      %input = memory.declare_variable align 4 : !input
      %output = memory.declare_variable align 4 : !output
      %partial = memory.declare_variable align 16 : !partial
      %half = memory.declare_variable align 4 init(64 : index) : !counter
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %thread = gpu.thread_id x
      %i = gpu.global_id x
      %source = memory.index %input[%i] : !input
      %own = memory.index %partial[%thread] : !partial
      memory.copy %source to %own : !memory.ptr<i32, global<0>>, !memory.ptr<i32, shared>
      gpu.barrier
      scf.while : () -> () {
        %count = memory.load %half : !counter
        %more = arith.cmpi ne, %count, %c0 : index
        scf.condition(%more)
      } do {
        %count = memory.load %half : !counter
        %active = arith.cmpi ult, %thread, %count : index
        scf.if %active {
          %j = arith.addi %thread, %count : index
          %other = memory.index %partial[%j] : !partial
          func.call @accumulate(%own, %other) : (!memory.ptr<i32, shared>, !memory.ptr<i32, shared>) -> ()
        }
        gpu.barrier
        %next = arith.shrui %count, %c1 : index
        memory.store %next, %half : !counter
        scf.yield
      }
      %first = arith.cmpi eq, %thread, %c0 : index
      scf.if %first {
        %block = gpu.block_id x
        %target = memory.index %output[%block] : !output
        memory.copy %own to %target : !memory.ptr<i32, shared>, !memory.ptr<i32, global<1>>
      }
      gpu.return
    }
  }

  func.func @main() -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = arith.constant 1024 : index
    %input = memref.alloc() : memref<1024xi32>
    scf.for %i = %c0 to %n step %c1 {
      %number = arith.index_cast %i : index to i32
      %square = arith.muli %number, %number : i32
      memref.store %square, %input[%i] : memref<1024xi32>
    }

    %blocks = arith.constant 8 : index
    %threads = arith.constant 128 : index
    %sums = memref.alloc() : memref<8xi32>
    gpu.launch_func @kernels::@reduce blocks in (%blocks, %c1, %c1) threads in (%threads, %c1, %c1)
        args(%input : memref<1024xi32>, %sums : memref<8xi32>)

    %zero = arith.constant 0 : i32
    %wrong = scf.for %block = %c0 to %blocks step %c1 iter_args(%so_far = %zero) -> i32 {
      %start = arith.muli %block, %threads : index
      %end = arith.addi %start, %threads : index
      %expected = scf.for %i = %start to %end step %c1 iter_args(%sum = %zero) -> i32 {
        %value = memref.load %input[%i] : memref<1024xi32>
        %next = arith.addi %sum, %value : i32
        scf.yield %next : i32
      }
      %found = memref.load %sums[%block] : memref<8xi32>
      %differs = arith.cmpi ne, %expected, %found : i32
      %one = arith.extui %differs : i1 to i32
      %next = arith.ori %so_far, %one : i32
      scf.yield %next : i32
    }
    return %wrong : i32
  }
}
