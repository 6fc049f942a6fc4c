// RUN: stratir opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{`value` must be}}
%0 = ub.poison <1 : i32> : i32

// -----

func.func @f() {
  // expected-error @+1 {{must be the last op in its block}}
  ub.unreachable
  return
}
