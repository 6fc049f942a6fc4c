// RUN: stratir opt -O --duplicate-function-elimination %s | FileCheck %s

llvm.mlir.global @g(5 : i32) : i32

func.func @weak() -> i32 attributes {llvm.linkage = #llvm.linkage<weak>} {
  %0 = arith.constant 1 : i32
  return %0 : i32
}

func.func @also_weak() -> i32 attributes {llvm.linkage = #llvm.linkage<linkonce>} {
  %0 = arith.constant 1 : i32
  return %0 : i32
}

func.func @same_source() -> i32 attributes {llvm.linkage = #llvm.linkage<weak_odr>} {
  %0 = arith.constant 2 : i32
  return %0 : i32
}

// It writes its own copy, and not the global.
// CHECK-LABEL: func.func private @by_value
// CHECK:         llvm.store %{{.*}}, %arg0
func.func private @by_value(%p: !llvm.ptr {llvm.byval = i32}) {
  %0 = arith.constant 1 : i32
  llvm.store %0, %p : i32, !llvm.ptr
  return
}

func.func private @setjmp(!llvm.ptr) -> i32 attributes {passthrough = ["returns_twice"]}

func.func private @comes_back(%p: !llvm.ptr) {
  %0 = call @setjmp(%p) : (!llvm.ptr) -> i32
  return
}

// CHECK-LABEL: func.func @calls
// CHECK:         %[[TWO:.*]] = arith.constant 2
// CHECK:         %[[FIRST:.*]] = call @weak
// CHECK:         %[[SECOND:.*]] = call @also_weak
// CHECK:         call @by_value
// CHECK:         call @comes_back
// CHECK:         return %[[FIRST]], %[[SECOND]], %[[TWO]]
func.func @calls() -> (i32, i32, i32) {
  %0 = call @weak() : () -> i32
  %1 = call @also_weak() : () -> i32
  %2 = call @same_source() : () -> i32
  %g = llvm.mlir.addressof @g : !llvm.ptr
  call @by_value(%g) : (!llvm.ptr) -> ()
  call @comes_back(%g) : (!llvm.ptr) -> ()
  return %0, %1, %2 : i32, i32, i32
}
