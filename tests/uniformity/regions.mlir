// RUN: stratir opt %s --check-barriers --verify-diagnostics
// RUN: stratir opt %s --mem2reg --check-barriers --verify-diagnostics
// RUN: stratir opt %s -O --check-barriers --verify-diagnostics
// RUN: stratir opt %s --convert-scf-to-cf --check-barriers --verify-diagnostics
// RUN: stratir opt %s --convert-scf-to-cf -O --check-barriers --verify-diagnostics

gpu.module @kernels {
  gpu.func @tests() kernel {
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %bid = gpu.block_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    %all = arith.cmpi ult, %bid, %c4 : index
    scf.if %few {
      gpu.barrier // expected-error {{barrier}}
    } else {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.barrier
    scf.if %all {
      gpu.barrier
      scf.if %few {
        gpu.barrier // expected-error {{barrier}}
      }
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @uniform_test_inside_a_divergent_one(%p: i1) kernel {
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    scf.if %few {
      scf.if %p {
        gpu.barrier // expected-error {{barrier}}
      }
    }
    gpu.return
  }

  gpu.func @ids() kernel {
    %c0 = arith.constant 0 : index
    %bid = gpu.block_id x
    %sid = gpu.subgroup_id : index
    %lane = gpu.lane_id
    %sid_set = arith.cmpi ne, %sid, %c0 : index
    scf.if %sid_set {
      gpu.barrier // expected-error {{barrier}}
    }
    %lane_set = arith.cmpi ne, %lane, %c0 : index
    scf.if %lane_set {
      gpu.barrier // expected-error {{barrier}}
    }
    %global = gpu.global_id y
    %global_set = arith.cmpi ne, %global, %c0 : index
    scf.if %global_set {
      gpu.barrier // expected-error {{barrier}}
    }
    %bid_set = arith.cmpi ne, %bid, %c0 : index
    scf.if %bid_set {
      gpu.barrier
    }
    %threads = gpu.block_dim x
    %threads_set = arith.cmpi ne, %threads, %c0 : index
    scf.if %threads_set {
      gpu.barrier
    }
    %subgroups = gpu.num_subgroups : index
    %subgroups_set = arith.cmpi ne, %subgroups, %c0 : index
    scf.if %subgroups_set {
      gpu.barrier
    }
    %lanes = gpu.subgroup_size : index
    %lanes_set = arith.cmpi ne, %lanes, %c0 : index
    scf.if %lanes_set {
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @counted_loops(%n: index, %out: memref<?xindex>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %bid = gpu.block_id x
    scf.for %i = %c0 to %tid step %c1 {
      gpu.barrier // expected-error {{barrier}}
    }
    scf.for %i = %tid to %n step %c4 {
      gpu.barrier // expected-error {{barrier}}
    }
    %stride = arith.addi %tid, %c1 : index
    scf.for %i = %c0 to %n step %stride {
      gpu.barrier // expected-error {{barrier}}
    }
    scf.for %i = %bid to %n step %c4 {
      scf.for %j = %tid to %i step %c4 {
        memref.store %i, %out[%j] : memref<?xindex>
      }
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @loop_that_goes_on_by_its_own_test(%n: index, %out: memref<?xindex>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tid = gpu.thread_id x
    %halved = scf.while (%width = %n) : (index) -> index {
      gpu.barrier
      %more = arith.cmpi ugt, %width, %c0 : index
      scf.condition(%more) %width : index
    } do {
  ^bb0(%width: index):
      %active = arith.cmpi ult, %tid, %width : index
      scf.if %active {
        memref.store %width, %out[%tid] : memref<?xindex>
      }
      gpu.barrier
      %half = arith.shrui %width, %c1 : index
      scf.yield %half : index
    }
    %halved_set = arith.cmpi ne, %halved, %c0 : index
    scf.if %halved_set {
      gpu.barrier
    }
    %count = scf.while (%i = %c0) : (index) -> index {
      gpu.barrier // expected-error {{barrier}}
      %more = arith.cmpi ult, %i, %tid : index
      scf.condition(%more) %i : index
    } do {
  ^bb0(%i: index):
      %next = arith.addi %i, %c1 : index
      scf.yield %next : index
    }
    gpu.barrier
    %count_set = arith.cmpi ne, %count, %c0 : index
    scf.if %count_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  gpu.func @divergent_loop_at_the_start_of_a_uniform_one(%p: i1, %counts: memref<?xi32>) kernel {
    %c0 = arith.constant 0 : index
    scf.while : () -> () {
      scf.while : () -> () {
        %one = arith.constant 1 : i32
        %ticket = memref.atomic_rmw addi %one, %counts[%c0] : (i32, memref<?xi32>) -> i32
        %again = arith.trunci %ticket : i32 to i1
        scf.condition(%again)
      } do {
        scf.yield
      }
      gpu.barrier
      scf.condition(%p)
    } do {
      scf.yield
    }
    gpu.return
  }

  gpu.func @carried_value_that_diverges_on_a_later_trip(%n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tid = gpu.thread_id x
    %last = scf.for %i = %c0 to %n step %c1 iter_args(%seen = %c0) -> index {
      %seen_set = arith.cmpi ne, %seen, %c0 : index
      scf.if %seen_set {
        gpu.barrier // expected-error {{barrier}}
      }
      scf.yield %tid : index
    }
    gpu.return
  }

  gpu.func @merged_values(%n: index, %m: index, %out: memref<?xindex>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %bid = gpu.block_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    %all = arith.cmpi ult, %bid, %c4 : index
    %chosen = scf.if %few -> index {
      memref.store %n, %out[%tid] : memref<?xindex>
      scf.yield %n : index
    } else {
      scf.yield %m : index
    }
    %chosen_set = arith.cmpi ne, %chosen, %c0 : index
    scf.if %chosen_set {
      gpu.barrier // expected-error {{barrier}}
    }
    %same = scf.if %few -> index {
      memref.store %m, %out[%tid] : memref<?xindex>
      scf.yield %n : index
    } else {
      scf.yield %n : index
    }
    %same_set = arith.cmpi ne, %same, %c0 : index
    scf.if %same_set {
      gpu.barrier
    }
    %nested = scf.if %all -> index {
      scf.if %few {
        memref.store %c1, %out[%tid] : memref<?xindex>
      }
      scf.yield %n : index
    } else {
      scf.yield %m : index
    }
    %nested_set = arith.cmpi ne, %nested, %c0 : index
    scf.if %nested_set {
      gpu.barrier
    }
    %sum = scf.for %i = %c0 to %tid step %c1 iter_args(%so_far = %c0) -> index {
      %more = arith.addi %so_far, %n : index
      scf.yield %more : index
    }
    %sum_set = arith.cmpi ne, %sum, %c0 : index
    scf.if %sum_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  gpu.func @switches() kernel {
    %tid = gpu.thread_id x
    %bid = gpu.block_id x
    scf.index_switch %tid
    case 1 {
      gpu.barrier // expected-error {{barrier}}
      scf.yield
    }
    default {
    }
    scf.index_switch %bid
    case 1 {
      gpu.barrier
      scf.yield
    }
    default {
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @collective_ops() kernel {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %sid = gpu.subgroup_id : index
    %few = arith.cmpi ult, %tid, %c4 : index
    %one = arith.constant 1 : i32
    %own = arith.index_cast %tid : index to i32
    %first = arith.cmpi eq, %sid, %c0 : index
    scf.if %first {
      %sum = gpu.subgroup_reduce add %own : (i32) -> i32
      %large = arith.cmpi ugt, %sum, %one : i32
      scf.if %large {
        %other, %valid = gpu.shuffle xor %own, %one, %sum : i32
        scf.if %valid {
          %most = gpu.subgroup_reduce maxui %other : (i32) -> i32 // expected-error {{only some threads of a subgroup}}
        }
      }
    }
    scf.if %few {
      %other, %valid = gpu.shuffle up %own, %one, %one : i32 // expected-error {{only some threads of a subgroup}}
    }
    %total = gpu.subgroup_reduce add %one : (i32) -> i32
    %count = arith.index_cast %total : i32 to index
    %count_set = arith.cmpi ne, %count, %c0 : index
    scf.if %count_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }
}
