// Unreachable blocks, including a dead cycle that uses the slot and branches into live code, must not disturb promotion or the result.
// RUN: stratir opt -O %s | FileCheck %s
// RUN: stratir run %s
// RUN: stratir run -O %s
// CHECK-NOT: {{llvm.alloca|no predecessors}}

llvm.func @pick(%c: i1) -> i32 {
  %i32_1 = llvm.mlir.constant(1 : i32) : i32
  %i32_3 = llvm.mlir.constant(3 : i32) : i32
  %i32_8 = llvm.mlir.constant(8 : i32) : i32
  %slot = llvm.alloca %i32_1 x i32 : (i32) -> !llvm.ptr
  llvm.store %i32_3, %slot : i32, !llvm.ptr
  llvm.cond_br %c, ^write, ^join
^dead_head:
  %old = llvm.load %slot : !llvm.ptr -> i32
  %new = llvm.add %old, %i32_1 : i32
  llvm.store %new, %slot : i32, !llvm.ptr
  llvm.br ^dead_tail
^dead_tail:
  llvm.cond_br %c, ^dead_head, ^join
^write:
  llvm.store %i32_8, %slot : i32, !llvm.ptr
  llvm.br ^join
^join:
  %r = llvm.load %slot : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.func @main() -> i32 {
  %i1_1 = llvm.mlir.constant(true) : i1
  %i32_0 = llvm.mlir.constant(0 : i32) : i32
  %i1_0 = llvm.mlir.constant(false) : i1
  %h1 = llvm.call @hide_i1(%i1_1) : (i1) -> i1
  %v10 = llvm.call @pick(%h1) : (i1) -> i32
  %want10 = llvm.mlir.constant(8 : i32) : i32
  %code10 = llvm.mlir.constant(10 : i32) : i32
  %s10 = llvm.call @check_i32(%v10, %want10, %code10, %i32_0) : (i32, i32, i32, i32) -> i32
  %h2 = llvm.call @hide_i1(%i1_0) : (i1) -> i1
  %v11 = llvm.call @pick(%h2) : (i1) -> i32
  %want11 = llvm.mlir.constant(3 : i32) : i32
  %code11 = llvm.mlir.constant(11 : i32) : i32
  %s11 = llvm.call @check_i32(%v11, %want11, %code11, %s10) : (i32, i32, i32, i32) -> i32
  %v12 = llvm.call @pick(%i1_0) : (i1) -> i32
  %want12 = llvm.mlir.constant(3 : i32) : i32
  %code12 = llvm.mlir.constant(12 : i32) : i32
  %s12 = llvm.call @check_i32(%v12, %want12, %code12, %s11) : (i32, i32, i32, i32) -> i32
  llvm.return %s12 : i32
}

// Harness: hide_* is opaque to the optimiser; check_* compares bits and keeps the first failing code.
llvm.mlir.global internal @cell_i1(false) : i1
llvm.func internal @hide_i1(%v: i1) -> i1 {
  %p = llvm.mlir.addressof @cell_i1 : !llvm.ptr
  llvm.store volatile %v, %p : i1, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i1
  llvm.return %r : i1
}
llvm.mlir.global internal @cell_i32(0 : i32) : i32
llvm.func internal @hide_i32(%v: i32) -> i32 {
  %p = llvm.mlir.addressof @cell_i32 : !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.func internal @check_i32(%got: i32, %want: i32, %code: i32, %status: i32) -> i32 {
  %h = llvm.call @hide_i32(%want) : (i32) -> i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %ok = llvm.icmp "eq" %got, %h : i32
  %now = llvm.select %ok, %zero, %code : i1, i32
  %clean = llvm.icmp "eq" %status, %zero : i32
  %r = llvm.select %clean, %now, %status : i1, i32
  llvm.return %r : i32
}
