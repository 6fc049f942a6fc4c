// RUN: stratir translate --mlir-to-llvmir --split-input-file --verify-diagnostics %s
// RUN: not stratir translate %s 2>&1 | FileCheck %s

// CHECK: exactly one translation must be chosen

llvm.func @f() {
  // expected-error @+1 {{LLVM has nothing like it}}
  "llvm.unheard_of"() : () -> ()
  llvm.return
}

// -----

// expected-error @+1 {{holds a NUL}}
llvm.func @"a\00b"()

// -----

llvm.mlir.global @product() : i64 {
  %address = llvm.mlir.addressof @product : !llvm.ptr
  %number = llvm.ptrtoint %address : !llvm.ptr to i64
  // expected-error @+1 {{LLVM has no constant for its result}}
  %square = llvm.mul %number, %number : i64
  llvm.return %square : i64
}

// -----

// expected-error @+1 {{is no value of type f32}}
llvm.mlir.global @mismatch(1 : i32) : f32

// -----

// expected-error @+1 {{would take more than}}
llvm.mlir.global @huge(dense<1> : tensor<1000000000000xi32>) : !llvm.array<1000000000000 x i32>

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{alignment 3 is not a power of two}}
  %x = llvm.load %p {alignment = 3} : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %a: i32, %b: i32) {
  // expected-error @+1 {{leads to one block twice}}
  llvm.indirectbr %p : !llvm.ptr, [^next(%a : i32), ^next(%b : i32)]
^next(%x: i32):
  llvm.return
}

// -----

// expected-error @+1 {{is no attribute of LLVM's}}
llvm.func @f() attributes {passthrough = [["noinline", "1"]]}

// -----

// expected-error @+1 {{holds itself}}
llvm.func @f(!llvm.struct<"endless", (struct<"endless">)>)

// -----

// expected-error @+1 {{its text would take more than}}
llvm.mlir.global @odd_width(dense<1> : tensor<1000000000xi24>) : !llvm.array<1000000000 x i24>

// -----

// expected-error @+1 {{the resource `absent` has no data}}
llvm.mlir.global @weights(dense_resource<absent> : tensor<2xi8>) : !llvm.array<2 x i8>

// -----

// expected-error @+1 {{LLVM has no attribute for `nvvm.unheard_of`}}
llvm.func @f() attributes {nvvm.unheard_of}

// -----

// expected-error @+1 {{its `llvm.tls_model` must be one of}}
llvm.mlir.global thread_local @g(0 : i8) {llvm.tls_model = "fast) global i8 1 ;"} : i8
