// RUN: stratir opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @sizes
// CHECK:         %[[SUM:.*]] = arith.addi %arg0, %c3
// CHECK-NEXT:    return %arg0, %[[SUM]], %c1
func.func @sizes(%n: index, %x: f32) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %empty = tensor.empty(%n) : tensor<?xf32>
  %updated = tensor.insert %x into %empty[%c0] : tensor<?xf32>
  %padded = tensor.pad %updated low[0] high[3] { ^bb0(%i: index): tensor.yield %x : f32 } : tensor<?xf32> to tensor<?xf32>
  %first = tensor.dim %updated, %c0 : tensor<?xf32>
  %second = tensor.dim %padded, %c0 : tensor<?xf32>
  %any = tensor.cast %padded : tensor<?xf32> to tensor<*xf32>
  %rank = tensor.rank %any : tensor<*xf32>
  return %first, %second, %rank : index, index, index
}

// CHECK-LABEL: @elements
// CHECK-NOT:     tensor.
// CHECK:         return %c3_i32, %arg0, %arg1
func.func @elements(%x: i32, %i: index) -> (i32, i32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %table = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %known = tensor.extract %table[%c1, %c0] : tensor<2x2xi32>
  %pair = tensor.from_elements %known, %x : tensor<2xi32>
  %listed = tensor.extract %pair[%c1] : tensor<2xi32>
  %counting = tensor.generate { ^bb0(%j: index): tensor.yield %j : index } : tensor<9xindex>
  %computed = tensor.extract %counting[%i] : tensor<9xindex>
  return %known, %listed, %computed : i32, i32, index
}

// CHECK-LABEL: @slices
// CHECK-NEXT:    %[[PART:.*]] = tensor.extract_slice %arg0[2] [2] [1] : tensor<8xf32> to tensor<2xf32>
// CHECK-NEXT:    %[[CAST:.*]] = tensor.cast %[[PART]] : tensor<2xf32> to tensor<?xf32>
// CHECK-NEXT:    return %arg0, %arg1, %[[CAST]]
func.func @slices(%t: tensor<8xf32>, %new: tensor<2xf32>, %i: index) -> (tensor<8xf32>, tensor<2xf32>, tensor<?xf32>) {
  %c2 = arith.constant 2 : index
  %taken = tensor.extract_slice %t[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %put_back = tensor.insert_slice %taken into %t[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %put = tensor.insert_slice %new into %t[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %taken_back = tensor.extract_slice %put[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %fixed = tensor.extract_slice %t[%c2] [%c2] [1] : tensor<8xf32> to tensor<?xf32>
  return %put_back, %taken_back, %fixed : tensor<8xf32>, tensor<2xf32>, tensor<?xf32>
}

// Two open sizes may be split otherwise than they were joined.
// CHECK-LABEL: @reshapes
// CHECK:         %[[SPLIT:.*]] = tensor.expand_shape
// CHECK-NEXT:    return %arg0, %[[SPLIT]]
func.func @reshapes(%a: tensor<2x?xf32>, %b: tensor<?x?xf32>, %n: index) -> (tensor<2x?xf32>, tensor<?x?xf32>) {
  %0 = tensor.collapse_shape %a [[0, 1]] : tensor<2x?xf32> into tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [2, %n] : tensor<?xf32> into tensor<2x?xf32>
  %2 = tensor.collapse_shape %b [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %3 = tensor.expand_shape %2 [[0, 1]] output_shape [%n, %n] : tensor<?xf32> into tensor<?x?xf32>
  return %1, %3 : tensor<2x?xf32>, tensor<?x?xf32>
}

// RUN: stratir opt %s --loop-invariant-code-motion | FileCheck %s --check-prefix=LICM
// An element that is out of bounds must not be read unless the program does so.
// LICM-LABEL: @guarded
// LICM:         scf.for
// LICM-NEXT:      tensor.extract
func.func @guarded(%t: tensor<?xf32>, %n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %x) -> f32 {
    %first = tensor.extract %t[%c0] : tensor<?xf32>
    %sum = arith.addf %old, %first : f32
    scf.yield %sum : f32
  }
  return %last : f32
}
