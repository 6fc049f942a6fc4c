// RUN: stratir translate --to-wgsl %s 2>&1 | FileCheck %s

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @launched() kernel {
      gpu.return
    }
    // CHECK-DAG: :[[@LINE+1]]:5: warning: {{.*}} gets 64x1x1
    gpu.func @unknown() kernel {
      gpu.return
    }
  }

  // CHECK-DAG: fn launched_16x1x1
  // CHECK-DAG: fn launched_16x16x1
  func.func @host() {
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    gpu.launch_func @kernels::@launched blocks in (%c1, %c1, %c1) threads in (%c16, %c1, %c1)
    gpu.launch_func @kernels::@launched blocks in (%c1, %c1, %c1) threads in (%c16, %c16, %c1)
    return
  }
}
