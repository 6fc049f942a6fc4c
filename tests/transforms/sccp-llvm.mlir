// RUN: stratir opt %s --sccp | FileCheck %s
// RUN: stratir opt %s --pass-pipeline='builtin.module(llvm.func(sccp))' | FileCheck %s --check-prefix=LOCAL

// CHECK-LABEL: llvm.func internal @hidden
// CHECK-NEXT:    %[[THREE:.*]] = llvm.mlir.constant(3 : i32)
// CHECK-NEXT:    llvm.return %[[THREE]]
// LOCAL-LABEL: llvm.func internal @hidden
// LOCAL-NEXT:    llvm.return %arg0
llvm.func internal @hidden(%x: i32) -> i32 {
  llvm.return %x : i32
}

// CHECK-LABEL: llvm.func weak @replaceable
// CHECK-NEXT:    %[[TWO:.*]] = llvm.mlir.constant(2 : i32)
// CHECK:         llvm.return %[[TWO]]
// LOCAL-LABEL: llvm.func weak @replaceable
// LOCAL-NEXT:    %[[TWO:.*]] = llvm.mlir.constant(2 : i32)
// LOCAL:         llvm.return %[[TWO]]
llvm.func weak @replaceable() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %two = llvm.add %one, %one : i32
  llvm.return %two : i32
}

llvm.mlir.global internal @cell(0 : i32) : i32

// CHECK-LABEL: llvm.func internal @copy
// CHECK-NEXT:    llvm.store %arg1, %arg0
llvm.func internal @copy(%p: !llvm.ptr {llvm.byval = i32}, %x: i32) {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: llvm.func internal @variadic
// CHECK-NEXT:    llvm.return %arg0
llvm.func internal @variadic(%x: i32, ...) -> i32 {
  llvm.return %x : i32
}

// CHECK-LABEL: llvm.func @tail
// CHECK:         %[[RESULT:.*]] = llvm.call musttail @hidden
// CHECK-NEXT:    llvm.return %[[RESULT]]
llvm.func @tail(%x: i32) -> i32 {
  %three = llvm.mlir.constant(3 : i32) : i32
  %result = llvm.call musttail @hidden(%three) : (i32) -> i32
  llvm.return %result : i32
}

// CHECK-LABEL: llvm.func @caller
// CHECK:         %[[RESULT:.*]] = llvm.call @replaceable
// CHECK-NEXT:    llvm.return %[[RESULT]]
llvm.func @caller(%x: i32) -> i32 {
  %cell = llvm.mlir.addressof @cell : !llvm.ptr
  %three = llvm.mlir.constant(3 : i32) : i32
  llvm.call @copy(%cell, %x) : (!llvm.ptr {llvm.byval = i32}, i32) -> ()
  %a = llvm.call @variadic(%three) vararg(!llvm.func<i32 (i32, ...)>) : (i32) -> i32
  %b = llvm.call @variadic(%x, %three) vararg(!llvm.func<i32 (i32, ...)>) : (i32, i32) -> i32
  %result = llvm.call @replaceable() : () -> i32
  llvm.return %result : i32
}

// CHECK-LABEL: llvm.func @undef_is_no_number
// CHECK:       ^bb1(%[[X:.*]]: i32):
// CHECK-NEXT:    llvm.return %[[X]]
llvm.func @undef_is_no_number() -> i32 {
  %condition = llvm.mlir.undef : i1
  %undef = llvm.mlir.undef : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.cond_br %condition, ^join(%undef : i32), ^join(%one : i32)
^join(%x: i32):
  llvm.return %x : i32
}

llvm.func @personality(...) -> i32

// CHECK-LABEL: llvm.func @invoker
// CHECK:         llvm.invoke @hidden
// CHECK:       ^bb1:
// CHECK-NEXT:    llvm.br ^bb3(%{{[0-9]+}} : i32)
// CHECK:       ^bb3(%[[X:.*]]: i32):
// CHECK-NEXT:    llvm.return %[[X]]
llvm.func @invoker(%x: i32) -> i32 attributes {personality = @personality} {
  %three = llvm.mlir.constant(3 : i32) : i32
  %result = llvm.invoke @hidden(%three) to ^normal unwind ^thrown : (i32) -> i32
^normal:
  llvm.br ^join(%result : i32)
^thrown:
  %exception = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  llvm.br ^join(%x : i32)
^join(%y: i32):
  llvm.return %y : i32
}

llvm.func internal @naked() -> i32 attributes {passthrough = ["naked"]} {
  llvm.inline_asm has_side_effects "movl $$7, %eax; ret", "" : () -> ()
  llvm.unreachable
}

// CHECK-LABEL: llvm.func @naked_functions_return
// CHECK:       ^bb1(%[[X:.*]]: i32):
// CHECK-NEXT:    llvm.return %[[X]]
llvm.func @naked_functions_return(%c: i1) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %result = llvm.call @naked() : () -> i32
  llvm.cond_br %c, ^join(%result : i32), ^join(%one : i32)
^join(%x: i32):
  llvm.return %x : i32
}
