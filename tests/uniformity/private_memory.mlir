// RUN: stratir opt %s --check-barriers --verify-diagnostics
// RUN: stratir opt %s --mem2reg --check-barriers --verify-diagnostics
// RUN: stratir opt %s -O --check-barriers --verify-diagnostics
// RUN: stratir opt %s --convert-scf-to-cf --check-barriers --verify-diagnostics
// RUN: stratir opt %s --convert-scf-to-cf -O --check-barriers --verify-diagnostics

!local = !memory.ptr<index, local>
!pair = !memory.ptr<!memory.struct<index, index>, local>
!own = memref<2xindex, #gpu.address_space<private>>

gpu.module @kernels {
  gpu.func @stored_values(%n: index) kernel {
    %c0 = arith.constant 0 : index
    %tid = gpu.thread_id x
    %bid = gpu.block_id x
    %x = memory.declare_variable align 8 : !local
    memory.store %n, %x : !local
    %before = memory.load %x : !local
    %before_set = arith.cmpi ne, %before, %c0 : index
    scf.if %before_set {
      gpu.barrier
    }
    memory.store %tid, %x : !local
    %between = memory.load %x : !local
    %between_set = arith.cmpi ne, %between, %c0 : index
    scf.if %between_set {
      gpu.barrier // expected-error {{barrier}}
    }
    memory.store %bid, %x : !local
    %after = memory.load %x : !local
    %after_set = arith.cmpi ne, %after, %c0 : index
    scf.if %after_set {
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @stores_under_tests(%n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %bid = gpu.block_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    %all = arith.cmpi ult, %bid, %c4 : index
    %x = memory.declare_variable align 8 init(0 : index) : !local
    scf.if %all {
      memory.store %n, %x : !local
    }
    %together = memory.load %x : !local
    %together_set = arith.cmpi ne, %together, %c0 : index
    scf.if %together_set {
      gpu.barrier
    }
    scf.if %few {
      memory.store %c1, %x : !local
    }
    %apart = memory.load %x : !local
    %apart_set = arith.cmpi ne, %apart, %c0 : index
    scf.if %apart_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  gpu.func @counter_that_is_used_twice(%n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tid = gpu.thread_id x
    %i = memory.declare_variable align 8 init(0 : index) : !local
    scf.for %_ = %c0 to %tid step %c1 {
      %old = memory.load %i : !local
      %new = arith.addi %old, %c1 : index
      memory.store %new, %i : !local
    }
    %trips = memory.load %i : !local
    %trips_set = arith.cmpi ne, %trips, %c0 : index
    scf.if %trips_set {
      gpu.barrier // expected-error {{barrier}}
    }
    memory.store %c0, %i : !local
    scf.while : () -> () {
      %now = memory.load %i : !local
      %more = arith.cmpi ult, %now, %n : index
      scf.condition(%more)
    } do {
      gpu.barrier
      %old = memory.load %i : !local
      %new = arith.addi %old, %c1 : index
      memory.store %new, %i : !local
      scf.yield
    }
    gpu.return
  }

  gpu.func @store_for_the_next_trip(%n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tid = gpu.thread_id x
    %x = memory.declare_variable align 8 init(0 : index) : !local
    scf.for %i = %c0 to %n step %c1 {
      %old = memory.load %x : !local
      %old_set = arith.cmpi ne, %old, %c0 : index
      scf.if %old_set {
        gpu.barrier // expected-error {{barrier}}
      }
      %fresh = memory.declare_variable align 8 init(1 : index) : !local
      %new = memory.load %fresh : !local
      %new_set = arith.cmpi ne, %new, %c0 : index
      scf.if %new_set {
        gpu.barrier
      }
      memory.store %tid, %x : !local
      memory.store %tid, %fresh : !local
    }
    gpu.return
  }

  gpu.func @fields_and_copies(%n: index) kernel {
    %c0 = arith.constant 0 : index
    %tid = gpu.thread_id x
    %pair = memory.declare_variable align 8 : !pair
    %first = memory.field %pair[0] : !pair
    %second = memory.field %pair[1] : !pair
    memory.store %n, %first : !local
    memory.store %tid, %second : !local
    %a = memory.load %first : !local
    %a_set = arith.cmpi ne, %a, %c0 : index
    scf.if %a_set {
      gpu.barrier
    }
    %copy = memory.declare_variable align 8 : !local
    memory.copy %second to %copy : !local, !local
    %b = memory.load %copy : !local
    %b_set = arith.cmpi ne, %b, %c0 : index
    scf.if %b_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  gpu.func @elements(%n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %a = memref.alloca() : memref<4xindex>
    scf.for %i = %c0 to %c4 step %c1 {
      memref.store %i, %a[%i] : memref<4xindex>
    }
    %same = memref.load %a[%n] : memref<4xindex>
    %same_set = arith.cmpi ne, %same, %c0 : index
    scf.if %same_set {
      gpu.barrier
    }
    %own = memref.load %a[%tid] : memref<4xindex>
    %own_set = arith.cmpi ne, %own, %c0 : index
    scf.if %own_set {
      gpu.barrier // expected-error {{barrier}}
    }
    memref.store %c1, %a[%tid] : memref<4xindex>
    %changed = memref.load %a[%c2] : memref<4xindex>
    %changed_set = arith.cmpi ne, %changed, %c0 : index
    scf.if %changed_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  gpu.func @private_attribution(%n: index) private(%own: !own) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %sid = gpu.subgroup_id : index
    memref.store %n, %own[%c0] : !own
    memref.store %sid, %own[%c1] : !own
    gpu.barrier
    %a = memref.load %own[%c0] : !own
    %a_set = arith.cmpi ne, %a, %c0 : index
    scf.if %a_set {
      gpu.barrier
    }
    %b = memref.load %own[%c1] : !own
    %b_set = arith.cmpi ne, %b, %c0 : index
    scf.if %b_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  gpu.func @view() kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tid = gpu.thread_id x
    %a = memref.alloca() : memref<4xindex>
    memref.store %c0, %a[%c1] : memref<4xindex>
    %part = memref.subview %a[1] [2] [1] : memref<4xindex> to memref<2xindex, strided<[1], offset: 1>>
    memref.store %tid, %part[%c0] : memref<2xindex, strided<[1], offset: 1>>
    %x = memref.load %a[%c1] : memref<4xindex>
    %x_set = arith.cmpi ne, %x, %c0 : index
    scf.if %x_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  func.func private @set(%x: !local, %value: index) {
    memory.store %value, %x : !local
    return
  }

  func.func private @set_own(%x: !local) {
    %tid = gpu.thread_id x
    memory.store %tid, %x : !local
    return
  }

  func.func private @set_one(%x: !local) {
    %c1 = arith.constant 1 : index
    memory.store %c1, %x : !local
    return
  }

  func.func private @keep(!local)

  gpu.func @passed_variables(%n: index) kernel {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    %w = memory.declare_variable align 8 : !local
    func.call @set(%w, %n) : (!local, index) -> ()
    %a = memory.load %w : !local
    %a_set = arith.cmpi ne, %a, %c0 : index
    scf.if %a_set {
      gpu.barrier
    }
    %x = memory.declare_variable align 8 : !local
    func.call @set_own(%x) : (!local) -> ()
    %b = memory.load %x : !local
    %b_set = arith.cmpi ne, %b, %c0 : index
    scf.if %b_set {
      gpu.barrier // expected-error {{barrier}}
    }
    %y = memory.declare_variable align 8 init(0 : index) : !local
    scf.if %few {
      func.call @set_one(%y) : (!local) -> ()
    }
    %c = memory.load %y : !local
    %c_set = arith.cmpi ne, %c, %c0 : index
    scf.if %c_set {
      gpu.barrier // expected-error {{barrier}}
    }
    %z = memory.declare_variable align 8 init(0 : index) : !local
    func.call @keep(%z) : (!local) -> ()
    %d = memory.load %z : !local
    %d_set = arith.cmpi ne, %d, %c0 : index
    scf.if %d_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  gpu.func @chosen_variable() kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    %x = memory.declare_variable align 8 init(0 : index) : !local
    %y = memory.declare_variable align 8 init(0 : index) : !local
    %chosen = scf.if %few -> !local {
      scf.yield %x : !local
    } else {
      scf.yield %y : !local
    }
    memory.store %c1, %chosen : !local
    %a = memory.load %x : !local
    %a_set = arith.cmpi ne, %a, %c0 : index
    scf.if %a_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }
}
