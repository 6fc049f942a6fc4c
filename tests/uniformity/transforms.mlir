// RUN: stratir opt %s -O | FileCheck %s
// RUN: stratir opt %s --sroa --mem2reg --inline --cse --forward-stores --dead-stores --loop-invariant-code-motion \
// RUN:   --sccp --canonicalize --simplify-cfg --dce | FileCheck %s

!shared = memref<64xi32, #gpu.address_space<workgroup>>
!flag = !memory.ptr<i32, shared>

gpu.module @kernels {
  // CHECK-LABEL: @accesses_stay_on_their_side
  // CHECK: memref.store
  // CHECK-NEXT: memory.store
  // CHECK-NEXT: memref.store
  // CHECK-NEXT: gpu.barrier
  // CHECK-NEXT: memref.load
  // CHECK-NEXT: memory.load
  // CHECK-NEXT: memref.load
  // CHECK-NEXT: gpu.barrier
  // CHECK-NEXT: gpu.barrier
  // CHECK-NEXT: memref.load
  // CHECK-NEXT: memref.store
  // CHECK-NEXT: memory.store
  // CHECK-NEXT: memref.store
  gpu.func @accesses_stay_on_their_side(%global: memref<?xi32>, %i: index, %x: i32) workgroup(%shared: !shared) kernel {
    %flag = memory.declare_variable align 4 : !flag
    memref.store %x, %shared[%i] : !shared
    memory.store %x, %flag : !flag
    memref.store %x, %global[%i] : memref<?xi32>
    gpu.barrier
    %a = memref.load %shared[%i] : !shared
    %b = memory.load %flag : !flag
    %c = memref.load %global[%i] : memref<?xi32>
    gpu.barrier
    gpu.barrier
    %d = memref.load %shared[%i] : !shared
    memref.store %b, %shared[%i] : !shared
    memory.store %c, %flag : !flag
    memref.store %a, %global[%i] : memref<?xi32>
    gpu.barrier
    memref.store %d, %global[%i] : memref<?xi32>
    gpu.return
  }

  // CHECK-LABEL: @shared_allocations_are_not_promoted
  // CHECK: memref.alloca
  // CHECK: memory.declare_variable
  // CHECK: gpu.barrier
  // CHECK-NEXT: memref.load
  // CHECK-NEXT: memory.load
  gpu.func @shared_allocations_are_not_promoted(%out: memref<i32>, %x: i32) kernel {
    %buffer = memref.alloca() : memref<i32, #gpu.address_space<workgroup>>
    %pair = memory.declare_variable align 4 : !memory.ptr<!memory.struct<i32, i32>, shared>
    %field = memory.field %pair[1] : !memory.ptr<!memory.struct<i32, i32>, shared>
    memref.store %x, %buffer[] : memref<i32, #gpu.address_space<workgroup>>
    memory.store %x, %field : !flag
    gpu.barrier
    %a = memref.load %buffer[] : memref<i32, #gpu.address_space<workgroup>>
    %b = memory.load %field : !flag
    %sum = arith.addi %a, %b : i32
    memref.store %sum, %out[] : memref<i32>
    gpu.return
  }

  func.func private @sync() attributes {no_inline} {
    gpu.barrier
    return
  }

  // CHECK-LABEL: @nothing_leaves_a_loop
  // CHECK: scf.for
  // CHECK-NEXT: memref.load
  // CHECK-NEXT: gpu.subgroup_reduce
  // CHECK-NEXT: gpu.shuffle
  // CHECK: scf.for
  // CHECK-NEXT: memory.load
  // CHECK-NEXT: func.call @sync
  gpu.func @nothing_leaves_a_loop(%out: memref<?xi32>, %i: index, %x: i32) workgroup(%shared: !shared) kernel {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %eight = arith.constant 8 : index
    %flag = memory.declare_variable align 4 : !flag
    scf.for %trip = %zero to %eight step %one {
      %a = memref.load %shared[%i] : !shared
      %b = gpu.subgroup_reduce add %x : (i32) -> i32
      %c, %valid = gpu.shuffle xor %x, %x, %x : i32
      gpu.barrier
      %ab = arith.addi %a, %b : i32
      %abc = arith.addi %ab, %c : i32
      memref.store %abc, %out[%trip] : memref<?xi32>
    }
    scf.for %trip = %zero to %eight step %one {
      %a = memory.load %flag : !flag
      func.call @sync() : () -> ()
      memref.store %a, %out[%trip] : memref<?xi32>
    }
    gpu.return
  }

  // Fewer lanes take part in the second reduction, and the arms' barriers are two.
  // CHECK-LABEL: @equal_ops_are_not_merged
  // CHECK: gpu.subgroup_reduce
  // CHECK-NEXT: cf.cond_br
  // CHECK: gpu.subgroup_reduce
  // CHECK-NEXT: cf.br
  // CHECK: scf.if
  // CHECK-NEXT: gpu.barrier
  // CHECK-NEXT: else
  // CHECK-NEXT: gpu.barrier
  gpu.func @equal_ops_are_not_merged(%out: memref<i32>, %x: i32, %p: i1) kernel {
    %all = gpu.subgroup_reduce add %x : (i32) -> i32
    cf.cond_br %p, ^some, ^join(%all : i32)
  ^some:
    %some = gpu.subgroup_reduce add %x : (i32) -> i32
    cf.br ^join(%some : i32)
  ^join(%sum: i32):
    memref.store %sum, %out[] : memref<i32>
    scf.if %p {
      gpu.barrier
    } else {
      gpu.barrier
    }
    gpu.return
  }

  // CHECK-LABEL: @swap
  // CHECK-NEXT: memory.declare_variable
  func.func private @swap(%new: i32) -> i32 {
    %flag = memory.declare_variable align 4 : !flag
    %old = memory.load %flag : !flag
    memory.store %new, %flag : !flag
    return %old : i32
  }

  // CHECK-LABEL: @calls_share_a_shared_variable
  // CHECK-COUNT-2: call @swap
  gpu.func @calls_share_a_shared_variable(%out: memref<i32>, %x: i32, %y: i32) kernel {
    %first = func.call @swap(%x) : (i32) -> i32
    %second = func.call @swap(%y) : (i32) -> i32
    memref.store %second, %out[] : memref<i32>
    gpu.return
  }
}

llvm.func @vote(i32) -> i32 attributes {convergent, memory_effects = #llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>}

// The outer loop keeps its header, and both calls stay where they are.
// CHECK-LABEL: @convergent_calls
// CHECK: llvm.br ^[[OUTER:.*]]
// CHECK-NEXT: ^[[OUTER]]:
// CHECK-NEXT: llvm.br ^[[INNER:.*]]
// CHECK-NEXT: ^[[INNER]]:
// CHECK-NEXT: llvm.call @vote
// CHECK: llvm.call @vote
// CHECK-NEXT: llvm.cond_br %{{.*}}, ^[[OUTER]]
llvm.func @convergent_calls(%x: i32, %p: i1, %q: i1) -> i32 attributes {convergent} {
  llvm.br ^outer
^outer:
  llvm.br ^inner
^inner:
  %a = llvm.call @vote(%x) {convergent} : (i32) -> i32
  llvm.cond_br %p, ^inner, ^latch
^latch:
  %b = llvm.call @vote(%x) {convergent} : (i32) -> i32
  llvm.cond_br %q, ^outer, ^done
^done:
  %sum = llvm.add %a, %b : i32
  llvm.return %sum : i32
}
