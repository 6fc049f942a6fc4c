// RUN: stratir opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{has no body}}
func.func @public_declaration()

// -----

// expected-error @+1 {{`sym_name` follows from the function's header}}
func.func private @f() attributes {sym_name = "g"}

// -----

func.func @f(%x: i32) -> i64 {
  // expected-error @+1 {{has (i32), but its function returns (i64)}}
  return %x : i32
}

// -----

// expected-error @+1 {{must be directly inside 'func.func'}}
func.return

// -----

func.func @f() {
  // expected-error @+1 {{names @g, which is no 'func.func' here}}
  call @g() : () -> ()
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{passes (), but the callee takes (i32)}}
  call @f() : () -> ()
  return
}

// -----

func.func @f(%g: () -> i32) {
  // expected-error @+1 {{expects (i8), but the callee returns (i32)}}
  %0 = "func.call_indirect"(%g) : (() -> i32) -> i8
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{but the function is (() -> ())}}
  %f = constant @f : (i32) -> ()
  return
}
