// RUN: stratir translate --to-wgsl %s | FileCheck %s --check-prefix=WGSL
// RUN: stratir translate --to-msl %s | FileCheck %s --check-prefix=MSL
// RUN: stratir translate --to-spirv -O %s -o %t

gpu.module @kernels {
  gpu.func @scale(%data: memref<?xf32>, %factor: f32) workgroup(%tile: memref<8xf32, #gpu.address_space<workgroup>>)
      kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = arith.constant 0 : index
    %i = gpu.thread_id x
    %x = memref.load %data[%i] : memref<?xf32>
    memref.store %x, %tile[%i] : memref<8xf32, #gpu.address_space<workgroup>>
    gpu.barrier
    %first = memref.load %tile[%c0] : memref<8xf32, #gpu.address_space<workgroup>>
    %y = arith.mulf %first, %factor : f32
    memref.store %y, %data[%i] : memref<?xf32>
    gpu.return
  }

  // A name is only text, and cannot end the declaration that holds it.
  gpu.func @"a() {} // \0Ab"() kernel attributes {known_block_size = array<i32: 2, 3, 4>} {
    gpu.return
  }
}

// WGSL-DAG: @group(0) @binding(0)
// WGSL-DAG: var<workgroup>
// WGSL:      @compute @workgroup_size(8, 1, 1)
// WGSL-NEXT: fn scale(
// WGSL:      workgroupBarrier();
// WGSL:      @compute @workgroup_size(2, 3, 4)
// WGSL-NEXT: fn {{[a-z_]+}}(

// MSL: kernel void scale(
// MSL: threadgroup_barrier
// MSL: kernel void {{[a-z_]+}}(
