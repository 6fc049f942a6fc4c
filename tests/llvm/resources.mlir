// RUN: stratir opt --canonicalize %s | FileCheck %s
// RUN: stratir translate --mlir-to-llvmir %s | FileCheck %s --check-prefix=LLVM

// LLVM: @zeros = common global [2 x i16] [i16 0, i16 0]
llvm.mlir.global common @zeros(dense_resource<zeros> : tensor<2xi16>) : !llvm.array<2 x i16>

// CHECK-LABEL: llvm.func @part
// CHECK-NEXT: llvm.mlir.constant(2 : i32)
// LLVM: extractvalue [2 x i32] [i32 1, i32 2], 1
llvm.func @part() -> i32 {
  %all = llvm.mlir.constant(dense_resource<pair> : tensor<2xi32>) : !llvm.array<2 x i32>
  %part = llvm.extractvalue %all[1] : !llvm.array<2 x i32>
  llvm.return %part : i32
}

// CHECK-LABEL: llvm.func @sum
// CHECK-NEXT: llvm.mlir.constant(dense<[2, 4]> : vector<2xi32>)
// LLVM: add <2 x i32> <i32 1, i32 2>, <i32 1, i32 2>
llvm.func @sum() -> vector<2xi32> {
  %pair = llvm.mlir.constant(dense_resource<pair> : vector<2xi32>) : vector<2xi32>
  %sum = llvm.add %pair, %pair : vector<2xi32>
  llvm.return %sum : vector<2xi32>
}

{-#
  dialect_resources: { builtin: { pair: "0x040000000100000002000000", zeros: "0x0200000000000000" } }
#-}
