// RUN: stratir run %s --entry-point-result=i64 | FileCheck %s
// RUN: stratir run -O %s --entry-point-result=i64 | FileCheck %s

// Each trip reuses the places of its descriptors, while those of the last two trips are still needed. The digits are
// the sizes of the one from two trips before.
// CHECK: {{^}}991234{{$}}

func.func @same(%u: memref<*xi8>) -> memref<*xi8> attributes {no_inline} {
  return %u : memref<*xi8>
}

func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c10 = arith.constant 10 : index
  %all = memref.alloca() : memref<9xi8>
  %first = memref.cast %all : memref<9xi8> to memref<*xi8>
  %unset = ub.poison : memref<*xi8>
  %r:4 = scf.for %i = %c1 to %c7 step %c1 iter_args(%newer = %first, %older = %first, %unread = %unset, %digits = %c0)
      -> (memref<*xi8>, memref<*xi8>, memref<*xi8>, index) {
    %part = memref.subview %all[0] [%i] [1] : memref<9xi8> to memref<?xi8, strided<[1]>>
    %cast = memref.cast %part : memref<?xi8, strided<[1]>> to memref<*xi8>
    %new = func.call @same(%cast) : (memref<*xi8>) -> memref<*xi8>
    %size = memref.dim %older, %c0 : memref<*xi8>
    %shifted = arith.muli %digits, %c10 : index
    %more = arith.addi %shifted, %size : index
    scf.yield %new, %newer, %unread, %more : memref<*xi8>, memref<*xi8>, memref<*xi8>, index
  }
  %result = arith.index_cast %r#3 : index to i64
  return %result : i64
}
