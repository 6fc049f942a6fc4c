// RUN: stratir run %s -e negative --entry-point-result=i32 -O3 | FileCheck %s --check-prefix=INTEGER
// RUN: stratir run %s -e half | FileCheck %s --check-prefix=FLOAT
// RUN: not stratir run %s -e half --entry-point-result=void 2>&1 | FileCheck %s --check-prefix=WRONG

// INTEGER: {{^}}-7{{$}}
func.func @negative() -> i32 {
  %0 = arith.constant -7 : i32
  return %0 : i32
}

// FLOAT: 5.000000e-01
// WRONG: entry.mlir:13:1: error: {{.*}} returns f32, but `--entry-point-result` says void
func.func @half() -> f32 {
  %0 = arith.constant 0.5 : f32
  return %0 : f32
}
