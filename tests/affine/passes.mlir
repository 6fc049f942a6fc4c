// RUN: stratir opt %s --inline --mlir-print-local-scope | FileCheck %s --check-prefix=INLINE
// RUN: stratir opt %s --control-flow-sink | FileCheck %s --check-prefix=SINK
// RUN: stratir opt %s --loop-invariant-code-motion --mlir-print-local-scope | FileCheck %s --check-prefix=LICM
// RUN: stratir opt %s --mem2reg | FileCheck %s --check-prefix=MEM2REG
// RUN: stratir opt %s -O

func.func private @clear(%m: memref<?xindex>, %n: index) {
  affine.for %i = 0 to %n {
    affine.store %i, %m[%i] : memref<?xindex>
  }
  return
}

// A symbol that has become a counter is used as a dimension. With any other value, the loop can no longer be affine.
// INLINE-LABEL: @inlined
// INLINE: affine.for %[[J:.*]] = 0 to 9
// INLINE-NEXT: affine.for %{{.*}} = 0 to affine_map<(d0) -> (d0)>(%[[J]])
// INLINE-NEXT: affine.store
// INLINE: scf.for
// INLINE-NEXT: memref.store
func.func @inlined(%m: memref<?xindex>) {
  affine.for %j = 0 to 9 {
    func.call @clear(%m, %j) : (memref<?xindex>, index) -> ()
    %n = affine.load %m[0] : memref<?xindex>
    func.call @clear(%m, %n) : (memref<?xindex>, index) -> ()
  }
  return
}

// SINK-LABEL: @symbol_stays
// SINK-NEXT: arith.index_cast
// SINK-NEXT: scf.if
// SINK-NEXT: affine.store
func.func @symbol_stays(%m: memref<?xindex>, %k: i32, %c: i1) {
  %n = arith.index_cast %k : i32 to index
  scf.if %c {
    affine.store %n, %m[symbol(%n)] : memref<?xindex>
  }
  return
}

// A division by a symbol may trap, so it stays in a loop that may not run.
// LICM-LABEL: @hoisted
// LICM-NEXT: (s0 floordiv 3)
// LICM-NEXT: affine.for
// LICM-NEXT: (7 floordiv s0)
// LICM-NEXT: affine.delinearize_index
func.func @hoisted(%m: memref<?xindex>, %n: index) {
  affine.for %i = 0 to %n {
    %0 = affine.apply affine_map<()[n] -> (n floordiv 3)>()[%n]
    %1 = affine.apply affine_map<()[n] -> (7 floordiv n)>()[%n]
    %2:2 = affine.delinearize_index %n into (%n) : index, index
    affine.store %2#0, %m[%0 + %1] : memref<?xindex>
  }
  return
}

// MEM2REG-LABEL: @promoted
// MEM2REG-NOT: alloca
// MEM2REG: affine.for %{{.*}} = 0 to %arg0 iter_args(%{{.*}} = %arg0) -> (index)
// MEM2REG: affine.if {{.*}} -> index
// MEM2REG-NOT: affine.load
func.func @promoted(%n: index) -> index {
  %cell = memref.alloca() : memref<index>
  affine.store %n, %cell[] : memref<index>
  affine.for %i = 0 to %n {
    affine.if affine_set<(i) : (i mod 3 == 0)>(%i) {
      affine.store %i, %cell[] : memref<index>
    }
  }
  %last = affine.load %cell[] : memref<index>
  return %last : index
}
