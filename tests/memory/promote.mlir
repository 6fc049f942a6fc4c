// RUN: stratir opt %s --sroa --mem2reg --canonicalize | FileCheck %s
// RUN: stratir opt %s --sroa --mem2reg | FileCheck %s --check-prefix=GONE

!ints = !memory.array<2 x i32>
!both = !memory.struct<!ints, !ints>
!int = !memory.ptr<i32, local>

// GONE-NOT: local
// GONE-LABEL: @others_stay

// CHECK-LABEL: @before_any_write
// CHECK-DAG: %[[P:.*]] = ub.poison : i32
// CHECK-DAG: %[[S:.*]] = memory.constant(-1 : si8) : si8
// CHECK: return %c7_i32, %[[P]], %[[S]]
func.func @before_any_write() -> (i32, i32, si8) {
  %a = memory.declare_variable align 4 init(7 : i32) : !int
  %b = memory.declare_variable align 4 : !int
  %c = memory.declare_variable align 1 init(-1 : si8) : !memory.ptr<si8, local>
  %0 = memory.load %a : !int
  %1 = memory.load %b : !int
  %2 = memory.load %c : !memory.ptr<si8, local>
  return %0, %1, %2 : i32, i32, si8
}

// CHECK-LABEL: @initialised_on_each_trip
// CHECK: scf.for
// CHECK-NEXT: call @use(%c7_i32)
func.func private @use(i32)
func.func @initialised_on_each_trip(%n: index, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %a = memory.declare_variable align 4 init(7 : i32) : !int
    %0 = memory.load %a : !int
    func.call @use(%0) : (i32) -> ()
    memory.store %x, %a : !int
  }
  return
}

// CHECK-LABEL: @wholes
// CHECK-NOT: memory.
// CHECK: return %c4_i32
func.func @wholes() -> i32 {
  %c1 = arith.constant 1 : index
  %a = memory.declare_variable align 4 init([[1 : i32, 2 : i32], [3 : i32, 4 : i32]]) : !memory.ptr<!both, local>
  %b = memory.declare_variable align 4 : !memory.ptr<!both, local>
  %c = memory.declare_variable align 4 : !memory.ptr<!both, local>
  memory.copy %a to %b : !memory.ptr<!both, local>, !memory.ptr<!both, local>
  memory.copy %b to %b : !memory.ptr<!both, local>, !memory.ptr<!both, local>
  %whole = memory.load %b : !memory.ptr<!both, local>
  memory.store %whole, %c : !memory.ptr<!both, local>
  %f = memory.field %c[1] : !memory.ptr<!both, local>
  %e = memory.index %f[%c1] : !memory.ptr<!ints, local>
  %0 = memory.load %e : !int
  return %0 : i32
}

// CHECK-LABEL: @passes_through
// CHECK-NEXT: return %arg0
func.func @passes_through(%x: !both) -> !both {
  %a = memory.declare_variable align 4 : !memory.ptr<!both, local>
  memory.store %x, %a : !memory.ptr<!both, local>
  %0 = memory.load %a : !memory.ptr<!both, local>
  return %0 : !both
}

// CHECK-LABEL: @nested_regions
// CHECK: scf.for {{.*}} iter_args(%{{.*}} = %c2_i32, %{{.*}} = %c3_i32)
// CHECK: scf.if
// CHECK: scf.while
func.func @nested_regions(%n: index, %go: i1, %limit: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = memory.declare_variable align 4 init([[1 : i32, 2 : i32], [3 : i32, 4 : i32]]) : !memory.ptr<!both, local>
  %left = memory.field %v[0] : !memory.ptr<!both, local>
  %step = memory.index %left[%c1] : !memory.ptr<!ints, local>
  scf.for %i = %c0 to %n step %c1 {
    %right = memory.field %v[1] : !memory.ptr<!both, local>
    scf.if %go {
      scf.while : () -> () {
        %sum = memory.index %right[%c0] : !memory.ptr<!ints, local>
        %0 = memory.load %sum : !int
        %1 = arith.cmpi slt, %0, %limit : i32
        scf.condition(%1)
      } do {
        %sum = memory.index %right[%c0] : !memory.ptr<!ints, local>
        %0 = memory.load %sum : !int
        %1 = memory.load %step : !int
        %2 = arith.addi %0, %1 : i32
        memory.store %2, %sum : !int
        memory.store %0, %step : !int
        scf.yield
      }
    }
  }
  %right = memory.field %v[1] : !memory.ptr<!both, local>
  %sum = memory.index %right[%c0] : !memory.ptr<!ints, local>
  %0 = memory.load %sum : !int
  %1 = memory.load %step : !int
  return %0, %1 : i32, i32
}

// CHECK-LABEL: @others_stay
// CHECK: %[[S:.*]] = memory.declare_variable align 4 : !memory.ptr<i32, shared>
// CHECK: %[[G:.*]] = memory.declare_variable align 4 : !memory.ptr<i32, global<1>>
// CHECK: %[[X:.*]] = memory.load %[[S]]
// CHECK: memory.store %[[X]], %[[G]]
func.func @others_stay() {
  %s = memory.declare_variable align 4 : !memory.ptr<i32, shared>
  %g = memory.declare_variable align 4 : !memory.ptr<i32, global<1>>
  %a = memory.declare_variable align 4 : !int
  memory.copy %s to %a : !memory.ptr<i32, shared>, !int
  memory.copy %a to %g : !int, !memory.ptr<i32, global<1>>
  return
}
