// The sum of all numbers, twice: with `gpu.subgroup_reduce`, and with shuffles. Subgroups may have any size.
//
// RUN: stratir run %s
// RUN: stratir run -O %s

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @reduce(%input: memref<512xi32>, %totals: memref<2xi32>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %one = arith.constant 1 : i32
      %i = gpu.global_id x
      %value = memref.load %input[%i] : memref<512xi32>
      %reduced = gpu.subgroup_reduce add %value uniform : (i32) -> i32

      %size = gpu.subgroup_size : index
      %width = arith.index_cast %size : index to i32
      %shuffled, %end = scf.while (%sum = %value, %distance = %one) : (i32, i32) -> (i32, i32) {
        %more = arith.cmpi ult, %distance, %width : i32
        scf.condition(%more) %sum, %distance : i32, i32
      } do {
      ^step(%sum: i32, %distance: i32):
        %other, %valid = gpu.shuffle xor %sum, %distance, %width : i32
        %both = arith.addi %sum, %other : i32
        %twice = arith.shli %distance, %one : i32
        scf.yield %both, %twice : i32, i32
      }

      %lane = gpu.lane_id
      %first = arith.cmpi eq, %lane, %c0 : index
      scf.if %first {
        memref.atomic_rmw addi %reduced, %totals[%c0] : (i32, memref<2xi32>) -> i32
        memref.atomic_rmw addi %shuffled, %totals[%c1] : (i32, memref<2xi32>) -> i32
      }
      gpu.return
    }
  }

  func.func @main() -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = arith.constant 512 : index
    %input = memref.alloc() : memref<512xi32>
    scf.for %i = %c0 to %n step %c1 {
      %number = arith.index_cast %i : index to i32
      %square = arith.muli %number, %number : i32
      memref.store %square, %input[%i] : memref<512xi32>
    }

    %blocks = arith.constant 4 : index
    %threads = arith.constant 128 : index
    %zero = arith.constant 0 : i32
    %totals = memref.alloca() : memref<2xi32>
    memref.store %zero, %totals[%c0] : memref<2xi32>
    memref.store %zero, %totals[%c1] : memref<2xi32>
    gpu.launch_func @kernels::@reduce blocks in (%blocks, %c1, %c1) threads in (%threads, %c1, %c1)
        args(%input : memref<512xi32>, %totals : memref<2xi32>)

    %expected = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i32 {
      %value = memref.load %input[%i] : memref<512xi32>
      %next = arith.addi %sum, %value : i32
      scf.yield %next : i32
    }
    %reduced = memref.load %totals[%c0] : memref<2xi32>
    %shuffled = memref.load %totals[%c1] : memref<2xi32>
    %first = arith.cmpi ne, %expected, %reduced : i32
    %second = arith.cmpi ne, %expected, %shuffled : i32
    %failed = arith.ori %first, %second : i1
    %status = arith.extui %failed : i1 to i32
    return %status : i32
  }
}
