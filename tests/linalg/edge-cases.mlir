// RUN: stratir opt %s --optimize-for-cpu | FileCheck %s
// RUN: stratir opt %s --lower-to-loops | FileCheck %s --check-prefix=PLAIN
// RUN: stratir opt %s --linalg-split-short-dimensions | FileCheck %s --check-prefix=SPLIT

// The choice goes with its only user.
// PLAIN-LABEL: func.func @unused
// PLAIN-NOT: scf.yield {{.*}} memref
// PLAIN: return
func.func @unused() {
  %p = arith.constant true
  %x = arith.constant dense<1> : tensor<9xi32>
  %y = arith.constant dense<2> : tensor<9xi32>
  %a = scf.if %p -> tensor<9xi32> { scf.yield %x : tensor<9xi32> } else { scf.yield %y : tensor<9xi32> }
  %c0 = arith.constant 0 : index
  %unused = tensor.extract %a[%c0] : tensor<9xi32>
  return
}

// CHECK-LABEL: func.func @complex_border
func.func @complex_border(%a: tensor<40x40xcomplex<f32>>, %k: tensor<14x14xcomplex<f32>>, %o: tensor<29x29xcomplex<f32>>) -> tensor<29x29xcomplex<f32>> {
  %v = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %p = tensor.pad %a low[1,1] high[1,1] { ^bb0(%i: index, %j: index): tensor.yield %v : complex<f32> } : tensor<40x40xcomplex<f32>> to tensor<42x42xcomplex<f32>>
  %r = linalg.conv_2d ins(%p, %k : tensor<42x42xcomplex<f32>>, tensor<14x14xcomplex<f32>>) outs(%o : tensor<29x29xcomplex<f32>>) -> tensor<29x29xcomplex<f32>>
  return %r : tensor<29x29xcomplex<f32>>
}

// The source is computed inside the filled tensor, so the arena holds only that.
// CHECK: memref.global "private" @__arena_of_filled_first_0 : memref<7424xi8>
func.func @filled_first(%x: tensor<40x40xf32>, %k: tensor<14x14xf32>, %o: tensor<29x29xf32>) -> tensor<29x29xf32> {
  %v = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<40x40xf32>
  %a = linalg.exp ins(%x : tensor<40x40xf32>) outs(%e : tensor<40x40xf32>) -> tensor<40x40xf32>
  %p = tensor.pad %a low[1,1] high[1,1] { ^bb0(%i: index, %j: index): tensor.yield %v : f32 } : tensor<40x40xf32> to tensor<42x42xf32>
  %r = linalg.conv_2d ins(%p, %k : tensor<42x42xf32>, tensor<14x14xf32>) outs(%o : tensor<29x29xf32>) -> tensor<29x29xf32>
  return %r : tensor<29x29xf32>
}

// SPLIT-LABEL: func.func @few_rows
// SPLIT: scf.for {{.*}} -> (tensor<200000x3xf32>, tensor<10x3xf32>)
// Reads 10 rows of a carried table on each trip, and changes one column on one trip.
func.func @few_rows() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  %one = arith.constant 1.0 : f32
  %e = tensor.empty() : tensor<200000x3xf32>
  %t = linalg.fill ins(%one : f32) outs(%e : tensor<200000x3xf32>) -> tensor<200000x3xf32>
  %z = arith.constant dense<0.0> : tensor<10x3xf32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t, %s = %z) -> (tensor<200000x3xf32>, tensor<10x3xf32>) {
    %rows = tensor.extract_slice %a[%i, 0] [10, 3] [1, 1] : tensor<200000x3xf32> to tensor<10x3xf32>
    %s2 = arith.addf %s, %rows : tensor<10x3xf32>
    %p = arith.cmpi eq, %i, %c1 : index
    %d = scf.if %p -> tensor<200000x3xf32> {
      %k = arith.constant dense<2.0> : tensor<200000xf32>
      %u = tensor.insert_slice %k into %a[0, 1] [200000, 1] [1, 1] : tensor<200000xf32> into tensor<200000x3xf32>
      scf.yield %u : tensor<200000x3xf32>
    } else {
      scf.yield %a : tensor<200000x3xf32>
    }
    scf.yield %d, %s2 : tensor<200000x3xf32>, tensor<10x3xf32>
  }
  %x = tensor.extract %r#1[%c1, %c1] : tensor<10x3xf32>
  return %x : f32
}
