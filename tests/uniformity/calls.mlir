// RUN: stratir opt %s --check-barriers --verify-diagnostics
// RUN: stratir opt %s --mem2reg --check-barriers --verify-diagnostics
// RUN: stratir opt %s -O --check-barriers --verify-diagnostics
// RUN: stratir opt %s --convert-scf-to-cf --check-barriers --verify-diagnostics
// RUN: stratir opt %s --convert-scf-to-cf -O --check-barriers --verify-diagnostics

gpu.module @kernels {
  func.func private @sync_all() {
    gpu.barrier
    return
  }

  func.func private @sync_some() {
    gpu.barrier // expected-error {{barrier}}
    return
  }

  func.func private @through() {
    func.call @sync_some() : () -> ()
    return
  }

  gpu.func @calls() kernel {
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %bid = gpu.block_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    %all = arith.cmpi ult, %bid, %c4 : index
    scf.if %all {
      func.call @sync_all() : () -> ()
    }
    scf.if %few {
      func.call @through() : () -> ()
    }
    func.call @sync_all() : () -> ()
    gpu.return
  }

  func.func private @test_uniform(%x: index) {
    %c0 = arith.constant 0 : index
    %x_set = arith.cmpi ne, %x, %c0 : index
    scf.if %x_set {
      gpu.barrier
    }
    return
  }

  func.func private @test_divergent(%x: index) {
    %c0 = arith.constant 0 : index
    %x_set = arith.cmpi ne, %x, %c0 : index
    scf.if %x_set {
      gpu.barrier // expected-error {{barrier}}
    }
    return
  }

  // Only what is in this module can call it.
  func.func @public_test(%x: index) {
    %c0 = arith.constant 0 : index
    %x_set = arith.cmpi ne, %x, %c0 : index
    scf.if %x_set {
      gpu.barrier
    }
    return
  }

  gpu.func @arguments(%n: index) kernel {
    %tid = gpu.thread_id x
    %bid = gpu.block_id x
    func.call @test_uniform(%n) : (index) -> ()
    func.call @test_divergent(%n) : (index) -> ()
    func.call @test_divergent(%tid) : (index) -> ()
    func.call @public_test(%bid) : (index) -> ()
    gpu.return
  }

  func.func private @first(%x: index, %y: index) -> index {
    %twice = arith.addi %x, %x : index
    return %twice : index
  }

  func.func private @swapped(%x: index, %y: index) -> index {
    %r = func.call @first(%y, %x) : (index, index) -> index
    return %r : index
  }

  func.func private @own_id() -> index {
    %tid = gpu.thread_id x
    return %tid : index
  }

  func.func private @leave_early(%x: index) -> index {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %is_zero = arith.cmpi eq, %x, %c0 : index
    cf.cond_br %is_zero, ^zero, ^other
  ^zero:
    return %c0 : index
  ^other:
    return %c1 : index
  }

  func.func private @external(index) -> index

  gpu.func @results(%n: index) kernel {
    %c0 = arith.constant 0 : index
    %tid = gpu.thread_id x
    %a = func.call @swapped(%tid, %n) : (index, index) -> index
    %a_set = arith.cmpi ne, %a, %c0 : index
    scf.if %a_set {
      gpu.barrier
    }
    %b = func.call @swapped(%n, %tid) : (index, index) -> index
    %b_set = arith.cmpi ne, %b, %c0 : index
    scf.if %b_set {
      gpu.barrier // expected-error {{barrier}}
    }
    %c = func.call @own_id() : () -> index
    %c_set = arith.cmpi ne, %c, %c0 : index
    scf.if %c_set {
      gpu.barrier // expected-error {{barrier}}
    }
    %d = func.call @leave_early(%tid) : (index) -> index
    gpu.barrier
    %d_set = arith.cmpi ne, %d, %c0 : index
    scf.if %d_set {
      gpu.barrier // expected-error {{barrier}}
    }
    %e = func.call @leave_early(%n) : (index) -> index
    %e_set = arith.cmpi ne, %e, %c0 : index
    scf.if %e_set {
      gpu.barrier
    }
    %f = func.call @external(%n) : (index) -> index
    %f_set = arith.cmpi ne, %f, %c0 : index
    scf.if %f_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  func.func private @descend_together(%depth: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    gpu.barrier
    %more = arith.cmpi ne, %depth, %c0 : index
    scf.if %more {
      %less = arith.subi %depth, %c1 : index
      func.call @descend_together(%less) : (index) -> ()
    }
    return
  }

  func.func private @descend_apart(%depth: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    gpu.barrier // expected-error {{barrier}}
    %more = arith.cmpi ne, %depth, %c0 : index
    scf.if %more {
      %less = arith.subi %depth, %c1 : index
      func.call @descend_apart(%less) : (index) -> ()
    }
    return
  }

  gpu.func @recursion(%n: index) kernel {
    %tid = gpu.thread_id x
    func.call @descend_together(%n) : (index) -> ()
    func.call @descend_apart(%tid) : (index) -> ()
    gpu.return
  }

  func.func private @left() {
    gpu.barrier // expected-error {{barrier}}
    return
  }

  func.func private @right() {
    return
  }

  gpu.func @call_through_a_value() kernel {
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    %left = func.constant @left : () -> ()
    %right = func.constant @right : () -> ()
    %callee = arith.select %few, %left, %right : () -> ()
    func.call_indirect %callee() : () -> ()
    gpu.return
  }
}
