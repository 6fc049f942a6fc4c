// RUN: stratir translate --mlir-to-llvmir %s | FileCheck %s

// CHECK: @zeros = global [100000000 x float] zeroinitializer
llvm.mlir.global @zeros(dense<0.0> : tensor<100000000xf32>) : !llvm.array<100000000 x f32>

// CHECK: @ones = global { [0 x [2 x [131073 x float]]], <{ [4 x <65536 x float>], [2 x float] }> }
// CHECK-SAME: [<65536 x float> splat (float 1.0), {{.*}}], [2 x float] [float 1.0, float 1.0] }> }
llvm.mlir.global @ones(dense<1.0> : tensor<2x131073xf32>) : !llvm.array<2 x array<131073 x f32>>

// CHECK: @sparse = global {{.*}} <{ [5 x i32] zeroinitializer, i32 7, [999999994 x i32] zeroinitializer }> }
llvm.mlir.global @sparse(sparse<[[5]], [7]> : tensor<1000000000xi32>) : !llvm.array<1000000000 x i32>

// CHECK: @record = global { i8, { [0 x [1000000000 x ptr]], <{ [1 x ptr], ptr, [999999998 x ptr] }> } } { i8 0,
// CHECK-SAME: <{ [1 x ptr] zeroinitializer, ptr @zeros, [999999998 x ptr] zeroinitializer }> } }
!record = !llvm.struct<(i8, array<1000000000 x ptr>)>
llvm.mlir.global @record() : !record {
  %zero = llvm.mlir.zero : !record
  %address = llvm.mlir.addressof @zeros : !llvm.ptr
  %record = llvm.insertvalue %address, %zero[1, 1] : !record
  llvm.return %record : !record
}
