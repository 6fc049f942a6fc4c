// RUN: stratir opt %s | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt | FileCheck %s

// CHECK-LABEL: func.func @all
func.func @all(%arg0: f32, %arg1: vector<4xf32>, %arg2: vector<2x4xf32>, %arg3: index, %arg4: memref<?x8xf32>) {
  // CHECK-NEXT: %0 = vector.from_elements %arg0, %arg0 : vector<1x2xf32>
  %0 = vector.from_elements %arg0, %arg0 : vector<1x2xf32>
  // CHECK-NEXT: %1:4 = vector.to_elements %arg1 : vector<4xf32>
  %1:4 = vector.to_elements %arg1 : vector<4xf32>
  // CHECK-NEXT: %2 = vector.extract %arg2[%arg3, 3] : f32 from vector<2x4xf32>
  %2 = vector.extract %arg2[%arg3, 3] : f32 from vector<2x4xf32>
  // CHECK-NEXT: %3 = vector.extract %arg2[-1] : vector<4xf32> from vector<2x4xf32>
  %3 = vector.extract %arg2[-1] : vector<4xf32> from vector<2x4xf32>
  // CHECK-NEXT: %4 = vector.insert %arg1, %arg2 [%arg3] : vector<4xf32> into vector<2x4xf32>
  %4 = vector.insert %arg1, %arg2 [%arg3] : vector<4xf32> into vector<2x4xf32>
  // CHECK-NEXT: %5 = vector.broadcast %arg0 : f32 to vector<f32>
  %5 = vector.broadcast %arg0 : f32 to vector<f32>
  // CHECK-NEXT: %6 = vector.broadcast %arg1 : vector<4xf32> to vector<[2]x4xf32>
  %6 = vector.broadcast %arg1 : vector<4xf32> to vector<[2]x4xf32>
  // CHECK-NEXT: %7 = vector.shuffle %arg2, %arg2 [3, -1, 0] : vector<2x4xf32>, vector<2x4xf32>
  %7 = vector.shuffle %arg2, %arg2 [3, -1, 0] : vector<2x4xf32>, vector<2x4xf32>
  // CHECK-NEXT: %8 = vector.step : vector<[4]xindex>
  %8 = vector.step : vector<[4]xindex>
  // CHECK-NEXT: %9 = vector.load %arg4[%arg3, %arg3] {alignment = 16 : i64} : memref<?x8xf32>, vector<4xf32>
  %9 = vector.load %arg4[%arg3, %arg3] {alignment = 16 : i64} : memref<?x8xf32>, vector<4xf32>
  // CHECK-NEXT: vector.store %arg2, %arg4[%arg3, %arg3] {nontemporal = true} : memref<?x8xf32>, vector<2x4xf32>
  vector.store %arg2, %arg4[%arg3, %arg3] {nontemporal = true} : memref<?x8xf32>, vector<2x4xf32>
  // CHECK-NEXT: %10 = vector.fma %arg1, %arg1, %arg1 : vector<4xf32>
  %10 = vector.fma %arg1, %arg1, %arg1 : vector<4xf32>
  // CHECK-NEXT: %11 = vector.reduction <maxnumf>, %arg1 : vector<4xf32> into f32
  %11 = vector.reduction <maxnumf>, %arg1 : vector<4xf32> into f32
  // CHECK-NEXT: %12 = vector.reduction <add>, %arg1, %arg0 fastmath<reassoc> : vector<4xf32> into f32
  %12 = vector.reduction <add>, %arg1, %arg0 fastmath<reassoc> : vector<4xf32> into f32
  // CHECK-NEXT: %13 = vector.bitcast %arg2 : vector<2x4xf32> to vector<2x2xi64>
  %13 = vector.bitcast %arg2 : vector<2x4xf32> to vector<2x2xi64>
  // CHECK-NEXT: %14 = vector.shape_cast %arg2 : vector<2x4xf32> to vector<8xf32>
  %14 = vector.shape_cast %arg2 : vector<2x4xf32> to vector<8xf32>
  return
}
