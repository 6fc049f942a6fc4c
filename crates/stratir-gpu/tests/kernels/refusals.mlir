// Launches that a device cannot run. Each function is an entry of its own.
//
// RUN: not stratir run %s --entry wide_memref 2>&1 | FileCheck %s --check-prefix=MEMREF
// RUN: not stratir run %s --entry many_threads 2>&1 | FileCheck %s --check-prefix=THREADS
// RUN: not stratir run %s --entry empty_block 2>&1 | FileCheck %s --check-prefix=EMPTY
// RUN: not stratir run %s --entry other_block 2>&1 | FileCheck %s --check-prefix=KNOWN
// RUN: not stratir run %s --entry unbound 2>&1 | FileCheck %s --check-prefix=UNBOUND
// RUN: not stratir run %s --entry large_block --gpu-baseline 2>&1 | FileCheck %s --check-prefix=BLOCK
// RUN: not stratir run %s --entry large_grid --gpu-baseline 2>&1 | FileCheck %s --check-prefix=GRID
// RUN: not stratir run %s --entry large_buffer --gpu-baseline 2>&1 | FileCheck %s --check-prefix=BUFFER
// RUN: not stratir run %s --entry much_shared --gpu-baseline 2>&1 | FileCheck %s --check-prefix=SHARED
// RUN: not stratir run %s --entry features --gpu-baseline 2>&1 | FileCheck %s --check-prefix=FEATURES

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @plain(%n: index, %buffer: memref<?xf32>) kernel {
      gpu.return
    }
    gpu.func @fixed() kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
      gpu.return
    }
    gpu.func @declaring() kernel {
      %one = arith.constant 1 : i32
      %global = memory.declare_variable align 4 : !memory.ptr<i32, global<0>>
      memory.store %one, %global : !memory.ptr<i32, global<0>>
      gpu.return
    }
    gpu.func @greedy() workgroup(%all : memref<4097xf32, #gpu.address_space<workgroup>>) kernel {
      gpu.return
    }
    gpu.func @demanding(%x: f64) kernel {
      %sum = gpu.subgroup_reduce add %x : (f64) -> f64
      gpu.return
    }
  }

  func.func private @plain(%blocks: index, %threads: index, %n: index, %size: index) attributes {no_inline} {
    %c1 = arith.constant 1 : index
    %small = memref.alloc() : memref<1xf32>
    %buffer = memref.reinterpret_cast %small to offset: [0], sizes: [%size], strides: [1] : memref<1xf32> to memref<?xf32>
    gpu.launch_func @kernels::@plain blocks in (%blocks, %c1, %c1) threads in (%threads, %c1, %c1)
        args(%n : index, %buffer : memref<?xf32>)
    return
  }

  // MEMREF: refusals.mlir:41:5: error: the kernel `plain` cannot be launched: argument 1 is refused: its size 4294967297 overflows the 32 bits
  func.func @wide_memref() {
    %c1 = arith.constant 1 : index
    %n = arith.constant 4294967297 : index
    func.call @plain(%c1, %c1, %c1, %n) : (index, index, index, index) -> ()
    return
  }

  // THREADS: the number of threads in 65535x1x1 blocks of 65535x1x1 overflows the 32 bits
  func.func @many_threads() {
    %c1 = arith.constant 1 : index
    %n = arith.constant 65535 : index
    func.call @plain(%n, %n, %c1, %c1) : (index, index, index, index) -> ()
    return
  }

  // EMPTY: a block of 0x1x1 has no threads
  func.func @empty_block() {
    %c1 = arith.constant 1 : index
    %n = arith.constant 0 : index
    func.call @plain(%c1, %n, %c1, %c1) : (index, index, index, index) -> ()
    return
  }

  // BLOCK: it needs 257 threads in a block, but the limit is 256 on the adapter
  func.func @large_block() {
    %c1 = arith.constant 1 : index
    %n = arith.constant 257 : index
    func.call @plain(%c1, %n, %c1, %c1) : (index, index, index, index) -> ()
    return
  }

  // GRID: it needs 65536 blocks along x of the grid, but the limit is 65535
  func.func @large_grid() {
    %c1 = arith.constant 1 : index
    %n = arith.constant 65536 : index
    func.call @plain(%n, %c1, %c1, %c1) : (index, index, index, index) -> ()
    return
  }

  // BUFFER: it needs 400000000 bytes in one buffer, but the limit is 134217728
  func.func @large_buffer() {
    %c1 = arith.constant 1 : index
    %n = arith.constant 100000000 : index
    func.call @plain(%c1, %c1, %c1, %n) : (index, index, index, index) -> ()
    return
  }

  // KNOWN: its `known_block_size` is 8x1x1, but the block is 1x1x1
  func.func @other_block() {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@fixed blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }

  // UNBOUND: it declares `global<0>`, but is given 0 buffers
  func.func @unbound() {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@declaring blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }

  // SHARED: it needs 16388 bytes of shared memory, but the limit is 16384
  func.func @much_shared() {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@greedy blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }

  // FEATURES: it needs f64 and 64-bit integers (i64) and subgroups, 
  func.func @features() {
    %c1 = arith.constant 1 : index
    %x = arith.constant 1.0 : f64
    gpu.launch_func @kernels::@demanding blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%x : f64)
    return
  }
}
