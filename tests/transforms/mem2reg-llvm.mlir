// RUN: stratir opt %s --mem2reg --canonicalize | FileCheck %s

#file = #llvm.di_file<"a.c" in "">
#variable = #llvm.di_local_variable<scope = #file, name = "v">

module attributes {llvm.target_triple = "x86_64-unknown-linux-gnu"} {

llvm.func @escape(!llvm.ptr)

// CHECK-LABEL: llvm.func @loop
// CHECK-NEXT:    llvm.br ^bb1(%arg1 : i32)
// CHECK-NEXT:  ^bb1(%[[OLD:.*]]: i32):
// CHECK-NEXT:    %[[NEW:.*]] = llvm.mul %[[OLD]], %arg1
// CHECK-NEXT:    llvm.cond_br %arg0, ^bb1(%[[NEW]] : i32), ^bb2
// CHECK:         llvm.return %[[NEW]]
llvm.func @loop(%c: i1, %x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.br ^loop
^loop:
  %old = llvm.load %p : !llvm.ptr -> i32
  %new = llvm.mul %old, %x : i32
  llvm.store %new, %p : i32, !llvm.ptr
  llvm.cond_br %c, ^loop, ^exit
^exit:
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}

// Once the outer slot is gone, the address of the inner one is no longer stored.
// CHECK-LABEL: llvm.func @pointer_to_slot
// CHECK-NEXT:    llvm.return %arg0
llvm.func @pointer_to_slot(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %inner = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %outer = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr
  llvm.store %inner, %outer : !llvm.ptr, !llvm.ptr
  %again = llvm.load %outer : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %again : i32, !llvm.ptr
  %r = llvm.load %inner : !llvm.ptr -> i32
  llvm.return %r : i32
}

// CHECK-LABEL:   llvm.func @stays_in_memory
// CHECK-COUNT-3: llvm.alloca
llvm.func @stays_in_memory(%x: i32) -> i64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %escaping = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %volatile = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %overrun = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  llvm.call @escape(%escaping) : (!llvm.ptr) -> ()
  llvm.store volatile %x, %volatile : i32, !llvm.ptr
  %r = llvm.load %overrun : !llvm.ptr -> i64
  llvm.return %r : i64
}

// A narrow store keeps the other bytes, even those that come from another block.
// CHECK-LABEL: llvm.func @narrow_store
// CHECK:         %[[MASK:.*]] = llvm.mlir.constant(-256 : i32)
// CHECK:       ^bb2(%[[OLD:.*]]: i32):
// CHECK:         %[[BYTE:.*]] = llvm.freeze %arg3
// CHECK:         %[[WIDE:.*]] = llvm.zext %[[BYTE]]
// CHECK:         %[[FROZEN:.*]] = llvm.freeze %[[OLD]]
// CHECK:         %[[KEPT:.*]] = llvm.and %[[FROZEN]], %[[MASK]]
// CHECK:         llvm.or %[[KEPT]], %[[WIDE]]
llvm.func @narrow_store(%c: i1, %x: i32, %y: i32, %byte: i8) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.cond_br %c, ^other, ^patch
^other:
  llvm.store %y, %p : i32, !llvm.ptr
  llvm.br ^patch
^patch:
  llvm.store %byte, %p : i8, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}

// A lane that is poison must not spoil the bytes of another.
// CHECK-LABEL: llvm.func @one_lane
// CHECK-NEXT:    %[[FROZEN:.*]] = llvm.freeze %arg0 : vector<2xi32>
// CHECK-NEXT:    llvm.bitcast %[[FROZEN]] : vector<2xi32> to i64
llvm.func @one_lane(%lanes: vector<2xi32>) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  llvm.store %lanes, %p : vector<2xi32>, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}

// As one integer, the copy would be poison if its unread half is.
// CHECK-LABEL: llvm.func @half_of_a_copy
// CHECK:         llvm.intr.memcpy
llvm.func @half_of_a_copy(%from: !llvm.ptr) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %eight = llvm.mlir.constant(8 : i64) : i64
  %p = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  "llvm.intr.memcpy"(%p, %from, %eight) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}

// The memory on the far side of a copy is only as aligned as the copy says.
// CHECK-LABEL: llvm.func @copies
// CHECK-NEXT:    %[[V:.*]] = llvm.load %arg0 {alignment = 1 : i64} : !llvm.ptr -> i64
// CHECK-NEXT:    llvm.store %[[V]], %arg1 {alignment = 4 : i64}
llvm.func @copies(%from: !llvm.ptr, %to: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %eight = llvm.mlir.constant(8 : i64) : i64
  %a = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  %b = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  "llvm.intr.memcpy"(%a, %from, %eight) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy"(%b, %a, %eight) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy"(%to, %b, %eight) <{isVolatile = false, arg_attrs = [{llvm.align = 4}, {}, {}]}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @debug_info
// CHECK-NEXT:    llvm.intr.dbg.value #di_local_variable = %arg0
// CHECK-NEXT:    llvm.return
llvm.func @debug_info(%x: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %p : !llvm.ptr
  llvm.intr.dbg.declare #variable = %p : !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: llvm.func @big_endian
// CHECK:         llvm.lshr %arg0
// CHECK-NEXT:    llvm.trunc
module attributes {llvm.data_layout = "E"} {
  llvm.func @big_endian(%x: i32) -> i8 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    llvm.store %x, %p : i32, !llvm.ptr
    %r = llvm.load %p : !llvm.ptr -> i8
    llvm.return %r : i8
  }
}

}
