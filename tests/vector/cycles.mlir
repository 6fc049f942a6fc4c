// RUN: stratir opt %s --allow-unregistered-dialect --canonicalize | FileCheck %s
// RUN: stratir opt %s --allow-unregistered-dialect --convert-to-llvm | FileCheck %s

// In a graph region an op may use its own result, so that nothing can take its place.

%none = arith.constant dense<false> : vector<4xi1>
%m, %t, %i, %v = "my.values"() : () -> (memref<?xf32>, tensor<?xf32>, index, vector<4xf32>)
// CHECK: vector.mask
%0 = vector.mask %none { vector.yield %0 : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
// CHECK: masked{{\.?}}load
%1 = vector.maskedload %m[%i], %none, %1 : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
// CHECK: vector.scatter
%2 = vector.scatter %2[%i] [%none], %none, %v : tensor<?xf32>, vector<4xi1>, vector<4xi1>, vector<4xf32> -> tensor<?xf32>
// CHECK: vector.transpose
%3 = vector.transpose %3, [0] : vector<4xf32> to vector<4xf32>
"my.use"(%0, %1, %2, %3) : (vector<4xf32>, vector<4xf32>, tensor<?xf32>, vector<4xf32>) -> ()
