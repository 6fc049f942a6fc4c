// RUN: stratir opt %s --convert-to-llvm | FileCheck %s

// CHECK: llvm.func @size(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i64, %arg4: i64) -> i64
// CHECK: llvm.func @_mlir_ciface_size(%arg0: !llvm.ptr) -> i64
// CHECK: llvm.call @size(
func.func @size(%m: memref<?xf32>) -> index attributes {llvm.emit_c_interface} {
  %zero = arith.constant 0 : index
  %n = memref.dim %m, %zero : memref<?xf32>
  return %n : index
}

// CHECK: llvm.func private @host(%arg0: i64, %arg1: !llvm.ptr) -> !llvm.struct<(i32, i64)>
// CHECK: llvm.call @_mlir_ciface_host(
// CHECK: llvm.func @_mlir_ciface_host(!llvm.ptr, !llvm.ptr)
func.func private @host(memref<*xf32>) -> (i32, index) attributes {llvm.emit_c_interface}

// CHECK-LABEL: llvm.func @flags
// CHECK: llvm.add %arg0, %arg0 overflow<nsw> : i32
// CHECK: llvm.fmul %arg1, %arg1 {fastmathFlags = #llvm.fastmath<nnan, reassoc>}
// CHECK: ^bb1(%{{.*}}: i64):
func.func @flags(%a: si32, %x: f32) {
  %b = builtin.unrealized_conversion_cast %a : si32 to i32
  %c = arith.addi %b, %b overflow<nsw> : i32
  %y = arith.mulf %x, %x fastmath<reassoc, nnan> : f32
  return
^unreached(%i: index):
  return
}
