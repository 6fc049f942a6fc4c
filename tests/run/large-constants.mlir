// RUN: stratir run %s | FileCheck %s

// The time to write a constant follows what it lists. Element by element, the first would take minutes.
llvm.mlir.global internal @bytes(sparse<5, 7> : tensor<1000000000xi8>) : !llvm.array<1000000000 x i8>
llvm.mlir.global internal @rows(sparse<[[0, 1, 1], [2, 0, 3]], [4, 9]> : tensor<3x2x4xi8>)
  : !llvm.array<3 x array<2 x vector<4xi8>>>
// Each of these takes four bytes, of which the last is padding.
llvm.mlir.global internal @same(dense<197121> : tensor<3x7xi24>) : !llvm.array<3 x array<7 x i24>>

llvm.mlir.global internal constant @format("%d\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func @print(%address: !llvm.ptr) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %byte = llvm.load %address : !llvm.ptr -> i8
  %value = llvm.zext %byte : i8 to i32
  %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  llvm.return
}

llvm.func @main() -> i32 {
  %bytes = llvm.mlir.addressof @bytes : !llvm.ptr
  %rows = llvm.mlir.addressof @rows : !llvm.ptr
  %same = llvm.mlir.addressof @same : !llvm.ptr
  // CHECK: {{^}}7{{$}}
  %0 = llvm.getelementptr %bytes[5] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.call @print(%0) : (!llvm.ptr) -> ()
  // CHECK-NEXT: {{^}}0{{$}}
  %1 = llvm.getelementptr %bytes[6] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.call @print(%1) : (!llvm.ptr) -> ()
  // CHECK-NEXT: {{^}}4{{$}}
  %2 = llvm.getelementptr %rows[5] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.call @print(%2) : (!llvm.ptr) -> ()
  // CHECK-NEXT: {{^}}0{{$}}
  %3 = llvm.getelementptr %rows[18] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.call @print(%3) : (!llvm.ptr) -> ()
  // CHECK-NEXT: {{^}}9{{$}}
  %4 = llvm.getelementptr %rows[19] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.call @print(%4) : (!llvm.ptr) -> ()
  // CHECK-NEXT: {{^}}1{{$}}
  %5 = llvm.getelementptr %same[28] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.call @print(%5) : (!llvm.ptr) -> ()
  // CHECK-NEXT: {{^}}3{{$}}
  %6 = llvm.getelementptr %same[82] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.call @print(%6) : (!llvm.ptr) -> ()
  %status = llvm.mlir.constant(0 : i32) : i32
  llvm.return %status : i32
}
