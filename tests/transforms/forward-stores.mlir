// RUN: stratir opt %s --forward-stores --allow-unregistered-dialect | FileCheck %s

llvm.func @opaque(!llvm.ptr)
llvm.func @setjmp(!llvm.ptr) -> i32 attributes {passthrough = ["returns_twice"]}
llvm.mlir.global internal @a(0 : i32) : i32
llvm.mlir.global internal @b(0 : i32) : i32
llvm.mlir.alias internal @also_a : i32 {
  %a = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %a : !llvm.ptr
}

// CHECK-LABEL: @offsets
// CHECK-NOT: llvm.load
// CHECK: llvm.store %arg2, %{{.*}} : i32
// CHECK: llvm.store %arg2, %{{.*}} : i32
// CHECK-NEXT: %[[AGAIN:.*]] = llvm.load %arg0
// CHECK-NEXT: llvm.add %arg1, %[[AGAIN]]
llvm.func @offsets(%p: !llvm.ptr, %x: i32, %y: i32) -> i32 {
  %next = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %within = llvm.getelementptr %next[-1] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.store %y, %next : i32, !llvm.ptr
  %first = llvm.load %p : !llvm.ptr -> i32
  llvm.store %y, %within : i32, !llvm.ptr
  %second = llvm.load %p : !llvm.ptr -> i32
  %sum = llvm.add %first, %second : i32
  llvm.return %sum : i32
}

// CHECK-LABEL: @globals
// CHECK: %[[AGAIN:.*]] = llvm.load
// CHECK-NEXT: llvm.add %arg0, %[[AGAIN]]
llvm.func @globals(%x: i32, %y: i32) -> i32 {
  %a = llvm.mlir.addressof @a : !llvm.ptr
  %same = llvm.mlir.addressof @a : !llvm.ptr
  %b = llvm.mlir.addressof @b : !llvm.ptr
  %alias = llvm.mlir.addressof @also_a : !llvm.ptr
  llvm.store %x, %a : i32, !llvm.ptr
  llvm.store %y, %b : i32, !llvm.ptr
  %first = llvm.load %same : !llvm.ptr -> i32
  llvm.store %y, %alias : i32, !llvm.ptr
  %second = llvm.load %a : !llvm.ptr -> i32
  %sum = llvm.add %first, %second : i32
  llvm.return %sum : i32
}

// CHECK-LABEL: @escapes
// CHECK: llvm.call
// CHECK-NEXT: %[[SELECTED:.*]] = llvm.load
// CHECK-NEXT: %[[COUNTED:.*]] = llvm.load
// CHECK-NEXT: "test.use"(%arg1, %[[SELECTED]], %[[COUNTED]],
llvm.func @escapes(%p: !llvm.ptr, %x: i32, %c: i1) {
  %private = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  %selected = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  %counted = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  %either = llvm.select %c, %selected, %p : i1, !llvm.ptr
  %address = llvm.ptrtoint %counted : !llvm.ptr to i64
  llvm.store %x, %private : i32, !llvm.ptr
  llvm.store %x, %selected : i32, !llvm.ptr
  llvm.store %x, %counted : i32, !llvm.ptr
  llvm.call @opaque(%either) : (!llvm.ptr) -> ()
  %0 = llvm.load %private : !llvm.ptr -> i32
  %1 = llvm.load %selected : !llvm.ptr -> i32
  %2 = llvm.load %counted : !llvm.ptr -> i32
  "test.use"(%0, %1, %2, %address) : (i32, i32, i32, i64) -> ()
  llvm.return
}

// CHECK-LABEL: @second_return
// CHECK: llvm.load
llvm.func @second_return(%p: !llvm.ptr, %x: i32) -> i32 {
  %slot = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %slot : i32, !llvm.ptr
  %code = llvm.call @setjmp(%p) : (!llvm.ptr) -> i32
  %0 = llvm.load %slot : !llvm.ptr -> i32
  llvm.store %code, %slot : i32, !llvm.ptr
  llvm.call @opaque(%p) : (!llvm.ptr) -> ()
  llvm.return %0 : i32
}

// CHECK-LABEL: @special
// CHECK-COUNT-4: llvm.load
llvm.func @special(%p: !llvm.ptr, %q: !llvm.ptr, %x: i32) {
  llvm.store %x, %p : i32, !llvm.ptr
  %punned = llvm.load %p : !llvm.ptr -> f32
  %volatile = llvm.load volatile %p : !llvm.ptr -> i32
  llvm.store %x, %p : i32, !llvm.ptr
  %flag = llvm.load %q atomic acquire {alignment = 4} : !llvm.ptr -> i32
  %after = llvm.load %p : !llvm.ptr -> i32
  llvm.return
}

// CHECK-LABEL: @around_a_loop
// CHECK: ^bb1:
// CHECK-NEXT: %[[CHANGED:.*]] = llvm.load
// CHECK-NEXT: %[[SUM:.*]] = llvm.add %arg1, %[[CHANGED]]
// CHECK: llvm.return %[[SUM]]
llvm.func @around_a_loop(%p: !llvm.ptr, %x: i32, %c: i1) -> i32 {
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.store %x, %q : i32, !llvm.ptr
  llvm.br ^loop
^loop:
  %kept = llvm.load %p : !llvm.ptr -> i32
  %changed = llvm.load %q : !llvm.ptr -> i32
  %sum = llvm.add %kept, %changed : i32
  llvm.store %sum, %q : i32, !llvm.ptr
  llvm.cond_br %c, ^loop, ^exit
^exit:
  %last = llvm.load %q : !llvm.ptr -> i32
  llvm.return %last : i32
}

// CHECK-LABEL: @regions
// CHECK: scf.for
// CHECK-NEXT: %[[CHANGED:.*]] = llvm.load
// CHECK-NEXT: arith.addi %arg0, %[[CHANGED]]
// CHECK: %[[LAST:.*]] = llvm.load
// CHECK-NEXT: return %arg0, %[[LAST]]
func.func @regions(%x: i32, %n: index, %c: i1) -> (i32, i32) {
  %p = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  %q = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.store %x, %q : i32, !llvm.ptr
  scf.for %i = %n to %n step %n {
    %kept = llvm.load %p : !llvm.ptr -> i32
    %changed = llvm.load %q : !llvm.ptr -> i32
    %sum = arith.addi %kept, %changed : i32
    scf.if %c {
      llvm.store %sum, %q : i32, !llvm.ptr
    }
  }
  %0 = llvm.load %p : !llvm.ptr -> i32
  %1 = llvm.load %q : !llvm.ptr -> i32
  return %0, %1 : i32, i32
}

// An unknown op may keep its region, and run it later.
// CHECK-LABEL: @captured
// CHECK: llvm.load
func.func @captured(%x: i32, %y: i32) -> i32 {
  %p = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  "test.defer"() ({
    llvm.store %y, %p : i32, !llvm.ptr
    "test.end"() : () -> ()
  }) : () -> ()
  llvm.store %x, %p : i32, !llvm.ptr
  "test.wait"() : () -> ()
  %0 = llvm.load %p : !llvm.ptr -> i32
  return %0 : i32
}
