// RUN: stratir opt %s | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC

module attributes {gpu.container_module} {
  // CHECK:      gpu.module @empty {
  // CHECK-NEXT: }
  gpu.module @empty {}

  gpu.module @device {
    // CHECK: gpu.func @ids(%arg0: f32 {my.tag}) workgroup(%arg1 : memref<4xf32, #gpu.address_space<workgroup>> {my.align = 16 : i64}, %arg2 : memref<2xi32, 3>) private(%arg3 : memref<1xf32>) kernel attributes {known_block_size = array<i32: 8, 2, 1>} {
    // GENERIC: "gpu.func"() <{arg_attrs = [{my.tag}], function_type = (f32) -> (), known_block_size = array<i32: 8, 2, 1>, workgroup_attrib_attrs = [{my.align = 16 : i64}, {}]}>
    gpu.func @ids(%x: f32 {my.tag})
        workgroup(%tile: memref<4xf32, #gpu.address_space<workgroup>> {my.align = 16}, %counts: memref<2xi32, 3>)
        private(%own: memref<1xf32>) kernel attributes {known_block_size = array<i32: 8, 2, 1>} {
      // CHECK-NEXT: %thread_id_x = gpu.thread_id x upper_bound 8
      // CHECK-NEXT: %block_id_y = gpu.block_id y
      // CHECK-NEXT: %block_dim_z = gpu.block_dim z
      // CHECK-NEXT: %grid_dim_x = gpu.grid_dim x
      // CHECK-NEXT: %global_id_y = gpu.global_id y
      // CHECK-NEXT: %cluster_id_x = gpu.cluster_id x
      // CHECK-NEXT: %cluster_dim_x = gpu.cluster_dim x
      // CHECK-NEXT: %cluster_block_id_x = gpu.cluster_block_id x
      // CHECK-NEXT: %cluster_dim_blocks_x = gpu.cluster_dim_blocks x
      // GENERIC: "gpu.thread_id"() <{dimension = #gpu<dim x>, upper_bound = 8 : index}>
      %0 = gpu.thread_id x upper_bound 8
      %1 = gpu.block_id y
      %2 = gpu.block_dim z
      %3 = gpu.grid_dim x
      %4 = gpu.global_id y
      %5 = gpu.cluster_id x
      %6 = gpu.cluster_dim x
      %7 = gpu.cluster_block_id x
      %8 = gpu.cluster_dim_blocks x
      // CHECK-NEXT: %0 = gpu.lane_id upper_bound 32
      // CHECK-NEXT: %1 = gpu.subgroup_id : index
      // CHECK-NEXT: %2 = gpu.subgroup_size upper_bound 64 : index
      // CHECK-NEXT: %3 = gpu.num_subgroups : index
      %9 = gpu.lane_id upper_bound 32
      %10 = gpu.subgroup_id : index
      %11 = gpu.subgroup_size upper_bound 64 : index
      %12 = gpu.num_subgroups : index
      gpu.return
    // GENERIC: }) {gpu.kernel, sym_name = "ids", workgroup_attributions = 2 : i64}
    }

    // CHECK-LABEL: gpu.func @together(%arg0: vector<2xf32>, %arg1: i32) -> i32 {
    // CHECK-NEXT: gpu.barrier
    // CHECK-NEXT: %shuffleResult, %valid = gpu.shuffle down %arg0, %arg1, %arg1 : vector<2xf32>
    // CHECK-NEXT: gpu.subgroup_reduce maxnumf %arg0 uniform : (vector<2xf32>) -> vector<2xf32>
    // CHECK-NEXT: gpu.subgroup_reduce xor %arg1 cluster(size = 4) : (i32) -> i32
    // CHECK-NEXT: %2 = gpu.subgroup_reduce add %arg1 cluster(size = 4, stride = 2) : (i32) -> i32
    // CHECK-NEXT: gpu.return %2 : i32
    // GENERIC: <{mode = #gpu<shuffle_mode down>}>
    // GENERIC: <{cluster_stride = 1 : i32, op = #gpu<all_reduce_op maxnumf>, uniform}>
    gpu.func @together(%pair: vector<2xf32>, %n: i32) -> i32 {
      gpu.barrier
      %0, %1 = gpu.shuffle down %pair, %n, %n : vector<2xf32>
      %2 = gpu.subgroup_reduce maxnumf %pair uniform : (vector<2xf32>) -> vector<2xf32>
      %3 = gpu.subgroup_reduce xor %n cluster(size = 4, stride = 1) : (i32) -> i32
      %4 = gpu.subgroup_reduce add %n cluster(size = 4, stride = 2) : (i32) -> i32
      gpu.return %4 : i32
    }
  }

  // CHECK-LABEL: func.func @launch
  // CHECK-NEXT: gpu.launch_func @device::@ids blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0) args(%arg2 : f32)
  // CHECK-NEXT: %0 = gpu.launch_func async @device::@ids clusters in (%arg1, %arg1, %arg1) blocks in (%arg1, %arg1, %arg1) threads in (%arg1, %arg1, %arg1) : i32 dynamic_shared_memory_size %arg1 args(%arg2 : f32) {my.tag}
  // CHECK-NEXT: gpu.launch_func [%0]<%arg1 : i32> @device::@ids blocks
  // GENERIC: <{kernel = @device::@ids, operandSegmentSizes = array<i32: 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 1, 1>}>
  func.func @launch(%i: index, %n: i32, %x: f32) {
    gpu.launch_func @device::@ids blocks in (%i, %i, %i) threads in (%i, %i, %i) args(%x : f32)
    %done = gpu.launch_func async @device::@ids clusters in (%n, %n, %n) blocks in (%n, %n, %n) threads in (%n, %n, %n)
        : i32 dynamic_shared_memory_size %n args(%x : f32) {my.tag}
    gpu.launch_func [%done] <%n : i32> @device::@ids blocks in (%i, %i, %i) threads in (%i, %i, %i) args(%x : f32)
    return
  }
}
