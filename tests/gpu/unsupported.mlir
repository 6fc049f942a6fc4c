// RUN: stratir opt %s --allow-unregistered-dialect -O | FileCheck %s
// RUN: not stratir run %s 2>&1 | FileCheck %s --check-prefix=REFUSED

// What the partial dialects lack is kept, and the ops that they have accept it around them.

// REFUSED: error: the op `gpu.binary` is not supported
module attributes {gpu.container_module} {
  // CHECK: "gpu.binary"() <{objects = [#gpu.object<#nvvm.target, "">], sym_name = "built"}>
  "gpu.binary"() <{objects = [#gpu.object<#nvvm.target, "">], sym_name = "built"}> : () -> ()

  // CHECK: gpu.module @device<#gpu.select_object<0>> [#nvvm.target]
  gpu.module @device <#gpu.select_object<0>> [#nvvm.target] {}

  // CHECK: func.func private @matrix(!gpu.mma_matrix<16x16xf16, "AOp">) attributes {my.loop = #gpu<loop_dim_map x>}
  func.func private @matrix(!gpu.mma_matrix<16x16xf16, "AOp">) attributes {my.loop = #gpu<loop_dim_map x>}

  // CHECK-LABEL: func.func @main
  // CHECK: gpu.launch_func @built::@kernel
  // CHECK: "gpu.all_reduce"
  // CHECK:   gpu.thread_id x
  // CHECK:   "vector.splat"
  // CHECK:   "gpu.end"
  func.func @main() {
    %one = arith.constant 1 : index
    gpu.launch_func @built::@kernel blocks in (%one, %one, %one) threads in (%one, %one, %one)
    "gpu.all_reduce"() ({
      %id = gpu.thread_id x
      %slot = memref.alloca() : memref<f32>
      "vector.splat"(%id, %slot) : (index, memref<f32>) -> ()
      "gpu.end"() : () -> ()
    }) {my.uses = @matrix} : () -> ()
    return
  }
}
