// RUN: stratir opt %s | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt | FileCheck %s

// CHECK: llvm.comdat @c {
llvm.comdat @c {
  // CHECK: llvm.comdat_selector @s any
  llvm.comdat_selector @s any
  // CHECK: llvm.comdat_selector @t nodeduplicate
  llvm.comdat_selector @t nodeduplicate
}
// CHECK: llvm.linker_options ["-lm", "-lz"]
llvm.linker_options ["-lm", "-lz"]
// CHECK: llvm.module_flags [#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>]
llvm.module_flags [#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>]
// CHECK: llvm.mlir.global private hidden thread_local unnamed_addr constant @text("ab") comdat(@c::@s) {addr_space = 0 : i32, alignment = 4 : i64}
llvm.mlir.global private hidden thread_local unnamed_addr constant @text("ab") comdat(@c::@s) {addr_space = 0 : i32, alignment = 4 : i64}
// CHECK: llvm.mlir.global common @zeros(dense<0> : tensor<2xi32>) {addr_space = 1 : i32} : !llvm.array<2 x i32>
llvm.mlir.global common @zeros(dense<0> : tensor<2xi32>) {addr_space = 1 : i32} : !llvm.array<2 x i32>
// CHECK: llvm.mlir.global external @declared() {addr_space = 0 : i32} : i32
llvm.mlir.global external @declared() {addr_space = 0 : i32} : i32
// CHECK: llvm.mlir.global internal @pointer() {addr_space = 0 : i32} : !llvm.ptr {
llvm.mlir.global internal @pointer() {addr_space = 0 : i32} : !llvm.ptr {
  // CHECK: %0 = llvm.mlir.addressof @text : !llvm.ptr
  %0 = llvm.mlir.addressof @text : !llvm.ptr
  // CHECK: llvm.return %0 : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
// CHECK: llvm.mlir.alias private protected thread_local local_unnamed_addr @other {dso_local} : i32 {
llvm.mlir.alias private protected thread_local local_unnamed_addr @other {dso_local} : i32 {
  // CHECK: %0 = llvm.mlir.addressof @declared : !llvm.ptr
  %0 = llvm.mlir.addressof @declared : !llvm.ptr
  // CHECK: llvm.return %0 : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
// CHECK: llvm.mlir.ifunc external hidden unnamed_addr @chosen : !llvm.func<void ()>, !llvm.ptr @resolver {dso_local}
llvm.mlir.ifunc external hidden unnamed_addr @chosen : !llvm.func<void ()>, !llvm.ptr @resolver {dso_local}
// CHECK: llvm.mlir.global_ctors ctors = [@constants], priorities = [0 : i32], data = [#llvm.zero]
llvm.mlir.global_ctors ctors = [@constants], priorities = [0 : i32], data = [#llvm.zero]
// CHECK: llvm.mlir.global_dtors dtors = [@constants], priorities = [1 : i32], data = [@text]
llvm.mlir.global_dtors dtors = [@constants], priorities = [1 : i32], data = [@text]

// CHECK: llvm.func @variadic(...) -> i32
llvm.func @variadic(...) -> i32

// CHECK: llvm.func @resolver() -> !llvm.ptr {
llvm.func @resolver() -> !llvm.ptr {
  // CHECK: %0 = llvm.dso_local_equivalent @constants : !llvm.ptr
  %0 = llvm.dso_local_equivalent @constants : !llvm.ptr
  // CHECK: llvm.return %0 : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// CHECK: llvm.func @constants() {
llvm.func @constants() {
  // CHECK: %0 = llvm.mlir.constant(1 : index) : i64
  %0 = llvm.mlir.constant(1 : index) : i64
  // CHECK: %1 = llvm.mlir.constant(1.500000e+00 : f8E5M2) : i8
  %1 = llvm.mlir.constant(1.500000e+00 : f8E5M2) : i8
  // CHECK: %2 = llvm.mlir.constant("ab") : !llvm.array<2 x i8>
  %2 = llvm.mlir.constant("ab") : !llvm.array<2 x i8>
  // CHECK: %3 = llvm.mlir.constant(dense<1.000000e+00> : vector<[4]xf32>) : vector<[4]xf32>
  %3 = llvm.mlir.constant(dense<1.000000e+00> : vector<[4]xf32>) : vector<[4]xf32>
  // CHECK: %4 = llvm.mlir.constant([1 : i32, 2.000000e+00]) : !llvm.struct<(i32, f64)>
  %4 = llvm.mlir.constant([1 : i32, 2.000000e+00]) : !llvm.struct<(i32, f64)>
  // CHECK: %5 = llvm.mlir.constant({{\[\[}}1 : i32], #llvm.zero]) : !llvm.array<2 x struct<(i32)>>
  %5 = llvm.mlir.constant([[1 : i32], #llvm.zero]) : !llvm.array<2 x struct<(i32)>>
  // CHECK: %6 = llvm.mlir.undef : i32
  %6 = llvm.mlir.undef : i32
  // CHECK: %7 = llvm.mlir.poison : f32
  %7 = llvm.mlir.poison : f32
  // CHECK: %8 = llvm.mlir.zero : !llvm.ptr
  %8 = llvm.mlir.zero : !llvm.ptr
  // CHECK: %9 = llvm.mlir.none : !llvm.token
  %9 = llvm.mlir.none : !llvm.token
  // CHECK: %10 = llvm.mlir.addressof @zeros : !llvm.ptr<1>
  %10 = llvm.mlir.addressof @zeros : !llvm.ptr<1>
  // CHECK: %11 = llvm.blockaddress <function = @constants, tag = <id = 1>> : !llvm.ptr
  %11 = llvm.blockaddress <function = @constants, tag = <id = 1>> : !llvm.ptr
  // CHECK: llvm.br ^bb1
  llvm.br ^bb1
^bb1:
  // CHECK: llvm.blocktag <id = 1>
  llvm.blocktag <id = 1>
  // CHECK: llvm.return
  llvm.return
}

// CHECK: llvm.func internal hidden unnamed_addr fastcc @calls(%arg0: i32 {llvm.noundef}, %arg1: !llvm.ptr) -> (i32 {llvm.noundef}) vscale_range(1, 2) comdat(@c::@t) attributes {no_unwind} {
llvm.func internal hidden unnamed_addr fastcc @calls(%arg0: i32 {llvm.noundef}, %arg1: !llvm.ptr) -> (i32 {llvm.noundef}) vscale_range(1, 2) comdat(@c::@t) attributes {no_unwind} {
  // CHECK: %0 = llvm.call fastcc tail @calls(%arg0, %arg1) ["a"(%arg0 : i32), "b"()] {fastmathFlags = #llvm.fastmath<fast>} : (i32 {llvm.noundef}, !llvm.ptr) -> (i32 {llvm.noundef})
  %0 = llvm.call fastcc tail @calls(%arg0, %arg1) ["a"(%arg0 : i32), "b"()] {fastmathFlags = #llvm.fastmath<fast>} : (i32 {llvm.noundef}, !llvm.ptr) -> (i32 {llvm.noundef})
  // CHECK: llvm.call %arg1(%arg0) vararg(!llvm.func<void (...)>) : !llvm.ptr, (i32) -> ()
  llvm.call %arg1(%arg0) vararg(!llvm.func<void (...)>) : !llvm.ptr, (i32) -> ()
  // CHECK: llvm.call @chosen() : () -> ()
  llvm.call @chosen() : () -> ()
  // CHECK: %1 = llvm.call_intrinsic "llvm.x"(%arg0) ["a"(%arg0 : i32)] : (i32) -> i32
  %1 = llvm.call_intrinsic "llvm.x"(%arg0) ["a"(%arg0 : i32)] : (i32) -> i32
  // CHECK: llvm.inline_asm has_side_effects is_align_stack tail_call_kind = <tail> asm_dialect = intel operand_attrs = [{}] "a", "r" %arg0 : (i32) -> ()
  llvm.inline_asm has_side_effects is_align_stack tail_call_kind = <tail> asm_dialect = intel operand_attrs = [{}] "a", "r" %arg0 : (i32) -> ()
  // CHECK: %2 = llvm.inline_asm "a", "=r"  : () -> i32
  %2 = llvm.inline_asm "a", "=r"  : () -> i32
  // CHECK: llvm.return %0 : i32
  llvm.return %0 : i32
}

// CHECK: llvm.func @exceptions(%arg0: i32, %arg1: !llvm.array<1 x ptr>) -> i32 attributes {personality = @variadic} {
llvm.func @exceptions(%arg0: i32, %arg1: !llvm.array<1 x ptr>) -> i32 attributes {personality = @variadic} {
  // CHECK: %0 = llvm.mlir.zero : !llvm.ptr
  %0 = llvm.mlir.zero : !llvm.ptr
  // CHECK: %1 = llvm.invoke fastcc @variadic(%arg0) to ^bb1(%arg0 : i32) unwind ^bb2 vararg(!llvm.func<i32 (...)>) ["a"(%arg0 : i32)] {branch_weights = array<i32: 1, 2>} : (i32) -> i32
  %1 = llvm.invoke fastcc @variadic(%arg0) to ^bb1(%arg0 : i32) unwind ^bb2 vararg(!llvm.func<i32 (...)>) ["a"(%arg0 : i32)] {branch_weights = array<i32: 1, 2>} : (i32) -> i32
^bb1(%2: i32):
  // CHECK: llvm.return %2 : i32
  llvm.return %2 : i32
^bb2:
  // CHECK: %3 = llvm.landingpad cleanup (catch %0 : !llvm.ptr) (filter %arg1 : !llvm.array<1 x ptr>) : i32
  %3 = llvm.landingpad cleanup (catch %0 : !llvm.ptr) (filter %arg1 : !llvm.array<1 x ptr>) : i32
  // CHECK: llvm.resume %3 : i32
  llvm.resume %3 : i32
}
