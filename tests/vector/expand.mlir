// RUN: stratir opt %s --lower-vector-mask | FileCheck %s --check-prefix=MASK
// RUN: stratir opt %s --convert-vector-to-scf | FileCheck %s --check-prefix=SCF
// RUN: stratir opt %s --convert-vector-to-scf=full-unroll | FileCheck %s --check-prefix=UNROLLED --implicit-check-not=scf.
// RUN: stratir opt %s --lower-vector-multi-reduction | FileCheck %s --check-prefix=ROWS
// RUN: stratir opt %s --lower-vector-multi-reduction=lowering-strategy=inner-parallel | FileCheck %s --check-prefix=PARALLEL

// MASK-LABEL: func.func @masked
// MASK-NEXT:    %[[READ:.*]] = vector.transfer_read %arg0[%arg1], %arg2, %arg3 :
// MASK-NEXT:    arith.select %arg3, %[[READ]], %arg4
// SCF-LABEL:  func.func @masked
// SCF:          vector.transfer_read %arg0
func.func @masked(%t: tensor<?xf32>, %i: index, %p: f32, %k: vector<4xi1>, %v: vector<4xf32>) -> vector<4xf32> {
  %0 = vector.mask %k, %v { vector.transfer_read %t[%i], %p : tensor<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %0 : vector<4xf32>
}

// Large transfers become loops, and share one buffer.
// SCF-LABEL: func.func @large
// SCF-NEXT:    %[[BUFFER:.*]] = memref.alloca() : memref<64x32xf32>
// SCF-NOT:     memref.alloca
// SCF:         scf.for
// SCF:           scf.if
// SCF-NEXT:        vector.load %arg0
// SCF:             vector.maskedload %arg0
// SCF:           vector.store %{{.*}}, %[[BUFFER]]
// SCF:         scf.for
// SCF:           vector.load %[[BUFFER]]
// UNROLLED-LABEL:    func.func @large
// UNROLLED-COUNT-64:   vector.maskedload
func.func @large(%m: memref<?x?xf32>, %i: index, %p: f32) {
  %0 = vector.transfer_read %m[%i, %i], %p : memref<?x?xf32>, vector<64x32xf32>
  vector.transfer_write %0, %m[%i, %i] : vector<64x32xf32>, memref<?x?xf32>
  return
}

// ROWS-LABEL:       func.func @reduce
// ROWS-COUNT-2:       vector.reduction <add>
// ROWS-NOT:           vector.multi_reduction
// PARALLEL-LABEL:   func.func @reduce
// PARALLEL:           vector.transpose
// PARALLEL-COUNT-3:   arith.addf {{.*}} : vector<2xf32>
func.func @reduce(%m: vector<2x3xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
  %0 = vector.multi_reduction <add>, %m, %acc [1] : vector<2x3xf32> to vector<2xf32>
  return %0 : vector<2xf32>
}
