// y = a * x + y, with one thread for each element.

!buffer = memref<1000xf32>

gpu.module @kernels {
  gpu.func @saxpy(%a: f32, %x: !buffer, %y: !buffer) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %first = arith.constant 0 : index
    %length = memref.dim %x, %first : !buffer
    %i = gpu.global_id x
    %inside = arith.cmpi ult, %i, %length : index
    scf.if %inside {
      %j = arith.addi %i, %first : index
      %xi = memref.load %x[%j] : !buffer
      %yi = memref.load %y[%j] : !buffer
      %scaled = arith.mulf %a, %xi : f32
      %sum = arith.addf %scaled, %yi : f32
      memref.store %sum, %y[%j] : !buffer
    }
    gpu.return
  }
}
