// RUN: stratir opt %s --split-input-file --verify-diagnostics

func.func @own_region() {
  // expected-error @+1 {{`%x` is used outside the region that defines it}}
  scf.if %x {
    %x = arith.constant true
  }
  return
}

// -----

func.func @own_counter(%n: index) {
  // expected-error @+1 {{`%i` is used outside the region that defines it}}
  scf.for %i = %i to %n step %n {
  }
  return
}
