// RUN: stratir opt %s --optimize-for-cpu=vector-bits=256 | FileCheck %s
// RUN: stratir run %s --output=%t.plain
// RUN: stratir run -O %s --output=%t.fast
// RUN: diff %t.plain %t.fast

// CHECK-LABEL: func.func @update
// CHECK: vector.maskedload
// CHECK: vector.maskedstore
// CHECK: vector.maskedstore
func.func @update(%a: memref<?xf32>, %b: memref<?xf32>, %n: index) attributes {no_inline} {
  %limit = arith.constant 3.0 : f32
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xf32>
    %is_large = arith.cmpf ogt, %x, %limit : f32
    scf.if %is_large {
      %y = memref.load %b[%i] : memref<?xf32>
      %quotient = arith.divf %y, %x : f32
      memref.store %quotient, %b[%i] : memref<?xf32>
    } else {
      %root = math.sqrt %x : f32
      memref.store %root, %b[%i] : memref<?xf32>
    }
  }
  return
}

func.func @main() -> memref<?xf32> {
  %n = arith.constant 203 : index
  %a = memref.alloc(%n) : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  affine.for %i = 0 to %n {
    %rest = affine.apply affine_map<(i) -> (i mod 7)>(%i)
    %whole = arith.index_cast %rest : index to i32
    %x = arith.sitofp %whole : i32 to f32
    %y = arith.mulf %x, %x : f32
    affine.store %x, %a[%i] : memref<?xf32>
    affine.store %y, %b[%i] : memref<?xf32>
  }
  call @update(%a, %b, %n) : (memref<?xf32>, memref<?xf32>, index) -> ()
  memref.dealloc %a : memref<?xf32>
  return %b : memref<?xf32>
}
