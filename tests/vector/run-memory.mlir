// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s

memref.global @grid : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>

func.func @reads(%m: memref<?x?xi32>, %one: index, %two: index) {
  %pad = arith.constant -1 : i32
  // CHECK: ( ( 12, 13, -1 ), ( 22, 23, -1 ), ( -1, -1, -1 ) )
  %0 = vector.transfer_read %m[%one, %two], %pad : memref<?x?xi32>, vector<3x3xi32>
  vector.print %0 : vector<3x3xi32>
  // The mask has the dimensions of the memref.
  // CHECK-NEXT: ( ( 11, -1 ), ( 12, -1 ), ( -1, -1 ) )
  %k = vector.create_mask %one, %two : vector<2x3xi1>
  %1 = vector.transfer_read %m[%one, %one], %pad, %k {permutation_map = affine_map<(i, j) -> (j, i)>}
      : memref<?x?xi32>, vector<3x2xi32>
  vector.print %1 : vector<3x2xi32>
  // CHECK-NEXT: ( ( 12, 12 ), ( 22, 22 ), ( -1, -1 ) )
  %2 = vector.transfer_read %m[%one, %two], %pad {permutation_map = affine_map<(i, j) -> (i, 0)>}
      : memref<?x?xi32>, vector<3x2xi32>
  vector.print %2 : vector<3x2xi32>
  // CHECK-NEXT: ( 21 )
  %3 = vector.transfer_read %m[%two, %one], %pad : memref<?x?xi32>, vector<i32>
  vector.print %3 : vector<i32>
  // Loops read and transpose this one: 11 + 12 + 13 + 21 + 22 + 23, and 1594 times the padding.
  // CHECK-NEXT: -1492
  %4 = vector.transfer_read %m[%one, %one], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
      : memref<?x?xi32>, vector<40x40xi32>
  %zero = arith.constant 0 : i32
  %sum = vector.multi_reduction <add>, %4, %zero [0, 1] : vector<40x40xi32> to i32
  vector.print %sum : i32
  return
}

!column = memref<3xi32, strided<[4], offset: 1>>

func.func @strided(%m: memref<3x4xi32>, %zero: index, %one: index) {
  %column = memref.subview %m[0, 1] [3, 1] [1, 1] : memref<3x4xi32> to !column
  %k = arith.constant dense<[true, false, true]> : vector<3xi1>
  %v = arith.constant dense<[7, 8, 9]> : vector<3xi32>
  %back = arith.constant dense<[1, 100, -1]> : vector<3xi8>
  // CHECK-NEXT: ( 1, 8, 21 )
  %0 = vector.maskedload %column[%zero], %k, %v : !column, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %0 : vector<3xi32>
  // CHECK-NEXT: ( 1, 8, 11 )
  %1 = vector.expandload %column[%zero], %k, %v : !column, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %1 : vector<3xi32>
  // CHECK-NEXT: ( 21, 8, 1 )
  %2 = vector.gather %column[%one] [%back], %k, %v : !column, vector<3xi8>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %2 : vector<3xi32>
  // CHECK-NEXT: ( ( 7, 9, 2, 3 ), ( 10, 7, 12, 13 ), ( 20, 8, 22, 23 ) )
  vector.transfer_write %v, %column[%one] : vector<3xi32>, !column
  vector.compressstore %m[%zero, %zero], %k, %v : memref<3x4xi32>, vector<3xi1>, vector<3xi32>
  %all = vector.load %m[%zero, %zero] : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}

func.func @vectors(%zero: index, %one: index) {
  // LLVM would pad each row of three.
  // CHECK-NEXT: 4
  %scalars = memref.alloca() : memref<2x3xi32>
  %whole = vector.type_cast %scalars : memref<2x3xi32> to memref<vector<2x3xi32>>
  %v = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  memref.store %v, %whole[] : memref<vector<2x3xi32>>
  %x = memref.load %scalars[%one, %zero] : memref<2x3xi32>
  vector.print %x : i32
  // CHECK-NEXT: ( ( 4, 5, 6 ), ( 0, 0, 0 ) )
  %rows = memref.alloca() : memref<2xvector<3xi32>>
  %pad = arith.constant dense<0> : vector<3xi32>
  vector.transfer_write %v, %rows[%zero] : vector<2x3xi32>, memref<2xvector<3xi32>>
  %0 = vector.transfer_read %rows[%one], %pad : memref<2xvector<3xi32>>, vector<2x3xi32>
  vector.print %0 : vector<2x3xi32>
  // A buffer has a byte for each `i1`.
  // CHECK-NEXT: ( 0, 1, 1 )
  %flags = memref.alloca() : memref<3xi1>
  %set = arith.constant dense<[true, false, true]> : vector<3xi1>
  %true = arith.constant true
  vector.transfer_write %set, %flags[%zero] : vector<3xi1>, memref<3xi1>
  %1 = vector.transfer_read %flags[%one], %true : memref<3xi1>, vector<3xi1>
  vector.print %1 : vector<3xi1>
  return
}

func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %grid = memref.get_global @grid : memref<3x4xi32>
  %open = memref.cast %grid : memref<3x4xi32> to memref<?x?xi32>
  call @reads(%open, %one, %two) : (memref<?x?xi32>, index, index) -> ()
  call @strided(%grid, %zero, %one) : (memref<3x4xi32>, index, index) -> ()
  call @vectors(%zero, %one) : (index, index) -> ()
  return
}
