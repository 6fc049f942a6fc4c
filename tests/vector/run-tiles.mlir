// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s

!tile = vector<2x3xf32>
#matmul = {
  indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}

func.func @elementwise(%m: !tile, %one: index) {
  // CHECK: ( ( 1, 4, 27 ), ( 256, 3125, 46656 ) )
  %indices = arith.fptosi %m : !tile to vector<2x3xi32>
  %powers = math.ipowi %indices, %indices : vector<2x3xi32>
  %wide = arith.index_cast %powers : vector<2x3xi32> to vector<2x3xindex>
  vector.print %wide : vector<2x3xindex>
  // CHECK-NEXT: ( ( 4, 5, 6 ), ( 8, 10, 12 ) )
  %three = arith.constant 3 : index
  %last = scf.for %i = %one to %three step %one iter_args(%x = %m) -> !tile {
    %row = vector.extract %x[%one] : vector<3xf32> from !tile
    %at = arith.subi %i, %one : index
    %twice = arith.addf %row, %row : vector<3xf32>
    %is_last = arith.cmpi eq, %at, %one : index
    %new = arith.select %is_last, %twice, %row : vector<3xf32>
    %next = vector.insert %new, %x[%at] : vector<3xf32> into !tile
    scf.yield %next : !tile
  }
  vector.print %last : !tile
  return
}

func.func @moves(%m: !tile) {
  // CHECK-NEXT: ( ( 1, 4 ), ( 2, 5 ), ( 3, 6 ) )
  %0 = vector.transpose %m, [1, 0] : !tile to vector<3x2xf32>
  vector.print %0 : vector<3x2xf32>
  // CHECK-NEXT: ( ( 1, 1, 2, 4, 3, 2 ), ( 4, 5, 5, 3, 6, 6 ) )
  %1 = vector.shape_cast %0 : vector<3x2xf32> to !tile
  %2 = vector.interleave %m, %1 : !tile -> vector<2x6xf32>
  vector.print %2 : vector<2x6xf32>
  // CHECK-NEXT: ( ( 1, 2, 5 ), ( 4, 3, 6 ) )
  %3 = vector.extract_strided_slice %0 {offsets = [1], sizes = [2], strides = [1]} : vector<3x2xf32> to vector<2x2xf32>
  %4 = vector.insert_strided_slice %3, %m {offsets = [0, 1], strides = [1, 1]} : vector<2x2xf32> into !tile
  vector.print %4 : !tile
  return
}

func.func @sums(%m: !tile, %one: index) {
  %two = arith.addi %one, %one : index
  %start = arith.constant dense<100.0> : vector<2x2xf32>
  // CHECK-NEXT: ( ( 114, 132 ), ( 132, 177 ) )
  %0 = vector.contract #matmul %m, %m, %start : !tile, !tile into vector<2x2xf32>
  vector.print %0 : vector<2x2xf32>
  // CHECK-NEXT: ( ( 105, 114 ), ( 100, 100 ) )
  %box = vector.create_mask %one, %two, %two : vector<2x2x3xi1>
  %1 = vector.mask %box { vector.contract #matmul %m, %m, %start : !tile, !tile into vector<2x2xf32> }
      : vector<2x2x3xi1> -> vector<2x2xf32>
  vector.print %1 : vector<2x2xf32>
  // CHECK-NEXT: ( 30, 50 )
  %k = arith.constant dense<[[true, false, true], [false, true, false]]> : vector<2x3xi1>
  %tens = arith.constant dense<10.0> : vector<2xf32>
  %2 = vector.mask %k { vector.multi_reduction <mul>, %m, %tens [1] : !tile to vector<2xf32> } : vector<2x3xi1> -> vector<2xf32>
  vector.print %2 : vector<2xf32>
  // CHECK-NEXT: ( ( 11, 2, 33 ), ( 4, 25, 6 ) )
  %row = vector.extract %m[0] : vector<3xf32> from !tile
  %3 = vector.mask %k { vector.outerproduct %tens, %row, %m : vector<2xf32>, vector<3xf32> } : vector<2x3xi1> -> !tile
  vector.print %3 : !tile
  // CHECK-NEXT: ( ( 10, 11, 13 ), ( 10, 14, 19 ) )
  // CHECK-NEXT: ( 13, 19 )
  %4:2 = vector.scan <add>, %m, %tens {inclusive = false, reduction_dim = 1} : !tile, vector<2xf32>
  vector.print %4#0 : !tile
  vector.print %4#1 : vector<2xf32>
  // The sum of no lanes is a positive zero.
  // CHECK-NEXT: {{^}}0
  %below = arith.subi %one, %two : index
  %none = vector.create_mask %below : vector<3xi1>
  %5 = vector.mask %none { vector.reduction <add>, %row : vector<3xf32> into f32 } : vector<3xi1> -> f32
  vector.print %5 : f32
  return
}

// Loops compute this product. Its factors are extended by their sign first: 24 * 24 * 24 * 10000.
// CHECK-NEXT: 138240000
func.func @large(%x: i8) {
  %m = vector.broadcast %x : i8 to vector<24x24xi8>
  %start = arith.constant dense<0> : vector<24x24xi32>
  %zero = arith.constant 0 : i32
  %0 = vector.contract #matmul %m, %m, %start : vector<24x24xi8>, vector<24x24xi8> into vector<24x24xi32>
  %1 = vector.multi_reduction <add>, %0, %zero [0, 1] : vector<24x24xi32> to i32
  vector.print %1 : i32
  return
}

func.func @main() {
  %m = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : !tile
  %one = arith.constant 1 : index
  %x = arith.constant -100 : i8
  call @elementwise(%m, %one) : (!tile, index) -> ()
  call @moves(%m) : (!tile) -> ()
  call @sums(%m, %one) : (!tile, index) -> ()
  call @large(%x) : (i8) -> ()
  return
}
