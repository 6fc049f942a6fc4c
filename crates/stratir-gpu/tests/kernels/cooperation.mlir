// Atomics of every kind, subgroups of any size, and shared memory that is used twice over.
//
// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s

!floats = memref<5xf32, #gpu.address_space<workgroup>>
!longs = memref<2xi64, #gpu.address_space<workgroup>>
!bytes = memref<4xi8, #gpu.address_space<workgroup>>
!first = memref<24xf32, #gpu.address_space<workgroup>>
!second = memref<24xi16, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // Threads offer -7 to 16.
    gpu.func @integers(%out: memref<?xi32>) kernel {
      %steps = vector.step : vector<10xindex>
      %at:10 = vector.to_elements %steps : vector<10xindex>
      %c1 = arith.constant 1 : i32
      %c7 = arith.constant 7 : i32
      %i = gpu.global_id x
      %n = arith.index_cast %i : index to i32
      %x = arith.subi %n, %c7 : i32
      %odd = arith.ori %x, %c1 : i32
      memref.atomic_rmw addi %x, %out[%at#0] : (i32, memref<?xi32>) -> i32
      memref.atomic_rmw mins %x, %out[%at#1] : (i32, memref<?xi32>) -> i32
      memref.atomic_rmw maxs %x, %out[%at#2] : (i32, memref<?xi32>) -> i32
      memref.atomic_rmw minu %x, %out[%at#3] : (i32, memref<?xi32>) -> i32
      memref.atomic_rmw maxu %x, %out[%at#4] : (i32, memref<?xi32>) -> i32
      memref.atomic_rmw andi %odd, %out[%at#5] : (i32, memref<?xi32>) -> i32
      memref.atomic_rmw ori %n, %out[%at#6] : (i32, memref<?xi32>) -> i32
      memref.atomic_rmw xori %x, %out[%at#7] : (i32, memref<?xi32>) -> i32
      memref.atomic_rmw assign %c7, %out[%at#8] : (i32, memref<?xi32>) -> i32
      memref.generic_atomic_rmw %out[%at#9] : memref<?xi32> {
      ^update(%old: i32):
        %twice = arith.addi %old, %old : i32
        memref.atomic_yield %twice : i32
      }
      gpu.return
    }

    gpu.func @others(%out: memref<?xi32>) workgroup(%floats : !floats, %longs : !longs, %bytes : !bytes) kernel {
      %steps = vector.step : vector<5xindex>
      %at:5 = vector.to_elements %steps : vector<5xindex>
      %i = gpu.thread_id x
      %is_first = arith.cmpi eq, %i, %at#0 : index
      scf.if %is_first {
        %ones = arith.constant dense<1.0> : vector<5xf32>
        %long_zeros = arith.constant dense<0> : vector<2xi64>
        %byte_ones = arith.constant dense<1> : vector<4xi8>
        vector.store %ones, %floats[%at#0] : !floats, vector<5xf32>
        vector.store %long_zeros, %longs[%at#0] : !longs, vector<2xi64>
        vector.store %byte_ones, %bytes[%at#0] : !bytes, vector<4xi8>
      }
      gpu.barrier
      %long = arith.index_cast %i : index to i64
      %byte = arith.trunci %long : i64 to i8
      %float = arith.sitofp %long : i64 to f32
      %two = arith.constant 2.0 : f32
      %nan = arith.constant 0x7FC00000 : f32
      %c30 = arith.constant 30 : i64
      %odd = arith.select %is_first, %nan, %float : f32
      %large = arith.shli %long, %c30 : i64
      memref.atomic_rmw addf %float, %floats[%at#0] : (f32, !floats) -> f32
      memref.atomic_rmw mulf %two, %floats[%at#1] : (f32, !floats) -> f32
      memref.atomic_rmw maxnumf %odd, %floats[%at#2] : (f32, !floats) -> f32
      memref.atomic_rmw minimumf %float, %floats[%at#3] : (f32, !floats) -> f32
      memref.atomic_rmw maximumf %odd, %floats[%at#4] : (f32, !floats) -> f32
      memref.atomic_rmw addi %large, %longs[%at#1] : (i64, !longs) -> i64
      memref.atomic_rmw addi %byte, %bytes[%at#1] : (i8, !bytes) -> i8
      memref.atomic_rmw maxs %byte, %bytes[%at#2] : (i8, !bytes) -> i8
      gpu.barrier
      scf.if %is_first {
        %four = vector.load %floats[%at#0] : !floats, vector<4xf32>
        %numbers = arith.fptosi %four : vector<4xf32> to vector<4xi32>
        %last = memref.load %floats[%at#4] : !floats
        %is_nan = math.isnan %last : f32
        %flag = arith.extui %is_nan : i1 to i32
        %sum = memref.load %longs[%at#1] : !longs
        %shifted = arith.shrui %sum, %c30 : i64
        %short = arith.trunci %shifted : i64 to i32
        %pair = vector.from_elements %flag, %short : vector<2xi32>
        %narrow = vector.load %bytes[%at#0] : !bytes, vector<4xi8>
        %wide = arith.extui %narrow : vector<4xi8> to vector<4xi32>
        %six = vector.shuffle %numbers, %pair [0, 1, 2, 3, 4, 5] : vector<4xi32>, vector<2xi32>
        %ten = vector.shuffle %six, %wide [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] : vector<6xi32>, vector<4xi32>
        vector.store %ten, %out[%at#0] : memref<?xi32>, vector<10xi32>
      }
      gpu.return
    }

    // Reverses the threads' numbers twice, through two arrays that share their space.
    gpu.func @reuse(%out: memref<?xi32>) workgroup(%first : !first, %second : !second) kernel {
      %c10 = arith.constant 10 : index
      %c23 = arith.constant 23 : index
      %i = gpu.thread_id x
      %mirror = arith.subi %c23, %i : index
      %n = arith.index_cast %i : index to i32
      %float = arith.sitofp %n : i32 to f32
      memref.store %float, %first[%i] : !first
      gpu.barrier
      %once = memref.load %first[%mirror] : !first
      gpu.barrier
      %short = arith.fptosi %once : f32 to i16
      memref.store %short, %second[%i] : !second
      gpu.barrier
      %twice = memref.load %second[%mirror] : !second
      %result = arith.extsi %twice : i16 to i32
      %shown = arith.cmpi ult, %i, %c10 : index
      scf.if %shown {
        memref.store %result, %out[%i] : memref<?xi32>
      }
      gpu.return
    }

    func.func private @expect(%out: memref<?xi32>, %at: index, %found: i32, %expected: i32) {
      %agrees = arith.cmpi eq, %found, %expected : i32
      %one = arith.extui %agrees : i1 to i32
      memref.atomic_rmw addi %one, %out[%at] : (i32, memref<?xi32>) -> i32
      return
    }

    // Each thread of a block of 16 by 4 by 2 counts itself for each thing that it finds right.
    gpu.func @subgroups(%out: memref<?xi32>) kernel {
      %steps = vector.step : vector<10xindex>
      %at:10 = vector.to_elements %steps : vector<10xindex>
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c2 = arith.constant 2 : i32
      %c128 = arith.constant 128 : i32
      %lane_id = gpu.lane_id
      %size_id = gpu.subgroup_size : index
      %count_id = gpu.num_subgroups : index
      %lane = arith.index_cast %lane_id : index to i32
      %size = arith.index_cast %size_id : index to i32
      %count = arith.index_cast %count_id : index to i32
      %last = arith.subi %size, %c1 : i32
      %threads = arith.muli %size, %count : i32
      func.call @expect(%out, %at#0, %threads, %c128) : (memref<?xi32>, index, i32, i32) -> ()

      %below, %has_below = gpu.shuffle up %lane, %c1, %size : i32
      %previous = arith.subi %lane, %c1 : i32
      %minus = arith.constant -1 : i32
      %found_below = arith.select %has_below, %below, %minus : i32
      func.call @expect(%out, %at#1, %found_below, %previous) : (memref<?xi32>, index, i32, i32) -> ()

      %double = arith.sitofp %lane : i32 to f64
      %above, %has_above = gpu.shuffle down %double, %c1, %size : f64
      %above_lane = arith.fptosi %above : f64 to i32
      %next = arith.addi %lane, %c1 : i32
      %found_above = arith.select %has_above, %above_lane, %size : i32
      func.call @expect(%out, %at#2, %found_above, %next) : (memref<?xi32>, index, i32, i32) -> ()

      %third, %has_third = gpu.shuffle idx %lane, %c2, %size : i32
      func.call @expect(%out, %at#3, %third, %c2) : (memref<?xi32>, index, i32, i32) -> ()

      %byte = arith.trunci %previous : i32 to i8
      %least = gpu.subgroup_reduce minsi %byte : (i8) -> i8
      %least_wide = arith.extsi %least : i8 to i32
      func.call @expect(%out, %at#4, %least_wide, %minus) : (memref<?xi32>, index, i32, i32) -> ()

      %float = arith.sitofp %lane : i32 to f32
      %nan = arith.constant 0x7FC00000 : f32
      %odd = arith.select %has_below, %float, %nan : f32
      %most = gpu.subgroup_reduce maxnumf %odd : (f32) -> f32
      %most_lane = arith.fptosi %most : f32 to i32
      func.call @expect(%out, %at#5, %most_lane, %last) : (memref<?xi32>, index, i32, i32) -> ()

      %spoilt = gpu.subgroup_reduce minimumf %odd : (f32) -> f32
      %is_nan = math.isnan %spoilt : f32
      %all_below = gpu.subgroup_reduce and %has_below : (i1) -> i1
      %differ = arith.xori %is_nan, %all_below : i1
      %flag = arith.extui %differ : i1 to i32
      func.call @expect(%out, %at#6, %flag, %c1) : (memref<?xi32>, index, i32, i32) -> ()

      %pair = gpu.subgroup_reduce add %lane cluster(size = 2, stride = 2) : (i32) -> i32
      %partner = arith.xori %lane, %c2 : i32
      %both = arith.addi %lane, %partner : i32
      func.call @expect(%out, %at#7, %pair, %both) : (memref<?xi32>, index, i32, i32) -> ()

      %y = gpu.thread_id y
      %z = gpu.thread_id z
      %row = arith.index_cast %y : index to i32
      %layer = arith.index_cast %z : index to i32
      func.call @expect(%out, %at#8, %row, %c2) : (memref<?xi32>, index, i32, i32) -> ()
      func.call @expect(%out, %at#9, %layer, %c0) : (memref<?xi32>, index, i32, i32) -> ()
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

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %c10 = arith.constant 10 : index
    %c12 = arith.constant 12 : index
    %c16 = arith.constant 16 : index
    %c24 = arith.constant 24 : index
    %out = memref.alloc(%c10) : memref<?xi32>

    // CHECK: 111 -7 16 0 -1 1 31 -21 7 50331648
    %threes = arith.constant dense<3> : vector<10xi32>
    vector.store %threes, %out[%c0] : memref<?xi32>, vector<10xi32>
    gpu.launch_func @kernels::@integers blocks in (%c2, %c1, %c1) threads in (%c12, %c1, %c1) args(%out : memref<?xi32>)
    func.call @print(%out) : (memref<?xi32>) -> ()

    // CHECK-SAME: 277 16777216 23 0 1 276 1 21 23 1
    gpu.launch_func @kernels::@others blocks in (%c1, %c1, %c1) threads in (%c24, %c1, %c1) args(%out : memref<?xi32>)
    func.call @print(%out) : (memref<?xi32>) -> ()

    // CHECK-SAME: 0 1 2 3 4 5 6 7 8 9
    gpu.launch_func @kernels::@reuse blocks in (%c1, %c1, %c1) threads in (%c24, %c1, %c1) args(%out : memref<?xi32>)
    func.call @print(%out) : (memref<?xi32>) -> ()

    // CHECK-SAME: 128 128 128 128 128 128 128 128 32 64
    %zeros = arith.constant dense<0> : vector<10xi32>
    vector.store %zeros, %out[%c0] : memref<?xi32>, vector<10xi32>
    gpu.launch_func @kernels::@subgroups blocks in (%c1, %c1, %c1) threads in (%c16, %c4, %c2) args(%out : memref<?xi32>)
    func.call @print(%out) : (memref<?xi32>) -> ()
    return
  }
}
