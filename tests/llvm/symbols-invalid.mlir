// RUN: stratir opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{cannot have `common`}}
llvm.func common @f() {
  llvm.return
}

// -----

// expected-error @+1 {{has no body}}
llvm.func internal @f()

// -----

// expected-error @+1 {{at most one result}}
llvm.func @f() -> (i32, i32)

// -----

// expected-error @+1 {{index is not an LLVM type}}
llvm.func @f(index)

// -----

// expected-error @+1 {{own syntax for `linkage`}}
llvm.func @f() attributes {linkage = #llvm.linkage<external>}

// -----

// expected-error @+1 {{cannot be both}}
llvm.func @f() attributes {no_inline, always_inline} {
  llvm.return
}

// -----

// expected-error @+1 {{must be `no_inline`}}
llvm.func @f() attributes {optimize_none} {
  llvm.return
}

// -----

// expected-error @+1 {{not a comdat selector}}
llvm.func @f() comdat(@a::@b)

// -----

llvm.func @f() {
  // expected-error @+1 {{which is not defined}}
  llvm.call @g() : () -> ()
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @+1 {{passes () to a function}}
  llvm.call @f() : () -> ()
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{gives i32, but its callee returns nothing}}
  %0 = llvm.call @f() : () -> i32
  llvm.return
}

// -----

llvm.func @f(...) {
  // expected-error @+1 {{needs `vararg(...)`}}
  llvm.call @f() : () -> ()
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{to be variadic}}
  llvm.call @f() vararg(!llvm.func<void ()>) : () -> ()
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @+1 {{must be a pointer}}
  llvm.call %a() : i32, () -> ()
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{one tag for each}}
  llvm.call @f() {op_bundle_tags = ["a"]} : () -> ()
  llvm.return
}

// -----

// expected-error @+1 {{starts with `llvm.`}}
llvm.call_intrinsic "abs"() : () -> ()

// -----

// expected-error @+1 {{cannot be `musttail`}}
llvm.inline_asm tail_call_kind = <musttail> "", "" : () -> ()

// -----

llvm.func @f() {
  // expected-error @+1 {{has a `personality`}}
  %0 = llvm.landingpad cleanup : i32
  llvm.return
}

// -----

llvm.func @f() attributes {personality = @f} {
  // expected-error @+1 {{needs a clause}}
  %0 = llvm.landingpad : i32
  llvm.return
}

// -----

llvm.func @f(%a: i32) attributes {personality = @f} {
  // expected-error @+1 {{clause #0}}
  %0 = llvm.landingpad (catch %a : i32) : i32
  llvm.return
}

// -----

// expected-error @+1 {{one type for its exceptions}}
llvm.func @f(%a: i64) attributes {personality = @f} {
  %0 = llvm.landingpad cleanup : i32
  llvm.resume %a : i64
}

// -----

llvm.func @f() {
  // expected-error @+1 {{must unwind to a block}}
  llvm.invoke @f() to ^next unwind ^next : () -> ()
^next:
  llvm.return
}

// -----

// expected-error @+1 {{cannot have the type}}
llvm.mlir.global @g() : !llvm.void

// -----

// expected-error @+1 {{unless its value is a string}}
llvm.mlir.global @g(1)

// -----

// expected-error @+1 {{must be !llvm.array<2 x i8>}}
llvm.mlir.global @g("ab") : i16

// -----

// expected-error @+1 {{value must be zero}}
llvm.mlir.global common @g([0, [1.0]]) : i32

// -----

// expected-error @+1 {{must be an array}}
llvm.mlir.global appending @g() : i32

// -----

// expected-error @+1 {{power of two}}
llvm.mlir.global @g() {alignment = 3} : i32

// -----

