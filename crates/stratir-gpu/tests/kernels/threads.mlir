// Functions of a thread's number that use no memory but their own. The library's launch tests compare what each gives
// on the device with what it gives on the CPU.
//
// RUN: stratir translate --to-wgsl %s | FileCheck %s
// CHECK: fn all_

!record = !memory.struct<i8, f64, !memory.array<3 x i16>, i1, index, vector<3xf32>>
!row = !memory.array<40 x i32>
!cell = !memory.ptr<i32, local>

gpu.module @kernels {
  memref.global "private" constant @primes : memref<2x4xi16> = dense<[[2, 3, 5, 7], [11, 13, 17, -19]]>

  func.func @rotation(%n: i32) -> i32 {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c7 = arith.constant 7 : i32
    %r:3 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c0, %b = %c1, %c = %c7) -> (i32, i32, i32) : i32 {
      %sum = arith.addi %a, %i : i32
      scf.yield %b, %c, %sum : i32, i32, i32
    }
    %high = arith.shli %r#0, %c7 : i32
    %mixed = arith.xori %high, %r#1 : i32
    %result = arith.subi %mixed, %r#2 : i32
    return %result : i32
  }

  func.func @loop_signs(%n: i32) -> i32 {
    %c0 = arith.constant 0 : i32
    %start = arith.constant -100 : i8
    %end = arith.constant -56 : i8
    %step = arith.constant 3 : i8
    %bound = arith.trunci %n : i32 to i8
    %signed = scf.for %i = %start to %bound step %step iter_args(%sum = %c0) -> i32 : i8 {
      %wide = arith.extsi %i : i8 to i32
      %next = arith.addi %sum, %wide : i32
      scf.yield %next : i32
    }
    %unsigned = scf.for unsigned %i = %bound to %end step %step iter_args(%sum = %signed) -> i32 : i8 {
      %wide = arith.extui %i : i8 to i32
      %next = arith.addi %sum, %wide : i32
      scf.yield %next : i32
    }
    %first = arith.index_cast %n : i32 to index
    %last = arith.constant 2147483647 : index
    %leap = arith.constant 1000000000 : index
    %leaps = scf.for %i = %first to %last step %leap iter_args(%sum = %unsigned) -> i32 {
      %wide = arith.index_cast %i : index to i32
      %next = arith.addi %sum, %wide : i32
      scf.yield %next : i32
    }
    return %leaps : i32
  }

  func.func @collatz(%n: i32) -> i32 {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %r:2 = scf.while (%x = %n, %steps = %c0) : (i32, i32) -> (i32, i32) {
      %more = arith.cmpi sgt, %x, %c1 : i32
      scf.condition(%more) %steps, %x : i32, i32
    } do {
    ^body(%steps: i32, %x: i32):
      %odd = arith.trunci %x : i32 to i1
      %next = scf.if %odd -> i32 {
        %thrice = arith.muli %x, %c3 : i32
        %up = arith.addi %thrice, %c1 : i32
        scf.yield %up : i32
      } else {
        %down = scf.execute_region -> i32 {
          %half = arith.shrsi %x, %c1 : i32
          scf.yield %half : i32
        }
        scf.yield %down : i32
      }
      %count = arith.addi %steps, %c1 : i32
      scf.yield %next, %count : i32, i32
    }
    return %r#0 : i32
  }

  func.func @switch(%n: i32) -> i32 {
    %c2 = arith.constant 2 : index
    %i = arith.index_cast %n : i32 to index
    %flag = index.sub %i, %c2
    %result = scf.index_switch %flag -> i32
    case -1 {
      %square = arith.muli %n, %n : i32
      scf.yield %square : i32
    }
    case 9 {
      %steps = func.call @collatz(%n) : (i32) -> i32
      scf.yield %steps : i32
    }
    default {
      %turned = func.call @rotation(%n) : (i32) -> i32
      scf.yield %turned : i32
    }
    return %result : i32
  }

  func.func private @number(%grid: memref<4x6xi32>, %first: i32) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c24 = arith.constant 24 : index
    %flat = memref.collapse_shape %grid [[0, 1]] : memref<4x6xi32> into memref<24xi32>
    scf.for %i = %c0 to %c24 step %c1 {
      %own = arith.index_cast %i : index to i32
      %value = arith.addi %own, %first : i32
      memref.store %value, %flat[%i] : memref<24xi32>
    }
    return
  }

  func.func private @digest(%any: memref<?x?xi32, strided<[?, ?], offset: ?>>) -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c31 = arith.constant 31 : i32
    %rows = memref.dim %any, %c0 : memref<?x?xi32, strided<[?, ?], offset: ?>>
    %columns = memref.dim %any, %c1 : memref<?x?xi32, strided<[?, ?], offset: ?>>
    %all = scf.for %i = %c0 to %rows step %c1 iter_args(%outer = %c31) -> i32 {
      %row = scf.for %j = %c0 to %columns step %c1 iter_args(%inner = %outer) -> i32 {
        %value = memref.load %any[%i, %j] : memref<?x?xi32, strided<[?, ?], offset: ?>>
        %scaled = arith.muli %inner, %c31 : i32
        %next = arith.addi %scaled, %value : i32
        scf.yield %next : i32
      }
      scf.yield %row : i32
    }
    return %all : i32
  }

  func.func @views(%n: i32) -> i32 {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %i = arith.index_cast %n : i32 to index
    %bit = arith.andi %i, %c1 : index
    %grid = memref.alloca() : memref<4x6xi32>
    %other = memref.alloca() : memref<4x6xi32>
    func.call @number(%grid, %n) : (memref<4x6xi32>, i32) -> ()
    memref.copy %grid, %other : memref<4x6xi32> to memref<4x6xi32>
    memref.store %n, %other[%bit, %c2] : memref<4x6xi32>
    %window = memref.subview %grid[%bit, 1] [%c2, 3] [2, 2] : memref<4x6xi32> to memref<?x3xi32, strided<[12, 2], offset: ?>>
    %turned = memref.transpose %other (i, j) -> (j, i) : memref<4x6xi32> to memref<6x4xi32, strided<[1, 6]>>
    %first = memref.cast %window : memref<?x3xi32, strided<[12, 2], offset: ?>> to memref<?x?xi32, strided<[?, ?], offset: ?>>
    %second = memref.cast %turned : memref<6x4xi32, strided<[1, 6]>> to memref<?x?xi32, strided<[?, ?], offset: ?>>
    %small = arith.cmpi ult, %i, %c2 : index
    %chosen = arith.select %small, %first, %second : memref<?x?xi32, strided<[?, ?], offset: ?>>
    %digest = func.call @digest(%chosen) : (memref<?x?xi32, strided<[?, ?], offset: ?>>) -> i32
    %row = memref.subview %grid[%bit, 0] [1, 6] [1, 1] : memref<4x6xi32> to memref<6xi32, strided<[1], offset: ?>>
    %pairs = memref.expand_shape %row [[0, 1]] output_shape [3, 2]
        : memref<6xi32, strided<[1], offset: ?>> into memref<3x2xi32, strided<[2, 1], offset: ?>>
    %picked = memref.load %pairs[%c2, %bit] : memref<3x2xi32, strided<[2, 1], offset: ?>>
    %again = memref.reinterpret_cast %row to offset: [3], sizes: [5], strides: [4]
        : memref<6xi32, strided<[1], offset: ?>> to memref<5xi32, strided<[4], offset: 3>>
    %far = memref.load %again[%c2] : memref<5xi32, strided<[4], offset: 3>>
    %both = arith.muli %picked, %far : i32
    %result = arith.xori %digest, %both : i32
    return %result : i32
  }

  func.func @bytes(%n: i32) -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c8 = arith.constant 8 : index
    %i = arith.index_cast %n : i32 to index
    %j = arith.andi %i, %c3 : index
    %raw = memref.alloca() {alignment = 8} : memref<16xi8>
    %doubles = memref.view %raw[%c0][] : memref<16xi8> to memref<2xf64>
    %halves = memref.view %raw[%c8][] : memref<16xi8> to memref<4xi16>
    %words = memref.view %raw[%c8][] : memref<16xi8> to memref<2xi32>
    %number = arith.sitofp %n : i32 to f64
    memref.store %number, %doubles[%c1] : memref<2xf64>
    %primes = memref.get_global @primes : memref<2x4xi16>
    %prime = memref.load %primes[%c1, %j] : memref<2x4xi16>
    memref.store %prime, %halves[%j] : memref<4xi16>
    %low = memref.load %words[%c0] : memref<2xi32>
    %high = memref.load %words[%c1] : memref<2xi32>
    %result = arith.subi %low, %high : i32
    return %result : i32
  }

  func.func @records(%n: i32) -> i32 {
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %i = arith.index_cast %n : i32 to index
    %j = arith.remui %i, %c3 : index
    %one = memory.declare_variable align 16 init([-3 : i8, 2.5, [1 : i16, 2 : i16, 3 : i16], true, -7 : index,
        dense<[1.0, 2.0, 4.0]> : vector<3xf32>]) : !memory.ptr<!record, local>
    %many = memory.declare_variable align 16 : !memory.ptr<!memory.array<3 x !record>, local>
    %list = memory.field %one[2] : !memory.ptr<!record, local>
    %item = memory.index %list[%j] : !memory.ptr<!memory.array<3 x i16>, local>
    %short = arith.trunci %n : i32 to i16
    memory.store %short, %item : !memory.ptr<i16, local>
    %slot = memory.index %many[%j] : !memory.ptr<!memory.array<3 x !record>, local>
    memory.copy %one to %slot : !memory.ptr<!record, local>, !memory.ptr<!record, local>
    %whole = memory.load %slot : !memory.ptr<!record, local>
    %byte = memory.extract %whole[0] : !record
    %double = memory.extract %whole[1] : !record
    %shorts = memory.extract %whole[2] : !record
    %flag = memory.extract %whole[3] : !record
    %index = memory.extract %whole[4] : !record
    %floats = memory.extract %whole[5] : !record
    %second = memory.extract %shorts[1] : !memory.array<3 x i16>
    %float = vector.extract %floats[%j] : f32 from vector<3xf32>
    %a = arith.extsi %byte : i8 to i32
    %b = arith.fptosi %double : f64 to i32
    %c = arith.extui %second : i16 to i32
    %d = arith.index_cast %index : index to i32
    %e = arith.fptosi %float : f32 to i32
    %ab = arith.select %flag, %a, %b : i32
    %all = vector.from_elements %ab, %b, %c, %d, %e : vector<5xi32>
    %result = vector.reduction <mul>, %all : vector<5xi32> into i32
    return %result : i32
  }

  func.func @pointers(%n: i32) -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c40 = arith.constant 40 : index
    %i = arith.index_cast %n : i32 to index
    %j = arith.remui %i, %c40 : index
    %row = memory.declare_variable align 4 : !memory.ptr<!row, local>
    %copy = memory.declare_variable align 4 : !memory.ptr<!row, local>
    %lone = memory.declare_variable align 4 init(5 : i32) : !cell
    %holder = memory.declare_variable align 8 : !memory.ptr<!cell, local>
    scf.for %k = %c0 to %c40 step %c1 {
      %fresh = memory.declare_variable align 4 init(3 : i32) : !cell
      %old = memory.load %fresh : !cell
      %own = arith.index_cast %k : index to i32
      %value = arith.muli %old, %own : i32
      memory.store %value, %fresh : !cell
      %item = memory.index %row[%k] : !memory.ptr<!row, local>
      memory.copy %fresh to %item : !cell, !cell
    }
    memory.copy %row to %copy : !memory.ptr<!row, local>, !memory.ptr<!row, local>
    %item = memory.index %copy[%j] : !memory.ptr<!row, local>
    memory.store %lone, %holder : !memory.ptr<!cell, local>
    %odd = arith.trunci %n : i32 to i1
    scf.if %odd {
      memory.store %item, %holder : !memory.ptr<!cell, local>
    }
    %held = memory.load %holder : !memory.ptr<!cell, local>
    %before = memory.load %held : !cell
    %after = arith.addi %before, %n : i32
    memory.store %after, %held : !cell
    %x = memory.load %lone : !cell
    %y = memory.load %item : !cell
    %result = arith.muli %x, %y : i32
    return %result : i32
  }

  func.func @vectors(%n: i32) -> i32 {
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %i = arith.index_cast %n : i32 to index
    %j = arith.andi %i, %c3 : index
    %grid = memref.alloca() : memref<4x6xi32>
    func.call @number(%grid, %n) : (memref<4x6xi32>, i32) -> ()
    %loaded = vector.load %grid[%j, %c1] : memref<4x6xi32>, vector<4xi32>
    %steps = vector.step : vector<4xindex>
    %small = arith.index_cast %steps : vector<4xindex> to vector<4xi32>
    %spread = vector.broadcast %n : i32 to vector<4xi32>
    %mixed = vector.shuffle %loaded, %small [7, 0, 5, 2] : vector<4xi32>, vector<4xi32>
    %changed = vector.insert %n, %mixed[%j] : i32 into vector<4xi32>
    %less = arith.cmpi slt, %changed, %spread : vector<4xi32>
    %chosen = arith.select %less, %loaded, %changed : vector<4xi1>, vector<4xi32>
    %floats = arith.sitofp %chosen : vector<4xi32> to vector<4xf32>
    %weights = arith.constant dense<[0.5, 1.0, -2.0, 4.0]> : vector<4xf32>
    %fused = vector.fma %floats, %weights, %floats : vector<4xf32>
    %bits = arith.bitcast %fused : vector<4xf32> to vector<4xi32>
    vector.store %bits, %grid[%c1, %c1] : memref<4x6xi32>, vector<4xi32>
    %stored = memref.load %grid[%c1, %c3] : memref<4x6xi32>
    %bytes = vector.bitcast %bits : vector<4xi32> to vector<16xi8>
    %doubled = arith.addi %bytes, %bytes : vector<16xi8>
    %longs = vector.bitcast %doubled : vector<16xi8> to vector<2xi64>
    %parts:2 = vector.to_elements %longs : vector<2xi64>
    %long = arith.remui %parts#0, %parts#1 : i64
    %word = arith.trunci %long : i64 to i32
    %most = vector.reduction <maxsi>, %chosen, %word : vector<4xi32> into i32
    %result = arith.xori %most, %stored : i32
    return %result : i32
  }

  // Constants that WGSL would refuse to compute with, on paths that no thread takes.
  func.func @dead_ends(%n: i32) -> i32 {
    %c0 = arith.constant 0 : i32
    %c99 = arith.constant 99 : i32
    %far = arith.constant 99 : index
    %huge = arith.constant 3.0e38 : f32
    %infinite = arith.mulf %huge, %huge : f32
    %never = arith.cmpi slt, %n, %c0 : i32
    %result = scf.if %never -> i32 {
      %small = memref.alloca() : memref<4xi32>
      %outside = memref.load %small[%far] : memref<4xi32>
      %quotient = arith.divsi %outside, %c0 : i32
      %shifted = arith.shli %quotient, %c99 : i32
      %poison = ub.poison : i32
      %sum = arith.addi %shifted, %poison : i32
      scf.yield %sum : i32
    } else {
      %bits = arith.bitcast %infinite : f32 to i32
      scf.yield %bits : i32
    }
    return %result : i32
  }

  gpu.func @all(%out: memref<?x10xi32>) kernel attributes {known_block_size = array<i32: 16, 1, 1>} {
    %i = gpu.global_id x
    %n = arith.index_cast %i : index to i32
    %0 = func.call @rotation(%n) : (i32) -> i32
    %1 = func.call @loop_signs(%n) : (i32) -> i32
    %2 = func.call @collatz(%n) : (i32) -> i32
    %3 = func.call @switch(%n) : (i32) -> i32
    %4 = func.call @views(%n) : (i32) -> i32
    %5 = func.call @bytes(%n) : (i32) -> i32
    %6 = func.call @records(%n) : (i32) -> i32
    %7 = func.call @pointers(%n) : (i32) -> i32
    %8 = func.call @vectors(%n) : (i32) -> i32
    %9 = func.call @dead_ends(%n) : (i32) -> i32
    %row = vector.from_elements %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 : vector<10xi32>
    %c0 = arith.constant 0 : index
    vector.store %row, %out[%i, %c0] : memref<?x10xi32>, vector<10xi32>
    gpu.return
  }
}
