// A stride that leads to no element can be anything, and the kernel sees all of it.
//
// RUN: stratir run %s
// RUN: stratir run -O %s

!view = memref<?xi64, strided<[?], offset: ?>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @note(%view: !view) kernel {
      %base, %offset, %size, %stride = memref.extract_strided_metadata %view : !view -> memref<i64>, index, index, index
      %c0 = arith.constant 0 : index
      %value = arith.index_cast %stride : index to i64
      memref.store %value, %view[%c0] : !view
      gpu.return
    }
  }

  func.func @main() -> i32 {
    %c1 = arith.constant 1 : index
    %stride = arith.constant 4294967301 : index
    %all = memref.alloca() : memref<2xi64>
    %view = memref.reinterpret_cast %all to offset: [%c1], sizes: [%c1], strides: [%stride] : memref<2xi64> to !view
    gpu.launch_func @kernels::@note blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%view : !view)
    %seen = memref.load %all[%c1] : memref<2xi64>
    %expected = arith.index_cast %stride : index to i64
    %differs = arith.cmpi ne, %seen, %expected : i64
    %status = arith.extui %differs : i1 to i32
    return %status : i32
  }
}
