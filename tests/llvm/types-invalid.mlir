// RUN: stratir opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @+1 {{cannot hold a `llvm.void`}}
!bad = !llvm.array<2 x void>

// -----

// expected-error @+1 {{cannot hold a `llvm.token`}}
!bad = !llvm.struct<(i8, token)>

// -----

// expected-error @+1 {{cannot return a `llvm.label`}}
!bad = !llvm.func<label ()>

// -----

// expected-error @+1 {{cannot take a `llvm.void`}}
!bad = !llvm.func<void (void)>

// -----

// expected-error @+1 {{nothing can follow `...`}}
!bad = !llvm.func<void (..., i8)>

// -----

// expected-error @+1 {{only a struct with a name can be opaque}}
!bad = !llvm.struct<opaque>

// -----

// expected-error @+1 {{only inside that body}}
!bad = !llvm.struct<"a">

// -----

// expected-error @+1 {{has the same name}}
!bad = !llvm.struct<"a", (struct<"a", (i8)>)>

// -----

!good = !llvm.struct<"b", (i8)>
// expected-error @+1 {{already has a different body}}
!bad = !llvm.struct<"b", packed (i8)>

// -----

!good = !llvm.struct<"c", opaque>
// expected-error @+1 {{already has a different body}}
!bad = !llvm.struct<"c", (i8)>

// -----

// expected-error @+1 {{expected `<`}}
!bad = !llvm.array<2 x struct>
