// RUN: stratir opt %s --llvm-expand-constants | FileCheck %s
// RUN: stratir opt %s | stratir opt --canonicalize --llvm-expand-constants | FileCheck %s --check-prefix=AGAIN

// AGAIN-NOT: #llvm.

!inner = !llvm.struct<(ptr, array<2 x i8>)>
!outer = !llvm.struct<(i32, !inner, f32)>
#address = #llvm.symbol_addr<@table> : !llvm.ptr
#inner = #llvm.aggregate<[#address, "ab"]> : !inner

// CHECK-LABEL: llvm.mlir.global internal constant @table()
// CHECK-NEXT: %0 = llvm.mlir.poison
// CHECK-NEXT: %1 = llvm.mlir.constant(7 : i32) : i32
// CHECK-NEXT: %2 = llvm.insertvalue %1, %0[0]
// CHECK-NEXT: %3 = llvm.mlir.poison
// CHECK-NEXT: %4 = llvm.mlir.addressof @table : !llvm.ptr
// CHECK-NEXT: %5 = llvm.insertvalue %4, %3[0]
// CHECK-NEXT: %6 = llvm.mlir.constant("ab") : !llvm.array<2 x i8>
// CHECK-NEXT: %7 = llvm.insertvalue %6, %5[1]
// CHECK-NEXT: %8 = llvm.insertvalue %7, %2[1]
// CHECK-NEXT: llvm.return %8
llvm.mlir.global internal constant @table(#llvm.aggregate<[7 : i32, #inner, #llvm.poison]> : !outer) : !outer

// CHECK-LABEL: @in_initializer
// CHECK-NEXT: llvm.mlir.addressof @table
llvm.mlir.global internal @in_initializer() : !llvm.ptr {
  %0 = llvm.mlir.constant(#address) : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// CHECK-LABEL: @vector
// CHECK: llvm.mlir.addressof @table
// CHECK: llvm.insertelement
// CHECK: llvm.mlir.zero
// CHECK: llvm.insertelement
llvm.func @vector() -> vector<2x!llvm.ptr> {
  %0 = llvm.mlir.constant(#llvm.aggregate<[#address, #llvm.zero]> : vector<2x!llvm.ptr>) : vector<2x!llvm.ptr>
  llvm.return %0 : vector<2x!llvm.ptr>
}

// CHECK-LABEL: @splat_of_address
// CHECK: llvm.insertelement
// CHECK-NEXT: llvm.shufflevector %3, %0 [0, 0] : vector<[2]x!llvm.ptr>
llvm.func @splat_of_address() -> vector<[2]x!llvm.ptr> {
  %0 = llvm.mlir.constant(#llvm.splat<#address> : vector<[2]x!llvm.ptr>) : vector<[2]x!llvm.ptr>
  llvm.return %0 : vector<[2]x!llvm.ptr>
}

// CHECK-LABEL: @splat_of_number
// CHECK-NEXT: llvm.mlir.constant(dense<3> : vector<4xi8>)
llvm.func @splat_of_number() -> vector<4xi8> {
  %0 = llvm.mlir.constant(#llvm.splat<3 : i8> : vector<4xi8>) : vector<4xi8>
  llvm.return %0 : vector<4xi8>
}

// CHECK-LABEL: @empty
// CHECK-NEXT: llvm.mlir.zero : !llvm.struct<()>
llvm.func @empty() -> !llvm.struct<()> {
  %0 = llvm.mlir.constant(#llvm.aggregate<[]> : !llvm.struct<()>) : !llvm.struct<()>
  llvm.return %0 : !llvm.struct<()>
}
