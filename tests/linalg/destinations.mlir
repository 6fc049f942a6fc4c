// RUN: stratir opt %s --linalg-choose-destinations --lower-to-loops --canonicalize | FileCheck %s

// The second op overwrites the result of the first.
// CHECK-LABEL: func.func @in_place
// CHECK: memref.alloc
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @in_place(%x: tensor<4096xf32>) -> tensor<4096xf32> {
  %e = tensor.empty() : tensor<4096xf32>
  %a = linalg.exp ins(%x : tensor<4096xf32>) outs(%e : tensor<4096xf32>) -> tensor<4096xf32>
  %b = linalg.sqrt ins(%a : tensor<4096xf32>) outs(%e : tensor<4096xf32>) -> tensor<4096xf32>
  return %b : tensor<4096xf32>
}

// Two buffers take turns, and each step is computed inside its padding.
// CHECK-LABEL: func.func @stencil
// CHECK: scf.for {{.*}} iter_args(%[[OLD:[^ ]*]] = %{{[^ ]*}}, %[[SPARE:[^ ]*]] =
// CHECK-NOT: memref.{{alloc|copy}}
// CHECK: scf.yield %[[SPARE]], %[[OLD]]
func.func @stencil(%x: tensor<4096xf32>, %n: index) -> tensor<4096xf32> {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<4094xf32>
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%u = %x) -> tensor<4096xf32> {
    %left = tensor.extract_slice %u[0] [4094] [1] : tensor<4096xf32> to tensor<4094xf32>
    %right = tensor.extract_slice %u[2] [4094] [1] : tensor<4096xf32> to tensor<4094xf32>
    %sum = linalg.add ins(%left, %right : tensor<4094xf32>, tensor<4094xf32>) outs(%e : tensor<4094xf32>) -> tensor<4094xf32>
    %next = tensor.pad %sum low[1] high[1] {
    ^bb0(%j: index):
      tensor.yield %zero : f32
    } : tensor<4094xf32> to tensor<4096xf32>
    scf.yield %next : tensor<4096xf32>
  }
  return %r : tensor<4096xf32>
}

// A small state is computed on the stack, and copied back.
// CHECK-LABEL: func.func @small_state
// CHECK: memref.alloca
// CHECK: scf.for
// CHECK-NOT: {{memref.alloc|iter_args}}
// CHECK: return
func.func @small_state(%m: tensor<16x16xf32>, %x: tensor<16xf32>, %n: index) -> tensor<16xf32> {
  %c1 = arith.constant 1 : index
  %zeros = arith.constant dense<0.0> : tensor<16xf32>
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%v = %x) -> tensor<16xf32> {
    %next = linalg.matvec ins(%m, %v : tensor<16x16xf32>, tensor<16xf32>) outs(%zeros : tensor<16xf32>) -> tensor<16xf32>
    scf.yield %next : tensor<16xf32>
  }
  return %r : tensor<16xf32>
}

// A state with no elements has nothing to copy back.
// CHECK-LABEL: func.func @no_state
func.func @no_state(%x: tensor<0xf32>, %n: index) -> tensor<0xf32> {
  %r = scf.for %i = %n to %n step %n iter_args(%v = %x) -> tensor<0xf32> {
    %next = tensor.from_elements : tensor<0xf32>
    scf.yield %next : tensor<0xf32>
  }
  return %r : tensor<0xf32>
}
