// RUN: stratir opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @+1 {{to be a string}}
module attributes {llvm.data_layout = 1} {}

// -----

// expected-error @+1 {{in `x`, the first letter means nothing}}
module attributes {llvm.data_layout = "e-x"} {}

// -----

// expected-error @+1 {{a letter must come first}}
module attributes {llvm.data_layout = "e-"} {}

// -----

// expected-error @+1 {{must be a power of two}}
module attributes {llvm.data_layout = "i32:24"} {}

// -----

// expected-error @+1 {{less than the required one}}
module attributes {llvm.data_layout = "i32:32:16"} {}

// -----

// expected-error @+1 {{the index is wider than the pointer}}
module attributes {llvm.data_layout = "p:32:32:32:64"} {}

// -----

// expected-error @+1 {{to have no value}}
func.func private @f(!llvm.ptr {llvm.noalias = 1})

// -----

// expected-error @+1 {{a type as its value}}
func.func private @f(!llvm.ptr {llvm.byval})

// -----

// expected-error @+1 {{an integer as its value}}
func.func private @f(!llvm.ptr {llvm.align})

// -----

// expected-error @+1 {{on i32, which is not a pointer}}
func.func private @f(i32 {llvm.nonnull})

// -----

// expected-error @+1 {{on f32, which is not an integer}}
func.func private @f() -> (f32 {llvm.zeroext})

// -----

// expected-error @+1 {{only for arguments}}
func.func private @f() -> (!llvm.ptr {llvm.sret = i8})

// -----

// expected-error @+1 {{a result that is void}}
func.func private @f() -> (!llvm.void {llvm.noundef})
