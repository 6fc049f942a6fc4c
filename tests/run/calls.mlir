// RUN: stratir run %s -- one two | FileCheck %s
// RUN: stratir run -O --quick %s -- one two | FileCheck %s
// RUN: stratir compile %s -o %t

// CHECK:      constructor
// CHECK-NEXT: 3 two
// CHECK-NEXT: 1 2 3 4 5 6 7 0.5
// CHECK-NEXT: 1 2 3 4 5 6 7 0.5
// CHECK-NEXT: 1 2 3 4 5 6 7 0.5
// CHECK-NEXT: 7 1 7 4 5 7 2 0.5
// CHECK-NEXT: destructor

!big = !llvm.struct<(i64, i64, i64, i64, f64)>
llvm.mlir.global internal constant @first("constructor\00")
llvm.mlir.global internal constant @last("destructor\00")
llvm.mlir.global internal constant @pair("%d %s\0A\00")
llvm.mlir.global internal constant @many("%ld %ld %ld %ld %ld %ld %ld %g\0A\00")
llvm.mlir.global internal thread_local @own(5 : i64) : i64
llvm.mlir.global_ctors ctors = [@before], priorities = [65535 : i32], data = [#llvm.zero]
llvm.mlir.global_dtors dtors = [@after], priorities = [65535 : i32], data = [#llvm.zero]
llvm.func @puts(!llvm.ptr) -> i32
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @vprintf(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @_setjmp(!llvm.ptr) -> i32
llvm.func @longjmp(!llvm.ptr, i32)
llvm.func @never_called()

llvm.func @before() {
  %0 = llvm.mlir.addressof @first : !llvm.ptr
  %1 = llvm.call @puts(%0) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.func @after() {
  %0 = llvm.mlir.addressof @last : !llvm.ptr
  %1 = llvm.call @puts(%0) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.func @forward(%format: !llvm.ptr, ...) -> i32 {
  %three = llvm.mlir.constant(3 : i64) : i64
  %list = llvm.alloca %three x i64 : (i64) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  %0 = llvm.call @vprintf(%format, %list) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.intr.vaend %list : !llvm.ptr
  llvm.return %0 : i32
}

// It changes its own copy, and returns more than fits in registers.
llvm.func @change(%copy: !llvm.ptr {llvm.byval = !big}, %new: i64) -> !big attributes {no_inline} {
  llvm.store %new, %copy : i64, !llvm.ptr
  %0 = llvm.load %copy : !llvm.ptr -> !big
  llvm.return %0 : !big
}

llvm.func @jump(%value: i64) -> i64 {
  %size = llvm.mlir.constant(64 : i64) : i64
  %one = llvm.mlir.constant(1 : i32) : i32
  %buffer = llvm.alloca %size x i64 : (i64) -> !llvm.ptr
  %kept = llvm.add %value, %value : i64
  %0 = llvm.call @_setjmp(%buffer) : (!llvm.ptr) -> i32
  %again = llvm.icmp "eq" %0, %one : i32
  llvm.cond_br %again, ^second, ^first
^first:
  llvm.call @longjmp(%buffer, %one) : (!llvm.ptr, i32) -> ()
  llvm.unreachable
^second:
  llvm.return %kept : i64
}

llvm.func @main(%argc: i32, %argv: !llvm.ptr) -> i32 {
  %pair = llvm.mlir.addressof @pair : !llvm.ptr
  %at = llvm.getelementptr %argv[2] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %two = llvm.load %at : !llvm.ptr -> !llvm.ptr
  %p0 = llvm.call @printf(%pair, %argc, %two) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, !llvm.ptr) -> i32

  %many = llvm.mlir.addressof @many : !llvm.ptr
  %1 = llvm.mlir.constant(1 : i64) : i64
  %2 = llvm.mlir.constant(2 : i64) : i64
  %3 = llvm.mlir.constant(3 : i64) : i64
  %4 = llvm.mlir.constant(4 : i64) : i64
  %5 = llvm.mlir.constant(5 : i64) : i64
  %6 = llvm.mlir.constant(6 : i64) : i64
  %7 = llvm.mlir.constant(7 : i64) : i64
  %half = llvm.mlir.constant(0.5 : f64) : f64
  %p1 = llvm.call @printf(%many, %1, %2, %3, %4, %5, %6, %7, %half) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64, i64, i64, i64, i64, i64, i64, f64) -> i32
  %p2 = llvm.call @forward(%many, %1, %2, %3, %4, %5, %6, %7, %half) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64, i64, i64, i64, i64, i64, i64, f64) -> i32
  %printf = llvm.mlir.addressof @printf : !llvm.ptr
  %p3 = llvm.call %printf(%many, %1, %2, %3, %4, %5, %6, %7, %half) vararg(!llvm.func<i32 (ptr, ...)>) : !llvm.ptr, (!llvm.ptr, i64, i64, i64, i64, i64, i64, i64, f64) -> i32

  // The size of this allocation is not known until it runs.
  %mark = llvm.intr.stacksave : !llvm.ptr
  %memory = llvm.alloca %argc x !big : (i32) -> !llvm.ptr
  %big = llvm.mlir.constant([1, 2, 3, 4, 0.5]) : !big
  llvm.store %big, %memory : !big, !llvm.ptr
  %changed = llvm.call @change(%memory, %7) : (!llvm.ptr {llvm.byval = !big}, i64) -> !big
  %a = llvm.extractvalue %changed[0] : !big
  %b = llvm.load %memory : !llvm.ptr -> i64
  llvm.intr.stackrestore %mark : !llvm.ptr
  %d = llvm.extractvalue %changed[3] : !big
  %h = llvm.extractvalue %changed[4] : !big
  %own = llvm.mlir.addressof @own : !llvm.ptr
  %e = llvm.atomicrmw umax %own, %7 seq_cst : !llvm.ptr, i64
  %f = llvm.load %own atomic acquire {alignment = 8} : !llvm.ptr -> i64
  %g = llvm.call @jump(%1) : (i64) -> i64
  %p4 = llvm.call @printf(%many, %a, %b, %7, %d, %e, %f, %g, %h) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64, i64, i64, i64, i64, i64, i64, f64) -> i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.return %zero : i32
}
