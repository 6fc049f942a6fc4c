// c = a * b, in tiles of 16 by 16 that a block loads into shared memory. Each size is a multiple of 16.
//
// RUN: stratir run %s
// RUN: stratir run -O %s

!matrix = memref<?x?xf32>
!tile = memref<16x16xf32, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @multiply(%a: !matrix, %b: !matrix, %c: !matrix) workgroup(%a_tile : !tile, %b_tile : !tile) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c16 = arith.constant 16 : index
      %zero = arith.constant 0.0 : f32
      %x = gpu.thread_id x
      %y = gpu.thread_id y
      %column = gpu.global_id x
      %row = gpu.global_id y
      %depth = memref.dim %a, %c1 : !matrix
      %total = scf.for %start = %c0 to %depth step %c16 iter_args(%before = %zero) -> f32 {
        %a_column = arith.addi %start, %x : index
        %b_row = arith.addi %start, %y : index
        %from_a = memref.load %a[%row, %a_column] : !matrix
        memref.store %from_a, %a_tile[%y, %x] : !tile
        %from_b = memref.load %b[%b_row, %column] : !matrix
        memref.store %from_b, %b_tile[%y, %x] : !tile
        gpu.barrier
        %after = scf.for %k = %c0 to %c16 step %c1 iter_args(%sum = %before) -> f32 {
          %left = memref.load %a_tile[%y, %k] : !tile
          %right = memref.load %b_tile[%k, %x] : !tile
          %product = arith.mulf %left, %right : f32
          %next = arith.addf %sum, %product : f32
          scf.yield %next : f32
        }
        gpu.barrier
        scf.yield %after : f32
      }
      memref.store %total, %c[%row, %column] : !matrix
      gpu.return
    }
  }

  // Small whole numbers, so that every sum is exact.
  func.func private @make(%rows: index, %columns: index, %period: index) -> !matrix {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %matrix = memref.alloc(%rows, %columns) : !matrix
    scf.for %i = %c0 to %rows step %c1 {
      scf.for %j = %c0 to %columns step %c1 {
        %square = arith.muli %i, %i : index
        %mixed = arith.addi %square, %j : index
        %small = arith.remui %mixed, %period : index
        %number = arith.index_cast %small : index to i32
        %value = arith.sitofp %number : i32 to f32
        memref.store %value, %matrix[%i, %j] : !matrix
      }
    }
    return %matrix : !matrix
  }

  func.func @main() -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c7 = arith.constant 7 : index
    %c13 = arith.constant 13 : index
    %c16 = arith.constant 16 : index
    %rows = arith.constant 48 : index
    %depth = arith.constant 64 : index
    %columns = arith.constant 32 : index
    %a = func.call @make(%rows, %depth, %c7) : (index, index, index) -> !matrix
    %b = func.call @make(%depth, %columns, %c13) : (index, index, index) -> !matrix
    %c = memref.alloc(%rows, %columns) : !matrix

    %across = arith.divui %columns, %c16 : index
    %down = arith.divui %rows, %c16 : index
    gpu.launch_func @kernels::@multiply blocks in (%across, %down, %c1) threads in (%c16, %c16, %c1)
        args(%a : !matrix, %b : !matrix, %c : !matrix)

    %false = arith.constant false
    %zero = arith.constant 0.0 : f32
    %count = arith.muli %rows, %columns : index
    %failed = scf.for %n = %c0 to %count step %c1 iter_args(%so_far = %false) -> i1 {
      %i = arith.divui %n, %columns : index
      %j = arith.remui %n, %columns : index
      %expected = scf.for %k = %c0 to %depth step %c1 iter_args(%sum = %zero) -> f32 {
        %left = memref.load %a[%i, %k] : !matrix
        %right = memref.load %b[%k, %j] : !matrix
        %next = math.fma %left, %right, %sum : f32
        scf.yield %next : f32
      }
      %found = memref.load %c[%i, %j] : !matrix
      %differs = arith.cmpf une, %expected, %found : f32
      %next = arith.ori %so_far, %differs : i1
      scf.yield %next : i1
    }
    %status = arith.extui %failed : i1 to i32
    return %status : i32
  }
}
