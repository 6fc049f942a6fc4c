// The running sums of 256 numbers. Each round reads one shared array and writes the other, and then they swap.
//
// RUN: stratir run %s
// RUN: stratir run -O %s

!row = memref<256xi32, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @scan(%input: memref<256xi32>, %output: memref<256xi32>) workgroup(%even : !row, %odd : !row) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %rounds = arith.constant 8 : index
      %i = gpu.thread_id x
      %value = memref.load %input[%i] : memref<256xi32>
      memref.store %value, %even[%i] : !row
      gpu.barrier
      %last:2 = scf.for %round = %c0 to %rounds step %c1 iter_args(%from = %even, %to = %odd) -> (!row, !row) {
        %distance = arith.shli %c1, %round : index
        %own = memref.load %from[%i] : !row
        %reaches = arith.cmpi uge, %i, %distance : index
        %sum = scf.if %reaches -> i32 {
          %j = arith.subi %i, %distance : index
          %earlier = memref.load %from[%j] : !row
          %both = arith.addi %own, %earlier : i32
          scf.yield %both : i32
        } else {
          scf.yield %own : i32
        }
        memref.store %sum, %to[%i] : !row
        gpu.barrier
        scf.yield %to, %from : !row, !row
      }
      %result = memref.load %last#0[%i] : !row
      memref.store %result, %output[%i] : memref<256xi32>
      gpu.return
    }
  }

  func.func @main() -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = arith.constant 256 : index
    %input = memref.alloc() : memref<256xi32>
    scf.for %i = %c0 to %n step %c1 {
      %number = arith.index_cast %i : index to i32
      %square = arith.muli %number, %number : i32
      memref.store %square, %input[%i] : memref<256xi32>
    }

    %sums = memref.alloc() : memref<256xi32>
    gpu.launch_func @kernels::@scan blocks in (%c1, %c1, %c1) threads in (%n, %c1, %c1)
        args(%input : memref<256xi32>, %sums : memref<256xi32>)

    %zero = arith.constant 0 : i32
    %false = arith.constant false
    %total, %failed = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero, %so_far = %false) -> (i32, i1) {
      %value = memref.load %input[%i] : memref<256xi32>
      %expected = arith.addi %sum, %value : i32
      %found = memref.load %sums[%i] : memref<256xi32>
      %differs = arith.cmpi ne, %expected, %found : i32
      %next = arith.ori %so_far, %differs : i1
      scf.yield %expected, %next : i32, i1
    }
    %status = arith.extui %failed : i1 to i32
    return %status : i32
  }
}
