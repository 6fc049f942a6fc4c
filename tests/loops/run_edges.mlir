// RUN: stratir run %s
// RUN: stratir run --optimize-loops %s
// RUN: stratir run -O --optimize-loops -O %s

// The exit status has a bit for each check that fails.

func.func @copy(%n: index, %from: memref<?xi32, strided<[1], offset: ?>>, %to: memref<?xi32, strided<[1], offset: ?>>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %from[%i] : memref<?xi32, strided<[1], offset: ?>>
    memref.store %x, %to[%i] : memref<?xi32, strided<[1], offset: ?>>
  }
  return
}

func.func @count(%lower: index, %upper: index) -> i32 attributes {no_inline} {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %total = scf.for %i = %lower to %upper step %c1 iter_args(%sum = %zero) -> i32 {
    %low = arith.index_cast %i : index to i32
    %next = arith.addi %sum, %low : i32
    scf.yield %next : i32
  }
  return %total : i32
}

func.func @double_often(%n: index, %at: index, %a: memref<40xi32>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%at] : memref<40xi32>
    %y = arith.addi %x, %x : i32
    memref.store %y, %a[%at] : memref<40xi32>
  }
  return
}

func.func @sum(%n: index, %a: memref<40xf32>, %start: f32) -> f32 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %start) -> f32 {
    %x = memref.load %a[%i] : memref<40xf32>
    %next = arith.addf %sum, %x fastmath<reassoc> : f32
    scf.yield %next : f32
  }
  return %total : f32
}

func.func @check(%status: i32, %got: i32, %want: i32) -> i32 {
  %differs = arith.cmpi ne, %got, %want : i32
  %bit = arith.extui %differs : i1 to i32
  %shifted = arith.addi %status, %status : i32
  %next = arith.ori %shifted, %bit : i32
  return %next : i32
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c39 = arith.constant 39 : index
  %c40 = arith.constant 40 : index
  %zero = arith.constant 0 : i32
  %a = memref.alloca() : memref<40xi32>
  %f = memref.alloca() : memref<40xf32>
  scf.for %i = %c0 to %c40 step %c1 {
    %x = arith.index_cast %i : index to i32
    %y = arith.sitofp %x : i32 to f32
    memref.store %x, %a[%i] : memref<40xi32>
    memref.store %y, %f[%i] : memref<40xf32>
  }

  // Views that overlap spread the first element.
  %from = memref.subview %a[%c0] [%c39] [1] : memref<40xi32> to memref<?xi32, strided<[1], offset: ?>>
  %to = memref.subview %a[%c1] [%c39] [1] : memref<40xi32> to memref<?xi32, strided<[1], offset: ?>>
  call @copy(%c39, %from, %to) : (index, memref<?xi32, strided<[1], offset: ?>>, memref<?xi32, strided<[1], offset: ?>>) -> ()
  %last = memref.load %a[%c39] : memref<40xi32>
  %s1 = call @check(%zero, %last, %zero) : (i32, i32, i32) -> i32

  // The 23 counters below the greatest index end in -24 to -2.
  %max = arith.constant 9223372036854775807 : index
  %near = arith.constant 9223372036854775784 : index
  %min = arith.constant -9223372036854775808 : index
  %high = call @count(%near, %max) : (index, index) -> i32
  %want_high = arith.constant -299 : i32
  %s2 = call @check(%s1, %high, %want_high) : (i32, i32, i32) -> i32
  %none = call @count(%near, %min) : (index, index) -> i32
  %s3 = call @check(%s2, %none, %zero) : (i32, i32, i32) -> i32

  // A loop without trips does not touch its element.
  %far = arith.constant 1152921504606846976 : index
  call @double_often(%c0, %far, %a) : (index, index, memref<40xi32>) -> ()

  %half = arith.constant 0.5 : f32
  %total = call @sum(%c39, %f, %half) : (index, memref<40xf32>, f32) -> f32
  %twice = arith.addf %total, %total : f32
  %whole = arith.fptosi %twice : f32 to i32
  %want_whole = arith.constant 1483 : i32
  %s4 = call @check(%s3, %whole, %want_whole) : (i32, i32, i32) -> i32

  // An empty sum keeps the sign of a zero.
  %minus_zero = arith.constant -0.0 : f32
  %empty = call @sum(%c0, %f, %minus_zero) : (index, memref<40xf32>, f32) -> f32
  %bits = arith.bitcast %empty : f32 to i32
  %sign = arith.constant 0x80000000 : i32
  %s5 = call @check(%s4, %bits, %sign) : (i32, i32, i32) -> i32
  return %s5 : i32
}
