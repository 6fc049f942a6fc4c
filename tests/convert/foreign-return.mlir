// RUN: stratir translate --mlir-to-llvmir %s --verify-diagnostics

// expected-error @+1 {{an `llvm.return` in it has another type}}
func.func @f(%x: i32) -> f32 {
  llvm.return %x : i32
}
