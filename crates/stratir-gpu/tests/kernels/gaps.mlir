// A launch leaves alone what its kernel does not change, while another thread of the host counts in a gap of the view.
//
// RUN: stratir run %s

module attributes {gpu.container_module} {
  memref.global "private" @data : memref<3xi32> = dense<0>
  gpu.module @kernels {
    gpu.func @bump(%a: memref<2xi32, strided<[2]>>) kernel {
      %c0 = arith.constant 0 : index
      %one = arith.constant 1 : i32
      memref.store %one, %a[%c0] : memref<2xi32, strided<[2]>>
      gpu.return
    }
  }
  llvm.func @pthread_create(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  llvm.func @pthread_join(i64, !llvm.ptr) -> i32
  llvm.func @usleep(i32) -> i32
  llvm.func @start(%unused: !llvm.ptr) -> !llvm.ptr {
    func.call @count() : () -> ()
    llvm.return %unused : !llvm.ptr
  }
  // Adds 1 to data[1], 1000 times. Nothing else names that element.
  func.func @count() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = arith.constant 1000 : index
    %one = arith.constant 1 : i32
    %pause = arith.constant 200 : i32
    %data = memref.get_global @data : memref<3xi32>
    scf.for %i = %c0 to %n step %c1 {
      %old = memref.atomic_rmw addi %one, %data[%c1] : (i32, memref<3xi32>) -> i32
      %r = llvm.call @usleep(%pause) : (i32) -> i32
    }
    return
  }
  func.func @main() -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = arith.constant 100 : index
    %one = arith.constant 1 : i32
    %want = arith.constant 1000 : i32
    %null = llvm.mlir.zero : !llvm.ptr
    %id = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
    %start = llvm.mlir.addressof @start : !llvm.ptr
    %made = llvm.call @pthread_create(%id, %null, %start, %null) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
    %data = memref.get_global @data : memref<3xi32>
    %view = memref.subview %data[0] [2] [2] : memref<3xi32> to memref<2xi32, strided<[2]>>
    scf.for %i = %c0 to %n step %c1 {
      gpu.launch_func @kernels::@bump blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%view : memref<2xi32, strided<[2]>>)
    }
    %thread = llvm.load %id : !llvm.ptr -> i64
    %joined = llvm.call @pthread_join(%thread, %null) : (i64, !llvm.ptr) -> i32
    %got = memref.load %data[%c1] : memref<3xi32>
    %bad = arith.cmpi ne, %got, %want : i32
    %status = arith.extui %bad : i1 to i32
    return %status : i32
  }
}
