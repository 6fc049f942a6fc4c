// RUN: stratir run %s --entry-point-result=i64 | FileCheck %s
// RUN: stratir run -O %s --entry-point-result=i64 | FileCheck %s

// CHECK: {{^}}4321{{$}}

memref.global "private" constant @indices : memref<2xindex> = dense_resource<indices>
memref.global "private" constant @scalar : memref<i64> = dense_resource<scalar>
memref.global "private" constant @padded : memref<2xi24> = dense_resource<padded>

func.func @main() -> i64 {
  %c1 = arith.constant 1 : index
  %lanes = arith.constant dense_resource<lanes> : vector<2xi64>
  %one = vector.extract %lanes[1] : i64 from vector<2xi64>
  %indices = memref.get_global @indices : memref<2xindex>
  %index = memref.load %indices[%c1] : memref<2xindex>
  %twenty = arith.index_cast %index : index to i64
  %scalar = memref.get_global @scalar : memref<i64>
  %hundreds = memref.load %scalar[] : memref<i64>
  %padded = memref.get_global @padded : memref<2xi24>
  %narrow = memref.load %padded[%c1] : memref<2xi24>
  %thousands = arith.extui %narrow : i24 to i64
  %0 = arith.addi %one, %twenty : i64
  %1 = arith.addi %hundreds, %thousands : i64
  %2 = arith.addi %0, %1 : i64
  return %2 : i64
}

{-#
  dialect_resources: {
    builtin: {
      lanes: "0x0800000009000000000000000100000000000000",
      indices: "0x0800000009000000000000001400000000000000",
      scalar: "0x080000002C01000000000000",
      padded: "0x04000000090000A00F00"
    }
  }
#-}
