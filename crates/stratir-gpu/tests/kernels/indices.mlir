// An `index` keeps its 64 bits wherever a kernel puts it, and needs no feature for that.
//
// RUN: stratir run --gpu-baseline %s
// RUN: stratir run --gpu-baseline -O %s

!shared = memref<2xindex, #gpu.address_space<workgroup>>
!repeated = memref<?xindex, strided<[0]>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    memref.global "private" constant @table : memref<2xindex> = dense<[1, 5000000000]>
    memref.global "private" constant @blob : memref<2xindex> = dense_resource<blob>

    func.func private @product(%a: index, %b: index) -> index attributes {no_inline} {
      %product = arith.muli %a, %b : index
      return %product : index
    }

    // Each element of %out becomes 5000000000.
    gpu.func @keep(%big: index, %small: index, %in: memref<1xindex>, %out: memref<10xindex>) workgroup(%board: !shared) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %thread = gpu.thread_id x
      %other = arith.xori %thread, %c1 : index
      %start = memref.subview %out[0] [1] [1] : memref<10xindex> to memref<1xindex, strided<[1]>>
      memref.store %big, %board[%thread] : !shared
      gpu.barrier
      %is_second = arith.cmpi eq, %thread, %c1 : index
      scf.if %is_second {
        memref.copy %in, %start : memref<1xindex> to memref<1xindex, strided<[1]>>
        %shared = memref.load %board[%other] : !shared
        %table = memref.get_global @table : memref<2xindex>
        %constant = memref.load %table[%thread] : memref<2xindex>
        %blob = memref.get_global @blob : memref<2xindex>
        %resource = memref.load %blob[%thread] : memref<2xindex>
        %c50000 = arith.constant 50000 : index
        %product = func.call @product(%small, %c50000) : (index, index) -> index
        %own = memref.alloca() : memref<2xindex>
        memref.store %big, %own[%other] : memref<2xindex>
        %private = memref.load %own[%c0] : memref<2xindex>
        %chosen = scf.index_switch %big -> index
        case 705032704 { scf.yield %c0 : index }
        case 5000000000 { scf.yield %big : index }
        default { scf.yield %c1 : index }
        %c10000 = arith.constant 10000 : index
        %part = arith.muli %small, %c10000 : index
        %c5 = arith.constant 5 : index
        %sum = scf.for %i = %c0 to %c5 step %c1 iter_args(%so_far = %c0) -> index {
          %next = arith.addi %so_far, %part : index
          scf.yield %next : index
        }
        %long = memref.reinterpret_cast %in to offset: [0], sizes: [%big], strides: [0] : memref<1xindex> to !repeated
        %short = memref.reinterpret_cast %in to offset: [0], sizes: [%c1], strides: [0] : memref<1xindex> to !repeated
        %has_size = arith.cmpi ne, %small, %c0 : index
        %view = scf.if %has_size -> !repeated { scf.yield %long : !repeated } else { scf.yield %short : !repeated }
        %size = memref.dim %view, %c0 : !repeated
        %all = vector.from_elements %big, %shared, %constant, %resource, %product, %private, %chosen, %sum, %size : vector<9xindex>
        vector.store %all, %out[%c1] : memref<10xindex>, vector<9xindex>
      }
      gpu.return
    }
  }

  // Here `index` has 32 bits, with and without `-O`.
  gpu.module @narrow attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>} {
    gpu.func @wrap(%small: index, %out: memref<2xi32>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = arith.constant 1000 : index
      %known = arith.constant 100000 : index
      %factors = vector.from_elements %small, %known : vector<2xindex>
      %squares = arith.muli %factors, %factors : vector<2xindex>
      %divisors = vector.broadcast %n : index to vector<2xindex>
      %rests = arith.remui %squares, %divisors : vector<2xindex>
      %words = arith.index_cast %rests : vector<2xindex> to vector<2xi32>
      vector.store %words, %out[%c0] : memref<2xi32>, vector<2xi32>
      gpu.return
    }
  }

  func.func @main() -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c10 = arith.constant 10 : index
    %small = arith.constant 100000 : index
    %big = arith.constant 5000000000 : index
    %in = memref.alloca() : memref<1xindex>
    %out = memref.alloca() : memref<10xindex>
    memref.store %big, %in[%c0] : memref<1xindex>
    gpu.launch_func @kernels::@keep blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
        args(%big : index, %small : index, %in : memref<1xindex>, %out : memref<10xindex>)
    %words = memref.alloca() : memref<2xi32>
    gpu.launch_func @narrow::@wrap blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%small : index, %words : memref<2xi32>)
    %wrapped = vector.load %words[%c0] : memref<2xi32>, vector<2xi32>
    %expected = arith.constant dense<408> : vector<2xi32>
    %errors = arith.xori %wrapped, %expected : vector<2xi32>
    %any = vector.reduction <or>, %errors : vector<2xi32> into i32
    %limit = arith.constant 100 : i32
    %before = arith.minui %any, %limit : i32
    %status = scf.for %i = %c0 to %c10 step %c1 iter_args(%so_far = %before) -> i32 {
      %found = memref.load %out[%i] : memref<10xindex>
      %is_right = arith.cmpi eq, %found, %big : index
      %place = arith.addi %i, %c1 : index
      %code = arith.index_cast %place : index to i32
      %next = arith.select %is_right, %so_far, %code : i32
      scf.yield %next : i32
    }
    return %status : i32
  }
}

{-#
  dialect_resources: { builtin: { blob: "0x08000000010000000000000000F2052A01000000" } }
#-}
