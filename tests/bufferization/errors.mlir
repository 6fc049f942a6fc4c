// RUN: stratir opt %s --allow-unregistered-dialect --one-shot-bufferize --split-input-file --verify-diagnostics

func.func @f(%t: tensor<?xf32>, %n: index) {
  // expected-error @+1 {{takes no sizes if it is a copy}}
  %0 = bufferization.alloc_tensor(%n) copy(%t) : tensor<?xf32>
  return
}

// -----

func.func @f(%m: memref<2xf32>) {
  // expected-error @+1 {{a tensor and a buffer of one shape}}
  %0 = bufferization.to_tensor %m : memref<2xf32> to tensor<?xf32>
  return
}

// -----

func.func @f(%t: tensor<2xf32>, %m: memref<2xf32>) {
  // expected-error @+1 {{needs `writable` if its destination is a buffer}}
  bufferization.materialize_in_destination %t in %m : (tensor<2xf32>, memref<2xf32>) -> ()
  return
}

// -----

func.func @f(%m: memref<2xf32>, %c: i1) {
  // expected-error @+1 {{one condition for each buffer: 1, not 2}}
  bufferization.dealloc (%m : memref<2xf32>) if (%c, %c)
  return
}

// -----

func.func @f(%t: tensor<2xf32>) {
  // expected-error @+1 {{implements neither `Bufferize` nor `DestinationStyle`}}
  "my.op"(%t) : (tensor<2xf32>) -> ()
  return
}

// -----

func.func @f(%t: tensor<2xf32>) {
  // expected-error @+1 {{`convert-elementwise-to-linalg` must come first}}
  %0 = arith.addf %t, %t : tensor<2xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{a tensor with an encoding cannot be bufferized}}
  %0 = tensor.empty() : tensor<2xf32, "sparse">
  return
}
