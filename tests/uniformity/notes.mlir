// RUN: not stratir opt %s --check-barriers --allow-unregistered-dialect 2>&1 | FileCheck %s

!local = !memory.ptr<index, local>

gpu.module @kernels {
  func.func private @sync() {
    // CHECK: notes.mlir:8:5: error: 'gpu.barrier' op is a barrier that only some threads of a workgroup may reach
    gpu.barrier
    return
  }

  // CHECK: notes.mlir:32:7: note: only some threads may make this call
  // CHECK: notes.mlir:31:5: note: threads may leave the loop here on different trips
  // CHECK: notes.mlir:29:14: note: what is read here may differ between threads
  // CHECK: notes.mlir:27:7: note: only some threads may write here
  // CHECK: notes.mlir:26:5: note: threads may go different ways here
  // CHECK: notes.mlir:23:17: note: the result of 'gpu.subgroup_id' may differ between subgroups
  // CHECK-NOT: note:
  gpu.func @chain(%n: index) kernel {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %count = memory.declare_variable align 8 init(1 : index) : !local
    %subgroup = gpu.subgroup_id : index
    %is_first = arith.cmpi eq, %subgroup, %zero : index

    scf.if %is_first {
      memory.store %n, %count : !local
    }
    %trips = memory.load %count : !local

    scf.for %i = %zero to %trips step %one {
      func.call @sync() : () -> ()
    }
    gpu.return
  }

  // CHECK: notes.mlir:42:7: error:
  // CHECK: notes.mlir:41:5: note: nothing says what 'other.repeat' goes by
  // CHECK-NOT: note:
  gpu.func @unknown_region() kernel {
    "other.repeat"() ({
      gpu.barrier
      "other.end"() : () -> ()
    }) : () -> ()
    gpu.barrier
    gpu.return
  }

  // CHECK: notes.mlir:57:7: error:
  // CHECK: notes.mlir:53:13: note: the address of this variable escapes
  // CHECK-NOT: error:
  gpu.func @escape() kernel {
    %flag = memory.declare_variable align 1 init(true) : !memory.ptr<i1, local>
    "other.keep"(%flag) : (!memory.ptr<i1, local>) -> ()
    %is_set = memory.load %flag : !memory.ptr<i1, local>
    scf.if %is_set {
      gpu.barrier
    }
    gpu.return
  }
}
