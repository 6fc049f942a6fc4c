// A host whose `index` has 32 bits cannot share memory that holds one.
//
// RUN: not stratir run %s 2>&1 | FileCheck %s

module attributes {gpu.container_module, dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  gpu.module @kernels {
    gpu.func @note(%out: memref<index>) kernel {
      %id = gpu.global_id x
      memref.store %id, %out[] : memref<index>
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %out = memref.alloca() : memref<index>
    // CHECK: error: {{.*}} an `index` in memref<index> takes 4 bytes here, but 8 on the device
    gpu.launch_func @kernels::@note blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%out : memref<index>)
    return
  }
}
