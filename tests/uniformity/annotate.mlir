// RUN: stratir opt %s --annotate-uniformity | FileCheck %s
// RUN: stratir opt %s --annotate-uniformity --annotate-uniformity | stratir opt | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: @sources
  // CHECK-SAME: uniformity.arguments = {{..}}"device", "workgroup", "none"]]
  gpu.func @sources(%n: i32) workgroup(%shared: memref<4xi32, #gpu.address_space<workgroup>>)
      private(%own: memref<4xi32, #gpu.address_space<private>>) kernel {
    // CHECK-NEXT: gpu.thread_id x {uniformity.control = "device", uniformity.results = ["none"]}
    // CHECK-NEXT: gpu.subgroup_id {uniformity.results = ["subgroup"]}
    // CHECK-NEXT: gpu.block_id x {uniformity.results = ["workgroup"]}
    // CHECK-NEXT: gpu.grid_dim x {uniformity.results = ["device"]}
    // CHECK-NEXT: arith.addi {{.*}} = ["subgroup"]}
    %thread = gpu.thread_id x
    %subgroup = gpu.subgroup_id : index
    %block = gpu.block_id x
    %blocks = gpu.grid_dim x
    %sum = arith.addi %subgroup, %block : index
    // CHECK-NEXT: = ["none"]} : !memory.ptr<i32, local>
    // CHECK-NEXT: = ["workgroup"]} : !memory.ptr<i32, shared>
    // CHECK-NEXT: = ["device"]} : !memory.ptr<i32, global<0>>
    // CHECK-NEXT: memory.load {{.*}} = ["device"]}
    // CHECK-NEXT: memory.load {{.*}} = ["workgroup"]}
    // CHECK-NEXT: memory.load {{.*}} = ["device"]}
    %local = memory.declare_variable align 4 init(1 : i32) : !memory.ptr<i32, local>
    %common = memory.declare_variable align 4 : !memory.ptr<i32, shared>
    %global = memory.declare_variable align 4 : !memory.ptr<i32, global<0>>
    %a = memory.load %local : !memory.ptr<i32, local>
    %b = memory.load %common : !memory.ptr<i32, shared>
    %c = memory.load %global : !memory.ptr<i32, global<0>>
    // CHECK: gpu.subgroup_reduce add {{.*}} = ["subgroup"]}
    // CHECK-NEXT: gpu.subgroup_reduce add {{.*}} = ["none"]}
    // CHECK-NEXT: gpu.shuffle idx {{.*}} = ["subgroup", "subgroup"]}
    // CHECK-NEXT: gpu.shuffle idx {{.*}} = ["none", "none"]}
    // CHECK-NEXT: gpu.shuffle idx {{.*}} = ["none", "none"]}
    // CHECK-NEXT: gpu.shuffle xor {{.*}} = ["none", "none"]}
    %lanes = gpu.subgroup_size : index
    %width = arith.index_cast %lanes : index to i32
    %x = arith.index_cast %thread : index to i32
    %total = gpu.subgroup_reduce add %x : (i32) -> i32
    %part = gpu.subgroup_reduce add %x cluster(size = 2) : (i32) -> i32
    %broadcast:2 = gpu.shuffle idx %x, %n, %width : i32
    %narrow:2 = gpu.shuffle idx %x, %n, %n : i32
    %gathered:2 = gpu.shuffle idx %x, %x, %width : i32
    %exchanged:2 = gpu.shuffle xor %x, %n, %width : i32
    gpu.return
  }

  // The threads that are still in a loop agree on its counter, and on what a uniform test chooses.
  // CHECK-LABEL: @divergent_loop
  gpu.func @divergent_loop(%zero: index, %one: index, %p: i1) kernel {
    %thread = gpu.thread_id x
    // CHECK: scf.for
    %last = scf.for %i = %zero to %thread step %one iter_args(%before = %zero) -> index {
      // CHECK: } {uniformity.control = "none", uniformity.results = ["device"]}
      %chosen = scf.if %p -> index {
        scf.yield %i : index
      } else {
        scf.yield %before : index
      }
      scf.yield %chosen : index
    // CHECK: } {uniformity.arguments = {{..}}"device", "device"]], uniformity.results = ["none"]}
    }
    // CHECK-NEXT: gpu.return{{$}}
    gpu.return
  }

  // CHECK-LABEL: @meeting
  gpu.func @meeting(%zero: index, %one: index) kernel {
    %subgroup = gpu.subgroup_id : index
    %is_first = arith.cmpi eq, %subgroup, %zero : index
    cf.cond_br %is_first, ^first, ^join(%zero : index)
  // CHECK: ^bb1:
  // CHECK-NEXT: uniformity.control = "subgroup"
  ^first:
    cf.br ^join(%one : index)
  // CHECK: ^bb2
  // CHECK-NEXT: uniformity.control = "device", uniformity.results = ["subgroup"]
  ^join(%merged: index):
    %twice = arith.addi %merged, %merged : index
    gpu.return
  }
}

// CHECK-LABEL: @unseen
// CHECK-SAME: uniformity.arguments = {{..}}"none"]]
func.func @unseen(%anything: i32) {
  // CHECK-NEXT: arith.constant {{.*}} = ["device"]}
  %never = arith.constant false
  scf.if %never {
    // CHECK: arith.constant {uniformity.control = "none", uniformity.results = ["none"]}
    %dead = arith.constant 1 : i32
  }
  return
}
