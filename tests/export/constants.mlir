// RUN: stratir translate --mlir-to-llvmir %s | FileCheck %s

// CHECK: %"a pair" = type <{ i8, ptr }>
!pair = !llvm.struct<"a pair", packed (i8, ptr)>

// CHECK: @wide = global i128 -18446744073709551617
llvm.mlir.global @wide(-18446744073709551617 : i128) : i128
// CHECK: @signalling = global float 0x7FF0000020000000
llvm.mlir.global @signalling(0x7F800001 : f32) : f32
// CHECK: @quad = global fp128 0xL00000000000000003FFF000000000000
llvm.mlir.global @quad(1.0 : f128) : f128
// CHECK{LITERAL}: @"0\22\0A\C3\A9" = private constant [4 x i8] c"a\00\22\5C"
llvm.mlir.global private constant @"0\22\0Aé"("a\00\22\\")
// CHECK{LITERAL}: @rows = global [2 x [2 x i16]] [[2 x i16] [i16 1, i16 2], [2 x i16] [i16 3, i16 -4]]
llvm.mlir.global @rows(dense<[[1, 2], [3, -4]]> : tensor<2x2xi16>) : !llvm.array<2 x array<2 x i16>>
// CHECK: @zeros = global [1000000000000 x i32] zeroinitializer
llvm.mlir.global @zeros(dense<0> : tensor<1000000000000xi32>) : !llvm.array<1000000000000 x i32>
// CHECK: @sparse = global [3 x double] [double 0.0, double 0.0, double 2.5]
llvm.mlir.global @sparse(sparse<[[2]], [2.5]> : tensor<3xf64>) : !llvm.array<3 x f64>
// CHECK: @blob = global [2 x i32] [i32 1, i32 2]
llvm.mlir.global @blob(dense_resource<blob> : tensor<2xi32>) : !llvm.array<2 x i32>
// CHECK: @lanes = global <4 x half> splat (half 0xH3C00)
llvm.mlir.global @lanes(dense<1.0> : vector<4xf16>) : vector<4xf16>
// CHECK: @own = global %"a pair" <{ i8 1, ptr @wide }>
llvm.mlir.global @own(#llvm.aggregate<[1 : i8, #llvm.symbol_addr<@wide> : !llvm.ptr]> : !pair) : !pair
// CHECK: @addresses = global <2 x ptr> splat (ptr @wide)
llvm.mlir.global @addresses(#llvm.splat<#llvm.symbol_addr<@wide> : !llvm.ptr> : vector<2x!llvm.ptr>) : vector<2x!llvm.ptr>
// CHECK: @unset = internal global i32 undef
llvm.mlir.global internal @unset() : i32
// CHECK: @elsewhere = external thread_local global i32, align 16
llvm.mlir.global external thread_local @elsewhere() {alignment = 16} : i32

// A later insertion replaces earlier ones at its position and below it.
// CHECK{LITERAL}: @edited = global [2 x [2 x i16]] [[2 x i16] [i16 42, i16 2], [2 x i16] [i16 0, i16 -4]]
llvm.mlir.global @edited() : !llvm.array<2 x array<2 x i16>> {
  %rows = llvm.mlir.constant(dense<[[1, 2], [3, -4]]> : tensor<2x2xi16>) : !llvm.array<2 x array<2 x i16>>
  %float = llvm.mlir.constant(6.5 : f32) : f32
  %six = llvm.fptosi %float : f32 to i16
  %seven = llvm.mlir.constant(7 : i16) : i16
  %product = llvm.mul %six, %seven : i16
  %zero = llvm.mlir.zero : !llvm.array<2 x i16>
  %a = llvm.insertvalue %seven, %rows[1, 0] : !llvm.array<2 x array<2 x i16>>
  %last = llvm.extractvalue %a[1, 1] : !llvm.array<2 x array<2 x i16>>
  %b = llvm.insertvalue %zero, %a[1] : !llvm.array<2 x array<2 x i16>>
  %c = llvm.insertvalue %product, %b[0, 0] : !llvm.array<2 x array<2 x i16>>
  %d = llvm.insertvalue %last, %c[1, 1] : !llvm.array<2 x array<2 x i16>>
  llvm.return %d : !llvm.array<2 x array<2 x i16>>
}

// CHECK: @distance = global i64 sub (i64 ptrtoint (ptr getelementptr inbounds (i8, ptr @wide, i32 4) to i64), i64 1)
llvm.mlir.global @distance() : i64 {
  %base = llvm.mlir.addressof @wide : !llvm.ptr
  %inside = llvm.getelementptr inbounds %base[4] : (!llvm.ptr) -> !llvm.ptr, i8
  %number = llvm.ptrtoint %inside : !llvm.ptr to i64
  %one = llvm.mlir.constant(1 : index) : i64
  %less = llvm.sub %number, %one : i64
  llvm.return %less : i64
}

{-# dialect_resources: { builtin: { blob: "0x040000000100000002000000" } } #-}
