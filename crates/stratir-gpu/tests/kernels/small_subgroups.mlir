// A kernel that needs more lanes than a subgroup has is an error. No device that these tests run on has 128.
//
// RUN: not stratir run %s --entry cluster 2>&1 | FileCheck %s --check-prefix=CLUSTER
// RUN: not stratir run %s --entry shuffle 2>&1 | FileCheck %s --check-prefix=SHUFFLE
// RUN: stratir run %s --entry careful

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @cluster(%out: memref<i32>, %n: i32) kernel {
      %sum = gpu.subgroup_reduce add %n cluster(size = 4, stride = 32) : (i32) -> i32
      memref.store %sum, %out[] : memref<i32>
      gpu.return
    }
    gpu.func @shuffle(%out: memref<i32>, %n: i32) kernel {
      %width = arith.constant 128 : i32
      %other, %valid = gpu.shuffle xor %n, %n, %width : i32
      memref.store %other, %out[] : memref<i32>
      gpu.return
    }
    gpu.func @careful(%out: memref<i32>, %n: i32) kernel {
      %width = arith.constant 128 : i32
      %other, %valid = gpu.shuffle xor %n, %n, %width : i32
      %status = arith.extui %valid : i1 to i32
      memref.store %status, %out[] : memref<i32>
      %size = gpu.subgroup_size : index
      %lanes = arith.index_cast %size : index to i32
      %fits = arith.cmpi uge, %lanes, %width : i32
      scf.if %fits {
        %sum = gpu.subgroup_reduce add %n cluster(size = 128) : (i32) -> i32
        memref.store %sum, %out[] : memref<i32>
      }
      gpu.return
    }
  }

  func.func @cluster() {
    %c1 = arith.constant 1 : index
    %threads = arith.constant 128 : index
    %n = arith.constant 64 : i32
    %out = memref.alloca() : memref<i32>
    // CLUSTER: small_subgroups.mlir:42:5: error: {{.*}} fewer lanes than a cluster
    gpu.launch_func @kernels::@cluster blocks in (%c1, %c1, %c1) threads in (%threads, %c1, %c1) args(%out : memref<i32>, %n : i32)
    return
  }

  func.func @shuffle() {
    %c1 = arith.constant 1 : index
    %threads = arith.constant 128 : index
    %n = arith.constant 64 : i32
    %out = memref.alloca() : memref<i32>
    // SHUFFLE: error: {{.*}} narrower than the width of a `gpu.shuffle`
    gpu.launch_func @kernels::@shuffle blocks in (%c1, %c1, %c1) threads in (%threads, %c1, %c1) args(%out : memref<i32>, %n : i32)
    return
  }

  func.func @careful() -> i32 {
    %c1 = arith.constant 1 : index
    %threads = arith.constant 128 : index
    %n = arith.constant 64 : i32
    %out = memref.alloca() : memref<i32>
    gpu.launch_func @kernels::@careful blocks in (%c1, %c1, %c1) threads in (%threads, %c1, %c1) args(%out : memref<i32>, %n : i32)
    %status = memref.load %out[] : memref<i32>
    return %status : i32
  }
}
