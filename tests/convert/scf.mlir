// RUN: stratir opt %s --convert-scf-to-cf | FileCheck %s

// The distance to the bound is tested, since the counter's next value may wrap.
// CHECK-LABEL: @any_step
// CHECK: arith.cmpi slt, %arg0, %arg1
// CHECK: %[[LEFT:.*]] = arith.subi %arg1,
// CHECK: arith.cmpi ugt, %[[LEFT]], %arg2
func.func @any_step(%low: i8, %high: i8, %step: i8) -> i8 {
  %last = scf.for %i = %low to %high step %step iter_args(%old = %low) -> i8 : i8 {
    scf.yield %i : i8
  }
  return %last : i8
}

// CHECK-LABEL: @wide_switch
// CHECK: cf.switch %{{.*}} : i64
// CHECK: 4294967302: ^
func.func @wide_switch(%flag: index) {
  scf.index_switch %flag
  case 4294967302 {
    scf.yield
  }
  default {
  }
  return
}

// CHECK-LABEL: @stack_in_loop
// CHECK-NEXT: memref.alloca
// CHECK: cf.cond_br
func.func @stack_in_loop(%n: index, %test: i1) {
  scf.for %i = %n to %n step %n {
    scf.if %test {
      %cell = memref.alloca() : memref<index>
      memref.store %i, %cell[] : memref<index>
    }
  }
  return
}

// A region that can have only one block keeps its structure.
// CHECK-LABEL: @in_scope
// CHECK: scf.if
func.func @in_scope(%test: i1) {
  memref.alloca_scope {
    scf.if %test {
    }
  }
  return
}
