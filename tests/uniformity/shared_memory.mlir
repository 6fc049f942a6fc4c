// RUN: stratir opt %s --check-barriers --verify-diagnostics
// RUN: stratir opt %s --mem2reg --check-barriers --verify-diagnostics
// RUN: stratir opt %s -O --check-barriers --verify-diagnostics
// RUN: stratir opt %s --convert-scf-to-cf --check-barriers --verify-diagnostics
// RUN: stratir opt %s --convert-scf-to-cf -O --check-barriers --verify-diagnostics

!shared = memref<64xindex, #gpu.address_space<workgroup>>
!counter = memref<i32, #gpu.address_space<workgroup>>
!flag = !memory.ptr<index, shared>

gpu.module @kernels {
  gpu.func @buffer_that_is_only_read(%data: memref<?xindex>, %out: memref<?xindex>) kernel {
    %c0 = arith.constant 0 : index
    %tid = gpu.thread_id x
    %bid = gpu.block_id x
    memref.store %tid, %out[%tid] : memref<?xindex>
    %same = memref.load %data[%bid] : memref<?xindex>
    %same_set = arith.cmpi ne, %same, %c0 : index
    scf.if %same_set {
      gpu.barrier
    }
    %own = memref.load %data[%tid] : memref<?xindex>
    %own_set = arith.cmpi ne, %own, %c0 : index
    scf.if %own_set {
      gpu.barrier // expected-error {{barrier}}
    }
    %size = memref.dim %out, %c0 : memref<?xindex>
    %size_set = arith.cmpi ne, %size, %c0 : index
    scf.if %size_set {
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @flag_after_a_barrier() workgroup(%s: !shared) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tid = gpu.thread_id x
    memref.store %tid, %s[%tid] : !shared
    gpu.barrier
    %flag = memref.load %s[%c1] : !shared
    %flag_set = arith.cmpi ne, %flag, %c0 : index
    scf.if %flag_set {
      gpu.barrier
    }
    %own = memref.load %s[%tid] : !shared
    %own_set = arith.cmpi ne, %own, %c0 : index
    scf.if %own_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  gpu.func @flag_with_no_barrier() workgroup(%s: !shared) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tid = gpu.thread_id x
    memref.store %tid, %s[%tid] : !shared
    %flag = memref.load %s[%c1] : !shared
    %flag_set = arith.cmpi ne, %flag, %c0 : index
    scf.if %flag_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  gpu.func @flag_that_a_faster_thread_overwrites(%n: index, %data: memref<?xindex>) kernel {
    %c0 = arith.constant 0 : index
    %tid = gpu.thread_id x
    %flag = memref.load %data[%c0] : memref<?xindex>
    memref.store %n, %data[%tid] : memref<?xindex>
    %flag_set = arith.cmpi ne, %flag, %c0 : index
    scf.if %flag_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  gpu.func @variables(%n: index) kernel {
    %c0 = arith.constant 0 : index
    %tid = gpu.thread_id x
    %everyone = memory.declare_variable align 8 : !flag
    memory.store %n, %everyone : !flag
    %a = memory.load %everyone : !flag
    %a_set = arith.cmpi ne, %a, %c0 : index
    scf.if %a_set {
      gpu.barrier
    }
    %raced = memory.declare_variable align 8 : !flag
    memory.store %tid, %raced : !flag
    %b = memory.load %raced : !flag
    %b_set = arith.cmpi ne, %b, %c0 : index
    scf.if %b_set {
      gpu.barrier // expected-error {{barrier}}
    }
    %announced = memory.declare_variable align 8 : !flag
    %is_first = arith.cmpi eq, %tid, %c0 : index
    scf.if %is_first {
      memory.store %n, %announced : !flag
    }
    gpu.barrier
    %c = memory.load %announced : !flag
    %c_set = arith.cmpi ne, %c, %c0 : index
    scf.if %c_set {
      gpu.barrier
    }
    %given = memory.declare_variable align 8 : !memory.ptr<index, global<0>>
    %d = memory.load %given : !memory.ptr<index, global<0>>
    %d_set = arith.cmpi ne, %d, %c0 : index
    scf.if %d_set {
      gpu.barrier
    }
    gpu.return
  }

  func.func private @sync() {
    gpu.barrier
    return
  }

  func.func private @get(%from: !shared) -> index {
    %c1 = arith.constant 1 : index
    %x = memref.load %from[%c1] : !shared
    return %x : index
  }

  gpu.func @barrier_and_load_in_calls() workgroup(%s: !shared) kernel {
    %c0 = arith.constant 0 : index
    %tid = gpu.thread_id x
    memref.store %tid, %s[%tid] : !shared
    func.call @sync() : () -> ()
    %flag = func.call @get(%s) : (!shared) -> index
    %flag_set = arith.cmpi ne, %flag, %c0 : index
    scf.if %flag_set {
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @atomics(%counts: memref<?xi32>) workgroup(%arrived: !counter) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %old = memref.atomic_rmw addi %one, %counts[%c0] : (i32, memref<?xi32>) -> i32
    %ticket = arith.index_cast %old : i32 to index
    %ticket_set = arith.cmpi ne, %ticket, %c0 : index
    scf.if %ticket_set {
      gpu.barrier // expected-error {{barrier}}
    }
    %_ = memref.atomic_rmw addi %one, %arrived[] : (i32, !counter) -> i32
    gpu.barrier
    %here = memref.load %arrived[] : !counter
    %in_workgroup = arith.index_cast %here : i32 to index
    %in_workgroup_set = arith.cmpi ne, %in_workgroup, %c0 : index
    scf.if %in_workgroup_set {
      gpu.barrier
    }
    // Other workgroups may still be adding.
    %all_over = memref.load %counts[%c0] : memref<?xi32>
    %on_device = arith.index_cast %all_over : i32 to index
    %on_device_set = arith.cmpi ne, %on_device, %c0 : index
    scf.if %on_device_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }
}
