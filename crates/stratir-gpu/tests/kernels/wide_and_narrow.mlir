// Buffers of f16, f64 and structs, in a block of two dimensions. The kernel makes its own inputs, and the host only
// reads bits, so that it needs no f16 of its own.
//
// RUN: stratir run %s
// RUN: stratir run -O %s

!entry = !memory.struct<i8, i16, f32, f64>
!entries = !memory.ptr<!memory.array<? x !entry>, global<1>>
!halves = memref<3x5xf16, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @fill(%bits: memref<15xi16>, %scale: f64, %raw: memref<30xi64>, %total: memref<f64>)
        workgroup(%halves : !halves) kernel {
      %c2 = arith.constant 2 : index
      %c4 = arith.constant 4 : index
      %c5 = arith.constant 5 : index
      %x = gpu.thread_id x
      %y = gpu.thread_id y
      %row = arith.muli %y, %c5 : index
      %i = arith.addi %row, %x : index
      %n = arith.index_cast %i : index to i16
      %half = arith.uitofp %n : i16 to f16
      memref.store %half, %halves[%y, %x] : !halves
      gpu.barrier
      %other_x = arith.subi %c4, %x : index
      %other_y = arith.subi %c2, %y : index
      %mirrored = memref.load %halves[%other_y, %other_x] : !halves
      %sum = arith.addf %half, %mirrored : f16
      %limit = arith.constant 0x7C00 : f16
      %least = arith.minnumf %sum, %limit : f16
      %pattern = arith.bitcast %least : f16 to i16
      memref.store %pattern, %bits[%i] : memref<15xi16>

      %byte = arith.trunci %n : i16 to i8
      %single = arith.extf %sum : f16 to f32
      %double = arith.extf %half : f16 to f64
      %scaled = arith.mulf %double, %scale : f64
      %entry = memory.aggregate(%byte, %n, %single, %scaled) : (i8, i16, f32, f64) -> !entry
      %entries = memory.declare_variable align 8 : !entries
      %own = memory.index %entries[%i] : !entries
      memory.store %entry, %own : !memory.ptr<!entry, global<1>>
      memref.atomic_rmw addf %scaled, %total[] : (f64, memref<f64>) -> f64
      gpu.return
    }
  }

  memref.global "private" @raw : memref<30xi64> = dense<0>
  memref.global "private" @total : memref<f64> = dense<0.0>

  func.func @main() -> i32 {
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c5 = arith.constant 5 : index
    %c6 = arith.constant 6 : index
    %c7 = arith.constant 7 : index
    %scale = arith.constant 0.5 : f64
    %bits = memref.alloc() : memref<15xi16>
    %raw = memref.get_global @raw : memref<30xi64>
    %total = memref.get_global @total : memref<f64>
    gpu.launch_func @kernels::@fill blocks in (%c1, %c1, %c1) threads in (%c5, %c3, %c1)
        args(%bits : memref<15xi16>, %scale : f64, %raw : memref<30xi64>, %total : memref<f64>)

    // 14.0 in f16, the two halves of entry 3, and 52.5.
    %expected = arith.constant dense<[0x4B00, 0x4160000000030003, 0x3FF8000000000000, 0x404A400000000000]> : vector<4xi64>
    %short = memref.load %bits[%c7] : memref<15xi16>
    %0 = arith.extui %short : i16 to i64
    %1 = memref.load %raw[%c6] : memref<30xi64>
    %2 = memref.load %raw[%c7] : memref<30xi64>
    %sum = memref.load %total[] : memref<f64>
    %3 = arith.bitcast %sum : f64 to i64
    %found = vector.from_elements %0, %1, %2, %3 : vector<4xi64>
    %differs = arith.cmpi ne, %found, %expected : vector<4xi64>
    %flags = arith.extui %differs : vector<4xi1> to vector<4xi32>
    %status = vector.reduction <add>, %flags : vector<4xi32> into i32
    return %status : i32
  }
}
