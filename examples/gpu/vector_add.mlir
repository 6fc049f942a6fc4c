// c = a + b, with one thread for each element. Like each example here, it exits with 0 if the CPU agrees.
//
// RUN: stratir run %s
// RUN: stratir run -O %s

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @add(%a: memref<?xf32>, %b: memref<?xf32>, %c: memref<?xf32>) kernel {
      %c0 = arith.constant 0 : index
      %i = gpu.global_id x
      %n = memref.dim %c, %c0 : memref<?xf32>
      %inside = arith.cmpi ult, %i, %n : index
      scf.if %inside {
        %x = memref.load %a[%i] : memref<?xf32>
        %y = memref.load %b[%i] : memref<?xf32>
        %sum = arith.addf %x, %y : f32
        memref.store %sum, %c[%i] : memref<?xf32>
      }
      gpu.return
    }
  }

  func.func @main() -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %threads = arith.constant 64 : index
    %n = arith.constant 1000 : index
    %a = memref.alloc(%n) : memref<?xf32>
    %b = memref.alloc(%n) : memref<?xf32>
    %c = memref.alloc(%n) : memref<?xf32>
    scf.for %i = %c0 to %n step %c1 {
      %number = arith.index_cast %i : index to i32
      %x = arith.sitofp %number : i32 to f32
      %y = math.sqrt %x : f32
      memref.store %x, %a[%i] : memref<?xf32>
      memref.store %y, %b[%i] : memref<?xf32>
    }

    %blocks = arith.ceildivui %n, %threads : index
    gpu.launch_func @kernels::@add blocks in (%blocks, %c1, %c1) threads in (%threads, %c1, %c1)
        args(%a : memref<?xf32>, %b : memref<?xf32>, %c : memref<?xf32>)

    %false = arith.constant false
    %failed = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %false) -> i1 {
      %x = memref.load %a[%i] : memref<?xf32>
      %y = memref.load %b[%i] : memref<?xf32>
      %expected = arith.addf %x, %y : f32
      %found = memref.load %c[%i] : memref<?xf32>
      %differs = arith.cmpf une, %expected, %found : f32
      %next = arith.ori %so_far, %differs : i1
      scf.yield %next : i1
    }
    %status = arith.extui %failed : i1 to i32
    return %status : i32
  }
}
