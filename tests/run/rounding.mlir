// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s

llvm.mlir.global internal constant @format("%08x\00")
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @putchar(i32) -> i32

func.func @show(%value: f32, %after: i32) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %bits = arith.bitcast %value : f32 to i32
  %0 = llvm.call @printf(%format, %bits) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  %1 = llvm.call @putchar(%after) : (i32) -> i32
  return
}

func.func @round(%x: f64) {
  %space = arith.constant 32 : i32
  %line = arith.constant 10 : i32
  %0 = arith.truncf %x downward : f64 to f32
  call @show(%0, %space) : (f32, i32) -> ()
  %1 = arith.truncf %x upward : f64 to f32
  call @show(%1, %space) : (f32, i32) -> ()
  %2 = arith.truncf %x toward_zero : f64 to f32
  call @show(%2, %space) : (f32, i32) -> ()
  %3 = arith.truncf %x to_nearest_away : f64 to f32
  call @show(%3, %line) : (f32, i32) -> ()
  return
}

func.func @power(%x: f32, %n: i64) {
  %line = arith.constant 10 : i32
  %0 = math.fpowi %x, %n : f32, i64
  call @show(%0, %line) : (f32, i32) -> ()
  return
}

func.func @main() {
  // CHECK: 3dcccccc 3dcccccd 3dcccccc 3dcccccd
  %x0 = arith.constant 0x3FB999999999999A : f64  // 0.1
  call @round(%x0) : (f64) -> ()
  // CHECK-NEXT: bdcccccd bdcccccc bdcccccc bdcccccd
  %x1 = arith.constant 0xBFB999999999999A : f64  // -0.1
  call @round(%x1) : (f64) -> ()
  // CHECK-NEXT: 3fc00000 3fc00000 3fc00000 3fc00000
  %x2 = arith.constant 0x3FF8000000000000 : f64  // 1.5
  call @round(%x2) : (f64) -> ()
  // CHECK-NEXT: 3f800000 3f800001 3f800000 3f800001
  %x3 = arith.constant 0x3FF0000010000000 : f64  // 1.0000000596046448
  call @round(%x3) : (f64) -> ()
  // CHECK-NEXT: bf800001 bf800000 bf800000 bf800001
  %x4 = arith.constant 0xBFF0000010000000 : f64  // -1.0000000596046448
  call @round(%x4) : (f64) -> ()
  // CHECK-NEXT: 3f800001 3f800002 3f800001 3f800002
  %x5 = arith.constant 0x3FF0000030000000 : f64  // 1.0000001788139343
  call @round(%x5) : (f64) -> ()
  // CHECK-NEXT: 7f7fffff 7f800000 7f7fffff 7f800000
  %x6 = arith.constant 0x7E37E43C8800759C : f64  // 1e+300
  call @round(%x6) : (f64) -> ()
  // CHECK-NEXT: ff800000 ff7fffff ff7fffff ff800000
  %x7 = arith.constant 0xFE37E43C8800759C : f64  // -1e+300
  call @round(%x7) : (f64) -> ()
  // CHECK-NEXT: 00000000 00000001 00000000 00000000
  %x8 = arith.constant 0x01A56E1FC2F8F359 : f64  // 1e-300
  call @round(%x8) : (f64) -> ()
  // CHECK-NEXT: 80000001 80000000 80000000 80000000
  %x9 = arith.constant 0x81A56E1FC2F8F359 : f64  // -1e-300
  call @round(%x9) : (f64) -> ()
  // CHECK-NEXT: 00000000 00000001 00000000 00000001
  %x10 = arith.constant 0x3690000000000000 : f64  // 7.006492321624085e-46
  call @round(%x10) : (f64) -> ()
  // CHECK-NEXT: 80000000 80000000 80000000 80000000
  %x11 = arith.constant 0x8000000000000000 : f64  // -0.0
  call @round(%x11) : (f64) -> ()
  // CHECK-NEXT: 7f800000 7f800000 7f800000 7f800000
  %x12 = arith.constant 0x7FF0000000000000 : f64  // inf
  call @round(%x12) : (f64) -> ()

  // An exponent of 64 bits keeps its parity.
  // CHECK-NEXT: 40100000
  %b0 = arith.constant 1.5 : f32
  %n0 = arith.constant 2 : i64
  call @power(%b0, %n0) : (f32, i64) -> ()
  // CHECK-NEXT: bf800000
  %b1 = arith.constant -1.0 : f32
  %n1 = arith.constant 4611686018427387905 : i64
  call @power(%b1, %n1) : (f32, i64) -> ()
  // CHECK-NEXT: 3f800000
  %b2 = arith.constant -1.0 : f32
  %n2 = arith.constant 4611686018427387904 : i64
  call @power(%b2, %n2) : (f32, i64) -> ()
  // CHECK-NEXT: be000000
  %b3 = arith.constant -2.0 : f32
  %n3 = arith.constant -3 : i64
  call @power(%b3, %n3) : (f32, i64) -> ()
  // CHECK-NEXT: ff800000
  %b4 = arith.constant -0.0 : f32
  %n4 = arith.constant -1 : i64
  call @power(%b4, %n4) : (f32, i64) -> ()

  // A sum of negative zeros is one too.
  // CHECK-NEXT: 80000000
  %zeros = arith.constant dense<-0.0> : vector<2xf32>
  %sum = vector.reduction <add>, %zeros : vector<2xf32> into f32
  %line = arith.constant 10 : i32
  call @show(%sum, %line) : (f32, i32) -> ()
  return
}
