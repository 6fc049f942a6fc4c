// RUN: not stratir run %s
// RUN: stratir run %s --entry nothing
// RUN: not stratir run %s --entry nothin 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not stratir run %s --entry float 2>&1 | FileCheck %s --check-prefix=TYPE
// RUN: not stratir run %s --shared-libs=%t.so 2>&1 | FileCheck %s --check-prefix=LIBRARY
// RUN: not stratir compile %s 2>&1 | FileCheck %s --check-prefix=OUTPUT

// MISSING: defines no function `nothin`{{.*}}`nothing`
// LIBRARY: cannot be loaded
// OUTPUT: `-o FILE`

llvm.func @main() -> i32 {
  %0 = llvm.mlir.constant(1 : i32) : i32
  llvm.return %0 : i32
}

llvm.func @nothing() {
  llvm.return
}

// TYPE: status.mlir:22:1: error: `float` has the type
llvm.func @float(%0: f32) -> f32 {
  llvm.return %0 : f32
}
