// RUN: stratir opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{needs one size for each `?`}}
%a = memref.alloc() : memref<?xf32>

// -----

// expected-error @+1 {{each symbol of the layout}}
%a = memref.alloc() : memref<4xf32, strided<[?]>>

// -----

// expected-error @+1 {{power of two}}
%a = memref.alloc() {alignment = 12} : memref<4xf32>

// -----

// expected-error @+1 {{must be inside a function}}
%a = memref.alloca() : memref<f32>

// -----

// expected-error @+1 {{which is no 'memref.global'}}
%g = memref.get_global @missing : memref<f32>

// -----

func.func @f(%m: memref<4x6xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{one index for each dimension}}
  %0 = memref.load %m[%i] : memref<4x6xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{cannot change the rank or a known size}}
  %0 = memref.cast %m : memref<4x6xf32> to memref<4x7xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{cannot change a known offset or stride}}
  %0 = memref.cast %m : memref<4x6xf32> to memref<4x6xf32, strided<[8, 1]>>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{reaches outside its source}}
  %0 = memref.subview %m[2, 0] [3, 6] [1, 1] : memref<4x6xf32> to memref<3x6xf32, strided<[6, 1], offset: 12>>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{the sizes, offset and strides of that part}}
  %0 = memref.subview %m[1, 0] [2, 6] [1, 1] : memref<4x6xf32> to memref<2x6xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{are those given}}
  %0 = memref.reinterpret_cast %m to offset: [1], sizes: [4], strides: [1] : memref<4x6xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{the product of its group}}
  %0 = memref.collapse_shape %m [[0, 1]] : memref<4x6xf32> into memref<25xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{once, in order}}
  %0 = memref.expand_shape %m [[0], [2, 1]] output_shape [4, 2, 3] : memref<4x6xf32> into memref<4x2x3xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{in that order}}
  %0 = memref.transpose %m (i, j) -> (j, i) : memref<4x6xf32> to memref<6x4xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{needs an integer}}
  %0 = memref.atomic_rmw addi %x, %m[%i, %i] : (f32, memref<4x6xf32>) -> f32
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{locality from 0 to 3}}
  memref.prefetch %m[%i, %i], read, locality<4>, data : memref<4x6xf32>
  return
}

// -----

// One dimension with a stride of 1 counts as the identity layout.
func.func @f(%m: memref<8xi8, strided<[1]>>, %i: index) {
  %0 = memref.view %m[%i][] : memref<8xi8, strided<[1]>> to memref<2xf32>
  %1 = memref.expand_shape %m [[0, 1]] output_shape [2, 4] : memref<8xi8, strided<[1]>> into memref<2x4xi8>
  return
}

// -----

// expected-error @+1 {{needs its body to return the types of its results}}
%a = memref.alloca_scope -> (f32) {
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{needs its body to return the types of its results}}
  %a = memref.alloca_scope -> (f32) {
    memref.alloca_scope.return %x : i32
  }
  return
}
