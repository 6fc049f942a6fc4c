// RUN: not stratir translate --mlir-to-llvmir --split-input-file %s 2>&1 | FileCheck %s

// CHECK: error: 'memref.store' op cannot be converted{{.*}}its descriptor is in the frame
func.func @dangles(%list: memref<memref<*xi8>>, %m: memref<2xi8>) {
  %u = memref.cast %m : memref<2xi8> to memref<*xi8>
  memref.store %u, %list[] : memref<memref<*xi8>>
  return
}

// -----

// CHECK: error: {{.*}}the type memref<5000000000xi8> has no conversion
module attributes {llvm.target_triple = "i686-linux-gnu"} {
  func.func private @too_long(memref<5000000000xi8>)
}

// -----

// CHECK: error: {{.*}}`index` is too narrow for an address
module attributes {llvm.target_triple = "x86_64-linux-gnu", dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  func.func @address(%m: memref<i8>) -> index {
    %a = memref.extract_aligned_pointer_as_index %m : memref<i8> -> index
    return %a : index
  }
}

// -----

// CHECK: error: {{.*}}its resource has no data
func.func @missing() -> vector<2xi8> {
  %v = arith.constant dense_resource<absent> : vector<2xi8>
  return %v : vector<2xi8>
}
