// Counts numbers by their remainder modulo 37. Each block counts in shared memory, and then adds to the totals.
//
// RUN: stratir run %s
// RUN: stratir run -O %s

!bins = memref<37xi32, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @count(%input: memref<5000xi32>, %totals: memref<37xi32>) workgroup(%own : !bins) kernel {
      %n = arith.constant 5000 : index
      %bins = arith.constant 37 : index
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %thread = gpu.thread_id x
      %threads = gpu.block_dim x
      scf.for %bin = %thread to %bins step %threads {
        memref.store %zero, %own[%bin] : !bins
      }
      gpu.barrier
      %first = gpu.global_id x
      %blocks = gpu.grid_dim x
      %all = arith.muli %blocks, %threads : index
      scf.for %i = %first to %n step %all {
        %value = memref.load %input[%i] : memref<5000xi32>
        %number = arith.index_cast %value : i32 to index
        %bin = arith.remui %number, %bins : index
        memref.atomic_rmw addi %one, %own[%bin] : (i32, !bins) -> i32
      }
      gpu.barrier
      scf.for %bin = %thread to %bins step %threads {
        %count = memref.load %own[%bin] : !bins
        memref.atomic_rmw addi %count, %totals[%bin] : (i32, memref<37xi32>) -> i32
      }
      gpu.return
    }
  }

  memref.global "private" @totals : memref<37xi32> = dense<0>

  func.func @main() -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = arith.constant 5000 : index
    %input = memref.alloc() : memref<5000xi32>
    scf.for %i = %c0 to %n step %c1 {
      %number = arith.index_cast %i : index to i32
      %square = arith.muli %number, %number : i32
      memref.store %square, %input[%i] : memref<5000xi32>
    }

    %blocks = arith.constant 6 : index
    %threads = arith.constant 32 : index
    %totals = memref.get_global @totals : memref<37xi32>
    gpu.launch_func @kernels::@count blocks in (%blocks, %c1, %c1) threads in (%threads, %c1, %c1)
        args(%input : memref<5000xi32>, %totals : memref<37xi32>)

    // Taking each number off its bin must leave them all empty.
    %bins = arith.constant 37 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    scf.for %i = %c0 to %n step %c1 {
      %value = memref.load %input[%i] : memref<5000xi32>
      %number = arith.index_cast %value : i32 to index
      %bin = arith.remui %number, %bins : index
      %count = memref.load %totals[%bin] : memref<37xi32>
      %less = arith.subi %count, %one : i32
      memref.store %less, %totals[%bin] : memref<37xi32>
    }
    %left = scf.for %bin = %c0 to %bins step %c1 iter_args(%so_far = %zero) -> i32 {
      %count = memref.load %totals[%bin] : memref<37xi32>
      %next = arith.ori %so_far, %count : i32
      scf.yield %next : i32
    }
    %status = arith.minui %left, %one : i32
    return %status : i32
  }
}
