// RUN: stratir run %s | FileCheck %s

// CHECK: 7 2.5 1.5 2.5 5

llvm.mlir.global internal constant @format("%d %g %g %g %d\0A\00")
llvm.mlir.global internal @five(5 : i32) : i32
llvm.mlir.global internal @sevens(#llvm.splat<7 : i32> : vector<3000xi32>) {alignment = 16 : i64} : vector<3000xi32>
llvm.mlir.global internal @pairs(dense<(1.5, 2.5)> : tensor<9xcomplex<f64>>) : !llvm.array<9 x struct<(f64, f64)>>
llvm.mlir.global internal @addresses(#llvm.splat<#llvm.symbol_addr<@five> : !llvm.ptr> : vector<4x!llvm.ptr>) : vector<4x!llvm.ptr>
llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func @main() {
  %sevens = llvm.mlir.addressof @sevens : !llvm.ptr
  %pairs = llvm.mlir.addressof @pairs : !llvm.ptr
  %addresses = llvm.mlir.addressof @addresses : !llvm.ptr
  %0 = llvm.getelementptr %sevens[2999] : (!llvm.ptr) -> !llvm.ptr, i32
  %1 = llvm.getelementptr %pairs[1] : (!llvm.ptr) -> !llvm.ptr, f64
  %2 = llvm.getelementptr %pairs[16] : (!llvm.ptr) -> !llvm.ptr, f64
  %3 = llvm.getelementptr %pairs[17] : (!llvm.ptr) -> !llvm.ptr, f64
  %4 = llvm.getelementptr %addresses[3] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %a = llvm.load %0 : !llvm.ptr -> i32
  %b = llvm.load %1 : !llvm.ptr -> f64
  %c = llvm.load %2 : !llvm.ptr -> f64
  %d = llvm.load %3 : !llvm.ptr -> f64
  %address = llvm.load %4 : !llvm.ptr -> !llvm.ptr
  %e = llvm.load %address : !llvm.ptr -> i32
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %5 = llvm.call @printf(%format, %a, %b, %c, %d, %e) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, f64, f64, f64, i32) -> i32
  llvm.return
}
