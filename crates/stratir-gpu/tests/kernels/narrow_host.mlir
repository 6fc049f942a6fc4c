// A host whose `index` has 32 bits passes sizes, views and indices.
//
// RUN: stratir run %s
// RUN: stratir run -O %s

!view = memref<?xi32, strided<[?], offset: ?>>

module attributes {gpu.container_module, dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  gpu.module @kernels {
    gpu.func @fill(%out: !view, %first: index) kernel {
      %id = gpu.global_id x
      %sum = arith.addi %first, %id : index
      %value = arith.index_cast %sum : index to i32
      memref.store %value, %out[%id] : !view
      gpu.return
    }
  }

  func.func @main() -> i32 {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %c7 = arith.constant 7 : index
    %back = arith.constant -2 : index
    %first = arith.constant -10 : index
    %all = memref.alloca() : memref<8xi32>
    %odd = memref.reinterpret_cast %all to offset: [%c7], sizes: [%c4], strides: [%back] : memref<8xi32> to !view
    gpu.launch_func @kernels::@fill blocks in (%c2, %c1, %c1) threads in (%c2, %c1, %c1) args(%odd : !view, %first : index)
    %last = memref.load %all[%c1] : memref<8xi32>
    %expected = arith.constant -7 : i32
    %status = arith.subi %last, %expected : i32
    return %status : i32
  }
}
