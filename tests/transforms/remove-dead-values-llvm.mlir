// RUN: stratir opt %s --remove-dead-values | FileCheck %s

// CHECK:      llvm.func internal @narrowed(%arg0: !llvm.ptr {llvm.noundef}) {
// CHECK:        llvm.return{{$}}
llvm.func internal @narrowed(%dead: i32 {llvm.signext}, %p: !llvm.ptr {llvm.noundef}) -> (i32 {llvm.noundef}) {
  llvm.store %p, %p : !llvm.ptr, !llvm.ptr
  llvm.return %dead : i32
}

// CHECK: llvm.func @external(%arg0: i32)
// CHECK: llvm.func linkonce_odr @shared(%arg0: i32)
// CHECK: llvm.func internal @variadic(%arg0: i32, ...)
// CHECK: llvm.func internal @returned(%arg0: i32 {llvm.returned}) -> i32
// CHECK: llvm.func internal @tail_callee(%arg0: i32)
// CHECK: llvm.func internal @tail_caller(%arg0: i32)
// CHECK: llvm.func internal ptx_kernelcc @kernel(%arg0: i32)
llvm.func @external(%x: i32) { llvm.return }
llvm.func linkonce_odr @shared(%x: i32) { llvm.return }
llvm.func internal @variadic(%x: i32, ...) { llvm.return }
llvm.func internal @returned(%x: i32 {llvm.returned}) -> i32 { llvm.return %x : i32 }
llvm.func internal @tail_callee(%x: i32) { llvm.return }
llvm.func internal @tail_caller(%x: i32) {
  llvm.call musttail @tail_callee(%x) : (i32) -> ()
  llvm.return
}
llvm.func internal ptx_kernelcc @kernel(%x: i32) { llvm.return }

// CHECK:      llvm.func @caller
// CHECK-NEXT:   llvm.call @narrowed(%arg1) : (!llvm.ptr {llvm.noundef}) -> ()
llvm.func @caller(%x: i32, %p: !llvm.ptr) {
  llvm.call @narrowed(%x, %p) : (i32 {llvm.signext}, !llvm.ptr {llvm.noundef}) -> (i32 {llvm.noundef})
  llvm.call @external(%x) : (i32) -> ()
  llvm.call @shared(%x) : (i32) -> ()
  llvm.call @variadic(%x) vararg(!llvm.func<void (i32, ...)>) : (i32) -> ()
  llvm.call @returned(%x) : (i32) -> i32
  llvm.call @tail_caller(%x) : (i32) -> ()
  llvm.call ptx_kernelcc @kernel(%x) : (i32) -> ()
  llvm.return
}
