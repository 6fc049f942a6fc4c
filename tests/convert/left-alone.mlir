// RUN: stratir opt %s --convert-to-llvm --allow-unregistered-dialect | FileCheck %s

// CHECK: memref.global "private" @far
memref.global "private" @far : memref<1xf16, -1 : i32>

// LLVM has no global inside a function.
// CHECK: memref.global constant @inner
func.func @misplaced_global() {
  "other.scope"() ({
    memref.global constant @inner : memref<4xi8>
    "other.end"() : () -> ()
  }) : () -> ()
  return
}

// CHECK-LABEL: @own_result
// CHECK: scf.for
func.func @own_result(%n: index) {
  "other.graph"() ({
    %r = scf.for %i = %n to %n step %n iter_args(%x = %r) -> i32 {
      scf.yield %x : i32
    }
    "other.end"() : () -> ()
  }) : () -> ()
  return
}

// With more blocks, the region would no longer be a graph.
// CHECK-LABEL: @later_value
// CHECK: scf.execute_region
func.func @later_value() {
  "other.graph"() ({
    %early = scf.execute_region -> i64 {
      scf.yield %late : i64
    }
    %late = "other.make"() : () -> i64
    "other.end"(%early) : (i64) -> ()
  }) : () -> ()
  return
}

// CHECK-LABEL: @ordered_graph
// CHECK-NOT: scf.execute_region
// CHECK: llvm.br
func.func @ordered_graph(%n: index) {
  "other.graph"() ({
    %first = arith.addi %n, %n : index
    %second = scf.execute_region -> index {
      scf.yield %first : index
    }
    %third = arith.addi %second, %first : index
    "other.end"(%third) : (index) -> ()
  }) : () -> ()
  return
}

// CHECK-LABEL: @bits_of_pointers
// CHECK: vector.bitcast
func.func @bits_of_pointers(%pointers: vector<2x!llvm.ptr>) -> vector<4xi32> {
  %halves = vector.bitcast %pointers : vector<2x!llvm.ptr> to vector<4xi32>
  return %halves : vector<4xi32>
}

// CHECK: func.func @unreached_block
func.func @unreached_block() {
  return
^unreached(%x: tensor<2xf32>):
  return
}

// A branch that stays must follow the block that another branch has converted.
// CHECK-LABEL: @mixed_branches
// CHECK-SAME: %[[N:[a-z0-9]+]]: i64
// CHECK: llvm.switch %{{.*}} : i32, ^[[JOIN:bb[0-9]+]](%[[N]] : i64)
// CHECK: cf.cond_br %{{.*}}, ^[[JOIN]](%[[N]] : i64), ^bb{{[0-9]+}}(%{{.*}} : tensor<2xf32>)
// CHECK: llvm.br ^[[JOIN]](%[[N]] : i64)
// CHECK: ^[[JOIN]](%{{.*}}: i64)
func.func @mixed_branches(%n: index, %flag: i32, %test: i1) {
  llvm.switch %flag : i32, ^join(%n : index) [
    0: ^foreign
  ]
^foreign:
  %t = "other.make"() : () -> tensor<2xf32>
  cf.cond_br %test, ^join(%n : index), ^plain(%t : tensor<2xf32>)
^plain(%u: tensor<2xf32>):
  cf.br ^join(%n : index)
^join(%m: index):
  return
}

// No resource has this name, so the global stays, and with it what names it.
// CHECK: memref.global "private" constant @missing
memref.global "private" constant @missing : memref<i64> = dense_resource<nowhere>

// CHECK-LABEL: @names_a_global_that_stays
// CHECK: memref.get_global @missing
func.func @names_a_global_that_stays() -> i64 {
  %global = memref.get_global @missing : memref<i64>
  %value = memref.load %global[] : memref<i64>
  return %value : i64
}

// These names are those of properties of the `llvm` ops, which take other kinds of attribute.
// CHECK: func.func private @odd_convention
func.func private @odd_convention() attributes {CConv = "fast"}
// CHECK: func.func private @odd_linkage
func.func private @odd_linkage() attributes {llvm.linkage = 3}

func.func private @plain()

// CHECK-LABEL: @odd_attributes
// CHECK: llvm.call @plain() {func.CConv = "fast"}
// CHECK: cf.br
func.func @odd_attributes() {
  call @plain() {CConv = "fast"} : () -> ()
  cf.br ^next {loop_annotation = 1}
^next:
  return
}
