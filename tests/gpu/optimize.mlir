// RUN: stratir opt %s -O | FileCheck %s --implicit-check-not=@unused --implicit-check-not=@twice

!tile = memref<4xf32, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  gpu.module @device {
    func.func private @twice(%x: f32) -> f32 {
      %0 = arith.addf %x, %x : f32
      return %0 : f32
    }

    gpu.func @unused() attributes {sym_visibility = "private"} {
      gpu.return
    }

    // Calls are inlined and variables promoted. What its one launch passes is not assumed.
    // CHECK-LABEL: gpu.func @launched(%arg0: f32, %arg1: memref<f32>, %arg2: index) kernel
    // CHECK-NEXT:    %[[SUM:.*]] = arith.addf %arg0, %arg0
    // CHECK-NEXT:    memref.store %[[SUM]], %arg1[]
    // CHECK-NEXT:    gpu.return
    gpu.func @launched(%x: f32, %out: memref<f32>, %ignored: index) kernel attributes {sym_visibility = "private"} {
      %slot = memref.alloca() : memref<f32>
      memref.store %x, %slot[] : memref<f32>
      %0 = memref.load %slot[] : memref<f32>
      %1 = func.call @twice(%0) : (f32) -> f32
      memref.store %1, %out[] : memref<f32>
      gpu.return
    }

    // CHECK-LABEL: gpu.func @never_launched() workgroup({{.*}}) private({{.*}}) kernel
    gpu.func @never_launched() workgroup(%a: !tile) private(%b: memref<f32>) kernel
        attributes {sym_visibility = "private"} {
      gpu.return
    }

    // CHECK-LABEL: gpu.func @attributions_are_apart
    // CHECK-NOT:     memref.load
    // CHECK:         arith.addf %arg0, %arg1
    gpu.func @attributions_are_apart(%x: f32, %y: f32, %i: index, %out: memref<4xf32>)
        workgroup(%a: !tile, %b: !tile) private(%own: memref<4xf32>) kernel {
      memref.store %x, %a[%i] : !tile
      memref.store %y, %own[%i] : memref<4xf32>
      memref.store %y, %b[%i] : !tile
      memref.store %x, %out[%i] : memref<4xf32>
      %0 = memref.load %a[%i] : !tile
      %1 = memref.load %own[%i] : memref<4xf32>
      %2 = arith.addf %0, %1 : f32
      memref.store %2, %out[%i] : memref<4xf32>
      gpu.return
    }

    // CHECK-LABEL: gpu.func @either_attribution
    // CHECK:         memref.load
    gpu.func @either_attribution(%x: f32, %y: f32, %i: index, %c: i1, %out: memref<f32>)
        workgroup(%a: !tile, %b: !tile) kernel {
      %either = arith.select %c, %a, %b : !tile
      memref.store %x, %a[%i] : !tile
      memref.store %y, %either[%i] : !tile
      %0 = memref.load %a[%i] : !tile
      memref.store %0, %out[] : memref<f32>
      gpu.return
    }

    // CHECK-LABEL: gpu.func @others_write
    // CHECK:         memref.store %arg0
    // CHECK-NEXT:    scf.for
    // CHECK-NEXT:      gpu.barrier
    // CHECK-NEXT:      memref.load
    // CHECK:         memref.store %arg0
    gpu.func @others_write(%x: f32, %i: index, %out: memref<4xf32>) workgroup(%a: !tile) kernel {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %four = arith.constant 4 : index
      memref.store %x, %a[%i] : !tile
      scf.for %trip = %zero to %four step %one {
        gpu.barrier
        %0 = memref.load %a[%i] : !tile
        memref.store %0, %out[%trip] : memref<4xf32>
      }
      memref.store %x, %a[%i] : !tile
      gpu.return
    }

    // CHECK-LABEL: gpu.func @collectives
    // CHECK-COUNT-2: gpu.subgroup_reduce add
    // CHECK-NEXT:    gpu.shuffle
    // CHECK-NEXT:    gpu.return %arg0
    gpu.func @collectives(%x: i32) -> i32 {
      %0 = gpu.subgroup_reduce add %x : (i32) -> i32
      %1 = gpu.subgroup_reduce add %x : (i32) -> i32
      %2, %3 = gpu.shuffle xor %0, %1, %x : i32
      %alone = gpu.subgroup_reduce mul %x cluster(size = 1) : (i32) -> i32
      gpu.return %alone : i32
    }
  }

  // CHECK-LABEL: func.func @host
  // CHECK:         memref.store
  // CHECK-NEXT:    gpu.launch_func
  // CHECK-NEXT:    memref.load
  func.func @host() -> f32 {
    %one = arith.constant 1 : index
    %x = arith.constant 2.0 : f32
    %out = memref.alloc() : memref<f32>
    memref.store %x, %out[] : memref<f32>
    gpu.launch_func @device::@launched blocks in (%one, %one, %one) threads in (%one, %one, %one)
        args(%x : f32, %out : memref<f32>, %one : index)
    %0 = memref.load %out[] : memref<f32>
    return %0 : f32
  }
}
