// RUN: stratir opt %s --split-input-file --verify-diagnostics

func.func @f(%x: i32, %n: index) {
  // expected-error @+1 {{must cast an index}}
  %0 = index.casts %x : i32 to i64
  return
}

// -----

func.func @f(%x: i32, %n: index) {
  // expected-error @+1 {{must cast an index}}
  %0 = index.castu %n : index to index
  return
}

// -----

func.func @f(%x: i32, %n: index) {
  // expected-error @+1 {{of type index}}
  %0 = "index.constant"() <{value = 1 : i32}> : () -> index
  return
}
