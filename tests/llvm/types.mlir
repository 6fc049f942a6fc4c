// RUN: stratir opt %s --allow-unregistered-dialect | FileCheck %s

// Types with no parameters.
// CHECK: {a = !llvm.void}
"demo.use"() {a = !llvm.void} : () -> ()
// CHECK: {a = !llvm.token}
"demo.use"() {a = !llvm.token} : () -> ()
// CHECK: {a = !llvm.label}
"demo.use"() {a = !llvm.label} : () -> ()
// CHECK: {a = !llvm.metadata}
"demo.use"() {a = !llvm.metadata} : () -> ()
// CHECK: {a = !llvm.ppc_fp128}
"demo.use"() {a = !llvm.ppc_fp128} : () -> ()
// CHECK: {a = !llvm.x86_amx}
"demo.use"() {a = !llvm.x86_amx} : () -> ()

// Pointers.
// CHECK: {a = !llvm.ptr}
"demo.use"() {a = !llvm.ptr<0>} : () -> ()
// CHECK: {a = !llvm.ptr<3>}
"demo.use"() {a = !llvm.ptr<3>} : () -> ()
// CHECK: {a = vector<[4]x!llvm.ptr<1>>}
"demo.use"() {a = vector<[4]x!llvm.ptr<1>>} : () -> ()

// Arrays and functions.
// CHECK: {a = !llvm.array<0 x array<18446744073709551615 x ptr<1>>>}
"demo.use"() {a = !llvm.array<0 x array<18446744073709551615 x ptr<1>>>} : () -> ()
// CHECK: {a = !llvm.func<void ()>}
"demo.use"() {a = !llvm.func<void ()>} : () -> ()
// CHECK: {a = !llvm.func<i32 (...)>}
"demo.use"() {a = !llvm.func<i32 (...)>} : () -> ()
// CHECK: {a = !llvm.func<token (label, metadata, x86_amx, ...)>}
"demo.use"() {a = !llvm.func<token (label, metadata, x86_amx, ...)>} : () -> ()

// Structs.
// CHECK: {a = !llvm.struct<()>}
"demo.use"() {a = !llvm.struct<()>} : () -> ()
// CHECK: {a = !llvm.struct<packed (i8, struct<(f32)>)>}
"demo.use"() {a = !llvm.struct<packed (i8, struct<(f32)>)>} : () -> ()
// CHECK: {a = !llvm.struct<"", (i8)>}
"demo.use"() {a = !llvm.struct<"", (i8)>} : () -> ()
// CHECK: {a = !llvm.struct<"a\22b", opaque>}
"demo.use"() {a = !llvm.struct<"a\22b", opaque>} : () -> ()
// CHECK: {a = !llvm.struct<"named", packed (ptr)>}
"demo.use"() {a = !llvm.struct<"named", packed (ptr)>} : () -> ()
// CHECK: {a = !llvm.struct<"even", (struct<"odd", (array<1 x struct<"even">>)>)>}
"demo.use"() {a = !llvm.struct<"even", (struct<"odd", (array<1 x struct<"even">>)>)>} : () -> ()

// A struct is written in full again once its body has ended.
// CHECK: {a = !llvm.struct<(struct<"twice", (i8)>, struct<"twice", (i8)>)>}
"demo.use"() {a = !llvm.struct<(struct<"twice", (i8)>, struct<"twice", (i8)>)>} : () -> ()

// Target extensions.
// CHECK: {a = !llvm.target<"plain">}
"demo.use"() {a = !llvm.target<"plain">} : () -> ()
// CHECK: {a = !llvm.target<"spirv.Image", !llvm.void, i32, 0, 1>}
"demo.use"() {a = !llvm.target<"spirv.Image", void, i32, 0, 1>} : () -> ()
// CHECK: {a = !llvm.array<2 x target<"t", 7>>}
"demo.use"() {a = !llvm.array<2 x target<"t", 7>>} : () -> ()

// A nested type loses its prefix, unless it is a float or holds a type that LLVM lacks.
// CHECK: {a = !llvm.array<2 x ptr>}
"demo.use"() {a = !llvm.array<2 x !llvm.ptr>} : () -> ()
// CHECK: {a = !llvm.array<2 x !llvm.ppc_fp128>}
"demo.use"() {a = !llvm.array<2 x ppc_fp128>} : () -> ()
// CHECK: {a = !llvm.struct<(!llvm.array<2 x index>)>}
"demo.use"() {a = !llvm.struct<(array<2 x index>)>} : () -> ()

// Enumerations.
// CHECK: {a = #llvm.linkage<weak_odr>}
"demo.use"() {a = #llvm.linkage<weak_odr>} : () -> ()
// CHECK: {a = #llvm.cconv<cc_10>}
"demo.use"() {a = #llvm.cconv<cc_10>} : () -> ()
// CHECK: {a = #llvm.tailcallkind<musttail>}
"demo.use"() {a = #llvm.tailcallkind<musttail>} : () -> ()
// CHECK: {a = #llvm.uwtableKind<async>}
"demo.use"() {a = #llvm.uwtableKind<async>} : () -> ()
// CHECK: {a = #llvm.framePointerKind<"non-leaf">}
"demo.use"() {a = #llvm.framePointerKind<"non-leaf">} : () -> ()
// CHECK: {a = #llvm.overflow<nsw, nuw>}
"demo.use"() {a = #llvm.overflow<nuw, nsw>} : () -> ()
// CHECK: {a = #llvm.fastmath<fast>}
"demo.use"() {a = #llvm.fastmath<nnan, ninf, nsz, arcp, contract, afn, reassoc>} : () -> ()