// expected-error @+1 {{initializer to return i32}}
llvm.mlir.global @g() : i32 {
  %0 = llvm.mlir.zero : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// -----

// expected-error @+1 {{both a value and an initializer}}
llvm.mlir.global @g(0) : !llvm.ptr {
  %0 = llvm.mlir.zero : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// -----

llvm.mlir.global @g() : i32 {
  %0 = llvm.mlir.zero : !llvm.ptr
  // expected-error @+1 {{has side effects}}
  %1 = llvm.load %0 : !llvm.ptr -> i32
  llvm.return %1 : i32
}

// -----

// expected-error @+1 {{`extern_weak` linkage}}
llvm.mlir.alias extern_weak @a : i32 {
  %0 = llvm.mlir.zero : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// -----

// expected-error @+1 {{returns a pointer}}
llvm.mlir.alias @a : i32 {
  llvm.return
}

// -----

llvm.func @r() -> !llvm.ptr
// expected-error @+1 {{defined in this module}}
llvm.mlir.ifunc @i : !llvm.func<void ()>, !llvm.ptr @r

// -----

llvm.mlir.global @g() : i32
// expected-error @+1 {{is in address space 0}}
%0 = llvm.mlir.addressof @g : !llvm.ptr<1>

// -----

llvm.func extern_weak @f()
// expected-error @+1 {{`extern_weak` linkage}}
%0 = llvm.dso_local_equivalent @f : !llvm.ptr

// -----

llvm.func @f() {
  // expected-error @+1 {{tag 1, which @f lacks}}
  %0 = llvm.blockaddress <function = @f, tag = <id = 1>> : !llvm.ptr
  llvm.return
}

// -----

llvm.func @f() {
  // expected-note @+1 {{first used here}}
  llvm.blocktag <id = 1>
  // expected-error @+1 {{repeats the tag 1}}
  llvm.blocktag <id = 1>
  llvm.return
}

// -----

// expected-note @+1 {{the function is here}}
llvm.func @f() -> i32 {
  // expected-error @+1 {{returns nothing from a function that returns i32}}
  llvm.return
}

// -----

// expected-error @+1 {{one priority}}
llvm.mlir.global_ctors ctors = [@f], priorities = [], data = []

// -----

// expected-note @+1 {{defined here}}
llvm.func @f()
// expected-error @+1 {{with a body}}
llvm.mlir.global_dtors dtors = [@f], priorities = [0 : i32], data = [#llvm.zero]

// -----

llvm.comdat @c {
  // expected-error @+1 {{holds only selectors}}
  llvm.func @f()
}

// -----

llvm.func @f() {
  // expected-error @+1 {{directly inside a module}}
  llvm.linker_options ["-lm"]
  llvm.return
}

// -----

// expected-error @+1 {{cannot make f32 from an integer}}
%0 = llvm.mlir.constant(1) : f32

// -----

// expected-error @+1 {{a float of this format}}
%0 = llvm.mlir.constant(1.0 : f32) : i64

// -----

// expected-error @+1 {{this number of elements}}
%0 = llvm.mlir.constant(dense<1> : vector<2xi32>) : vector<3xi32>

// -----

// expected-error @+1 {{not all the same}}
%0 = llvm.mlir.constant(dense<[1, 2]> : vector<2xi32>) : vector<[2]xi32>

// -----

// expected-error @+1 {{element #0 to be a number of its field's type}}
%0 = llvm.mlir.constant([1]) : !llvm.struct<(i32)>

// -----

// expected-error @+1 {{needs a number}}
%0 = llvm.mlir.constant(@g) : !llvm.ptr

// -----

// expected-error @+1 {{cannot make a zero}}
%0 = llvm.mlir.zero : !llvm.target<"a">

// -----

// expected-error @+1 {{has 2 elements, not 1}}
%0 = llvm.mlir.constant(#llvm.aggregate<[1]> : vector<2xi64>) : vector<2xi64>

// -----

// expected-error @+1 {{a value of another type}}
%0 = llvm.mlir.constant(#llvm.splat<1> : vector<2xi64>) : vector<4xi64>

// -----

// expected-error @+1 {{needs an `#llvm.aggregate`}}
%0 = llvm.mlir.constant([[#llvm.symbol_addr<@g> : !llvm.ptr]]) : !llvm.array<1 x struct<(ptr)>>

// -----

// expected-error @+1 {{which is not defined}}
llvm.mlir.global @g(#llvm.symbol_addr<@missing> : !llvm.ptr) : !llvm.ptr
