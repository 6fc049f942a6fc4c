// RUN: stratir opt %s --split-input-file --verify-diagnostics --lower-affine

func.func @f(%m: memref<?xf32>, %n: index) {
  // expected-note @+1 {{defined here}}
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{cannot use operand #1 as a symbol}}
    %0 = affine.load %m[symbol(%i)] : memref<?xf32>
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  // expected-note @+1 {{defined here}}
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{cannot use operand #0 as a symbol}}
    %0 = affine.apply affine_map<()[s] -> (s)>()[%i]
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-note @+1 {{defined here}}
    %sum = arith.addi %i, %n : index
    // expected-error @+1 {{cannot use operand #1 as a dimension}}
    %0 = affine.load %m[%sum] : memref<?xf32>
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-note @+1 {{defined here}}
    %least = affine.min affine_map<(d) -> (d, 2)>(%i)
    // expected-error @+1 {{cannot use operand #0 as a dimension}}
    affine.if affine_set<(d) : (d >= 0)>(%least) {}
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-note @+1 {{defined here}}
    %quotient = arith.divsi %n, %n : index
    // expected-error @+1 {{cannot use operand #0 as a symbol}}
    affine.for %j = 0 to %quotient {}
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    %c0 = arith.constant 0 : index
    %new = memref.alloc(%i) : memref<?xf32>
    // expected-note @+1 {{defined here}}
    %size = memref.dim %new, %c0 : memref<?xf32>
    // expected-error @+1 {{cannot use operand #0 as a symbol}}
    affine.for %j = 0 to %size {}
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{one index for each dimension: 1, not 2}}
    %0 = affine.load %m[%i, 0] : memref<?xf32>
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{both factors depend on dimensions}}
    %0 = affine.load %m[%i * %i] : memref<?xf32>
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{is given `map` twice}}
    %0 = affine.load %m[%i] {map = affine_map<(d) -> (0)>} : memref<?xf32>
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{a vector of the buffer's elements}}
    %0 = affine.vector_load %m[%i] : memref<?xf32>, vector<4xi32>
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{a map with one result}}
    %0 = affine.apply affine_map<(d) -> (d, d)>(%i)
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{at least one result}}
    %0 = affine.max affine_map<() -> ()>()
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{expected `min` before a bound}}
    affine.for %j = 0 to affine_map<() -> (1, 2)>() {}
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{expected a positive step}}
    affine.for %j = 0 to 4 step -1 {}
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{needs an `else` block}}
    %0 = affine.if affine_set<() : ()>() -> index { affine.yield %i : index }
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{its operands and its parent's results}}
    affine.for %j = 0 to 4 { affine.yield %i : index }
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{cannot reduce index with `addf`}}
    %0 = affine.parallel (%j) = (0) to (4) reduce ("addf") -> index { affine.yield %i : index }
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{one group of bounds for each counter}}
    affine.parallel (%j, %k) = (0) to (4, 4) {}
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{sizes that are positive}}
    %0:2 = affine.delinearize_index %i into (0) : index, index
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{needs 1 or 2 indices for its basis, not 3}}
    %0 = affine.linearize_index [%i, %i, %i] by (2) : index
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{needs an affine map as `tag_map`}}
    "affine.dma_wait"(%m, %n) : (memref<?xf32>, index) -> ()
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{needs a positive step to be lowered}}
    affine.for %j = 0 to 4 step 0 {}
  }
  return
}
