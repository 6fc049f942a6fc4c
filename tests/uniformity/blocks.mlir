// RUN: stratir opt %s --check-barriers --verify-diagnostics
// RUN: stratir opt %s --mem2reg --check-barriers --verify-diagnostics
// RUN: stratir opt %s -O --check-barriers --verify-diagnostics
// RUN: stratir opt %s --convert-scf-to-cf --check-barriers --verify-diagnostics
// RUN: stratir opt %s --convert-scf-to-cf -O --check-barriers --verify-diagnostics

gpu.module @kernels {
  gpu.func @divergent_return() kernel {
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    cf.cond_br %few, ^leave, ^stay
  ^leave:
    gpu.return
  ^stay:
    gpu.barrier // expected-error {{barrier}}
    gpu.return
  }

  gpu.func @uniform_return() kernel {
    %c4 = arith.constant 4 : index
    %bid = gpu.block_id x
    %all = arith.cmpi ult, %bid, %c4 : index
    cf.cond_br %all, ^leave, ^stay
  ^leave:
    gpu.return
  ^stay:
    gpu.barrier
    gpu.return
  }

  gpu.func @uniform_return_under_a_divergent_test(%p: i1, %out: memref<?xindex>) kernel {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    cf.cond_br %few, ^some, ^join
  ^some:
    memref.store %c1, %out[%tid] : memref<?xindex>
    cf.cond_br %p, ^leave, ^join
  ^leave:
    gpu.return
  ^join:
    gpu.barrier // expected-error {{barrier}}
    gpu.return
  }

  gpu.func @divergent_return_from_a_loop(%n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tid = gpu.thread_id x
    cf.br ^head(%c0 : index)
  ^head(%i: index):
    %more = arith.cmpi ult, %i, %n : index
    cf.cond_br %more, ^body, ^done
  ^body:
    gpu.barrier // expected-error {{barrier}}
    %next = arith.addi %i, %c1 : index
    %found = arith.cmpi eq, %i, %tid : index
    cf.cond_br %found, ^leave, ^head(%next : index)
  ^leave:
    gpu.return
  ^done:
    gpu.barrier // expected-error {{barrier}}
    gpu.return
  }

  gpu.func @divergent_break(%n: index, %out: memref<?xindex>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tid = gpu.thread_id x
    cf.br ^head(%c0 : index)
  ^head(%i: index):
    %more = arith.cmpi ult, %i, %n : index
    cf.cond_br %more, ^body, ^done(%c0 : index)
  ^body:
    memref.store %c1, %out[%tid] : memref<?xindex>
    %next = arith.addi %i, %c1 : index
    %found = arith.cmpi eq, %i, %tid : index
    cf.cond_br %found, ^done(%c1 : index), ^head(%next : index)
  ^done(%has_found: index):
    gpu.barrier
    %has_found_set = arith.cmpi ne, %has_found, %c0 : index
    scf.if %has_found_set {
      gpu.barrier // expected-error {{barrier}}
    }
    %i_set = arith.cmpi ne, %i, %c0 : index
    scf.if %i_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  gpu.func @divergent_continue(%n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    cf.br ^head(%c0 : index)
  ^head(%i: index):
    gpu.barrier
    %next = arith.addi %i, %c1 : index
    %more = arith.cmpi ult, %i, %n : index
    cf.cond_br %more, ^body, ^done
  ^body:
    cf.cond_br %few, ^head(%next : index), ^rest
  ^rest:
    gpu.barrier // expected-error {{barrier}}
    cf.br ^head(%next : index)
  ^done:
    %i_set = arith.cmpi ne, %i, %c0 : index
    scf.if %i_set {
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @divergent_continue_that_skips_the_exit(%n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tid = gpu.thread_id x
    cf.br ^head(%c0 : index)
  ^head(%i: index):
    %next = arith.addi %i, %c1 : index
    %skips = arith.cmpi ult, %i, %tid : index
    cf.cond_br %skips, ^head(%next : index), ^test
  ^test:
    %more = arith.cmpi ult, %i, %n : index
    cf.cond_br %more, ^head(%next : index), ^done
  ^done:
    gpu.barrier
    %i_set = arith.cmpi ne, %i, %c0 : index
    scf.if %i_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  gpu.func @invariant_value_from_a_divergent_loop(%n: index, %m: index) kernel {
    %tid = gpu.thread_id x
    cf.br ^head(%n : index)
  ^head(%i: index):
    %quotient = arith.divui %n, %m : index
    %next = arith.addi %i, %quotient : index
    %more = arith.cmpi ult, %next, %tid : index
    cf.cond_br %more, ^head(%next : index), ^done
  ^done:
    scf.for %j = %m to %quotient step %m {
      gpu.barrier
    }
    scf.for %j = %m to %next step %m {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  gpu.func @break_out_of_two_loops(%p: i1, %q: i1, %out: memref<?xindex>) kernel {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    cf.br ^outer
  ^outer:
    gpu.barrier // expected-error {{barrier}}
    cf.br ^inner
  ^inner:
    memref.store %c1, %out[%tid] : memref<?xindex>
    cf.cond_br %few, ^done, ^inner_latch
  ^inner_latch:
    memref.store %c1, %out[%tid] : memref<?xindex>
    cf.cond_br %p, ^inner, ^outer_latch
  ^outer_latch:
    gpu.barrier // expected-error {{barrier}}
    cf.cond_br %q, ^outer, ^done
  ^done:
    gpu.barrier
    gpu.return
  }

  gpu.func @join_before_the_post_dominator() kernel {
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %bid = gpu.block_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    %all = arith.cmpi ult, %bid, %c4 : index
    cf.cond_br %all, ^first, ^second
  ^first:
    gpu.barrier
    cf.cond_br %few, ^shared, ^end
  ^second:
    gpu.barrier
    cf.br ^shared
  ^shared:
    gpu.barrier // expected-error {{barrier}}
    cf.br ^end
  ^end:
    gpu.barrier
    gpu.return
  }

  gpu.func @loop_that_never_ends() kernel {
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    cf.br ^head
  ^head:
    cf.cond_br %few, ^some, ^join
  ^some:
    gpu.barrier // expected-error {{barrier}}
    cf.br ^join
  ^join:
    gpu.barrier
    cf.br ^head
  }

  gpu.func @switch(%n: index) kernel {
    %c0 = arith.constant 0 : index
    %tid = gpu.thread_id x
    %key = arith.index_cast %tid : index to i32
    cf.switch %key : i32, [default: ^join(%c0 : index), 1: ^one, 2: ^join(%n : index)]
  ^one:
    gpu.barrier // expected-error {{barrier}}
    cf.br ^join(%c0 : index)
  ^join(%chosen: index):
    gpu.barrier
    %chosen_set = arith.cmpi ne, %chosen, %c0 : index
    scf.if %chosen_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  gpu.func @irreducible_and_uniform(%n: index, %out: memref<?xindex>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %bid = gpu.block_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    %all = arith.cmpi ult, %bid, %c4 : index
    cf.cond_br %all, ^left(%c0 : index), ^right(%c1 : index)
  ^left(%i: index):
    gpu.barrier
    cf.cond_br %few, ^some, ^joined
  ^some:
    memref.store %c1, %out[%tid] : memref<?xindex>
    cf.br ^joined
  ^joined:
    gpu.barrier
    cf.br ^right(%i : index)
  ^right(%j: index):
    gpu.barrier
    %next = arith.addi %j, %c1 : index
    %more = arith.cmpi ult, %j, %n : index
    cf.cond_br %more, ^left(%next : index), ^done
  ^done:
    %j_set = arith.cmpi ne, %j, %c0 : index
    scf.if %j_set {
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @irreducible_with_a_divergent_entry(%n: index) kernel {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    cf.cond_br %few, ^left(%c0 : index), ^right(%c0 : index)
  ^left(%i: index):
    gpu.barrier // expected-error {{barrier}}
    %next = arith.addi %i, %c2 : index
    cf.br ^right(%next : index)
  ^right(%j: index):
    gpu.barrier // expected-error {{barrier}}
    %more = arith.cmpi ult, %j, %n : index
    cf.cond_br %more, ^left(%j : index), ^done
  ^done:
    gpu.barrier
    %j_set = arith.cmpi ne, %j, %c0 : index
    scf.if %j_set {
      gpu.barrier // expected-error {{barrier}}
    }
    gpu.return
  }

  gpu.func @irreducible_with_a_divergent_exit() kernel {
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %bid = gpu.block_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    %all = arith.cmpi ult, %bid, %c4 : index
    cf.cond_br %all, ^left, ^right
  ^left:
    gpu.barrier // expected-error {{barrier}}
    cf.br ^right
  ^right:
    gpu.barrier // expected-error {{barrier}}
    cf.cond_br %few, ^left, ^done
  ^done:
    gpu.barrier
    gpu.return
  }
}
