// A product of memrefs gets the kernel too, unless its destination overlaps a factor or itself.
// RUN: stratir opt %s --optimize-for-cpu=kernels | FileCheck %s
// RUN: stratir run %s --output=%t.plain
// RUN: stratir run -O %s --output=%t.fast
// RUN: diff %t.plain %t.fast

!matrix = memref<20x20xf64, strided<[?, ?], offset: ?>>

// CHECK-LABEL: func.func @multiply
// CHECK: %[[IS_LEFT:.*]] = call @stratir.product.f64
// CHECK: scf.if %[[IS_LEFT]]
func.func @multiply(%all: memref<1600xf64>, %lhs: index, %rhs: index, %sum: index, %row: index) attributes {no_inline} {
  %c1 = arith.constant 1 : index
  %c20 = arith.constant 20 : index
  %a = memref.reinterpret_cast %all to offset: [%lhs], sizes: [20, 20], strides: [%c20, %c1] : memref<1600xf64> to !matrix
  %b = memref.reinterpret_cast %all to offset: [%rhs], sizes: [20, 20], strides: [%c1, %c20] : memref<1600xf64> to !matrix
  %c = memref.reinterpret_cast %all to offset: [%sum], sizes: [20, 20], strides: [%row, %c1] : memref<1600xf64> to !matrix
  linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix)
  return
}

func.func @main() -> memref<1600xf64> {
  %all = memref.alloc() : memref<1600xf64>
  affine.for %i = 0 to 1600 {
    %bit = affine.apply affine_map<(i) -> ((i mod 7) floordiv 6)>(%i)
    %whole = arith.index_cast %bit : index to i32
    %x = arith.sitofp %whole : i32 to f64
    affine.store %x, %all[%i] : memref<1600xf64>
  }
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %c20 = arith.constant 20 : index
  %c400 = arith.constant 400 : index
  %c780 = arith.constant 780 : index
  %c1200 = arith.constant 1200 : index
  call @multiply(%all, %c0, %c400, %c1200, %c20) : (memref<1600xf64>, index, index, index, index) -> ()
  call @multiply(%all, %c0, %c400, %c1200, %c5) : (memref<1600xf64>, index, index, index, index) -> ()
  call @multiply(%all, %c400, %c0, %c780, %c20) : (memref<1600xf64>, index, index, index, index) -> ()
  return %all : memref<1600xf64>
}
