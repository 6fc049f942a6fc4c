// RUN: stratir opt %s --symbol-dce --split-input-file --allow-unregistered-dialect | FileCheck %s --implicit-check-not=dead

// CHECK: func.func private @called
// CHECK: func.func private @in_attribute
// CHECK: func.func private @in_unknown_op
// CHECK: func.func @root
func.func private @dead_ping() {
  call @dead_pong() : () -> ()
  call @called() : () -> ()
  return
}
func.func private @dead_pong() {
  call @dead_ping() : () -> ()
  return
}
func.func nested @dead_nested()
func.func private @called()
func.func private @in_attribute()
func.func private @in_unknown_op()
func.func @root() attributes {toy.table = [{entry = [@in_attribute]}]} {
  call @called() : () -> ()
  "toy.region"() ({
    "toy.use"() {target = @in_unknown_op} : () -> ()
  }) : () -> ()
  return
}

// -----

// CHECK: module @inner
// CHECK-NEXT: func.func nested @reached
"toy.use"() {target = @inner::@reached} : () -> ()
module @inner attributes {sym_visibility = "private"} {
  func.func nested @reached()
  func.func private @dead()
}
module @dead_table attributes {sym_visibility = "private"} {
  func.func @dead_inside() {
    return
  }
}

// -----

// CHECK: llvm.mlir.global internal @used
// CHECK: llvm.mlir.global appending @llvm.used
// CHECK: llvm.mlir.global internal @in_section
// CHECK: llvm.mlir.global linkonce_odr @first
// CHECK: llvm.mlir.global linkonce_odr @second
// CHECK: llvm.mlir.global weak @replaceable
llvm.comdat @groups {
  llvm.comdat_selector @kept any
  llvm.comdat_selector @dropped any
}
llvm.func @dead_declaration()
llvm.mlir.global internal @dead_variable(0 : i32) : i32
llvm.mlir.global internal @used(0 : i32) : i32
llvm.mlir.global appending @llvm.used() {section = "llvm.metadata"} : !llvm.array<1 x ptr> {
  %0 = llvm.mlir.undef : !llvm.array<1 x ptr>
  %1 = llvm.mlir.addressof @used : !llvm.ptr
  %2 = llvm.insertvalue %1, %0[0] : !llvm.array<1 x ptr>
  llvm.return %2 : !llvm.array<1 x ptr>
}
llvm.mlir.global internal @in_section(0 : i32) {section = "plugins"} : i32
llvm.mlir.global linkonce_odr @first(0 : i32) comdat(@groups::@kept) : i32
llvm.mlir.global linkonce_odr @second(0 : i32) comdat(@groups::@kept) : i32
llvm.mlir.global linkonce_odr @dead_member(0 : i32) comdat(@groups::@dropped) : i32
llvm.mlir.global weak @replaceable(0 : i32) : i32
llvm.func @root() -> !llvm.ptr {
  %0 = llvm.mlir.addressof @first : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
