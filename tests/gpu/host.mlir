// RUN: stratir opt %s --verify-roundtrip | FileCheck %s
// RUN: not stratir run %s 2>&1 | FileCheck %s --check-prefix=REFUSED

// REFUSED: error: 'gpu.{{.*}}' op cannot be converted
func.func @main(%n: index, %m: memref<2xf32>, %bytes: i32, %v: vector<1xf32>) {
  // CHECK: %0 = gpu.wait async
  %t = gpu.wait async
  // CHECK-NEXT: %memref, %asyncToken = gpu.alloc async [%0] (%arg0) : memref<?xf32>
  %a, %u = gpu.alloc async [%t] (%n) : memref<?xf32>
  // CHECK-NEXT: %1 = gpu.memcpy async [%0, %asyncToken] %arg1, %memref : memref<2xf32>, memref<?xf32>
  %w = gpu.memcpy async [%t, %u] %m, %a : memref<2xf32>, memref<?xf32>
  // CHECK-NEXT: gpu.dealloc %memref : memref<?xf32>
  gpu.dealloc %a : memref<?xf32>
  // CHECK-NEXT: gpu.launch async [%0] clusters(%arg16, %arg17, %arg18) in (%arg19 = %arg0, %arg20 = %arg0, %arg21 = %arg0)
  // CHECK-SAME: blocks(%arg4, %arg5, %arg6) in (%arg10 = %arg0, %arg11 = %arg0, %arg12 = %arg0) threads(%arg7,
  // CHECK-SAME: dynamic_shared_memory_size %arg2 function(@k) workgroup(%arg22 : memref<2xf32, 3>) private(%arg23 :
  %k = gpu.launch async [%t] clusters(%cx, %cy, %cz) in (%sx = %n, %sy = %n, %sz = %n)
      blocks(%x, %y, %z) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%bx = %n, %by = %n, %bz = %n)
      dynamic_shared_memory_size %bytes function(@k) workgroup(%wg : memref<2xf32, 3>) private(%p : memref<2xf32, 5>) {
    gpu.terminator
  }
  // CHECK: gpu.warp_execute_on_lane_0(%arg0)[32] args(%arg3 : vector<1xf32>) -> (vector<1xf32>) {
  %r = gpu.warp_execute_on_lane_0(%n)[32] args(%v : vector<1xf32>) -> (vector<1xf32>) {
  ^bb0(%whole: vector<32xf32>):
    gpu.yield %whole : vector<32xf32>
  }
  return
}
