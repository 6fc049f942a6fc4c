// The sums of all that comes before each of 256 numbers, by a sweep up a tree and a sweep down. Everything in the
// kernel is a variable.
//
// RUN: stratir run %s
// RUN: stratir run -O %s

!input = !memory.ptr<!memory.array<256 x i32>, global<0>>
!output = !memory.ptr<!memory.array<256 x i32>, global<1>>
!tree = !memory.ptr<!memory.array<256 x i32>, shared>
!node = !memory.ptr<i32, shared>
!pair = !memory.ptr<!memory.struct<index, index>, local>
!position = !memory.ptr<index, local>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // Finds the two nodes that this thread joins at a level, and says whether they exist.
    func.func private @find(%level: index, %pair: !pair) -> i1 {
      %c1 = arith.constant 1 : index
      %c256 = arith.constant 256 : index
      %thread = gpu.thread_id x
      %twice = arith.addi %thread, %thread : index
      %odd = arith.addi %twice, %c1 : index
      %middle = arith.shli %odd, %level : index
      %left = arith.subi %middle, %c1 : index
      %width = arith.shli %c1, %level : index
      %right = arith.addi %left, %width : index
      %first = memory.field %pair[0] : !pair
      %second = memory.field %pair[1] : !pair
      memory.store %left, %first : !position
      memory.store %right, %second : !position
      %exists = arith.cmpi ult, %right, %c256 : index
      return %exists : i1
    }

    // Adds the left node to the right one. On the way down, the left one gets what the right one had.
    func.func private @sweep(%tree: !tree, %level: index, %down: i1) {
      %pair = memory.declare_variable align 4 : !pair
      %exists = func.call @find(%level, %pair) : (index, !pair) -> i1
      scf.if %exists {
        %both = memory.load %pair : !pair
        %i = memory.extract %both[0] : !memory.struct<index, index>
        %j = memory.extract %both[1] : !memory.struct<index, index>
        %left = memory.index %tree[%i] : !tree
        %right = memory.index %tree[%j] : !tree
        %x = memory.load %left : !node
        %y = memory.load %right : !node
        %sum = arith.addi %x, %y : i32
        memory.store %sum, %right : !node
        scf.if %down {
          memory.store %y, %left : !node
        }
      }
      gpu.barrier
      return
    }

    gpu.func @scan(%buffer0: memref<256xi32>, %buffer1: memref<256xi32>) kernel {
      %input = memory.declare_variable align 4 : !input
      %output = memory.declare_variable align 4 : !output
      %tree = memory.declare_variable align 4 : !tree
      %zero = memory.declare_variable align 4 init(0 : i32) : !memory.ptr<i32, local>
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c7 = arith.constant 7 : index
      %c8 = arith.constant 8 : index
      %c255 = arith.constant 255 : index
      %false = arith.constant false
      %true = arith.constant true
      %i = gpu.thread_id x
      %source = memory.index %input[%i] : !input
      %own = memory.index %tree[%i] : !tree
      memory.copy %source to %own : !memory.ptr<i32, global<0>>, !node
      gpu.barrier
      scf.for %level = %c0 to %c8 step %c1 {
        func.call @sweep(%tree, %level, %false) : (!tree, index, i1) -> ()
      }
      %is_root = arith.cmpi eq, %i, %c255 : index
      scf.if %is_root {
        memory.copy %zero to %own : !memory.ptr<i32, local>, !node
      }
      gpu.barrier
      scf.for %round = %c0 to %c8 step %c1 {
        %level = arith.subi %c7, %round : index
        func.call @sweep(%tree, %level, %true) : (!tree, index, i1) -> ()
      }
      %target = memory.index %output[%i] : !output
      memory.copy %own to %target : !node, !memory.ptr<i32, global<1>>
      gpu.return
    }
  }

  func.func @main() -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = arith.constant 256 : index
    %input = memref.alloc() : memref<256xi32>
    scf.for %i = %c0 to %n step %c1 {
      %number = arith.index_cast %i : index to i32
      %square = arith.muli %number, %number : i32
      memref.store %square, %input[%i] : memref<256xi32>
    }

    %sums = memref.alloc() : memref<256xi32>
    gpu.launch_func @kernels::@scan blocks in (%c1, %c1, %c1) threads in (%n, %c1, %c1)
        args(%input : memref<256xi32>, %sums : memref<256xi32>)

    %zero = arith.constant 0 : i32
    %total, %wrong = scf.for %i = %c0 to %n step %c1 iter_args(%expected = %zero, %bits = %zero) -> (i32, i32) {
      %found = memref.load %sums[%i] : memref<256xi32>
      %difference = arith.xori %expected, %found : i32
      %more = arith.ori %bits, %difference : i32
      %value = memref.load %input[%i] : memref<256xi32>
      %sum = arith.addi %expected, %value : i32
      scf.yield %sum, %more : i32, i32
    }
    %failed = arith.cmpi ne, %wrong, %zero : i32
    %status = arith.extui %failed : i1 to i32
    return %status : i32
  }
}
