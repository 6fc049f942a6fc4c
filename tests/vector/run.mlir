// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s
// RUN: stratir opt %s --convert-vector-to-llvm | FileCheck %s --check-prefix=ALONE "--implicit-check-not== vector."

// ALONE: llvm.shufflevector

llvm.mlir.global internal constant @format("<%.10g %.10g %.10g %.10g>\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

func.func @floats(%v: vector<4xf32>) {
  %wide = arith.extf %v : vector<4xf32> to vector<4xf64>
  %e:4 = vector.to_elements %wide : vector<4xf64>
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %0 = llvm.call @printf(%format, %e#0, %e#1, %e#2, %e#3) vararg(!llvm.func<i32 (ptr, ...)>)
      : (!llvm.ptr, f64, f64, f64, f64) -> i32
  return
}

func.func @ints(%v: vector<4xi32>) {
  %0 = arith.sitofp %v : vector<4xi32> to vector<4xf32>
  call @floats(%0) : (vector<4xf32>) -> ()
  return
}

func.func @lanes(%x: f32, %two: index) {
  %v = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : vector<4xf32>
  // CHECK: <1 2 7 4>
  %changed = vector.insert %x, %v [%two] : f32 into vector<4xf32>
  call @floats(%changed) : (vector<4xf32>) -> ()
  // CHECK-NEXT: <3 3 3 3>
  %third = vector.extract %v[%two] : f32 from vector<4xf32>
  %single = vector.broadcast %third : f32 to vector<f32>
  %all = vector.broadcast %single : vector<f32> to vector<4xf32>
  call @floats(%all) : (vector<4xf32>) -> ()
  // CHECK-NEXT: <7 1 3 4>
  %same = vector.shuffle %changed, %v [2, 4, 6, 3] : vector<4xf32>, vector<4xf32>
  call @floats(%same) : (vector<4xf32>) -> ()
  // CHECK-NEXT: <3 7 4 1>
  %pair = vector.from_elements %x, %third : vector<2xf32>
  %unequal = vector.shuffle %pair, %v [1, 0, 5, 2] : vector<2xf32>, vector<4xf32>
  call @floats(%unequal) : (vector<4xf32>) -> ()
  // CHECK-NEXT: <0 1 2 3>
  %steps = vector.step : vector<4xindex>
  %narrow = arith.index_cast %steps : vector<4xindex> to vector<4xi32>
  call @ints(%narrow) : (vector<4xi32>) -> ()
  // CHECK-NEXT: <5 1 -1 -1>
  %long = arith.constant dense<[0x100000005, -1]> : vector<2xi64>
  %halves = vector.bitcast %long : vector<2xi64> to vector<4xi32>
  call @ints(%halves) : (vector<4xi32>) -> ()
  return
}

func.func @arithmetic(%x: f32) {
  // 4097 * 4097 is no f32, so the first element is 0 if it is rounded twice.
  // CHECK-NEXT: <1 5 10 -1>
  %a = arith.constant dense<[4097.0, 2.0, 3.0, -1.0]> : vector<4xf32>
  %c = arith.constant dense<[-16785408.0, 1.0, 1.0, -2.0]> : vector<4xf32>
  %sum = vector.fma %a, %a, %c : vector<4xf32>
  call @floats(%sum) : (vector<4xf32>) -> ()
  // CHECK-NEXT: <22 -50 -1 10>
  %0 = vector.reduction <add>, %sum, %x : vector<4xf32> into f32
  %1 = vector.reduction <mul>, %sum : vector<4xf32> into f32
  %2 = vector.reduction <minnumf>, %sum, %x : vector<4xf32> into f32
  %3 = vector.reduction <maximumf>, %sum : vector<4xf32> into f32
  %floats = vector.from_elements %0, %1, %2, %3 : vector<4xf32>
  call @floats(%floats) : (vector<4xf32>) -> ()
  // CHECK-NEXT: <-1 1 -15 -50>
  %n = arith.fptosi %sum : vector<4xf32> to vector<4xi32>
  %4 = vector.reduction <minsi>, %n : vector<4xi32> into i32
  %5 = vector.reduction <minui>, %n : vector<4xi32> into i32
  %6 = vector.reduction <xor>, %n : vector<4xi32> into i32
  %7 = vector.reduction <mul>, %n, %5 : vector<4xi32> into i32
  %ints = vector.from_elements %4, %5, %6, %7 : vector<4xi32>
  call @ints(%ints) : (vector<4xi32>) -> ()
  return
}

func.func @memory(%x: f32, %two: index) {
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  %v = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : vector<4xf32>
  // Vector and scalar accesses overlap, and the vectors are not aligned.
  // CHECK-NEXT: <1 1 7 3>
  // CHECK-NEXT: <2 2 2 2>
  %rows = memref.alloca() : memref<2x7xf32>
  memref.store %x, %rows[%one, %three] : memref<2x7xf32>
  vector.store %v, %rows[%one, %one] : memref<2x7xf32>, vector<4xf32>
  vector.store %v, %rows[%one, %two] : memref<2x7xf32>, vector<4xf32>
  %scalar = memref.load %rows[%one, %three] : memref<2x7xf32>
  memref.store %x, %rows[%one, %three] : memref<2x7xf32>
  %read = vector.load %rows[%one, %one] : memref<2x7xf32>, vector<4xf32>
  call @floats(%read) : (vector<4xf32>) -> ()
  %all = vector.broadcast %scalar : f32 to vector<4xf32>
  %vectors = memref.alloca() : memref<3xvector<4xf32>, #gpu.address_space<private>>
  vector.store %all, %vectors[%two] : memref<3xvector<4xf32>, #gpu.address_space<private>>, vector<4xf32>
  %whole = memref.load %vectors[%two] : memref<3xvector<4xf32>, #gpu.address_space<private>>
  call @floats(%whole) : (vector<4xf32>) -> ()
  // Each `i1` has a byte of its own.
  // CHECK-NEXT: <1 0 1 1>
  %flags = memref.alloca() : memref<5xi1>
  %some = arith.constant dense<[true, false, false, true]> : vector<4xi1>
  %true = arith.constant true
  vector.store %some, %flags[%one] : memref<5xi1>, vector<4xi1>
  memref.store %true, %flags[%three] : memref<5xi1>
  %more = vector.load %flags[%one] : memref<5xi1>, vector<4xi1>
  %numbers = arith.extui %more : vector<4xi1> to vector<4xi32>
  call @ints(%numbers) : (vector<4xi32>) -> ()
  return
}

func.func @main() -> i32 {
  %x = arith.constant 7.0 : f32
  %two = arith.constant 2 : index
  call @lanes(%x, %two) : (f32, index) -> ()
  call @arithmetic(%x) : (f32) -> ()
  call @memory(%x, %two) : (f32, index) -> ()
  %zero = arith.constant 0 : i32
  return %zero : i32
}
