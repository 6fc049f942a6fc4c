// RUN: stratir translate --mlir-to-llvmir %s --split-input-file --verify-diagnostics

// expected-error @+1 {{an `llvm.return` in it has another type}}
func.func @f(%x: i32) -> f32 {
  llvm.return %x : i32
}

// -----

func.func @nested(%x: i32) -> i32 {
  scf.execute_region {
    // expected-error @+1 {{returns nothing from a function that returns i32}}
    llvm.return
  }
  return %x : i32
}
