// RUN: stratir translate --mlir-to-llvmir %s --split-input-file --verify-diagnostics

func.func @scalable(%v: vector<[4]xf32>) {
  // expected-error @below {{its vector is scalable}}
  vector.print %v : vector<[4]xf32>
  return
}

// -----

func.func @other_elements(%m: memref<?xi8>, %i: index, %p: i8) -> vector<4xf32> {
  // expected-error @below {{its vector is not made of the elements of its memref}}
  %0 = vector.transfer_read %m[%i], %p : memref<?xi8>, vector<4xf32>
  return %0 : vector<4xf32>
}

// -----

func.func @padded_rows(%m: memref<2x3xf32>) -> memref<vector<2x3xf32>> {
  // expected-error @below {{its vectors do not lie in memory as its scalars do}}
  %0 = vector.type_cast %m : memref<2x3xf32> to memref<vector<2x3xf32>>
  return %0 : memref<vector<2x3xf32>>
}

// -----

func.func @no_such_op(%m: vector<2x3xf32>, %acc: f32) -> f32 {
  // expected-error @below {{`arith` cannot combine its elements in that way}}
  %0 = vector.multi_reduction <xor>, %m, %acc [0, 1] : vector<2x3xf32> to f32
  return %0 : f32
}

// -----

func.func @huge(%x: f32) {
  %0 = vector.broadcast %x : f32 to vector<4294967296x4294967296xf32>
  // expected-error @below {{more than 1048576 elements}}
  vector.print %0 : vector<4294967296x4294967296xf32>
  return
}

// -----

func.func @masked_scalable(%m: memref<?xf32>, %i: index, %v: vector<[4]xf32>, %k: vector<[4]xi1>) {
  // expected-error @below {{its vector is scalable}}
  vector.mask %k { vector.transfer_write %v, %m[%i] : vector<[4]xf32>, memref<?xf32> } : vector<[4]xi1>
  return
}
